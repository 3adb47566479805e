//! Why a connection was closed.

/// It is QUIC's application error code, or the close code of a WebTransport session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloseCode {
    /// This connection is over. Another may be dialled.
    Done = 0,
    /// The secret opens nothing.
    WrongSecret = 1,
    /// One side broke the protocol or passed a limit.
    Violation = 2,
    /// The endpoint or the room is going away.
    Gone = 3,
    /// The server takes no more.
    Full = 4,
    /// The server does not serve the page that the browser is on.
    WrongOrigin = 5,
}

impl CloseCode {
    /// `None` for a code of a later release.
    pub fn of(code: u64) -> Option<Self> {
        let all = [Self::Done, Self::WrongSecret, Self::Violation, Self::Gone, Self::Full, Self::WrongOrigin];
        all.into_iter().find(|&each| each as u64 == code)
    }
}
