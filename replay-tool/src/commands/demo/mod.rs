//! `lockjoint demo`: the whole job in one command, through the same code as `netsim`, `verify` and `diff`.

pub mod map;
mod screen;

use std::path::{Path, PathBuf};
use std::time::Duration;

use lockjoint_netcode::replay::{Cause, Divergence};
use lockjoint_netcode::simulated::Report;
use lockjoint_sim::scene::Scene;
use serde_json::json;

use self::screen::Screen;
use super::{diff, verify, view};
use crate::bot_match::{Fault, Match, Setup};
use crate::choice::Choice;
use crate::code::Code;
use crate::console::{Console, complain, printable};
use crate::failure::{Exit, Failure, Result};
use crate::report::session;
use crate::viewer::Span;

const SCENE: &str = include_str!("../../../assets/playground.json");
const SETUP: Setup = Setup {
    players: 4,
    ticks: 720,
    round_trip: Duration::from_millis(150),
    jitter: Duration::from_millis(30),
    loss_percent: 10.0,
    seed: 1,
    fault: None,
    joins: Vec::new(),
    outages: Vec::new(),
};
const FAULTY_PLAYER: u8 = 2;
const FAULTY_TICK: u64 = 217;
const FAULTY_OBJECT: &str = "lamp";
const FAULTY_SESSION_TICKS: u64 = 360;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the replays and the page that plays two of them
    #[arg(long, value_name = "DIR", default_value = "lockjoint-demo")]
    out: PathBuf,
    /// Do not slow the match down to be watched
    #[arg(long)]
    fast: bool,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let scene: Scene = SCENE.parse()?;
    let (clean, faulty) = (args.out.join("clean"), args.out.join("faulty"));
    let Setup { round_trip, jitter, loss_percent, .. } = SETUP;
    console.say(format_args!(
        "1. Four bots play over a bad link: {round_trip:?} round trip, {jitter:?} jitter, {loss_percent}% loss.\n"
    ));
    let screen = Screen::new(console, !args.fast);
    let report = play(&scene, SETUP, &clean, Some(screen), console)?;

    console.say("\n2. Each player's replay is re-simulated from its inputs, and compared with the others.\n");
    let paths = (0..SETUP.players).map(|player| Match::replay_path(&clean, player)).collect();
    let verified = verify::execute(&verify::Args::of(paths), &Code::stock(), console)?;

    console.say(format_args!(
        "\n3. A second match. At tick {FAULTY_TICK}, on player {FAULTY_PLAYER}'s machine only, the {FAULTY_OBJECT}'s \
         velocity.x gains\n   one least bit: 0.00000000023 m/s.\n"
    ));
    let object = scene.world().named(FAULTY_OBJECT).next().map(|object| object.id());
    let fault = object.map(|object| Fault { player: FAULTY_PLAYER, tick: FAULTY_TICK, object });
    let noticed = play(&scene, Setup { ticks: FAULTY_SESSION_TICKS, fault, ..SETUP }, &faulty, None, console)?;

    console.say("\n4. `diff` is given two of its replays, and nothing else.\n");
    let [a, b] = [0, FAULTY_PLAYER].map(|player| Match::replay_path(&faulty, player));
    let found = diff::replays([&a, &b], Choice::ALL, &Code::stock(), console)?.map(|finding| finding.divergence);

    let page = args.out.join("view.html");
    view::write(&[&a, &b], &page, Span::EVERYTHING, &Code::stock())?;
    console.say(format_args!("\n5. To watch the two side by side, open {} in a browser.", printable(page.display())));

    let agreed = report.desyncs.is_empty() && verified == Exit::Agreed;
    let traced = !noticed.desyncs.is_empty() && found.is_some_and(|found| is_the_planted_fault(&found));
    console.data(|| json!({ "agreed": agreed, "traced": traced }));
    if !(agreed && traced) {
        let wrong = if agreed { "the planted fault was not traced exactly" } else { "the clean match did not agree" };
        complain(&Failure::new(wrong).help("this is a bug in Lockjoint; report it with the replays").message);
        return Ok(Exit::Diverged);
    }
    let program = if std::env::var_os("CARGO_MANIFEST_DIR").is_some() { "cargo run --release --" } else { "lockjoint" };
    let (faulty, a) = (printable(faulty.display()), printable(a.display()));
    console.say(format_args!(
        "\nThe clean match agreed on every bit, and the fault was traced to its tick, object and property.\n\
         Try next:\n  {program} verify {faulty}\n  {program} inspect {a} --tick {FAULTY_TICK}"
    ));
    Ok(Exit::Agreed)
}

fn play(
    scene: &Scene,
    setup: Setup,
    folder: &Path,
    mut screen: Option<Screen>,
    console: &mut Console,
) -> Result<Report> {
    let mut game = Match::new(scene, "playground.json", &setup, folder)?;
    while game.advance().is_some() {
        screen.iter_mut().for_each(|screen| screen.show(&game.session, console));
    }
    screen.into_iter().for_each(|screen| screen.close(&game.session, console));
    let report = game.finish()?;
    console.result(|| session::json(&report), || session::text(&report, scene.world().settings().tick_rate));
    Ok(report)
}

fn is_the_planted_fault(found: &Divergence) -> bool {
    let changes: Vec<_> =
        found.changes.iter().map(|change| (change.name.as_deref(), change.property.as_str())).collect();
    found.tick == FAULTY_TICK && found.cause == Cause::Edit && changes == [(Some(FAULTY_OBJECT), "velocity.x")]
}
