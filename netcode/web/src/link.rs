//! One WebTransport session, as the dialler sees it.

use lockjoint_session::Packet;
use lockjoint_session::internal::shortened;
use lockjoint_transport::CloseCode;

use crate::WebError;

/// Dropping it closes the session, after the last messages if it was [finished](Self::finish).
pub(crate) trait Link {
    /// Whether the handshake has ended well, whatever has happened since.
    fn was_established(&self) -> bool;

    /// The next packet of either channel. What came before the end can still be read.
    fn read(&mut self) -> Option<Packet>;

    fn write(&mut self, packet: Packet);

    /// Closes once what has been written has arrived.
    fn finish(&mut self);

    /// The code and the reason with which either side closed it. One that merely broke has the code [`CloseCode::Done`].
    fn end(&self) -> Option<(u32, String)>;
}

/// What the end of a session means for the client.
pub(crate) enum Verdict {
    /// A new one may make the loss good.
    Redial,
    /// The room or the server has gone.
    Gone,
    Refused(WebError),
}

impl Verdict {
    pub fn of((code, reason): (u32, String)) -> Self {
        match CloseCode::of(code.into()) {
            Some(CloseCode::Done) => Self::Redial,
            Some(CloseCode::Gone) => Self::Gone,
            Some(CloseCode::WrongSecret) => Self::Refused(WebError::WrongSecret),
            Some(CloseCode::WrongOrigin) => Self::Refused(WebError::WrongOrigin),
            Some(CloseCode::Full) => Self::Refused(WebError::Full),
            Some(CloseCode::Violation) | None => Self::Refused(WebError::Protocol(shortened(&reason))),
        }
    }
}
