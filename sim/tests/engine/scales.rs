//! The same motion at any tick rate, and for bodies of any size.

use lockjoint_sim::{Edit, Joint, Object, Rng, Settings, TouchKind, Vec3};

use crate::solids::*;
use crate::support::*;

#[test]
fn a_low_tick_rate_gives_the_motion_of_a_higher_one_bit_for_bit() {
    let mut rng = Rng::new(3);
    let heap = (0..12)
        .map(|at| rock(&mut rng).at(v(0.1 * f64::from(at % 3), 0.5 + 0.7 * f64::from(at), 0)).restitution(n(0.3)));
    let lamp = ball(0.3).at(v(2, 2, 0)).joint(Joint::rope().to_anchor(v(0, 2.5, 0)).break_force(n(2000)));
    let objects: Vec<Object> = heap.chain([lamp, ground()]).collect();
    let [slow, middling, fast] = [20, 30, 60].map(|rate| {
        let (mut world, mut broken) = (world_with(Settings::default().tick_rate(rate), objects.clone()), 0);
        for _ in 0..3 * rate {
            world.apply(&Edit::Force(IT, v(300, 0, 0), None)).unwrap();
            broken += world.run(1).broken_joints().len();
        }
        assert_eq!((broken, world.tick()), (1, u64::from(3 * rate)));
        (1..=13).map(|at| world.body(id(at))).collect::<Vec<_>>()
    });
    assert_eq!((&slow, &middling), (&fast, &fast));
}

#[test]
fn a_pairs_events_alternate_at_a_low_tick_rate() {
    let it = ball(0.1).restitution(n(0.7)).at(v(0, 1, 0));
    let (mut world, mut kinds) = (world_with(Settings::default().tick_rate(20), [it, ground()]), Vec::new());
    (0..100).for_each(|_| kinds.extend(world.run(1).touches().iter().map(|touch| touch.kind)));
    assert!(kinds.len() > 8 && kinds.len() % 2 == 1, "{kinds:?}");
    assert!(kinds.iter().zip([TouchKind::Began, TouchKind::Ended].iter().cycle()).all(|(got, want)| got == want));
}

#[test]
fn a_touch_is_judged_at_the_size_of_the_smaller_body() {
    for (side, gap, touches) in [(1.0, 0.004, true), (1.0, 0.006, false), (0.01, 0.001, false), (0.01, 0.0001, true)] {
        let mut world = weightless([cube(side).at(v(0, side / 2.0 + gap, 0)), ground()]);
        assert_eq!(!world.run(1).touches().is_empty(), touches, "{side} m at {gap} m");
    }
}

#[test]
fn thrown_dice_land_on_a_face_and_a_stack_of_them_stands() {
    let mut rng = Rng::new(4);
    let mut any = |size: f64| Vec3::ZERO.map(|_| rng.between(n(-size), n(size)));
    let thrown = (0..20)
        .map(|at| cube(0.01).at(v(0.5 * f64::from(at), 0.2, 0)).velocity(any(0.5)).angular_velocity(any(2000.0)));
    let stack = (0..6).map(|at| cube(0.01).at(v(-1, 0.005 + 0.01 * f64::from(at), 0)));
    let mut world = world(thrown.map(|die| die.restitution(n(0.4))).chain(stack).chain([ground()]));
    world.run(240);
    for (at, die) in (1..=26).map(|at| (at as f64, world.body(id(at)))) {
        near(die.position.y, 0.005 + 0.01 * (at - 21.0).max(0.0), 0.0002, "height");
        assert!(die.asleep, "{die:?}");
    }
}
