//! Once its buffers have grown to fit a scene, a world steps, saves and restores without allocating.

use std::hint::black_box;

use allocation_counter::{measure, opt_out};
use lockjoint_sim::{Joint, Motor, Object, Snapshot, Vec3, World};

use crate::scenes::{chain, pyramid, ragdoll, wheel};
use crate::support::*;

const WARM_UP: usize = 300;
const COUNTED: usize = 120;

#[track_caller]
fn assert_steady(mut work: impl FnMut()) {
    (0..WARM_UP).for_each(|_| work());
    assert_eq!(measure(|| (0..COUNTED).for_each(|_| work())).count_total, 0, "allocations");
}

#[track_caller]
fn assert_steps_steadily(world: &mut World) {
    assert_steady(|| {
        world.step();
        black_box(world.save());
    });
}

/// A stack, and a box, a ball and a capsule beside it.
fn stacks() -> impl Iterator<Item = Object> {
    let loose = [cube(1).at(v(8, 0.5, 0)), ball(0.5).at(v(10, 0.5, 0)), capsule(0.5, 2).at(v(12, 1, 0))];
    loose.into_iter().chain(pyramid(5))
}

/// Every kind of joint, turning, swinging or held at a limit, for the ids from 1 on. No hinge completes a turn.
fn machines() -> impl Iterator<Item = Object> {
    let single = [
        wheel(Joint::hinge().motor(Motor::speed(n(10)))),
        wheel(Joint::hinge().limits(n(-20), n(20)).motor(Motor::speed(n(45)))),
        wheel(Joint::slider().limits(n(-1), n(1)).motor(Motor::speed(n(1)))),
        wheel(Joint::weld()),
        ball(0.2).velocity(v(2, 0, 1)).joint(Joint::rope().length(n(2))),
        ball(0.2).mass(n(2)).joint(Joint::spring()),
    ];
    let spread = (0..).zip(single).map(|(at, object)| object.at(v(5 * at, 10, 20)));
    spread.chain(chain(7, v(0, 10, 30), 6)).chain(ragdoll(13, v(0, 0.1, -10)))
}

#[test]
fn the_counter_sees_a_first_step() {
    let mut world = sleepless(stacks());
    assert!(measure(|| world.step()).count_total > 0);
}

#[test]
fn contacts_step_without_allocating() {
    assert_steps_steadily(&mut sleepless(stacks()));
}

#[test]
fn joints_limits_and_motors_step_without_allocating() {
    assert_steps_steadily(&mut sleepless(machines().chain([ground()])));
}

/// A hinge's turns are among its object's properties, which snapshots share, so a new count needs a copy of them.
#[test]
fn a_fast_hinge_allocates_in_at_most_one_step_a_turn() {
    let mut world = sleepless([wheel(Joint::hinge().motor(Motor::speed(n(360))))]);
    (0..WARM_UP).for_each(|_| world.step());
    let allocating = (0..COUNTED).filter(|_| measure(|| world.step()).count_total > 0).count();
    assert!(allocating <= COUNTED / 60, "{allocating} steps allocated");
}

/// Machines that stay awake, and stacks that fall asleep.
fn half_asleep() -> World {
    world(machines().map(|part| part.can_sleep(false)).chain(stacks()))
}

#[test]
fn sleepers_cost_no_allocation() {
    let mut world = half_asleep();
    assert_steps_steadily(&mut world);
    assert!(world.objects().filter(|object| object.is_asleep()).count() >= 18);
    assert!(!world.object(IT).unwrap().is_asleep());
}

/// Each frame goes back 7 ticks, perhaps pushes the rotor, and goes forward 8. Gives the bodies that were reused.
#[track_caller]
fn assert_rolls_back_steadily(mut world: World, reuse: bool, corrects: bool) -> usize {
    world.set_reuse(reuse);
    let mut history: [Snapshot; 8] = std::array::from_fn(|_| {
        world.step();
        world.save()
    });
    let mut reused = 0;
    assert_steady(|| {
        world.restore(&history[0]);
        if corrects {
            // An edit does allocate: it must not change what a snapshot shares.
            opt_out(|| world.apply_impulse_at(IT, Vec3::X, v(0, 10, 20.5)).unwrap());
        }
        for slot in &mut history {
            world.step();
            reused += world.reused_bodies();
            *slot = world.save();
        }
    });
    reused
}

#[test]
fn a_rollback_that_simulates_everything_does_not_allocate() {
    for corrects in [false, true] {
        assert_eq!(assert_rolls_back_steadily(sleepless(machines().chain(stacks())), false, corrects), 0);
    }
}

#[test]
fn a_rollback_that_reuses_islands_does_not_allocate() {
    for corrects in [false, true] {
        assert!(assert_rolls_back_steadily(sleepless(machines().chain(stacks())), true, corrects) > 0);
    }
}

#[test]
fn a_rollback_among_sleepers_does_not_allocate() {
    for reuse in [false, true] {
        assert_rolls_back_steadily(half_asleep(), reuse, true);
    }
}
