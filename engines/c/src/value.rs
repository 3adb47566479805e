//! A value of the game's own: in its state, in an effect, or in an object's data.

use std::ffi::c_char;

use lockjoint_driver::keyed::Value as Keyed;
use lockjoint_sim::{self as sim, Fx};
use strum_macros::FromRepr;

use crate::math::Vec3;
use crate::object::{ObjectId, id};
use crate::pointer::{Given, In, Maybe, Raw};
use crate::status::{Result, Status};

/// Which field of a value counts.
#[repr(u32)]
#[derive(Clone, Copy, FromRepr)]
pub enum ValueKind {
    None,
    Boolean,
    Integer,
    Number,
    Vector,
    Text,
    Object,
    Bytes,
}

/// A value of the game's own. The field that its kind names holds it, and the others are zero.
#[repr(C)]
pub struct Value {
    pub kind: Raw<ValueKind>,
    pub boolean: bool,
    pub integer: i64,
    pub number: Fx,
    pub vector: Vec3,
    pub text: Maybe<c_char>,
    pub object: ObjectId,
    pub bytes: In<u8>,
    pub bytes_count: usize,
}

impl Value {
    fn blank(kind: ValueKind) -> Self {
        let (kind, number, vector) = (Raw::new(kind as u32), Fx::ZERO, Vec3::default());
        Self {
            kind,
            boolean: false,
            integer: 0,
            number,
            vector,
            text: In::NULL,
            object: 0,
            bytes: In::NULL,
            bytes_count: 0,
        }
    }

    pub fn of(value: Option<&Keyed>, given: &mut Given) -> Self {
        match value {
            None => lj_value_none(),
            Some(&Keyed::Bool(it)) => lj_value_boolean(it),
            Some(&Keyed::Int(it)) => lj_value_integer(it),
            Some(&Keyed::Number(it)) => lj_value_number(it),
            Some(&Keyed::Vector(it)) => lj_value_vector(it.into()),
            Some(Keyed::Text(it)) => lj_value_text(given.text(it)),
            Some(Keyed::Id(it)) => lj_value_object(it.get()),
            Some(Keyed::Bytes(it)) => lj_value_bytes(given.list(it.clone()).0, it.len()),
        }
    }

    pub fn to_keyed(&self) -> Result<Option<Keyed>> {
        Ok(Some(match self.kind.read(ValueKind::from_repr)? {
            ValueKind::None => return Ok(None),
            ValueKind::Boolean => Keyed::Bool(self.boolean),
            ValueKind::Integer => Keyed::Int(self.integer),
            ValueKind::Number => Keyed::Number(self.number),
            ValueKind::Vector => Keyed::Vector(self.vector.sim()),
            ValueKind::Text => Keyed::Text(self.text.text("text")?.into()),
            ValueKind::Object => Keyed::Id(id(self.object)),
            ValueKind::Bytes => Keyed::Bytes(self.bytes.list(self.bytes_count, "bytes")?.into()),
        }))
    }

    pub fn of_data(value: Option<&sim::Value>, given: &mut Given) -> Self {
        match value {
            Some(&sim::Value::Bool(it)) => lj_value_boolean(it),
            Some(&sim::Value::Number(it)) => lj_value_number(it),
            Some(&sim::Value::Vector(it)) => lj_value_vector(it.into()),
            Some(sim::Value::Text(it)) => lj_value_text(given.text(it)),
            _ => lj_value_none(),
        }
    }

    pub fn to_data(&self) -> Result<Option<sim::Value>> {
        Ok(Some(match self.to_keyed()? {
            None => return Ok(None),
            Some(Keyed::Bool(it)) => it.into(),
            Some(Keyed::Number(it)) => it.into(),
            Some(Keyed::Vector(it)) => it.into(),
            Some(Keyed::Text(it)) => it.into(),
            Some(_) => return Err(Status::Invalid.because("an object's data is a bool, a number, a vector or text")),
        }))
    }
}

/// No value.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_none() -> Value {
    Value::blank(ValueKind::None)
}

/// True or false.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_boolean(boolean: bool) -> Value {
    Value { boolean, ..Value::blank(ValueKind::Boolean) }
}

/// A whole number.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_integer(integer: i64) -> Value {
    Value { integer, ..Value::blank(ValueKind::Integer) }
}

/// A number in fixed point.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_number(number: Fx) -> Value {
    Value { number, ..Value::blank(ValueKind::Number) }
}

/// Three of those.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_vector(vector: Vec3) -> Value {
    Value { vector, ..Value::blank(ValueKind::Vector) }
}

/// Text, which is copied only when the value is used.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_text(text: In<c_char>) -> Value {
    Value { text, ..Value::blank(ValueKind::Text) }
}

/// An object's id.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_object(object: ObjectId) -> Value {
    Value { object, ..Value::blank(ValueKind::Object) }
}

/// Anything else, which is copied only when the value is used.
#[unsafe(no_mangle)]
pub extern "C" fn lj_value_bytes(bytes: In<u8>, bytes_count: usize) -> Value {
    Value { bytes, bytes_count, ..Value::blank(ValueKind::Bytes) }
}
