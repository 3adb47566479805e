//! Scenes of chains and ragdolls on flat ground, and a net.

use lockjoint_sim::{Fx, Joint, Object, ObjectId, Quat, Shape, Vec3, fx, vec3};

use super::{Event, Scene, body, cell, mixed};
use crate::ragdoll::ragdoll;

/// Half-metre links, let go level and pinned to the world at `start`. They lie along +X, turned by `heading` degrees.
fn chain(scene: &mut Scene, start: Vec3, heading: i32, links: i32, radius: Fx, collide: bool) {
    let (rotation, mut previous) = (Quat::from_euler(cell(0, heading, -90)), None);
    for link in 0..links {
        let mut joint = Joint::ball().anchor(vec3!(0, -0.25, 0));
        joint.to = previous;
        let position = start + rotation.rotate(cell(0, 2 * link + 1, 0) / 4);
        let link = body(Shape::capsule(radius, fx!(0.5)), position).rotated(rotation);
        previous = Some(scene.add(link.collide(collide).joint(joint)));
    }
}

/// 100 chains of 10 links, which do not collide.
pub fn chains() -> Scene {
    let mut scene = Scene::floor();
    (0..100).for_each(|i| chain(&mut scene, cell(0, 10, i - 50), 0, 10, fx!(0.05), false));
    scene
}

/// 24 chains of 20 links that hang from a ring and swing into each other, with their ends on the ground.
pub fn tangle() -> Scene {
    let mut scene = Scene::floor();
    for i in 0..24 {
        let on_ring = Quat::from_axis_angle(Vec3::Y, (i * 15).into()).rotate(Vec3::X);
        chain(&mut scene, on_ring + vec3!(0, 6, 0) + vec3!(0, 0.3, 0) * (i % 3), i * 15, 20, fx!(0.08), true);
    }
    scene
}

/// A grid of balls that do not collide, each tied to those above and beside it. A gust sets it swinging.
pub fn net() -> Scene {
    const SIDE: i32 = 16;
    let id = |column: i32, row: i32| ObjectId::new((column * SIDE + row + 1) as u64);
    let mut scene = Scene::empty();
    for column in 0..SIDE {
        for row in 0..SIDE {
            let mut knot = Object::new(Shape::sphere(fx!(0.4))).at(cell(column, -row, 0)).layers(2).mask(1);
            if row > 0 {
                let wind = (Fx::ONE + (Fx::from(column) / 5).sin_cos().0) * (2 * row) / SIDE;
                let up = Joint::ball().to(id(column, row - 1)).anchor(vec3!(0, 0.5, 0));
                knot = knot.dynamic().velocity(Vec3::Z * wind).named_joint("up", up);
            }
            if row > 0 && column > 0 {
                knot = knot.named_joint("left", Joint::ball().to(id(column - 1, row)).anchor(vec3!(-0.5, 0, 0)));
            }
            scene.add(knot);
        }
    }
    scene
}

/// 200 bodies, 88 of them in ragdolls, among 1,000 blocks. Each gets a new velocity once a second.
pub fn arena() -> Scene {
    let mut scene = Scene::floor();
    for i in 0..1000 {
        let height = scene.rng.between(fx!(0.2), fx!(1));
        let position = cell(i % 40 * 2 - 39, 0, i / 40 * 2 - 24) + Vec3::Y * (height / 2);
        scene.add(Object::new(Shape::cuboid(Vec3::new(Fx::ONE, height, Fx::ONE))).at(position));
    }
    let first_mover = scene.objects.len();
    for i in 0..8 {
        let origin = vec3!(-9, 1.5, 8) + vec3!(2.5, 0, 0) * i + scene.jitter(vec3!(0.3, 0, 0.6));
        for (_, part) in ragdoll(scene.ids + 1, origin) {
            scene.add(part);
        }
    }
    for i in 0..112 {
        let position = vec3!(-8.5, 3, -5) + cell(i % 14, 0, i / 14) * fx!(1.3) + scene.jitter(vec3!(0.3, 1, 0.3));
        scene.add(body(mixed(i), position));
    }
    for tick in 60..480 {
        for mover in (first_mover + tick % 60..scene.objects.len()).step_by(60) {
            let velocity = vec3!(0, 1.5, 0) + scene.jitter(vec3!(3, 1.5, 3));
            scene.schedule(tick as u64, scene.objects[mover].0, Event::Velocity(velocity));
        }
    }
    scene
}
