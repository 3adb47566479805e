//! Goes through the states of one replay, and past those that cannot be rebuilt.

use lockjoint_netcode::replay::{Ending, Level, Replay, ReplayError, Track};
use lockjoint_sim::{SIMULATION_VERSION, World};

/// One state, as exactly as it can be had.
#[derive(Clone, Copy)]
pub enum Shown<'a> {
    Exact(&'a World),
    Poses(&'a Track),
}

pub struct Reader<'a> {
    replay: &'a mut Replay,
    keyframes: Vec<u64>,
    /// The tick of the state in hand. `None` once there are no more.
    pub tick: Option<u64>,
    /// Why states are not being rebuilt, once they are not.
    failure: Option<String>,
    /// Opened at the failure. Every state comes from it after that.
    track: Option<Track>,
    /// Why the track first lacked a state.
    track_failure: Option<ReplayError>,
}

/// Whether only other physics could rebuild the states between its keyframes.
pub fn needs_another_simulation(replay: &Replay) -> bool {
    replay.header().simulation_version != SIMULATION_VERSION && replay.header().level != Level::Full
}

impl<'a> Reader<'a> {
    pub fn new(replay: &'a mut Replay, from: u64) -> Self {
        let (keyframes, version) = (replay.keyframes().collect(), replay.header().simulation_version);
        let failure =
            needs_another_simulation(replay).then(|| format!("it was recorded under simulation version {version}"));
        let track = failure.as_ref().and_then(|_| replay.track().ok());
        let mut reader = Self { replay, keyframes, tick: None, failure, track, track_failure: None };
        reader.advance(from);
        reader
    }

    pub fn shown(&self) -> Shown<'_> {
        self.track.as_ref().map_or(Shown::Exact(self.replay.world()), Shown::Poses)
    }

    /// Goes to the state at `wanted`, or else to the next stored one.
    pub fn advance(&mut self, wanted: u64) {
        let later = self.keyframes.partition_point(|&tick| tick <= wanted)..self.keyframes.len();
        self.tick = self.reach(wanted).or_else(|| later.into_iter().find_map(|at| self.reach(self.keyframes[at])));
    }

    fn reach(&mut self, tick: u64) -> Option<u64> {
        if let Some(track) = &mut self.track {
            match track.seek(tick) {
                Ok(()) => return Some(tick),
                Err(ReplayError::NoSuchTick { .. } | ReplayError::InGap { .. }) => {}
                Err(error) => drop(self.track_failure.get_or_insert(error)),
            }
            return None;
        }
        if needs_another_simulation(self.replay) && self.keyframes.binary_search(&tick).is_err() {
            return None;
        }
        match self.replay.seek(tick) {
            Ok(()) => Some(tick),
            Err(ReplayError::NoSuchTick { .. } | ReplayError::InGap { .. }) => None,
            Err(error) => {
                self.failure.get_or_insert_with(|| error.to_string());
                let is_sound = matches!(error, ReplayError::NotReproduced { .. });
                self.track = Some(self.replay.track().ok().filter(|_| is_sound)?);
                self.reach(tick)
            }
        }
    }

    /// Why states are missing or inexact.
    pub fn flaws(&self) -> Vec<String> {
        let (last, is_older) =
            (self.replay.summary().last_tick, self.replay.header().simulation_version < SIMULATION_VERSION);
        let ending = match self.replay.summary().ending {
            Ending::Finished => None,
            Ending::Cut => Some(format!("it is cut short after tick {last}")),
            _ => Some(format!("it is damaged after tick {last}")),
        };
        let rest = match (&self.track, needs_another_simulation(self.replay)) {
            (Some(_), true) => "it is shown from its track of poses, to 1 cm",
            (Some(_), false) => "from there it is shown from its track of poses, to 1 cm",
            (None, true) if is_older => "only its stored states are shown, until `upgrade` adds the rest",
            (None, true) => "only its stored states are shown",
            (None, false) => "from there only its stored states are shown",
        };
        let failure = self.failure.iter().map(|failure| format!("{failure}; {rest}"));
        failure.chain(self.track_failure.iter().map(ToString::to_string)).chain(ending).collect()
    }
}
