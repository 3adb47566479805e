//! Centres of mass away from the origin, locked axes, rolling resistance, and bodies that are too fast for contacts.

use lockjoint_sim::{Joint, Object, Pose, Quat, Shape, Vec3};

use crate::scenes::{heap, ragdoll};
use crate::support::*;

/// A box whose origin is `offset` from its centre and turned from its axes, placed so that the box itself is `plain`.
fn disguised(plain: &Object, offset: Vec3) -> Object {
    let inner = Pose::new(offset, turn(20, 50, -70));
    let rotation = plain.rotation * inner.rotation.conjugate();
    let mut object = plain.clone().rotated(rotation).at(plain.position - rotation.rotate(offset));
    object.shape = Shape::compound([(plain.shape.clone(), inner)]).unwrap();
    object
}

#[test]
fn where_the_origin_is_changes_nothing_about_how_a_body_moves() {
    let plain = block(1, 0.4, 0.2).dynamic().at(v(0, 0.8, 0)).velocity(v(1, 0, 0)).angular_velocity(v(40, 90, 200));
    let centre = |object: Object, pivot: Option<Vec3>, floor: bool| {
        let hinge = |pivot| {
            Joint::hinge()
                .anchor(object.rotation.unrotate(pivot - object.position))
                .axis(object.rotation.unrotate(Vec3::Z))
        };
        let mut world = world([object.clone(), ground().collide(floor)]);
        pivot.inspect(|&pivot| world.set_joint(IT, hinge(pivot)).unwrap());
        world.apply_impulse_at(IT, v(0, 5, 20), v(0.3, 0.8, 0)).unwrap();
        let it = world.run(30).object(IT).unwrap();
        (real(it.centre_of_mass()), real(it.angular_velocity()))
    };
    for (pivot, floor, within) in [(None, false, 1e-4), (Some(v(1, 1, 0)), false, 1e-4), (None, true, 0.02)] {
        let (want, got) = (centre(plain.clone(), pivot, floor), centre(disguised(&plain, v(2, -1, 3)), pivot, floor));
        near_vector(got.0, want.0.to_array(), within, "centre of mass");
        near_vector(got.1, want.1.to_array(), within * 2000.0, "angular velocity");
    }
}

#[test]
fn a_side_on_world_stays_in_its_plane_to_the_last_bit() {
    let flat = |object: Object| object.locked_position([false, false, true]).locked_rotation([true, true, false]);
    let objects: Vec<_> = ragdoll(1, v(0.3, 2, 0)).into_iter().chain(heap(12)).map(flat).collect();
    let mut world = world(objects.iter().cloned().chain([ground()]));
    world.apply_impulse_at(id(2), v(30, 0, 50), v(0, 3.5, 0.1)).unwrap();
    world.run(600);
    for (now, start) in world.objects().zip(&objects) {
        assert_eq!((now.position().z, now.velocity().z), (start.position.z, n(0)));
        let lean = real((now.rotation() * start.rotation.conjugate()).rotate(Vec3::Z));
        near_vector(lean, [0.0, 0.0, 1.0], 1e-4, "the plane's normal");
    }
    at_most(world.body(id(2)).position.y, 2.5, "height of the chest, which has fallen");
}

#[test]
fn a_ball_that_cannot_turn_slides_down_a_slope_as_a_box_does() {
    let tilt = 35_f64.to_radians();
    let slope = lockjoint_sim::Settings::default().gravity(v(G * tilt.sin(), -G * tilt.cos(), 0));
    let mut world = world_with(slope, [ball(0.5).at(v(0, 0.5, 0)).locked_rotation([true; 3]), ground()]);
    near(world.after(120).velocity.x, 2.0 * G * (tilt.sin() - 0.5 * tilt.cos()), 0.07, "speed after 2 s");
    assert_eq!(world.object(IT).unwrap().rotation(), Quat::IDENTITY);
}

#[test]
fn a_top_down_puck_ignores_gravity_and_keeps_its_speed() {
    let end = world([cube(1).velocity(v(3, 5, -1)).locked_position([false, true, false])]).after(60);
    near_vector(end.position, [3.0, 0.0, -1.0], 1e-6, "position after 1 s");
}

#[test]
fn rolling_resistance_stops_a_ball_by_the_book() {
    // A torque μ r m g on a rolling ball, whose moment about the contact is 7/5 m r², slows it by 5/7 μ g.
    let (slowing, rolling) = (5.0 / 7.0 * 0.05 * G, v(0, 0, -(2.0_f64 / 0.25).to_degrees()));
    let ball = ball(0.25).at(v(0, 0.25, 0)).velocity(v(2, 0, 0)).angular_velocity(rolling);
    for [ball, floor] in
        [[ball.clone().rolling_resistance(n(0.05)), ground()], [ball, ground().rolling_resistance(n(0.05))]]
    {
        let mut world = world([ball, floor]);
        near(world.after(120).velocity.x, 2.0 - 2.0 * slowing, 0.02, "speed after 2 s");
        let end = world.after(400);
        near(end.position.x, 2.0 / slowing, 0.1, "stopping distance");
        assert!(end.asleep);
    }
}

#[test]
fn a_ball_that_is_struck_hard_within_a_tick_does_not_pass_a_thin_wall() {
    for (wall, continuous) in [(block(0.02, 10, 10), false), (block(0.02, 10, 10).dynamic().mass(n(1e5)), true)] {
        for distance in [1.0, 1.7, 2.6] {
            let struck = ball(0.1).mass(n(1)).at(v(-distance, 0, 0)).restitution(n(1)).continuous(continuous).layers(3);
            // The hammer meets only the ball.
            let hammer = ball(0.1).mass(n(100)).at(v(-distance - 0.6, 0, 0)).velocity(v(190, 0, 0)).mask(2);
            let mut world = weightless([struck, hammer, wall.clone()]);
            world.run(1).remove(id(2)).unwrap();
            let furthest = world.body(IT).position.x.max(highest(&world.track(10), |ball| ball.position.x));
            at_most(furthest, 0, &format!("x of a ball struck {distance} m from the wall"));
        }
    }
}
