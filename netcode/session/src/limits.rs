//! Every size, rate and time that the protocol depends on.

use std::time::Duration;

pub(crate) use lockjoint_rules::limits::{MAX_INPUT_BYTES, MAX_PLAYERS, MAX_TICK};
use lockjoint_rules::time::{Micros, SECOND};

/// No packet on either channel is larger. A peer that sends one is dropped. A transport may size its buffers by it.
pub const MAX_PACKET_BYTES: usize = 16_384;

/// How many of one client's commands may wait for the log.
pub(crate) const MAX_WAITING_COMMANDS: usize = 256;
/// Their total size.
pub(crate) const MAX_WAITING_COMMAND_BYTES: usize = 256 << 10;
/// How fast one client's commands enter the log, which everyone has to download.
pub(crate) const COMMAND_BYTES_PER_SECOND: Micros = 64 << 10;
/// The host's edits in one tick. Enough to reset a level of 100,000 objects.
pub(crate) const MAX_EDIT_BYTES: usize = 16 << 20;
/// What a host holds of one client's stream before it can read it: a full set of commands, and room to spare.
pub(crate) const MAX_UNREAD_INPUT_BYTES: usize = 1 << 20;
/// What may be on its way to a client, or waiting there to be read: twice the largest entry.
pub const MAX_UNREAD_LOG_BYTES: usize = 64 << 20;
/// A reason given to a peer is cut to this length.
pub(crate) const MAX_REASON_CHARS: usize = 500;
/// How far past the log a client's input may be: more than the widest window, the longest delay and a second.
pub(crate) const MAX_LEAD_TICKS: u64 = 2048;
/// Packets from one client, with each further KiB counting as another. At 240 ticks a second it needs about 500.
pub(crate) const PACKETS_PER_SECOND: Micros = 2000;
/// Over time, a client may reconnect once in this long, and be repaired once. Each can cost a snapshot.
pub(crate) const SNAPSHOT_INTERVAL: Micros = 2 * SECOND;

/// What one reliable message carries of a snapshot or a backlog, leaving room for its header.
pub(crate) const PIECE_BYTES: usize = 16_000;
/// How much of a snapshot may be unacknowledged. It allows 5 MB/s on a round trip of 100 ms.
pub(crate) const TRANSFER_WINDOW_BYTES: u64 = 512 << 10;
/// A datagram that crosses any internet path whole, with room for an encrypting transport's header.
pub(crate) const DEFAULT_PACKET_BYTES: usize = 1100;
/// The least that leaves room for data after our own header.
pub(crate) const MIN_PACKET_BYTES: usize = 64;
/// The largest state that is accepted from another machine.
pub(crate) const DEFAULT_SNAPSHOT_BYTES: usize = 128 << 20;
/// Silence after which a connection counts as interrupted.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long after that a seat is held.
pub(crate) const DEFAULT_RECONNECT_WINDOW: Duration = Duration::from_secs(30);
/// How long a client may take to load the world and catch up, besides the time for its download.
pub(crate) const DEFAULT_LOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// The slowest download of a snapshot that is waited for.
pub(crate) const MIN_DOWNLOAD_BYTES_PER_SECOND: Micros = 50_000;

/// A player's name and choice in the lobby, and the address of a machine that stands by. A full hello must fit a packet.
pub(crate) const MAX_NAME_BYTES: usize = 64;
pub(crate) const MAX_CHOICE_BYTES: usize = 128;
pub(crate) const MAX_ADDRESS_BYTES: usize = 512;
/// The machines that are tried in turn when the host is lost.
pub(crate) const MAX_SUCCESSORS: usize = 3;
/// How long a client waits for one of them to answer. A QUIC handshake and a hello take three round trips.
pub(crate) const DIAL_TIME: Micros = 2 * SECOND;
/// How long a successor waits for every machine before it goes on with a quorum, and then before it gives up.
pub(crate) const GATHER_TIME: Micros = 3 * SECOND / 2;
pub(crate) const CANDIDACY_TIME: Micros = 4 * SECOND;
/// The log is kept for as long as a seat is held, up to this. A client that returns needs it to check its old state, and
/// a relay may have no snapshot to give.
pub(crate) const MAX_TAIL_SECONDS: u64 = 305;
