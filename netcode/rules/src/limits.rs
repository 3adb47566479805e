//! The limits of the log, which sessions and replays share.

/// The most players in one session. A later release may raise it.
pub const MAX_PLAYERS: u8 = 64;
/// One encoded input. Inputs are sent many times over, so anything larger belongs in a command.
pub const MAX_INPUT_BYTES: usize = 256;
/// Ticks stay below this, so that sums of them cannot overflow.
pub const MAX_TICK: u64 = 1 << 62;
/// Hashes compared each second. Two find a desync within a second, the trip included.
pub const CHECKS_PER_SECOND: u32 = 2;
