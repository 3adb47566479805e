//! Draws the simulation itself, with gizmos.

use bevy::color::palettes::css;
use bevy::prelude::*;
use lockjoint_sim::{Drawing, LineKind};

use crate::convert::ToBevy;
use crate::simulation::Simulation;

/// Draws every shape, contact and joint at the predicted tick, without smoothing. Add it after `DefaultPlugins`.
#[derive(Default)]
pub struct PhysicsDebugPlugin;

/// The gizmo group of [`PhysicsDebugPlugin`]. Turn it on and off in Bevy's `GizmoConfigStore`.
#[derive(Default, Reflect, GizmoConfigGroup)]
pub struct PhysicsGizmos {
    /// Which kinds of line to draw, and where. By default, all.
    #[reflect(ignore)]
    pub drawing: Option<Drawing>,
}

impl Plugin for PhysicsDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<PhysicsGizmos>().add_systems(PostUpdate, draw);
    }
}

fn draw(simulation: Res<Simulation>, mut gizmos: Gizmos<PhysicsGizmos>) {
    if gizmos.config.enabled {
        simulation.world().draw(gizmos.config_ext.drawing.unwrap_or_default(), |line| {
            gizmos.line(line.from.to_bevy(), line.to.to_bevy(), colour(line.kind));
        });
    }
}

fn colour(kind: LineKind) -> Srgba {
    match kind {
        LineKind::Static => css::SILVER,
        LineKind::Kinematic => css::DODGER_BLUE,
        LineKind::Awake => css::ORANGE,
        LineKind::Asleep => css::SLATE_BLUE,
        LineKind::Sensor => css::LIME,
        LineKind::Contact => css::RED,
        LineKind::Joint => css::AQUA,
        _ => css::YELLOW,
    }
}
