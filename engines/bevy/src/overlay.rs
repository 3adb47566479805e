//! The network's figures, in a corner of the window.

use bevy::prelude::*;

use crate::session::SessionState;
use crate::stats::NetworkStats;

/// Shows the session's state, round trip, rollback depth and stalls.
#[derive(Default)]
pub struct OverlayPlugin;

/// On the overlay's text. Change its `Node` to move it, or its `Visibility` to hide it.
#[derive(Component)]
pub struct Overlay;

impl Plugin for OverlayPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Startup, spawn).add_systems(Update, write);
    }
}

fn spawn(mut commands: Commands) {
    let padding = UiRect::all(px(6));
    let node = Node { position_type: PositionType::Absolute, top: px(8), right: px(8), padding, ..default() };
    let (font, backdrop) = (TextFont::from_font_size(14.0), BackgroundColor(Color::BLACK.with_alpha(0.7)));
    commands.spawn((Overlay, Text::default(), font, node, backdrop, GlobalZIndex(i32::MAX)));
}

fn write(state: Res<State<SessionState>>, stats: Res<NetworkStats>, mut text: Single<&mut Text, With<Overlay>>) {
    text.set_if_neq(Text(format!("{:?}, {}", state.get(), *stats)));
}
