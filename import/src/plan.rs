//! Decides which bodies a level has, and which of them each collider, trigger and mesh belongs to. It builds no shape.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DMat3};
use lockjoint_sim::BodyKind;

use crate::collider::{self, Collider};
use crate::diagnostic::{Diagnostic, Reason};
use crate::gltf::physics::{self, Dialect, Motion, MotionType};
use crate::gltf::{self, Buffers, Document, item};
use crate::level::Level;
use crate::limits;
use crate::marks::Marks;
use crate::shape::Geometry;
use crate::suffix::Suffix;
use crate::transform::Frame;
use crate::tree::{Tree, descendants};

pub struct Body<'a> {
    pub node: usize,
    pub name: Option<String>,
    pub transform: DAffine3,
    pub role: Role,
    pub motion: Option<(&'a Motion, Dialect)>,
    pub colliders: Vec<Collider>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Solid(BodyKind),
    /// With the body that it moves with, which comes earlier.
    Sensor(Option<usize>),
}

/// What a node inherits. Bodies are given by their places in the plan.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    /// The body that takes the colliders here.
    body: Option<usize>,
    /// The body that a joint here is fixed to: that one, or else the nearest lone collider.
    pub holder: Option<usize>,
    /// The compound trigger that takes the triggers here.
    sensor: Option<usize>,
    /// Whether an extension has given the physics here, so that meshes are only drawn.
    is_described: bool,
}

pub struct Plan<'a> {
    pub bodies: Vec<Body<'a>>,
    pub marks: Vec<Marks<'a>>,
    /// By node. `None` for one that is not imported.
    pub scopes: Vec<Option<Scope>>,
}

struct Planner<'a, 'b> {
    plan: Plan<'a>,
    document: &'a Document,
    buffers: &'b Buffers<'a>,
    tree: &'b Tree,
    /// The nodes that compound triggers list, until they are reached, with the trigger of each.
    members: BTreeMap<usize, usize>,
    /// By node: whether a collider takes its geometry from it, and whether its mesh is solid by itself.
    is_geometry: Vec<bool>,
    is_solid: Vec<bool>,
    /// Colliders, and the nodes that they take geometry from.
    placed: usize,
    /// Of the node in hand.
    warnings: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn of(buffers: &Buffers<'a>, tree: &Tree, marked_only: bool, level: &mut Level) -> Result<Self, Diagnostic> {
        let (document, count) = (buffers.document, buffers.document.nodes.len());
        let marks = Vec::from_iter(document.nodes.iter().map(|node| Marks::of(document, node)));
        let is_dropped = Vec::from_iter(marks.iter().map(|marks| marks.suffix == Some(Suffix::NoImport)));
        let order = Vec::from_iter(descendants(document, &tree.roots, |node| !is_dropped[node]));
        let mut planner = Planner {
            plan: Self { bodies: Vec::new(), marks, scopes: vec![None; count] },
            document,
            buffers,
            tree,
            members: BTreeMap::new(),
            is_geometry: vec![false; count],
            is_solid: vec![false; count],
            placed: 0,
            warnings: Vec::new(),
        };
        planner.each(&order, level, Planner::visit)?;
        if let Some((&member, &sensor)) = planner.members.iter().find(|&(&member, _)| !is_dropped[member]) {
            let reason = format!("its trigger lists node {}, which is no trigger under it", document.node(member));
            return Err(document.about(planner.plan.bodies[sensor].node, reason));
        }
        // Only now is it known which meshes serve as some collider's geometry.
        let marked = planner.plan.bodies.len();
        if !marked_only {
            planner.each(&order, level, Planner::add_unmarked)?;
        }
        planner.report(&order, marked, level);
        Ok(planner.plan)
    }
}

impl<'a> Planner<'a, '_> {
    fn each(
        &mut self,
        nodes: &[usize],
        level: &mut Level,
        step: fn(&mut Self, usize) -> Reason<()>,
    ) -> Result<(), Diagnostic> {
        for &node in nodes {
            step(self, node).map_err(|reason| self.document.about(node, reason))?;
            level.warn(&self.document.node(node), self.warnings.drain(..));
        }
        Ok(())
    }

    fn visit(&mut self, node: usize) -> Reason<()> {
        let mut scope = self.tree.parents[node].and_then(|parent| self.plan.scopes[parent]).unwrap_or_default();
        let marks @ &Marks { dialect, motion, mut collider, mut trigger, bare_shape, suffix, .. } =
            &self.plan.marks[node];
        scope.is_described |= marks.has_extension();
        if suffix == Some(Suffix::NoImport) {
            self.warnings.push("it is left out with all under it, as `-noimp` asks".into());
            return Ok(());
        }
        if let Some((kind, motion)) = motion {
            match kind {
                MotionType::Trigger => scope.sensor = Some(self.add_body(node, Role::Sensor(scope.body))),
                MotionType::Static => self.open_body(node, BodyKind::Static, &mut scope),
                MotionType::Kinematic => self.open_body(node, BodyKind::Kinematic, &mut scope),
                MotionType::Dynamic => self.open_body(node, BodyKind::Dynamic, &mut scope),
            }
            self.plan.bodies.last_mut().into_iter().for_each(|body| body.motion = Some((motion, dialect)));
        }
        match scope.sensor {
            Some(_) => trigger = trigger.or(bare_shape),
            None => collider = collider.or(bare_shape),
        }
        if let Some(collider) = collider {
            self.visit_collider(node, collider, dialect, &mut scope)?;
        }
        if let Some(trigger) = trigger {
            self.visit_trigger(node, trigger, dialect, &mut scope)?;
        }
        // Godot 4.6 writes each shape of an area as `"trigger": null`.
        let is_blank =
            self.document.nodes[node].extensions.omi_body.is_some() && !self.plan.marks[node].has_extension();
        if is_blank && self.members.remove(&node).is_some() {
            self.warnings.push("its trigger is left out, because the file gives it no shape".into());
        }
        if let Some(suffix) = suffix {
            self.visit_suffix(node, suffix, &mut scope)?;
        }
        self.plan.scopes[node] = Some(scope);
        Ok(())
    }

    fn visit_collider(
        &mut self,
        node: usize,
        it: &physics::Collider,
        dialect: Dialect,
        scope: &mut Scope,
    ) -> Reason<()> {
        if it.shape.is_none() && it.geometry.is_none() && scope.body.is_none() {
            self.open_body(node, BodyKind::Static, scope);
        }
        if let Some(collider) = self.collider(node, it, dialect)? {
            let body = scope.body.unwrap_or_else(|| self.add_body(node, Role::Solid(BodyKind::Static)));
            scope.holder = Some(body);
            self.place(body, collider)?;
        }
        Ok(())
    }

    fn visit_trigger(
        &mut self,
        node: usize,
        it: &physics::Collider,
        dialect: Dialect,
        scope: &mut Scope,
    ) -> Reason<()> {
        let has_shape = it.shape.is_some() || it.geometry.is_some();
        let above = self.members.remove(&node).or(scope.sensor.filter(|_| has_shape));
        let sensor = above.unwrap_or_else(|| self.add_body(node, Role::Sensor(scope.body)));
        // Godot writes an area as a trigger with neither a shape nor a list.
        if !has_shape {
            scope.sensor = it.nodes.is_empty().then_some(sensor);
        }
        for &member in &it.nodes {
            item(&self.document.nodes, member, "node")?;
            self.members.insert(member.0, sensor);
        }
        let Some(mut collider) = self.collider(node, it, dialect)? else { return Ok(()) };
        let whole = &self.plan.marks[self.plan.bodies[sensor].node];
        collider.filter =
            collider.filter.or(whole.trigger.and_then(|it| it.collision_filter).map(|it| (whole.dialect, it)));
        self.place(sensor, collider)
    }

    fn visit_suffix(&mut self, node: usize, suffix: Suffix, scope: &mut Scope) -> Reason<()> {
        match suffix {
            Suffix::Collider { .. } if self.document.nodes[node].mesh.is_none() => {
                self.warnings.push("its name asks for a collider, but it has no mesh".into());
            }
            Suffix::Collider { convex, .. } => self.add_mesh(node, convex, scope)?,
            Suffix::Rigid | Suffix::Vehicle => {
                if suffix == Suffix::Vehicle {
                    self.warnings.push("a `-vehicle` is imported as a plain dynamic body".into());
                }
                if self.document.nodes[node].extensions.instancing.is_some() {
                    self.warnings.push("the instances of its mesh become one body".into());
                }
                self.open_body(node, BodyKind::Dynamic, scope);
                // Under an empty, a stand-in has no parent's mesh to replace, so it replaces the meshes beside it.
                let has_stand_in = self.has_stand_in(node);
                scope.is_described = has_stand_in && self.document.nodes[node].mesh.is_none();
                if !has_stand_in {
                    self.add_mesh(node, false, scope)?;
                }
            }
            Suffix::Wheel => {
                scope.is_described = true;
                self.warnings.push("a `-wheel` is not imported".into());
            }
            Suffix::NotSolid | Suffix::NoImport => {}
        }
        Ok(())
    }

    fn add_unmarked(&mut self, node: usize) -> Reason<()> {
        let Some(mut scope) = self.plan.scopes[node] else { return Ok(()) };
        let is_drawn = scope.is_described || self.document.nodes[node].skin.is_some() || self.has_stand_in(node);
        if is_drawn || self.is_geometry[node] || self.plan.marks[node].suffix.is_some() {
            return Ok(());
        }
        self.add_mesh(node, false, &mut scope)
    }

    fn has_stand_in(&self, node: usize) -> bool {
        let nodes = &self.document.nodes;
        nodes[node].children.iter().any(|child| self.plan.marks[child.0].is_stand_in(&nodes[child.0]))
    }

    fn add_body(&mut self, node: usize, role: Role) -> usize {
        let (name, transform) = (self.plan.marks[node].name.clone(), self.tree.global[node]);
        self.plan.bodies.push(Body { node, name, transform, role, motion: None, colliders: Vec::new() });
        self.plan.bodies.len() - 1
    }

    fn open_body(&mut self, node: usize, kind: BodyKind, scope: &mut Scope) {
        let body = Some(self.add_body(node, Role::Solid(kind)));
        *scope = Scope { body, holder: body, sensor: None, ..*scope };
    }

    fn add_mesh(&mut self, node: usize, convex: bool, scope: &mut Scope) -> Reason<()> {
        let Some(mesh) = self.document.nodes[node].mesh else { return Ok(()) };
        let body = scope.body.unwrap_or_else(|| self.add_body(node, Role::Solid(BodyKind::Static)));
        (scope.holder, self.is_solid[node]) = (Some(body), true);
        self.warn_of_deformation(node);
        for instance in gltf::instances(self.buffers, &self.document.nodes[node])? {
            self.place(body, Collider::new(node, self.tree.global[node] * instance, Geometry::mesh(mesh, convex)))?;
        }
        Ok(())
    }

    fn collider(&mut self, node: usize, it: &physics::Collider, dialect: Dialect) -> Reason<Option<Collider>> {
        let Some(source) = collider::source(self.document, self.tree, it, dialect, &mut self.warnings)? else {
            return Ok(None);
        };
        self.placed += source.nodes.len().saturating_sub(1);
        for used in source.nodes {
            self.is_geometry[used] = true;
            self.warn_of_deformation(used);
        }
        if self.document.nodes[node].extensions.instancing.is_some() {
            self.warnings.push("its collider is placed once, and not at each instance of its mesh".into());
        }
        Ok(Some(Collider::new(node, self.tree.global[node], source.geometry).with_options(it, dialect)))
    }

    fn place(&mut self, body: usize, mut collider: Collider) -> Reason<()> {
        self.placed += 1;
        if self.placed > limits::NODES {
            return Err(format!("a level may have at most {} colliders and meshes within them", limits::NODES));
        }
        let body = &mut self.plan.bodies[body];
        if body.role == Role::Solid(BodyKind::Kinematic) {
            collider.rebase(Frame::split(body.transform).0);
        }
        match collider.baked.matrix3 == DMat3::ZERO {
            true => self.warnings.push("it is left out, because its scale is 0".into()),
            false => body.colliders.push(collider),
        }
        Ok(())
    }

    fn warn_of_deformation(&mut self, node: usize) {
        let node = &self.document.nodes[node];
        let weights = node.weights.as_ref().or_else(|| Some(&self.document.meshes.get(node.mesh?.0)?.weights));
        if node.skin.is_some() || weights.is_some_and(|weights| weights.iter().any(|&weight| weight != 0.0)) {
            self.warnings.push("its mesh is imported without its skin and morph targets".into());
        }
    }

    /// Names what has not become part of a body. The first `marked` bodies had an extension or a suffix.
    fn report(&self, order: &[usize], marked: usize, level: &mut Level) {
        let (document, Plan { bodies, marks, scopes }) = (self.document, &self.plan);
        for &index in order.iter().filter(|&&node| scopes[node].is_some() && !self.is_solid[node]) {
            let node = &document.nodes[index];
            let is_light = node.extensions.others.contains_key("KHR_lights_punctual");
            let has_physics = self.is_geometry[index] || marks[index].has_extension();
            if node.camera.is_some() || is_light || node.mesh.is_some() && !has_physics {
                level.visuals.push(document.node(index));
            }
        }
        let listed = BTreeSet::from_iter(document.scenes.iter().flat_map(|scene| &scene.nodes).map(|root| root.0));
        for (index, node) in document.nodes.iter().enumerate() {
            let is_stray =
                self.tree.parents[index].is_none() && !document.scenes.is_empty() && !listed.contains(&index);
            let holds_more = node.mesh.is_some() || !node.children.is_empty() || marks[index].has_extension();
            if is_stray && !self.is_geometry[index] && (holds_more || marks[index].joint.is_some()) {
                level.warn(&document.node(index), ["it is left out, because it is in no scene"]);
            }
        }
        // An author who has made colliders for the ground may not expect the other meshes to be solid too.
        let is_made_to_collide = |&Body { node, role, .. }: &Body| {
            marks[node].is_stand_in(&document.nodes[node])
                || role == Role::Solid(BodyKind::Static) && marks[node].has_extension()
        };
        if let [first, others @ ..] = &bodies[marked..]
            && bodies[..marked].iter().any(is_made_to_collide)
        {
            let others = if others.is_empty() { String::new() } else { format!(", like {} more,", others.len()) };
            let reason = format!("its mesh{others} is solid although it is not marked; `--marked-only` leaves it out");
            level.warn(&document.node(first.node), [reason]);
        }
    }
}
