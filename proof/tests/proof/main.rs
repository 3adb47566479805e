//! The same bits on every platform. `.ci/cross` builds this one program for each, and runs it there.

mod coverage;
mod limbs;
mod maths;
mod probe;
mod queries;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use lockjoint_sim::World;

use crate::probe::Probe;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The command's own tests re-record the replays, and run after these.
fn is_updating_goldens() -> bool {
    env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always")
}

/// This is the stock command, which runs the playground's logic again from the recorded inputs.
#[test]
fn the_golden_replays_verify() {
    if is_updating_goldens() {
        return;
    }
    // `.ci/cross` reads this line, to know that the path which it meant to test was there to take.
    println!("\nbest solver path: {}", World::new().simd());
    let folder = in_repository("fixtures/replays");
    assert_eq!(lockjoint_replay::run(["lockjoint".into(), "verify".into(), folder]), ExitCode::SUCCESS);
}

#[test]
fn the_probe_gives_its_golden_hashes() {
    let mut probe = Probe::default();
    maths::probe(&mut probe);
    queries::probe(&mut probe);
    limbs::probe(&mut probe);

    let (report, golden) = (probe.report(), in_repository("fixtures/probe.txt"));
    if is_updating_goldens() {
        fs::write(&golden, &report).unwrap();
    }
    let golden = fs::read_to_string(golden).unwrap();
    let moved: Vec<_> = report.lines().filter(|line| !golden.lines().any(|old| old == *line)).collect();
    assert!(
        report.lines().eq(golden.lines()),
        "{moved:#?}\nIf the change is meant, run: INSTA_UPDATE=always cargo test --workspace"
    );
}
