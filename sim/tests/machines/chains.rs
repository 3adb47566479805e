//! Light chains, nets and bridges under heavy loads and blows.

use std::f64::consts::TAU;

use glam::DVec3;
use lockjoint_sim::{BodyKind, Joint, Object, Property, Vec3};

use crate::meter::*;
use crate::rig::*;
use crate::scenes::{chain, to_previous};
use crate::support::*;

#[test]
fn a_chain_that_holds_a_tonne_takes_a_blow_and_gains_no_energy() {
    let shot = ball(0.1).mass(n(5)).gravity_scale(n(0)).at(v(-2, -2.3, 0)).velocity(v(10, 0, 0));
    let mut world = world(loaded_chain(DVec3::NEG_Y, 1000.0).into_iter().chain([shot]));
    at_most(energy_gained(&mut world, 40), 25, "joules gained on the shot's 250");
    at_most(world.body(id(22)).velocity.x, 9, "speed of the shot, which must have met the chain");
}

#[test]
fn a_jump_on_to_a_slack_bridge_gains_no_energy() {
    let mut end = DVec3::ZERO;
    let mut planks: Vec<_> = (0..20)
        .map(|i| {
            let slope = (f64::from(i) - 9.5) / 50.0;
            let half = DVec3::new(slope.cos(), slope.sin(), 0.0) / 4.0;
            end += 2.0 * half;
            let plank = block(0.5, 0.06, 2).mass(n(5)).at(fixed(end - half)).rotated(turn(0, 0, slope.to_degrees()));
            plank.joint(to_previous(pin(-0.25), i + 1, 1))
        })
        .collect();
    planks[19].joints.insert("far".into(), pin(0.25));
    for off_centre in [0.05, 0.1, 0.2, 0.4, 0.6, 1.1] {
        let jumper = capsule(0.3, 1.8).mass(n(80)).at(v(end.x / 2.0 + off_centre, 1.43, 0));
        let gained = energy_gained(&mut world(planks.iter().cloned().chain([jumper])), 90);
        at_most(gained, 80, &format!("joules gained on the fall's 785, landing {off_centre} m from the middle"));
    }
}

#[test]
fn a_wrecking_ball_goes_no_faster_for_its_chain_catching_on_a_beam() {
    // A fall of 5.25 m gives 10.15 m/s. If the links gave the lighter ball all their energy too, it would be 10.4.
    for load in [200.0, 1000.0] {
        let beam = cylinder(0.3, 4.0).at(v(-0.3, -2, 0)).rotated(turn(90, 0, 0));
        let path = world(loaded_chain(DVec3::X, load).into_iter().chain([beam])).track(150);
        near(top_speed(&path), 10.2, 0.6, &format!("top speed of {load} kg"));
    }
}

#[test]
fn twenty_light_links_swing_a_tonne_and_open_by_under_a_millimetre() {
    let mut world = sleepless(loaded_chain(DVec3::X, 1000.0));
    at_most(widest_gap(&mut world, 600), 0.001, "widest gap");
}

#[test]
fn a_tonne_on_a_light_chain_swings_with_the_period_and_energy_of_a_pendulum() {
    // The load keeps the chain straight, so the two swing as a rod and a bob.
    let (angle, load) = (20_f64.to_radians(), 1000.0);
    let (moment, inertia) = (load * 5.25 + 20.0 * 2.5, load * (5.25 * 5.25 + 0.4 * 0.0625) + 20.0 * 25.0 / 3.0);
    let mut world = sleepless(loaded_chain(DVec3::new(angle.sin(), -angle.cos(), 0.0), load));
    let meter = Meter::new(&world);
    let (start, swing) = (meter.energy(&world), G * moment * (1.0 - angle.cos()));
    let mut path = Vec::new();
    for _ in 0..900 {
        path.push(world.after(1));
        near((meter.energy(&world) - start) / swing, 0, 0.03, "change of energy, as a share of the swing's");
    }
    let want = TAU * (inertia / (G * moment)).sqrt() * (1.0 + angle * angle / 16.0);
    near(period(&path, |bob| bob.position.x), want, want / 200.0, "period");
}

/// Knots a metre apart, each tied to those above and to its left. The top row is static.
fn net(side: u32, gust: f64) -> impl Iterator<Item = Object> {
    (0..side * side).map(move |i| {
        let (column, row, own) = (f64::from(i / side), f64::from(i % side), u64::from(i) + 1);
        let knot = ball(0.4).at(v(column, -row, 0)).layers(2).mask(1);
        if row == 0.0 {
            return knot.kind(BodyKind::Static);
        }
        let wind = gust * row / f64::from(side) * (1.0 + (column / 5.0).sin());
        let knot = knot.velocity(v(0, 0, wind)).named_joint("up", Joint::ball().to(id(own - 1)).anchor(v(0, 0.5, 0)));
        match i < side {
            true => knot,
            false => knot.named_joint("left", Joint::ball().to(id(own - u64::from(side))).anchor(v(-0.5, 0, 0))),
        }
    })
}

#[test]
fn a_net_of_thirty_six_knots_a_side_hangs_still() {
    let mut world = sleepless(net(36, 0.0));
    for _ in 0..18 {
        at_most(top_speed(&bodies(world.run(10))), 0.3, "speed of the fastest knot");
    }
}

#[test]
fn a_net_stays_closed_in_a_gust() {
    at_most(widest_gap(&mut sleepless(net(16, 2.0)), 240), 0.005, "widest gap");
}

#[test]
fn falling_chains_stay_closed() {
    let chains = (0..9).flat_map(|i| chain(1 + 10 * i, v(0, 10, i), 10));
    let mut world = sleepless(chains);
    let meter = Meter::new(&world);
    at_most(most((0..14).map(|_| meter.gap(world.run(30)))), 0.005, "widest gap");
}

#[test]
fn chains_that_swing_into_each_other_stay_closed() {
    let chains = (0..8).flat_map(|i| {
        let links = chain(1 + 20 * i, Vec3::X, 20).map(|link| link.collide(true)).collect();
        placed(links, turn(0, 45 * i, 0), v(0, 6.0 + f64::from(i % 3) * 0.3, 0))
    });
    let mut world = sleepless(chains.chain([ground()]));
    let meter = Meter::new(&world);
    at_most(most((0..10).map(|_| meter.gap(world.run(30)))), 0.005, "widest gap");
}

#[test]
fn a_crane_lowers_its_chain_slack_and_then_lifts_two_tonnes_by_its_own_rise() {
    let load = cube(1).mass(n(2000)).at(v(0, 0.5, 0)).joint(Joint::ball().to(id(22)).anchor(v(0, 0.5, 0)));
    let hook = block(0.2, 0.2, 0.2).kinematic().collide(false).at(v(0, 6.1, 0));
    let links = (0..20_u32).map(|i| {
        let joint = Joint::ball().to(id(u64::from(i) + 2)).anchor(v(0, 0.125, 0));
        capsule(0.04, 0.25).mass(n(1)).at(v(0, 5.875 - f64::from(i) / 4.0, 0)).joint(joint)
    });
    let (mut world, mut path) = (world([load, hook].into_iter().chain(links).chain([ground()])), Vec::new());
    for (velocity, ticks) in [(v(0.1, -0.5, 0), 60), (v(-0.1, 0.5, 0), 60), (Vec3::Y, 120), (Vec3::ZERO, 120)] {
        world.set(OTHER, Property::Velocity(velocity)).unwrap();
        path.extend(world.track(ticks));
    }
    near(path[359].position.y, 2.5, 0.06, "height of the load");
    at_most(top_speed(&path), 2, "its top speed");
}

#[test]
fn a_trebuchet_throws_hard_on_no_more_than_its_counterweights_fall() {
    let sling = Joint::rope().to(OTHER).to_anchor(v(-2.5, 0, 0)).length(n(2)).collide(false);
    let mut world = world([
        ball(0.1).mass(n(5)).at(v(-4, -2, 0)).joint(sling),
        block(5, 0.15, 0.15).mass(n(20)).at(v(-1.5, 0, 0)).joint(pin(1.5)),
        cube(0.8).mass(n(1000)).at(v(1, -1, 0)).joint(pin(0.0).to(OTHER).anchor(Vec3::Y)),
    ]);
    // The counterweight can fall by a metre.
    let (fastest, fall) = (top_speed(&world.clone().track(180)), 1000.0 * G);
    assert!((30.0..(2.0 * fall / 5.0).sqrt()).contains(&fastest), "the shot reached {fastest} m/s");
    at_most(energy_gained(&mut world, 180), fall / 100.0, "joules gained");
}
