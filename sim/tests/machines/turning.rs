//! What turns on a joint has its true inertia, and no drag.

use lockjoint_sim::{Joint, Motor, Settings, Vec3};

use crate::meter::Meter;
use crate::rig::*;
use crate::support::*;

#[test]
fn a_steady_torque_speeds_up_a_weight_on_an_arm_for_as_long_as_it_acts() {
    let hinge = Joint::hinge().anchor(-Vec3::X).motor(Motor::speed(n(6000))).force(n(20));
    let end = weightless([ball(0.1).mass(n(5)).at(Vec3::X).joint(hinge)]).after(360);
    near(end.spin.y, 20.0 * 6.0 / 5.02, 1.2, "rad/s after 6 s of 20 N·m on 5.02 kg·m²");
}

#[test]
fn a_gyroscope_let_go_level_only_nods() {
    // The nod is 2 m g l I₁ / (I₃ ω)² = 0.045 rad, which is 9 mm.
    let wheel = cylinder(0.2, 0.04).mass(n(2)).at(v(0.2, 0, 0)).rotated(turn(0, 0, -90));
    let path = world([wheel.angular_velocity(v(6000, 0, 0)).joint(Joint::ball().anchor(v(0, -0.2, 0)))]).track(300);
    at_most(highest(&path, |wheel| -wheel.position.y), 0.04, "droop in 5 s");
}

#[test]
fn a_swing_within_its_cone_keeps_its_energy_with_or_without_a_rider() {
    // It turns at 0.75 rad/s, which takes it to 20° of its 60°. The rider does not slip.
    let swinging = |depth: f64| (v(0, -depth, 0), v(0.75 * depth, 0, 0), v(0, 0, 0.75_f64.to_degrees()));
    let seat = block(1, 0.1, 1).mass(n(20)).joint(Joint::ball().anchor(v(0, 2, 0)).swing(n(60)));
    let parts = [(seat, swinging(2.0)), (cube(0.3).mass(n(2)), swinging(1.8))]
        .map(|(part, (place, velocity, spin))| part.at(place).velocity(velocity).angular_velocity(spin));
    for count in [1, 2] {
        let mut world = world(parts[..count].to_vec());
        let meter = Meter::new(&world);
        let (start, path) = (meter.energy(&world), world.track(600));
        near(highest(&path[430..], |seat| seat.position.x), 0.67, 0.03, &format!("reach of {count} bodies after 10 s"));
        near(meter.energy(&world), start, 1.5, &format!("joules of {count} bodies, of which the swing has 23 to 25"));
    }
}

#[test]
fn a_ball_joint_with_only_a_cone_spins_freely_with_or_without_a_rider() {
    let table = block(1, 0.1, 1).mass(n(20)).joint(Joint::ball().anchor(Vec3::Y).swing(n(45)));
    let parts = [table, cube(0.3).mass(n(2)).at(v(0, 0.2, 0))].map(|part| part.angular_velocity(v(0, 180, 0)));
    for count in [1, 2] {
        let end = world(parts[..count].to_vec()).after(300);
        near(end.spin.y.to_degrees(), 180, 1, &format!("spin of {count} bodies after 5 s"));
    }
}

#[test]
fn a_millionth_of_a_newton_second_spins_a_die_by_its_inertia() {
    // A blow p on the edge of a cube of side s gives 3 p / m s.
    let mut world = world_with(Settings::default().gravity(Vec3::ZERO).sleep(false), [cube(0.01)]);
    world.apply_impulse_at(IT, v(0, 0, 1e-6), v(0.005, 0, 0)).unwrap();
    near(world.after(1).spin.y, -0.3, 0.0017, "rad/s");
}

#[test]
fn a_billiard_ball_that_is_struck_dead_centre_rolls_on_at_five_sevenths() {
    let end = world([ball(0.0285).at(v(0, 0.0285, 0)).velocity(v(7, 0, 0)), ground()]).after(120);
    near(end.velocity.x, 5, 0.02, "speed");
}

#[test]
fn a_whirling_weight_pulls_on_its_joint_with_its_whole_centripetal_force() {
    // The slack rope is out of reach of the lanes, so it has the weight solved directly.
    let slack = Joint::rope().anchor(v(9, 0, 0)).length(n(1000));
    for rate in [2.0_f64, 8.0, 12.0, 30.0] {
        let weight =
            ball(0.2).mass(n(3)).at(Vec3::X).velocity(v(0, 0, -rate)).angular_velocity(v(0, rate.to_degrees(), 0));
        let weight = weight.joint(Joint::hinge().anchor(-Vec3::X));
        for weight in [weight.clone(), weight.named_joint("slack", slack.clone())] {
            let mut world = weightless([weight]);
            let before = world.run(20).body(IT).velocity;
            let pull = 3.0 * 60.0 * (world.run(1).body(IT).velocity - before);
            let reading = real(world.joint_reading(IT).unwrap().force());
            near_vector(reading, pull.into(), pull.length() / 50.0, &format!("newtons at {rate} rad/s"));
        }
    }
}
