//! Every query against every shape, and what else reads geometry: mass, drawing, scene files and a character.

use std::collections::BTreeSet;

use lockjoint_sim::scene::{Scene, shape_to_json, to_json};
use lockjoint_sim::{
    Character, Drawing, Filter, Fx, Hit, Intent, Object, ObjectId, Pose, Quat, Rng, Shape, Vec3, World, fx, vec3,
};

use crate::in_repository;
use crate::probe::{Probe, any_rotation, vector_within};

/// Far enough out that a float would show.
const ORIGIN: Vec3 = vec3!(1000000, -2000, 30);

/// A query, the type of the shape that it was given, if any, and the type of one that it found.
pub type Finding = (&'static str, Option<String>, String);

/// The `type` that a scene file gives a shape.
pub fn type_of(shape: &Shape) -> String {
    let written: serde_json::Value = serde_json::from_str(&shape_to_json(shape)).unwrap();
    written["type"].as_str().unwrap().into()
}

fn shapes(rng: &mut Rng) -> [Shape; 8] {
    let rock = Shape::hull(&[0; 40].map(|_| vector_within(rng, fx!(0.8)))).unwrap();
    let (bar, drum) = (Shape::cuboid(vec3!(1.5, 0.5, 0.8)), Shape::cylinder(fx!(0.5), fx!(1.2)));
    let parts =
        [&rock, &bar, &drum].map(|part| (part.clone(), Pose::new(vector_within(rng, fx!(0.7)), any_rotation(rng))));
    let fan = (1..8).map(|corner| [0, corner, corner + 1]).collect::<Vec<_>>();
    [
        Shape::sphere(fx!(0.7)),
        Shape::capsule(fx!(0.4), fx!(1.8)),
        Shape::compound(parts).unwrap(),
        Shape::mesh([0; 9].map(|_| vector_within(rng, fx!(1.2))), fan).unwrap(),
        Shape::heightfield([0; 20].map(|_| rng.fraction()), 5, [fx!(2.5), fx!(2)]).unwrap(),
        rock,
        bar,
        drum,
    ]
}

fn parts_of(hit: &Hit) -> (ObjectId, Fx, Vec3, Vec3, u32, bool) {
    (hit.object, hit.distance, hit.point, hit.normal, hit.piece, hit.inside)
}

pub fn probe(probe: &mut Probe) -> BTreeSet<Finding> {
    let (mut rng, mut world) = (Rng::new(2), World::new());
    let shapes = shapes(&mut rng);
    let types = shapes.each_ref().map(type_of);
    let places = [0, 1, 2, 3, 4, 5, 6, 7].map(|at| ORIGIN + Vec3::new((at % 3).into(), Fx::ZERO, (at / 3).into()) * 5);
    for (shape, place) in shapes.iter().zip(places) {
        let object = Object::new(shape.clone()).at(place).rotated(Quat::from_euler(vector_within(&mut rng, fx!(40))));
        let id = world.spawn(object.clone().dynamic()).or_else(|_| world.spawn(object)).unwrap();
        probe.note("shapes", (shape, world.object(id).map(|object| (object.mass(), object.centre_of_mass()))));
    }
    world.draw(Drawing::new(), |line| probe.note("drawing", (line.object, line.from, line.to)));

    let (mut findings, all) = (BTreeSet::new(), Filter::new());
    for round in 0..4 * 64 {
        let (shape, given, target) = (&shapes[round % 8], &types[round % 8], places[round / 8 % 8]);
        let (from, near) =
            (target + Vec3::Y * 4 + vector_within(&mut rng, fx!(2)), target + vector_within(&mut rng, fx!(0.5)));
        let (pose, way, far) = (Pose::new(from, any_rotation(&mut rng)), near - from, fx!(12));
        let across = vec3!(10, 0, 0) + vector_within(&mut rng, fx!(0.3));
        let mut found = |query, given: Option<&String>, ids: &mut dyn Iterator<Item = ObjectId>| {
            findings.extend(ids.map(|id| (query, given.cloned(), types[id.get() as usize - 1].clone())));
        };
        for (query, given, hits) in [
            ("cast_ray", None, Vec::from_iter(world.cast_ray(from, way, Fx::MAX, all))),
            ("cast_ray_all", None, world.cast_ray_all(near, way.scale(vec3!(1, 0.01, 1)), Fx::MAX, all)),
            ("closest_point", None, Vec::from_iter(world.closest_point(near, far, all))),
            ("closest_point_all", None, world.closest_point_all(from, fx!(6), all)),
            ("cast_shape", Some(given), Vec::from_iter(world.cast_shape(shape, pose, way, far, all))),
            (
                "cast_shape_all",
                Some(given),
                world.cast_shape_all(shape, Pose::new(near - across, pose.rotation), across, far * 2, all),
            ),
            ("sweep_shape", Some(given), Vec::from_iter(world.sweep_shape(shape, pose, way * 2, fx!(0.01), all))),
        ] {
            probe.note(query, hits.iter().map(parts_of).collect::<Vec<_>>());
            found(query, given, &mut hits.iter().map(|hit| hit.object));
        }
        for place in [near, near + vector_within(&mut rng, fx!(1.5))] {
            let overlaps = world.overlaps(shape, Pose::new(place, pose.rotation), all);
            probe.note("overlaps", &overlaps);
            found("overlaps", Some(given), &mut overlaps.into_iter());
        }
    }
    walk(probe, &mut rng);
    findings
}

/// A character wanders over a level that is read from a scene and its OBJ file. Only a turning platform moves there, so
/// the solver plays no part.
fn walk(probe: &mut Probe, rng: &mut Rng) {
    let yard = Scene::load(in_repository("fixtures/scenes/yard.json")).unwrap().world();
    probe.note("scene files", to_json(&yard));
    let mut world = World::new();
    for object in yard.objects() {
        world
            .spawn(
                Object::new(object.shape().clone())
                    .at(object.position())
                    .rotated(object.rotation())
                    .sensor(object.to_object().sensor),
            )
            .unwrap();
    }
    let platform = Object::new(Shape::cylinder(fx!(1), fx!(0.2))).at(vec3!(5, 0.1, 0));
    world.spawn(platform.kinematic().angular_velocity(vec3!(0, 60, 0))).unwrap();
    let walker = world.spawn(Character::capsule(fx!(0.3), fx!(1.8)).at(vec3!(1, 1, 0))).unwrap();
    let goals =
        [vec3!(-3, 0, 1.5), vec3!(1, 0, -2), vec3!(-1.2, 0, -2.5), vec3!(3, 0, -3), vec3!(5, 0, 0), vec3!(9, 0, 1)];
    for goal in goals.into_iter().flat_map(|goal| [goal; 80]) {
        let way = (goal - world.object(walker).unwrap().position()).scale(vec3!(1, 0, 1));
        let intent = Intent::walk(way.normalize().unwrap_or_default() * 4).jump(fx!(3) * i32::from(rng.below(90) == 0));
        let stride = Character::new().drive(&mut world, walker, intent).unwrap();
        world.step();
        let bumps: Vec<_> = stride.bumps.iter().map(parts_of).collect();
        probe.note("character", (world.object(walker).unwrap().position(), stride.landed, stride.turn, bumps));
    }
}
