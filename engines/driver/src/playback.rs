//! A recorded session, played by the clock.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use lockjoint_netcode::Rules;
use lockjoint_netcode::replay::{Replay, ReplayError};
use lockjoint_sim::{ObjectId, SIMULATION_VERSION, Snapshot, Touch, TouchKind};

use crate::error::Error;
use crate::event::Event;
use crate::live::LONGEST_FRAME;

const MOST_SPEED: f64 = 64.0;
/// A seek counts as this long, so that the jump has faded at once, even in a pause.
const CUT: Duration = Duration::from_secs(60);

/// A replay that is being watched.
pub struct Playback {
    pub(crate) replay: Replay,
    path: PathBuf,
    speed: f64,
    /// The time that has been played, and how much of it no tick has used yet.
    pub(crate) now: Duration,
    owed: Duration,
    pub(crate) previous: Option<Snapshot>,
    pub(crate) has_ended: bool,
    /// The touches that were told to have begun, by the end that each is owed.
    open: BTreeMap<(ObjectId, ObjectId, TouchKind), Touch>,
    /// The tick that those are of.
    told_at: Option<u64>,
}

impl Playback {
    /// The rules are run if the replay is of them. Any other replay is played from its edits.
    pub(crate) fn open(path: PathBuf, rules: Arc<dyn Rules>, events: &mut VecDeque<Event>) -> Result<Self, Error> {
        let opened = Replay::open(&path).and_then(|mut replay| {
            match replay.attach_rules(rules) {
                Ok(()) => replay.run_game()?,
                Err(ReplayError::OtherGame { .. }) => {}
                Err(error) => events.push_back(Event::Warning(format!("only the replay's physics is played: {error}"))),
            }
            let recorded = replay.header().simulation_version;
            if recorded != SIMULATION_VERSION {
                let text =
                    format!("simulation {recorded} recorded the replay, so only `lockjoint view` can show all of it");
                events.push_back(Event::Warning(text));
            }
            Ok(replay)
        });
        let replay = opened.map_err(|error| Error::Replay { path: path.clone(), error })?;
        Ok(Self {
            replay,
            path,
            speed: 1.0,
            now: Duration::ZERO,
            owed: Duration::ZERO,
            previous: None,
            has_ended: false,
            open: BTreeMap::new(),
            told_at: None,
        })
    }

    /// Its first and last ticks.
    pub fn ticks(&self) -> [u64; 2] {
        [self.replay.summary().first_tick, self.replay.summary().last_tick]
    }

    /// How many times as fast as the match it plays.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets that, from 0, which pauses, to 64.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = if speed > 0.0 { speed.min(MOST_SPEED) } else { 0.0 };
    }

    /// Goes to a tick, or to the nearer end. The effects on the way are not told, and of the touches only what differs.
    ///
    /// # Errors
    ///
    /// The replay has a gap there, or is damaged or not reproduced on the way.
    pub fn seek(&mut self, tick: u64) -> Result<(), Error> {
        let [first, last] = self.ticks();
        (self.previous, self.has_ended, self.now) = (None, false, self.now + CUT);
        self.replay.seek(tick.clamp(first, last)).map_err(|error| Error::Replay { path: self.path.clone(), error })
    }

    pub(crate) fn update(&mut self, elapsed: Duration, events: &mut VecDeque<Event>) {
        let (elapsed, tick) =
            (elapsed.min(LONGEST_FRAME).mul_f64(self.speed), Duration::from_secs(1) / self.replay.header().tick_rate);
        self.now += elapsed;
        self.owed = if self.has_ended { Duration::ZERO } else { self.owed + elapsed };
        self.tell_touches(false, events);
        while !self.has_ended && self.owed >= tick {
            self.owed -= tick;
            self.previous = Some(self.replay.world().save());
            match self.replay.step() {
                Ok(Some(_)) => {
                    events.extend(self.replay.events().iter().cloned().map(Event::Effect));
                    self.tell_touches(true, events);
                }
                Ok(None) => self.end(None, events),
                Err(error) => self.pass_over(error, events),
            }
        }
    }

    /// Those of the step that was just taken or, after a jump, whatever makes the touches told so far right.
    fn tell_touches(&mut self, has_stepped: bool, events: &mut VecDeque<Event>) {
        let (world, key) = (self.replay.world(), |touch: &Touch| (touch.a, touch.b, touch.end().kind));
        let touches = if self.told_at.map(|tick| tick + u64::from(has_stepped)) != Some(world.tick()) {
            let now = BTreeMap::from_iter(world.open_touches().into_iter().map(|touch| (key(&touch), touch)));
            let ended = self.open.values().filter(|touch| !now.contains_key(&key(touch))).map(Touch::end);
            ended.chain(now.values().filter(|touch| !self.open.contains_key(&key(touch))).copied()).collect()
        } else if has_stepped {
            world.touches().to_vec()
        } else {
            return;
        };
        self.told_at = Some(world.tick());
        for touch in touches {
            let is_end = touch.kind == touch.end().kind;
            let was_open = if is_end { self.open.remove(&key(&touch)) } else { self.open.insert(key(&touch), touch) };
            events.extend((was_open.is_some() == is_end).then_some(Event::Touch(touch)));
        }
    }

    /// Where the recording machine desynced, the rules do not do what it did. They agree again from its repair.
    fn pass_over(&mut self, error: ReplayError, events: &mut VecDeque<Event>) {
        let next = match error {
            ReplayError::NotReproduced { tick, .. } => self.replay.keyframes().find(|&keyframe| keyframe > tick),
            _ => None,
        };
        match next.filter(|&tick| self.seek(tick).is_ok()) {
            Some(tick) => events.push_back(Event::Warning(format!("{error}; playing on from tick {tick}"))),
            None => self.end(Some(error.to_string()), events),
        }
    }

    fn end(&mut self, reason: Option<String>, events: &mut VecDeque<Event>) {
        self.has_ended = true;
        events.push_back(Event::Ended(reason));
    }
}
