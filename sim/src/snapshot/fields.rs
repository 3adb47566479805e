//! Spells any part of the state out as single values under readable paths, for comparing.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::id::ObjectId;
use crate::joint::{AxisOptions, Drive, Joint, JointAxis, JointKind, Motor};
use crate::math::{Fx, Pose, Quat, Vec3};
use crate::object::{Object, Value};
use crate::settings::Settings;
use crate::shape::{Geometry, Shape};
use crate::state::{Contact, Habit, Impulses, Load, Reaction, Reference, Touch, WheelState};
use crate::table::{Datum, Typed};

pub(super) type Sheet = Vec<(String, Value)>;

pub(super) trait Fields {
    fn write(&self, path: &str, sheet: &mut Sheet);

    fn sheet(&self, path: &str) -> Sheet {
        let mut sheet = Sheet::new();
        self.write(path, &mut sheet);
        sheet
    }

    fn write_under(&self, path: &str, key: &str, sheet: &mut Sheet) {
        self.write(&if path.is_empty() { key.into() } else { format!("{path}.{key}") }, sheet);
    }
}

macro_rules! single {
    ($($ty:ty: |$it:ident| $value:expr;)*) => {$(
        impl Fields for $ty {
            fn write(&self, path: &str, sheet: &mut Sheet) {
                let $it = self;
                sheet.push((path.into(), $value.into()));
            }
        }
    )*};
}

/// Naming every field makes a new one a compile error until it is listed.
macro_rules! record {
    ($($ty:ident { $($field:ident $(as $key:literal)?),* $(; $($skipped:ident),*)? })*) => {$(
        impl Fields for $ty {
            fn write(&self, path: &str, sheet: &mut Sheet) {
                let Self { $($field,)* $($($skipped: _,)*)? } = self;
                $($field.write_under(path, [$($key,)? stringify!($field)][0], sheet);)*
            }
        }
    )*};
}

/// As a number if it fits one.
fn whole(number: u64) -> Value {
    i32::try_from(number).map_or_else(|_| number.to_string().into(), Value::from)
}

single! {
    bool: |it| *it;
    Fx: |it| *it;
    i8: |it| i32::from(*it);
    u8: |it| i32::from(*it);
    u16: |it| i32::from(*it);
    i32: |it| *it;
    u32: |it| whole((*it).into());
    u64: |it| whole(*it);
    ObjectId: |it| whole(it.get());
    String: |it| it.as_str();
    &str: |it| *it;
    Value: |it| it.clone();
    JointKind: |it| it.name();

}

record! {
    Vec3 { x, y, z }
    Quat { x, y, z, w }
    Pose { position, rotation }

    Load { force, torque }
    Touch { point, normal, impulse; a, b, kind }
    Joint {
        kind as "type", to, anchor, axis, min, max, swing, motor, force, length, stiffness, damping, drag, to_anchor,
        collide, break_force, break_torque, zero, turns, friction, ratio, axes; read_back
    }
    AxisOptions { min, max, motor, force }
    Habit { calm as "calm_ticks", steady, strayed }
    Contact { reference, count, touching, spots, impulses; a, b }
    Reference { offset, turn, reach, part, stamp }
    Impulses { shift, stiffness, backoff, normal, friction, twist, rolling, total }
    WheelState { ground, normal, chock, compression, forces, angle, spin, slip; vehicle, index }
    Reaction { force, torque, stress, direct; object, key }
}

impl<T: Fields> Fields for Option<T> {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        self.iter().for_each(|value| value.write(path, sheet));
    }
}

impl<T: Fields, const N: usize> Fields for [T; N] {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        self.iter().enumerate().for_each(|(index, value)| value.write(&format!("{path}[{index}]"), sheet));
    }
}

impl<T: Fields> Fields for BTreeMap<String, T> {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        self.iter().for_each(|(key, value)| value.write_under(path, key, sheet));
    }
}

impl Fields for BTreeMap<JointAxis, AxisOptions> {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        for (axis, options) in self {
            "free".write_under(path, axis.name(), sheet);
            options.write_under(path, axis.name(), sheet);
        }
    }
}

impl Fields for Datum {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        match self {
            Self::Nothing => {}
            Self::Flag(flag) => flag.write(path, sheet),
            Self::Whole(number) => number.write(path, sheet),
            Self::Number(number) => number.write(path, sheet),
            Self::Text(text) => text.write(path, sheet),
            Self::Vector(vector) => vector.write(path, sheet),
            Self::Rotation(rotation) => rotation.write(path, sheet),
            Self::Axes(axes) => axes.write(path, sheet),
            Self::List(items) => {
                items.iter().enumerate().for_each(|(index, item)| item.write(&format!("{path}[{index}]"), sheet))
            }
            Self::Record(fields) => fields.iter().for_each(|(key, value)| value.write_under(path, key, sheet)),
        }
    }
}

impl Fields for Settings {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        self.to_datum().write(path, sheet);
    }
}

impl Fields for Object {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        self.shape.write_under(path, "shape", sheet);
        Self::KEYS.iter().for_each(|key| self.datum(key.name).write_under(path, key.name, sheet));
        self.joint.write_under(path, "joint", sheet);
        self.joints.write_under(path, "joints", sheet);
        self.data.write_under(path, "data", sheet);
    }
}

impl Fields for Motor {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        let Self { drive, stiffness, damping } = self;
        match drive {
            Drive::Speed(speed) => speed.write_under(path, "speed", sheet),
            Drive::Spin(spin) => spin.write_under(path, "speed", sheet),
            Drive::Target(target) => target.write_under(path, "target", sheet),
            Drive::Rotation(rotation) => rotation.write_under(path, "target", sheet),
        }
        stiffness.write_under(path, "stiffness", sheet);
        damping.write_under(path, "damping", sheet);
    }
}

impl Fields for Shape {
    fn write(&self, path: &str, sheet: &mut Sheet) {
        let geometry = self.geometry();
        let fields: &[(&str, &dyn Fields)] = match &geometry {
            Geometry::Cuboid { size } => &[("type", &"box"), ("size", size)],
            Geometry::Sphere { radius } => &[("type", &"sphere"), ("radius", radius)],
            Geometry::Capsule { radius, height } => &[("type", &"capsule"), ("radius", radius), ("height", height)],
            Geometry::Cylinder { radius, height } => &[("type", &"cylinder"), ("radius", radius), ("height", height)],
            Geometry::Hull(_) => &[("type", &"hull")],
            Geometry::Compound(_) => &[("type", &"compound")],
            Geometry::Mesh(_) => &[("type", &"mesh")],
            Geometry::Heightfield(_) => &[("type", &"heightfield")],
        };
        fields.iter().for_each(|(key, value)| value.write_under(path, key, sheet));
        self.digest().map(|digest| format!("{digest}")).write_under(path, "content", sheet);
    }
}
