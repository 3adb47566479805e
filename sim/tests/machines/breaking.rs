//! A joint breaks when, over any 1/60 s, it would have to pass more impulse than its breaking load gives in that time.
//! It passes on no more than that, at any tick rate.

use lockjoint_sim::{Edit, Joint, Object, Vec3, World};

use crate::rig::*;
use crate::support::*;

const RATES: [u32; 3] = [20, 60, 240];

/// 10 kg, on a weld that can pass 10 N·s.
fn panel() -> Object {
    block(0.1, 2, 2).mass(n(10)).joint(Joint::weld().break_force(n(600)))
}

fn adrift(rate: u32, objects: impl IntoIterator<Item = Object>) -> World {
    world_with(at_rate(rate).gravity(Vec3::ZERO).sleep(false), objects)
}

/// Checks what [`IT`] has `kept` of a `blow` on a joint that can pass 10 of the same unit.
#[track_caller]
fn judge(world: &World, blow: f64, kept: f64) {
    let what = format!("a blow of {blow} at {} Hz", world.settings().tick_rate);
    assert_eq!(world.joint(IT).is_none(), blow > 10.0, "whether {what} broke the joint");
    let passed = blow - kept;
    if blow > 10.0 {
        assert!((-0.2..=10.2).contains(&passed), "the joint passed {passed} of {what}");
    } else {
        near(kept, 0, 0.05, &format!("what is left of {what}"));
    }
}

#[test]
fn a_cannonball_carries_away_a_pane_whose_weld_breaks() {
    // The weld takes at most 17 N·s of the 2,000, and ball and pane share the rest.
    let shot = ball(0.3).mass(n(100)).at(v(-1.05, 0, 0)).velocity(v(20, 0, 0));
    let pane = block(0.1, 2, 2).mass(n(10)).joint(Joint::weld().break_force(n(1000)));
    near(weightless([shot, pane]).after(30).velocity.x, 18.1, 0.3, "speed");
}

#[test]
fn a_panel_keeps_the_part_of_a_blow_that_its_weld_could_not_hold() {
    // The weld takes at most 8.3 N·s of the 200.
    let mut world = weightless([block(2, 1, 0.1).mass(n(10)).joint(Joint::weld().break_force(n(500)))]);
    world.apply_impulse(IT, v(0, 0, 200)).unwrap();
    near(world.after(10).velocity.z, 19.58, 0.45, "speed");
}

#[test]
fn an_impulse_breaks_a_weld_or_not_alike_at_any_tick_rate() {
    for blow in [4.0, 9.0, 11.0, 25.0, 200.0] {
        let kept = RATES.map(|rate| {
            let mut world = adrift(rate, [panel()]);
            world.apply_impulse(IT, v(blow, 0, 0)).unwrap();
            let kept = 10.0 * world.after(rate / 4).velocity.x;
            judge(&world, blow, kept);
            kept
        });
        kept.iter().for_each(|&each| near(each, kept[1], 1, &format!("N·s kept of {blow}, beside those at 60 Hz")));
    }
}

#[test]
fn a_twisting_blow_breaks_a_weld_or_not_alike_at_any_tick_rate() {
    for blow in [4.0, 9.0, 11.0, 25.0] {
        for rate in RATES {
            // Its moment of inertia is 10 kg·m².
            let mut world = adrift(rate, [cube(1).mass(n(60)).joint(Joint::weld().break_torque(n(600)))]);
            world.apply(&Edit::AngularImpulse(IT, v(0, blow, 0))).unwrap();
            let kept = 10.0 * world.after(rate / 4).spin.y;
            judge(&world, blow, kept);
        }
    }
}

#[test]
fn a_thrown_ball_breaks_a_weld_or_not_alike_at_any_tick_rate_and_moment() {
    for blow in [4.0, 8.5, 12.0, 25.0] {
        for (rate, gap) in RATES.into_iter().flat_map(|rate| [0.1, 0.17, 0.26].map(|gap| (rate, gap))) {
            let shot = ball(0.1).mass(n(2)).at(v(-0.15 - gap, 0, 0)).velocity(v(blow / 2.0, 0, 0));
            let mut world = adrift(rate, [panel(), shot]);
            let kept = 10.0 * world.after(rate / 2).velocity.x + 2.0 * world.body(OTHER).velocity.x;
            judge(&world, blow, kept);
        }
    }
}

#[test]
fn two_blows_add_up_only_within_a_sixtieth_of_a_second() {
    for (ticks_apart, breaks) in [(1, true), (24, false)] {
        let mut world = adrift(240, [panel()]);
        for _ in 0..2 {
            world.apply_impulse(IT, v(8, 0, 0)).unwrap();
            world.run(ticks_apart);
        }
        assert_eq!(world.run(24).joint(IT).is_none(), breaks, "with {ticks_apart} ticks between the blows");
    }
}

#[test]
fn a_steady_load_breaks_a_weld_only_past_its_limit_at_any_tick_rate() {
    for rate in RATES {
        for share in [0.95, 1.05] {
            let mut world = world_with(at_rate(rate).sleep(false), [panel().mass(n(share * 600.0 / G))]);
            assert_eq!(world.run(2 * rate).joint(IT).is_none(), share > 1.0, "{share} of the limit at {rate} Hz");
        }
    }
}

#[test]
fn a_whirling_weight_breaks_its_joint_only_past_the_centripetal_force() {
    // 2 kg at 12 m/s on a radius of 1 m pulls with 288 N.
    for (strength, holds) in [(280, false), (296, true)] {
        let weight =
            ball(0.2).mass(n(2)).at(v(1, 0, 0)).velocity(v(0, 0, -12)).angular_velocity(v(0, 12_f64.to_degrees(), 0));
        let mut world = weightless([weight.joint(Joint::hinge().anchor(v(-1, 0, 0)).break_force(n(strength)))]);
        assert_eq!(world.run(30).joint(IT).is_some(), holds, "at {strength} N");
    }
}
