//! No energy from nowhere, as a property of random mechanisms; and checks of the model that measures it.
//!
//! | Variable | Chooses |
//! |---|---|
//! | `LOCKJOINT_ENERGY_SEEDS` | How many seeds run |
//! | `LOCKJOINT_ENERGY_FIRST` | The first seed |
//! | `LOCKJOINT_ENERGY_SCENE` | A path at which to write the first seed's scene |

use std::collections::BTreeSet;
use std::ops::Range;
use std::panic::catch_unwind;

use lockjoint_sim::{Edit, Joint, JointKind, Motor, Object, Pose, Settings, Shape, Vec3, World};

use crate::meter::*;
use crate::random::{Trial, trial};
use crate::rig::*;
use crate::support::*;

const SEEDS: u64 = 400;
/// Of the energy at the start, with height measured from the ground.
const SHARE: f64 = 0.01;

/// The joules that pushing out of overlap may add.
///
/// Nothing overlaps at the start, so the only overlap is what the engine itself lets arise. Its tolerance for touching is
/// 5 mm, and no body should be more than a quarter inside another. Pushing out leaves no speed behind, so at the worst it
/// lifts the whole scene by that depth.
fn push_out_allowance(weight: f64, scale: f64) -> f64 {
    weight * f64::min(0.005, scale / 4.0)
}

/// Plays a seed for a second. The energy may not climb by more than is allowed above the least that it has been, and so
/// neither above its start: what friction has taken must not hide a later gain.
fn fault(seed: u64) -> Option<String> {
    let Trial { mut world, scale, summary } = trial(seed);
    let meter = Meter::new(&world);
    let start = meter.energy(&world);
    let allowed = SHARE * start + push_out_allowance(meter.weight(), scale);
    let (mut least, mut peak, mut worst, mut first) = (start, start, (0.0, 0), None);
    for tick in 1..=world.settings().tick_rate {
        let energy = meter.energy(world.run(1));
        (least, peak) = (least.min(energy), peak.max(energy));
        if energy - least > worst.0 {
            worst = (energy - least, tick);
        }
        first = first.or((energy - least > allowed).then_some(tick));
    }
    let ((rise, tick), first) = (worst, first?);
    Some(format!(
        "{:.1} times the allowance: rose {rise:.3e} J by tick {tick}, too much from tick {first}; \
         peaked {:.2}% above its start of {start:.3e} J ({summary})",
        rise / allowed,
        100.0 * (peak - start) / start
    ))
}

fn seeds() -> Range<u64> {
    let [first, count] =
        [("LOCKJOINT_ENERGY_FIRST", 0), ("LOCKJOINT_ENERGY_SEEDS", SEEDS)].map(|(variable, default)| {
            std::env::var(variable)
                .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{variable} is not a count")))
        });
    assert!(count > 0, "no seed was asked for");
    first..first + count
}

#[test]
fn random_unpowered_mechanisms_gain_no_energy() {
    write_if_asked("LOCKJOINT_ENERGY_SCENE", &trial(seeds().start).world);
    let mut failed = 0;
    for seed in seeds() {
        if let Some(fault) = catch_unwind(|| fault(seed)).unwrap_or_else(|_| Some("panicked".into())) {
            println!("seed {seed}: {fault}");
            failed += 1;
        }
    }
    assert!(failed == 0, "{failed} of the seeds {:?} failed", seeds());
}

#[test]
fn random_mechanisms_start_closed_and_apart() {
    for seed in seeds() {
        let world = trial(seed).world;
        assert_no_overlap(&world);
        at_most(Meter::new(&world).gap(&world), 1e-6, &format!("gap in seed {seed}"));
        assert!((4..=20).contains(&bodies(&world).len()), "the number of bodies in seed {seed}");
    }
}

#[test]
fn random_mechanisms_have_every_kind_of_joint_and_collide_and_break() {
    let (mut kinds, mut collided, mut broke) = (BTreeSet::new(), 0, 0);
    for mut world in (0..40).map(|seed| trial(seed).world) {
        let joints = world
            .objects()
            .map(|object| object.to_object())
            .flat_map(|it| it.joint.into_iter().chain(it.joints.into_values()));
        kinds.extend(joints.map(|joint| joint.kind.name()));
        let (mut met, mut broken) = (false, false);
        for _ in 0..world.settings().tick_rate {
            met |= world.run(1).touches().iter().any(|touch| touch.a != IT);
            broken |= !world.broken_joints().is_empty();
        }
        (collided, broke) = (collided + u32::from(met), broke + u32::from(broken));
    }
    assert_eq!(kinds.len(), JointKind::ALL.len(), "only {kinds:?}");
    assert!(collided >= 30 && broke >= 5, "of 40 scenes, {collided} had a collision and {broke} a break");
}

fn energy(world: &World) -> f64 {
    Meter::new(world).energy(world)
}

/// The most that the energy strays either way in two seconds, as a share of what it is now.
fn drift(mut world: World) -> f64 {
    let (meter, start) = (Meter::new(&world), energy(&world));
    most((0..120).map(|_| (meter.energy(world.run(1)) / start - 1.0).abs()))
}

#[test]
fn the_model_finds_a_thrown_balls_energy_constant() {
    let world = world([ball(0.1).mass(n(2)).at(v(0, 10, 0)).velocity(v(3, 12, 4))]);
    near(energy(&world), 169.0 + 20.0 * G, 1e-6, "joules");
    at_most(drift(world), 0.003, "drift");
}

#[test]
fn the_model_finds_a_tumbling_boxs_energy_constant() {
    // Its moments are 13, 10 and 5 kg·m², and the quarter turn puts its Y along the world's Z.
    let spin = v(1_f64.to_degrees(), 0.5_f64.to_degrees(), 4_f64.to_degrees());
    let world = weightless([block(1, 2, 3).dynamic().mass(n(12)).rotated(turn(90, 0, 0)).angular_velocity(spin)]);
    near(energy(&world), (13.0 + 5.0 * 0.25 + 10.0 * 16.0) / 2.0, 1e-5, "joules");
    at_most(drift(world), 0.001, "drift");
}

#[test]
fn the_model_finds_the_energy_of_each_kind_of_spring_constant() {
    let coil = Joint::spring().to_anchor(v(-3, 0, 0)).length(n(2)).stiffness(n(8)).damping(n(0));
    let rail = Joint::slider().motor(Motor::target(n(1)).spring(n(8), n(0)));
    let torsion = Joint::hinge().motor(Motor::target(n(1_f64.to_degrees())).spring(n(8_f64.to_radians()), n(0)));
    for joint in [coil, rail, torsion] {
        // 8 kg and 8 kg·m², so each swings at 1 rad/s and has given all its energy to the body after 1.6 s.
        let world = weightless([cube(6_f64.sqrt()).mass(n(8)).joint(joint)]);
        near(energy(&world), 4, 1e-5, "joules");
        at_most(drift(world), 0.015, "drift");
    }
}

#[test]
fn the_model_finds_the_work_of_a_blow_on_every_shape() {
    let corners = [v(0, 1, 0), v(0.7, -0.2, 0.3), v(-0.4, -0.5, 0.6), v(0.1, -0.3, -0.8), v(0.9, 0.8, -0.5)];
    let parts = [
        (Shape::cuboid(v(1, 0.2, 0.4)), Pose::new(v(0.2, 1, 0), turn(10, 20, 30))),
        (Shape::capsule(n(0.2), n(1)), Pose::new(v(0, -0.4, 0.3), turn(70, 0, 15))),
    ];
    let plain = [block(1, 2, 3), ball(0.5), capsule(0.2, 1.5), cylinder(0.4, 0.3)];
    let built = [Shape::hull(&corners).unwrap(), Shape::compound(parts).unwrap()].map(Object::new);
    for object in plain.into_iter().chain(built) {
        let mut world = weightless([object.clone().dynamic().rotated(turn(25, 50, 75))]);
        let (blow, twist): (Vec3, Vec3) = (v(30, -20, 10), v(40, 90, -60));
        world.apply_impulse(IT, blow).unwrap();
        world.apply(&Edit::AngularImpulse(IT, twist)).unwrap();
        // An impulse on a body at rest does work at half the speed that it gives.
        let work = (real(blow).dot(world.body(IT).velocity) + real(twist).dot(world.body(IT).spin)) / 2.0;
        near(energy(&world) / work, 1, 1e-4, &format!("energy over work for {:?}", object.shape));
    }
}

#[test]
fn a_spinning_pin_that_is_kept_from_sinking_through_the_floor_skids_on_and_gains_no_energy() {
    // It turns through ten radians in a tick, which is more than its contacts can follow.
    let pin = capsule(0.001, 0.01).mass(n(2)).friction(n(0)).at(v(0, 0.006, 0)).rotated(turn(40, 0, 60));
    let pin = pin.velocity(v(1, 0, 0)).angular_velocity(v(3000, 9000, 6000));
    let mut world = world_with(Settings::default().tick_rate(20), [pin, ground()]);
    let (meter, mut least) = (Meter::new(&world), energy(&world));
    for tick in 0..40 {
        let now = meter.energy(world.run(1));
        at_most(now - least, SHARE * least + push_out_allowance(meter.weight(), 0.01), &format!("rise at tick {tick}"));
        least = least.min(now);
    }
    near(world.body(IT).position.x, 2, 0.01, "metres in 2 s with no friction");
}

#[test]
fn a_light_part_that_is_wedged_between_heavy_ones_does_not_throw_them() {
    // In each, a solve finds a hundred times the island's energy, with a spring there to hide it.
    for seed in [4760, 5836, 9033] {
        assert_eq!(fault(seed), None, "seed {seed}");
    }
}

#[test]
fn a_very_stiff_spring_between_tiny_bodies_is_not_stretched_for_nothing() {
    assert_eq!(fault(1323), None);
}

#[test]
fn springs_in_a_mechanism_that_is_knocked_about_gain_no_energy() {
    for seed in [26_677, 88_222] {
        assert_eq!(fault(seed), None, "seed {seed}");
    }
}

#[test]
fn a_stiff_spring_stays_stable_when_the_joint_that_steadied_it_breaks() {
    assert_eq!(fault(6402), None);
}

#[test]
fn drag_does_not_wind_up_a_loop_of_joints() {
    for seed in [29_297, 30_546] {
        assert_eq!(fault(seed), None, "seed {seed}");
    }
}
