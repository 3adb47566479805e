//! What the fuzz targets share: seeds from the fixtures, a small game, and what is done with a world that loads.

mod game;

use std::fs;
use std::path::{Path, PathBuf};

pub use game::{Controls, Sandbox, bot, some_edit};
use lockjoint_sim::scene::{Scene, to_json};
use lockjoint_sim::stored::Deltas;
use lockjoint_sim::{Drawing, Filter, Fx, Shape, Snapshot, Vec3, World};
use twox_hash::XxHash3_64;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The files of `fixtures/scenes` that end so.
pub fn fixture_files(extension: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(in_repository("fixtures/scenes")).unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

pub fn fixtures() -> impl Iterator<Item = Scene> {
    fixture_files("json").into_iter().map(|path| Scene::load(path).unwrap())
}

/// Adds to a target's corpus. Seeds are made afresh on each run, so they are never in an outdated format.
pub fn sow(target: &str, seeds: impl IntoIterator<Item = Vec<u8>>) {
    let folder = in_repository("fuzz/corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    for seed in seeds {
        fs::write(folder.join(format!("seed-{:016x}", XxHash3_64::oneshot(&seed))), seed).unwrap();
    }
}

/// Makes the last 8 bytes of a snapshot or delta the checksum of the rest.
pub fn reseal_snapshot(bytes: &mut [u8]) {
    if let Some((body, checksum)) = bytes.split_last_chunk_mut() {
        *checksum = XxHash3_64::oneshot(body).to_le_bytes();
    }
}

/// Steps a world, reads it in every way, and holds it to the promise that its bytes are everything.
pub fn exercise(mut world: World) {
    let start = world.save();
    world.step();
    let mut loaded = World::from(&Snapshot::from_bytes(&world.save().to_bytes()).expect("a stepped world loads"));
    for _ in 0..2 {
        world.step();
        loaded.step();
    }
    let end = world.save();
    assert_eq!(end.differences(&loaded.save()), []);
    assert_eq!(world.hash(), world.hash_from_scratch());
    assert_eq!(start.apply_delta(&end.delta_from(&start)).expect("a delta applies").hash(), end.hash());
    std::hint::black_box((end.changes_since(&start), end.differences(&start), to_json(&world)));

    for object in world.objects().take(2) {
        let (above, all) = (object.position() + Vec3::Y * 3, Filter::new());
        std::hint::black_box((
            world.cast_ray(above, -Vec3::Y, Fx::MAX, all),
            world.closest_point(above, 9.into(), all),
        ));
        std::hint::black_box(world.sweep_shape(&Shape::sphere(Fx::HALF), object.pose(), Vec3::X, Fx::ZERO, all));
    }
    world.objects().for_each(|object| _ = world.joint_reading(object.id()));
    world.draw(Drawing::new().within(Vec3::splat((-1).into()), Vec3::splat(Fx::ONE)), |_| ());
    world.restore(&start);
    world.step();
}
