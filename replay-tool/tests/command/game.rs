//! A game's own binary, on the example game that iterates a `HashMap`.

#[path = "../../examples/tidy/game.rs"]
mod tidy;

use std::env;
use std::fs::File;
use std::process::{Command, ExitCode};

use lockjoint_netcode::replay::{Level, Recording};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_replay::run_game;
use lockjoint_sim::World;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tidy::Tidy;

use crate::desk::{Desk, Said, assert_no_command};

const WORDS: &str = "LOCKJOINT_TEST_GAME";

/// A game that does nothing. `Idle<true>` panics at an input of 2.
#[derive(Clone, Serialize, Deserialize)]
struct Idle<const BRITTLE: bool>;

impl<const BRITTLE: bool> Game for Idle<BRITTLE> {
    const ID: &'static str = "idle";
    type Input = u8;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
        assert!(!BRITTLE || tick.inputs().iter().all(|held| held.input != 2), "no such button\n::error::x ##[error]x");
    }
}

/// Writes `INPUT.ljr`, in which one player holds that input.
fn record_idle(desk: &Desk, input: u8, seed: u64, level: Level) {
    let mut session = Session::new(World::new(), Idle::<false>, (), Plan::new(1, 60).seed(seed)).unwrap();
    let file = File::create(desk.path(&format!("{input}.ljr"))).unwrap();
    session.record(PlayerId::new(0), Recording::new(file).level(level)).unwrap();
    session.run(|_| input).unwrap();
}

/// This test binary stands in for the game's, so that the tests need no other.
#[test]
#[ignore = "the other tests start it"]
fn the_games_binary() {
    let Ok(words) = env::var(WORDS) else { return };
    let words = words.split_whitespace();
    let exit = match words.clone().next() {
        Some("buggy") => run_game::<Tidy>(words),
        Some("fixed") => run_game::<Tidy<true>>(words),
        Some("brittle") => run_game::<Idle<true>>(words),
        _ => run_game::<Tidy<true, 2>>(words),
    };
    std::process::exit((0..5).find(|&code| ExitCode::from(code) == exit).unwrap().into());
}

/// The first word picks the build: `buggy`, `fixed`, `brittle` or `newer`.
#[track_caller]
fn game(desk: &Desk, code: i32, words: &str) -> Said {
    let mut command = desk.prepared(Command::new(env::current_exe().unwrap()));
    let said = Said::by(command.args(["--ignored", "--quiet", "--exact", "game::the_games_binary"]).env(WORDS, words));
    assert_eq!(said.code, code, "{words}\n{}{}", said.out, said.err);
    Said { out: said.out.split_once("running 1 test\n").unwrap().1.into(), ..said }
}

#[test]
fn the_games_binary_locates_the_bug_and_the_stock_one_says_that_it_has_not_looked() {
    let desk = Desk::new();
    <Tidy>::record(&desk.path("s"), Level::Edits).unwrap();
    let found = &game(&desk, 1, "buggy verify s/player-0.ljr --json").lines()[0]["divergence"];
    assert_eq!(json!([found["tick"], found["cause"], found["evidence"]]), json!([120, "edit", "exact"]));
    let changes = found["changes"].as_array().unwrap();
    assert!(changes.iter().any(|change| change["property"] == "position.x"), "{found}");
    assert!(changes.iter().all(|change| change["name"].as_str().unwrap().starts_with("crate ")), "{found}");

    let said = game(&desk, 1, "buggy verify s/player-0.ljr").out;
    for words in ["only here: set crate ", r#"player 0 input {"shove":2}"#, "HashMap"] {
        assert!(said.contains(words), "no `{words}` in\n{said}");
    }
    let stock = &desk.exits(1, "verify s/player-0.ljr --json").lines()[0];
    assert_eq!(json!([stock["logic_checked"], stock["divergence"]]), json!([false, null]));
    assert!(desk.exits(1, "verify s/player-0.ljr").out.contains("what the repair of state"));
    assert_eq!(desk.exits(1, "diff s/player-0.ljr s/player-1.ljr --json").last()["tick"], 120);
}

#[test]
fn a_game_that_is_not_deterministic_cannot_be_accepted() {
    let desk = Desk::new();
    Tidy::<true>::record(&desk.path("s"), Level::Edits).unwrap();
    let before = desk.read("s/player-0.ljr");
    assert!(game(&desk, 1, "buggy accept s").err.contains("not deterministic"));
    assert_eq!((desk.read("s/player-0.ljr"), desk.list("s").len()), (before, 2));
}

#[test]
fn new_rules_are_reported_as_that_and_accepted_from_the_inputs() {
    for level in [Level::Inputs, Level::Edits] {
        let desk = Desk::new();
        Tidy::<true>::record(&desk.path("s"), level).unwrap();
        desk.write("old.ljr", desk.read("s/player-0.ljr"));
        assert!(game(&desk, 0, "fixed verify s").out.contains("game logic checked"));
        let said = game(&desk, 3, "newer verify s");
        assert!(said.err.contains("version 1 of the game's rules") && !said.out.contains("diverged"), "{}", said.err);

        let accepted = &game(&desk, 0, "newer accept s --json").lines()[0];
        assert_eq!(json!([accepted["divergence"]["tick"], accepted["divergence"]["cause"]]), json!([39, "edit"]));
        assert!(accepted["moved"][0]["name"].as_str().unwrap().starts_with("crate "));
        assert!(game(&desk, 0, "newer verify s").out.contains("its 2 replays match each other"));
        game(&desk, 3, "fixed verify s");
        assert!(desk.exits(3, "diff old.ljr s/player-0.ljr").out.contains("a deliberate change and not a desync"));
    }
}

#[test]
fn only_the_games_binary_plays_a_replay_of_inputs() {
    let desk = Desk::new();
    Tidy::<true>::record(&desk.path("s"), Level::Inputs).unwrap();
    assert_eq!(game(&desk, 0, "fixed inspect s/player-0.ljr --tick 77 --json").last()["tick"], 77);
    for words in ["inspect s/player-0.ljr --tick 77", "verify s", "accept s"] {
        assert!(desk.exits(2, words).err.contains("run_game"), "{words}");
    }
    desk.ok("inspect s/player-0.ljr");
}

#[test]
fn a_games_binary_refuses_another_games_replay_and_completes_under_its_own_name() {
    let desk = Desk::new();
    desk.ok("netsim drift.json --ticks 10 --players 1 --out s");
    assert!(game(&desk, 2, "fixed verify s").err.contains("not a replay of `tidy`"));
    let script = game(&desk, 0, "fixed completions fish").out;
    assert!(script.contains("complete -c fixed") && script.contains("verify") && !script.contains("netsim"));
}

#[test]
fn a_game_that_panics_fails_that_replay_by_name_and_the_rest_are_checked() {
    let desk = Desk::new();
    (1..=3).for_each(|input| record_idle(&desk, input, input.into(), Level::Edits));
    let said = game(&desk, 2, "brittle verify . --junit junit.xml");
    assert!(said.err.contains("2.ljr: playing it panicked: no such button"), "{}", said.err);
    assert_no_command(&said.err);
    assert!(said.out.contains("2 replays agreed, 1 could not be checked"), "{}", said.out);
    assert!(String::from_utf8(desk.read("junit.xml")).unwrap().contains("no such button"));
}

#[test]
fn a_game_that_panics_while_a_session_is_compared_does_not_cost_the_report() {
    let desk = Desk::new();
    // Only the game can rebuild the states of these.
    (1..=2).for_each(|input| record_idle(&desk, input, 0, Level::Inputs));
    let said = game(&desk, 2, "brittle verify . --junit junit.xml");
    assert!(said.err.contains("its replays could not all be compared"), "{}", said.err);
    assert!(String::from_utf8(desk.read("junit.xml")).unwrap().contains("1.ljr"));
}

#[test]
fn two_matches_under_one_id_are_told_how_to_get_their_own() {
    let desk = Desk::new();
    (1..=2).for_each(|input| record_idle(&desk, input, 0, Level::Edits));
    assert!(desk.exits(1, "verify .").out.contains("Plan::seed"));
    record_idle(&desk, 2, 1, Level::Edits);
    desk.ok("verify .");
}
