//! The plugin.

use std::marker::PhantomData;

use bevy::prelude::*;
use bevy::state::app::StatesPlugin;

use crate::frame;
use crate::input::{LocalInputs, ReadInputs};
use crate::messages::{
    CollisionEnd, CollisionStart, CommandSettled, Desynced, Effect, EffectCancelled, InviteReady, SessionEnded,
};
use crate::scene::{LockjointScene, SceneLoader};
use crate::session::{SessionState, SyncGame};
use crate::simulation::Simulation;
use crate::stats::NetworkStats;

/// Runs sessions of the game `G`. An app has one. Add it after `DefaultPlugins` or `MinimalPlugins`.
pub struct LockjointPlugin<G>(PhantomData<G>);

/// The plugin's systems in `PreUpdate`. After them the entities, the messages and the [`Simulation`] are this frame's.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LockjointSystems;

impl<G> Default for LockjointPlugin<G> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<G: SyncGame> Plugin for LockjointPlugin<G> {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<StatesPlugin>() {
            app.add_plugins(StatesPlugin);
        }
        if app.is_plugin_added::<AssetPlugin>() {
            app.init_asset::<LockjointScene>().init_asset_loader::<SceneLoader>();
        }
        app.init_state::<SessionState>()
            .init_schedule(ReadInputs)
            .init_resource::<LocalInputs<G>>()
            .init_resource::<Simulation>()
            .init_resource::<NetworkStats>()
            .add_message::<CollisionStart>()
            .add_message::<CollisionEnd>()
            .add_message::<Effect<G>>()
            .add_message::<EffectCancelled<G>>()
            .add_message::<CommandSettled>()
            .add_message::<Desynced>()
            .add_message::<InviteReady>()
            .add_message::<SessionEnded>()
            .configure_sets(PreUpdate, LockjointSystems.after(bevy::input::InputSystems))
            .add_systems(PreUpdate, (frame::start_or_stop::<G>, frame::play::<G>).chain().in_set(LockjointSystems))
            .add_systems(Last, frame::leave_on_exit::<G>);
        #[cfg(debug_assertions)]
        app.add_systems(Last, frame::warn_of_writes::<G>);
    }

    /// The same for every game, so that Bevy refuses a second.
    fn name(&self) -> &str {
        "LockjointPlugin"
    }
}
