//! A game for four. WASD moves, Space jumps or brakes, E gets in and out of the car, and F1 draws the physics.
//!
//! Run it with `host`, and again with `join INVITE`. `sync-test`, `spectate INVITE` and `replay FILE` work too.

mod level;
mod rules;

use bevy::prelude::*;
use lockjoint_bevy::PhysicsGizmos;
use lockjoint_bevy::netcode::HostSettings;
use lockjoint_bevy::prelude::*;

use crate::level::Look;
use crate::rules::Yard;

#[derive(Component)]
struct Score;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, LockjointPlugin::<Yard>::default(), PhysicsDebugPlugin, OverlayPlugin))
        .add_systems(Startup, (level::spawn, setup))
        .add_systems(ReadInputs, read_keys)
        .add_systems(Update, ((dress_players, paint).chain(), show_news, toggle_gizmos))
        .run()
}

fn setup(mut commands: Commands, mut gizmos: ResMut<GizmoConfigStore>) -> Result {
    let sun = DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(4.0, 10.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 14.0, 20.0).looking_at(Vec3::Z, Vec3::Y)));
    commands.spawn((Score, Text::default(), Node { margin: UiRect::all(px(12)), ..default() }));
    gizmos.config_mut::<PhysicsGizmos>().0.enabled = false;

    let start = StartSession::from_world(Mode::from_args(std::env::args().skip(1))?, Yard::new);
    commands.insert_resource(start.host(HostSettings::new(1).seats(4)));
    Ok(())
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut inputs: ResMut<LocalInputs<Yard>>) {
    let axis = |less, more| 100 * (i8::from(keys.pressed(more)) - i8::from(keys.pressed(less)));
    let input = &mut inputs[0];
    (input.right, input.forward) = (axis(KeyCode::KeyA, KeyCode::KeyD), axis(KeyCode::KeyS, KeyCode::KeyW));
    input.jump = keys.pressed(KeyCode::Space);
    input.use_car |= keys.just_pressed(KeyCode::KeyE);
}

/// The rules spawn the players, so their entities come with only a shape and a name.
fn dress_players(mut commands: Commands, players: Query<(Entity, &ObjectShape, &Name), Added<ObjectShape>>) {
    for (entity, shape, name) in &players {
        let seat = name.trim_start_matches("player ").parse().unwrap_or(0.0);
        commands.entity(entity).insert(Look(shape.mesh(), 340.0 - 95.0 * seat));
    }
}

fn paint(
    mut commands: Commands,
    looks: Query<(Entity, &Look), Added<Look>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, Look(mesh, hue)) in &looks {
        let material = MeshMaterial3d(materials.add(Color::hsl(*hue, 0.5, 0.5)));
        commands.entity(entity).insert((Mesh3d(meshes.add(mesh.clone())), material));
    }
}

fn show_news(
    session: If<Res<Session<Yard>>>,
    mut invites: MessageReader<InviteReady>,
    mut goals: MessageReader<Effect<Yard>>,
    mut score: Single<&mut Text, With<Score>>,
) {
    invites.read().for_each(|invite| println!("{}", invite.0));
    goals.read().for_each(|_| info!("goal!"));
    score.0 = format!("Goals: {}", session.game().map_or(0, |yard| yard.goals));
}

fn toggle_gizmos(keys: Res<ButtonInput<KeyCode>>, mut gizmos: ResMut<GizmoConfigStore>) {
    gizmos.config_mut::<PhysicsGizmos>().0.enabled ^= keys.just_pressed(KeyCode::F1);
}
