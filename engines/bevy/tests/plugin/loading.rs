use std::fs;
use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use bevy::world_serialization::WorldSerializationPlugin;
use lockjoint_bevy::prelude::*;

use crate::colliders::ray;
use crate::rig::*;

fn with_assets(folder: &Path) -> App {
    let assets = AssetPlugin { file_path: folder.display().to_string(), ..default() };
    let mut app = app_with::<NoRules, _>((assets, TransformPlugin, WorldSerializationPlugin));
    app.init_asset::<Mesh>().register_type::<Mesh3d>().register_type::<Name>().register_type::<Transform>();
    app.register_type::<GlobalTransform>().register_type::<TransformTreeChanged>();
    app.register_type::<ChildOf>().register_type::<Children>();
    app
}

fn load(app: &mut App) {
    for _ in 0..20_000 {
        app.update();
        if matches!(state(app), SessionState::Playing | SessionState::Ended) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    panic!("it is still {:?}", state(app));
}

fn from_scene(files: &[(&str, &[u8])]) -> App {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("assets/levels")).unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join("assets").join(name), bytes).unwrap());
    let mut app = with_assets(&folder.path().join("assets"));
    let scene = app.world().resource::<AssetServer>().load("levels/one.json");
    app.insert_resource(StartSession::new(Mode::Alone, NoRules).scene(scene));
    app.world_mut().spawn((
        Name::new("ball"),
        RigidBody::Dynamic,
        Collider::sphere(0.5),
        Transform::from_xyz(1.0, 4.0, 1.0),
    ));
    load(&mut app);
    app
}

const SCENE: &str =
    r#"{"objects": [{"name": "ground", "shape": {"type": "mesh", "file": "../ground.obj"}, "position": [0, 2, 0]}]}"#;
const GROUND: &[u8] = b"v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n";

#[test]
fn a_scene_loads_with_its_mesh_however_it_was_saved_and_joins_the_authored_entities() {
    let utf16 = Vec::from_iter(format!("\u{feff}{SCENE}\r\n").encode_utf16().flat_map(u16::to_le_bytes));
    for scene in [SCENE.as_bytes(), &utf16] {
        let mut app = from_scene(&[("levels/one.json", scene), ("ground.obj", GROUND)]);
        run_to(&mut app, 90);
        assert_near(place(&app, named(&app, "ball").unwrap()), [1.0, 2.5, 1.0], 0.002);
        let ground = app.world().entity(named(&app, "ground").unwrap());
        assert!(ground.contains::<ObjectShape>() && ground.get::<Name>().unwrap().as_str() == "ground");
    }
}

#[test]
fn a_scene_that_cannot_load_ends_the_session_with_the_reason() {
    let outside = SCENE.replace("../", "../../");
    for (files, expected) in [
        (vec![], "one.json"),
        (vec![("levels/one.json", SCENE.as_bytes())], "ground.obj"),
        (vec![("levels/one.json", br#"{"objects": [{"shpe": 1}]}"#)], "shpe"),
        (vec![("levels/one.json", outside.as_bytes()), ("../ground.obj", GROUND)], "outside"),
    ] {
        let app = from_scene(&files);
        let why = kept::<SessionEnded>(&app)[0].error.clone().unwrap();
        assert!(why.contains(expected), "{why}");
    }
}

#[test]
fn a_session_waits_for_a_mesh_and_makes_a_collider_of_it() {
    let mut app = with_assets(Path::new("none"));
    let mesh = app.world().resource::<Assets<Mesh>>().reserve_handle();
    let rock = (RigidBody::Dynamic, Mesh3d(mesh.clone()), ColliderConstructor::ConvexHullFromMesh);
    let rock = app.world_mut().spawn(rock).id();
    app.insert_resource(StartSession::new(Mode::Alone, NoRules));
    run(&mut app, 5);
    assert_eq!(state(&app), SessionState::Loading);
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&mesh, Cuboid::new(1.0, 2.0, 3.0).into()).unwrap();
    load(&mut app);
    assert!((object(&app, rock).mass().to_bevy() - 6000.0).abs() < 0.1);
}

#[test]
fn a_session_waits_for_a_scene_of_meshes_and_gives_each_the_collider_for_its_name() {
    let mut app = with_assets(Path::new("none"));
    let scene = app.world().resource::<Assets<WorldAsset>>().reserve_handle();
    let hierarchy =
        ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh).without_constructor_for_name("bush");
    app.world_mut().spawn((
        WorldAssetRoot(scene.clone()),
        RigidBody::Static,
        hierarchy,
        Transform::from_scale(Vec3::splat(2.0)),
    ));
    app.insert_resource(StartSession::new(Mode::Alone, NoRules));
    run(&mut app, 5);
    assert_eq!(state(&app), SessionState::Loading);

    // As from glTF: a node has the name, and its child has the mesh.
    let (mut nodes, cube) = (World::new(), app.world_mut().resource_mut::<Assets<Mesh>>().add(Cuboid::default()));
    for (name, x) in [("bush", 2.0), ("wall", 4.0)] {
        nodes.spawn((Name::new(name), Transform::from_xyz(x, 0.0, 0.0), children![Mesh3d(cube.clone())]));
    }
    app.world_mut().resource_mut::<Assets<WorldAsset>>().insert(&scene, WorldAsset::new(nodes)).unwrap();
    load(&mut app);
    let hit = ray(&mut app, [0.0, 0.1, 0.2], Dir3::X).unwrap();
    assert_near(hit.point, [7.0, 0.1, 0.2], 0.001);
    assert!(app.world().entity(hit.entity).contains::<Mesh3d>());
    assert_near(place(&app, hit.entity), [8.0, 0.0, 0.0], 0.001);
}
