use bevy::gizmos::{GizmoAsset, GizmoPlugin};
use bevy::prelude::*;
use lockjoint_bevy::prelude::*;
use lockjoint_bevy::{NetworkStats, Overlay, PhysicsGizmos};

use crate::rig::*;

#[test]
fn the_gizmos_are_a_boxs_twelve_edges_until_they_are_turned_off() {
    let mut app = app_with::<NoRules, _>((AssetPlugin::default(), GizmoPlugin, PhysicsDebugPlugin));
    app.init_asset::<Mesh>().init_asset::<bevy::mesh::skinning::SkinnedMeshInverseBindposes>();
    app.world_mut().spawn((Collider::cuboid(2.0, 2.0, 2.0), Transform::from_xyz(5.0, 0.0, 0.0)));
    app.insert_resource(StartSession::new(Mode::Alone, NoRules));
    let ends = |app: &mut App| {
        run(app, 10);
        let all = app.world().resource::<Assets<GizmoAsset>>().iter();
        Vec::from_iter(all.flat_map(|(_, asset)| asset.buffer().list_positions.clone()))
    };
    let drawn = ends(&mut app);
    assert!(drawn.len() == 24 && drawn.iter().all(|end| (end - Vec3::X * 5.0).abs() == Vec3::ONE), "{drawn:?}");
    app.world_mut().resource_mut::<GizmoConfigStore>().config_mut::<PhysicsGizmos>().0.enabled = false;
    assert_eq!(ends(&mut app), []);
}

#[test]
fn the_overlay_shows_the_round_trip_the_rollback_depth_and_stalls() {
    let network = network(200, 0.0);
    let (mut host, mut guest) = (app::<NoRules>(), app_with::<NoRules, _>(OverlayPlugin));
    host.insert_resource(StartSession::new(Mode::HostOver(network.host()), NoRules));
    guest.insert_resource(StartSession::new(Mode::JoinOver(network.connect()), NoRules));
    for _ in 0..300 {
        host.update();
        guest.update();
    }
    let stats = guest.world().resource::<NetworkStats>().clone();
    let (round_trip, depth) = (stats.link.unwrap().round_trip.as_millis(), stats.rollback_depth);
    assert!((200..240).contains(&round_trip) && (8..20).contains(&depth), "{stats}");
    let text =
        |app: &mut App| app.world_mut().query_filtered::<&Text, With<Overlay>>().single(app.world()).unwrap().0.clone();
    let shown = text(&mut guest);
    assert!(
        shown.contains(&format!("round trip {round_trip} ms")) && shown.contains(&format!("rollback depth {depth},"))
    );

    run(&mut guest, 60);
    let stalls = guest.world().resource::<NetworkStats>().totals.stalls;
    assert!(stalls > stats.totals.stalls && text(&mut guest).contains(&format!("stalls {stalls},")));
}
