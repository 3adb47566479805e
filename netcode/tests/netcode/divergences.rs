//! Each cause of a divergence is told from the others.

use lockjoint_netcode::replay::{Cause, Divergence, Evidence, Level, ReplayError};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Game, Tick};
use lockjoint_sim::{Property, World, fx};

use crate::games::{CRATE, LAMP, PLAYERS, Stick, Yard, bot, open, recorded, session, yard};
use crate::replays::run;

fn compare(a: &[u8], b: &[u8]) -> Divergence {
    open(a).compare(&open(b)).unwrap().divergence.unwrap()
}

fn properties(found: &Divergence) -> Vec<&str> {
    found.changes.iter().map(|change| &*change.property).collect()
}

fn roughen(world: &mut World) {
    world.set(LAMP, Property::Friction(fx!(0.9))).unwrap();
}

fn plain(ticks: u64, level: Level) -> Vec<u8> {
    run(yard(), ticks, level, |_| {}).0
}

#[test]
fn another_start_another_edit_and_another_length_are_told_apart() {
    let (base, mut other_start) = (plain(100, Level::Edits), yard());
    roughen(&mut other_start);
    let found = compare(&base, &run(other_start, 100, Level::Edits, |_| {}).0);
    assert_eq!((found.tick, found.cause, properties(&found)), (0, Cause::Start, vec!["friction"]));

    let edited = run(yard(), 100, Level::Edits, |world| {
        if world.tick() == 40 {
            roughen(world);
        }
    });
    let found = compare(&base, &edited.0);
    assert_eq!((found.tick, found.cause, properties(&found)), (40, Cause::Edit, vec!["friction"]));

    let found = compare(&base, &plain(70, Level::Edits));
    assert_eq!((found.tick, found.cause, found.a.is_some(), found.b.is_some()), (70, Cause::Length, true, false));
}

#[test]
fn other_physics_is_named_from_stored_states_or_else_from_the_next_keyframe() {
    // A change that is kept out of the journal looks like a step that went differently.
    let other_engine = |world: &mut World| {
        if world.tick() == 40 {
            roughen(world);
            world.take_edits();
        }
    };
    for (level, evidence) in [(Level::Full, Evidence::Full), (Level::Edits, Evidence::Keyframe(100))] {
        let (file, _) = run(yard(), 100, level, other_engine);
        let verified = open(&file).verify(|_| {}).unwrap();
        assert_eq!(verified.last_tick, 40);
        for found in [verified.divergence.unwrap(), compare(&plain(100, level), &file)] {
            assert_eq!((found.tick, found.cause, found.evidence), (40, Cause::Physics, evidence));
            assert_eq!(properties(&found), ["friction"]);
        }
        let sought = open(&file).seek(50);
        assert_eq!(matches!(sought, Err(ReplayError::NotReproduced { tick: 40, .. })), level == Level::Edits);
    }
}

#[test]
fn another_input_is_the_cause_before_the_edits_that_follow_from_it() {
    let (_, [base, ..]) = recorded(session(Plan::new(3, 60)), Level::Edits);
    let (mut other, file) = (session(Plan::new(3, 60).seed(1)), lockjoint_netcode::replay::Buffer::new());
    other.record(PLAYERS[0], lockjoint_netcode::replay::Recording::new(file.clone())).unwrap();
    other
        .run(|view| if (view.tick, view.player) == (33, PLAYERS[1]) { Stick { x: 9, ..bot(view) } } else { bot(view) })
        .unwrap();
    let found = compare(&base, &file.bytes());
    assert_eq!((found.tick, found.cause, properties(&found)), (33, Cause::Input, vec!["velocity.x"]));
}

#[test]
fn another_config_is_another_start() {
    let with =
        |config| recorded(Session::new(yard(), <Yard>::default(), config, Plan::new(3, 5)).unwrap(), Level::Edits).1;
    assert_eq!(compare(&with(LAMP)[0], &with(CRATE)[0]).cause, Cause::Start);
}

#[test]
fn a_bug_in_the_games_edits_shows_only_when_its_logic_is_run_again() {
    for (level, evidence) in [(Level::Edits, Evidence::Exact), (Level::Inputs, Evidence::Keyframe(130))] {
        let (_, [file, ..]) = recorded(session(Plan::new(3, 130)), level);
        let mut replay = open(&file);
        if level == Level::Edits {
            let without_game = replay.verify(|_| {}).unwrap();
            assert!(without_game.agrees() && !without_game.logic_checked);
        }
        replay.attach_game::<Yard<1>>().unwrap();
        let found = replay.verify(|_| {}).unwrap().divergence.unwrap();
        assert_eq!((found.tick, found.cause, found.evidence), (100, Cause::Edit, evidence));
        assert!(
            properties(&found).contains(&"velocity.z") && found.changes.iter().all(|change| change.id == Some(LAMP))
        );
    }
}

#[test]
fn a_bug_in_the_games_state_is_named_by_its_field() {
    for (level, evidence) in [(Level::Full, Evidence::Full), (Level::Edits, Evidence::Keyframe(102))] {
        let (_, [good, ..]) = recorded(session(Plan::new(3, 130)), level);
        let buggy = Session::new(yard(), Yard::<2>::default(), LAMP, Plan::new(3, 130).seed(1)).unwrap();
        let (_, [bad, ..]) = recorded(buggy, level);
        assert_eq!(compare(&good, &bad).cause, Cause::Game);

        let mut bad = open(&bad);
        bad.attach_game::<Yard>().unwrap();
        let compared = bad.compare(&open(&good)).unwrap().divergence;
        for found in [compared.unwrap(), bad.verify(|_| {}).unwrap().divergence.unwrap()] {
            assert_eq!((found.tick, found.cause, found.evidence), (100, Cause::Game, evidence));
            let [change] = &found.game_changes[..] else { panic!("{:?}", found.game_changes) };
            let [a, b] = [&change.a, &change.b].map(|value| value.as_ref().unwrap().parse::<u32>().unwrap());
            assert_eq!((&*change.field, a - b, found.changes.len()), ("game.throws", 1000, 0));
        }
    }
}

/// Counts ticks in a field that it does not save.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Forgetful {
    #[serde(skip)]
    counted: u64,
    shown: u64,
}

impl Game for Forgetful {
    const ID: &'static str = "forgetful";
    type Input = Stick;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {
        self.counted += 1;
        self.shown = self.counted;
    }
}

#[test]
fn state_that_a_game_does_not_save_shows_at_the_first_keyframe() {
    let session = Session::new(World::new(), Forgetful::default(), (), Plan::new(3, 1810)).unwrap();
    let (report, [file, ..]) = recorded(session, Level::Edits);
    let mut replay = open(&file);
    replay.attach_game::<Forgetful>().unwrap();
    let found = replay.verify(|_| {}).unwrap().divergence.unwrap();
    assert_eq!((report.desyncs.len(), found.tick, found.cause), (0, 1800, Cause::Game));
    assert_eq!(found.game_changes[0].field, "game.shown");
}
