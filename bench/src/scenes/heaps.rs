//! Scenes of loose bodies, with no joints.

use lockjoint_sim::{Fx, Object, Pose, Quat, Shape, Vec3, fx, vec3};

use super::{Event, Scene, body, cell, mixed};

/// A floor, and four walls around a square of this width.
fn pit(width: i32, height: i32) -> Scene {
    let mut scene = Scene::floor();
    let (reach, middle) = (Fx::from(width + 1) / 2, cell(0, height, 0) / 2);
    for side in [-reach, reach] {
        scene.add(Object::new(Shape::cuboid(cell(1, height, width + 2))).at(middle + Vec3::X * side));
        scene.add(Object::new(Shape::cuboid(cell(width + 2, height, 1))).at(middle + Vec3::Z * side));
    }
    scene
}

/// 1,000 mixed bodies dropped into a pit.
pub fn pile() -> Scene {
    let mut scene = pit(8, 12);
    for i in 0..1000 {
        let place = vec3!(-3.375, 0.5, -3.375) + cell(i % 10, i / 100, i / 10 % 10) * fx!(0.75);
        let position = place + scene.jitter(vec3!(0.1, 0, 0.1));
        scene.add(body(mixed(i), position));
    }
    scene
}

/// 210 boxes in 20 rows.
pub fn pyramid() -> Scene {
    let mut scene = Scene::floor();
    for row in 0..20 {
        for i in 0..20 - row {
            let position = vec3!(-9.5, 0.5, 0) + cell(2 * i + row, 2 * row, 0) / 2;
            scene.add(body(Shape::cuboid(vec3!(1, 1, 1)), position));
        }
    }
    scene
}

pub fn sleepy() -> Scene {
    sleepers(10_000)
}

/// Up to 100,000 boxes that fall asleep, and 100 bodies that may not.
pub fn sleepers(count: i32) -> Scene {
    let side = count.isqrt();
    let mut scene = Scene::floor();
    scene.settings.sleep = true;
    for i in 0..count {
        scene.add(body(
            Shape::cuboid(Vec3::splat(fx!(0.5))),
            vec3!(0, 0.25, 0) + cell(i % side - side / 2, 0, i / side - side / 2),
        ));
    }
    for i in 0..100 {
        let position = vec3!(170, 2, 0) + cell(i % 10, 0, i / 10) * fx!(1.5) + scene.jitter(Vec3::Y);
        scene.add(body(mixed(i), position).can_sleep(false));
    }
    scene
}

/// 400 rocks of 32 corners, of four kinds, dropped into a pit.
pub fn hulls() -> Scene {
    let mut scene = pit(8, 10);
    let rocks =
        [(); 4].map(|()| Shape::hull(&[(); 32].map(|()| scene.direction() / 2)).expect("the points have volume"));
    for i in 0..400 {
        let place = vec3!(0, 0.6, 0) + cell(i % 7 - 3, i / 49, i / 7 % 7 - 3) * fx!(1.1);
        let position = place + scene.jitter(vec3!(0.04, 0, 0.04));
        let rotation = Quat::from_euler(scene.jitter(Vec3::splat(fx!(180))));
        scene.add(body(rocks[i as usize % 4].clone(), position).rotated(rotation));
    }
    scene
}

/// 512 cubes in a kinematic drum of 24 staves and 4 paddles, between two fixed walls.
pub fn washer() -> Scene {
    let around = |size: Vec3, radius: Fx, degrees: i32| {
        let turn = Quat::from_axis_angle(Vec3::Z, degrees.into());
        (Shape::cuboid(size), Pose::new(turn.rotate(Vec3::X * radius), turn))
    };
    let staves = (0..24).map(|i| around(vec3!(0.6, 1.4, 5), fx!(4.8), i * 15));
    let paddles = (0..4).map(|i| around(vec3!(0.9, 0.4, 5), fx!(4.1), i * 90));
    let drum = Shape::compound(staves.chain(paddles)).expect("the parts are convex");

    let mut scene = Scene::floor();
    scene.add(Object::new(drum).at(vec3!(0, 6, 0)).kinematic().angular_velocity(vec3!(0, 0, 25)));
    for z in [-3, 3] {
        scene.add(Object::new(Shape::cuboid(vec3!(12, 12, 1))).at(cell(0, 6, z)));
    }
    for i in 0..512 {
        let position = vec3!(0, 6, 0) + (cell(i % 8, i / 64, i / 8 % 8) - Vec3::splat(fx!(3.5))) * fx!(0.55);
        scene.add(body(Shape::cuboid(Vec3::splat(fx!(0.4))), position));
    }
    scene
}

/// 500 crates that lie in a block until, at tick 200, each is thrown outward at 20 to 100 m/s.
pub fn blast() -> Scene {
    let mut scene = Scene::floor();
    for i in 0..500 {
        let position = (cell(i % 10, i / 100, i / 10 % 10) + vec3!(-4.5, 0.5, -4.5)).scale(vec3!(0.52, 0.5, 0.52));
        let id = scene.add(body(Shape::cuboid(Vec3::splat(fx!(0.5))), position));
        let speed = scene.rng.between(fx!(20), fx!(100));
        scene.schedule(200, id, Event::Velocity(position * (speed / position.length())));
    }
    scene
}
