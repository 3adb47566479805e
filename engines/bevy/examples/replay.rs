//! Plays any game's replay: `replay FILE`. Space pauses, Left and Right seek, Up and Down change the speed, and A and D orbit.

use bevy::prelude::*;
use lockjoint_bevy::prelude::*;
use lockjoint_bevy::sim::BodyKind;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, LockjointPlugin::<NoRules>::default()))
        .add_systems(Startup, setup)
        .add_systems(OnEnter(SessionState::Playing), aim.run_if(run_once))
        .add_systems(Update, (dress, control, orbit, show_error))
        .run()
}

fn setup(mut commands: Commands) -> Result {
    let file = std::env::args_os().nth(1).ok_or("give the path of a replay")?;
    commands.insert_resource(StartSession::new(Mode::Replay(file.into()), NoRules));
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(4.0, 10.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Target(Vec3::ZERO)));
    commands.spawn((Text::default(), Node { margin: UiRect::all(px(12)), ..default() }));
    Ok(())
}

#[derive(Component)]
struct Target(Vec3);

/// Takes in all that can move.
fn aim(simulation: Res<Simulation>, mut camera: Single<(&mut Transform, &mut Target)>) {
    let movers = simulation.world().objects().filter(|object| object.kind() != BodyKind::Static);
    let places = Vec::from_iter(movers.map(|object| object.position().to_bevy()));
    let centre = places.iter().sum::<Vec3>() / places.len().max(1) as f32;
    let reach = places.iter().fold(4.0, |reach, place| place.distance(centre).max(reach));
    *camera.0 = Transform::from_translation(centre + Vec3::new(0.0, 1.0, 1.6) * reach).looking_at(centre, Vec3::Y);
    camera.1.0 = centre;
}

fn orbit(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut camera: Single<(&mut Transform, &Target)>) {
    let way = f32::from(keys.pressed(KeyCode::KeyD)) - f32::from(keys.pressed(KeyCode::KeyA));
    let centre = camera.1.0;
    camera.0.rotate_around(centre, Quat::from_rotation_y(way * time.delta_secs()));
}

fn dress(
    mut commands: Commands,
    shapes: Query<(Entity, &ObjectShape), Changed<ObjectShape>>,
    simulation: Res<Simulation>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, shape) in &shapes {
        let colour = match simulation.object(entity) {
            Some(object) if object.to_object().sensor => Color::hsla(120.0, 0.8, 0.5, 0.25),
            Some(object) if object.kind() != BodyKind::Static => {
                Color::hsl((object.id().get() * 47 % 360) as f32, 0.5, 0.5)
            }
            _ => Color::hsl(0.0, 0.0, 0.45),
        };
        commands.entity(entity).insert((Mesh3d(meshes.add(shape.mesh())), MeshMaterial3d(materials.add(colour))));
    }
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    simulation: Res<Simulation>,
    mut session: If<ResMut<Session<NoRules>>>,
    mut text: Single<&mut Text>,
) {
    let Some(playback) = session.playback() else { return };
    let (tick, speed) = (simulation.tick(), playback.speed());
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::Space => playback.set_speed(if speed == 0.0 { 1.0 } else { 0.0 }),
            KeyCode::ArrowUp => playback.set_speed(speed * 2.0),
            KeyCode::ArrowDown => playback.set_speed(speed / 2.0),
            KeyCode::ArrowLeft => playback.seek(tick.saturating_sub(120)).unwrap_or_else(|why| warn!("{why}")),
            KeyCode::ArrowRight => playback.seek(tick + 120).unwrap_or_else(|why| warn!("{why}")),
            _ => {}
        }
    }
    text.0 = format!("Tick {tick} of {}, speed {speed}", playback.ticks()[1]);
}

fn show_error(mut ends: MessageReader<SessionEnded>, mut text: Single<&mut Text>) {
    ends.read().filter_map(|end| end.error.clone()).for_each(|error| text.0 = error);
}
