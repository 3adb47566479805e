//! Replays of machines that joined late, went wrong and were repaired, or went away and came back.

use lockjoint_rules::log::{Entry, History};
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, Object, ObjectId, Shape, World, fx, vec3};

use super::track::assert_shows;
use crate::internal::Origin;
use crate::{Buffer, Cause, Level, Recorder, Recording, Replay, ReplayError, ResyncKind};

pub const BALL: ObjectId = ObjectId::new(1);

fn state(world: &World) -> State {
    State { world: world.save(), game: Vec::new() }
}

/// The host's world: a ball in free fall.
pub fn truth(tick: u64) -> World {
    let mut world = World::new();
    world.spawn(Object::new(Shape::sphere(fx!(1))).named("ball").dynamic()).unwrap();
    (0..tick).for_each(|_| world.step());
    world
}

pub struct Machine {
    pub world: World,
    pub recorder: Recorder,
    pub file: Buffer,
}

impl Machine {
    pub fn join(tick: u64, level: Level) -> Self {
        let (world, file) = (truth(tick), Buffer::new());
        let origin = Origin { tick_rate: 60, session: Some(7), ..Origin::default() };
        let recorder = Recorder::start_at(Recording::new(file.clone()).level(level), origin, &state(&world)).unwrap();
        Self { world, recorder, file }
    }

    fn tick(&mut self, edits: &[Edit]) {
        edits.iter().for_each(|edit| drop(self.world.apply(edit).unwrap()));
        self.world.step();
        self.recorder.record(&Entry::default(), edits, &state(&self.world)).unwrap();
    }

    pub fn until(mut self, tick: u64) -> Self {
        (self.world.tick()..tick).for_each(|_| self.tick(&[]));
        self
    }

    pub fn slip(mut self) -> Self {
        self.tick(&[Edit::Impulse(BALL, vec3!(100, 0, 0), None)]);
        self
    }

    /// Hears the host's hash of the states after `from`.
    pub fn hear(mut self, from: u64) -> Self {
        let (mut host, mut history) = (truth(from), History::new(from));
        while host.tick() < self.world.tick() {
            host.step();
            history.push(state(&host).hashes());
        }
        self.recorder.record_host_check(history.issue(1).unwrap()).unwrap();
        self
    }

    pub fn take(mut self, tick: u64, record: fn(&mut Recorder, &State) -> Result<(), ReplayError>) -> Self {
        self.world = truth(tick);
        record(&mut self.recorder, &state(&self.world)).unwrap();
        self
    }

    pub fn replay(self) -> Replay {
        self.recorder.finish().unwrap();
        Replay::from_bytes(self.file.bytes()).unwrap()
    }
}

fn resyncs(replay: &Replay) -> Vec<(ResyncKind, u64, u64)> {
    replay.resyncs().map(|resync| (resync.kind, resync.from, resync.to)).collect()
}

#[test]
fn a_repaired_replay_keeps_the_evidence_and_plays_on() {
    for level in [Level::Edits, Level::Full] {
        let wrong = Machine::join(0, level).until(30).hear(0).until(40).slip().until(60).hear(30);
        let mut replay = wrong.take(60, Recorder::record_repair).until(200).hear(60).replay();
        assert_eq!(resyncs(&replay), [(ResyncKind::Repair, 60, 60)]);

        let found = replay.verify(|_| {}).unwrap();
        assert!(!found.agrees() && found.divergence.is_none());
        assert_eq!((found.last_tick, found.host_hashes), (200, 2));
        assert_eq!(found.desync.map(|desync| (desync.after, desync.by)), Some((30, 60)));
        let correction = found.correction.unwrap();
        let properties = Vec::from_iter(correction.changes.iter().map(|change| &*change.property));
        assert_eq!((correction.tick, properties), (60, vec!["position.x", "velocity.x"]));

        for (tick, is_right) in [(40, true), (59, false), (60, true), (61, true), (41, false)] {
            replay.seek(tick).unwrap();
            assert_eq!(replay.world().hash() == truth(tick).hash(), is_right, "tick {tick}");
        }
        let compared = Machine::join(0, level).until(200).replay().compare(&replay).unwrap();
        assert_eq!(compared.divergence.map(|found| (found.tick, found.cause)), Some((40, Cause::Edit)));
        assert_eq!((compared.apart, compared.last_tick), (vec![41..=59], 200));
        assert!(matches!(replay.rerecord(Recording::new(Buffer::new())), Err(ReplayError::HoldsDesync {})));
    }
}

#[test]
fn verifying_goes_on_from_a_repair_after_a_tick_that_does_not_play_as_recorded() {
    let unrecorded_slip = |mut machine: Machine| {
        machine.world.apply_impulse(BALL, vec3!(100, 0, 0)).unwrap();
        machine
    };
    let repaired =
        || unrecorded_slip(Machine::join(0, Level::Edits).until(10)).until(30).take(30, Recorder::record_repair);
    for (machine, again, last_tick) in [(repaired(), vec![], 90), (unrecorded_slip(repaired().until(50)), vec![50], 50)]
    {
        let found = machine.until(90).replay().verify(|_| {}).unwrap();
        assert_eq!((found.divergence.unwrap().tick, found.diverges_again, found.last_tick), (10, again, last_tick));
    }
}

#[test]
fn a_gap_is_stepped_over_and_is_no_difference() {
    for level in [Level::Edits, Level::Full] {
        let back = Machine::join(10, level).until(50).take(1850, Recorder::record_reconnect);
        let mut replay = back.until(1860).hear(1840).until(1900).hear(1860).replay();
        assert_eq!(resyncs(&replay), [(ResyncKind::Reconnect, 50, 1850)]);
        assert_eq!((replay.summary().ticks, Vec::from_iter(replay.keyframes())), (90, vec![10, 50, 1850, 1900]));
        let found = replay.verify(|_| {}).unwrap();
        assert_eq!((found.agrees(), found.last_tick, found.host_hashes), (true, 1900, 1));

        assert!(replay.records().map(|record| record.unwrap().tick()).eq((10..50).chain(1850..1900)));
        assert_eq!(replay.records_from(700).next().unwrap().unwrap().tick(), 1850);
        for tick in [51, 1849] {
            assert!(matches!(replay.seek(tick), Err(ReplayError::InGap { from: 50, to: 1850, .. })));
        }
        replay.seek(50).unwrap();
        assert_eq!((replay.step().unwrap().unwrap().tick(), replay.world().hash()), (1850, truth(1851).hash()));

        let founder = Machine::join(0, level).until(1890).replay();
        for compared in [founder.compare(&replay).unwrap(), replay.compare(&founder).unwrap()] {
            assert!(compared.divergence.is_none());
            assert_eq!((compared.first_tick, compared.last_tick, compared.states), (10, 1890, 41 + 41));
        }
        assert_eq!(replay.compare(&Machine::join(60, level).until(70).replay()).unwrap().states, 0);
    }
}

#[test]
fn a_difference_after_a_gap_or_from_within_one_is_found() {
    let away = Machine::join(0, Level::Edits).until(20).take(100, Recorder::record_reconnect).until(150).replay();
    for (slip, tick, cause) in [(120, 120, Cause::Edit), (50, 100, Cause::Start)] {
        let other = Machine::join(0, Level::Edits).until(slip).slip().until(150).replay();
        let found = away.compare(&other).unwrap().divergence.unwrap();
        assert_eq!((found.tick, found.cause), (tick, cause));
        assert!(found.changes.iter().any(|change| change.property == "velocity.x"));
    }
}

#[test]
fn a_state_from_an_earlier_tick_takes_over_where_the_recording_stands() {
    let wrong = Machine::join(0, Level::Edits).until(10).slip().until(50);
    let replay = wrong.take(30, Recorder::record_repair).until(80).replay();
    assert_eq!((resyncs(&replay), replay.summary().ticks), (vec![(ResyncKind::Repair, 50, 50)], 80));
    let found = replay.verify(|_| {}).unwrap();
    assert_eq!((found.divergence.is_none(), found.correction.map(|correction| correction.tick)), (true, Some(50)));
}

#[test]
fn the_track_shows_the_wrong_states_and_then_the_new_ones_and_has_the_same_gap() {
    let repaired =
        Machine::join(5, Level::Edits).until(10).slip().until(50).take(30, Recorder::record_repair).until(80);
    let mut replay = repaired.take(1850, Recorder::record_reconnect).until(1950).replay();
    let mut track = replay.track().unwrap();
    for tick in (5..=80).chain(1850..=1950) {
        replay.seek(tick).unwrap();
        assert_shows(&mut track, &replay.world().save());
    }
    assert!(matches!(track.seek(81), Err(ReplayError::InGap { from: 80, to: 1850, .. })));
}

#[test]
fn a_replay_with_a_gap_is_recorded_again_with_it() {
    let old = Machine::join(0, Level::Edits).until(20).take(100, Recorder::record_reconnect).until(150).replay();
    let file = Buffer::new();
    old.rerecord(Recording::new(file.clone())).unwrap();
    let new = Replay::from_bytes(file.bytes()).unwrap();
    assert_eq!(resyncs(&new), resyncs(&old));
    assert!(new.compare(&old).unwrap().divergence.is_none());
}
