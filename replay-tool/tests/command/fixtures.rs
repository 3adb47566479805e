//! Each fixture does what mechanics says that it should. In a track, index `n - 1` is state `n`.

use std::f64::consts::PI;

use crate::desk::{Desk, FIXTURES, assert_near, highest, joint_positions, named, number};

const G: f64 = 9.81;

#[test]
fn the_gate_swings_at_the_speed_of_its_impulse_stops_at_its_limit_and_shuts() {
    let angles = joint_positions(&Desk::new().track("gate.json", 360, "gate"));
    // 20 N·s at 2 m from the hinge, on m (w² + d²) / 12 + m r².
    let speed = (20.0 * 2.0 / (30.0 * (4.0 + 0.01) / 12.0 + 30.0_f64)).to_degrees();
    assert_near(angles[29], 0.0, 0.01);
    assert_near(angles[89], speed, 0.5);
    assert_near(highest(&angles), 120.0, 1.0);
    assert_near(angles[359], 0.0, 0.5);
}

#[test]
fn the_windmill_gains_speed_at_torque_over_inertia_and_then_holds_it() {
    let desk = Desk::new();
    let spin = |ticks| {
        number(&named(&desk.json(&format!("run windmill.json --ticks {ticks}")), "cross sail")["angular_velocity"][2])
    };
    let inertia = 2.0 * 20.0 * (4.0 * 4.0 + 0.4 * 0.4) / 12.0_f64;
    assert_near(spin(60), (60.0 / inertia).to_degrees(), 0.5);
    assert_near(spin(300), 90.0, 0.1);
}

#[test]
fn the_drawer_slides_out_to_its_stop_and_is_driven_home() {
    let offsets = joint_positions(&Desk::new().track("drawer.json", 300, "drawer"));
    // 2 N·s on 4 kg for half a second; then a second of the motor's 0.2 m/s.
    assert_near(offsets[39], 0.25, 0.002);
    assert_near(highest(&offsets), 0.4, 0.005);
    assert_near(offsets[179], offsets[119] - 0.2, 0.005);
    assert_near(offsets[299], 0.0, 0.002);
}

#[test]
fn the_lamp_never_stretches_its_cord_and_comes_to_rest_below_its_hook() {
    let track = Desk::new().track("lamp.json", 1200, "lamp");
    assert_near(highest(&joint_positions(&track)), 1.0, 0.01);
    let reach = highest(&track.iter().map(|lamp| number(&lamp["position"][0])).collect::<Vec<_>>());
    // At 1.5 m/s and with no damping it would rise by v² / 2g, which on a 1.15 m arm is 0.5 m to the side.
    assert!((0.3..0.51).contains(&reach), "it swung {reach} m");
    assert_near(number(&track[1199]["position"][0]), 0.0, 0.02);
    assert_near(number(&track[1199]["position"][1]), 3.0 - 1.0 - 0.15, 0.005);
    assert_eq!(track[1199]["asleep"], true);
}

#[test]
fn the_spring_platform_sinks_by_weight_over_stiffness() {
    let offsets = joint_positions(&Desk::new().track("spring-platform.json", 480, "platform"));
    assert_near(offsets[179], -20.0 * G / 2000.0, 0.002);
    assert_near(offsets[479], -50.0 * G / 2000.0, 0.002);
}

#[test]
fn the_pendulum_has_the_period_of_its_amplitude() {
    let x: Vec<_> =
        Desk::new().track("pendulum.json", 900, "bob").iter().map(|bob| number(&bob["position"][0])).collect();
    let downward = (0..x.len() - 1).filter(|&i| x[i] > 0.0 && x[i + 1] <= 0.0);
    let crossings: Vec<_> = downward.map(|i| (i as f64 + x[i] / (x[i] - x[i + 1])) / 60.0).collect();
    let period = (crossings[crossings.len() - 1] - crossings[0]) / (crossings.len() - 1) as f64;
    // The bob's own inertia lengthens the arm by 0.4 r².
    let (arm, amplitude) = (1.0 + 0.4 * 0.05 * 0.05, 30.0_f64.to_radians());
    let series = 1.0 + amplitude.powi(2) / 16.0 + 11.0 * amplitude.powi(4) / 3072.0;
    assert_near(period, 2.0 * PI * (arm / G).sqrt() * series, 0.002);
}

#[test]
fn the_yards_barrel_rolls_at_the_speed_of_its_drop_and_its_table_holds_the_wedge() {
    let desk = Desk::new();
    // A third of a rolling cylinder's energy is in its spin.
    let speed = (4.0 / 3.0 * G * (1.18423 - 0.3)).sqrt();
    let barrel = desk.track("yard.json", 160, "barrel");
    let speeds: Vec<_> = barrel.iter().map(|barrel| number(&barrel["velocity"][0])).collect();
    // Meeting the floor at 14°, it keeps (1 + 2 cos 14°) / 3 of that.
    assert_near(speeds[159], speed * (1.0 + 2.0 * 0.25_f64.atan().cos()) / 3.0, 0.01);
    let end = desk.json("run yard.json --ticks 270");
    assert_near(number(&named(&end, "table")["position"][1]), 0.0, 0.002);
    assert_near(number(&named(&end, "wedge")["position"][1]), 0.8, 0.002);
}

#[test]
fn the_hollows_ball_is_slowed_by_its_grass_and_everything_comes_to_rest() {
    let desk = Desk::new();
    let ball = desk.track("hollow.json", 60, "ball");
    assert_near(number(&ball[59]["velocity"][0]), 1.5 - 5.0 / 7.0 * 0.1 * G, 0.02);
    for object in &desk.json("run hollow.json --ticks 600")["objects"].as_array().unwrap()[1..] {
        assert!(object["asleep"] == true && number(&object["position"][1]) > -0.01, "{object}");
    }
}

#[test]
fn every_shot_stops_at_its_target_and_the_plate_takes_the_bullets_momentum() {
    let end = Desk::new().json("run targets.json --ticks 60");
    for shot in ["slug", "pellet", "puck"] {
        assert!(number(&named(&end, shot)["position"][0]) < 0.0, "{shot} went through");
    }
    assert_near(number(&named(&end, "plate")["velocity"][0]), 0.01 * 400.0 / 10.0, 0.002);
}

#[test]
fn the_side_on_game_stays_in_its_plane_and_its_wheel_rolls_at_two_thirds_of_its_kick() {
    let end = Desk::new().json("run side-on.json --ticks 270");
    for object in end["objects"].as_array().unwrap() {
        assert_eq!(number(&object["position"][2]), 0.0, "{object}");
    }
    assert_near(number(&named(&end, "wheel")["velocity"][0]), 30.0 / 10.0 * 2.0 / 3.0, 0.01);
    assert_near(number(&named(&end, "pawn")["position"][1]), 1.9 + 0.25 * 4.5, 0.005);
}

#[test]
fn the_playground_left_alone_keeps_everything_in_its_yard_and_on_its_joints() {
    let end = Desk::new().json("run playground.json --ticks 600");
    for object in &end["objects"].as_array().unwrap()[5..] {
        let [x, y, z] = [0, 1, 2].map(|axis| number(&object["position"][axis]));
        assert!(x.abs() < 10.0 && z.abs() < 10.0 && (0.0..5.0).contains(&y), "{object}");
    }
    assert_near(number(&named(&end, "cross sail")["angular_velocity"][2]), -45.0, 0.1);
    assert_near(number(&named(&end, "platform")["joint_position"]), -20.0 * G / 2000.0, 0.01);
    assert_near(number(&named(&end, "lamp")["joint_position"]), 3.0, 0.01);
}

#[test]
fn every_fixture_loads_without_a_warning_and_survives_rollback() {
    let desk = Desk::new();
    for name in FIXTURES.into_iter().chain(["playground"]) {
        assert_eq!(desk.ok(&format!("synctest {name}.json --ticks 220 --depth 3")).err, "");
    }
}

#[test]
fn at_the_fair_the_belt_carries_the_parcel_and_the_walker_lands_on_the_shelf() {
    let last = |ticks, name| Desk::new().track("fair.json", ticks, name).pop().unwrap();
    assert_near(number(&last(30, "parcel")["velocity"][0]), 0.5, 0.005);
    assert_near(number(&last(240, "walker")["position"][1]), 3.9, 0.02);
}
