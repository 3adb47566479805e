//! Limits, contacts and motors on every joint at once.

use lockjoint_sim::{Joint, JointKind, Motor, Object, Property, Quat, Rng, Vec3};

use crate::meter::*;
use crate::rig::*;
use crate::scenes::ragdoll;
use crate::support::*;

/// 69 kg of capsules, standing at the origin. The pelvis is [`IT`].
fn pedestrian() -> Vec<Object> {
    let cone = |swing: i32| Joint::ball().swing(n(swing)).limits(n(-30), n(30));
    let bend = |min: i32, max: i32| Joint::hinge().axis(Vec3::X).limits(n(min), n(max));
    let part = |[x, y, radius, height, mass]: [f64; 5]| capsule(radius, height).mass(n(mass)).at(v(x, y, 0));
    let held = |sizes: [f64; 5], joint: Joint, to: u64, end: f64| {
        part(sizes).joint(joint.to(id(to)).anchor(v(0, end * sizes[3] / 2.0, 0)))
    };
    let mut parts = vec![
        part([0.0, 1.02, 0.12, 0.26, 12.0]),
        held([0.0, 1.34, 0.14, 0.38, 20.0], cone(30), 1, -1.0),
        held([0.0, 1.66, 0.1, 0.26, 5.0], cone(40), 2, -1.0),
    ];
    for (side, arm) in [(1.0, 4), (-1.0, 8)] {
        parts.extend([
            held([0.22 * side, 1.35, 0.05, 0.3, 2.0], cone(100), 2, 1.0),
            held([0.22 * side, 1.05, 0.045, 0.3, 2.0], bend(-140, 0), arm, 1.0),
            held([0.1 * side, 0.68, 0.075, 0.44, 8.0], cone(70), 1, 1.0),
            held([0.1 * side, 0.24, 0.06, 0.44, 4.0], bend(0, 140), arm + 2, 1.0),
        ]);
    }
    parts
}

#[test]
fn a_car_that_hits_a_ragdoll_gains_no_energy_from_any_side_or_at_any_moment() {
    let mut rng = Rng::new(1);
    for hit in 0..100 {
        let (speed, yaw) = (f64::from(15 + 5 * (hit % 4)), rng.between(n(0), n(360)).to_f64());
        let start = v(0, 0.6, -3.0 - rng.fraction().to_f64() * speed / 60.0);
        let car = block(1.8, 0.6, 4).dynamic().mass(n(1000)).friction(n(0.3)).gravity_scale(n(0)).at(start);
        let doll = placed(pedestrian(), turn(0, yaw, 0), Vec3::ZERO);
        let gained = energy_gained(&mut world(doll.chain([car.velocity(v(0, 0, speed)), ground()])), 30);
        at_most(gained / (500.0 * speed * speed), 0.01, &format!("share of the car's energy gained in hit {hit}"));
    }
}

#[test]
fn a_ragdoll_with_springy_motors_is_still_standing_after_a_shove() {
    // 5 N·s is too little to take its centre of mass past its toes.
    let feet = [(-0.1, 7), (0.1, 11)].map(|(x, shin)| {
        let ankle = Joint::hinge().to(id(shin)).axis(Vec3::X).anchor(v(0, 0.03, 0));
        block(0.1, 0.06, 0.26).friction(n(1)).at(v(x, 0.03, 0)).joint(ankle)
    });
    let doll = ragdoll(1, v(0, 0.05, 0)).into_iter().chain(feet).map(|mut part| {
        part.joint = part.joint.map(|joint| {
            let upright =
                if joint.kind == JointKind::Ball { Motor::rotation(Quat::IDENTITY) } else { Motor::target(n(0)) };
            joint.motor(upright.spring(n(30), n(2))).force(n(300))
        });
        part
    });
    let mut world = sleepless(doll.chain([ground().friction(n(1))]));
    world.run(60).apply_impulse(OTHER, v(0, 0, 5)).unwrap();
    near_vector(world.run(840).body(id(3)).position, [0.0, 1.71, 0.0], 0.03, "the head");
}

#[test]
fn ragdolls_that_are_kicked_about_among_blocks_stay_closed() {
    let dolls = (0..4_u32).flat_map(|i| ragdoll(1 + 11 * u64::from(i), v(2 * i, 1.5, 0)));
    let blocks = (0..35).map(|i| block(1, 0.4 * f64::from(1 + i % 4), 1).at(v(i % 7 * 2 - 3, 0, i / 7 * 2 - 4)));
    let (mut world, mut rng) = (sleepless(dolls.chain(blocks).chain([ground()])), Rng::new(1));
    let meter = Meter::new(&world);
    for tick in 0..420 {
        if tick % 60 < 44 {
            let kick = v(0, 1.5, 0) + v(3, 1.5, 3).map(|most| rng.between(-most, most));
            world.set(id(1 + tick % 60), Property::Velocity(kick)).unwrap();
        }
        at_most(meter.gap(world.run(1)), 0.005, &format!("widest gap after tick {tick}"));
    }
}

/// `LOCKJOINT_HEAP_SCENE` gives a path at which to write this scene.
#[test]
fn a_heap_of_twenty_ragdolls_stays_closed_gains_no_energy_and_falls_asleep() {
    // Five layers of four, lying down, with each layer across the one below.
    let dolls = (0..20_u32).flat_map(|i| {
        let (layer, across) = (f64::from(i / 4), (f64::from(i % 4) - 1.5) * 0.68);
        let lying = placed(ragdoll(1 + 11 * u64::from(i), v(across, -0.9, 0)), turn(90, 0, 0), Vec3::ZERO);
        placed(lying.collect(), turn(0, 80.0 * layer, 0), v(0, 0.3 + 0.4 * layer, 0))
    });
    // A shin that hung from a knee with no friction would be right to swing for ever.
    let stiff = dolls.map(|mut part| {
        if let Some(hinge) = part.joint.as_mut().filter(|joint| joint.kind == JointKind::Hinge) {
            (hinge.motor, hinge.force) = (Some(Motor::speed(n(0))), Some(n(0.5)));
        }
        part
    });
    let mut world = world(stiff.chain([ground()]));
    write_if_asked("LOCKJOINT_HEAP_SCENE", &world);
    assert_no_overlap(&world);
    let meter = Meter::new(&world);
    let (mut energies, mut gap) = (vec![meter.energy(&world)], 0.0_f64);
    while world.tick() < 1200 && !bodies(&world).iter().all(|part| part.asleep) {
        energies.push(meter.energy(world.run(1)));
        gap = gap.max(meter.gap(&world));
    }
    at_most(greatest_rise(&energies) / energies[0], 0.01, "share of its energy that it gained");
    at_most(gap, 0.005, "widest gap");
    let parts = bodies(&world);
    // The thinnest limb has a radius of 5 cm.
    at_most(highest(&parts, |part| 0.05 - part.position.y), 0.005, "depth in the ground");
    assert!(parts.iter().all(|part| part.asleep), "a part moves at {} m/s after 20 s", top_speed(&parts));
}
