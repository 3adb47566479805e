//! Scenes on meshes and heightfields.

use lockjoint_sim::{Character, Controls, Fx, Joint, Motor, Object, ObjectId, Shape, Vec3, Vehicle, Wheel, fx, vec3};

use super::{Event, Scene, body, cell};
use crate::ragdoll::ragdoll;

fn sin(radians: Fx) -> Fx {
    radians.sin_cos().0
}

fn cos(radians: Fx) -> Fx {
    radians.sin_cos().1
}

/// Metre squares around the origin, two triangles each. `place` moves each corner off the flat.
fn grid_mesh([across, down]: [u32; 2], place: impl FnMut(Vec3) -> Vec3) -> Object {
    let columns = across + 1;
    let flat = |at: u32| cell((at % columns) as i32 - across as i32 / 2, 0, (at / columns) as i32 - down as i32 / 2);
    let vertices: Vec<_> = (0..columns * (down + 1)).map(flat).map(place).collect();
    let cells = (0..columns * down).filter(|at| at % columns != across);
    let triangles = cells.flat_map(|at| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]);
    Object::new(Shape::mesh(vertices, triangles.collect::<Vec<_>>()).expect("the mesh is sound"))
}

/// Characters that walk side by side over a rolling mesh of 18,432 triangles.
pub fn walkers(count: i32) -> Scene {
    let (mut scene, height) = (Scene::empty(), |at: Vec3| sin(at.x / fx!(2.5)) * cos(at.z / 3) / 2);
    scene.add(grid_mesh([96, 96], |at| at + Vec3::Y * height(at)));
    let walker = Character::capsule(fx!(0.3), fx!(1.8)).character(Character::new());
    for at in (0..count).map(|i| cell(i % 10 * 3 - 40, 1, i / 10 * 3 - 40)) {
        scene.add(walker.clone().at(at + Vec3::Y * height(at)).controls(Controls::default().walk(vec3!(3, 0, 2))));
    }
    scene
}

/// Four ragdolls fall on a mesh of 8,192 triangles every half second, and are removed after five. They may sleep.
pub fn rain() -> Scene {
    let mut scene = Scene::empty();
    scene.settings.sleep = true;
    let height = |at: Vec3| sin(at.x / fx!(2.5)) * cos(at.z / 3) + at.dot(at) * fx!(0.004);
    scene.add(grid_mesh([64, 64], |at| at + Vec3::Y * height(at)));
    for tick in (0..420).step_by(30) {
        for i in 0..4 {
            let throw = scene.jitter(vec3!(2, 0, 2));
            let origin = cell(i % 2 * 6 - 3, 5, i / 2 * 6 - 3) + scene.jitter(vec3!(2, 0, 2));
            let parts = ragdoll(scene.ids + 1, origin);
            parts.iter().rev().for_each(|&(id, _)| scene.schedule(tick + 300, id, Event::Remove));
            for (_, part) in parts {
                let id = scene.next_id();
                scene.schedule(tick, id, Event::Spawn(Box::new(part.velocity(throw))));
            }
        }
    }
    scene
}

/// A heightfield of 129 × 129, 192 m a side.
fn hills() -> Object {
    let height = |x: Fx, z: Fx| sin(x / 4) * cos(z / 5) / 2 + sin(x * fx!(1.3) + z * fx!(0.9)) * fx!(0.06);
    let heights: Vec<_> = (0..129 * 129).map(|at: i32| height((at % 129).into(), (at / 129).into())).collect();
    Object::new(Shape::heightfield(heights, 129, [fx!(192); 2]).expect("the heights fill the grid"))
}

/// 100 vehicles that speed up round a bend over those hills.
pub fn fleet() -> Scene {
    let mut scene = Scene::empty();
    scene.add(hills().friction(Fx::ONE));
    let wheel = |(side, end)| Wheel::default().at(cell(side, -1, end).scale(vec3!(0.8, 0.4, 1.3))).steers(end > 0);
    let vehicle = Vehicle::new([(1, 1), (-1, 1), (1, -1), (-1, -1)].map(|corner| wheel(corner).driven(true)));
    for i in 0..100 {
        let chassis =
            body(Shape::cuboid(vec3!(1.6, 0.4, 3.8)), cell(i % 10 * 13 - 70, 0, i / 10 * 13 - 75) + vec3!(0, 1.4, 0));
        let controls = Controls::default().torque(fx!(200)).steer(fx!(4));
        scene.add(chassis.mass(fx!(1200)).vehicle(vehicle.clone()).controls(controls));
    }
    scene
}

/// 16 jointed cars that weave over them.
pub fn cars() -> Scene {
    let mut scene = Scene::empty();
    scene.add(hills());
    for i in 0..16 {
        let knuckles = car(&mut scene, cell(i % 4 * 14 - 21, 0, i / 4 * 14 - 45));
        for tick in (60..480).step_by(60) {
            let degrees = scene.rng.between(fx!(-10), fx!(10));
            knuckles.iter().for_each(|&id| scene.schedule(tick, id, Event::MotorTarget(degrees)));
        }
    }
    scene
}

/// 11 bodies and 14 joints: sprung sliders, steering at the front, and drive at the back. Returns the steering knuckles.
fn car(scene: &mut Scene, origin: Vec3) -> Vec<ObjectId> {
    let chassis = body(Shape::cuboid(vec3!(1.6, 0.5, 3.6)), origin + vec3!(0, 1.5, 0));
    let chassis = scene.add(chassis.mass(fx!(800)).layers(4).mask(5));
    let mut knuckles = Vec::new();
    for (side, end) in [(1, 1), (-1, 1), (1, -1), (-1, -1)] {
        let corner = cell(side, 0, end).scale(vec3!(1.05, 0, 1.3));
        let position = origin + corner + vec3!(0, 1.05, 0);
        let carrier =
            |joint| body(Shape::cuboid(Vec3::splat(fx!(0.5))), position).mass(fx!(40)).collide(false).joint(joint);

        let spring = Joint::spring().to(chassis).to_anchor(corner + vec3!(0, 0.25, 0)).collide(false);
        let spring = spring.length(fx!(0.8)).stiffness(fx!(25000)).damping(fx!(2000));
        let slider = Joint::slider().to(chassis).limits(fx!(-0.15), fx!(0.2));
        let hub = scene.add(carrier(slider).named_joint("spring", spring));

        let axle = Joint::hinge().axis(Vec3::X);
        let axle = if end > 0 {
            let steering = Joint::hinge().to(hub).limits(fx!(-35), fx!(35));
            let knuckle = scene.add(carrier(steering.force(fx!(3000)).motor(Motor::target(Fx::ZERO))));
            knuckles.push(knuckle);
            axle.to(knuckle)
        } else {
            axle.to(hub).force(fx!(600)).motor(Motor::speed(fx!(1000)))
        };
        let wheel = body(Shape::sphere(fx!(0.4)), position).mass(fx!(30)).friction(fx!(1.5));
        scene.add(wheel.layers(2).mask(1).joint(axle));
    }
    knuckles
}

/// 500 hulls of up to 16 corners, dropped on the middle of 100,000 triangles of hills.
pub fn level() -> Scene {
    let mut scene = Scene::empty();
    let hills = grid_mesh([250, 200], |at| {
        at + Vec3::Y * (sin(at.x / 5) + sin(at.z / 7)) + scene.jitter(vec3!(0.2, 0.05, 0.2))
    });
    scene.add(hills);
    for i in 0..500 {
        let points = [(); 16].map(|()| scene.jitter(Vec3::splat(Fx::ONE)).normalize().unwrap_or(Vec3::Y) * fx!(0.6));
        let position = vec3!(-24, 4, -19) + cell(i % 25, 0, i / 25) * 2 + scene.jitter(vec3!(0.3, 1, 0.3));
        scene.add(body(Shape::hull(&points).expect("the points have volume"), position));
    }
    scene
}
