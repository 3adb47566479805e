use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;
use lockjoint_bevy::prelude::*;
use lockjoint_bevy::sim::BodyKind;

use crate::rig::*;

#[test]
fn a_body_flies_as_its_components_and_the_resources_say() {
    let (mut app, ball) = baked(|world| {
        world.insert_resource(Gravity(Vec3::Y * -4.0));
        world.insert_resource(TickRate(120));
        let motion = (LinearVelocity(Vec3::X * 3.0), AngularVelocity(Vec3::Y * FRAC_PI_2), GravityScale(0.5));
        world.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 10.0, 0.0), motion)).id()
    });
    run_to(&mut app, 120);
    let (ball, seconds) = (object(&app, ball), simulation(&app).tick() as f32 / 120.0);
    assert_near(ball.position().to_bevy(), [3.0 * seconds, 10.0 - seconds * seconds, 0.0], 0.01);
    assert!(ball.rotation().to_bevy().angle_between(Quat::from_rotation_y(FRAC_PI_2 * seconds)) < 0.002);
}

#[test]
fn each_component_sets_its_property() {
    let (app, body) = baked(|world| {
        let surface = (Friction::new(0.25), Restitution::new(0.75), ColliderDensity(500.0), CollisionLayers::new(2, 6));
        let motion =
            (LinearDamping(0.5), AngularDamping(2.0), CenterOfMass(Vec3::Y * -0.25), SweptCcd, SleepingDisabled);
        let rest = (
            LockedAxes::new().lock_rotation_x().lock_translation_z(),
            Properties(vec![Property::OneWay(Some(FxVec3::Y))]),
        );
        world
            .spawn((Name::new("crate"), RigidBody::Dynamic, Collider::cuboid(1.0, 2.0, 1.0), surface, motion, rest))
            .id()
    });
    let expected =
        Object::new(Shape::cuboid(vec3!(1, 2, 1))).named("crate").dynamic().layers(2).mask(6).one_way(FxVec3::Y);
    let expected =
        expected.friction(fx!(0.25)).restitution(fx!(0.75)).density(fx!(500)).continuous(true).can_sleep(false);
    let expected = expected.linear_damping(fx!(0.5)).angular_damping(fx!(2)).centre_of_mass(vec3!(0, -0.25, 0));
    let mut found = object(&app, body).to_object();
    found.data.clear();
    assert_eq!(found, expected.locked_rotation([true, false, false]).locked_position([false, false, true]));
    assert_eq!(object(&app, body).mass(), fx!(1000));
}

#[test]
fn childrens_colliders_are_part_of_a_moving_body_and_apart_from_a_static_one() {
    let (app, (hammer, shelf, plank)) = baked(|world| {
        let head = (Collider::cuboid(1.0, 1.0, 1.0), Transform::from_xyz(0.0, 2.0, 0.0), ColliderDensity(3000.0));
        let hammer = world.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), children![head])).id();
        let shelf = world.spawn((RigidBody::Static, Friction(0.125), Transform::from_xyz(10.0, 0.0, 0.0))).id();
        (hammer, shelf, world.spawn((Collider::sphere(1.0), Transform::from_xyz(0.0, 5.0, 0.0), ChildOf(shelf))).id())
    });
    assert!((object(&app, hammer).mass().to_bevy() - 4000.0).abs() < 0.1);
    assert_near(object(&app, hammer).centre_of_mass().to_bevy(), [0.0, 1.5, 0.0], 1e-4);
    assert!(simulation(&app).object(shelf).is_none());
    let plank = object(&app, plank).to_object();
    assert_eq!((plank.kind, plank.position, plank.friction), (BodyKind::Static, vec3!(10, 5, 0), fx!(0.125)));
}

#[test]
fn a_sensor_on_a_moving_body_goes_with_it_and_reports_what_it_passes() {
    let (mut app, (feeler, post)) = baked(|world| {
        let cart = world.spawn((RigidBody::Kinematic, Collider::sphere(0.2), LinearVelocity(Vec3::X * 4.0))).id();
        let feeler =
            world.spawn((Collider::sphere(0.5), Sensor, Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(cart))).id();
        (feeler, world.spawn((RigidBody::Kinematic, Collider::sphere(0.2), Transform::from_xyz(2.0, 2.0, 0.0))).id())
    });
    keep::<CollisionStart>(&mut app);
    keep::<CollisionEnd>(&mut app);
    run_to(&mut app, 60);
    assert_near(place(&app, feeler), [4.0, 2.0, 0.0], 0.15);
    let ([start], [end]) = (kept::<CollisionStart>(&app), kept::<CollisionEnd>(&app)) else { panic!("one of each") };
    assert!(start.is_sensor && end.is_sensor);
    assert_eq!([start.collider1, start.collider2, end.collider1, end.collider2], [feeler, post, feeler, post]);
}

#[test]
fn a_character_walks_up_a_step_that_it_is_allowed_and_not_a_higher_one() {
    for (step_height, expected) in [(0.45, [4.0, 1.3, 0.0]), (0.3, [1.7, 0.9, 0.0])] {
        let (mut app, hero) = baked(|world| {
            floor(world);
            world.spawn((Collider::cuboid(20.0, 0.4, 4.0), Transform::from_xyz(12.0, 0.2, 0.0)));
            let walk = Properties(vec![Property::Controls(Controls::default().walk(vec3!(2, 0, 0)))]);
            let rules = CharacterController { step_height, ..default() };
            world.spawn((rules, Collider::capsule(0.3, 1.2), Transform::from_xyz(0.0, 0.9, 0.0), walk)).id()
        });
        run_to(&mut app, 120);
        assert_near(place(&app, hero), expected, 0.2);
    }
}

#[test]
fn wheels_carry_a_car_and_their_entities_rise_steer_and_roll() {
    let upright = Quat::from_rotation_z(FRAC_PI_2);
    let (mut app, (car, wheels)) = baked(|world| {
        floor(world);
        let controls = Properties(vec![Property::Controls(Controls::default().steer(fx!(30)))]);
        let at = Transform::from_xyz(0.0, 0.85, 0.0).with_rotation(Quat::from_rotation_y(PI / 3.0));
        let car = world.spawn((RigidBody::Dynamic, Collider::cuboid(1.8, 0.4, 4.0), Mass(1200.0), at, controls)).id();
        let wheels = [(-0.9, 1.4), (0.9, 1.4), (-0.9, -1.4), (0.9, -1.4)].map(|(x, z)| {
            let at = Transform::from_xyz(x, -0.5, z).with_rotation(upright);
            world.spawn((VehicleWheel { steers: z > 0.0, ..default() }, at, ChildOf(car))).id()
        });
        (car, wheels)
    });
    run_to(&mut app, 180);
    let sag = 300.0 * 9.81 / 30_000.0;
    assert!((place(&app, car).y - (0.85 - sag)).abs() < 0.003);
    let readings = simulation(&app).world().wheels(object(&app, car).id());
    assert!(readings[0].steer > fx!(20) && readings[1].steer > readings[0].steer);
    for (wheel, steer) in wheels.into_iter().zip(readings.iter().map(|reading| reading.steer.to_bevy())) {
        assert!((place(&app, wheel).y - 0.35).abs() < 0.003);
        let axle = app.world().get::<Transform>(wheel).unwrap().rotation * Vec3::Y;
        assert_near(axle, (Quat::from_rotation_y(steer.to_radians()) * Vec3::NEG_X).into(), 0.002);
    }
}

#[test]
fn the_order_of_spawning_does_not_change_the_world() {
    let hash = |order: [usize; 3]| {
        let (app, ()) = baked(|world| {
            for at in order {
                world.spawn((
                    RigidBody::Dynamic,
                    Collider::sphere(0.25 + at as f32),
                    Transform::from_xyz(at as f32 * 9.0, 0.0, 0.0),
                ));
            }
        });
        app.world().resource::<Session<NoRules>>().starting_world().unwrap().hash()
    };
    assert_eq!(hash([0, 1, 2]), hash([2, 0, 1]));
}

#[test]
fn a_level_that_is_refused_names_the_entity_and_the_fault() {
    fn rock(bundle: impl Bundle) -> String {
        refusal(|world| _ = world.spawn((Name::new("rock"), RigidBody::Dynamic, Collider::sphere(1.0))).insert(bundle))
    }
    let triangle = Collider::trimesh(vec![Vec3::X, Vec3::Y, Vec3::Z], vec![[0, 1, 2]]);
    for (why, expected) in [
        (rock(Mass(f32::NAN)), "its mass is not a number"),
        (rock(Mass(-1.0)), "mass"),
        (rock(Restitution(2.0)), "restitution"),
        (rock(Transform::from_xyz(f32::INFINITY, 0.0, 0.0)), "not finite"),
        (rock(Collider::cuboid(1.0, f32::NAN, 1.0)), "not finite"),
        (rock(Collider::convex_hull(vec![Vec3::X, Vec3::Y])), "hull"),
        (rock(triangle), "dynamic"),
    ] {
        assert!(why.contains("(\"rock\")") && why.contains(expected), "{why}");
    }
    assert!(refusal(|world| world.insert_resource(TickRate(5))).contains("tick_rate"));
}
