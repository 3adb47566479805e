//! A game that panics while a command plays its replay.

use std::fs::File;
use std::process::ExitCode;

use lockjoint_netcode::replay::{Level, Recording};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Game, PlayerId, Tick};
use lockjoint_replay::run_game;
use lockjoint_sim::World;
use serde::{Deserialize, Serialize};

use crate::desk::Desk;

/// Sums its inputs, and panics if that passes `MOST`.
#[derive(Clone, Serialize, Deserialize)]
struct Sum<const MOST: u32>(u32);

impl<const MOST: u32> Game for Sum<MOST> {
    const ID: &'static str = "sum";
    type Input = u32;
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, tick: &mut Tick<'_, Self>) {
        self.0 += tick.inputs().iter().map(|held| held.input).sum::<u32>();
        assert!(self.0 <= MOST, "the sum is too great");
    }
}

#[test]
fn every_command_ends_with_an_exit_code_and_leaves_no_file() {
    let desk = Desk::new();
    let path = |name: &str| desk.path(name).into_os_string().into_string().unwrap();
    let [a, b, page] = ["a.ljr", "b.ljr", "page.html"].map(path);
    for (file, late_input) in [(&a, 1), (&b, 2)] {
        let mut session = Session::new(World::new(), Sum::<999>(0), (), Plan::new(1, 60)).unwrap();
        session.record(PlayerId::new(0), Recording::new(File::create(file).unwrap()).level(Level::Inputs)).unwrap();
        session.run(|view| if view.tick < 40 { 1 } else { late_input }).unwrap();
    }
    let before = desk.list(".");
    let commands: [&[&str]; 4] = [
        &["diff", &a, &b],
        &["accept", &a, "--dry-run"],
        &["view", &a, "--out", &page],
        &["inspect", &a, "--tick", "50"],
    ];
    for words in commands {
        assert_eq!(run_game::<Sum<9>>(["sum"].iter().chain(words)), ExitCode::from(2), "{words:?}");
    }
    assert_eq!(desk.list("."), before);
}
