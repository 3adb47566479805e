//! Every size and time that the protocol depends on.

use std::time::Duration;

/// The most players in one session.
pub const MAX_PLAYERS: u8 = 64;

/// One encoded input. Inputs are sent many times over, so anything larger belongs in a command.
pub(crate) const MAX_INPUT_BYTES: usize = 256;
/// How many of one player's commands may wait for the log.
pub(crate) const MAX_WAITING_COMMANDS: usize = 256;
/// Their total size.
pub(crate) const MAX_WAITING_COMMAND_BYTES: usize = 256 << 10;
/// The host's edits in one tick. Enough to reset a level of 100,000 objects.
pub(crate) const MAX_EDIT_BYTES: usize = 16 << 20;
/// What a host holds of one client's stream before it can read it: a full set of commands, and room to spare.
pub(crate) const MAX_UNREAD_INPUT_BYTES: usize = 1 << 20;
/// What a client holds of the log before it can read it: twice the largest entry.
pub(crate) const MAX_UNREAD_LOG_BYTES: usize = 64 << 20;
/// A reason given to a peer is cut to this length.
pub(crate) const MAX_REASON_CHARS: usize = 500;
/// How far past the log a client's input may be: more than the widest window, the longest delay and a second.
pub(crate) const MAX_LEAD_TICKS: u64 = 2048;
/// Ticks stay below this, so that sums of them cannot overflow.
pub(crate) const MAX_TICK: u64 = 1 << 62;

/// A datagram that crosses any internet path whole, with room for an encrypting transport's header.
pub(crate) const DEFAULT_PACKET_BYTES: usize = 1100;
/// The least that leaves room for data after our own header.
pub(crate) const MIN_PACKET_BYTES: usize = 64;
/// Silence after which the other side is given up.
pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// Hashes compared each second. Two find a desync within a second, the trip included.
pub(crate) const CHECKS_PER_SECOND: u32 = 2;
