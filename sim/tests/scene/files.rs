//! The files that a scene names.

use std::path::PathBuf;

use lockjoint_sim::scene::{Diagnostic, Scene};

use crate::{BALL, file, named};

const TRIANGLE: &str = "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n";

fn scripted(folder: &str, path: &str) -> Result<Scene, Diagnostic> {
    let text = format!(r#"{{ "objects": [{{ "name": "it", {BALL}, "script": {{ "file": "{path}" }} }}] }}"#);
    Scene::load(file(&format!("{folder}/scene.json"), text))
}

fn meshed(folder: &str, path: &str) -> Result<Scene, Diagnostic> {
    let text = format!(r#"{{ "objects": [{{ "shape": {{ "type": "mesh", "file": "{path}" }} }}] }}"#);
    Scene::load(file(&format!("{folder}/scene.json"), text))
}

#[track_caller]
fn assert_refused(result: Result<Scene, Diagnostic>, words: &str) {
    let shown = result.unwrap_err().render();
    assert!(shown.contains(words) && !shown.contains("swordfish") && !shown.contains("31337"), "{shown}");
}

#[test]
fn a_file_of_another_kind_is_refused() {
    for name in ["notes.txt", "notes", ".lua", "notes.lua.bak", "level.obj"] {
        file(&format!("kinds/{name}"), "-- swordfish");
        assert_refused(scripted("kinds/level", &format!("../{name}")), "is not a Lua file");
    }
    file("kinds/mesh.txt", TRIANGLE);
    assert_refused(meshed("kinds", "mesh.txt"), "is not an OBJ file");
    file("kinds/folder.lua/inside", "");
    assert_refused(scripted("kinds", "folder.lua"), "it is a folder");
    for name in ["door.LUA", "door.luau"] {
        file(&format!("kinds/{name}"), "a = 1");
        let world = scripted("kinds/level", &format!("../{name}")).unwrap().world();
        assert_eq!(named(&world, "it").script.as_deref(), Some("a = 1"));
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_judged_by_what_it_leads_to() {
    let link = |name: &str, target: PathBuf| {
        let path = file("links/anchor", "").with_file_name(name);
        _ = std::fs::remove_file(&path);
        std::os::unix::fs::symlink(target, &path).map(|()| path).unwrap()
    };
    let secret = file("links/swordfish.txt", format!("# swordfish\n{TRIANGLE}"));
    link("door.lua", secret.clone());
    link("level.obj", secret.clone());
    link("zeros.lua", "/dev/zero".into());
    link("shared", file("links/real.lua", "a = 1"));
    assert_refused(scripted("links", "door.lua"), "is a link to something that is not a Lua file");
    assert_refused(meshed("links", "level.obj"), "is a link to something that is not an OBJ file");
    assert_refused(scripted("links", "zeros.lua"), "a device");
    assert_refused(Scene::load(link("other.json", secret)), "this is not a scene");
    assert!(scripted("links", "shared").is_ok());
}

#[test]
fn nothing_of_a_refused_file_is_shown() {
    for line in ["v swordfish 0 0", "v 31337 0 0", "v 3133700 0 0", "f 1 2 swordfish", "f 1 2 31337"] {
        file("quiet/level.obj", format!("{TRIANGLE}{line}\nf 1 2 -1"));
        assert_refused(meshed("quiet", "level.obj"), "level.obj");
    }
    assert_refused(Scene::load(file("quiet/key.json", b"swordfish \xfc")), "this is not a scene");
}

#[test]
fn a_script_in_a_code_page_is_to_be_saved_as_utf_8() {
    file("code-page/door.lua", b"\n-- swordfish T\xfcr");
    let advice = "door.lua:2:15: the text stops being UTF-8 here; save the file as UTF-8";
    assert_refused(scripted("code-page", "door.lua"), advice);
}

#[test]
fn a_path_with_single_backslashes_is_told_how_to_write_them() {
    // This is what the first path reads as.
    file("slashes/levelsmain.obj", TRIANGLE);
    for path in [r"levels\main.obj", r"levels\terrain.obj", r"a\\b\new.obj"] {
        let meant = path.replace(r"\\", "/").replace('\\', "/");
        assert_eq!(meshed("slashes", path).unwrap_err().help(), Some(&*format!("write `\"{meant}\"`")));
    }
    file("slashes/tür/main.obj", TRIANGLE);
    assert!(meshed("slashes", r"t\u00fcr\\main.obj").is_ok() && meshed("slashes", r"tür\/main.obj").is_ok());
}

#[test]
fn a_scene_lists_each_file_that_it_read() {
    let text = r#"{ "objects": [{ "shape": { "type": "mesh", "file": "a.obj" } }, { "shape": { "type": "mesh", "file": "./a.obj" } }],
        "events": [{ "tick": 5, "object": 1, "set": { "script": { "file": "b.lua" } } }] }"#;
    let paths = [file("listed/scene.json", text), file("listed/a.obj", TRIANGLE), file("listed/b.lua", "")];
    assert_eq!(Scene::load(&paths[0]).unwrap().files(), paths.map(|path| path.canonicalize().unwrap()));
    assert!(crate::scene(r#"{ "objects": [] }"#).files().is_empty());
}

#[test]
fn a_store_is_asked_once_for_each_file_and_gives_the_same_world_as_a_folder() {
    let object = r#"{ "shape": { "type": "mesh", "file": "parts\\ground.obj" } }"#;
    let (text, asked) = (format!(r#"{{ "objects": [{object}, {object}] }}"#), std::cell::RefCell::new(Vec::new()));
    let stored = Scene::read("level.json", text.clone().into(), |name| {
        asked.borrow_mut().push(name.to_owned());
        Ok(TRIANGLE.into())
    });
    assert_eq!(asked.take(), ["parts/ground.obj"]);
    file("store/parts/ground.obj", TRIANGLE);
    assert_eq!(stored.unwrap().world().hash(), Scene::load(file("store/scene.json", &text)).unwrap().world().hash());
    assert_refused(Scene::read("level.json", text.into(), |_| Err(std::io::Error::other("not packed"))), "not packed");
}
