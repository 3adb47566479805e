//! All three engines are given the same scenes.

use lockjoint_sim::{BodyKind, Fx, ObjectId};

use super::*;
use crate::floats::vector;
use crate::scenes::{ALL, Event, named};

/// Plays the scene in each engine, and calls `check` with Lockjoint and each peer.
fn after(scene: &Scene, ticks: u64, check: impl Fn(&dyn Contender, &dyn Contender, &str)) {
    let edits = scene.edits();
    let mut engines = load(scene, &edits);
    engines.iter_mut().for_each(|engine| (0..ticks).for_each(|_| engine.advance()));
    (1..3).for_each(|peer| check(&*engines[0], &*engines[peer], NAMES[peer]));
}

fn kind(scene: &Scene, id: ObjectId) -> BodyKind {
    scene.objects.get(id.get() as usize - 1).map_or(BodyKind::Dynamic, |(_, object)| object.kind)
}

fn movers(scene: &Scene) -> impl Iterator<Item = ObjectId> {
    (1..=scene.ids).map(ObjectId::new).filter(|&id| kind(scene, id) != BodyKind::Static)
}

/// A third of a second is enough for chains to swing and piles to land, and too little for chaos.
#[test]
fn every_body_has_the_same_mass_and_starts_on_the_same_path() {
    for (name, build) in ALL {
        let scene = build();
        after(&scene, 20, |ours, theirs, peer| {
            for (id, here) in movers(&scene).filter_map(|id| Some((id, ours.pose(id)?))) {
                let there = theirs.pose(id).unwrap();
                let gap = here.translation.distance(there.translation);
                assert!(gap < 0.05, "{name}, {peer}: object {id} is {gap} m away");
                if kind(&scene, id) == BodyKind::Dynamic {
                    assert!((theirs.mass(id) / ours.mass(id) - 1.0).abs() < 1e-3, "{name}, {peer}: mass of {id}");
                } else {
                    assert!(here.rotation.angle_between(there.rotation) < 0.005, "{name}, {peer}: rotation of {id}");
                }
            }
        });
    }
}

#[test]
fn cars_drive_and_steer_alike() {
    let scene = named("cars");
    after(&scene, 180, |ours, theirs, peer| {
        for (id, start) in scene.objects.iter().filter(|(_, object)| object.mass == Some(Fx::from(800))) {
            let [here, there] = [ours, theirs].map(|engine| engine.pose(*id).unwrap());
            let (driven, gap) =
                (here.translation.distance(vector(start.position)), here.translation.distance(there.translation));
            assert!(driven > 5.0 && gap < 0.1 * driven, "{peer}: car {id} is {gap} m away after {driven} m");
            assert!(here.rotation.angle_between(there.rotation) < 0.15, "{peer}: car {id} faces another way");
        }
    });
}

#[test]
fn ragdolls_come_and_go_at_the_same_ticks_and_stay_on_the_mesh() {
    let scene = named("rain");
    after(&scene, 301, |ours, theirs, peer| {
        let present = |engine: &dyn Contender| Vec::from_iter(movers(&scene).filter(|&id| engine.pose(id).is_some()));
        assert_eq!((present(theirs), present(ours).len()), (present(ours), 40 * 11), "{peer}");
        assert!(present(theirs).iter().all(|&id| theirs.pose(id).unwrap().translation.y > -1.1), "{peer}");
    });
}

#[test]
fn a_new_velocity_throws_a_body_as_far() {
    let mut scene = named("blast");
    let thrown = scene.objects.last().unwrap().0;
    scene.events.retain(|(_, id, event)| *id == thrown && matches!(event, Event::Velocity(_)));
    scene.events[0].0 = 5;
    after(&scene, 10, |ours, theirs, peer| {
        let [here, there] = [ours, theirs].map(|engine| engine.pose(thrown).unwrap().translation);
        assert!(here.length() > 5.0 && here.distance(there) < 0.05, "{peer}: {there} and not {here}");
    });
}
