//! Turns each planned body into objects.
//!
//! A static body gives an object for each collider. Any other gives one for all its convex colliders, and one more for each mesh,
//! since a compound cannot hold one.

use lockjoint_sim::{BodyKind, Fx, Geometry, Material, Object, ObjectId, Pose, Property, Shape};

use crate::collider::Collider;
use crate::diagnostic::{Diagnostic, Reason};
use crate::filter::Filters;
use crate::gltf::Buffers;
use crate::level::{Level, placeholder};
use crate::material::{self, Palette};
use crate::plan::{Body, Plan, Role};
use crate::shape::Shapes;
use crate::transform::Frame;
use crate::{inertia, motion};

/// A collider with its shape built.
struct Part {
    node: usize,
    frame: Frame,
    shape: Shape,
    material: Material,
    filter: [u32; 2],
}

struct Spawner<'a, 'b> {
    buffers: &'a Buffers<'b>,
    level: &'a mut Level,
    shapes: Shapes,
    filters: Filters,
    palette: Palette,
    /// The first object of each body so far.
    objects: Vec<Option<ObjectId>>,
}

/// Returns the first object of each body.
pub fn spawn_all(buffers: &Buffers, plan: &Plan, level: &mut Level) -> Result<Vec<Option<ObjectId>>, Diagnostic> {
    let mut shapes = Shapes::default();
    for body in &plan.bodies {
        for it in &body.colliders {
            let counted = shapes.count(buffers, &it.geometry, it.baked, needs_volume(body));
            counted.map_err(|reason| buffers.document.about(it.node, reason))?;
        }
    }
    let mut spawner = Spawner {
        buffers,
        level,
        shapes,
        filters: Filters::default(),
        palette: Palette::default(),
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
            parts.extend(self.part(body, collider).map_err(|reason| document.about(collider.node, reason))?);
        }
        if leader.is_some() || body.role == Role::Solid(BodyKind::Dynamic) {
            parts = self.without_flat(parts)?;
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
            let about = |reason| document.about(body.node, reason);
            let mut object = assemble(parts, frame, &mut warnings).map_err(about)?;
            let optional = self.describe(&mut object, body, &mut warnings).map_err(about)?;
            let id = match leader {
                Some(leader) => self.level.add_follower(&node, object, frame, leader),
                None if is_static => self.level.add(&document.node(parts[0].node), object, frame),
                None => self.level.add(&node, object, frame),
            }?;
            for mut property in optional {
                if let (Property::Inertia(Some(moments)), Some(body)) = (&mut property, self.level.world.object(id)) {
                    *moments = inertia::completed(&body, *moments);
                }
                let refused = self.level.world.set(id, property).err();
                warnings.extend(refused.map(|error| format!("it keeps its shape's own, because {error}")));
            }
            first = first.or(Some(id));
        }
        warnings.dedup();
        self.level.warn(&node, warnings);
        Ok(first)
    }

    /// A decal or a label on a dynamic body is left out. A body with nothing else is refused.
    fn without_flat(&mut self, parts: Vec<Part>) -> Result<Vec<Part>, Diagnostic> {
        const FLAT: &str = "its shape is flat, and one that moves needs some thickness";
        let (flat, thick): (Vec<_>, Vec<_>) = parts.into_iter().partition(|part| is_mesh(&part.shape));
        for part in flat {
            if thick.is_empty() {
                return Err(self.buffers.document.about(part.node, FLAT));
            }
            self.level.warn(&self.buffers.document.node(part.node), [format!("it is left out, because {FLAT}")]);
        }
        Ok(thick)
    }

    fn part(&mut self, body: &Body, collider: &Collider) -> Reason<Option<Part>> {
        let (document, palette, &Collider { node, frame, baked, .. }) =
            (self.buffers.document, &mut self.palette, collider);
        let mut built = self.shapes.build(self.buffers, &collider.geometry, baked, needs_volume(body), palette)?;
        let physical = palette.physical(document, collider.material, &mut built.warnings)?;
        self.level.warn(&document.node(node), built.warnings);
        let Some(shape) = built.shape else { return Ok(None) };
        let [own, inherited] = [node, body.node].map(|node| palette.of_node(document, node));
        let material = material::merged(&[built.material, own?, inherited?, physical]);
        Ok(Some(Part {
            node,
            frame,
            shape,
            material,
            filter: self.filters.layers_and_mask(document, collider.filter)?,
        }))
    }

    /// Gives the object its body's name, kind and motion. Returns the properties that it can do without.
    fn describe(&self, object: &mut Object, body: &Body, warnings: &mut Vec<String>) -> Reason<Vec<Property>> {
        object.name.clone_from(&body.name);
        let Role::Solid(kind) = body.role else {
            object.sensor = true;
            return Ok(Vec::new());
        };
        object.kind = kind;
        let optional = body.motion.map(|motion| motion::apply(object, motion, Frame::split(body.transform), warnings));
        if let [Some(mass)] = self.buffers.document.nodes[body.node].extras.numbers(["mass"])? {
            match object.kind {
                BodyKind::Dynamic => object.mass = Some(Fx::from_f64(mass)),
                _ => warnings.push("its `mass` is left out, because it is not dynamic".into()),
            }
        }
        optional.unwrap_or(Ok(Vec::new()))
    }
}

fn is_mesh(shape: &Shape) -> bool {
    matches!(shape.geometry(), Geometry::Mesh(_))
}

/// One object in `frame`.
fn assemble(parts: &[Part], frame: Frame, warnings: &mut Vec<String>) -> Reason<Object> {
    let [first, others @ ..] = parts else {
        warnings.push("it has no collider, so it becomes a small ball that touches nothing".into());
        return Ok(placeholder());
    };
    if others.iter().any(|part| part.filter != first.filter) {
        warnings.push("its colliders have different filters, and all get the first one's".into());
    }
    let pose = |part: &Part| part.frame.relative_to(frame).to_pose();
    let is_uniform = others.iter().all(|part| part.material == first.material);
    let placed = |part: &Part| {
        (part.shape.clone(), pose(part), if is_uniform { Material::default() } else { part.material.clone() })
    };
    let shape = match others.is_empty() && pose(first) == Pose::IDENTITY {
        true => first.shape.clone(),
        false => Shape::compound_with_materials(parts.iter().map(placed)).map_err(|error| error.to_string())?,
    };
    let mut object = Object::new(shape).layers(first.filter[0]).mask(first.filter[1]);
    if is_uniform {
        object.friction = first.material.friction.unwrap_or(object.friction);
        object.restitution = first.material.restitution.unwrap_or(object.restitution);
    }
    Ok(object)
}
