//! What mirroring costs beside the step. `cargo bench -p lockjoint-bevy --no-default-features` runs it.
//!
//! Each scene is played twice over, frame by frame in turn: by an app, and by a bare client and relay with the same settings. The
//! difference is all that the plugin adds: smoothing, writing `Transform`s and its own systems. A third copy is only stepped.

use std::hint::black_box;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use lockjoint_bevy::netcode::{Client, ClientSettings, Host, HostSettings};
use lockjoint_bevy::prelude::*;

const FRAME: Duration = Duration::from_nanos(16_666_667);
const FRAMES: usize = 400;

/// Boxes at rest on a floor, which fall asleep.
fn sleeping(world: &mut World, count: u32) {
    world.spawn((Collider::cuboid(400.0, 1.0, 400.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    for at in 0..count {
        let place = Transform::from_xyz((at % 100) as f32 * 2.0 - 100.0, 0.5, (at / 100) as f32 * 2.0 - 100.0);
        world.spawn((RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), place));
    }
}

/// Bodies that spin and cross a floor, or with no floor fall freely, which is the cheapest step there is.
fn moving(world: &mut World, collider: &Collider, has_floor: bool) {
    if has_floor {
        world.spawn((Collider::cuboid(400.0, 1.0, 400.0), Transform::from_xyz(0.0, -0.5, 0.0), Friction(0.0)));
    }
    for at in 0..1000 {
        let place = Transform::from_xyz((at % 40) as f32 * 3.0 - 60.0, 0.5, (at / 40) as f32 * 3.0 - 60.0);
        world.spawn((
            RigidBody::Dynamic,
            collider.clone(),
            place,
            LinearVelocity(Vec3::X * 3.0),
            AngularVelocity(Vec3::Y),
        ));
    }
}

fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

/// The median microseconds of a step, and of what the plugin adds to a frame.
fn measure(level: impl FnOnce(&mut World)) -> [f64; 2] {
    let mut app = App::new();
    app.add_plugins((TimePlugin, LockjointPlugin::<NoRules>::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .insert_resource(StartSession::new(Mode::Alone, NoRules));
    level(app.world_mut());
    app.update();
    let mut stepped = app.world().resource::<Session<NoRules>>().starting_world().expect("it was baked");
    let settings = ClientSettings::new().input_delay(0).touches(true);
    let mut client = Client::with_world(&stepped, &NoRules, &(), settings).expect("a sound start");
    let mut relay = Host::relay(HostSettings::new(1).countdown(Duration::from_millis(50))).expect("sound settings");

    let (mut now, mut samples) = (Duration::ZERO, [Vec::new(), Vec::new()]);
    for _ in 0..FRAMES {
        let bare = timed(|| {
            now += FRAME;
            relay.handle_time(now);
            relay.exchange(now, &mut client);
            client.handle_time(now, |_| ());
            relay.exchange(now, &mut client);
            while client.poll_touch().is_some() {}
        });
        samples[1].push(timed(|| app.world_mut().run_schedule(PreUpdate)) - bare);
        samples[0].push(timed(|| black_box(&mut stepped).step()));
        app.world_mut().run_schedule(First);
    }
    assert!(app.world().resource::<Simulation>().tick().abs_diff(client.world().map_or(0, SimWorld::tick)) < 5);
    samples.map(|mut samples| *samples[100..].select_nth_unstable_by((FRAMES - 100) / 2, f64::total_cmp).1)
}

fn main() {
    let (cube, ball) = (Collider::cuboid(1.0, 1.0, 1.0), Collider::sphere(0.5));
    println!("{:<26}{:>10}{:>12}{:>8}", "scene", "step µs", "mirror µs", "share");
    for (name, [step, mirror]) in [
        ("1,000 sliding boxes", measure(|world| moving(world, &cube, true))),
        ("1,000 sliding balls", measure(|world| moving(world, &ball, true))),
        ("1,000 boxes in free fall", measure(|world| moving(world, &cube, false))),
    ] {
        println!("{name:<26}{step:>10.1}{mirror:>12.1}{:>8.2}", mirror / step);
    }
    for count in [0, 10_000] {
        let [step, mirror] = measure(|world| sleeping(world, count));
        println!("{:<26}{step:>10.1}{mirror:>12.1}", format!("{count} sleeping boxes"));
    }
}
