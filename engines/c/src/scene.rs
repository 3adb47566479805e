//! JSON scene files.

use std::ffi::c_char;

use lockjoint_sim::scene::{self, Scene};

use crate::pointer::{In, Out};
use crate::registry::Registry;
use crate::status::{Status, give, give_borrowed, run};
use crate::world::WorldId;

/// A scene file: a starting world, and any edits that it times.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SceneId {
    pub bits: u64,
}

static SCENES: Registry<Scene> = Registry::new("scene");

/// Reads a scene, and the files that it names. An error's message gives the line.
#[unsafe(no_mangle)]
pub extern "C" fn lj_scene_load(path: In<c_char>, out: Out<SceneId>) -> Status {
    give(out, || Ok(SceneId { bits: SCENES.add(Scene::load(path.text("path")?)?) }))
}

/// Reads a scene that names no other file from its text.
#[unsafe(no_mangle)]
pub extern "C" fn lj_scene_parse(json: In<c_char>, out: Out<SceneId>) -> Status {
    give(out, || Ok(SceneId { bits: SCENES.add(json.text("json")?.parse()?) }))
}

/// Frees a scene. Its worlds live on.
#[unsafe(no_mangle)]
pub extern "C" fn lj_scene_destroy(scene: SceneId) -> Status {
    run(|| SCENES.remove(scene.bits).map(drop))
}

/// What is doubtful in it, as lines of text.
#[unsafe(no_mangle)]
pub extern "C" fn lj_scene_get_warnings(scene: SceneId, out: Out<In<c_char>>) -> Status {
    give_borrowed(out, |given| {
        let lines =
            SCENES.read(scene.bits, |scene| Ok(Vec::from_iter(scene.warnings().iter().map(ToString::to_string))))?;
        Ok(given.text(&lines.join("\n")))
    })
}

/// Makes a world as the scene starts.
#[unsafe(no_mangle)]
pub extern "C" fn lj_scene_create_world(scene: SceneId, out: Out<WorldId>) -> Status {
    give(out, || SCENES.read(scene.bits, |scene| Ok(WorldId::new(scene.world()))))
}

/// Makes the edits that the scene has for the world's tick, before its step. If some are refused, the first gives the status.
#[unsafe(no_mangle)]
pub extern "C" fn lj_scene_apply_events(scene: SceneId, world: WorldId) -> Status {
    run(|| {
        SCENES.read(scene.bits, |scene| {
            world.edit(|world| {
                let outcomes = scene.events_at(world.tick()).iter().map(|event| world.apply(event.edit()).map(drop));
                Ok(Vec::from_iter(outcomes).into_iter().collect::<Result<(), _>>()?)
            })
        })
    })
}

/// A world as the text of a scene.
#[unsafe(no_mangle)]
pub extern "C" fn lj_world_to_json(world: WorldId, out: Out<In<c_char>>) -> Status {
    give_borrowed(out, |given| world.read(|world| Ok(given.text(&scene::try_to_json(world)?))))
}
