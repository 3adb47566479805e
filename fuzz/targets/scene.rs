//! Text with a brace in it is read as a scene, which cannot name files. Anything else is read as a level's OBJ file.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use lockjoint_fuzz::{exercise, fixture_files, in_repository, sow};
use lockjoint_sim::World;
use lockjoint_sim::scene::{Diagnostic, Scene, to_json};

const LEVEL: &str = r#"{ "objects": [
    { "shape": { "type": "mesh", "file": "level.obj" } },
    { "shape": { "type": "box", "size": [1, 1, 1] }, "dynamic": true, "position": [0, 0.4, -1], "velocity": [-9, -9, 0] },
    { "shape": { "type": "cylinder", "radius": 0.3, "height": 1 }, "dynamic": true, "position": [4, 2, -2], "velocity": [0, -200, 0] }
] }"#;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = in_repository("fuzz/target/levels").join(std::process::id().to_string());
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("level.json"), LEVEL).unwrap();
    folder
});

fn seed() {
    let files = [fixture_files("json"), fixture_files("obj")].concat();
    sow("scene", files.iter().map(|path| fs::read(path).unwrap()));
    // These hold every key, each scene on lines of its own.
    let samples = fs::read_to_string(in_repository("replay-tool/tests/command/schema/samples.json")).unwrap();
    let scenes = samples.trim_end().trim_end_matches(']').split("\n  {").skip(1);
    sow("scene", scenes.map(|rest| format!("{{{}", rest.trim_end().trim_end_matches(',')).into_bytes()));
}

fn read(bytes: &[u8]) -> Result<Scene, Diagnostic> {
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| text.contains('{')) {
        return text.parse();
    }
    fs::write(FOLDER.join("level.obj"), bytes).unwrap();
    Scene::load(FOLDER.join("level.json"))
}

fn assert_printable(diagnostic: &Diagnostic) {
    let text = format!("{diagnostic}\n{}", diagnostic.render());
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
}

fn properties(world: &World) -> Vec<lockjoint_sim::Object> {
    world.objects().map(|object| object.to_object()).collect()
}

libfuzzer_sys::fuzz_target!(init: seed(), |bytes: &[u8]| {
    let scene = match read(bytes) {
        Ok(scene) => scene,
        Err(refusal) => return assert_printable(&refusal),
    };
    scene.warnings().iter().for_each(assert_printable);
    let mut world = scene.world();
    for event in scene.events().iter().take(4) {
        world.step();
        let _ = world.apply(event.edit());
    }
    let saved: Scene = to_json(&world).parse().expect("a saved scene loads");
    assert_eq!(properties(&saved.world()), properties(&world));
    exercise(world);
});
