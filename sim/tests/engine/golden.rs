//! Pinned hashes. They must be the same on every machine and in every profile. When a deliberate change moves them,
//! raise `SIMULATION_VERSION` and accept the new ones with `cargo insta review`.

use std::fmt::Write;

use lockjoint_sim::{BodyKind, SIMULATION_VERSION, World};

use crate::scenes::{heap, play_until, playground, pyramid, ragdoll};
use crate::support::*;

/// The hash after the first second, and the tick and hash at which the last body falls asleep.
fn until_asleep(mut world: World) -> String {
    let early = world.run(60).hash();
    while world.objects().any(|object| object.kind() == BodyKind::Dynamic && !object.is_asleep()) {
        assert!(world.run(1).tick() < 3600, "still awake after a minute");
    }
    format!("{early:016x} at tick 60, {:016x} asleep at tick {}", world.hash(), world.tick())
}

#[test]
fn scenes_give_their_golden_hashes() {
    let damped = heap(27).map(|object| object.angular_damping(n(1)));
    let tipped = ragdoll(1, v(0, 1, 0)).into_iter().map(|part| part.velocity(v(1, 0, 2)));
    let mut report = format!("simulation version {SIMULATION_VERSION}\n");
    for (name, objects) in [
        ("pyramid", pyramid(8).map(|object| object.rotated(turn(0, 3, 0))).collect::<Vec<_>>()),
        ("heap", damped.chain([ground()]).collect()),
        ("ragdoll", tipped.chain([ground()]).collect()),
    ] {
        writeln!(report, "{name}: {}", until_asleep(world(objects))).unwrap();
    }
    writeln!(report, "playground: {:016x} at tick 400", play_until(&mut playground(), 400).hash()).unwrap();
    insta::assert_snapshot!(report);
}
