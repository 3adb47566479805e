//! Turns each planned body into objects.
//!
//! A static body gives an object for each collider. Any other gives one for all its convex colliders, and one more for each mesh,
//! since a compound cannot hold one.

use std::collections::HashSet;

use lockjoint_sim::{BodyKind, Fx, Geometry, Object, ObjectId, Pose, Shape};

use crate::collider::Collider;
use crate::diagnostic::{Diagnostic, Reason};
use crate::filter::Filters;
use crate::gltf::Buffers;
use crate::gltf::physics::Material;
use crate::level::{Level, placeholder};
use crate::motion;
use crate::plan::{Body, Plan, Role};
use crate::shape::Shapes;
use crate::transform::Frame;

/// What the extensions give a material that leaves it out.
const DEFAULT_FRICTION: f64 = 0.6;

/// A collider with its shape built.
struct Part {
    node: usize,
    frame: Frame,
    shape: Shape,
    friction: Option<f64>,
    restitution: Option<f64>,
    filter: [u32; 2],
}

struct Spawner<'a, 'b> {
    buffers: &'a Buffers<'b>,
    level: &'a mut Level,
    shapes: Shapes,
    filters: Filters,
    seen_materials: HashSet<*const Material>,
    /// The first object of each body so far.
    objects: Vec<Option<ObjectId>>,
}

/// Returns the first object of each body.
pub fn spawn_all(buffers: &Buffers, plan: &Plan, level: &mut Level) -> Result<Vec<Option<ObjectId>>, Diagnostic> {
    let mut shapes = Shapes::default();
    for body in &plan.bodies {
        for it in &body.colliders {
            let counted = shapes.count(buffers, &it.geometry, it.scale, needs_volume(body));
            counted.map_err(|reason| buffers.document.about(it.node, reason))?;
        }
    }
    let mut spawner = Spawner {
        buffers,
        level,
        shapes,
        filters: Filters::default(),
        seen_materials: HashSet::new(),
        objects: Vec::new(),
    };
    for body in &plan.bodies {
        let first = spawner.spawn(body)?;
        spawner.objects.push(first);
    }
    Ok(spawner.objects)
}

/// A mesh has no inside, so it can neither have mass nor tell what is within it.
fn needs_volume(body: &Body) -> bool {
    matches!(body.role, Role::Solid(BodyKind::Dynamic) | Role::Sensor(_))
}

impl Spawner<'_, '_> {
    fn spawn(&mut self, body: &Body) -> Result<Option<ObjectId>, Diagnostic> {
        let (document, node) = (self.buffers.document, self.buffers.document.node(body.node));
        let leader = match body.role {
            Role::Sensor(carrier) => carrier.and_then(|carrier| self.objects[carrier]),
            Role::Solid(_) => None,
        };
        let leader = leader.filter(|&id| self.level.world.object(id).is_some_and(|it| it.kind() != BodyKind::Static));
        let mut parts = Vec::new();
        for collider in &body.colliders {
            let is_dynamic = leader.is_some() || body.role == Role::Solid(BodyKind::Dynamic);
            parts
                .extend(self.part(body, collider, is_dynamic).map_err(|reason| document.about(collider.node, reason))?);
        }

        let is_static = body.role == Role::Solid(BodyKind::Static);
        let (mut groups, convex): (Vec<Vec<Part>>, Vec<Vec<Part>>) =
            parts.into_iter().map(|part| vec![part]).partition(|group| is_static || is_mesh(&group[0].shape));
        let moves = matches!(body.role, Role::Solid(_)) && !is_static;
        if !convex.is_empty() || moves && groups.is_empty() {
            groups.insert(0, convex.into_iter().flatten().collect());
        }
        let mut warnings = Vec::new();
        if groups.is_empty() && body.colliders.is_empty() {
            warnings.push("it is left out, because it has no shape".into());
        }
        let mut first = None;
        for parts in &groups {
            let frame = match &parts[..] {
                [only] if !moves => only.frame,
                _ => Frame::split(body.transform).0,
            };
            let object =
                self.object(body, parts, frame, &mut warnings).map_err(|reason| document.about(body.node, reason))?;
            let id = match leader {
                Some(leader) => self.level.add_follower(&node, object, frame, leader),
                None if is_static => self.level.add(&document.node(parts[0].node), object, frame),
                None => self.level.add(&node, object, frame),
            };
            first = first.or(Some(id?));
        }
        warnings.dedup();
        self.level.warn(&node, warnings);
        Ok(first)
    }

    fn part(&mut self, body: &Body, collider: &Collider, is_dynamic: bool) -> Reason<Option<Part>> {
        let &Collider { node, frame, scale, material, .. } = collider;
        let document = self.buffers.document;
        let mut built = self.shapes.build(self.buffers, &collider.geometry, scale, needs_volume(body))?;
        if let Some(material) = material.filter(|&material| self.seen_materials.insert(material)) {
            warn_of_material(material, &mut built.warnings);
        }
        self.level.warn(&document.node(node), built.warnings);
        let Some(shape) = built.shape else { return Ok(None) };
        if is_dynamic && is_mesh(&shape) {
            return Err("its shape is flat, and one that moves needs some thickness".into());
        }
        let [own, inherited] =
            [node, body.node].map(|node| document.nodes[node].extras.numbers(["friction", "restitution"]));
        let (own, inherited) = (own?, inherited?);
        Ok(Some(Part {
            node,
            frame,
            shape,
            friction: own[0].or(inherited[0]).or(material.map(|it| it.dynamic_friction.unwrap_or(DEFAULT_FRICTION))),
            restitution: own[1].or(inherited[1]).or(material.map(|it| it.restitution)),
            filter: self.filters.layers_and_mask(document, collider.filter)?,
        }))
    }

    fn object(&self, body: &Body, parts: &[Part], frame: Frame, warnings: &mut Vec<String>) -> Reason<Object> {
        let mut object = match parts {
            [] => {
                warnings.push("it has no collider, so it becomes a small ball that touches nothing".into());
                placeholder()
            }
            [first, others @ ..] => {
                if others.iter().any(|part| part.filter != first.filter) {
                    warnings.push("its colliders have different filters, and all get the first one's".into());
                }
                if others.iter().any(|part| (part.friction, part.restitution) != (first.friction, first.restitution)) {
                    warnings.push("its colliders have different materials, and all get the first one's".into());
                }
                let mut object = Object::new(join(parts, frame)?).layers(first.filter[0]).mask(first.filter[1]);
                object.friction = first.friction.map_or(object.friction, Fx::from_f64);
                object.restitution = first.restitution.map_or(object.restitution, Fx::from_f64);
                object
            }
        };
        object.name.clone_from(&body.name);
        let Role::Solid(kind) = body.role else { return Ok(object.sensor(true)) };
        object.kind = kind;
        if let Some(motion) = body.motion {
            motion::apply(&mut object, motion, Frame::split(body.transform), warnings)?;
        }
        if let [Some(mass)] = self.buffers.document.nodes[body.node].extras.numbers(["mass"])? {
            match object.kind {
                BodyKind::Dynamic => object.mass = Some(Fx::from_f64(mass)),
                _ => warnings.push("its `mass` is left out, because it is not dynamic".into()),
            }
        }
        Ok(object)
    }
}

fn is_mesh(shape: &Shape) -> bool {
    matches!(shape.geometry(), Geometry::Mesh(_))
}

/// One shape in `frame`.
fn join(parts: &[Part], frame: Frame) -> Reason<Shape> {
    let pose = |part: &Part| part.frame.relative_to(frame).to_pose();
    let shape = match parts {
        [only] if pose(only) == Pose::IDENTITY => Ok(only.shape.clone()),
        [only] if let Geometry::Mesh(mesh) = only.shape.geometry() => {
            let pose = pose(only);
            Shape::mesh(Vec::from_iter(mesh.vertices().iter().map(|&vertex| pose.transform(vertex))), mesh.triangles())
        }
        _ => Shape::compound(parts.iter().map(|part| (part.shape.clone(), pose(part)))),
    };
    shape.map_err(|error| error.to_string())
}

fn warn_of_material(material: &Material, warnings: &mut Vec<String>) {
    let friction = material.dynamic_friction.unwrap_or(DEFAULT_FRICTION);
    if material.static_friction.is_some_and(|other| other != friction) {
        warnings.push("its material's static friction is left out, and the dynamic one serves for both".into());
    }
    if material.friction_combine.is_some()
        || material.restitution_combine.as_ref().is_some_and(|rule| rule != "maximum")
    {
        warnings.push(
            "its material's ways to combine are left out: friction mixes by geometric mean, restitution by maximum"
                .into(),
        );
    }
}
