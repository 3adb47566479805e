//! The edges of what `verify` and `compare` decide, on recordings in which the place of each fault is known.

use std::path::Path;
use std::sync::Mutex;

use lockjoint_rules::log::Entry;
use lockjoint_rules::runner::State;
use lockjoint_rules::{Game, GameId, Tick};
use lockjoint_sim::{Edit, Settings, Vec3, World, vec3};

use super::format::{Chunks, open, split};
use super::resyncs::{BALL, Machine, truth};
use crate::chunk::{KEYFRAME, REPAIR};
use crate::internal::Origin;
use crate::{Buffer, Cause, Level, Recorder, Recording, Replay, ReplayError, Verification};

fn join() -> Machine {
    Machine::join(0, Level::Edits)
}

impl Machine {
    /// Its next step goes wrong, with no edit to show for it.
    fn stray(mut self) -> Self {
        self.world.apply_impulse(BALL, vec3!(100, 0, 0)).unwrap();
        self
    }

    fn repair(self) -> Self {
        let tick = self.world.tick();
        self.take(tick, Recorder::record_repair)
    }

    fn chunks(self) -> Chunks {
        self.recorder.finish().unwrap();
        split(&self.file.bytes())
    }

    fn verify(self) -> Verification {
        self.replay().verify(|_| {}).unwrap()
    }
}

/// Records `ticks` steps with no inputs and no edits.
fn coast_from(mut state: State, origin: Origin, ticks: u64) -> Replay {
    let (mut world, file) = (World::from(&state.world), Buffer::new());
    let mut recorder = Recorder::start_at(Recording::new(file.clone()), origin, &state).unwrap();
    for _ in 0..ticks {
        world.step();
        state.world = world.save();
        recorder.record(&Entry::default(), &[], &state).unwrap();
    }
    recorder.finish().unwrap();
    Replay::from_bytes(file.bytes()).unwrap()
}

fn coast(world: World, session: Option<u64>, ticks: u64) -> Replay {
    let origin = Origin { tick_rate: 60, session, ..Origin::default() };
    coast_from(State { world: world.save(), game: Vec::new() }, origin, ticks)
}

/// The tick and the cause, which are the same both ways round.
fn parting(a: &Replay, b: &Replay) -> Option<(u64, Cause)> {
    let [forth, back] =
        [a.compare(b), b.compare(a)].map(|found| found.unwrap().divergence.map(|found| (found.tick, found.cause)));
    assert_eq!(forth, back);
    forth
}

#[test]
fn a_divergence_a_desync_or_a_correction_is_enough_by_itself_to_fail() {
    let cases = [
        (join().until(10).stray().until(20), [true, false, false]),
        (join().until(10).slip().until(20).hear(0), [false, true, false]),
        (join().until(10).slip().until(20).repair(), [false, false, true]),
    ];
    for (machine, wanted) in cases {
        let found = machine.verify();
        assert_eq!([found.divergence.is_some(), found.desync.is_some(), found.correction.is_some()], wanted);
        assert!(!found.agrees(), "{wanted:?}");
    }
}

#[test]
fn of_several_desyncs_and_corrections_the_first_is_reported() {
    let once = join().until(10).slip().until(20).hear(0).repair();
    let found = once.until(30).slip().until(40).hear(20).repair().verify();
    assert_eq!(found.desync.map(|desync| (desync.after, desync.by)), Some((0, 20)));
    assert_eq!(found.correction.map(|correction| correction.tick), Some(20));
}

#[test]
fn a_repair_that_changes_nothing_is_no_correction() {
    assert!(join().until(20).repair().until(30).verify().agrees());
}

#[test]
fn a_repair_without_its_own_hash_or_without_the_state_that_it_replaced_is_damage() {
    let changes: [fn(&mut Chunks, usize); 2] = [
        // A stored state ends with its hash.
        |chunks, repair| *chunks[repair].1.last_mut().unwrap() ^= 1,
        |chunks, repair| assert_eq!(chunks.remove(repair - 1).0.kind, KEYFRAME),
    ];
    for change in changes {
        let mut chunks = join().until(20).repair().until(30).chunks();
        let repair = chunks.iter().position(|(head, _)| head.kind == REPAIR).unwrap();
        change(&mut chunks, repair);
        let found = open(&chunks).unwrap().verify(|_| {});
        assert!(matches!(found, Err(ReplayError::Damaged { whole_until: Some(20), .. })), "{found:?}");
    }
}

#[test]
fn a_cut_or_damage_does_not_hide_an_earlier_divergence_from_verify() {
    let changes: [fn(&mut Chunks); 2] = [|chunks| drop(chunks.pop()), |chunks| chunks.push(chunks[0].clone())];
    for change in changes {
        let mut chunks = join().until(10).stray().until(200).chunks();
        change(&mut chunks);
        let found = open(&chunks).unwrap().verify(|_| {}).unwrap();
        assert_eq!(found.divergence.map(|found| (found.tick, found.cause)), Some((10, Cause::Physics)));
    }
}

#[test]
fn progress_counts_each_tick_once_from_one_to_the_last() {
    let told = Mutex::new(Vec::new());
    join().until(5).replay().verify(|done| told.lock().unwrap().push(done)).unwrap();
    assert_eq!(told.into_inner().unwrap(), [1, 2, 3, 4, 5]);
}

/// Counts its ticks.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Counter(u8);

impl Game for Counter {
    const ID: &'static str = "counter";
    type Input = ();
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {
        self.0 += 1;
    }
}

#[test]
fn where_the_game_and_the_step_both_differ_only_the_game_is_blamed() {
    let (file, mut world) = (Buffer::new(), truth(0));
    let origin = Origin { tick_rate: 60, game: Some(GameId::new(Counter::ID, 1)), ..Origin::default() };
    let start = State { world: world.save(), game: vec![0] };
    let mut recorder = Recorder::start_at(Recording::new(file.clone()).level(Level::Full), origin, &start).unwrap();
    world.apply_impulse(BALL, vec3!(100, 0, 0)).unwrap();
    world.step();
    recorder.record(&Entry::default(), &[], &State { world: world.save(), game: vec![9] }).unwrap();
    recorder.finish().unwrap();

    let mut replay = Replay::from_bytes(file.bytes()).unwrap();
    let cause = |replay: &Replay| {
        let found = replay.verify(|_| {}).unwrap().divergence.unwrap();
        (found.cause, found.changes.is_empty(), found.game_changes.is_empty())
    };
    assert_eq!(cause(&replay), (Cause::Physics, false, true));
    replay.attach_game::<Counter>().unwrap();
    assert_eq!(cause(&replay), (Cause::Game, true, false));
}

#[test]
fn ending_sooner_is_a_difference_unless_both_are_of_one_session() {
    for sessions in [[None, None], [None, Some(7)], [Some(7), Some(8)], [Some(7), Some(7)]] {
        let wanted = (sessions != [Some(7); 2]).then_some((20, Cause::Length));
        assert_eq!(
            parting(&coast(truth(0), sessions[0], 20), &coast(truth(0), sessions[1], 30)),
            wanted,
            "{sessions:?}"
        );
    }
}

#[test]
fn starts_that_differ_only_in_their_carry_over_differ_under_one_simulation() {
    let mut calm = truth(0);
    calm.apply(&Edit::Settings(Settings::default().gravity(Vec3::ZERO))).unwrap();
    (0..5).for_each(|_| calm.step());
    // This starts its wait for sleep again.
    let mut roused = calm.clone();
    [1, -1].into_iter().for_each(|way| roused.apply_impulse(BALL, Vec3::X * way).unwrap());
    let differences = calm.save().differences(&roused.save());
    assert!(
        !differences.is_empty() && differences.iter().all(|it| it.property.starts_with("carry")),
        "{differences:?}"
    );
    assert_eq!(parting(&coast(calm, None, 3), &coast(roused, None, 3)), Some((5, Cause::Start)));
}

#[test]
fn the_same_start_under_two_simulations_is_no_difference_and_another_start_is() {
    let old = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1/replay-edits.frozen");
    let old = Replay::open(old).unwrap();
    let (start, tick) = (&old.setup.file.start, old.summary().first_tick);
    // It has loaded without its carry-over.
    assert_ne!(start.state.hashes(), start.hashes);
    let origin = || Origin { tick_rate: 20, config: old.header().config.clone(), ..Origin::default() };

    // The old one has players, so the two part in their first tick.
    let same = coast_from(start.state.clone(), origin(), 3);
    assert_eq!(parting(&old, &same), Some((tick, Cause::Input)));
    assert_eq!(old.compare(&same).unwrap().apart, [tick + 1..=tick + 3]);

    let other = coast_from(State { game: vec![99], ..start.state.clone() }, origin(), 3);
    assert_eq!(parting(&old, &other), Some((tick, Cause::Start)));
}

#[test]
fn only_the_first_hundred_runs_of_states_that_differ_are_listed() {
    // In every four ticks it slips in the first, and is repaired after the third.
    let shaky = (1..=102).fold(join(), |machine, round| machine.slip().until(4 * round - 1).repair().until(4 * round));
    let compared = shaky.replay().compare(&join().until(408).replay()).unwrap();
    assert_eq!(compared.apart, Vec::from_iter((0..100).map(|round| 4 * round + 1..=4 * round + 2)));
    assert_eq!(compared.last_tick, 408);
}
