//! The result of an import, and the few ways in which it grows.

use std::collections::BTreeMap;
use std::path::PathBuf;

use lockjoint_sim::{Edit, Error, Fx, Joint, Object, ObjectId, Shape, World, fx};

use crate::diagnostic::{Diagnostic, Node};
use crate::transform::Frame;

/// An object that only follows another has this share of its mass, so that it hardly changes how that one moves.
const FOLLOWER_SHARE: i32 = 10_000;

/// An imported level.
#[derive(Debug)]
#[non_exhaustive]
pub struct Level {
    /// Its objects, with ids from 1, and the default settings.
    pub world: World,
    /// The node that each object came from. A dynamic or kinematic body's first object has that node's origin.
    pub nodes: BTreeMap<ObjectId, Node>,
    /// The meshes, cameras and lights that are only drawn, and so are not in the world.
    pub visuals: Vec<Node>,
    /// Whatever else was left out or approximated.
    pub warnings: Vec<Diagnostic>,
    /// What [`load`](crate::Importer::load) read, with links followed: the level, then its buffers.
    pub files: Vec<PathBuf>,
}

impl Level {
    pub(crate) fn new(warnings: Vec<Diagnostic>) -> Self {
        Self { world: World::new(), nodes: BTreeMap::new(), visuals: Vec::new(), warnings, files: Vec::new() }
    }

    pub(crate) fn warn(&mut self, node: &Node, reasons: impl IntoIterator<Item = impl Into<String>>) {
        self.warnings.extend(reasons.into_iter().map(|it| Diagnostic { node: Some(node.clone()), reason: it.into() }));
    }

    pub(crate) fn add(&mut self, node: &Node, object: Object, frame: Frame) -> Result<ObjectId, Diagnostic> {
        let (id, pose) = (ObjectId::new(self.nodes.len() as u64 + 1), frame.to_pose());
        let object = object.at(pose.position).rotated(pose.rotation);
        self.world.apply(&Edit::Insert(vec![(id, object)])).map_err(|error| refusal(node, &error))?;
        self.nodes.insert(id, node.clone());
        Ok(id)
    }

    /// Adds a light object that is welded to `leader`.
    pub(crate) fn add_follower(
        &mut self,
        node: &Node,
        object: Object,
        frame: Frame,
        leader: ObjectId,
    ) -> Result<ObjectId, Diagnostic> {
        let mut object = object.joint(Joint::weld().to(leader));
        if let Some(leader) = self.world.object(leader) {
            let (spin, lever) = (leader.angular_velocity(), frame.to_pose().position - leader.centre_of_mass());
            object = object
                .mass((leader.mass() / FOLLOWER_SHARE).max(fx!(0.0001)))
                .gravity_scale(leader.to_object().gravity_scale)
                .velocity(leader.velocity() + spin.map(Fx::to_radians).cross(lever))
                .angular_velocity(spin);
        }
        self.add(node, object, frame)
    }
}

/// For a body that has no shape of its own.
pub(crate) fn placeholder() -> Object {
    Object::new(Shape::sphere(fx!(0.25))).collide(false)
}

/// Without the object's id, which means nothing to the level's author.
pub(crate) fn refusal(node: &Node, error: &Error) -> Diagnostic {
    match error {
        Error::InObject(_, inner) => refusal(node, inner),
        _ => Diagnostic { node: Some(node.clone()), reason: error.to_string() },
    }
}
