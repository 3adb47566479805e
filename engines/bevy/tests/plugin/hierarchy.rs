//! Bodies under scaled parents, sensors under bodies, and twins.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use lockjoint_bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::rig::*;

fn global(app: &App, entity: Entity) -> GlobalTransform {
    *app.world().get(entity).unwrap()
}

#[test]
fn a_spinning_body_is_drawn_where_its_shape_is_under_any_scale() {
    let (tilt, tip) = (Quat::from_euler(EulerRot::XYZ, 0.4, 0.9, -0.3), Vec3::new(0.5, 0.2, 0.1));
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    for (scale, turn) in [([-1.0, 1.0, 1.0], tilt), ([2.0, -2.0, -2.0], tilt), ([1.0, 3.0, -0.5], quarter)] {
        for is_a_site in [false, true] {
            let parent = Transform::from_xyz(3.0, 0.0, 0.0).with_rotation(tilt.inverse()).with_scale(scale.into());
            let local = Transform::from_xyz(0.0, 2.0, 1.0).with_rotation(turn);
            let (mut app, body) = baked(|world| {
                let mut parent = world.spawn(parent);
                if is_a_site {
                    parent.insert(Collider::sphere(0.1));
                }
                let spin = (RigidBody::Kinematic, AngularVelocity(Vec3::new(0.1, 0.2, 0.05)));
                let child = ChildOf(parent.id());
                world.spawn((spin, Collider::cuboid(1.0, 0.4, 0.2), local, child)).id()
            });
            let authored = (GlobalTransform::from(parent) * local).transform_point(tip);
            let start = app.world().resource::<Session<NoRules>>().starting_world().unwrap();
            let start = start.object(object(&app, body).id()).unwrap();
            assert!(matches!(start.shape().geometry(), lockjoint_bevy::sim::Geometry::Cuboid { .. }));
            run_to(&mut app, 300);
            let corner = object(&app, body).pose().transform(start.pose().untransform(authored.to_fixed()));
            assert!(corner.to_bevy().distance(authored) > 0.1);
            assert_near(global(&app, body).transform_point(tip), corner.to_bevy().into(), 0.01);
        }
    }
}

#[test]
fn a_mirrored_wheel_rolls_the_way_that_its_car_goes() {
    let (mut app, wheel) = baked(|world| {
        floor(world);
        let body = (RigidBody::Dynamic, Collider::cuboid(1.8, 0.4, 4.0), Mass(1200.0), LinearVelocity(Vec3::Z));
        let car = world.spawn((body, Transform::from_xyz(0.0, 0.8, 0.0))).id();
        let wheels = [(1.0, 1.4), (1.0, -1.4), (-1.0, 1.4), (-1.0, -1.4)].map(|(side, z)| {
            let half = world.spawn((Transform::from_scale(Vec3::new(1.0, 1.0, side)), ChildOf(car))).id();
            let at = Transform::from_xyz(0.9 * side, -0.5, z).with_rotation(Quat::from_rotation_z(0.3));
            world.spawn((VehicleWheel::default(), at, ChildOf(half))).id()
        });
        wheels[3]
    });
    run_to(&mut app, 120);
    let before = global(&app, wheel);
    let top = before.affine().inverse().transform_point3(before.translation() + Vec3::Y * 0.35);
    run(&mut app, 2);
    let (after, hub) = (global(&app, wheel), place(&app, wheel).z - before.translation().z);
    let rim = after.transform_point(top).z - before.transform_point(top).z;
    assert!(hub > 0.01 && (rim / hub - 2.0).abs() < 0.1, "the top of a tyre goes twice as fast: {rim} to {hub}");
}

#[test]
fn the_masses_of_a_bodys_colliders_add_up() {
    let (app, hammer) = baked(|world| {
        let head = (Collider::sphere(0.2), Mass(3.0), Transform::from_xyz(0.0, 1.0, 0.0));
        world.spawn((RigidBody::Dynamic, Collider::cuboid(0.1, 1.0, 0.1), Mass(1.0), children![head])).id()
    });
    assert!((object(&app, hammer).mass().to_bevy() - 4.0).abs() < 1e-3);
    assert_near(object(&app, hammer).centre_of_mass().to_bevy(), [0.0, 0.75, 0.0], 1e-3);
}

/// It renames the hero, puts them far away, and then removes them.
#[derive(Clone, Serialize, Deserialize)]
struct Fate(ObjectId);

impl Game for Fate {
    const ID: &'static str = "fate";
    type Input = ();
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut SimWorld, tick: &mut Tick<'_, Self>) {
        match tick.number() {
            5 => world.set(self.0, Property::Name(Some("champion".into()))).unwrap(),
            30 => world.set(self.0, Property::Position(vec3!(50, 9, 0))).unwrap(),
            300 => world.remove(self.0).unwrap(),
            _ => {}
        }
    }
}

/// The hero, and the sensor that is their grandchild.
fn fated(mode: Mode) -> (App, [Entity; 2]) {
    let mut app = app::<Fate>();
    let world = app.world_mut();
    let hero = world.spawn((Name::new("hero"), RigidBody::Dynamic, Collider::sphere(0.5), GravityScale(0.0))).id();
    let group = world.spawn((Sensor, Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(hero))).id();
    let reach = world.spawn((Collider::sphere(2.0), ChildOf(group))).id();
    app.insert_resource(StartSession::from_world(mode, |world| Fate(world.named("hero").next().unwrap().id())));
    (app, [hero, reach])
}

#[test]
fn a_sensor_under_a_body_stays_its_descendant_and_shares_its_fate() {
    let (mut app, [hero, reach]) = fated(Mode::Alone);
    keep::<CollisionStart>(&mut app);
    run_to(&mut app, 31);
    assert_eq!(*object(&app, hero).shape(), Shape::sphere(fx!(0.5)));
    assert_near(object(&app, reach).position().to_bevy(), [51.0, 9.0, 0.0], 1e-4);
    run_to(&mut app, 60);
    assert_near(place(&app, reach), [51.0, 9.0, 0.0], 1e-3);
    assert!(app.world().get::<ChildOf>(reach).is_some());
    run_to(&mut app, 302);
    assert!(simulation(&app).world().is_empty() && app.world().get::<Disabled>(reach).is_some());
    assert_eq!(kept::<CollisionStart>(&app), []);
}

#[test]
fn an_observer_may_despawn_what_is_disabled() {
    let (mut app, [hero, reach]) = fated(Mode::Alone);
    app.add_observer(|gone: On<Add, Disabled>, mut commands: Commands| commands.entity(gone.entity).try_despawn());
    run_to(&mut app, 340);
    assert!(app.world().get_entity(hero).is_err() && app.world().get_entity(reach).is_err());
}

#[test]
fn a_late_joiner_finds_its_entity_for_an_object_that_was_renamed() {
    let network = network(40, 0.0);
    let (mut host, _) = fated(Mode::HostOver(network.host()));
    run_to(&mut host, 20);
    let (mut guest, [hero, _]) = fated(Mode::JoinOver(network.connect()));
    for _ in 0..60 {
        host.update();
        guest.update();
    }
    assert_eq!(object(&guest, hero).name(), Some("champion"));
}

#[test]
fn unnamed_things_in_one_place_bake_alike_in_any_order() {
    let hash = |order: [usize; 3]| {
        let (app, ()) = baked(|world| {
            let (wall, across) =
                (Collider::cuboid(9.0, 1.0, 0.1), Transform::from_rotation(Quat::from_rotation_y(1.0)));
            let twins = [(wall.clone(), default()), (wall, across), (Collider::sphere(1.0), default())];
            order.into_iter().for_each(|at| _ = world.spawn(twins[at].clone()));
        });
        app.world().resource::<Session<NoRules>>().starting_world().unwrap().hash()
    };
    assert_eq!(hash([0, 1, 2]), hash([2, 1, 0]));
}

#[test]
fn a_parent_with_no_scale_leaves_no_nan() {
    let (mut app, marker) = baked(|world| {
        let parent = world.spawn(Transform::from_xyz(0.0, 4.0, 0.0).with_scale(Vec3::ZERO)).id();
        world.spawn((RigidBody::Kinematic, ChildOf(parent))).id()
    });
    run_to(&mut app, 5);
    assert_near(place(&app, marker), [0.0, 4.0, 0.0], 1e-6);
}
