//! Replays of a match whose host changed at tick 50, while the old host played on alone.

use std::ops::Range;

use lockjoint_netcode::replay::internal::{Origin, SessionRecorder};
use lockjoint_netcode::replay::{Buffer, RecordedBy, Recording};
use lockjoint_rules::log::Entry;
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, Object, Shape, World, fx, vec3};
use serde_json::json;

use crate::desk::Desk;

/// A falling ball that is pushed in the tick `push`.
fn record(ticks: Range<u64>, successor: Option<u64>, push: Option<u64>) -> Vec<u8> {
    let (mut world, file, mut recorder) = (World::new(), Buffer::new(), SessionRecorder::default());
    let ball = world.spawn(Object::new(Shape::sphere(fx!(1))).named("ball").dynamic()).unwrap();
    (0..ticks.start).for_each(|_| world.step());
    let state = |world: &World| State { world: world.save(), game: Vec::new() };
    let recorded_by = if successor.is_some() { RecordedBy::Spectator } else { RecordedBy::Host };
    let origin = Origin { tick_rate: 60, session: Some(7), recorded_by, ..Origin::default() };
    recorder.start(Recording::new(file.clone()), origin, &state(&world)).unwrap();
    successor.into_iter().for_each(|session| recorder.record_handover(50, session).unwrap());
    for tick in ticks {
        let edits = Vec::from_iter((push == Some(tick)).then_some(Edit::Impulse(ball, vec3!(100, 0, 0), None)));
        edits.iter().for_each(|edit| drop(world.apply(edit).unwrap()));
        world.step();
        recorder.record(&Entry::default(), &edits, &state(&world)).unwrap();
    }
    recorder.finish().unwrap();
    file.bytes()
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("match/host.ljr", record(0..300, None, Some(50)));
    desk.write("match/stayed.ljr", record(0..200, Some(8), None));
    desk.write("match/late.ljr", record(80..200, Some(8), None));
    desk
}

#[test]
fn diff_stops_at_the_fork_and_says_so() {
    let desk = desk();
    let said = desk.ok("diff match/host.ljr match/stayed.ljr").out;
    assert!(said.starts_with("the same from tick 0 to 50\nfrom tick 50 they follow different hosts"), "{said}");
    let expected = json!({ "same": true, "first_tick": 0, "last_tick": 50, "fork": 50 });
    assert_eq!(desk.json("diff match/host.ljr match/stayed.ljr"), expected);
    assert!(desk.exits(4, "diff match/host.ljr match/late.ljr").err.contains("from tick 50 they follow different"));
    assert_eq!(desk.ok("diff match/stayed.ljr match/late.ljr").out, "the same from tick 80 to 200\n");
}

#[test]
fn verify_holds_the_new_hosts_replays_to_each_other_though_the_old_hosts_is_longer() {
    let desk = desk();
    let said = desk.ok("verify match").out;
    assert!(said.contains("its 3 replays match each other; some follow different hosts from tick 50"), "{said}");
    desk.write("match/late.ljr", record(80..200, Some(8), Some(120)));
    assert!(desk.exits(1, "verify match").out.contains("its replays do not all match"));
}

#[test]
fn inspect_lists_handovers() {
    let desk = desk();
    let facts = desk.json("inspect match/late.ljr");
    assert_eq!(facts["session"], "0000000000000007");
    assert_eq!(facts["handovers"], json!([{ "tick": 50, "session": "0000000000000008" }]));
    assert!(desk.ok("inspect match/late.ljr").out.contains("at 50 to session 0000000000000008"));
}
