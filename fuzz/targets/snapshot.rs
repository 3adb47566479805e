//! Snapshots, and deltas from a fixture's first state. The checksum is put right, so that a change gets past it.

#![no_main]

use std::sync::LazyLock;

use lockjoint_fuzz::{exercise, fixtures, in_repository, reseal_snapshot, sow};
use lockjoint_sim::scene::Scene;
use lockjoint_sim::stored::Deltas;
use lockjoint_sim::{Snapshot, World};

static BASE: LazyLock<Snapshot> =
    LazyLock::new(|| Scene::load(in_repository("fixtures/scenes/yard.json")).unwrap().world().save());

/// Falling, in contact, and asleep.
fn states(mut world: World) -> [Snapshot; 3] {
    [1, 45, 400].map(|ticks| {
        (0..ticks).for_each(|_| world.step());
        world.save()
    })
}

fn seed() {
    sow("snapshot", fixtures().flat_map(|scene| states(scene.world())).map(|state| state.to_bytes()));
    sow("snapshot", states(World::from(&*BASE)).map(|state| state.delta_from(&BASE)));
}

libfuzzer_sys::fuzz_target!(init: seed(), |bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    reseal_snapshot(&mut bytes);
    match if Snapshot::is_snapshot(&bytes) { Snapshot::from_bytes(&bytes) } else { BASE.apply_delta(&bytes) } {
        Ok(snapshot) => exercise(World::from(&snapshot)),
        Err(refusal) => assert!(!refusal.to_string().is_empty()),
    }
});
