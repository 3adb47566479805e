//! Goes through the states of one replay, and past those that cannot be rebuilt.

use std::iter::Peekable;

use lockjoint_netcode::replay::{Ending, Level, Record, Replay, ReplayError, Track};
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
    /// From the state in hand on. They are read only for a replay of a game.
    records: Peekable<Box<dyn Iterator<Item = Record>>>,
}

/// Whether only other physics could rebuild the states between its keyframes.
pub fn needs_another_simulation(replay: &Replay) -> bool {
    replay.header().simulation_version != SIMULATION_VERSION && replay.header().level != Level::Full
}

fn records_from(replay: &Replay, tick: u64) -> Peekable<Box<dyn Iterator<Item = Record>>> {
    let records: Box<dyn Iterator<Item = Record>> = Box::new(replay.records_from(tick).map_while(Result::ok));
    records.peekable()
}

impl<'a> Reader<'a> {
    pub fn new(replay: &'a mut Replay, from: u64) -> Self {
        let (keyframes, version) = (replay.keyframes().collect(), replay.header().simulation_version);
        let failure =
            needs_another_simulation(replay).then(|| format!("it was recorded under simulation version {version}"));
        let track = failure.as_ref().and_then(|_| replay.track().ok());
        let records = records_from(replay, from);
        let mut reader = Self { replay, keyframes, tick: None, failure, track, track_failure: None, records };
        reader.advance(from);
        reader
    }

    pub fn shown(&self) -> Shown<'_> {
        self.track.as_ref().map_or(Shown::Exact(self.replay.world()), Shown::Poses)
    }

    /// Whether the state in hand has its contacts and its joints' loads. Another simulation's states load without them.
    pub fn has_forces(&self) -> bool {
        self.track.is_none() && self.replay.header().simulation_version == SIMULATION_VERSION
    }

    /// For a replay of a game: the replay, and the tick that starts from the state in hand, if one does.
    pub fn game(&mut self) -> Option<(&Replay, Option<Record>)> {
        let tick = self.tick.filter(|_| self.replay.header().game.is_some())?;
        let keyframe = self.keyframes[..self.keyframes.partition_point(|&at| at <= tick)].last().copied();
        // A track has no state of the game's, so that comes from the last keyframe. One that cannot be read leaves an
        // earlier state, which the page labels with its own tick.
        if let Some(keyframe) = keyframe.filter(|&at| self.track.is_some() && at > self.replay.world().tick()) {
            self.replay.seek(keyframe).ok();
        }
        // They end at damage, and go on from the keyframe after it.
        if self.records.peek().is_none() && keyframe == Some(tick) {
            self.records = records_from(self.replay, tick);
        }
        let record = std::iter::from_fn(|| self.records.next_if(|record| record.tick() <= tick)).last();
        Some((self.replay, record.filter(|record| record.tick() == tick)))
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
