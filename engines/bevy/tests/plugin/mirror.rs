use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use lockjoint_bevy::EffectCancelled;
use lockjoint_bevy::netcode::{ClientSettings, HostSettings};
use lockjoint_bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::rig::*;

fn drifter(world: &mut World) -> Entity {
    world.spawn((RigidBody::Kinematic, Collider::sphere(0.5), LinearVelocity(Vec3::X * 6.0))).id()
}

#[test]
fn a_steady_body_moves_evenly_at_any_frame_rate() {
    for rate in [144.0, 50.0, 25.0] {
        let (mut app, body) = baked(drifter);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(std::time::Duration::from_secs_f32(1.0 / rate)));
        run_to(&mut app, 120);
        for _ in 0..100 {
            let before = place(&app, body).x;
            app.update();
            let share = (place(&app, body).x - before) * rate / 6.0;
            assert!((share - 1.0).abs() < 0.06, "at {rate} Hz a frame moved {share} of its share");
        }
    }
}

#[test]
fn a_body_under_any_parent_is_drawn_where_it_is_and_goes_back_after_the_session() {
    let local = Transform::from_xyz(1.0, 0.0, 0.0).with_scale(Vec3::splat(0.5));
    let (mut app, (outer, inner)) = baked(|world| {
        let root =
            Transform::from_xyz(0.0, 3.0, 0.0).with_rotation(Quat::from_rotation_y(1.0)).with_scale(Vec3::splat(2.0));
        let (root, outer) = (world.spawn(root).id(), drifter(world));
        world.entity_mut(outer).insert((local, ChildOf(root)));
        (outer, world.spawn((RigidBody::Kinematic, Collider::sphere(0.1), local, ChildOf(outer))).id())
    });
    run_to(&mut app, 60);
    assert_near(place(&app, outer), object(&app, outer).position().to_bevy().into(), 0.2);
    assert!(place(&app, outer).x > 6.0);
    assert_near(place(&app, inner), [3.0 * 1f32.cos(), 3.0, -3.0 * 1f32.sin()], 1e-4);
    assert_near(app.world().get::<GlobalTransform>(inner).unwrap().scale(), [0.5; 3], 1e-4);

    app.world_mut().remove_resource::<Session<NoRules>>();
    app.update();
    assert_eq!(state(&app), SessionState::Idle);
    assert_eq!(app.world().get::<ChildOf>(inner), Some(&ChildOf(outer)));
    for entity in [outer, inner].map(|entity| app.world().entity(entity)) {
        assert!(entity.get() == Some(&local) && !entity.contains::<Mirrored>());
    }
}

#[test]
fn writing_a_transform_changes_no_bit_and_warns_once() {
    let ((mut clean, _), (mut meddled, body)) = (baked(drifter), baked(drifter));
    meddled.add_systems(Update, move |mut all: Query<&mut Transform>| all.get_mut(body).unwrap().translation.y += 1.0);
    assert_eq!(logged(|| run(&mut clean, 60)), "");
    let log = logged(|| run(&mut meddled, 60));
    assert_eq!(log.matches("only mirrors").count(), usize::from(cfg!(debug_assertions)), "{log}");
    assert_eq!(simulation(&clean).world().hash(), simulation(&meddled).world().hash());
}

#[test]
fn a_sleeping_bodys_transform_is_not_written() {
    #[derive(Resource, Default)]
    struct Writes(usize);
    let (mut app, _) = baked(|world| {
        floor(world);
        world.spawn((RigidBody::Dynamic, Collider::sphere(0.5), Transform::from_xyz(0.0, 1.0, 0.0))).id()
    });
    let count = |all: Query<(), Changed<Transform>>, mut writes: ResMut<Writes>| writes.0 += all.iter().count();
    app.init_resource::<Writes>().add_systems(Update, count);
    run_to(&mut app, 120);
    assert!(std::mem::take(&mut app.world_mut().resource_mut::<Writes>().0) > 15);
    run(&mut app, 60);
    assert_eq!(app.world().resource::<Writes>().0, 0);
}

/// At tick 100 it takes the coin and the crate away and spawns a prize, unless the host has just let go. Then it spawns a dud.
#[derive(Clone, Serialize, Deserialize)]
struct Wager;

impl Game for Wager {
    const ID: &'static str = "wager";
    type Input = bool;
    type Command = ();
    type Config = ();
    type Event = bool;

    fn tick(&mut self, world: &mut SimWorld, tick: &mut Tick<'_, Self>) {
        let (ball, is_held) = (Object::new(Shape::sphere(fx!(0.5))), tick.inputs()[0].input);
        let remove = |world: &mut SimWorld, name| {
            let id = world.named(name).next().unwrap().id();
            world.remove(id).unwrap();
        };
        match tick.number() {
            10 => _ = world.spawn(ball.named("crate")),
            100 => {
                tick.emit(is_held);
                world.spawn(ball.named(if is_held { "prize" } else { "dud" })).unwrap();
                if is_held {
                    remove(world, "coin");
                    remove(world, "crate");
                }
            }
            150 => _ = (remove(world, "coin"), remove(world, "crate")),
            _ => {}
        }
    }
}

#[test]
fn entities_live_through_a_wrong_guess_and_end_when_it_is_certain() {
    let (network, mut apps) = (network(160, 0.0), [app::<Wager>(), app::<Wager>()]);
    let mut coins = Vec::new();
    for (app, mode) in apps.iter_mut().zip([Mode::HostOver(network.host()), Mode::JoinOver(network.connect())]) {
        let start = StartSession::new(mode, Wager).client(ClientSettings::new().input_delay(0));
        app.insert_resource(start.host(HostSettings::new(2)));
        coins.push(
            app.world_mut().spawn((Name::new("coin"), Collider::sphere(0.1), children![Transform::IDENTITY])).id(),
        );
    }
    let [host, guest] = &mut apps;
    let hold = |now: Res<Simulation>, mut inputs: ResMut<LocalInputs<Wager>>| inputs[0] = now.tick() < 99;
    host.add_systems(ReadInputs, hold);
    keep_as(guest, |effect: &Effect<Wager>| (effect.0, "told"));
    keep_as(guest, |effect: &EffectCancelled<Wager>| effect.0);
    let mut play_until = |is_done: &dyn Fn(&App) -> bool, guest: &mut App| {
        let frames = (0..600).take_while(|_| {
            guest.update();
            host.update();
            !is_done(guest)
        });
        assert!(frames.count() < 600);
    };
    let is_disabled = |app: &App, entity: Entity| app.world().entity(entity).contains::<Disabled>();

    play_until(&|guest| named(guest, "crate").is_some(), guest);
    let (coin, spawned) = (coins[1], named(guest, "crate").unwrap());
    let glint = guest.world().get::<Children>(coin).unwrap()[0];
    play_until(&|guest| named(guest, "prize").is_some(), guest);
    let prize = named(guest, "prize").unwrap();
    assert!([coin, glint, spawned].iter().all(|&it| is_disabled(guest, it)));

    play_until(&|guest| named(guest, "dud").is_some(), guest);
    assert_eq!([named(guest, "coin"), named(guest, "crate")], [Some(coin), Some(spawned)]);
    assert!(![coin, glint, spawned].iter().any(|&it| is_disabled(guest, it)));
    assert!(guest.world().get_entity(prize).is_err(), "the dud has the prize's id, and must not have its look");

    play_until(&|guest| simulation(guest).tick() > 220, guest);
    assert!(guest.world().get_entity(spawned).is_err() && is_disabled(guest, coin));
    assert_eq!(kept::<(bool, &str)>(guest), [(true, "told"), (false, "told")]);
    assert_eq!(kept::<bool>(guest), [true]);
}

#[test]
fn a_guest_matches_its_own_entities_despite_rounding_order_and_twins() {
    let (network, mut apps) = (network(20, 0.0), [app::<NoRules>(), app::<NoRules>()]);
    let spawn = |app: &mut App, x: f32, radius| {
        app.world_mut().spawn((Collider::sphere(radius), Transform::from_xyz(x, 0.0, 0.0))).id()
    };
    let [host, guest] = &mut apps;
    let hosts = [(0.0, 1.0), (0.0, 2.0), (5.0, 3.0), (9.0, 4.0)].map(|(x, radius)| spawn(host, x, radius));
    let guests = [(5.000_01, 9.0), (0.0, 8.0), (0.0, 7.0), (20.0, 9.0)].map(|(x, radius)| spawn(guest, x, radius));
    host.insert_resource(StartSession::new(Mode::HostOver(network.host()), NoRules));
    guest.insert_resource(StartSession::new(Mode::JoinOver(network.connect()), NoRules));
    for _ in 0..30 {
        host.update();
        guest.update();
    }
    for (own, radius) in [(guests[2], 1), (guests[1], 2), (guests[0], 3)] {
        assert_eq!(*object(guest, own).shape(), Shape::sphere(Fx::from_int(radius)));
    }
    assert!(guest.world().entity(guests[3]).contains::<Disabled>(), "the host has no such thing");
    let unknown = simulation(guest).entity(simulation(host).id(hosts[3]).unwrap()).unwrap();
    assert_eq!(**guest.world().get::<ObjectShape>(unknown).unwrap(), Shape::sphere(fx!(4)));
}

#[test]
fn the_game_may_despawn_a_mirrored_entity_and_its_observers_may_read_the_session() {
    let mut app = app::<NoRules>();
    let body = drifter(app.world_mut());
    app.add_observer(
        |added: On<Add, Mirrored>, now: Res<Simulation>, session: Res<Session<NoRules>>, mut commands: Commands| {
            assert!(now.object(added.entity).is_some() && session.game().is_some());
            commands.entity(added.entity).despawn();
        },
    );
    app.insert_resource(StartSession::new(Mode::Alone, NoRules));
    run_to(&mut app, 30);
    assert!(app.world().get_entity(body).is_err() && simulation(&app).world().len() == 1);
}
