use std::fs::File;
use std::path::PathBuf;

use lockjoint_netcode::replay::{Recorder, Recording};
use lockjoint_sim::{Edit, Object, Property, Shape, World, fx, vec3};
use tempfile::TempDir;

use super::{Span, page_within};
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

#[test]
fn a_page_stops_at_its_limit_and_says_how_to_see_the_rest() {
    let folder = TempDir::new().unwrap();
    let path = record(&folder, 0);
    let [least, page] = [0, 5000].map(|limit| page_within(limit, &[&path], Span::EVERYTHING, &Code::stock()).unwrap());
    assert_eq!((least.states, page.first_tick), (1, 0));
    assert!((100..1000).contains(&page.last_tick) && page.html.len() <= least.html.len() + 5000);
    assert!(page.notes[0].contains("--from"), "{:?}", page.notes);
}

#[test]
fn a_page_that_would_end_before_the_divergence_starts_just_before_it() {
    let folder = TempDir::new().unwrap();
    let [a, b] = [800, 900].map(|knock| record(&folder, knock));
    for (limit, first_tick) in [(10_000, 680), (2000, 800)] {
        let page = page_within(limit, &[&a, &b], Span::EVERYTHING, &Code::stock()).unwrap();
        assert_eq!((page.first_tick, page.divergence), (first_tick, Some(800)));
        assert!(page.last_tick > 800);
    }
}
