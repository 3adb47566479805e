//! What one node says of its own physics, whichever extension, draft or suffix it says it in.

use crate::gltf::physics::{Collider, Dialect, Motion, MotionType, NodeJoint};
use crate::gltf::{Document, Node};
use crate::limits;
use crate::suffix::{self, Suffix};

pub struct Marks<'a> {
    pub dialect: Dialect,
    pub motion: Option<(MotionType, &'a Motion)>,
    pub collider: Option<&'a Collider>,
    pub trigger: Option<&'a Collider>,
    /// In OMI's first draft, a shape is a trigger's if the body above it is a trigger.
    pub bare_shape: Option<&'a Collider>,
    pub joint: Option<(&'a NodeJoint, Dialect)>,
    /// Only `-noimp` counts beside an extension.
    pub suffix: Option<Suffix>,
    /// Without the suffix.
    pub name: Option<String>,
}

impl<'a> Marks<'a> {
    pub fn of(document: &Document, node: &'a Node) -> Self {
        let all = &node.extensions;
        let (physics, dialect) = match &all.khr {
            Some(khr) => (Some(khr), Dialect::Khr),
            None => (all.omi_body.as_ref(), Dialect::Omi),
        };
        let motion = physics.and_then(|it| it.motion.as_ref().or(it.flat.kind.map(|_| &it.flat)));
        let unsaid = |motion: &Motion| if motion.is_kinematic { MotionType::Kinematic } else { MotionType::Dynamic };
        let joint = physics.and_then(|it| it.joint.as_ref()).map(|joint| (joint, dialect));
        let mut marks = Self {
            dialect,
            motion: motion.map(|motion| (motion.kind.unwrap_or(unsaid(motion)), motion)),
            collider: physics.and_then(|it| it.collider.as_ref()),
            trigger: physics.and_then(|it| it.trigger.as_ref()),
            bare_shape: all.omi_shape.as_deref().filter(|_| dialect == Dialect::Omi),
            joint: joint.or(all.omi_joint.as_deref().map(|joint| (joint, Dialect::Omi))),
            suffix: None,
            name: node.name.clone(),
        };
        let has_extension = marks.has_extension();
        let own = node.name.as_deref().and_then(suffix::split);
        if let Some((suffix, name)) = own.filter(|(suffix, _)| !has_extension || *suffix == Suffix::NoImport) {
            (marks.suffix, marks.name) = (Some(suffix), Some(name));
        } else if !has_extension {
            // A long name that many nodes share must not be searched for each.
            let mesh = node
                .mesh
                .and_then(|mesh| document.meshes.get(mesh.0)?.name.as_deref())
                .filter(|it| it.len() <= limits::NAME_BYTES);
            marks.suffix =
                mesh.and_then(suffix::split).map(|it| it.0).filter(|it| matches!(it, Suffix::Collider { .. }));
        }
        marks
    }

    /// Whether an extension makes it a body, a collider or a trigger.
    pub fn has_extension(&self) -> bool {
        self.motion.is_some() || self.collider.or(self.trigger).or(self.bare_shape).is_some()
    }

    /// Whether it is there to collide in place of its parent's mesh.
    pub fn is_stand_in(&self, node: &Node) -> bool {
        let is_static =
            self.motion.map_or(self.collider.or(self.bare_shape).is_some(), |it| it.0 == MotionType::Static);
        matches!(self.suffix, Some(Suffix::Collider { only: true, .. })) || is_static && node.mesh.is_none()
    }
}
