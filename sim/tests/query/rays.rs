//! Rays, filters and odd input.

use lockjoint_sim::{Filter, Fx, Object, ObjectRef, Pose, Property, Quat, Shape, Vec3};

use crate::model::*;
use crate::support::*;

#[test]
fn no_ray_slips_between_triangles_at_an_edge_or_a_corner() {
    let mut dice = Dice::new(1);
    for (spacing, far) in [(0.01, 1.0), (1.0, 30.0), (2000.0, 9000.0)] {
        let heights: Vec<_> = (0..81).map(|_| dice.number(-0.1 * spacing, 0.1 * spacing)).collect();
        let (vertices, triangles) = grid(9, n(spacing), |at| heights[at]);
        for shape in [Shape::mesh(vertices.clone(), triangles).unwrap(), field(9, n(spacing), heights.clone())] {
            let world = world([Object::new(shape)]);
            for case in 0..3000 {
                let corner = (10 + dice.0.below(6) + 9 * dice.0.below(6)) as usize;
                let other = vertices[corner + [0, 0, 1, 8, 9][case % 5]];
                let target = vertices[corner] + (other - vertices[corner]) * dice.number(0.1, 0.9);
                let back = (Vec3::Y + dice.vector(0.5) * (case as i32 % 3).min(1)) * n(far) * [1, -1][case % 2];
                let hit = world.cast_ray(target + back, -back, Fx::MAX, ANY).expect("it fell through");
                near_vector(real(hit.point), real(target).into(), 1e-8 * far, "the hit");
            }
        }
    }
}

#[test]
fn hits_come_by_distance_and_then_by_id() {
    let world = world([5, 3, 5, 3, 9].map(|x| block(1, 1, 1).at(v(x, 0, 0))));
    let hits = world.cast_ray_all(Vec3::ZERO, v(7, 0, 0), n(4.5), ANY);
    let got: Vec<_> = hits.iter().map(|hit| (hit.object.get(), hit.distance.to_f64())).collect();
    assert_eq!(got, [(2, 2.5), (4, 2.5), (1, 4.5), (3, 4.5)]);
    assert_eq!(world.cast_ray(Vec3::ZERO, Vec3::X, Fx::MAX, ANY), Some(hits[0]));
    assert_eq!(
        world.closest_point_all(Vec3::ZERO, n(5), ANY).iter().map(|hit| hit.object.get()).collect::<Vec<_>>(),
        [2, 4, 1, 3]
    );
}

#[test]
fn a_filter_chooses_by_layer_by_object_and_by_sensor() {
    let wall = |x| block(1, 1, 1).at(v(x, 0, 0));
    let mut world = world([
        wall(2).sensor(true),
        wall(4).collide(false),
        wall(6).layers(2).mask(0),
        wall(8),
        wall(10).named("far"),
    ]);
    let found = |world: &lockjoint_sim::World, filter| {
        let ids: Vec<_> = world.cast_ray_all(Vec3::ZERO, Vec3::X, n(20), filter).iter().map(|hit| hit.object).collect();
        assert_eq!(world.overlaps(&Shape::sphere(n(20)), Pose::IDENTITY, filter), ids);
        assert_eq!(world.closest_point(Vec3::ZERO, n(20), filter).map(|hit| hit.object), ids.first().copied());
        ids.iter().map(|id| id.get()).collect::<Vec<_>>()
    };
    let named = |object: ObjectRef| object.name().is_some();
    assert_eq!(found(&world, Filter::default()), [3, 4, 5]);
    assert_eq!(found(&world, ANY.sensors(true)), [1, 3, 4, 5]);
    assert_eq!(found(&world, ANY.mask(2)), [3]);
    assert_eq!(found(&world, ANY.mask(1).except(id(4))), [5]);
    assert_eq!(found(&world, ANY.only(&named)), [5]);
    world.set(id(2), Property::Collide(true)).unwrap();
    assert_eq!(found(&world, ANY), [2, 3, 4, 5]);
}

#[test]
fn a_ray_from_inside_hits_at_once_and_one_from_the_surface_only_going_in() {
    let (vertices, triangles) = grid(2, n(2), |_| Fx::ONE);
    let solids =
        [Shape::cuboid(v(2, 2, 2)), Shape::sphere(n(1)), Shape::capsule(n(0.5), n(2)), Shape::cylinder(n(1), n(2))];
    for (shape, solid) in
        solids.map(|shape| (shape, true)).into_iter().chain([(Shape::mesh(vertices, triangles).unwrap(), false)])
    {
        let world = world([Object::new(shape)]);
        let ray = |origin, direction| {
            world.cast_ray(origin, direction, n(5), ANY).map(|hit| (hit.distance, hit.point, hit.normal, hit.inside))
        };
        assert_eq!(ray(Vec3::ZERO, Vec3::X), solid.then_some((Fx::ZERO, Vec3::ZERO, -Vec3::X, true)));
        assert_eq!(ray(Vec3::ZERO, Vec3::ZERO), solid.then_some((Fx::ZERO, Vec3::ZERO, Vec3::Y, true)));
        assert_eq!(ray(Vec3::Y, -Vec3::Y), Some((Fx::ZERO, Vec3::Y, Vec3::Y, false)));
        assert_eq!(ray(Vec3::Y, Vec3::Y), None);
        assert_eq!(ray(Vec3::Y * 2, Vec3::ZERO), None);
    }
}

#[test]
fn a_ray_or_a_cast_crosses_the_whole_world_to_a_small_target() {
    let mut dice = Dice::new(2);
    for kind in 0..KINDS {
        let (model, place) = (dice.model(kind, 0.0), v(1e9, 0, 0));
        let world = world([Object::new(model.shape).at(place).rotated(model.pose.rotation)]);
        let (close, ball) = (place - v(10, 0, 0), Shape::sphere(n(0.5)));
        let point = |hit: Option<lockjoint_sim::Hit>| real(hit.expect("a miss").point - place);
        let side = world.closest_point(place, Fx::MAX, ANY).unwrap().point - place;
        let ray = |from| point(world.cast_ray(from + side, Vec3::X, Fx::MAX, ANY));
        let cast = |from| point(world.cast_shape(&ball, at(from + side), Vec3::X, Fx::MAX, ANY));
        near_vector(ray(-place), ray(close).into(), 1e-3, "the ray");
        near_vector(cast(-place), cast(close).into(), 1e-2, "the cast");
    }
}

#[test]
fn no_query_panics_or_answers_nonsense_at_the_ends_of_the_range() {
    let mut dice = Dice::new(3);
    let mut shapes: Vec<_> = (0..KINDS).map(|kind| dice.model(kind, 0.0).shape).collect();
    let (vertices, triangles) = grid(3, n(10_000), |at| n(at as f64 * 900.0));
    shapes.extend([Shape::cuboid(v(20_000, 0.001, 20_000)), Shape::sphere(n(10_000)), Shape::sphere(Fx::EPSILON)]);
    shapes.extend([Shape::cylinder(n(10_000), n(20_000)), Shape::mesh(vertices, triangles).unwrap()]);
    let places = [Vec3::ZERO, v(1e9, -1e9, 1e9), v(-1e9, 1e9, 0)];
    let objects = places.iter().flat_map(|&place| shapes.iter().map(move |shape| Object::new(shape.clone()).at(place)));
    let world = world(objects.map(|object| object.rotated(dice.pose(0.0).rotation)));
    shapes.extend([
        Shape::sphere(Fx::MAX),
        Shape::sphere(Fx::MIN),
        Shape::cuboid(Vec3::ZERO),
        Shape::capsule(n(2), n(1)),
    ]);
    let mut wild = || {
        let between = Fx::from_bits(dice.0.next_u64() as i64 >> dice.0.below(64));
        [Fx::ZERO, Fx::MAX, Fx::MIN, Fx::EPSILON, n(1e9), n(-1e9)]
            .get(dice.0.below(24) as usize)
            .copied()
            .unwrap_or(between)
    };
    let mut found = 0;
    for case in 0..1500 {
        let (from, direction, distance) = (Vec3::ZERO.map(|_| wild()), Vec3::ZERO.map(|_| wild()), wild());
        let direction = if case % 3 == 0 { places[case / 3 % 3] - from } else { direction };
        let (shape, pose) =
            (&shapes[case % shapes.len()], Pose::new(from, Quat::from_xyzw(wild(), wild(), wild(), wild())));
        let mut hits = world.cast_ray_all(from, direction, distance, ANY);
        hits.extend(world.cast_shape_all(shape, pose, direction, distance, ANY));
        hits.extend(world.closest_point_all(from, distance, ANY));
        assert!(hits.iter().all(|hit| hit.distance <= distance.max(Fx::ZERO)), "case {case}");
        hits.extend(world.sweep_shape(shape, pose, direction, wild(), ANY));
        found += hits.len() + world.overlaps(shape, pose, ANY).len();
        for hit in hits {
            assert!(hit.distance >= Fx::ZERO && (!hit.inside || hit.distance == Fx::ZERO), "case {case}: {hit:?}");
            near(real(hit.normal).length(), 1, 1e-6, &format!("case {case}: {hit:?}"));
        }
    }
    assert!(found > 1500);
}
