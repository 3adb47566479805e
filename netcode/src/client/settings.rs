//! How a client plays, and how it has fared.

use std::time::Duration;

use crate::error::{Error, valid};
use crate::limits::{DEFAULT_PACKET_BYTES, DEFAULT_TIMEOUT, MIN_PACKET_BYTES};
use crate::player::PlayerId;

/// A second at the highest tick rate.
const MAX_DELAY_TICKS: u32 = 240;
/// Each predicted tick holds a saved state.
const MAX_WINDOW_TICKS: u32 = 600;

/// The choices that each [`Client`](crate::Client) makes for itself.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientSettings {
    pub(super) input_delay: u32,
    pub(super) window: u32,
    pub(super) seat: Option<PlayerId>,
    pub(super) timeout: Duration,
    pub(super) packet_bytes: usize,
    pub(crate) simd: bool,
    #[cfg(feature = "parallel")]
    pub(super) parallel: bool,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            input_delay: 2,
            window: 30,
            seat: None,
            timeout: DEFAULT_TIMEOUT,
            packet_bytes: DEFAULT_PACKET_BYTES,
            simd: true,
            #[cfg(feature = "parallel")]
            parallel: false,
        }
    }
}

impl ClientSettings {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ticks between choosing an input and seeing it act. Each one makes rollbacks a tick shallower. Up to 240, and 2
    /// by default.
    pub fn input_delay(self, input_delay: u32) -> Self {
        Self { input_delay, ..self }
    }

    /// The most ticks to predict past the log. At 0 nothing is predicted, which is lockstep. Up to 600, and 30 by
    /// default.
    pub fn window(self, window: u32) -> Self {
        Self { window, ..self }
    }

    /// Asks for this seat and no other. By default the host gives the first that is free.
    pub fn seat(self, seat: PlayerId) -> Self {
        Self { seat: Some(seat), ..self }
    }

    /// The silence after which the host is given up. 10 s by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The largest datagram that the transport takes. At least 64, and 1,100 by default.
    pub fn packet_bytes(self, packet_bytes: usize) -> Self {
        Self { packet_bytes, ..self }
    }

    /// Whether the world may use SIMD, as it does by default. The bits are the same either way.
    pub fn simd(self, simd: bool) -> Self {
        Self { simd, ..self }
    }

    /// Whether the world shares its steps among the threads of the current `rayon` pool, which by default it does not.
    /// The bits are the same either way. For a host, call `World::set_parallel` on the world that it starts from.
    #[cfg(feature = "parallel")]
    pub fn parallel(self, parallel: bool) -> Self {
        Self { parallel, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        valid(self.input_delay <= MAX_DELAY_TICKS, "the input delay must be at most 240 ticks")?;
        valid(self.window <= MAX_WINDOW_TICKS, "the prediction window must be at most 600 ticks")?;
        valid(self.packet_bytes >= MIN_PACKET_BYTES, "the packet size must be at least 64 bytes")
    }
}

/// A client's totals since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The greatest input delay that was set, in ticks.
    pub input_delay: u32,
    /// Ticks in which the world stood still because the prediction window was full.
    pub stalls: u64,
    /// Frames that undid a prediction.
    pub rollbacks: u64,
    /// The most ticks undone at once.
    pub deepest_rollback: u32,
    /// This player's inputs that the host had to fill in.
    pub late_inputs: u64,
    /// Bytes given to the transport, on both channels.
    pub bytes_sent: u64,
    /// Bytes accepted from the transport, the starting state among them.
    pub bytes_received: u64,
}
