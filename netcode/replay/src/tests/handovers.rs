//! Replays of a match whose host changed.

use super::format::{open, split};
use super::resyncs::Machine;
use crate::chunk::{HANDOVER, TRACK};
use crate::{Buffer, Cause, Ending, Handover, Level, Recorder, Recording, Replay, ReplayError};

impl Machine {
    fn hand_over(mut self, tick: u64, session: u64) -> Self {
        self.recorder.record_handover(Handover { tick, session }).unwrap();
        self
    }
}

/// In session 7.
fn join(tick: u64) -> Machine {
    Machine::join(tick, Level::Edits)
}

fn handovers(replay: &Replay) -> Vec<(u64, u64)> {
    replay.handovers().map(|handover| (handover.tick, handover.session)).collect()
}

/// The fork, the count of states compared, and the tick of any divergence. It is the same both ways round.
fn compare(a: &Replay, b: &Replay) -> (Option<u64>, u64, Option<u64>) {
    let [forth, back] = [a.compare(b), b.compare(a)]
        .map(Result::unwrap)
        .map(|found| (found.fork, found.states, found.divergence.map(|divergence| divergence.tick)));
    assert_eq!(forth, back);
    forth
}

/// A host that was cut off at tick 50, and whose log differs from that very entry on.
fn old_host() -> Replay {
    join(0).until(50).slip().until(200).replay()
}

#[test]
fn a_later_handover_supersedes_those_of_its_tick_and_after() {
    let machine = join(30).hand_over(10, 8).hand_over(60, 9).hand_over(90, 10).until(150);
    let replay = machine.hand_over(60, 11).hand_over(70, 11).hand_over(140, 12).until(160).replay();
    assert_eq!(handovers(&replay), [(10, 8), (60, 11), (140, 12)]);
    assert!(replay.verify(|_| {}).unwrap().agrees());
    assert_eq!(handovers(&join(0).hand_over(20, 8).until(10).hand_over(20, 7).replay()), []);
}

#[test]
fn replays_that_follow_different_hosts_are_compared_up_to_the_fork() {
    for told_at in [0, 50, 130] {
        let client = join(0).until(told_at).hand_over(50, 8).until(200).replay();
        assert_eq!(compare(&old_host(), &client), (Some(50), 51, None));
    }
    let late = join(0).until(51).hand_over(51, 8).until(200).replay();
    assert_eq!(compare(&old_host(), &late), (Some(51), 52, Some(50)));
    let rival = join(0).until(50).hand_over(50, 9).slip().until(200).replay();
    assert_eq!(compare(&rival, &join(0).hand_over(50, 8).until(200).replay()), (Some(50), 51, None));
}

#[test]
fn replays_that_follow_the_same_hosts_are_compared_to_their_end() {
    let founder = join(0).until(50).hand_over(50, 8).until(100).hand_over(100, 9).until(200).replay();
    for joiner in [join(120).hand_over(50, 8), join(120)] {
        let joiner = joiner.hand_over(100, 9).until(150).slip().until(200).replay();
        assert_eq!(compare(&founder, &joiner), (None, 81, Some(150)));
        assert_eq!(founder.compare(&joiner).unwrap().divergence.unwrap().cause, Cause::Edit);
    }
    let quitter = join(0).until(50).replay();
    assert_eq!(compare(&founder, &quitter), (None, 51, None));
}

#[test]
fn a_start_or_a_gap_beyond_the_fork_is_no_divergence() {
    assert_eq!(compare(&old_host(), &join(80).hand_over(50, 8).until(200).replay()), (Some(50), 0, None));
    let away = join(0).until(20).take(100, Recorder::record_reconnect).hand_over(50, 8).until(200).replay();
    assert_eq!(compare(&old_host(), &away), (Some(50), 21, None));
}

#[test]
fn handovers_survive_recording_again_and_appending_a_track() {
    let again = |old: &Replay| {
        let file = Buffer::new();
        old.rerecord(Recording::new(file.clone())).unwrap();
        Replay::from_bytes(file.bytes()).unwrap()
    };
    let machine = join(0).until(50).hand_over(50, 8).until(200);
    let (file, mut client) = (machine.file.clone(), machine.replay());
    assert_eq!(compare(&again(&old_host()), &again(&client)), (Some(50), 51, None));

    let bare = open(&split(&file.bytes()).into_iter().filter(|(head, _)| head.kind != TRACK).collect()).unwrap();
    let mut copy = Vec::new();
    bare.copy_with_track(&mut copy, |_| Ok(client.step().map(|_| client.world().save()).unwrap())).unwrap();
    let copy = Replay::from_bytes(copy).unwrap();
    assert_eq!((bare.has_track(), copy.has_track(), handovers(&copy)), (false, true, vec![(50, 8)]));
}

#[test]
fn a_crash_does_not_lose_a_handover_and_an_unreadable_one_is_damage() {
    let machine = join(0).until(130).hand_over(130, 8);
    assert_eq!(handovers(&Replay::from_bytes(machine.file.bytes()).unwrap()), [(130, 8)]);

    let file = machine.file.clone();
    machine.until(200).replay();
    let mut chunks = split(&file.bytes());
    chunks.iter_mut().find(|(head, _)| head.kind == HANDOVER).unwrap().1.pop();
    let damaged = open(&chunks).unwrap();
    assert_eq!((damaged.summary().ending, damaged.summary().last_tick), (Ending::Damaged, 120));
    assert!(matches!(damaged.verify(|_| {}), Err(ReplayError::Damaged { whole_until: Some(120), .. })));
}

#[test]
fn a_fork_stands_though_both_follow_one_host_later_unless_one_starts_only_then() {
    let client = join(0).hand_over(50, 8).hand_over(100, 9).until(200).replay();
    for (start, wanted) in [(0, (Some(50), 51, None)), (99, (Some(50), 0, None)), (100, (None, 101, None))] {
        assert_eq!(compare(&client, &join(start).hand_over(100, 9).until(200).replay()), wanted, "from {start}");
    }
}
