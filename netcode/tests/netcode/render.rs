//! What a renderer is given. The expected poses come from uniform motion and exponential decay.

mod mechanisms;

use std::time::Duration;

use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::simulated::Plan;
use lockjoint_netcode::{Client, ClientSettings, Game, Host, HostSettings, Tick};
use lockjoint_sim::{Changes, Fx, Object, ObjectId, Property, Quat, Settings, Shape, Snapshot, Vec3, World, fx, vec3};

use crate::games::{LAMP, PLAYERS, bot, link, session};

const BALL: ObjectId = ObjectId::new(1);
const TICK: Duration = Duration::from_millis(20);

/// A weightless ball at 5 m/s and 90°/s, stepped 50 times a second.
struct Stage {
    world: World,
    saved: Vec<Snapshot>,
    smoother: Smoother,
    now: Duration,
}

impl Stage {
    fn new(smoother: Smoother) -> Self {
        let mut world = World::with_settings(Settings::default().tick_rate(50).gravity(Vec3::ZERO)).unwrap();
        let ball = Object::new(Shape::sphere(fx!(0.1))).dynamic();
        world.spawn(ball.velocity(vec3!(5, 0, 0)).angular_velocity(vec3!(0, 90, 0))).unwrap();
        world.spawn(Object::new(Shape::sphere(fx!(1))).at(vec3!(0, -50, 0))).unwrap();
        Self::of(world, smoother)
    }

    fn of(world: World, smoother: Smoother) -> Self {
        Self { saved: vec![world.save()], world, smoother, now: Duration::ZERO }
    }

    fn frame(&mut self, length: Duration) -> Changes {
        self.now += length;
        while TICK * (self.world.tick() as u32 + 1) <= self.now {
            self.world.step();
            self.saved.push(self.world.save());
        }
        self.smoother.update_from(self.now, &self.world, |tick| self.saved.get(tick as usize).cloned())
    }

    /// Plays a second, and then rolls back five ticks and edits that state.
    fn corrected(smoother: Smoother, edit: impl FnOnce(&mut World)) -> Self {
        Self::new(smoother).correct(edit)
    }

    fn correct(mut self, edit: impl FnOnce(&mut World)) -> Self {
        (0..50).for_each(|_| drop(self.frame(TICK)));
        self.saved.truncate(46);
        self.world.restore(&self.saved[45]);
        edit(&mut self.world);
        self
    }

    fn shown(&self) -> [f64; 3] {
        self.smoother.pose(BALL).unwrap().position.to_array().map(Fx::to_f64)
    }

    /// About Y, in degrees.
    fn angle(&self) -> f64 {
        let rotation = self.smoother.pose(BALL).unwrap().rotation;
        2.0 * rotation.y.to_f64().atan2(rotation.w.to_f64()).to_degrees()
    }
}

fn lift(metres: Fx) -> impl FnOnce(&mut World) {
    move |world| world.set(BALL, Property::Position(world.object(BALL).unwrap().position() + Vec3::Y * metres)).unwrap()
}

#[test]
fn motion_is_even_at_any_frame_rate_and_at_most_a_tick_behind() {
    for rate in [23, 50, 60, 144] {
        let (mut stage, length) = (Stage::new(Smoother::new()), Duration::from_secs(1) / rate);
        (0..2 * rate).for_each(|_| drop(stage.frame(length)));
        for _ in 0..rate {
            let (was, angle) = (stage.shown()[0], stage.angle());
            stage.frame(length);
            assert!((stage.shown()[0] - was - 5.0 / f64::from(rate)).abs() < 1e-4, "at {rate} frames a second");
            assert!(((stage.angle() - angle).rem_euclid(360.0) - 90.0 / f64::from(rate)).abs() < 0.01);
            let behind = stage.world.object(BALL).unwrap().position().x.to_f64() - stage.shown()[0];
            assert!((0.0..0.100_001).contains(&behind));
        }
    }
}

#[test]
fn the_time_is_that_of_the_poses_and_follows_a_world_that_waits_or_starts_again() {
    for rate in [23, 50, 144] {
        let mut stage = Stage::new(Smoother::new());
        assert_eq!((stage.smoother.tick(), stage.smoother.time()), ((0, Fx::ZERO), Duration::ZERO));
        for _ in 0..3 * rate {
            stage.frame(Duration::from_secs(1) / rate);
            let (tick, share) = stage.smoother.tick();
            assert!((Fx::ZERO..Fx::ONE).contains(&share));
            assert!((stage.shown()[0] - 0.1 * (tick as f64 + share.to_f64())).abs() < 1e-5);
            assert!((stage.shown()[0] - 5.0 * stage.smoother.time().as_secs_f64()).abs() < 1e-5);
        }
        for waited in 1..10 {
            stage.smoother.update_from(stage.now + TICK * waited, &stage.world, |_| None);
            assert_eq!(stage.smoother.tick(), (stage.world.tick(), Fx::ZERO));
        }
        stage.smoother.update_from(stage.now + TICK * 10, &World::new(), |_| None);
        assert_eq!((stage.smoother.time(), stage.smoother.pose(BALL)), (Duration::ZERO, None));
    }
}

#[test]
fn a_correction_halves_in_each_half_life_and_then_is_gone() {
    let mut stage = Stage::corrected(Smoother::new().half_life(2 * TICK), lift(fx!(1)));
    let start = stage.shown()[0];
    for frame in 1..=10 {
        stage.frame(TICK);
        assert!((stage.shown()[1] - (1.0 - 0.5f64.powf(f64::from(frame) / 2.0))).abs() < 1e-6);
        assert!((stage.shown()[0] - start - 0.1 * f64::from(frame)).abs() < 1e-6, "its own motion goes on");
    }
    (0..20).for_each(|_| drop(stage.frame(TICK)));
    assert_eq!(stage.shown()[1], 1.0);
}

#[test]
fn a_corrected_rotation_fades_the_short_way_round() {
    let mut stage = Stage::corrected(Smoother::new().half_life(TICK), |world| {
        let turned = Quat::from_axis_angle(Vec3::Y, fx!(340)) * world.object(BALL).unwrap().rotation();
        world.set(BALL, Property::Rotation(turned)).unwrap();
    });
    let before = stage.angle();
    stage.frame(TICK);
    // Its own 1.8°, and half of the -20°.
    assert!(((stage.angle() - before).rem_euclid(360.0) - 351.8).abs() < 0.01);
}

#[test]
fn a_far_correction_a_new_shape_and_a_half_life_of_zero_show_at_once() {
    let reshaped = |world: &mut World| {
        lift(fx!(1))(world);
        world.set(BALL, Property::Shape(Shape::sphere(fx!(0.2)))).unwrap();
    };
    for (mut stage, height) in [
        (Stage::corrected(Smoother::new(), lift(fx!(3))), 3.0),
        (Stage::corrected(Smoother::new().snap_distance(fx!(0.5)), lift(fx!(1))), 1.0),
        (Stage::corrected(Smoother::new().half_life(Duration::ZERO), lift(fx!(1))), 1.0),
        (Stage::corrected(Smoother::new(), reshaped), 1.0),
    ] {
        stage.frame(TICK);
        assert_eq!(stage.shown()[1], height);
    }
}

#[test]
fn a_teleport_leaves_no_streak_but_a_fast_body_is_interpolated() {
    let mut stage = Stage::new(Smoother::new());
    (0..41).for_each(|_| drop(stage.frame(TICK / 4)));
    (0..2).for_each(|_| drop(stage.frame(TICK / 4)));
    lift(fx!(30))(&mut stage.world);
    for _ in 0..4 {
        stage.frame(TICK / 4);
        assert_eq!(stage.shown()[1], 30.0);
    }
    stage.world.set(BALL, Property::Velocity(vec3!(0, 0, 300))).unwrap();
    let depths = [(); 4].map(|()| (stage.frame(TICK / 4), stage.shown()[2]).1);
    assert!(depths.windows(2).all(|pair| (pair[1] - pair[0] - 1.5).abs() < 1e-4), "{depths:?}");
}

#[test]
fn a_world_that_goes_back_in_time_glides_there() {
    let mut stage = Stage::corrected(Smoother::new().half_life(TICK), |_| {});
    let was = stage.shown()[0];
    stage.smoother.update_from(stage.now, &stage.world, |_| None);
    assert!((stage.shown()[0] - was).abs() < 1e-6);
    stage.smoother.update_from(stage.now + 50 * TICK, &stage.world, |_| None);
    assert_eq!(stage.smoother.pose(BALL), stage.world.object(BALL).map(|ball| ball.pose()));
}

#[test]
fn what_is_spawned_and_rolled_back_between_two_frames_is_never_heard_of() {
    let mut stage = Stage::new(Smoother::new());
    assert_eq!(stage.frame(TICK).spawned.len(), 2);
    stage.world.spawn(Object::new(Shape::sphere(fx!(1)))).unwrap();
    stage.world.restore(&stage.saved[1]);
    stage.frame(TICK);
    let changes = stage.frame(TICK);
    assert_eq!((changes.spawned, changes.removed, changes.moved), (vec![], vec![], vec![BALL]));
}

/// A renderer that is told only of changes ends each frame with the right objects in the right places, and its picture
/// jerks less than the world does.
#[test]
fn in_a_session_the_changes_are_enough_to_draw_from_and_rollbacks_are_softened() {
    let mut session = session(Plan::new(3, 600).link(link(300, 20, 5)));
    let (mut smoother, mut sprites, mut now) = (Smoother::new(), std::collections::BTreeMap::new(), Duration::ZERO);
    let (mut raw, mut drawn) = (Vec::new(), Vec::new());
    while session.advance(bot) {
        now += Duration::from_secs(1) / 60;
        let client = session.client(PLAYERS[0]);
        let changes = smoother.update(now, client);
        changes.removed.iter().for_each(|id| assert!(sprites.remove(id).is_some()));
        changes.spawned.iter().for_each(|&id| assert!(sprites.insert(id, smoother.pose(id)).is_none()));
        changes
            .moved
            .iter()
            .for_each(|&id| assert_ne!(sprites.insert(id, smoother.pose(id)).unwrap(), smoother.pose(id)));
        let Some((world, game)) = client.world().zip(client.game()) else { continue };
        assert!(world.objects().map(|object| (object.id(), smoother.pose(object.id()))).eq(sprites.clone()));
        if let Some(&other) = game.avatars.get(&PLAYERS[1]).filter(|_| (60..540).contains(&world.tick())) {
            raw.push(world.object(other).unwrap().position());
            drawn.push(smoother.pose(other).unwrap().position);
        }
    }
    assert!(sprites.contains_key(&LAMP) && session.client(PLAYERS[0]).statistics().rollbacks > 20);
    let jerks =
        |path: &[Vec3]| path.windows(3).map(|at| (at[2] - at[1] * 2 + at[0]).length().to_f64().powi(2)).sum::<f64>();
    assert!(jerks(&drawn) < jerks(&raw) / 10.0, "{} against {}", jerks(&drawn), jerks(&raw));
}

/// A game whose faulty build lifts the ball by a metre in tick 20.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Drift<const FAULTY: bool>;

impl<const FAULTY: bool> Game for Drift<FAULTY> {
    const ID: &'static str = "drift";
    type Input = ();
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        if FAULTY && tick.number() == 20 {
            lift(fx!(1))(world);
        }
    }
}

#[test]
fn a_repair_fades_whether_or_not_the_client_predicts() {
    for settings in [ClientSettings::new().window(0), ClientSettings::new().input_delay(0)] {
        let mut host = Host::new(Stage::new(Smoother::new()).world, Drift::<false>, (), HostSettings::new(1)).unwrap();
        let mut client = Client::<Drift<true>>::new(settings).unwrap();
        let (mut smoother, mut heights) = (Smoother::new().half_life(TICK), Vec::new());
        for now in (0..200).map(|frame| TICK * frame) {
            host.handle_time(now);
            host.exchange(now, &mut client);
            client.handle_time(now, |_| ());
            smoother.update(now, &client);
            if client.statistics().repairs > 0 {
                heights.push(smoother.pose(BALL).unwrap().position.y);
            }
        }
        assert_eq!(heights[..4], [fx!(0.5), fx!(0.25), fx!(0.125), fx!(0.0625)]);
        assert_eq!(heights.last(), Some(&Fx::ZERO));
    }
}

#[test]
fn a_new_round_shows_at_once_and_its_time_starts_again() {
    let ball_at = |height| {
        let mut world = World::with_settings(Settings::default().tick_rate(50).gravity(Vec3::ZERO)).unwrap();
        world.spawn(Object::new(Shape::sphere(fx!(0.1))).at(Vec3::Y * height).dynamic()).unwrap();
        world
    };
    let mut host = Host::new(ball_at(0), Drift::<false>, (), HostSettings::new(1)).unwrap();
    let mut client = Client::<Drift<false>>::new(ClientSettings::new()).unwrap();
    let (mut smoother, mut seen) = (Smoother::new(), Vec::new());
    for frame in 0..200 {
        if frame == 150 {
            host.next_round(ball_at(1), Drift).unwrap();
        }
        host.handle_time(TICK * frame);
        host.exchange(TICK * frame, &mut client);
        client.handle_time(TICK * frame, |_| ());
        let is_told = smoother.update(TICK * frame, &client).moved == [BALL];
        seen.extend(smoother.pose(BALL).filter(|_| is_told).map(|pose| (pose.position.y, smoother.tick().0 <= 1)));
    }
    assert_eq!(seen, [(Fx::ONE, true)]);
}
