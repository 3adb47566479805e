//! Mechanisms whose motion has a closed form.

use std::f64::consts::TAU;

use lockjoint_sim::{Joint, Motor, Object, Rng, Vec3, World};

use crate::scenes::{chain, to_previous};
use crate::support::*;

#[test]
fn a_crank_drives_a_piston_through_a_closed_loop() {
    let pin = |x: f64| Joint::hinge().axis(Vec3::Z).anchor(v(x, 0, 0));
    let piston = cube(0.3).at(v(2.5, 0, 0)).joint(Joint::slider().axis(Vec3::X));
    let crank = block(0.5, 0.1, 0.1).at(v(0.25, 0, 0)).joint(pin(-0.25).motor(Motor::speed(n(360))));
    let rod = block(2, 0.1, 0.1).at(v(1.5, 0, 0)).joint(pin(-1.0).to(OTHER)).named_joint("wrist", pin(1.0).to(IT));
    let path = world([piston, crank, rod].map(|part| part.collide(false))).track(300);
    for (tick, piston) in (1..).zip(path) {
        let (sin, cos) = (TAU * f64::from(tick) / 60.0).sin_cos();
        near(piston.position.x, 0.5 * cos + (4.0 - 0.25 * sin * sin).sqrt(), 0.02, "the piston");
    }
}

#[test]
fn a_gyroscope_precesses_and_does_not_fall() {
    // The rate is m g r / (I ω), and a ball's I is 0.4 m R².
    let (spin, lever) = (100.0_f64, 0.2);
    let rate = G * lever / (0.4 * 0.09 * spin);
    let top = ball(0.3).at(v(lever, 0, 0)).angular_velocity(v(spin.to_degrees(), rate.to_degrees(), 0));
    let path = world([top.velocity(v(0, 0, -rate * lever)).joint(Joint::ball().anchor(v(-lever, 0, 0)))]).track(120);
    near((-path[119].position.z).atan2(path[119].position.x), 2.0 * rate, 0.1, "precession in 2 s");
    at_most(highest(&path, |top| -top.position.y), 0.02, "droop");
}

#[test]
fn a_turntable_carries_a_box_round() {
    let table = block(8, 1, 8).at(v(0, -0.5, 0));
    for table in [table.clone().kinematic(), table.joint(Joint::hinge().motor(Motor::speed(n(45))))] {
        let rider = cube(0.5).at(v(2, 0.25, 0)).velocity(v(0, 0, -TAU / 4.0)).angular_velocity(v(0, 45, 0));
        let end = world([rider, table.angular_velocity(v(0, 45, 0))]).after(480);
        near_vector(end.position, [2.0, 0.25, 0.0], 0.05, "the box after a whole turn");
    }
}

#[test]
fn a_sprung_car_sags_by_its_weight_and_drives() {
    let corner = |(i, (x, z)): (u64, (f64, f64))| {
        let strut =
            Joint::slider().to(IT).limits(n(-0.3), n(0.3)).motor(Motor::target(n(0)).spring(n(30_000), n(3000)));
        let axle = Joint::hinge().to(id(2 + 2 * i)).axis(-Vec3::Z).motor(Motor::speed(n(716.2))).force(n(300));
        let hub = cube(0.1).mass(n(2)).collide(false).joint(strut);
        [hub, ball(0.4).mass(n(20)).friction(n(2)).joint(axle)].map(|part| part.at(v(x, 0.4, z)))
    };
    let corners = (0..).zip([(-1.3, -1.3), (-1.3, 1.3), (1.3, -1.3), (1.3, 1.3)]).flat_map(corner);
    let chassis = block(4, 0.5, 1.6).dynamic().mass(n(1200)).at(v(0, 0.7, 0));
    let end = world([chassis].into_iter().chain(corners).chain([ground()])).after(420);
    near(end.position.y, 0.7 - 300.0 * G / 30_000.0, 0.01, "ride height");
    near_vector(end.velocity, [5.0, 0.0, 0.0], 0.05, "velocity");
}

#[test]
fn a_row_of_ropes_catches_a_heavy_load() {
    let mut world = world((1..=8).map(|i| {
        let rope = to_previous(Joint::rope().to_anchor(Vec3::ZERO).length(n(0.5)), i, 1);
        ball(0.05).mass(n(if i == 8 { 200 } else { 1 })).at(v(f64::from(i) * 0.3, 0, 0)).joint(rope)
    }));
    let reach = (0..300).map(|_| world.run(1).body(id(8)).position.length()).fold(0.0, f64::max);
    near(reach, 4, 0.05, "greatest reach");
}

#[test]
fn a_chain_dropped_on_the_ground_comes_to_rest() {
    let links = chain(1, v(0, 2, 0), 12).map(|link| link.collide(true).linear_damping(n(1)));
    let mut world = world(links.chain([ground()]));
    let last = world.run(1800).body(id(12));
    assert!(last.asleep && (last.position.y - 0.05).abs() < 0.005, "{last:?}");
}

/// Kinetic and potential energy, for balls of radius 0.2 m.
fn energy(world: &World) -> f64 {
    let each = world.objects().map(|object| (object.mass().to_f64(), world.body(object.id())));
    each.map(|(mass, body)| {
        mass * (body.velocity.length_squared() / 2.0 + 0.008 * body.spin.length_squared() + G * body.position.y)
    })
    .sum()
}

/// Six balls of up to 64 kg, each jointed to an earlier one or to the world.
fn random_tree(seed: u64) -> Vec<Object> {
    let mut rng = Rng::new(seed);
    let links = (1..=6).map(|own| {
        let [place, anchor, axis] = [0; 3].map(|_| Vec3::ZERO.map(|_| rng.between(n(-1), n(1))));
        let joints = [
            Joint::hinge().axis(axis),
            Joint::hinge().axis(axis).limits(n(-20), n(40)),
            Joint::slider().axis(axis).limits(n(-0.5), n(0.5)),
            Joint::ball(),
            Joint::ball().axis(axis).swing(n(40)).limits(n(-30), n(30)),
            Joint::weld(),
            Joint::rope(),
        ];
        let mut joint = joints[rng.below(7) as usize].clone().anchor(anchor).collide(true);
        joint.to = Some(id(rng.below(own))).filter(|to| to.get() > 0);
        ball(0.2).mass(n(1 << rng.below(7))).at(place).joint(joint)
    });
    links.collect()
}

#[test]
fn a_random_tree_of_joints_with_no_motor_gains_no_energy_whether_or_not_its_parts_collide() {
    let mut collided = 0;
    for (seed, collide) in (0..40).flat_map(|seed| [(seed, false), (seed, true)]) {
        let links = random_tree(seed);
        // Pushing out of an overlap may rightly add energy.
        let overlaps = |at: usize| links[..at].iter().any(|it| real(it.position - links[at].position).length() < 0.4);
        if collide && (0..links.len()).any(overlaps) {
            continue;
        }
        let mut world = sleepless(links.into_iter().map(|link| link.collide(collide)));
        let mass = world.objects().map(|object| object.mass().to_f64()).sum::<f64>();
        // What a collision has taken must not hide a later gain.
        let (mut least, mut met) = (energy(&world), false);
        for _ in 0..600 {
            let now = energy(world.run(1));
            at_most((now - least) / (mass * G), 0.05, &format!("metres of height gained with seed {seed}"));
            (least, met) = (least.min(now), met || !world.touches().is_empty());
        }
        collided += u32::from(met);
    }
    assert!(collided >= 15, "only {collided} trees had a collision");
}
