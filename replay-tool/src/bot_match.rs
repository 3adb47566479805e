//! A match of the playground between bots on a simulated link, with a replay file for each player.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use lockjoint_netcode::replay::{Recording, ReplayError};
use lockjoint_netcode::simulated::{Conditions, Plan, Report, Session};
use lockjoint_netcode::{ClientSettings, Error, PlayerId};
use lockjoint_playground::{Bots, Level, Playground};
use lockjoint_sim::ObjectId;
use lockjoint_sim::scene::Scene;

use crate::failure::{Failure, Result};
use crate::output::{self, Output};
use crate::scripting::Scripting;
use crate::stage;

pub const HOPELESS_LINK: &str = "this link is too bad to play on; lower --loss or --rtt";
const TOO_LATE: &str = "leave more time between --join and the end, or lower --loss or --rtt";

#[derive(Clone)]
pub struct Setup {
    pub players: u8,
    pub ticks: u64,
    pub round_trip: Duration,
    pub jitter: Duration,
    pub loss_percent: f64,
    pub seed: u64,
    pub fault: Option<Fault>,
    /// Players who arrive late, and at which tick.
    pub joins: Vec<(u8, u64)>,
    /// Players whose link is down for some ticks.
    pub outages: Vec<(u8, Range<u64>)>,
}

/// One least bit added to an object's `velocity.x`, on one player's machine.
#[derive(Clone, Copy)]
pub struct Fault {
    pub player: u8,
    pub tick: u64,
    pub object: ObjectId,
}

pub struct Match {
    pub session: Session<Playground>,
    bots: Bots,
    scripting: Scripting,
    replays: Vec<Output>,
    /// What to suggest if somebody never gets in.
    advice: &'static str,
}

impl Match {
    /// Where a match keeps this player's replay.
    pub fn replay_path(folder: &Path, player: u8) -> PathBuf {
        folder.join(format!("player-{player}.ljr"))
    }

    pub fn new(scene: &Scene, scene_name: &str, setup: &Setup, folder: &Path) -> Result<Self> {
        let link = Conditions::new().round_trip(setup.round_trip).jitter(setup.jitter).loss_percent(setup.loss_percent);
        let clients = ClientSettings::new().simd(stage::simd_allowed());
        let mut plan = Plan::new(setup.players, setup.ticks).link(link).seed(setup.seed).clients(clients);
        for &(player, tick) in &setup.joins {
            plan = plan.join(PlayerId::new(player), tick);
        }
        for (player, ticks) in &setup.outages {
            plan = plan.outage(PlayerId::new(*player), ticks.clone());
        }
        let world = stage::prepared(scene.world());
        let mut session = Session::new(world, Playground::default(), Level::of(scene), plan).map_err(Failure::new)?;
        if let Some(Fault { player, tick, object }) = setup.fault {
            session.plant_fault(PlayerId::new(player), tick, object).map_err(Failure::new)?;
        }
        output::create_folder(folder)?;
        let mut replays = Vec::new();
        for player in 0..setup.players {
            let output = Output::create(&Self::replay_path(folder, player))?;
            let recording = Recording::new(output.sink()?).metadata("scene", scene_name);
            session.record(PlayerId::new(player), recording).map_err(|error| Failure::about(output.path(), error))?;
            replays.push(output);
        }
        let advice = if setup.joins.is_empty() { HOPELESS_LINK } else { TOO_LATE };
        Ok(Self { session, bots: Bots::new(setup.seed), scripting: Scripting::new(scene), replays, advice })
    }

    /// Plays one frame on every machine. Gives the host's tick, or `None` once the match is over.
    pub fn advance(&mut self) -> Option<u64> {
        let Self { session, bots, scripting, .. } = self;
        let bots = Mutex::new(bots);
        let playing = session.advance_in_parallel(
            |view| bots.lock().unwrap_or_else(PoisonError::into_inner).controls(view),
            |host, now| scripting.handle_time(host, now),
        );
        playing.then(|| session.host().tick())
    }

    /// Puts the replays in place.
    pub fn finish(self) -> Result<Report> {
        let report = self.session.finish().map_err(|error| match error {
            Error::Recording(cause @ ReplayError::NothingRecorded) => Failure::new(cause).help(self.advice),
            error => Failure::new(error),
        })?;
        self.replays.into_iter().try_for_each(Output::commit)?;
        Ok(report)
    }
}
