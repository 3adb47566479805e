//! Starting a session, once its level has loaded.

use bevy::asset::RecursiveDependencyLoadState;
use bevy::prelude::*;
use lockjoint_driver::{Driver, Mode, Options, Record, Start};
use lockjoint_netcode::{ClientSettings, HostSettings, rules_of};
use lockjoint_rules::storable;
use lockjoint_sim as sim;

use crate::authoring::{bake, find_sites};
use crate::mirror::Mirror;
use crate::scene::LockjointScene;
use crate::session::{Session, SyncGame};

type Founder<G> = Box<dyn FnOnce(&mut sim::World) -> G + Send + Sync>;

/// Insert this resource to start a session, in place of any other. When the level's assets have loaded, it becomes a [`Session`].
///
/// The game's state and config, and the level, count only on the machine that hosts. Others are sent that machine's.
#[derive(Resource)]
pub struct StartSession<G: SyncGame> {
    mode: Mode,
    founder: Founder<G>,
    config: G::Config,
    options: Options,
    scene: Option<Handle<LockjointScene>>,
}

impl<G: SyncGame<Config: Default>> StartSession<G> {
    /// A session whose rules start in this state.
    pub fn new(mode: Mode, game: G) -> Self {
        Self::from_world(mode, |_| game)
    }

    /// The same, with a state that is made from the baked world, as when it holds the ids of named objects.
    pub fn from_world(mode: Mode, game: impl FnOnce(&mut sim::World) -> G + Send + Sync + 'static) -> Self {
        Self::with_config(mode, G::Config::default(), game)
    }
}

impl<G: SyncGame> StartSession<G> {
    /// As [`from_world`](Self::from_world), with the session's config.
    pub fn with_config(
        mode: Mode,
        config: G::Config,
        game: impl FnOnce(&mut sim::World) -> G + Send + Sync + 'static,
    ) -> Self {
        Self { mode, founder: Box::new(game), config, options: Options::default(), scene: None }
    }

    /// Starts from a scene file. The authored entities are added to its objects.
    #[must_use]
    pub fn scene(self, scene: Handle<LockjointScene>) -> Self {
        Self { scene: Some(scene), ..self }
    }

    /// Records the session to a file.
    #[must_use]
    pub fn record(mut self, path: impl Into<std::path::PathBuf>) -> Self {
        self.options.record = Record::To(path.into());
        self
    }

    /// Sets this machine's input delay, name, count of players and so on.
    #[must_use]
    pub fn client(mut self, settings: ClientSettings) -> Self {
        self.options.client = settings;
        self
    }

    /// Sets how many players a host waits for, its seats and so on. By default it starts at once, and 7 more can join.
    #[must_use]
    pub fn host(mut self, settings: HostSettings) -> Self {
        self.options.host = settings;
        self
    }

    /// Replaces all of the options.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The world to add the authored entities to, or `None` while anything is loading.
    pub(crate) fn level(&self, world: &mut World) -> Result<Option<sim::World>, String> {
        #[cfg(feature = "mesh")]
        if !crate::authoring::construct_colliders(world)? {
            return Ok(None);
        }
        let Some(handle) = self.scene.as_ref().filter(|_| self.mode.may_host()) else {
            return Ok(Some(sim::World::new()));
        };
        let state = world.get_resource::<AssetServer>().and_then(|it| it.get_recursive_dependency_load_state(handle));
        if let Some(RecursiveDependencyLoadState::Failed(why)) = state {
            return Err(why.to_string());
        }
        let scenes = world.get_resource::<Assets<LockjointScene>>();
        let scenes = scenes.ok_or("add Bevy's `AssetPlugin` before `LockjointPlugin` to load scenes")?;
        Ok(scenes.get(handle).map(|scene| {
            let level = scene.world();
            if !scene.events().is_empty() || level.objects().any(|object| object.script().is_some()) {
                warn!("the scene's events and scripts are not run: in a game, its rules edit the world");
            }
            level
        }))
    }

    pub(crate) fn start(self, world: &mut World, level: sim::World) -> Result<(Session<G>, Mirror), String> {
        storable::check_types::<G>().map_err(|why| why.to_string())?;
        let (sites, is_networked) = (find_sites(world), self.mode.is_networked());
        let level = self.mode.may_host().then(|| bake(world, &sites, level)).transpose()?;
        let (saved, mut start) = (level.as_ref().map(sim::World::save), None);
        if let Some(mut level) = level.filter(|_| self.mode.needs_world()) {
            let game = (self.founder)(&mut level);
            let (state, config) = storable::write_start(&game, &self.config).map_err(|why| why.to_string())?;
            start = Some(Start { world: level, state, config });
        }
        let driver = Driver::start(rules_of::<G>(), self.mode, start, self.options).map_err(|why| why.to_string())?;
        Ok((Session::new(driver, is_networked, saved), Mirror::new(world, sites)))
    }
}
