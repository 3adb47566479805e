//! The replays and the probe leave nothing out. What there is to cover is read from the product, so a new kind of shape
//! or joint, or a new query, fails here until it is in the proof.

use std::collections::BTreeSet;
use std::fs;

use lockjoint_netcode::replay::Replay;
use lockjoint_sim::{JointId, JointKind, TouchKind};

use crate::probe::Probe;
use crate::queries::type_of;
use crate::{in_repository, is_updating_goldens, queries};

/// Another test holds the schema to the scene reader.
fn shape_types() -> BTreeSet<String> {
    let schema: serde_json::Value = serde_json::from_str(&lockjoint_sim::scene::schema()).unwrap();
    serde_json::from_value(schema["$defs"]["shape"]["properties"]["type"]["enum"].clone()).unwrap()
}

#[test]
fn in_the_golden_replays_every_shape_is_struck_and_every_joint_is_loaded() {
    if is_updating_goldens() {
        return;
    }
    let (mut struck, mut loaded, mut sensed) = (BTreeSet::new(), BTreeSet::new(), false);
    for file in fs::read_dir(in_repository("fixtures/replays")).unwrap() {
        let mut replay = Replay::open(file.unwrap().path()).unwrap();
        while replay.step().unwrap().is_some() {
            let world = replay.world();
            let blows = world.touches().iter().filter(|touch| touch.impulse > 0.into());
            let objects = blows.flat_map(|touch| [touch.a, touch.b]).filter_map(|id| world.object(id));
            struck.extend(objects.map(|object| type_of(object.shape())));
            sensed |= world.touches().iter().any(|touch| touch.kind == TouchKind::Entered);
            for object in world.objects() {
                let names = [None].into_iter().chain(object.to_object().joints.into_keys().map(Some));
                let ids = names.map(|name| JointId { object: object.id(), name });
                let bears = |id: &JointId| {
                    world
                        .joint_reading(id.clone())
                        .is_some_and(|it| it.force().length().max(it.torque().length()) > 1.into())
                };
                loaded.extend(ids.filter(bears).filter_map(|id| world.joint(id)).map(|joint| joint.kind.name()));
            }
        }
    }
    assert_eq!(struck, shape_types());
    assert_eq!(loaded, JointKind::ALL.iter().map(|kind| kind.name()).collect());
    assert!(sensed);
}

#[test]
fn in_the_probe_every_query_finds_every_shape_with_every_shape() {
    let (types, mut wanted) = (shape_types(), BTreeSet::new());
    for function in include_str!("../../../sim/src/world/queries.rs").split("pub fn ").skip(1) {
        let (name, rest) = function.split_once('(').unwrap();
        let takes_a_shape = rest.split_once(')').unwrap().0.contains("&Shape");
        let given = if takes_a_shape { types.iter().cloned().map(Some).collect() } else { vec![None] };
        wanted.extend(given.iter().flat_map(|given| types.iter().map(|found| (name, given.clone(), found.clone()))));
    }
    let findings = queries::probe(&mut Probe::default());
    assert_eq!(Vec::from_iter(wanted.symmetric_difference(&findings)), Vec::<&queries::Finding>::new());
}
