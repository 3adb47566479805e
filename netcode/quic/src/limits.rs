//! Every size and time of the transport.

use std::time::Duration;

use lockjoint_session::internal::MAX_UNREAD_LOG_BYTES;

/// Reliable bytes that wait for one peer to take them. It is over the session's own limit on what is unacknowledged, so
/// it only stops a peer that acknowledges what it has not read.
pub(super) const MAX_QUEUED_BYTES: usize = MAX_UNREAD_LOG_BYTES + (2 << 20);
/// What a peer may send ahead before it has shown the secret: that, and a request for a seat.
pub(super) const STRANGER_WINDOW_BYTES: u32 = 4 << 10;
/// What it may send ahead afterwards. At a 100 ms round trip this allows 10 MiB/s.
pub(super) const WINDOW_BYTES: u32 = 1 << 20;
/// Datagrams that wait to be sent. Each repeats what the ones before it held, so the oldest give way.
pub(super) const UNSENT_DATAGRAM_BYTES: usize = 4 << 10;
/// One peer's datagrams between two frames. Again the oldest give way.
pub(super) const UNREAD_DATAGRAM_BYTES: usize = 64 << 10;

/// A listener's connections: the players, and several times as many spectators.
pub(super) const MAX_CONNECTIONS: usize = 512;
/// How many of them may have yet to show the secret.
pub(super) const MAX_STRANGERS: usize = 128;
/// The same for one IP address, so that one machine cannot keep the others out.
pub(super) const MAX_STRANGERS_PER_ADDRESS: usize = 16;
/// UDP packets read in one frame, so that a flood cannot keep the frame from ending.
pub(super) const MAX_PACKETS_PER_FRAME: usize = 4096;

/// A listener's patience, from a peer's first packet to its request for a seat.
pub(super) const ADMISSION_TIME: Duration = Duration::from_secs(10);
/// Packets that the host refuses may come at the session's own rate, and this long's worth of them at once.
pub(super) const REFUSAL_BURST: Duration = Duration::from_secs(10);
/// A handshake resends at ever longer gaps, so after this long a client starts a new one.
pub(super) const ATTEMPT_TIME: Duration = Duration::from_secs(4);
/// The least time between the starts of two handshakes.
pub(super) const REDIAL_PAUSE: Duration = Duration::from_millis(250);
/// A peer that has been silent for this long is sent one datagram in this long. More would fill the congestion window,
/// and QUIC would then only probe, at ever longer gaps, after the way had opened again.
pub(super) const TRICKLE_TIME: Duration = Duration::from_millis(300);
/// How long a closing connection waits for its last messages to be acknowledged.
pub(super) const LINGER_TIME: Duration = Duration::from_secs(10);
/// The longest that `close` blocks.
pub(super) const CLOSE_TIME: Duration = Duration::from_secs(2);
/// The round trip assumed until one is measured. It sets how soon a lost handshake packet is resent.
pub(super) const FIRST_ROUND_TRIP: Duration = Duration::from_millis(100);
