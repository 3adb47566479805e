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
/// How long an acknowledgement may wait to leave with its room's next datagram. QUIC allows 25 ms.
pub(super) const ACKNOWLEDGEMENT_WAIT: Duration = Duration::from_millis(20);
/// How long a browser has to hear why its connection is closing, before QUIC closes too.
pub(super) const PARTING_TIME: Duration = Duration::from_millis(500);

/// What one frame of a shared server reads, and how many handshakes it starts. Each is about a millisecond's work at most.
pub(super) const SHARED_PACKETS_PER_FRAME: usize = 128;
pub(super) const SHARED_HANDSHAKES_PER_FRAME: usize = 4;

/// The largest packet that a server passes on, which is the largest that a session's connection sends.
pub(super) const MAX_FORWARDED_BYTES: usize = 1200;
/// The UDP payload of a tunnel, which holds one of those. That is 1,280 bytes over IPv4, and 1,300 over IPv6.
pub(super) const TUNNEL_PACKET_BYTES: u16 = 1252;
/// A tunnel's datagrams that wait to be sent or read: a frame's worth of snapshots.
pub(super) const TUNNEL_DATAGRAM_BYTES: usize = 256 << 10;
/// A tunnel's notices that wait for it to take them.
pub(super) const MAX_TUNNEL_BACKLOG_BYTES: usize = 64 << 10;
/// What a server passes on from one tunnel. The rest is dropped.
pub(super) const FORWARDED_BYTES_PER_SECOND: i128 = 4 << 20;
/// A host's callers through a server: 64 players, their spectators, and some who are dialling again.
pub(super) const MAX_CALLERS: usize = 128;
/// Those who stand by through a server to take over from one host.
pub(super) const MAX_SUCCESSORS_OF_HOST: usize = 80;
/// A caller's packets that wait for its tunnel to open.
pub(super) const MAX_EARLY_PACKETS: usize = 4;
/// The gap between a tunnel's pings, which keep its router's mapping.
pub(super) const KEEP_TUNNEL_TIME: Duration = Duration::from_secs(3);
/// The silence after which a server closes a tunnel.
pub(super) const TUNNEL_SILENCE_TIME: Duration = Duration::from_secs(15);
/// How long after that it keeps a host's pass, for the host to come back to.
pub(super) const PASS_GRACE_TIME: Duration = Duration::from_secs(30);
/// How many times the pause between a tunnel's dials doubles, from [`REDIAL_PAUSE`].
pub(super) const TUNNEL_REDIAL_DOUBLINGS: u32 = 3;
/// A punch lasts this long, with this gap between its packets...
pub(super) const PUNCH_TIME: Duration = Duration::from_secs(3);
pub(super) const PUNCH_GAP: Duration = Duration::from_millis(100);
/// ...and afterwards they have this one, whether they keep a path open or wait for one.
pub(super) const KEEP_PATH_TIME: Duration = Duration::from_secs(1);
/// With no answer for this long, an end keeps quiet for longer than a router remembers a packet that had none.
pub(super) const AIM_TIME: Duration = Duration::from_secs(10);
pub(super) const PUNCH_REST_TIME: Duration = Duration::from_secs(35);
/// When an echo is this much overdue, packets go through the server as well. It is three ticks at 60 Hz.
pub(super) const PATH_DOUBT_TIME: Duration = Duration::from_millis(50);
/// A direct path or a tunnel that has answered nothing for this long is dead.
pub(super) const PATH_LIFETIME: Duration = Duration::from_secs(3);
