use std::f32::consts::{FRAC_PI_2, PI};

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use lockjoint_bevy::SpatialHit;
use lockjoint_bevy::prelude::*;

use crate::rig::*;

pub fn ray(app: &mut App, from: [f32; 3], way: Dir3) -> Option<SpatialHit> {
    let cast = move |query: SpatialQuery| query.cast_ray(from.into(), way, 100.0, &SpatialQueryFilter::default());
    app.world_mut().run_system_once(cast).unwrap()
}

fn volume(collider: Collider, outer: Transform, inner: Transform) -> f32 {
    let (app, body) = baked(|world| {
        let parent = world.spawn(outer).id();
        world.spawn((RigidBody::Dynamic, collider, inner, ChildOf(parent))).id()
    });
    object(&app, body).mass().to_bevy() / 1000.0
}

#[test]
fn scale_and_shear_change_a_solids_volume_by_their_determinant() {
    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let pair = [-1.0, 1.0].map(|x| (Vec3::X * x, Quat::from_rotation_z(0.5), Collider::cuboid(1.0, 1.0, 1.0)));
    for (collider, unscaled, is_round) in [
        (Collider::cuboid(1.0, 2.0, 0.5), 1.0, false),
        (Collider::convex_hull(corners), 1.0 / 6.0, false),
        (Collider::compound(pair.into()), 2.0, false),
        (Collider::sphere(0.5), PI / 6.0, true),
        (Collider::cylinder(0.5, 2.0), PI / 2.0, true),
        (Collider::capsule(0.5, 1.0), PI / 6.0 + PI / 4.0, true),
    ] {
        let turned = Transform::from_rotation(Quat::from_rotation_x(0.7));
        for (scale, inner) in
            [([2.0; 3], turned), ([-2.0, 2.0, 2.0], default()), ([1.0, 3.0, 0.5], default()), ([1.0, 3.0, 0.5], turned)]
        {
            let found = volume(collider.clone(), Transform::from_scale(scale.into()), inner);
            let share = found / (unscaled * Vec3::from(scale).element_product().abs());
            // A stretched round shape is a hull within it.
            let least = if is_round && scale[1] == 3.0 { 0.93 } else { 0.999 };
            assert!((least..1.001).contains(&share), "{collider:?} at {scale:?}: {share}");
        }
    }
}

#[test]
fn a_mirrored_mesh_still_holds_a_ball_up() {
    let (mut app, ball) = baked(|world| {
        let ground = Collider::trimesh(vec![Vec3::ZERO, Vec3::Z * 9.0, Vec3::X * 9.0], vec![[0, 1, 2]]);
        world.spawn((ground, Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0))));
        world.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(-2.0, 1.0, 2.0))).id()
    });
    run_to(&mut app, 60);
    assert_near(place(&app, ball), [-2.0, 0.5, 2.0], 0.002);
}

#[test]
fn a_heightfield_is_indexed_by_x_and_then_z() {
    let heights = vec![vec![0.0, 1.0], vec![2.0, 3.0], vec![4.0, 5.0]];
    let (mut app, _) = baked(|world| world.spawn(Collider::heightfield(heights, Vec3::new(8.0, 0.5, 2.0))).id());
    // It is the plane 0.5 * (2 * (x + 4) / 4 + (z + 1) / 2).
    assert_near(ray(&mut app, [2.0, 9.0, -0.5], Dir3::NEG_Y).unwrap().point, [2.0, 1.625, -0.5], 0.001);
}

#[test]
fn the_meshes_of_a_kinematic_body_are_merged_where_they_lie() {
    let (mut app, lift) = baked(|world| {
        let panel = Collider::trimesh(vec![Vec3::ZERO, Vec3::Z, Vec3::X], vec![[0, 1, 2]]);
        let tilted = Transform::from_xyz(5.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
        world
            .spawn((
                RigidBody::Kinematic,
                children![(panel.clone(), Transform::from_xyz(0.0, 2.0, 0.0)), (panel, tilted)],
            ))
            .id()
    });
    let hits =
        [ray(&mut app, [0.2, 9.0, 0.2], Dir3::NEG_Y), ray(&mut app, [0.0, 0.2, 0.2], Dir3::X)].map(Option::unwrap);
    assert!(hits.iter().all(|hit| hit.entity == lift));
    assert!((hits[0].distance - 7.0).abs() + (hits[1].distance - 5.0).abs() < 0.001);
}

#[test]
fn queries_find_entities_and_heed_their_filters() {
    let (mut app, [near, ghost, far]) = baked(|world| {
        let ball = |x| (Collider::sphere(1.0), Transform::from_xyz(x, 0.0, 0.0));
        [
            world.spawn(ball(5.0)).id(),
            world.spawn((ball(10.0), Sensor)).id(),
            world.spawn((ball(15.0), CollisionLayers::new(2, 2))).id(),
        ]
    });
    let ask = move |query: SpatialQuery| {
        let all = SpatialQueryFilter::default();
        let along =
            |filter| Vec::from_iter(query.ray_hits(Vec3::ZERO, Dir3::X, 50.0, &filter).iter().map(|hit| hit.entity));
        assert_eq!(along(all.clone()), [near, far]);
        assert_eq!(along(all.clone().with_sensors()), [near, ghost, far]);
        assert_eq!(along(all.clone().with_excluded_entities([near])), [far]);
        assert_eq!(along(SpatialQueryFilter::from_mask(2)), [far]);
        assert_eq!(query.cast_ray(Vec3::ZERO, Dir3::X, f32::INFINITY, &all).map(|hit| hit.entity), Some(near));

        let probe = Shape::sphere(fx!(0.5));
        let hit = query.cast_shape(&probe, Transform::IDENTITY, Dir3::X, 50.0, &all).unwrap();
        assert!(hit.entity == near && (hit.distance - 3.5).abs() < 0.001 && hit.normal.distance(Vec3::NEG_X) < 0.001);
        assert_eq!(query.shape_intersections(&probe, Transform::from_xyz(16.0, 0.0, 0.0), &all), [far]);
        assert_near(query.project_point(Vec3::new(15.0, 4.0, 0.0), 5.0, &all).unwrap().point, [15.0, 1.0, 0.0], 0.001);
    };
    app.world_mut().run_system_once(ask).unwrap();
}

#[test]
fn queries_follow_the_world_from_frame_to_frame() {
    let (mut app, _) =
        baked(|world| world.spawn((RigidBody::Kinematic, Collider::sphere(1.0), LinearVelocity(Vec3::X * 6.0))).id());
    for tick in [10, 11, 40] {
        run_to(&mut app, tick);
        let hit = ray(&mut app, [-9.0, 0.0, 0.0], Dir3::X).unwrap();
        assert_near(hit.point, [simulation(&app).tick() as f32 / 10.0 - 1.0, 0.0, 0.0], 0.001);
    }
}

#[test]
fn the_mesh_of_a_shape_encloses_its_volume_and_faces_out() {
    let wedge = Shape::hull(&[vec3!(0, 0, 0), vec3!(2, 0, 0), vec3!(0, 3, 0), vec3!(0, 0, 1)]).unwrap();
    let parts =
        [(wedge.clone(), Pose::IDENTITY), (Shape::cuboid(vec3!(1, 1, 2)), Pose::new(vec3!(0, 5, 0), FxQuat::IDENTITY))];
    // A surface counts as the cone from the origin to it.
    let terrain = Shape::heightfield([fx!(3); 6], 3, [fx!(4), fx!(2)]).unwrap();
    for (shape, expected) in [
        (wedge, 1.0),
        (Shape::compound(parts).unwrap(), 3.0),
        (Shape::capsule(fx!(0.5), fx!(2)), PI / 6.0 + PI / 4.0),
        (Shape::cylinder(fx!(0.5), fx!(2)), PI / 2.0),
        (terrain, 8.0),
    ] {
        let mut app = app::<NoRules>();
        app.insert_resource(StartSession::from_world(Mode::Alone, |world| {
            world.spawn(Object::new(shape).named("it")).map(|_| NoRules).unwrap()
        }));
        run_to(&mut app, 1);
        let mut mesh = app.world().get::<ObjectShape>(named(&app, "it").unwrap()).unwrap().mesh();
        mesh.duplicate_vertices();
        let corners = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
        let cones = corners.chunks(3).map(|it| Mat3::from_cols_array_2d(&[it[0], it[1], it[2]]).determinant() / 6.0);
        assert!((cones.sum::<f32>() / expected - 1.0).abs() < 0.02);
    }
}
