//! How a session is hosted.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use crate::error::{Error, valid};
use crate::limits::{DEFAULT_PACKET_BYTES, DEFAULT_TIMEOUT, MAX_PLAYERS, MIN_PACKET_BYTES};

/// A client places the host's time stamps by the log, which stands still meanwhile, and they repeat every 65 s.
const MAX_COUNTDOWN: Duration = Duration::from_secs(20);

/// The choices that a [`Host`](crate::Host) makes for a session.
#[derive(Clone, Debug)]
#[must_use]
pub struct HostSettings {
    pub(super) players: u8,
    pub(super) session: u64,
    pub(super) ticks: Option<u64>,
    pub(super) countdown: Duration,
    pub(super) timeout: Duration,
    pub(super) packet_bytes: usize,
    pub(super) detect_desyncs: bool,
}

impl HostSettings {
    /// A session that starts once `players` are ready, from 1 to 64.
    pub fn new(players: u8) -> Self {
        Self {
            players,
            session: RandomState::new().hash_one(()),
            ticks: None,
            countdown: Duration::from_secs(1),
            timeout: DEFAULT_TIMEOUT,
            packet_bytes: DEFAULT_PACKET_BYTES,
            detect_desyncs: true,
        }
    }

    /// The id that marks this session's datagrams and replays. Random by default. It is not a secret.
    pub fn session(self, session: u64) -> Self {
        Self { session, ..self }
    }

    /// Ends the session after this many ticks. By default it runs until [`Host::finish`](crate::Host::finish).
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks: Some(ticks), ..self }
    }

    /// The pause after the first tick, in which clients set their clocks. It should be over two round trips. Up to 20 s,
    /// and 1 s by default.
    pub fn countdown(self, countdown: Duration) -> Self {
        Self { countdown, ..self }
    }

    /// The silence after which a player is dropped. 10 s by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The largest datagram that the transport takes. At least 64, and 1,100 by default.
    pub fn packet_bytes(self, packet_bytes: usize) -> Self {
        Self { packet_bytes, ..self }
    }

    /// Whether host and clients compare hashes. They do by default.
    pub fn detect_desyncs(self, detect_desyncs: bool) -> Self {
        Self { detect_desyncs, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        valid((1..=MAX_PLAYERS).contains(&self.players), "a session has from 1 to 64 players")?;
        valid(self.countdown <= MAX_COUNTDOWN, "the countdown must be at most 20 s")?;
        valid(self.packet_bytes >= MIN_PACKET_BYTES, "the packet size must be at least 64 bytes")
    }
}
