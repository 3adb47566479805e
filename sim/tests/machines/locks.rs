//! A locked axis has infinite mass, for contacts, friction and bounces.

use glam::DVec3;
use lockjoint_sim::Object;

use crate::rig::*;
use crate::support::*;

const ALL: u32 = 0b111_111;

/// The bits of `locks` are X, Y and Z of its position, and then of its rotation.
fn locked(mut object: Object, locks: u32) -> Object {
    [object.locked_position, object.locked_rotation] =
        [0, 3].map(|first| [0, 1, 2].map(|axis| locks >> (first + axis) & 1 == 1));
    object
}

fn platform(locks: u32) -> Object {
    locked(block(6, 0.2, 6).dynamic().mass(n(1)).at(v(0, -0.1, 0)), locks)
}

#[test]
fn a_blow_moves_a_body_as_its_free_axes_alone_would() {
    let mut misses = Misses::default();
    for (locks, mass, bounce) in
        (0..=ALL).flat_map(|locks| [(locks, 1.0, 1.0), (locks, 100.0, 0.0), (locks, 10_000.0, 0.5)])
    {
        // A cube of 1 kg, whose moment is 1/6 kg·m² about any axis, is struck at `lever` on a face that is turned askew.
        let (tilt, free) = (turn(20, 30, 40), |first: u32| {
            DVec3::from_array([0, 1, 2].map(|axis| f64::from(!locks >> (first + axis) & 1)))
        });
        let (normal, lever) = (real_turn(tilt) * DVec3::Y, real_turn(tilt) * DVec3::new(0.2, 0.5, -0.1));
        let smooth = |object: Object| object.friction(n(0)).restitution(n(bounce));
        let shot = smooth(ball(0.1)).mass(n(mass)).at(fixed(lever + normal * 0.1)).velocity(fixed(normal * -2.0));
        let target = locked(smooth(cube(1)).mass(n(1)).rotated(tilt), locks);
        let mobility = (normal * free(0)).length_squared() + 6.0 * (lever.cross(normal) * free(3)).length_squared();
        let impulse = 2.0 * (1.0 + bounce) / (mobility + 1.0 / mass);
        if 6.0 * (lever.cross(normal) * free(3)).length() * impulse > 200.0 {
            // It would turn its face away within a substep.
            continue;
        }
        let mut world = world_with(at_rate(240).gravity(v(0, 0, 0)), [shot, target]);
        let (shot, what) = (world.after(1), format!("{mass} kg on locks {locks:06b}"));
        misses.near(shot.velocity.dot(normal), impulse / mass - 2.0, 0.05, &format!("speed of {what}"));
        let want = -normal * free(0) * impulse;
        misses.at_most(
            world.body(OTHER).velocity.distance(want),
            0.05 + want.length() / 10.0,
            &format!("miss of the cube under {what}"),
        );
    }
    misses.assert_none();
}

#[test]
fn a_platform_that_cannot_sink_or_tip_bears_any_load_as_the_ground_does() {
    let mut misses = Misses::default();
    for (locks, mass) in
        [ALL, 0b101_010, 0b111_010, 0b101_111].into_iter().flat_map(|locks| [1, 50, 10_000].map(|mass| (locks, mass)))
    {
        for rate in [50, 60, 240] {
            let mut world = world_with(at_rate(rate), [cube(0.5).mass(n(mass)).at(v(1, 2, -0.5)), platform(locks)]);
            let (path, what) = (world.track(3 * rate), format!("{mass} kg on locks {locks:06b} at {rate} Hz"));
            misses.at_most(highest(&path, |it| 0.25 - it.position.y), 0.01, &format!("depth of {what}"));
            misses.near(path[path.len() - 1].position.y, 0.25, 0.002, &format!("height of {what}"));
            misses.near(f64::from(path[path.len() - 1].asleep), 1, 0.0, &format!("sleep of {what}"));
        }
    }
    misses.assert_none();
}

#[test]
fn a_crate_slides_as_far_on_a_locked_platform_as_friction_says() {
    let mut misses = Misses::default();
    for mass in [0.1, 1.0, 30.0, 10_000.0] {
        let slider = cube(0.4).mass(n(mass)).friction(n(0.5)).at(v(-2, 0.2, 0)).velocity(v(4, 0, 0));
        let end = world([slider, platform(ALL).friction(n(0.5))]).after(120);
        misses.near(end.position.x + 2.0, 16.0 / G, 0.03, &format!("way of {mass} kg"));
    }
    misses.assert_none();
}

#[test]
fn a_heap_rests_on_a_locked_platform() {
    let mut misses = Misses::default();
    for (side, mass) in [(2, 10_000), (4, 20), (7, 20), (7, 1000)] {
        let place = |at: i32| {
            v(
                f64::from(at % side) * 0.55 - 1.6,
                0.3 + f64::from(at / side / side) * 0.55,
                f64::from(at / side % side) * 0.55 - 1.6,
            )
        };
        let mut world = world(
            [platform(ALL)].into_iter().chain((0..side * side * 3).map(|at| cube(0.5).mass(n(mass)).at(place(at)))),
        );
        let (heap, what) = (bodies(world.run(150)), format!("{} crates of {mass} kg", side * side * 3));
        misses.at_most(highest(&heap[1..], |it| 0.25 - it.position.y), 0.005, &format!("depth of {what}"));
        misses.at_most(top_speed(&heap), 0.01, &format!("speed of {what}"));
    }
    misses.assert_none();
}

#[test]
fn two_locked_bodies_meet_along_the_axis_that_they_share() {
    let mut misses = Misses::default();
    for (mass, bounce) in [1.0, 100.0, 10_000.0].into_iter().flat_map(|mass| [(mass, 0.0), (mass, 1.0)]) {
        // They meet off centre, so the normal has parts along the locked axes.
        let bead = |x: f64, y: f64| locked(ball(0.5).at(v(x, y, 0)).friction(n(0)).restitution(n(bounce)), ALL - 1);
        let mut world = world([bead(-1.0, 0.0).mass(n(mass)).velocity(v(3, 0, 0)), bead(0.0, 0.5).mass(n(1))]);
        let passed = 3.0 * (1.0 + bounce) * mass / (mass + 1.0);
        misses.near(
            world.after(30).velocity.x,
            3.0 - passed / mass,
            0.06,
            &format!("{mass} kg with restitution {bounce}"),
        );
        misses.near(
            world.body(OTHER).velocity.x,
            passed,
            0.06,
            &format!("what {mass} kg hit with restitution {bounce}"),
        );
    }
    misses.assert_none();
}

#[test]
fn bodies_that_overlap_along_a_locked_axis_are_not_thrown_along_the_others() {
    let mut misses = Misses::default();
    for (locks, mass) in
        [ALL, 0b111_010, 0b000_010, 0b101_010].into_iter().flat_map(|locks| [(locks, 1), (locks, 10_000)])
    {
        let sunk = locked(cube(0.5).mass(n(mass)).at(v(0.3, 0.2, 0)), locks);
        let path = world([sunk, platform(ALL)]).track(120);
        misses.at_most(top_speed(&path), 0.05, &format!("speed of {mass} kg with locks {locks:06b}"));
        misses.at_most(
            highest(&path, |it| it.position.distance(path[0].position)),
            0.05,
            &format!("way of {mass} kg with locks {locks:06b}"),
        );
    }
    misses.assert_none();
}

#[test]
fn a_body_whose_height_is_locked_glides_over_a_floor_that_it_overlaps() {
    for depth in [0.0, 0.0001, 0.001, 0.03] {
        let it = locked(cube(1), 0b101_010).at(v(0, 0.5 - depth, 0)).velocity(v(3, 0, 0));
        near(world([it, ground()]).after(120).position.x, 6, 0.1, &format!("metres at a depth of {depth}"));
    }
}
