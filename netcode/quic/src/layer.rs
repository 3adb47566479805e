//! A protocol between QUIC and a session's channels, as WebTransport is for a browser. The server supplies it.

use std::fmt;
use std::sync::Arc;

use lockjoint_transport::CloseCode;
use quinn_proto::{Connection, StreamId, crypto};

/// Goes before each datagram of a connection that has a layer: the quarter stream id of RFC 9297, for the first stream.
pub(super) const DATAGRAM_PREFIX: [u8; 1] = [0];
/// HTTP/3's code for a connection that ends with no fault.
pub(super) const NO_ERROR: u16 = 0x100;

/// One connection's layer.
pub trait Layer: Send {
    /// Takes what has arrived for the layer itself. It gives the session's stream when that has just opened.
    fn advance(&mut self, quic: &mut Connection) -> Result<Option<StreamId>, (CloseCode, &'static str)>;

    /// Tells the peer why the connection is about to close, and says whether it could.
    fn close(&mut self, quic: &mut Connection, code: CloseCode, why: &str) -> bool;
}

/// How an endpoint serves browsers.
pub struct Browsers {
    /// With a certificate that they accept.
    pub crypto: Arc<dyn crypto::ServerConfig>,
    /// Makes a connection's layer.
    pub layer: Box<dyn Fn() -> Box<dyn Layer> + Send + Sync>,
}

impl fmt::Debug for Browsers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Browsers").finish_non_exhaustive()
    }
}
