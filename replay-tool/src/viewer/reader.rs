//! Goes through the states of one replay, and past those that cannot be rebuilt.

use lockjoint_netcode::replay::{Ending, Replay, ReplayError};
use lockjoint_sim::World;

pub struct Reader<'a> {
    replay: &'a mut Replay,
    keyframes: Vec<u64>,
    /// The tick of the state in hand. `None` once there are no more.
    pub tick: Option<u64>,
    /// Why a state first could not be rebuilt.
    failure: Option<ReplayError>,
}

impl<'a> Reader<'a> {
    pub fn new(replay: &'a mut Replay, from: u64) -> Self {
        let mut reader = Self { keyframes: replay.keyframes().collect(), replay, tick: None, failure: None };
        reader.advance(from);
        reader
    }

    pub fn world(&self) -> &World {
        self.replay.world()
    }

    pub fn last_tick(&self) -> u64 {
        self.replay.summary().last_tick
    }

    /// Goes to the state at `wanted`, or else to the next stored one.
    pub fn advance(&mut self, wanted: u64) {
        let later = self.keyframes[self.keyframes.partition_point(|&tick| tick <= wanted)..].iter().copied();
        self.tick = [wanted].into_iter().chain(later).find(|&tick| match self.replay.seek(tick) {
            Ok(()) => true,
            Err(ReplayError::NoSuchTick { .. } | ReplayError::InGap { .. }) => false,
            Err(error) => {
                self.failure.get_or_insert(error);
                false
            }
        });
    }

    /// Why states are missing.
    pub fn flaws(&self) -> Vec<String> {
        let last = self.last_tick();
        let ending = match self.replay.summary().ending {
            Ending::Finished => None,
            Ending::Cut => Some(format!("it is cut short after tick {last}")),
            _ => Some(format!("it is damaged after tick {last}")),
        };
        let failure = self.failure.iter().map(|error| format!("{error}; from there only its stored states are shown"));
        failure.chain(ending).collect()
    }
}
