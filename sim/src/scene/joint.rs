//! A joint's keys. Which options suit which kind is for [`Joint::check`] to say, not for this file.

use std::format;
use std::prelude::rust_2024::*;

use super::diagnostic::{Result, quoted};
use super::json::{Fields, Node};
use super::object::Reader;
use crate::{AxisOptions, Joint, JointAxis, JointKind, Motor, ObjectId, Pose, Vec3};

const KEYS: [&str; 22] = [
    "type",
    "to",
    "anchor",
    "axis",
    "min",
    "max",
    "swing",
    "motor",
    "force",
    "length",
    "stiffness",
    "damping",
    "drag",
    "to_anchor",
    "collide",
    "break_force",
    "break_torque",
    "zero",
    "turns",
    "friction",
    "ratio",
    "axes",
];

impl Reader<'_> {
    /// What `joint` and `joints` hold, by name, with `None` for each `null`.
    pub fn joints(&mut self, fields: Fields, owner: ObjectId) -> Result<Vec<(Option<String>, Option<Joint>)>> {
        let unnamed = fields.written("joint").map(|node| (None, node));
        let named = fields.optional("joints", Node::map)?.into_iter().flat_map(Fields::iter);
        let all = unnamed.into_iter().chain(named.map(|node| (Some(node.key.into()), node)));
        all.map(|(name, node)| Ok((name, node.present().map(|node| self.joint(node, owner)).transpose()?))).collect()
    }

    fn joint(&mut self, node: Node, owner: ObjectId) -> Result<Joint> {
        let fields = node.fields("a joint", &KEYS)?;
        let number = |key| fields.optional(key, Node::number);
        let mut joint = Joint::new(kind(fields.required("type", r#""hinge""#)?)?);
        joint.to = fields.optional("to", |node| match self.names.resolve(node)? {
            id if id == owner => Err(node
                .fault("`to` is the object itself")
                .help("name another object, or leave `to` out to join it to the world")),
            id => Ok(id),
        })?;
        joint.anchor = fields.optional("anchor", Node::vector)?.unwrap_or(Vec3::ZERO);
        joint.axis = fields.optional("axis", |node| self.axis(node))?;
        joint.min = number("min")?;
        joint.max = number("max")?;
        joint.swing = number("swing")?;
        joint.motor = fields.optional("motor", |node| self.motor(node))?;
        joint.force = number("force")?;
        joint.length = number("length")?;
        joint.stiffness = number("stiffness")?;
        joint.damping = number("damping")?;
        joint.drag = number("drag")?;
        joint.to_anchor = fields.optional("to_anchor", Node::vector)?;
        joint.collide = fields.optional("collide", Node::flag)?;
        joint.break_force = number("break_force")?;
        joint.break_torque = number("break_torque")?;
        joint.zero = fields.optional("zero", |node| self.pose(node))?;
        joint.turns = fields.optional("turns", Node::integer)?.unwrap_or(0);
        joint.friction = number("friction")?;
        joint.ratio = number("ratio")?;
        if let Some(axes) =
            fields.optional("axes", |node| node.fields("`axes`", &JointAxis::ALL.map(JointAxis::name)))?
        {
            for axis in JointAxis::ALL {
                joint.axes.extend(axes.optional(axis.name(), |node| Ok((axis, self.axis_options(node, axis)?)))?);
            }
        }
        joint.check().map_err(|error| node.refused(&error))?;
        Ok(joint)
    }

    fn axis_options(&mut self, node: Node, axis: JointAxis) -> Result<AxisOptions> {
        let fields = node.fields("an axis", &["min", "max", "motor", "force"])?;
        let [min, max, force] = ["min", "max", "force"].map(|key| fields.optional(key, Node::number));
        let options = AxisOptions {
            min: min?,
            max: max?,
            motor: fields.optional("motor", |node| self.motor(node))?,
            force: force?,
        };
        Joint::six_dof().free(axis, options).check().map_err(|error| node.refused(&error))?;
        Ok(options)
    }

    fn axis(&mut self, node: Node) -> Result<Vec3> {
        let axis = node.vector()?;
        if axis == Vec3::ZERO {
            self.warn(
                node.fault("this axis has no direction, so it points up").help("write [0, 1, 0] if that is meant"),
            );
        }
        Ok(axis)
    }

    fn pose(&mut self, node: Node) -> Result<Pose> {
        let fields = node.fields("`zero`", &["position", "rotation"])?;
        let position = fields.optional("position", Node::vector)?.unwrap_or(Vec3::ZERO);
        Ok(Pose::new(position, fields.optional("rotation", |node| self.rotation(node))?.unwrap_or_default()))
    }

    /// A list where a number would be makes it a ball's motor.
    pub fn motor(&mut self, node: Node) -> Result<Motor> {
        let fields =
            node.fields("a motor", &["speed", "target", "stiffness", "damping"]).map_err(|fault| {
                match node.map().ok().and_then(|map| map.get("force")) {
                    Some(_) => fault.help("`force` goes in the joint, beside `motor`"),
                    None => fault,
                }
            })?;
        let mut motor = match (fields.get("speed"), fields.get("target")) {
            (Some(speed), None) if speed.is_list() => Motor::spin(speed.vector()?),
            (Some(speed), None) => Motor::speed(speed.number()?),
            (None, Some(target)) if target.is_list() => Motor::rotation(self.rotation(target)?),
            (None, Some(target)) => Motor::target(target.number()?),
            (Some(_), Some(target)) => {
                return Err(target
                    .fault("a motor cannot have both a `speed` and a `target`")
                    .help("keep `speed` to go on moving, or `target` to go somewhere and hold"));
            }
            (None, None) => {
                return Err(node.fault("a motor needs a `speed` or a `target`").help(r#"a brake is { "speed": 0 }"#));
            }
        };
        motor.stiffness = fields.optional("stiffness", Node::number)?;
        motor.damping = fields.optional("damping", Node::number)?;
        Ok(motor)
    }
}

fn kind(node: Node) -> Result<JointKind> {
    let word = node.word()?;
    JointKind::ALL.iter().copied().find(|kind| kind.name() == word).ok_or_else(|| {
        let names: Vec<_> = JointKind::ALL.iter().map(|kind| kind.name()).collect();
        node.fault(format!("there is no joint type {}", quoted(&word))).choose_from(&word, &names)
    })
}
