use std::fs::File;
use std::path::{Path, PathBuf};

use lockjoint_netcode::replay::{Recorder, Recording};
use lockjoint_sim::{Edit, Joint, Object, Property, Shape, World, fx, vec3};
use tempfile::TempDir;

use super::fields::{Rows, flatten};
use super::{NOTES_BYTES, Span, names, page_within};
use crate::code::Code;

/// 1000 ticks of a falling ball, which is knocked sideways at tick `knock`.
fn record(folder: &TempDir, knock: u64) -> PathBuf {
    let (mut world, path) = (World::new(), folder.path().join(format!("{knock}.ljr")));
    let ball = world.spawn(Object::new(Shape::sphere(fx!(1))).dynamic()).unwrap();
    let mut recorder = Recorder::start(Recording::new(File::create(&path).unwrap()), &world).unwrap();
    for tick in 0..1000 {
        let edits = Vec::from_iter((tick == knock).then(|| Edit::Set(ball, Property::Velocity(vec3!(1, 0, 0)))));
        edits.iter().for_each(|edit| drop(world.apply(edit)));
        world.step();
        recorder.record_tick(&edits, &world).unwrap();
    }
    recorder.finish().unwrap();
    path
}

/// What a page of these replays sets aside before its states.
fn frame_bytes(paths: &[&Path]) -> usize {
    page_within(0, paths, Span::EVERYTHING, &Code::stock()).unwrap().html.len() + NOTES_BYTES
}

#[test]
fn a_page_stops_at_its_limit_and_says_how_to_see_the_rest() {
    let folder = TempDir::new().unwrap();
    let path = record(&folder, 0);
    let least = page_within(0, &[&path], Span::EVERYTHING, &Code::stock()).unwrap();
    let page = page_within(frame_bytes(&[&path]) + 4000, &[&path], Span::EVERYTHING, &Code::stock()).unwrap();
    assert_eq!((least.states, page.first_tick), (1, 0));
    assert!((100..1000).contains(&page.last_tick) && page.html.len() <= least.html.len() + 5000);
    assert!(page.notes[0].contains("--from"), "{:?}", page.notes);
}

#[test]
fn a_page_that_would_end_before_the_divergence_starts_just_before_it() {
    let folder = TempDir::new().unwrap();
    let [a, b] = [800, 900].map(|knock| record(&folder, knock));
    for (limit, first_tick) in [(10_000, 680), (1000, 800)] {
        let page = page_within(frame_bytes(&[&a, &b]) + limit, &[&a, &b], Span::EVERYTHING, &Code::stock()).unwrap();
        assert_eq!((page.first_tick, page.divergence), (first_tick, Some(800)));
        assert!(page.last_tick > 800);
    }
}

/// Balls that roll, a pendulum, and a name that changes in every tick to text that the page has to escape.
fn record_busy(folder: &TempDir) -> PathBuf {
    let (mut world, path) = (World::new(), folder.path().join("busy.ljr"));
    let floor = world.spawn(Object::new(Shape::cuboid(vec3!(200, 1, 200)))).unwrap();
    for at in 0..10 {
        let ball = Object::new(Shape::sphere(fx!(0.5))).dynamic().at(vec3!(0, 1, 0) + vec3!(0, 0, 2) * at);
        world.spawn(ball.clone().velocity(vec3!(3, 0, 0))).unwrap();
        world.spawn(ball.at(vec3!(0, 9, 0) + vec3!(0, 0, 2) * at).joint(Joint::ball().anchor(vec3!(2, 0, 0)))).unwrap();
    }
    let recording = Recording::new(File::create(&path).unwrap()).metadata("notes", "<".repeat(2000));
    let mut recorder = Recorder::start(recording, &world).unwrap();
    for tick in 0..300 {
        let edit = Edit::Set(floor, Property::Name(Some(format!("{}{tick}", "<".repeat(50)))));
        world.apply(&edit).unwrap();
        world.step();
        recorder.record_tick(&[edit], &world).unwrap();
    }
    recorder.finish().unwrap();
    path
}

#[test]
fn the_limit_counts_everything_in_the_page() {
    let (folder, limit) = (TempDir::new().unwrap(), 400_000);
    let played = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/replays/playground.ljr");
    for path in [record_busy(&folder), played] {
        let bytes = page_within(limit, &[&path, &path], Span::EVERYTHING, &Code::stock()).unwrap().html.len();
        assert!((limit - 20_000..=limit).contains(&bytes), "{}: {bytes}", path.display());
    }
}

#[test]
fn files_of_one_name_are_told_apart_by_one_folder() {
    for (paths, expected) in [
        (["secret/a.ljr", "other/b.ljr"], ["a.ljr", "b.ljr"]),
        (["secret/linux/a.ljr", "other/mac/a.ljr"], ["linux/a.ljr", "mac/a.ljr"]),
        (["ci/linux/out/a.ljr", "ci/mac/out/a.ljr"], ["linux/…/a.ljr", "mac/…/a.ljr"]),
        (["secret/a.ljr", "./secret/a.ljr"], ["a.ljr", "a.ljr"]),
    ] {
        assert_eq!(names::of(&paths.map(Path::new)), expected);
    }
}

#[test]
fn a_value_is_spelt_by_its_leaves_with_every_digit() {
    let mut rows = Rows::new();
    flatten(r#"{"a":[999999999.0000000002,{"b":"[x"}],"c":[]}"#, "game".into(), &mut rows);
    let expected = [("game.a[0]", "999999999.0000000002"), ("game.a[1].b", r#""[x""#), ("game.c", "[]")];
    assert_eq!(rows, Rows::from(expected.map(|(path, text)| (path.into(), text.into()))));
}
