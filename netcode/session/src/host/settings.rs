//! How a session is hosted.

use std::time::Duration;

use lockjoint_rules::bytes::{Malformed, decode, encode};

use crate::error::{Error, valid};
use crate::limits::{
    DEFAULT_LOAD_TIMEOUT, DEFAULT_PACKET_BYTES, DEFAULT_RECONNECT_WINDOW, DEFAULT_SNAPSHOT_BYTES, DEFAULT_TIMEOUT,
    MAX_PACKET_BYTES, MAX_PLAYERS, MIN_PACKET_BYTES,
};

/// A client places the host's time stamps by the log, which stands still meanwhile, and they repeat every 65 s.
const MAX_COUNTDOWN: Duration = Duration::from_secs(20);

/// The choices that a [`Host`](crate::Host) makes for a session.
#[derive(Clone, Debug)]
#[must_use]
pub struct HostSettings {
    pub(super) players: u8,
    pub(super) seats: u8,
    pub(super) spectators: u16,
    pub(super) session: Option<u64>,
    pub(super) ticks: Option<u64>,
    pub(super) countdown: Duration,
    pub(super) timeout: Duration,
    pub(super) load_timeout: Duration,
    pub(super) packet_bytes: usize,
    pub(super) reconnect_window: Duration,
    pub(super) snapshot_bytes: usize,
    pub(super) waits: bool,
}

impl HostSettings {
    /// A session that starts once `players` are ready. With 0 and some [`seats`](Self::seats), it starts at once.
    pub fn new(players: u8) -> Self {
        Self {
            players,
            seats: players,
            spectators: 16,
            session: None,
            ticks: None,
            countdown: Duration::from_secs(1),
            timeout: DEFAULT_TIMEOUT,
            load_timeout: DEFAULT_LOAD_TIMEOUT,
            packet_bytes: DEFAULT_PACKET_BYTES,
            reconnect_window: DEFAULT_RECONNECT_WINDOW,
            snapshot_bytes: DEFAULT_SNAPSHOT_BYTES,
            waits: false,
        }
    }

    /// Changes how many players it waits for.
    pub fn players(self, players: u8) -> Self {
        Self { players, ..self }
    }

    /// The most players at a time, from 1 to 64. By default it is the number that the session starts with, so a late
    /// joiner needs somebody to have left.
    pub fn seats(self, seats: u8) -> Self {
        Self { seats, ..self }
    }

    /// The most spectators at a time. 16 by default.
    pub fn spectators(self, spectators: u16) -> Self {
        Self { spectators, ..self }
    }

    /// The id that marks this session's datagrams and replays. Random by default. It is not a secret.
    pub fn session(self, session: u64) -> Self {
        Self { session: Some(session), ..self }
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

    /// The silence after which a client counts as away. 10 s by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How long a client may take to load the world and catch up before it loses its seats. 60 s by default, to which a
    /// second is added for each 50 kB of the snapshot.
    pub fn load_timeout(self, load_timeout: Duration) -> Self {
        Self { load_timeout, ..self }
    }

    /// The largest datagram that the transport takes. From 64 to 16,384, and 1,100 by default.
    pub fn packet_bytes(self, packet_bytes: usize) -> Self {
        Self { packet_bytes, ..self }
    }

    /// How long the seats of a client that is away are held. 30 s by default.
    pub fn reconnect_window(self, reconnect_window: Duration) -> Self {
        Self { reconnect_window, ..self }
    }

    /// The largest snapshot that a relay takes from a client. 128 MiB by default.
    pub fn snapshot_bytes(self, snapshot_bytes: usize) -> Self {
        Self { snapshot_bytes, ..self }
    }

    /// Makes it lockstep that waits, as strategy games use: no tick is fixed until every player's input for it has come, so
    /// none is filled in, and nothing is predicted. An input then acts exactly
    /// [`input_delay`](crate::ClientSettings::input_delay) ticks after the one shown. If that is less than a round trip,
    /// everyone's game runs slow. A player is waited for until the `timeout`. Off by default.
    pub fn wait_for_inputs(self, waits: bool) -> Self {
        Self { waits, ..self }
    }

    /// For a successor.
    pub(super) fn write(&self) -> Vec<u8> {
        let times = [self.countdown, self.timeout, self.load_timeout, self.reconnect_window];
        let sizes = [self.packet_bytes, self.snapshot_bytes].map(|bytes| bytes as u64);
        encode(&(self.players, self.seats, self.spectators, self.ticks, times, sizes, self.waits))
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, Malformed> {
        let (players, seats, spectators, ticks, times, sizes, waits): (_, _, _, _, [Duration; 4], [u64; 2], _) =
            decode(bytes, "the host's settings are unreadable")?;
        let [countdown, timeout, load_timeout, reconnect_window] = times;
        let [packet_bytes, snapshot_bytes] = sizes.map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
        Ok(Self {
            players,
            seats,
            spectators,
            session: None,
            ticks,
            countdown,
            timeout,
            load_timeout,
            packet_bytes,
            reconnect_window,
            snapshot_bytes,
            waits,
        })
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        valid((1..=MAX_PLAYERS).contains(&self.seats), "a session has from 1 to 64 seats")?;
        valid(self.players <= self.seats, "a session cannot wait for more players than it has seats")?;
        valid(self.countdown <= MAX_COUNTDOWN, "the countdown must be at most 20 s")?;
        let fits = (MIN_PACKET_BYTES..=MAX_PACKET_BYTES).contains(&self.packet_bytes);
        valid(fits, "the packet size must be from 64 to 16,384 bytes")
    }
}
