//! Every size and time of the transport.

use std::time::Duration;

use lockjoint_session::internal::MAX_UNREAD_LOG_BYTES;

/// Reliable bytes that wait for one peer to take them. It is over the session's own limit on what is unacknowledged, so
/// it only stops a peer that acknowledges what it has not read.
pub(super) const MAX_QUEUED_BYTES: usize = MAX_UNREAD_LOG_BYTES + (2 << 20);
/// What a peer may send ahead before it has shown the secret: that, and a request for a seat.
pub(super) const UNAUTHENTICATED_WINDOW_BYTES: u32 = 4 << 10;
/// What it may send ahead afterwards. At a 100 ms round trip this allows 10 MiB/s.
pub(super) const WINDOW_BYTES: u32 = 1 << 20;
/// Datagrams that wait to be sent. Each repeats what the ones before it held, so the oldest give way.
pub(super) const UNSENT_DATAGRAM_BYTES: usize = 4 << 10;
/// One peer's datagrams between two frames. Again the oldest give way.
pub(super) const UNREAD_DATAGRAM_BYTES: usize = 64 << 10;

/// An endpoint's connections: the players, and several times as many spectators.
pub(super) const DEFAULT_MAX_CONNECTIONS: usize = 512;
/// How many of them may have yet to show the secret.
pub(super) const MAX_UNAUTHENTICATED: usize = 128;
/// The same for one IP address, so that one machine cannot keep the others out.
pub(super) const MAX_UNAUTHENTICATED_PER_ADDRESS: usize = 16;
/// UDP packets read in one frame, so that a flood cannot keep the frame from ending.
pub(super) const MAX_PACKETS_PER_FRAME: usize = 4096;
/// Asked of the system for each direction of a socket: about four full packets for each of 512 connections, as Linux
/// counts them. The system's own limit may be lower.
pub(super) const SOCKET_BUFFER_BYTES: usize = 4 << 20;
/// Copies sent of the last packet of a connection that is dropped, since nobody will be there to send it again.
pub(super) const CLOSE_COPIES: usize = 3;

/// An endpoint's patience, from a peer's first packet to its request for a seat.
pub(super) const ADMISSION_TIME: Duration = Duration::from_secs(10);
/// Packets that the host refuses may come at the session's own rate, and this long's worth of them at once.
pub(super) const REFUSAL_BURST: Duration = Duration::from_secs(10);
/// A handshake resends at ever longer gaps, so after this long a client starts a new one.
pub(super) const ATTEMPT_TIME: Duration = Duration::from_secs(4);
/// The least time between the starts of two handshakes.
pub(super) const REDIAL_PAUSE: Duration = Duration::from_millis(250);
/// A peer whose acknowledgement is this much overdue is taken to be cut off, and is sent only a datagram for each probe.
pub(super) const SILENCE_TIME: Duration = Duration::from_millis(300);
/// The gap between probes of a peer whose acknowledgement is overdue. It is the longest that a mended link goes unused.
pub(super) const PROBE_TIME: Duration = Duration::from_millis(50);
/// The same in a handshake, where a probe is a full packet.
pub(super) const HANDSHAKE_PROBE_TIME: Duration = Duration::from_millis(200);
/// QUIC keeps a record of each packet until one is acknowledged, so a connection that has none for this long is closed.
pub(super) const MAX_SILENCE_TIME: Duration = Duration::from_secs(300);
/// How long a closing connection waits for its last messages to be acknowledged.
pub(super) const LINGER_TIME: Duration = Duration::from_secs(10);
/// The longest that `close` blocks.
pub(super) const CLOSE_TIME: Duration = Duration::from_secs(2);
/// The end of that time, in which an endpoint repeats to those who are left that it has gone.
pub(super) const FAREWELL_TIME: Duration = Duration::from_millis(300);
/// The round trip assumed until one is measured. It sets how soon a lost handshake packet is resent.
pub(super) const FIRST_ROUND_TRIP: Duration = Duration::from_millis(100);
