//! Which replays of a session `verify` holds to each other: enough to miss no shared tick, and no more.

use std::ops::Range;

use lockjoint_netcode::replay::internal::{Origin, SessionRecorder};
use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_rules::log::Entry;
use lockjoint_rules::runner::State;
use lockjoint_sim::{Edit, Object, Shape, Vec3, World, fx};
use serde_json::json;

use super::junit;
use crate::desk::Desk;

/// What one machine saw of a falling ball.
#[derive(Clone, Default)]
struct Seen {
    session: u64,
    ticks: Range<u64>,
    away: Range<u64>,
    /// The tick at which another host took over.
    handover: Option<u64>,
    /// A tick with an edit that moves nothing, so only a replay that holds this very tick can contradict it.
    slip: Option<u64>,
}

fn seen(ticks: Range<u64>) -> Seen {
    Seen { ticks, ..Seen::default() }
}

impl Seen {
    fn slipping(self, tick: u64) -> Self {
        Self { slip: Some(tick), ..self }
    }

    fn record(&self) -> Vec<u8> {
        let (mut world, file, mut recorder) = (World::new(), Buffer::new(), SessionRecorder::default());
        let ball = world.spawn(Object::new(Shape::sphere(fx!(1))).dynamic()).unwrap();
        (0..self.ticks.start).for_each(|_| world.step());
        let state = |world: &World| State { world: world.save(), game: Vec::new() };
        let origin = Origin { tick_rate: 60, session: Some(self.session), ..Origin::default() };
        recorder.start(Recording::new(file.clone()), origin, &state(&world)).unwrap();
        self.handover.into_iter().for_each(|tick| recorder.record_handover(tick, 99).unwrap());
        for tick in self.ticks.clone() {
            let edits = Vec::from_iter((self.slip == Some(tick)).then_some(Edit::Impulse(ball, Vec3::ZERO, None)));
            edits.iter().for_each(|edit| drop(world.apply(edit).unwrap()));
            world.step();
            if !self.away.contains(&tick) {
                recorder.record(&Entry::default(), &edits, &state(&world)).unwrap();
            } else if world.tick() == self.away.end {
                recorder.record_reconnect(&state(&world)).unwrap();
            }
        }
        recorder.finish().unwrap();
        file.bytes()
    }
}

/// The replays are `s/a.ljr`, `s/b.ljr` and so on.
fn desk_of(replays: &[Seen]) -> Desk {
    let desk = Desk::new();
    replays.iter().zip('a'..).for_each(|(seen, name)| desk.write(&format!("s/{name}.ljr"), seen.record()));
    desk
}

/// Each pair that was compared, with `=` between those that agree and `!` between those that do not.
#[track_caller]
fn pairs(desk: &Desk, code: i32, paths: &str) -> Vec<String> {
    let lines = desk.exits(code, &format!("verify {paths} --json")).lines();
    let pairs = lines.iter().filter(|line| line["files"].is_array()).map(|pair| {
        let [a, b] = [0, 1].map(|side| &pair["files"][side].as_str().unwrap()[2..3]);
        format!("{a}{}{b}", if pair["ok"].as_bool().unwrap() { '=' } else { '!' })
    });
    pairs.collect()
}

#[test]
fn two_replays_are_held_to_each_other_in_ticks_that_the_longest_lacks() {
    let cases = [
        (seen(30..90), 25),
        (seen(0..55), 57),
        (Seen { away: 35..45, ..seen(0..90) }, 40),
        (Seen { handover: Some(30), ..seen(0..90) }, 40),
    ];
    for (longest, slip) in cases {
        let desk = desk_of(&[longest, seen(20..60), seen(21..60).slipping(slip)]);
        assert_eq!(pairs(&desk, 1, "s"), ["a=b", "a=c", "b!c"], "tick {slip}");
    }
}

#[test]
fn replays_that_the_longest_covers_are_held_to_it_alone() {
    // A new host at their last state, or later, has fixed none of their ticks.
    for handover in [None, Some(60), Some(70)] {
        let desk = desk_of(&[Seen { handover, ..seen(20..90) }, seen(20..60), seen(21..60).slipping(40)]);
        assert_eq!(pairs(&desk, 1, "s"), ["a=b", "a!c"], "{handover:?}");
    }
    assert_eq!(pairs(&desk_of(&[seen(20..60), seen(20..60), seen(20..60)]), 0, "s"), ["a=b", "a=c"]);
}

#[test]
fn every_session_is_reported_after_a_path_that_cannot_be_read_and_a_lone_replay_is_no_session() {
    let of = |session| Seen { session, ..seen(0..10) };
    let desk = desk_of(&[of(1), of(2), of(3), of(1), of(3).slipping(5)]);
    assert_eq!(pairs(&desk, 1, "missing s"), ["a=d", "c!e"]);
    desk.exits(1, "verify missing s --junit junit.xml");
    let after_the_files = Vec::from_iter(junit(&desk).into_iter().skip(6).map(|case| case.name.into_string()));
    assert_eq!(after_the_files, ["session 0000000000000001", "session 0000000000000003"]);
}

#[test]
fn the_text_gives_three_differing_pairs_in_full_and_a_line_to_each_other() {
    let desk = desk_of(&[9, 1, 2, 3, 4, 5].map(|tick| seen(0..10).slipping(tick)));
    let said = desk.exits(1, "verify s").out;
    assert_eq!(["error[edit]", "\nalso "].map(|words| said.matches(words).count()), [3, 2], "{said}");
    let totals = json!({ "ok": false, "agreed": 6, "diverged": 0, "unchecked": 0 });
    assert_eq!(desk.exits(1, "verify s --json").last(), totals);
}
