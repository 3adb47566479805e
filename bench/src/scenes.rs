//! The benchmark scenes, as lists of objects that either engine can load.

use lockjoint_sim::{Edit, Fx, Joint, Object, ObjectId, Property, Quat, Rng, Settings, Shape, Vec3, World, fx, vec3};

pub type Builder = fn() -> Scene;

pub const ALL: [(&str, Builder); 5] =
    [("chains", chains), ("pile", pile), ("pyramid", pyramid), ("arena", arena), ("sleepy", sleepy)];

pub struct Scene {
    pub settings: Settings,
    /// In id order, from 1.
    pub objects: Vec<(ObjectId, Object)>,
    /// New velocities, in order of tick.
    pub kicks: Vec<(u64, ObjectId, Vec3)>,
    rng: Rng,
}

impl Scene {
    /// A floor, with sleep turned off.
    fn new() -> Self {
        let settings = Settings::default().sleep(false);
        let mut scene = Self { settings, objects: Vec::new(), kicks: Vec::new(), rng: Rng::new(1) };
        scene.add(Object::new(Shape::cuboid(vec3!(400, 2, 400))).at(vec3!(0, -1, 0)));
        scene
    }

    fn add(&mut self, object: Object) -> ObjectId {
        let id = ObjectId::new(self.objects.len() as u64 + 1);
        self.objects.push((id, object));
        id
    }

    /// A random vector with each component within ±`reach`'s.
    fn jitter(&mut self, reach: Vec3) -> Vec3 {
        reach.map(|part| self.rng.between(-part, part))
    }

    /// Copies of the whole scene, side by side and too far apart to meet.
    pub fn times(&self, copies: i32) -> Self {
        let mut all = Self { objects: Vec::new(), kicks: Vec::new(), ..Self::new() };
        all.settings = self.settings;
        for copy in 0..copies {
            let before = all.objects.len() as u64;
            let renumbered = |id: ObjectId| ObjectId::new(before + id.get());
            for (_, object) in &self.objects {
                let mut object = object.clone().at(object.position + cell(500 * copy, 0, 0));
                object.joint.iter_mut().for_each(|joint| joint.to = joint.to.map(renumbered));
                all.add(object);
            }
            all.kicks.extend(self.kicks.iter().map(|&(tick, id, velocity)| (tick, renumbered(id), velocity)));
        }
        all.kicks.sort_by_key(|&(tick, ..)| tick);
        all
    }

    pub fn world(&self) -> World {
        let mut world = World::with_settings(self.settings).expect("the settings are in range");
        world.apply(&Edit::Insert(self.objects.clone())).expect("the objects are in range");
        world
    }

    pub fn events(&self) -> Vec<(u64, Edit)> {
        self.kicks.iter().map(|&(tick, id, velocity)| (tick, Edit::Set(id, Property::Velocity(velocity)))).collect()
    }
}

fn cell(x: i32, y: i32, z: i32) -> Vec3 {
    Vec3::new(x.into(), y.into(), z.into())
}

fn body(shape: Shape, position: Vec3) -> Object {
    Object::new(shape).at(position).dynamic()
}

/// A box, a sphere and a capsule in turn, each half a metre long.
fn mixed(index: i32) -> Shape {
    match index % 3 {
        0 => Shape::cuboid(Vec3::splat(fx!(0.5))),
        1 => Shape::sphere(fx!(0.25)),
        _ => Shape::capsule(fx!(0.125), fx!(0.5)),
    }
}

/// 100 chains of 10 links, each pinned to the world and let go level.
fn chains() -> Scene {
    let mut scene = Scene::new();
    for chain in 0..100 {
        let mut previous = None;
        for link in 0..10 {
            let mut joint = Joint::ball().anchor(vec3!(0, -0.25, 0));
            joint.to = previous;
            let position = vec3!(0.25, 10, -50) + cell(link, 0, 2 * chain) / 2;
            let link = body(Shape::capsule(fx!(0.05), fx!(0.5)), position).rotated(Quat::from_euler(vec3!(0, 0, -90)));
            previous = Some(scene.add(link.collide(false).joint(joint)));
        }
    }
    scene
}

/// 1,000 mixed bodies dropped into a pit.
fn pile() -> Scene {
    let mut scene = Scene::new();
    for side in [fx!(-4.5), fx!(4.5)] {
        scene.add(Object::new(Shape::cuboid(vec3!(1, 12, 10))).at(vec3!(0, 6, 0) + Vec3::X * side));
        scene.add(Object::new(Shape::cuboid(vec3!(10, 12, 1))).at(vec3!(0, 6, 0) + Vec3::Z * side));
    }
    for i in 0..1000 {
        let place = vec3!(-3.375, 0.5, -3.375) + cell(i % 10, i / 100, i / 10 % 10) * fx!(0.75);
        let position = place + scene.jitter(vec3!(0.1, 0, 0.1));
        scene.add(body(mixed(i), position));
    }
    scene
}

/// 210 boxes in 20 rows.
fn pyramid() -> Scene {
    let mut scene = Scene::new();
    for row in 0..20 {
        for i in 0..20 - row {
            let position = vec3!(-9.5, 0.5, 0) + cell(2 * i + row, 2 * row, 0) / 2;
            scene.add(body(Shape::cuboid(vec3!(1, 1, 1)), position));
        }
    }
    scene
}

/// 200 bodies, 88 of them in ragdolls, among 1,000 blocks. Each gets a new velocity once a second.
fn arena() -> Scene {
    let mut scene = Scene::new();
    for i in 0..1000 {
        let height = scene.rng.between(fx!(0.2), fx!(1));
        let position = cell(i % 40 * 2 - 39, 0, i / 40 * 2 - 24) + Vec3::Y * (height / 2);
        scene.add(Object::new(Shape::cuboid(Vec3::new(Fx::ONE, height, Fx::ONE))).at(position));
    }
    let first_mover = scene.objects.len();
    for i in 0..8 {
        let origin = vec3!(-9, 1.5, 8) + vec3!(2.5, 0, 0) * i + scene.jitter(vec3!(0.3, 0, 0.6));
        ragdoll(&mut scene, origin);
    }
    for i in 0..112 {
        let position = vec3!(-8.5, 3, -5) + cell(i % 14, 0, i / 14) * fx!(1.3) + scene.jitter(vec3!(0.3, 1, 0.3));
        scene.add(body(mixed(i), position));
    }
    for tick in 60..480 {
        for mover in (first_mover + tick % 60..scene.objects.len()).step_by(60) {
            let velocity = vec3!(0, 1.5, 0) + scene.jitter(vec3!(3, 1.5, 3));
            scene.kicks.push((tick as u64, scene.objects[mover].0, velocity));
        }
    }
    scene
}

fn ragdoll(scene: &mut Scene, origin: Vec3) {
    let cone = |swing: i32| Joint::ball().swing(swing.into()).limits(fx!(-30), fx!(30));
    let hinge = |min: i32, max: i32| Joint::hinge().axis(Vec3::X).limits(min.into(), max.into());
    let pelvis = scene.add(body(Shape::cuboid(vec3!(0.32, 0.2, 0.2)), origin + Vec3::Y));
    let mut part = |shape, x: Fx, y: Fx, pivot_y: Fx, joint: Joint| {
        let position = origin + Vec3::new(x, y, Fx::ZERO);
        scene.add(body(shape, position).joint(joint.anchor(Vec3::Y * (pivot_y - y))))
    };
    let chest = part(Shape::cuboid(vec3!(0.36, 0.4, 0.2)), Fx::ZERO, fx!(1.32), fx!(1.11), cone(30).to(pelvis));
    part(Shape::sphere(fx!(0.11)), Fx::ZERO, fx!(1.66), fx!(1.54), cone(35).to(chest));
    for side in [-1, 1] {
        let (bone, x) = (Shape::capsule(fx!(0.05), fx!(0.3)), fx!(0.26) * side);
        let arm = part(bone.clone(), x, fx!(1.35), fx!(1.5), cone(70).to(chest));
        part(bone, x, fx!(1.05), fx!(1.2), hinge(-130, 0).to(arm));
        let x = fx!(0.1) * side;
        let thigh = part(Shape::capsule(fx!(0.07), fx!(0.44)), x, fx!(0.67), fx!(0.89), cone(50).to(pelvis));
        part(Shape::capsule(fx!(0.06), fx!(0.44)), x, fx!(0.23), fx!(0.45), hinge(0, 130).to(thigh));
    }
}

fn sleepy() -> Scene {
    sleepers(10_000)
}

/// Up to 100,000 boxes that fall asleep, and 100 bodies that may not.
pub fn sleepers(count: i32) -> Scene {
    let side = count.isqrt();
    let mut scene = Scene::new();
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

/// 500 hulls of up to 16 corners, dropped on the middle of 100,000 triangles of hills.
pub fn level() -> Scene {
    const CELLS: [u32; 2] = [250, 200];
    let mut scene = Scene { objects: Vec::new(), ..Scene::new() };
    let (columns, wave) = (CELLS[0] + 1, |along: Fx, length: i32| (along / length).sin_cos().0);
    let vertices: Vec<_> = (0..columns * (CELLS[1] + 1))
        .map(|at| cell((at % columns) as i32 - 125, 0, (at / columns) as i32 - 100))
        .map(|at| at + Vec3::Y * (wave(at.x, 5) + wave(at.z, 7)) + scene.jitter(vec3!(0.2, 0.05, 0.2)))
        .collect();
    let cells = (0..columns * CELLS[1]).filter(|at| at % columns != CELLS[0]);
    let triangles = cells.flat_map(|at| [[at, at + columns, at + 1], [at + 1, at + columns, at + columns + 1]]);
    scene.add(Object::new(Shape::mesh(vertices, triangles.collect::<Vec<_>>()).expect("the mesh is sound")));
    for i in 0..500 {
        let points = [(); 16].map(|()| scene.jitter(Vec3::splat(Fx::ONE)).normalize().unwrap_or(Vec3::Y) * fx!(0.6));
        let position = vec3!(-24, 4, -19) + cell(i % 25, 0, i / 25) * 2 + scene.jitter(vec3!(0.3, 1, 0.3));
        scene.add(body(Shape::hull(&points).expect("the points have volume"), position));
    }
    scene
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_copy_of_a_scene_moves_as_the_original_does() {
        for scene in [chains(), arena()] {
            let tripled = scene.times(3);
            let (mut world, events) = (tripled.world(), tripled.events());
            for tick in 0..90 {
                events.iter().filter(|event| event.0 == tick).for_each(|(_, edit)| _ = world.apply(edit).unwrap());
                world.step();
            }
            let velocities: Vec<_> = world.objects().map(|object| object.velocity()).collect();
            let (first, last) = (&velocities[..scene.objects.len()], &velocities[2 * scene.objects.len()..]);
            assert!(first == last && first.iter().any(|&velocity| velocity != Vec3::ZERO));
        }
    }
}
