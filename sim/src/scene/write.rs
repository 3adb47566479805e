//! A world's properties as a scene in plain JSON. Defaults are left out, and every number reads back to its bits.

use std::fmt::{self, Display, Write};
use std::format;
use std::prelude::rust_2024::*;

use super::material::{with_material, with_materials};
use super::shared::Shared;
use super::table::json;
use crate::table::{Datum, Form, Key, Typed};
use crate::{
    BodyKind, Drive, Geometry, Joint, Material, Motor, Object, ObjectId, Pose, Quat, Shape, Value, Vec3, World,
};

/// The settings and objects of `world` as a scene file, an object to a line. A hull, compound, mesh or heightfield that
/// is used more than once is written once, in `shapes`.
///
/// Loading it gives the same properties bit for bit, each joint's zero and turns among them. It does not hold the tick,
/// contacts or sleep timers: only a [`Snapshot`](crate::Snapshot) continues exactly. A huge world can pass the limits of a
/// scene file, which [`try_to_json`](super::try_to_json) tells.
pub fn to_json(world: &World) -> String {
    let header = json(&world.settings().to_datum());
    let shared = Shared::of(world);
    let mut text = format!("{{\n  \"world\": {header},\n");
    if !shared.listed.is_empty() {
        text += "  \"shapes\": {";
        add_lines(
            &mut text,
            shared.listed.iter().map(|(name, each)| format!("{}: {}", Text(name), shape(each, &shared))),
        );
        text += "\n  },\n";
    }
    text += "  \"objects\": [";
    add_lines(&mut text, world.objects().map(|each| object(each.id(), &each.to_object(), &shared)));
    text + "\n  ]\n}\n"
}

fn add_lines(text: &mut String, lines: impl Iterator<Item: Display>) {
    for (index, line) in lines.enumerate() {
        // Writing to a `String` cannot fail.
        let _ = write!(text, "{}\n    {line}", if index == 0 { "" } else { "," });
    }
}

/// A joint as [`to_json`] writes it.
pub fn joint_to_json(value: &Joint) -> String {
    joint(value).to_string()
}

/// A shape in full, as [`to_json`] writes one that is not shared.
pub fn shape_to_json(value: &Shape) -> String {
    shape(value, &Shared::default()).to_string()
}

/// The value that an object has under a key of a scene file, such as `friction`. `None` for an unknown key, and for `shape`,
/// `dynamic`, `kinematic`, joints and `data`.
pub fn property_to_json(object: &Object, key: &str) -> Option<String> {
    rows(object).find(|(known, _)| known.name == key).map(|(_, value)| json(&value))
}

/// Each of those keys that is not at its default, with its value.
pub fn properties_to_json(object: &Object) -> impl Iterator<Item = (&'static str, String)> {
    rows(object).filter(|(key, value)| *value != (key.default)()).map(|(key, value)| (key.name, json(&value)))
}

fn rows(object: &Object) -> impl Iterator<Item = (&'static Key, Datum)> {
    Object::KEYS.iter().filter(|key| !matches!(key.form, Form::Hidden)).map(|key| (key, object.datum(key.name)))
}

fn object(id: ObjectId, object: &Object, shared: &Shared) -> Map {
    let is_static = object.kind == BodyKind::Static;
    let could_mislead = object.mass.is_some() || [object.velocity, object.angular_velocity] != [Vec3::ZERO; 2];
    // Saying that it is static on purpose keeps the reader from warning.
    let dynamic = (object.kind == BodyKind::Dynamic || is_static && could_mislead).then_some(!is_static);
    let joints = object.joints.iter().fold(Map::default(), |map, (name, each)| map.with(name, joint(each)));
    let data = object.data.iter().fold(Map::default(), |map, (key, each)| map.with(key, value(each)));
    let mut rows = properties_to_json(object).peekable();
    let start = Map::default()
        .with("id", id.get())
        .maybe("name", rows.next_if(|(key, _)| *key == "name").map(|(_, name)| name))
        .with("shape", shape_or_name(&object.shape, shared))
        .maybe("dynamic", dynamic)
        .maybe("kinematic", (object.kind == BodyKind::Kinematic).then_some(true));
    rows.fold(start, |map, (key, value)| map.with(key, value))
        .maybe("joint", object.joint.as_ref().map(joint))
        .maybe("joints", unless(joints, Map::default()))
        .maybe("data", unless(data, Map::default()))
}

fn shape_or_name(value: &Shape, shared: &Shared) -> String {
    shared.name_of(value).map_or_else(|| shape(value, shared).to_string(), |name| Text(name).to_string())
}

fn shape(shape: &Shape, shared: &Shared) -> Map {
    let of_type = |name| Map::default().with("type", Text(name));
    match shape.geometry() {
        Geometry::Cuboid { size } => of_type("box").with("size", vector(size)),
        Geometry::Sphere { radius } => of_type("sphere").with("radius", radius),
        Geometry::Capsule { radius, height } => of_type("capsule").with("radius", radius).with("height", height),
        Geometry::Cylinder { radius, height } => of_type("cylinder").with("radius", radius).with("height", height),
        Geometry::Hull(hull) => of_type("hull").with("points", points(hull.vertices())),
        Geometry::Compound(compound) => of_type("compound").with(
            "parts",
            list(compound.parts().iter().zip(0..).map(|(each, at)| part(each, shape.material(at), shared))),
        ),
        Geometry::Mesh(mesh) => {
            let triangles = list(mesh.triangles().iter().map(list));
            with_materials(
                of_type("mesh").with("vertices", points(mesh.vertices())).with("triangles", triangles),
                shape.materials(),
            )
        }
        Geometry::Heightfield(field) => {
            let heights = list(field.heights().chunks(field.columns() as usize).map(list));
            with_materials(
                of_type("heightfield").with("size", list(field.size())).with("heights", heights),
                shape.materials(),
            )
        }
    }
}

fn part((solid, pose): &(Shape, Pose), material: Option<&Material>, shared: &Shared) -> Map {
    let placed = Map::default()
        .with("shape", shape_or_name(solid, shared))
        .maybe("position", unless(pose.position, Vec3::ZERO).map(vector))
        .maybe("rotation", unless(pose.rotation, Quat::IDENTITY).map(quaternion));
    material.into_iter().fold(placed, with_material)
}

fn points(points: &[Vec3]) -> String {
    list(points.iter().copied().map(vector))
}

pub(super) fn list(items: impl IntoIterator<Item: Display>) -> String {
    let mut text = String::from("[");
    for (index, item) in items.into_iter().enumerate() {
        // Writing to a `String` cannot fail.
        let _ = write!(text, "{}{item}", if index == 0 { "" } else { ", " });
    }
    text + "]"
}

fn joint(joint: &Joint) -> Map {
    let axes = joint.axes.iter().fold(Map::default(), |map, (axis, it)| {
        let limits = Map::default().maybe("min", it.min).maybe("max", it.max);
        map.with(axis.name(), limits.maybe("motor", it.motor.as_ref().map(motor)).maybe("force", it.force))
    });
    let zero = joint
        .zero
        .map(|zero| Map::default().with("position", vector(zero.position)).with("rotation", quaternion(zero.rotation)));
    Map::default()
        .with("type", Text(joint.kind.name()))
        .maybe("to", joint.to.map(ObjectId::get))
        .maybe("anchor", unless(joint.anchor, Vec3::ZERO).map(vector))
        .maybe("axis", joint.axis.map(vector))
        .maybe("min", joint.min)
        .maybe("max", joint.max)
        .maybe("swing", joint.swing)
        .maybe("motor", joint.motor.as_ref().map(motor))
        .maybe("force", joint.force)
        .maybe("length", joint.length)
        .maybe("stiffness", joint.stiffness)
        .maybe("damping", joint.damping)
        .maybe("drag", joint.drag)
        .maybe("to_anchor", joint.to_anchor.map(vector))
        .maybe("friction", joint.friction)
        .maybe("ratio", joint.ratio)
        .maybe("axes", unless(axes, Map::default()))
        .maybe("collide", joint.collide)
        .maybe("break_force", joint.break_force)
        .maybe("break_torque", joint.break_torque)
        .maybe("zero", zero)
        .maybe("turns", unless(joint.turns, 0))
}

fn motor(motor: &Motor) -> Map {
    let driven = match motor.drive {
        Drive::Speed(speed) => Map::default().with("speed", speed),
        Drive::Spin(spin) => Map::default().with("speed", vector(spin)),
        Drive::Target(target) => Map::default().with("target", target),
        Drive::Rotation(target) => Map::default().with("target", quaternion(target)),
    };
    driven.maybe("stiffness", motor.stiffness).maybe("damping", motor.damping)
}

fn value(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Vector(v) => vector(*v),
        Value::Text(text) => Text(text).to_string(),
    }
}

pub(super) fn vector(v: Vec3) -> String {
    format!("[{}, {}, {}]", v.x, v.y, v.z)
}

pub(super) fn quaternion(q: Quat) -> String {
    format!("[{}, {}, {}, {}]", q.x, q.y, q.z, q.w)
}

fn unless<T: PartialEq>(value: T, usual: T) -> Option<T> {
    (value != usual).then_some(value)
}

/// A JSON object on one line.
#[derive(Default, PartialEq)]
pub(super) struct Map(Vec<String>);

impl Map {
    pub fn with(mut self, key: &str, value: impl Display) -> Self {
        self.0.push(format!("{}: {value}", Text(key)));
        self
    }

    pub fn maybe(self, key: &str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |map, value| map.with(key, value))
    }
}

impl Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{ {} }}", self.0.join(", "))
    }
}

/// A JSON string.
pub(super) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '\n' => f.write_str("\\n")?,
                c if c.is_control() => write!(f, "\\u{:04x}", u32::from(c))?,
                c => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}
