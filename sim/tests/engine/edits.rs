//! Spawning, properties, batches, groups, resets and the journal.

use lockjoint_sim::{BodyKind, Edit, Error, Fx, Joint, Property, Quat, Settings, Shape, Spawner, Value, Vec3, World};

use crate::scenes::{play_until, playground};
use crate::support::*;

#[test]
fn an_object_reads_back_exactly_as_it_was_given() {
    let object = capsule(0.3, 1.7).at(v(1.1, 2, 3)).rotated(turn(10, 20, 30)).angular_velocity(v(100, 0.1, -7));
    let object = object.named("hero").friction(n(0.3)).data("health", 80).data("team", "red").script("return 1");
    let world = world([object.clone(), cube(2).named("hero"), cube(1).named("crate")]);
    let hero = world.object(IT).unwrap();
    assert_eq!(hero.to_object(), object);
    assert!(matches!(hero.data("team"), Some(Value::Text(team)) if team == "red") && hero.data("mana").is_none());
    assert_eq!(world.named("hero").map(|found| found.id()).collect::<Vec<_>>(), [IT, OTHER]);
}

#[test]
fn mass_follows_shape_and_density_until_it_is_given() {
    let mut world = weightless([cube(1)]);
    for (change, mass) in [
        (Property::Density(n(500)), 500.0),
        (Property::Shape(Shape::cuboid(v(2, 1, 1))), 1000.0),
        (Property::Mass(Some(n(8))), 8.0),
        (Property::Density(n(50)), 8.0),
        (Property::Mass(None), 100.0),
    ] {
        world.set(IT, change).unwrap();
        world.set(IT, Property::Velocity(Vec3::ZERO)).unwrap();
        world.apply_impulse(IT, v(mass, 0, 0)).unwrap();
        near(world.body(IT).velocity.x, 1, 1e-6, "speed after an impulse equal to the mass");
    }
}

#[test]
fn an_object_can_change_its_kind() {
    let mut world = world([block(1, 1, 1)]);
    world.run(10).set(IT, Property::Kind(BodyKind::Dynamic)).unwrap();
    world.run(60).set(IT, Property::Kind(BodyKind::Kinematic)).unwrap();
    near(world.after(60).velocity.y, -G, 1e-4, "speed, kept from the fall");
    world.set(IT, Property::Kind(BodyKind::Static)).unwrap();
    assert_eq!(world.body(IT).position, world.after(60).position);
}

#[test]
fn a_value_out_of_range_is_refused_by_name_and_changes_nothing() {
    let mut world = world([cube(1)]);
    let before = world.clone();
    for (change, name) in [
        (Property::Position(v(0, 1.1e9, 0)), "position"),
        (Property::Rotation(Quat::from_xyzw(Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ZERO)), "rotation"),
        (Property::Velocity(v(300, 300, 0)), "velocity"),
        (Property::AngularVelocity(Vec3::splat(Fx::MIN)), "angular_velocity"),
        (Property::Mass(Some(Fx::ZERO)), "mass"),
        (Property::Density(Fx::MAX), "density"),
        (Property::Friction(n(-1)), "friction"),
        (Property::Restitution(n(1.1)), "restitution"),
        (Property::Shape(Shape::sphere(n(51))), "shape"),
        (Property::Name(Some("x".repeat(2000))), "name"),
    ] {
        assert_eq!(world.set(IT, change).unwrap_err().property(), Some(name));
    }
    assert!(world.spawn(ball(0)).is_err() && World::with_settings(Settings::default().tick_rate(19)).is_err());
    assert!(world.apply(&Edit::Settings(Settings::default().tick_rate(0))).is_err());
    assert_eq!(world.remove(OTHER), Err(Error::NoSuchObject(OTHER)));
    assert_same(&world, &before);
}

#[test]
fn ids_are_never_reused() {
    let mut world = world([cube(1), cube(1)]);
    world.remove(OTHER).unwrap();
    assert_eq!(world.spawn(cube(1)), Ok(id(3)));
    world.apply(&Edit::Insert(vec![(id(40), cube(1))])).unwrap();
    world.apply(&Edit::Reset(Vec::new())).unwrap();
    assert_eq!((world.spawn(cube(1)), world.len()), (Ok(id(41)), 1));
    for taken in [41, 0, u64::MAX] {
        assert_eq!(world.apply(&Edit::Insert(vec![(id(taken), cube(1))])).unwrap_err().property(), Some("id"));
    }
}

#[test]
fn a_spawn_keeps_its_id_whatever_others_spawned_before_it() {
    let (mut alone, mut crowded) = (World::new(), World::new());
    let others = [Spawner::SCENE, Spawner::AUTHORITY, Spawner::player(0), Spawner::player(254)];
    let mut ids: Vec<_> = others.iter().map(|&other| crowded.spawn_as(other, cube(1)).unwrap()).collect();
    ids.push(crowded.spawn_as(Spawner::player(255), cube(1)).unwrap());
    assert_eq!(alone.spawn_as(Spawner::player(255), cube(1)), Ok(ids[4]));
    assert!(ids.is_sorted_by(|a, b| a < b) && ids[4].get() < 1 << 53);
}

#[test]
fn a_batch_applies_in_order_or_not_at_all() {
    let mut world = playground();
    let before = world.run(90).clone();
    let new = id(world.len() as u64 + 1);
    let good = vec![
        Edit::Spawn(Spawner::SCENE, Box::new(cube(1))),
        Edit::Batch(vec![Edit::Set(new, Property::Position(v(0, 9, 0))), Edit::Remove(OTHER)]),
        Edit::Impulse(id(20), v(0, 500, 0), None),
        Edit::Settings(Settings::default().tick_rate(30)),
    ];
    let bad = Edit::Batch([good.clone(), vec![Edit::Remove(OTHER)]].concat());
    assert_eq!(world.apply(&bad), Err(Error::NoSuchObject(OTHER)));
    assert_same(world.clone().run(30), before.clone().run(30));

    assert_eq!(world.apply(&Edit::Batch(good.clone())), Ok(vec![new]));
    let mut singly = before;
    good.iter().for_each(|edit| drop(singly.apply(edit).unwrap()));
    assert_same(world.run(30), singly.run(30));
}

#[test]
fn a_group_is_spawned_under_fresh_ids_with_its_joints_retied() {
    let mut world = world([ground(), block(1, 1, 1)]);
    let member = cube(1).joint(Joint::weld().to(OTHER)).named_joint("tether", Joint::rope().to(IT));
    let group = Edit::SpawnGroup(Spawner::player(3), vec![(id(7), member), (OTHER, cube(1))]);
    for _ in 0..2 {
        let ids = world.apply(&group).unwrap();
        assert_eq!(world.joint(ids[0]).unwrap().to, Some(ids[1]));
        assert_eq!(world.joint((ids[0], "tether")).unwrap().to, Some(IT));
    }
    let before = world.clone();
    let error = world.apply(&Edit::SpawnGroup(Spawner::SCENE, vec![(id(7), cube(1)), (id(8), ball(0))])).unwrap_err();
    assert_eq!((error.object(), error.property(), world.len()), (Some(id(8)), Some("shape"), 6));
    assert_same(&world, &before);
}

#[test]
fn a_reset_restarts_the_level_and_not_the_tick() {
    let (mut used, mut fresh) = (playground(), playground());
    let level = used.objects().map(|object| (object.id(), object.to_object())).collect();
    used.run(100).spawn(cube(1)).unwrap();
    assert!(used.apply(&Edit::Reset(numbered([cube(1).joint(Joint::weld().to(OTHER))]))).is_err());
    used.apply(&Edit::Reset(level)).unwrap();
    assert_eq!((used.run(50).tick(), used.len()), (150, fresh.run(50).len()));
    assert!(fresh.objects().all(|object| used.body(object.id()) == fresh.body(object.id())));
}

#[test]
fn the_journal_holds_the_edits_that_applied_and_replays_them() {
    let (mut world, mut replayed) = (playground(), playground());
    world.record_edits(true);
    for tick in 1..=210 {
        let bullet = world.spawn_as(Spawner::AUTHORITY, ball(0.1).at(v(0, 50, 0))).unwrap();
        world.update_joint(IT, |hinge| hinge.force = Some(n(tick * 10))).unwrap();
        world.remove(bullet).unwrap();
        world.remove(bullet).unwrap_err();
        let bytes = postcard::to_allocvec(&play_until(&mut world, tick as u64).take_edits()).unwrap();
        postcard::from_bytes::<Vec<Edit>>(&bytes).unwrap().iter().for_each(|edit| drop(replayed.apply(edit).unwrap()));
        replayed.step();
    }
    assert_same(&world, &replayed);
}

#[test]
fn a_world_holds_two_hundred_thousand_objects_and_refuses_one_more() {
    let mut world = world((0..200_000).map(|i| block(1, 1, 1).at(v(i % 500 * 2, -0.5, i / 500 * 2))));
    assert_eq!(world.spawn(cube(1)), Err(Error::Full));
    world.remove(OTHER).unwrap();
    let last = world.spawn(cube(1).at(v(500, 1, 400))).unwrap();
    near(world.run(60).body(last).position.y, 0.5, 0.005, "height");
}

#[test]
fn objects_are_found_by_name_through_edits_sleep_and_restores() {
    let found = |world: &World| ["a", "b"].map(|name| Vec::from_iter(world.named(name).map(|it| it.id().get())));
    let mut world =
        world([cube(1).at(v(0, 0.5, 0)).named("a"), ground().named("b"), ball(1).at(v(9, 1, 0)).named("a")]);
    let start = world.save();
    assert_eq!(found(world.run(60)), [vec![1, 3], vec![2]]);
    world.set(id(1), Property::Name(Some("b".into()))).unwrap();
    world.remove(id(3)).unwrap();
    world.spawn(ball(1).named("a")).unwrap();
    assert_eq!(found(&world), [vec![4], vec![1, 2]]);
    assert_eq!(found(&World::from(&world.save())), found(&world));
    world.restore(&start);
    assert_eq!(found(&world), [vec![1, 3], vec![2]]);
}
