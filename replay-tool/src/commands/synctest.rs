//! `lockjoint synctest`: a world that rolls back and one that is reloaded from bytes must match one that only steps.

use std::collections::VecDeque;
use std::path::PathBuf;

use lockjoint_sim::scene::Scene;
use lockjoint_sim::{BodyKind, Difference, Edit, Snapshot, Vec3, World};
use serde::Serialize;
use serde_json::json;

use crate::console::{Console, Progress};
use crate::failure::{Exit, Result};
use crate::report::changes::{self, Change};
use crate::report::{count, hex};
use crate::scripting::Scripting;
use crate::{files, stage};

#[derive(clap::Args)]
pub struct Args {
    /// The scene file
    scene: PathBuf,
    /// How many ticks to test
    #[arg(long, value_name = "N", value_parser = super::ticks_from(1))]
    ticks: u64,
    /// How many ticks each rollback goes back
    #[arg(long, value_name = "D", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=1000))]
    depth: u16,
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let scene = files::scene(&args.scene)?;
    let mut test = Test::new(&scene, args.depth.into());
    let mut scripting = Scripting::new(&scene);
    let mut progress = Progress::new("testing", args.ticks);
    let mut outcome = Ok(());
    while outcome.is_ok() && test.straight.tick() < args.ticks {
        outcome = test.tick(scripting.edits(&test.straight, &progress)?);
        progress.reach(test.straight.tick());
    }
    drop(progress);

    let Err(Mismatch { tick, check, differences }) = outcome else {
        let (ticks, depth, hash) = (args.ticks, args.depth, hex(test.straight.hash()));
        console.result(
            || json!({ "same": true, "tick": ticks, "depth": depth, "hash": hash }),
            || {
                format!(
                    "{} agreed, each rolled back by {depth} and reloaded from bytes; hash {hash}",
                    count(ticks, "tick")
                )
            },
        );
        return Ok(Exit::Agreed);
    };
    console.result(
        || Report { same: false, tick, check, changes: changes::json(&differences) },
        || format!("state {tick} differs after {check}\n{}", changes::text(&differences, ["straight", "tested"])),
    );
    Ok(Exit::Diverged)
}

#[derive(Serialize)]
struct Report<'a> {
    same: bool,
    tick: u64,
    check: &'a str,
    changes: Vec<Change<'a>>,
}

struct Mismatch {
    tick: u64,
    check: &'static str,
    differences: Vec<Difference>,
}

struct Test<'a> {
    scene: &'a Scene,
    depth: usize,
    straight: World,
    /// It re-simulates everything, and `reusing` only what it must.
    rolled: World,
    reusing: World,
    loaded: World,
    /// Recent states, oldest first: the straight world's, and the rolled world's own saves. With each, the scripts'
    /// edits that led to it: scripts cannot roll back, so they run on the straight world alone, as on a host.
    history: VecDeque<(Snapshot, Snapshot, Vec<Edit>)>,
    /// The straight world's last state.
    bytes: Vec<u8>,
}

impl<'a> Test<'a> {
    fn new(scene: &'a Scene, depth: usize) -> Self {
        let [straight, mut rolled, reusing, loaded] = [(); 4].map(|()| stage::prepared(scene.world()));
        rolled.set_reuse(false);
        let (history, bytes) = ([(straight.save(), rolled.save(), Vec::new())].into(), straight.save().to_bytes());
        Self { scene, depth, straight, rolled, reusing, loaded, history, bytes }
    }

    /// Plays the ticks of the history with a push on one awake body, another each time, that never happened.
    fn mispredict(&mut self) {
        let awake = self.reusing.objects().filter(|object| object.kind() == BodyKind::Dynamic && !object.is_asleep());
        let awake: Vec<_> = awake.map(|object| (object.id(), object.mass())).collect();
        if let Some((id, mass)) = (self.straight.tick() as usize).checked_rem(awake.len()).map(|at| awake[at]) {
            // It exists, so this cannot be refused.
            let _ = self.reusing.apply_impulse(id, Vec3::Y * mass);
        }
        for (.., scripted) in self.history.iter().skip(1) {
            stage::advance(self.scene, scripted, &mut self.reusing, |_, _| {});
        }
    }

    fn tick(&mut self, scripted: Vec<Edit>) -> Result<(), Mismatch> {
        let advance = |world: &mut World, scripted: &[Edit]| stage::advance(self.scene, scripted, world, |_, _| {});
        advance(&mut self.straight, &scripted);
        let state = self.straight.save();
        let earlier_bytes = std::mem::replace(&mut self.bytes, state.to_bytes());
        expect(state.hash() == state.hash_from_scratch(), "hashing from scratch", &state, &state)?;

        advance(&mut self.rolled, &scripted);
        self.history.push_back((state.clone(), self.rolled.save(), scripted.clone()));
        if self.history.len() > self.depth + 1 {
            self.history.pop_front();
        }
        let start = self.history[0].1.clone();
        // Some islands then have a wrong prediction to pass over, and the rest a right one to take.
        self.reusing.restore(&start);
        self.mispredict();
        for (world, check) in [(&mut self.rolled, "a rollback"), (&mut self.reusing, "a rollback that reuses islands")]
        {
            world.restore(&start);
            for (wanted, saved, scripted) in self.history.iter_mut().skip(1) {
                advance(world, scripted);
                *saved = world.save();
                expect(saved.hash() == wanted.hash(), check, wanted, saved)?;
            }
            let last = world.save();
            expect(last.to_bytes() == self.bytes, check, &state, &last)?;
        }

        let unreadable =
            |_| Mismatch { tick: state.tick() - 1, check: "reading its own bytes", differences: Vec::new() };
        let reloaded = Snapshot::from_bytes(&earlier_bytes).map_err(unreadable)?;
        // A used world has stale caches and a new one has none. Either could go wrong, so they take turns.
        if state.tick().is_multiple_of(2) {
            self.loaded.restore(&reloaded);
        } else {
            self.loaded = stage::prepared(World::from(&reloaded));
        }
        advance(&mut self.loaded, &scripted);
        let loaded = self.loaded.save();
        expect(loaded.to_bytes() == self.bytes, "reloading from bytes", &state, &loaded)
    }
}

fn expect(same: bool, check: &'static str, wanted: &Snapshot, got: &Snapshot) -> Result<(), Mismatch> {
    if same { Ok(()) } else { Err(Mismatch { tick: wanted.tick(), check, differences: wanted.differences(got) }) }
}

#[cfg(test)]
mod tests {
    use lockjoint_sim::{ObjectId, Vec3};

    use super::*;

    #[test]
    fn a_rollback_that_ends_elsewhere_is_caught_and_named() {
        let scene =
            r#"{ "objects": [{ "shape": { "type": "sphere", "radius": 1 }, "dynamic": true }] }"#.parse().unwrap();
        let mut test = Test::new(&scene, 3);
        assert!((0..5).all(|_| test.tick(Vec::new()).is_ok()));
        test.straight.apply_impulse(ObjectId::new(1), Vec3::X).unwrap();
        let mismatch = test.tick(Vec::new()).unwrap_err();
        assert_eq!((mismatch.tick, mismatch.check), (6, "a rollback"));
        assert!(mismatch.differences.iter().any(|difference| difference.property == "velocity.x"));
    }
}
