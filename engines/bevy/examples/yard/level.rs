//! The yard, with no renderer's types in it. Every machine spawns it, and only the host's is baked.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use lockjoint_bevy::prelude::*;

/// What an entity looks like: its mesh and its hue.
#[derive(Component)]
pub struct Look(pub Mesh, pub f32);

fn solid(shape: impl Into<Mesh> + Into<Collider> + Copy, at: [f32; 3], hue: f32) -> impl Bundle {
    (Look(shape.into(), hue), Into::<Collider>::into(shape), Transform::from_translation(at.into()))
}

pub fn spawn(mut commands: Commands) {
    commands.spawn((solid(Cuboid::new(26.0, 1.0, 20.0), [0.0, -0.5, 0.0], 110.0), Friction(0.9)));
    for side in [-1.0, 1.0] {
        commands.spawn(solid(Cuboid::new(0.5, 1.6, 20.0), [13.0 * side, 0.8, 0.0], 30.0));
        commands.spawn(solid(Cuboid::new(26.0, 1.6, 0.5), [0.0, 0.8, 10.0 * side], 30.0));
        let gate = solid(Cuboid::new(2.4, 1.4, 0.1), [1.25 * side, 0.8, -5.0], 50.0);
        let gate = commands.spawn((gate, RigidBody::Dynamic, Mass(8.0))).id();
        let hinge = RevoluteJoint::to_world(gate).with_local_anchor2(Vec3::X * 1.2 * side).with_hinge_axis(Vec3::Y);
        commands.spawn(hinge.with_angle_limits(-1.7, 1.7).with_motor_target(0.0, 10.0));
    }
    commands.spawn((Name::new("goal"), solid(Cuboid::new(5.0, 0.1, 2.5), [0.0, 0.05, -8.3], 300.0), Sensor));
    let ball = (Name::new("ball"), RigidBody::Dynamic, Mass(10.0), Restitution(0.5), AngularDamping(0.5));
    commands.spawn((ball, solid(Sphere::new(0.7), [0.0, 3.0, 2.0], 10.0)));

    // A chain that is let go level, and swings into a stack of crates.
    let mut last = None;
    for link in 0..6 {
        let at = [-8.0, 5.6, -2.0 + 0.4 + 0.8 * link as f32];
        let (radius, mass) = if link < 5 { (0.15, 4.0) } else { (0.6, 120.0) };
        let body = commands.spawn((solid(Sphere::new(radius), at, 220.0), RigidBody::Dynamic, Mass(mass))).id();
        let joint = last.replace(body).map_or(SphericalJoint::to_world(body), |last| SphericalJoint::new(last, body));
        commands.spawn(joint.with_local_anchor2(Vec3::Z * -0.4));
    }
    for at in [[-8.6, 0.5, -4.0], [-7.4, 0.5, -4.0], [-8.0, 1.5, -4.0], [-8.0, 2.5, -4.0]] {
        commands.spawn((solid(Cuboid::from_length(1.0), at, 35.0), RigidBody::Dynamic, Mass(20.0)));
    }

    let car = (Name::new("car"), RigidBody::Dynamic, Mass(1200.0), CenterOfMass(Vec3::Y * -0.3));
    let mut car = commands.spawn((car, solid(Cuboid::new(1.8, 0.6, 3.8), [7.0, 1.0, 2.0], 200.0)));
    car.with_child(solid(Cuboid::new(1.6, 0.5, 1.8), [0.0, 0.55, -0.3], 190.0));
    for (x, z) in [(-1.0, 1.3), (1.0, 1.3), (-1.0, -1.3), (1.0, -1.3)] {
        let wheel = VehicleWheel { radius: 0.4, driven: true, steers: z > 0.0, ..default() };
        let at = Transform::from_xyz(x, -0.5, z).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
        car.with_child((wheel, at, Look(Cylinder::new(0.4, 0.3).into(), 260.0)));
    }
}
