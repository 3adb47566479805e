//! Holds chains to the manual's counts of missed targets, and prints its times, which nothing here judges:
//! `cargo test --release --test ik figures -- --ignored --nocapture`.

use std::hint::black_box;
use std::time::Instant;

use lockjoint_sim::Pose;
use lockjoint_sim::ik::Limb;

use crate::chains::{any_bones, any_motor, chain, tip_of};
use crate::random::{cases, fixed};
use crate::support::n;

const CASES: u32 = 2000;
/// For each number of bones, the targets that the manual says are missed without retries.
const MISSED_AT_FIRST: [(usize, u32); 4] = [(2, 89), (4, 43), (8, 2), (32, 0)];

fn microseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e6
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

#[test]
#[ignore = "slow"]
fn chains_miss_no_more_targets_than_the_manual_says() {
    let mut times = Vec::new();
    cases(CASES, |dice| {
        let (limb, [shoulder, target, bend]) = (Limb::new(n(2)).unwrap(), [(); 3].map(|()| dice.point(1.0)));
        times.push(microseconds(|| limb.solve(shoulder, target, bend)));
    });
    println!("limb: {:.1} µs", median(times));

    for (count, missed_at_first) in MISSED_AT_FIRST {
        let (mut missed, mut times) = ([0; 2], [const { Vec::new() }; 3]);
        cases(CASES, |dice| {
            let bones = any_bones(dice, count, 1.0);
            let mut pose = || tip_of(Pose::IDENTITY, &bones, bones.iter().map(|(joint, _)| any_motor(dice, joint)));
            let (target, mut chain) = (fixed(pose()), chain(Pose::IDENTITY, &bones));
            missed[1] += u32::from(!chain.clone().retries(0).reach(target));
            times[0].push(microseconds(|| missed[0] += u32::from(!chain.reach(target))));
            let (near, far) = (target + dice.direction() / 100, dice.direction() * 100);
            times[1].push(microseconds(|| chain.reach(near)));
            times[2].push(microseconds(|| assert!(!chain.reach(far))));
        });
        let [cold, near, far] = times.map(median);
        println!("{count} bones: missed {missed:?} of {CASES}; {cold:.0} µs, {near:.0} µs near, {far:.0} µs too far");
        assert!(missed[0] == 0 && missed[1] <= missed_at_first, "{count} bones missed {missed:?}");
    }
}
