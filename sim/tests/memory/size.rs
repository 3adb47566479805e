//! The bytes that a world and its history hold.

use std::collections::VecDeque;

use lockjoint_sim::{Property, Rng, World, fx, vec3};

use crate::scenes::{heap, ragdoll};
use crate::support::*;

const HISTORY: usize = 30;

/// For each unit of `size`: 8 ragdolls and 112 loose bodies, which have the first ids, among 1,000 blocks.
fn arena(size: u32) -> World {
    let dolls = (0..8 * size).flat_map(|at| ragdoll(u64::from(1 + 11 * at), v(at % 8 * 3, 1, at / 8 * 16)));
    let heaps = (0..8 * size)
        .flat_map(|at| heap(14).map(move |part| part.clone().at(part.position + v(at % 8 * 3, 0.5, at / 8 * 16 + 4))));
    let blocks = (0..1000 * size).map(|at| block(1, 0.5, 1).at(v(at % 100 * 2, 0.25, at / 100 * 2) - v(90, 0, 4)));
    sleepless(dolls.chain(heaps).chain(blocks).chain([block(1000, 2, 1000).at(v(0, -1, 0))]))
}

/// Everything on the heap after two seconds in which each body is kicked twice, with a rollback through the whole
/// history halfway, so that the world also keeps that many predictions.
fn bytes_held(size: u32) -> i64 {
    let mut kept = None;
    let counted = allocation_counter::measure(|| {
        let (mut world, mut history, mut rng) = (arena(size), VecDeque::new(), Rng::new(1));
        for frame in 0..120 + HISTORY as u64 {
            if frame == 60 {
                world.restore(&history[0]);
            }
            for body in (1 + world.tick() % 60..=u64::from(200 * size)).step_by(60) {
                let velocity = vec3!(0, 1.5, 0) + vec3!(3, 1.5, 3).map(|part| part * rng.between(fx!(-1), fx!(1)));
                world.set(id(body), Property::Velocity(velocity)).unwrap();
            }
            history.push_back(world.save());
            history.drain(..history.len().saturating_sub(HISTORY));
            world.step();
        }
        kept = Some((world, history));
    });
    counted.bytes_current
}

#[test]
fn an_arena_with_thirty_ticks_of_history_fits_in_sixteen_megabytes() {
    let bytes = bytes_held(1);
    assert!((1..=16_000_000).contains(&bytes), "{bytes} bytes");
}

#[test]
fn ten_times_the_bodies_take_at_most_twelve_times_the_memory() {
    let (small, large) = (bytes_held(1), bytes_held(10));
    assert!(small < large && large <= 12 * small, "{small} and {large} bytes");
}
