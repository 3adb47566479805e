//! Joints, as dictionaries with the keys of scene files.

use godot::prelude::*;
use lockjoint_sim::{AxisOptions, Drive, Edit, Fx, Joint, JointAxis, JointId, JointKind, Motor};

use super::LockjointWorld;
use crate::convert::{self, dictionary, entries, expected, id_number, number, optional, record, unknown_key, vector};
use crate::guard::Answer;
use crate::math::{Number, Rotation, Vector};

const OTHER_KEYS: [&str; 8] = ["type", "to", "anchor", "axis", "to_anchor", "collide", "motor", "axes"];

fn numbers(joint: &mut Joint) -> [(&'static str, &mut Option<Fx>); 12] {
    macro_rules! fields {
        ($($field:ident)*) => { [$((stringify!($field), &mut joint.$field)),*] };
    }
    fields!(min max swing force length stiffness damping drag break_force break_torque friction ratio)
}

pub fn read(options: &Variant) -> Answer<Joint> {
    let (mut joint, mut has_type) = (Joint::weld(), false);
    entries(options, |key, value| {
        has_type |= key == "type";
        amend(&mut joint, key, value)
    })?;
    if has_type { Ok(joint) } else { Err("a joint needs a `type`".into()) }
}

fn amend(joint: &mut Joint, key: &str, value: &Variant) -> Answer<()> {
    match key {
        "type" => {
            let name = convert::text(value)?;
            let names = || Vec::from_iter(JointKind::ALL.iter().map(|kind| kind.name())).join(", ");
            let kind = JointKind::ALL.iter().find(|kind| kind.name() == name);
            joint.kind = *kind.ok_or_else(|| expected(&format!("one of {}", names()), value))?;
        }
        "to" => joint.to = optional(value, convert::whole)?.map(convert::id),
        "anchor" => joint.anchor = vector(value)?,
        "axis" => joint.axis = optional(value, vector)?,
        "to_anchor" => joint.to_anchor = optional(value, vector)?,
        "collide" => joint.collide = optional(value, convert::flag)?,
        "motor" => joint.motor = optional(value, read_motor)?,
        "axes" => entries(value, |name, value| {
            let axis = JointAxis::ALL.into_iter().find(|axis| axis.name() == name);
            let axis = axis.ok_or_else(|| unknown_key(JointAxis::ALL.map(JointAxis::name)))?;
            joint.axes.remove(&axis);
            joint.axes.extend(optional(value, read_axis)?.map(|options| (axis, options)));
            Ok(())
        })?,
        _ => {
            let mut all = numbers(joint);
            let names = OTHER_KEYS.into_iter().chain(all.each_ref().map(|(name, _)| *name));
            let (_, field) = all.iter_mut().find(|(name, _)| *name == key).ok_or_else(|| unknown_key(names))?;
            **field = optional(value, number)?;
        }
    }
    Ok(())
}

fn read_axis(value: &Variant) -> Answer<AxisOptions> {
    let mut axis = AxisOptions::default();
    entries(value, |key, value| match key {
        "min" => optional(value, number).map(|it| axis.min = it),
        "max" => optional(value, number).map(|it| axis.max = it),
        "force" => optional(value, number).map(|it| axis.force = it),
        "motor" => optional(value, read_motor).map(|it| axis.motor = it),
        _ => Err(unknown_key(["min", "max", "force", "motor"])),
    })?;
    Ok(axis)
}

fn read_motor(value: &Variant) -> Answer<Motor> {
    let (mut drives, mut stiffness, mut damping) = (Vec::new(), None, None);
    entries(value, |key, value| match key {
        "speed" => number(value).map(|it| drives.push(Motor::speed(it))),
        "target" => number(value).map(|it| drives.push(Motor::target(it))),
        "spin" => vector(value).map(|it| drives.push(Motor::spin(it))),
        "rotation" => convert::rotation(value).map(|it| drives.push(Motor::rotation(it))),
        "stiffness" => optional(value, number).map(|it| stiffness = it),
        "damping" => optional(value, number).map(|it| damping = it),
        _ => Err(unknown_key(["speed", "target", "spin", "rotation", "stiffness", "damping"])),
    })?;
    let [mut motor] = drives[..] else {
        return Err("a motor needs just one of `speed`, `target`, `spin` and `rotation`".into());
    };
    (motor.stiffness, motor.damping) = (stiffness, damping);
    Ok(motor)
}

fn some_number(number: Option<Fx>) -> Variant {
    number.map(Number::wrap).to_variant()
}

fn without_nulls<'a>(entries: impl IntoIterator<Item = (&'a str, Variant)>) -> VarDictionary {
    dictionary(entries.into_iter().filter(|(_, value)| value.booleanize() || value.get_type() == VariantType::BOOL))
}

fn write_motor(motor: Option<Motor>) -> Variant {
    let Some(motor) = motor else { return Variant::nil() };
    let drive = match motor.drive {
        Drive::Speed(speed) => ("speed", some_number(Some(speed))),
        Drive::Target(target) => ("target", some_number(Some(target))),
        Drive::Spin(spin) => ("spin", Vector::wrap(spin).to_variant()),
        Drive::Rotation(rotation) => ("rotation", Rotation::wrap(rotation).to_variant()),
        _ => return Variant::nil(),
    };
    without_nulls([drive, ("stiffness", some_number(motor.stiffness)), ("damping", some_number(motor.damping))])
        .to_variant()
}

fn write(mut joint: Joint) -> VarDictionary {
    let axes = dictionary(joint.axes.iter().map(|(axis, it)| {
        let limits = [("min", it.min), ("max", it.max), ("force", it.force)].map(|(key, it)| (key, some_number(it)));
        (axis.name(), without_nulls(limits.into_iter().chain([("motor", write_motor(it.motor))])).to_variant())
    }));
    let others = [
        joint.kind.name().to_variant(),
        joint.to.map_or(0, id_number).to_variant(),
        Vector::wrap(joint.anchor).to_variant(),
        joint.axis.map(Vector::wrap).to_variant(),
        joint.to_anchor.map(Vector::wrap).to_variant(),
        joint.collide.map(|it| it.to_variant()).unwrap_or_default(),
        write_motor(joint.motor),
        axes.to_variant(),
    ];
    without_nulls(
        OTHER_KEYS.into_iter().zip(others).chain(numbers(&mut joint).map(|(key, it)| (key, some_number(*it)))),
    )
}

fn address(id: i64, name: &GString) -> JointId {
    JointId { object: convert::id(id), name: (!name.is_empty()).then(|| name.to_string()) }
}

#[godot_api(secondary)]
impl LockjointWorld {
    /// Gives an object a joint, and so makes it dynamic. The options are a scene file's: `type`, `to`, `anchor`, `axis`, `min`,
    /// `motor` and so on. A ball's motor has `spin` or `rotation` in place of `speed` or `target`.
    #[func]
    fn set_joint(&mut self, id: i64, options: Variant, #[opt(default = "")] name: GString) -> Answer<()> {
        self.apply(Edit::SetJoint(address(id, &name), Box::new(read(&options)?)))
    }

    /// Changes some of a joint's options, and keeps its zero. Null clears one.
    #[func]
    fn update_joint(&mut self, id: i64, changes: Variant, #[opt(default = "")] name: GString) -> Answer<()> {
        let at = address(id, &name);
        let mut joint = self.editable()?.joint(at.clone()).ok_or(lockjoint_sim::Error::NoSuchJoint(at.object))?;
        entries(&changes, |key, value| amend(&mut joint, key, value))?;
        self.apply(Edit::UpdateJoint(at, Box::new(joint)))
    }

    /// Removes a joint, if there is one.
    #[func]
    fn clear_joint(&mut self, id: i64, #[opt(default = "")] name: GString) -> Answer<()> {
        self.apply(Edit::ClearJoint(address(id, &name)))
    }

    /// A joint's options. It is empty if there is no such joint, as when it has broken.
    #[func]
    fn joint(&self, id: i64, #[opt(default = "")] name: GString) -> Answer<VarDictionary> {
        self.read(|world| Ok(world.joint(address(id, &name)).map(write).unwrap_or_default()))
    }

    /// A joint's `force` and `torque`, and where its type has them its `position`, its `speed`, and "x" to "rz". It is empty if
    /// there is no such joint.
    #[func]
    fn joint_reading(&self, id: i64, #[opt(default = "")] name: GString) -> Answer<VarDictionary> {
        let Some(it) = self.read(|world| Ok(world.joint_reading(address(id, &name))))? else {
            return Ok(VarDictionary::new());
        };
        let loads =
            [("force", it.force()), ("torque", it.torque())].map(|(key, it)| (key, Vector::wrap(it).to_variant()));
        let axes = JointAxis::ALL.map(|axis| (axis.name(), it.axis_position(axis)));
        let numbers = [("position", it.position()), ("speed", it.speed())].into_iter().chain(axes);
        Ok(without_nulls(numbers.map(|(key, it)| (key, some_number(it))).chain(loads)))
    }

    /// The `object` and `name` of each joint that broke in the last step.
    #[func]
    fn broken_joints(&self) -> Answer<Array<VarDictionary>> {
        let describe =
            |it: &JointId| record!("object": id_number(it.object), "name": it.name.clone().unwrap_or_default());
        self.read(|world| Ok(world.broken_joints().iter().map(describe).collect()))
    }
}
