//! Why joining failed.

/// Why joining failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WebError {
    /// There is no `WebTransport` here. Browsers hide it from a page that is served over plain HTTP from another machine.
    #[error("WebTransport is not available; it needs a recent browser, and a page from https or from localhost")]
    Unsupported,
    /// The browser would not dial, for this reason.
    #[error("the browser would not connect: {}", .0.escape_debug())]
    Browser(String),
    /// No handshake with this address succeeded before the client's timeout. A browser does not tell a page why.
    #[error(
        "no server answered at {0}; it may be stopped or full, its certificate may have changed since the invite was made, \
         or a firewall may block that UDP port"
    )]
    NoAnswer(String),
    /// The server does not know the invite's secret, or its room is closed.
    #[error("the server refused the invite's secret; its room may have closed")]
    WrongSecret,
    /// The server does not list the origin of this page.
    #[error("the server does not let in pages from this site; its operator can add the page's origin")]
    WrongOrigin,
    /// The server holds as many connections as it can.
    #[error("the server has no room for another connection")]
    Full,
    /// One side broke the protocol or passed a limit.
    #[error("the connection failed: {}", .0.escape_debug())]
    Protocol(String),
}
