//! Scene files as assets.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use lockjoint_sim::scene::Scene;

/// A scene file, with the meshes that it names. Give it to [`StartSession::scene`](crate::StartSession::scene).
///
/// A session starts from its objects. It does not run the scene's events or scripts: the rules do that work.
#[derive(Asset, TypePath, Debug, Deref)]
pub struct LockjointScene(pub Scene);

#[derive(Default, TypePath)]
pub(crate) struct SceneLoader;

impl AssetLoader for SceneLoader {
    type Asset = LockjointScene;
    type Settings = ();
    type Error = io::Error;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> io::Result<LockjointScene> {
        let (path, mut bytes) = (context.path().clone(), Vec::new());
        reader.read_to_end(&mut bytes).await?;
        // Reading a scene cannot wait, so it begins again with each file that it turns out to need.
        let mut files = HashMap::<String, Result<Vec<u8>, String>>::new();
        loop {
            let (scene, wanted) = {
                let wanted = RefCell::new(None);
                let scene = Scene::read(&path.to_string(), bytes.clone(), |name| match files.get(name) {
                    Some(file) => file.clone().map_err(io::Error::other),
                    None => {
                        wanted.replace(Some(name.to_owned()));
                        Err(io::ErrorKind::WouldBlock.into())
                    }
                });
                (scene, wanted.into_inner())
            };
            let Some(name) = wanted else {
                let scene = scene.map_err(|fault| io::Error::other(fault.render()))?;
                scene.warnings().iter().for_each(|warning| warn!("{}", warning.render()));
                return Ok(LockjointScene(scene));
            };
            let file = match path.resolve_embed_str(&name) {
                Ok(file) if file.is_unapproved() => Err("it is outside the assets' folder".into()),
                Ok(file) => context.read_asset_bytes(file).await.map_err(|why| why.to_string()),
                Err(why) => Err(why.to_string()),
            };
            files.insert(name, file);
        }
    }

    /// A typed handle loads any other `.json` as well.
    fn extensions(&self) -> &[&str] {
        &["lockjoint.json"]
    }
}
