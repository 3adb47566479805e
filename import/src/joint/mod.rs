//! Joints. The extensions give two frames, A and B, and limit where B is as seen from A.
//!
//! A Lockjoint joint limits its object as seen from `to`, so B's body is the object. If that is not dynamic, the two change places
//! and every axis is reversed.

mod freedom;
mod kind;

use freedom::{Axis, Freedom};
use glam::{DMat3, DVec3};
use lockjoint_sim::{BodyKind, Joint, JointId, ObjectId};

use crate::diagnostic::{Diagnostic, Node, Reason};
use crate::gltf::physics::{Dialect, NodeJoint};
use crate::gltf::{Document, item};
use crate::level::{Level, placeholder, refusal};
use crate::plan::Plan;
use crate::transform::{Frame, fixed};
use crate::tree::Tree;
use crate::{inertia, limits};

/// One end of a joint. With no object, it is fixed in the world.
#[derive(Clone, Copy)]
struct End {
    object: Option<ObjectId>,
    frame: Frame,
}

/// A joint as the file gives it.
struct Definition {
    /// For A and B: the node that it moves with, and the node that gives its frame.
    ends: [[usize; 2]; 2],
    freedom: Freedom,
}

/// `objects` has the first object of each of the plan's bodies.
pub fn tie_all(
    document: &Document,
    tree: &Tree,
    plan: &Plan,
    objects: &[Option<ObjectId>],
    level: &mut Level,
) -> Result<(), Diagnostic> {
    for (index, marks) in plan.marks.iter().enumerate().filter(|&(index, _)| plan.scopes[index].is_some()) {
        let Some((joint, dialect)) = marks.joint else { continue };
        let (node, mut warnings) = (document.node(index), Vec::new());
        let Definition { ends, mut freedom } =
            read(document, index, joint, dialect, &mut warnings).map_err(|reason| document.about(index, reason))?;
        if tree.global[index].matrix3.determinant() < 0.0 {
            freedom = freedom.in_axes(DMat3::from_diagonal(DVec3::new(-1.0, 1.0, 1.0))).unwrap_or(freedom);
        }
        let end = |[body, frame]: [usize; 2]| {
            let object = plan.scopes[body]?.holder.and_then(|body| objects[body]);
            Some(End { object, frame: Frame::split(tree.global[frame]).0 })
        };
        let mut tie = Tie { level, node: &node, collide: joint.enable_collision, warnings: &mut warnings };
        match ends.map(end) {
            [Some(a), Some(b)] => tie.between(a, b, freedom)?,
            _ => warnings.push("its joint is left out, because the node at its other end is".into()),
        }
        warnings.sort();
        warnings.dedup();
        level.warn(&node, warnings);
    }
    Ok(())
}

fn read(
    document: &Document,
    node: usize,
    joint: &NodeJoint,
    dialect: Dialect,
    warnings: &mut Vec<String>,
) -> Reason<Definition> {
    let library = document.extensions.joints(dialect);
    let checked = |other| item(&document.nodes, other, "node").map(|_| other.0);
    let check_rows = |rows: usize| match rows <= limits::JOINT_ROWS {
        true => Ok(()),
        false => Err(format!("a joint may have at most {} limits and drives", limits::JOINT_ROWS)),
    };
    match *joint {
        NodeJoint { connected_node: Some(other), joint: Some(settings), .. } => {
            let settings = item(&library.physics_joints, settings, "physics joint")?;
            check_rows(settings.limits.len() + settings.drives.len())?;
            Ok(Definition {
                ends: [[node; 2], [checked(other)?; 2]],
                freedom: Freedom::of(settings, dialect, warnings)?,
            })
        }
        NodeJoint { node_a: Some(a), node_b: Some(b), ref constraints, .. } => {
            check_rows(constraints.len())?;
            let constraints = constraints.iter().map(|&index| item(&library.constraints, index, "joint constraint"));
            let freedom = Freedom::of_constraints(&constraints.collect::<Reason<Vec<_>>>()?, warnings)?;
            Ok(Definition { ends: [[checked(a)?, node], [checked(b)?, node]], freedom })
        }
        _ => Err("its joint needs both `connectedNode` and `joint`".into()),
    }
}

/// Puts one of the file's joints in the world.
struct Tie<'a> {
    level: &'a mut Level,
    node: &'a Node,
    collide: bool,
    warnings: &'a mut Vec<String>,
}

impl Tie<'_> {
    fn between(&mut self, a: End, b: End, mut freedom: Freedom) -> Result<(), Diagnostic> {
        let bodies = Vec::from_iter([a, b].iter().filter_map(|end| self.level.world.object(end.object?)));
        let dynamic =
            |end: End| end.object.filter(|&id| bodies.iter().any(|it| it.id() == id && it.kind() == BodyKind::Dynamic));
        let (object, frame, to) = match (dynamic(a), dynamic(b)) {
            (_, Some(object)) if a.object != b.object => (object, b.frame, a),
            (Some(object), None) => {
                if freedom.depends_on_order() {
                    self.warnings.push(
                        "its joint slides along the axes of the connected node, since that is not dynamic".into(),
                    );
                }
                freedom.axes = freedom.axes.map(Axis::reversed);
                (object, a.frame, b)
            }
            _ => {
                self.warnings
                    .push("its joint is left out, because it does not tie a dynamic body to anything else".into());
                return Ok(());
            }
        };
        for (at, axis) in freedom.axes.iter_mut().enumerate() {
            if let Some(drive) = axis.drive.as_mut().filter(|drive| drive.per_mass) {
                let mass = inertia::effective(&bodies, frame, at);
                (drive.stiffness, drive.damping) = (drive.stiffness * mass, drive.damping * mass);
            }
        }
        let (own, far) =
            (frame.relative_to(self.frame_of(Some(object))), to.frame.relative_to(self.frame_of(to.object)));
        let is_span_alone = freedom.span.is_some() && freedom.cone.is_none() && freedom.axes.iter().all(Axis::is_free);
        if !is_span_alone {
            self.constrain(object, own, to.object, far, freedom)?;
        }
        freedom.span.map_or(Ok(()), |span| {
            let joint = kind::spanning(span).anchor(fixed(own.position)).to_anchor(fixed(far.position));
            self.set(object, to.object, joint)
        })
    }

    /// `own` and `far` are the joint's frames in those of `object` and `to`.
    fn constrain(
        &mut self,
        object: ObjectId,
        own: Frame,
        to: Option<ObjectId>,
        far: Frame,
        mut freedom: Freedom,
    ) -> Result<(), Diagnostic> {
        // The zero is the pose in which the two frames meet.
        let placed =
            |joint: Joint, own: Frame| joint.anchor(fixed(own.position)).zero(far.after(own.inverse()).to_pose());
        if let Some(joint) = kind::simple(&freedom, own.rotation, self.warnings) {
            return self.set(object, to, placed(joint, own));
        }
        freedom.square_cone(self.warnings);
        if let Some(freedom) = freedom.in_axes(DMat3::from_quat(own.rotation)) {
            let joint = kind::six_dof(&freedom, self.warnings);
            return self.set(object, to, placed(joint, own));
        }
        // A `six_dof` has its object's axes, so slanted ones need an object of their own.
        self.warnings.push(
            "its axes are slanted to its body's, so the joint goes on a light object that is welded to that".into(),
        );
        let mut bracket = placeholder();
        bracket.name.clone_from(&self.node.name);
        let bracket = self.level.add_follower(self.node, bracket, self.frame_of(Some(object)).after(own), object)?;
        let joint = kind::six_dof(&freedom, self.warnings);
        self.set(bracket, to, placed(joint, Frame::IDENTITY))?;
        if self.collide || to.is_none() {
            return Ok(());
        }
        // It holds nothing, and only keeps the two from colliding.
        let unbound = kind::six_dof(&Freedom::default(), self.warnings);
        self.set(object, to, placed(unbound, own))
    }

    /// An object's first joint is its unnamed one. The others are named after their nodes.
    fn set(&mut self, object: ObjectId, to: Option<ObjectId>, mut joint: Joint) -> Result<(), Diagnostic> {
        (joint.to, joint.collide) = (to, to.map(|_| self.collide));
        let world = &mut self.level.world;
        let name = self.node.name.as_deref().unwrap_or("joint");
        let numbered = (self.node.index..).map(|count| format!("{name} {count}"));
        let names = [None, Some(name.into())].into_iter().chain(numbered.map(Some));
        let mut ids = names.map(|name| JointId { object, name });
        let id = ids.find(|id| world.joint(id.clone()).is_none()).unwrap_or(object.into());
        world.set_joint(id, joint).map_err(|error| refusal(self.node, &error))
    }

    fn frame_of(&self, object: Option<ObjectId>) -> Frame {
        object.and_then(|id| self.level.world.object(id)).map_or(Frame::IDENTITY, |object| Frame::of(object.pose()))
    }
}
