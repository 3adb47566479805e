//! How a client plays, and how it has fared.

use std::time::Duration;

use lockjoint_rules::PlayerId;
use lockjoint_sim::{Snapshot, World};

use crate::error::{Error, invalid, valid};
use crate::limits::{
    DEFAULT_PACKET_BYTES, DEFAULT_RECONNECT_WINDOW, DEFAULT_SNAPSHOT_BYTES, DEFAULT_TIMEOUT, MAX_PACKET_BYTES,
    MAX_PLAYERS, MIN_PACKET_BYTES,
};
use crate::wire::{Profile, Seat, Ticket};

/// A second at the highest tick rate.
const MAX_DELAY_TICKS: u32 = 240;
/// Each predicted tick holds a saved state.
const MAX_WINDOW_TICKS: u32 = 600;

/// The choices that each [`Client`](crate::Client) makes for itself.
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientSettings {
    pub(super) input_delay: u32,
    /// The most delay, and the rollback depth that it aims to keep within.
    pub(super) adaptive_delay: Option<(u32, u32)>,
    pub(super) window: u32,
    pub(super) players: u8,
    pub(super) seat: Option<PlayerId>,
    pub(super) ticket: Option<Ticket>,
    pub(super) timeout: Duration,
    pub(crate) reconnect_window: Duration,
    pub(super) snapshot_bytes: usize,
    pub(super) packet_bytes: usize,
    pub(crate) simd: bool,
    pub(super) touches: bool,
    pub(super) sync_test: bool,
    #[cfg(feature = "parallel")]
    pub(super) parallel: bool,
    pub(super) profile: Profile,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            input_delay: 2,
            adaptive_delay: None,
            window: 30,
            players: 1,
            seat: None,
            ticket: None,
            timeout: DEFAULT_TIMEOUT,
            reconnect_window: DEFAULT_RECONNECT_WINDOW,
            snapshot_bytes: DEFAULT_SNAPSHOT_BYTES,
            packet_bytes: DEFAULT_PACKET_BYTES,
            simd: true,
            touches: false,
            sync_test: false,
            #[cfg(feature = "parallel")]
            parallel: false,
            profile: Profile { is_ready: true, ..Profile::default() },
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

    /// Lets the delay rise from [`input_delay`](Self::input_delay) to as much as `most`, and fall back, so as to keep
    /// rollbacks about `rollback_ticks` deep. By default the delay is fixed.
    pub fn adaptive_delay(self, most: u32, rollback_ticks: u32) -> Self {
        Self { adaptive_delay: Some((most, rollback_ticks)), ..self }
    }

    /// The most ticks to predict past the log. At 0 nothing is predicted, which is lockstep. Up to 600, and 30 by
    /// default.
    pub fn window(self, window: u32) -> Self {
        Self { window, ..self }
    }

    /// How many people play at this machine. They get their seats together or not at all. 1 by default.
    pub fn players(self, players: u8) -> Self {
        Self { players, ..self }
    }

    /// Watches without a seat. It also makes the delay adapt, so that little of what is shown is a guess.
    pub fn spectator(self) -> Self {
        self.players(0).adaptive_delay(MAX_DELAY_TICKS, 1)
    }

    /// Asks for this seat and no other as the first. By default the host gives the first that are free.
    pub fn seat(self, seat: PlayerId) -> Self {
        Self { seat: Some(seat), ..self }
    }

    /// What the [lobby](crate::Client::lobby) calls the first player: up to 64 bytes, with no control characters.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.profile.seats = vec![Seat { name: name.into(), choice: None }];
        self
    }

    /// Whether its players are ready as soon as a round's world is loaded, as they are by default. If not, the round waits
    /// for [`Client::set_ready`](crate::Client::set_ready).
    pub fn ready(mut self, is_ready: bool) -> Self {
        self.profile.is_ready = is_ready;
        self
    }

    /// Offers to [take over](crate::Client::take_over) if the player who hosts is lost. The `address` is up to 512 bytes
    /// from which the others' transports can dial this machine.
    pub fn standby(mut self, address: impl Into<Vec<u8>>) -> Self {
        self.profile.standby = Some(address.into());
        self
    }

    /// Returns to the seats of an earlier client, from its [`Client::ticket`](crate::Client::ticket).
    pub fn ticket(self, ticket: Ticket) -> Self {
        Self { ticket: Some(ticket), ..self }
    }

    /// How long to go on asking for the seats after an interruption. 30 s by default.
    pub fn reconnect_window(self, reconnect_window: Duration) -> Self {
        Self { reconnect_window, ..self }
    }

    /// The largest snapshot to take from the host. 128 MiB by default.
    pub fn snapshot_bytes(self, snapshot_bytes: usize) -> Self {
        Self { snapshot_bytes, ..self }
    }

    /// The silence after which the connection counts as interrupted. 10 s by default.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The largest datagram that the transport takes. From 64 to 16,384, and 1,100 by default.
    pub fn packet_bytes(self, packet_bytes: usize) -> Self {
        Self { packet_bytes, ..self }
    }

    /// Whether it keeps the touches for [`Client::poll_touch`](crate::Client::poll_touch), which by default it does not.
    pub fn touches(self, touches: bool) -> Self {
        Self { touches, ..self }
    }

    /// Makes it roll back all that it has predicted whenever it hears from the host, and read the game's state back from its bytes.
    /// Rules that keep anything elsewhere then desync from a simulating host, with one player and no luck needed.
    pub fn sync_test(self, sync_test: bool) -> Self {
        Self { sync_test, ..self }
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

    pub(super) fn world_from(&self, snapshot: &Snapshot) -> World {
        let mut world = World::from(snapshot);
        world.set_simd(self.simd);
        #[cfg(feature = "parallel")]
        world.set_parallel(self.parallel);
        world
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.profile.check().map_err(invalid)?;
        let longest = self.input_delay.max(self.adaptive_delay.map_or(0, |(most, _)| most));
        valid(longest <= MAX_DELAY_TICKS, "the input delay must be at most 240 ticks")?;
        valid(self.players <= MAX_PLAYERS, "a client has at most 64 players")?;
        valid(self.window <= MAX_WINDOW_TICKS, "the prediction window must be at most 600 ticks")?;
        let fits = (MIN_PACKET_BYTES..=MAX_PACKET_BYTES).contains(&self.packet_bytes);
        valid(fits, "the packet size must be from 64 to 16,384 bytes")
    }
}

/// A client's totals since it was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The greatest input delay that was used, in ticks.
    pub input_delay: u32,
    /// Ticks in which the world stood still because the prediction window was full, or in lockstep the log was late.
    pub stalls: u64,
    /// Frames that undid a prediction.
    pub rollbacks: u64,
    /// The most ticks undone at once.
    pub deepest_rollback: u32,
    /// Ticks for which the host had to fill in this client's inputs, from its first input on each connection.
    pub late_inputs: u64,
    /// Desyncs that were repaired.
    pub repairs: u64,
    /// Bytes given to the transport, on both channels.
    pub bytes_sent: u64,
    /// Bytes accepted from the transport, snapshots among them.
    pub bytes_received: u64,
}
