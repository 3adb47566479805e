use std::cell::RefCell;
use std::io::Write;
use std::time::Duration;

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::tracing_subscriber::util::SubscriberInitExt;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use lockjoint_bevy::netcode::simulated::Conditions;
use lockjoint_bevy::prelude::*;
use lockjoint_bevy::sim::ObjectRef;
use lockjoint_bevy::{SimulatedNetwork, SyncGame};

pub const FRAME: Duration = Duration::from_nanos(16_666_667);

pub fn app<G: SyncGame>() -> App {
    app_with::<G, _>(TransformPlugin)
}

pub fn app_with<G: SyncGame, M>(plugins: impl bevy::app::Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, plugins, LockjointPlugin::<G>::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    // So that `logged` sees its systems.
    app.edit_schedule(Last, |last| _ = last.set_executor(SingleThreadedExecutor::new()));
    app.edit_schedule(PreUpdate, |first| _ = first.set_executor(SingleThreadedExecutor::new()));
    keep::<SessionEnded>(&mut app);
    app
}

pub fn run(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}

/// Runs until the world has reached this tick.
pub fn run_to(app: &mut App, tick: u64) {
    for _ in 0..10_000 {
        if simulation(app).tick() >= tick {
            return;
        }
        app.update();
    }
    panic!("it stopped at tick {}: {:?}", simulation(app).tick(), kept::<SessionEnded>(app));
}

/// An app with no rules, whose level is `level`, as it starts.
pub fn baked<T>(level: impl FnOnce(&mut World) -> T) -> (App, T) {
    let mut app = app::<NoRules>();
    let made = level(app.world_mut());
    app.insert_resource(StartSession::new(Mode::Alone, NoRules));
    while !matches!(state(&app), SessionState::Lobby | SessionState::Playing | SessionState::Ended) {
        app.update();
    }
    (app, made)
}

/// Why this level is refused.
pub fn refusal(level: impl FnOnce(&mut World)) -> String {
    let (app, ()) = baked(level);
    assert_eq!(state(&app), SessionState::Ended);
    kept::<SessionEnded>(&app)[0].error.clone().unwrap()
}

pub fn floor(world: &mut World) -> Entity {
    world.spawn((Name::new("floor"), Collider::cuboid(100.0, 1.0, 100.0), Transform::from_xyz(0.0, -0.5, 0.0))).id()
}

pub fn network(round_trip_ms: u64, loss_percent: f64) -> SimulatedNetwork {
    SimulatedNetwork::new(Conditions::new().round_trip(Duration::from_millis(round_trip_ms)).loss_percent(loss_percent))
}

pub fn state(app: &App) -> SessionState {
    *app.world().resource::<State<SessionState>>().get()
}

pub fn simulation(app: &App) -> &Simulation {
    app.world().resource()
}

#[track_caller]
pub fn object(app: &App, entity: Entity) -> ObjectRef<'_> {
    simulation(app).object(entity).unwrap_or_else(|| panic!("no object: {:?}", kept::<SessionEnded>(app)))
}

pub fn named(app: &App, name: &str) -> Option<Entity> {
    simulation(app).entity(simulation(app).world().named(name).next()?.id())
}

pub fn place(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(found.distance(expected.into()) <= tolerance, "{found} is not {expected:?}");
}

#[derive(Resource)]
struct Kept<T>(Vec<T>);

pub fn keep<M: Message + Clone>(app: &mut App) {
    keep_as(app, M::clone);
}

pub fn keep_as<M: Message, T: Send + Sync + 'static>(app: &mut App, note: fn(&M) -> T) {
    let add = move |mut messages: MessageReader<M>, mut kept: ResMut<Kept<T>>| kept.0.extend(messages.read().map(note));
    app.insert_resource(Kept::<T>(Vec::new())).add_systems(Update, add);
}

pub fn kept<T: Send + Sync + 'static>(app: &App) -> &[T] {
    &app.world().resource::<Kept<T>>().0
}

thread_local!(static LOG: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        LOG.with_borrow_mut(|log| log.write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// What this thread logs meanwhile.
pub fn logged(work: impl FnOnce()) -> String {
    bevy::log::tracing_subscriber::fmt().with_ansi(false).with_writer(|| Log).finish().try_init().ok();
    LOG.take();
    work();
    String::from_utf8(LOG.take()).unwrap()
}
