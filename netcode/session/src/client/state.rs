//! What can be read from a client.

use std::fmt;
use std::time::Duration;

use lockjoint_rules::time::{Pace, duration};
use lockjoint_rules::{Playable, PlayerId};
use lockjoint_sim::{Snapshot, World};

use super::Client;
use super::connect::Phase;
use super::connection::Purpose;
use super::search::Destination;
use super::settings::Statistics;
use crate::wire::{LinkStatistics, Ticket};

impl<G: Playable + ?Sized> Client<G> {
    /// Whether the session has ended, or this client is out of it for good.
    pub fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Closed)
    }

    /// Whether the client has lost its connection, and is not yet back. A transport can then try a new one.
    pub fn is_interrupted(&self) -> bool {
        self.phase.purpose() == Some(Purpose::Return)
    }

    /// Whom the transport should be connected to. It changes only where a player hosts and another
    /// [stands by](super::ClientSettings::standby). The packets that were queued for the last one are then dropped.
    pub fn destination(&self) -> &Destination {
        &self.destination
    }

    /// How many times the transport has had to make a new connection, to [`destination`](Self::destination).
    pub fn redirections(&self) -> u64 {
        self.redirections
    }

    /// The id of the session that the world belongs to. Each round has its own, and so has each host that takes over.
    pub fn session(&self) -> Option<u64> {
        Some(self.play.as_ref()?.lineage.session())
    }

    /// The time by which [`handle_time`](Self::handle_time) should be called again, if no packet comes first. `None` once
    /// the client is finished.
    pub fn poll_timeout(&self) -> Option<Duration> {
        let heartbeat =
            self.sent_at.unwrap_or(self.now).max(self.now - self.pace().heartbeat()) + self.pace().heartbeat();
        let time = match &self.phase {
            Phase::Closed => return None,
            Phase::Dialling(_) => self.now + self.pace().heartbeat(),
            Phase::Connected(connection) => {
                let tick =
                    connection.metronome.next_tick_at(connection.pace).or(connection.clock.next_tick_at(self.now));
                tick.filter(|&tick| tick > self.now).map_or(heartbeat, |tick| tick.min(heartbeat))
            }
        };
        Some(duration(time))
    }

    pub(super) fn pace(&self) -> Pace {
        if let Phase::Connected(connection) = &self.phase { connection.pace } else { Pace(60) }
    }

    /// This client's seats, in order. There are none until the world is loaded, and none for a spectator.
    pub fn players(&self) -> &[PlayerId] {
        self.play.as_ref().map_or(&[], |play| &play.players)
    }

    /// The first of [`players`](Self::players).
    pub fn player(&self) -> Option<PlayerId> {
        self.players().first().copied()
    }

    /// What a restarted game needs to return to these seats, through [`ClientSettings::ticket`](super::ClientSettings::ticket).
    pub fn ticket(&self) -> Option<Ticket> {
        self.welcome.as_ref().map(|welcome| Ticket::from_bytes(welcome.ticket)).or(self.settings.ticket)
    }

    /// The world to draw: as predicted, once it is loaded.
    pub fn world(&self) -> Option<&World> {
        Some(&self.play.as_ref()?.timeline.world)
    }

    /// The game's state that goes with [`world`](Self::world).
    pub fn game(&self) -> Option<&G> {
        Some(self.play.as_ref()?.timeline.runner.show::<G>().0)
    }

    /// The session's config.
    pub fn config(&self) -> Option<&G::Config> {
        Some(self.play.as_ref()?.timeline.runner.show::<G>().1)
    }

    /// The newest world that will never be rolled back. Only the repair of a desync can change it.
    pub fn confirmed_world(&self) -> Option<&Snapshot> {
        Some(&self.play.as_ref()?.timeline.confirmed.world)
    }

    /// The game's state that goes with [`confirmed_world`](Self::confirmed_world).
    pub fn confirmed_game(&self) -> Option<&G> {
        G::show_checkpoint(&*self.play.as_ref()?.timeline.confirmed.game)
    }

    /// The same as the bytes that the rules saved. A client made by [`with_rules`](Self::with_rules) has only these.
    pub fn confirmed_state(&self) -> Option<Vec<u8>> {
        Some(self.play.as_ref()?.timeline.confirmed.game.save())
    }

    /// How this client has fared.
    pub fn statistics(&self) -> Statistics {
        self.out.statistics
    }

    /// How the link to the host is faring. `None` while it is interrupted, or too new to tell.
    pub fn link(&self) -> Option<LinkStatistics> {
        if let Phase::Connected(connection) = &self.phase { connection.wire.statistics() } else { None }
    }

    /// The input delay in ticks: the one that was set, or what it has adapted to.
    pub fn input_delay(&self) -> u32 {
        self.play.as_ref().map_or(self.settings.input_delay, |play| play.delay.target(&self.settings))
    }

    /// The world at `tick` as it now stands, if that is predicted, the confirmed one, or the one before that.
    pub fn snapshot_at(&self, tick: u64) -> Option<&Snapshot> {
        self.play.as_ref()?.timeline.snapshot_at(tick)
    }
}

impl<G: Playable + ?Sized> fmt::Debug for Client<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("players", &self.players())
            .field("world", &self.world())
            .field("is_interrupted", &self.is_interrupted())
            .field("is_finished", &self.is_finished())
            .finish_non_exhaustive()
    }
}
