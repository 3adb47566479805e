//! Objects and scenes that several subjects use.

use lockjoint_sim::{Edit, Joint, Motor, Object, ObjectId, Rng, Vec3, World, fx, vec3};

use crate::support::*;

/// A door 1 m wide, hinged on its left edge at the origin, and swinging at `spin` degrees a second.
pub fn door(spin: f64, hinge: Joint) -> Object {
    let moving = block(1, 2, 0.05).angular_velocity(v(0, spin, 0)).velocity(v(0, 0, -spin.to_radians() / 2.0));
    moving.at(v(0.5, 0, 0)).mass(n(20)).joint(hinge.anchor(v(-0.5, 0, 0)))
}

/// Its moment of inertia about the hinge is 10/6 kg·m².
pub fn wheel(hinge: Joint) -> Object {
    block(1, 0.2, 1).mass(n(10)).joint(hinge)
}

/// A bob of radius 5 cm on a 1 m arm, let go at `degrees` from straight down.
pub fn pendulum(degrees: f64) -> Object {
    let position = v(degrees.to_radians().sin(), -degrees.to_radians().cos(), 0);
    ball(0.05).at(position).mass(n(1)).joint(Joint::ball().anchor(-position))
}

/// Ties `joint` to the object before `own`, or to the world if `own` is the `first`.
pub fn to_previous(joint: Joint, own: u32, first: u32) -> Joint {
    if own == first { joint } else { joint.to(id(u64::from(own) - 1)) }
}

/// Half-metre links of 1 kg along +X, for the ids from `first` on. The first is pinned to the world at `start`.
pub fn chain(first: u32, start: Vec3, links: u32) -> impl Iterator<Item = Object> {
    (0..links).map(move |i| {
        let joint = to_previous(Joint::ball().anchor(v(0, -0.25, 0)), first + i, first);
        let link = capsule(0.05, 0.5).at(start + v(0.25 + f64::from(i) / 2.0, 0, 0)).rotated(turn(0, 0, -90));
        link.mass(n(1)).collide(false).joint(joint)
    })
}

/// Metre cubes, and the ground after them. The top cube is first.
pub fn pyramid(rows: u32) -> impl Iterator<Item = Object> {
    let place = move |row: u32, i: u32| v(f64::from(i) - f64::from(row) / 2.0, f64::from(rows - row) - 0.5, 0);
    (0..rows).flat_map(move |row| (0..=row).map(move |i| cube(1).at(place(row, i)))).chain([ground()])
}

/// Boxes, balls and capsules half a metre long, in layers of nine above the origin.
pub fn heap(count: u32) -> impl Iterator<Item = Object> {
    let mut rng = Rng::new(1);
    (0..count).map(move |i| {
        let place = v(i % 3, i / 9 + 1, i / 3 % 3).map(|part| part * fx!(0.6) + rng.between(fx!(-0.04), fx!(0.04)));
        [cube(0.5), ball(0.25), capsule(0.125, 0.5)][(i + i / 3) as usize % 3].clone().at(place)
    })
}

/// Eleven parts, for the ids from `first` on, standing on `feet`.
pub fn ragdoll(first: u64, feet: Vec3) -> Vec<Object> {
    let cone = |swing: i32| Joint::ball().swing(n(swing)).limits(n(-30), n(30));
    let bend = |min: i32, max: i32| Joint::hinge().axis(Vec3::X).limits(n(min), n(max));
    let part = |object: Object, x: f64, y: f64, joint: Joint, to: u64, pivot: f64| {
        object.at(feet + v(x, y, 0)).joint(joint.to(id(first + to)).anchor(v(0, pivot - y, 0)))
    };
    let mut parts = vec![
        block(0.32, 0.2, 0.2).dynamic().at(feet + Vec3::Y),
        part(block(0.36, 0.4, 0.2), 0.0, 1.32, cone(30), 0, 1.11),
        part(ball(0.11), 0.0, 1.66, cone(35), 1, 1.54),
    ];
    for (side, arm) in [(-1.0, 3), (1.0, 7)] {
        parts.extend([
            part(capsule(0.05, 0.3), side * 0.26, 1.35, cone(70), 1, 1.5),
            part(capsule(0.05, 0.3), side * 0.26, 1.05, bend(-130, 0), arm, 1.2),
            part(capsule(0.07, 0.44), side * 0.1, 0.67, cone(50), 0, 0.89),
            part(capsule(0.06, 0.44), side * 0.1, 0.23, bend(0, 130), arm + 2, 0.45),
        ]);
    }
    parts
}

pub const ROTOR: ObjectId = id(1);
pub const LIFT: ObjectId = id(2);
pub const LAMP: ObjectId = id(4);

/// Every kind of joint, and a heap that collides.
pub fn playground() -> World {
    let jointed = [
        block(2, 0.2, 0.2).at(v(5, 2, 0)).joint(Joint::hinge().axis(Vec3::Z).motor(Motor::speed(n(90)))),
        block(1, 0.2, 1).at(v(5, 2, 4)).joint(Joint::slider().limits(n(-1), n(1))),
        cube(0.3).at(v(5, 2.25, 4)).joint(Joint::weld().to(LIFT)),
        ball(0.2).at(v(-4, 4, 4)).velocity(v(2, 0, 1)).named("lamp").joint(Joint::rope().length(n(2))),
        ball(0.2).at(v(-4, 4, -4)).mass(n(2)).data("score", 3).joint(Joint::spring().to_anchor(v(-4, 5, -4))),
    ];
    world(jointed.into_iter().chain(chain(6, v(-8, 5, 0), 5)).chain(heap(27)).chain([ground()]))
}

/// Runs the playground up to `tick`, with its two events.
pub fn play_until(world: &mut World, tick: u64) -> &mut World {
    while world.tick() < tick {
        let event = match world.tick() {
            150 => Edit::Impulse(id(15), vec3!(90, 120, 30), None),
            200 => Edit::SetMotor(ROTOR.into(), Some(Motor::speed(n(-45)))),
            _ => Edit::Batch(Vec::new()),
        };
        world.apply(&event).unwrap();
        world.step();
    }
    world
}
