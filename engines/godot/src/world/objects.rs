//! An object's properties, by their keys.

use godot::prelude::*;
use lockjoint_sim::{BodyKind, Object, Property, Value};

use super::joints;
use crate::convert::{self, expected};
use crate::guard::Answer;
use crate::math::{Number, Vector};
use crate::{shape, table, values};

/// The keys that are not rows of the table.
const OTHERS: [&str; 2] = ["shape", "data"];

fn unknown() -> crate::guard::Refusal {
    convert::unknown_key(Object::KEYS.iter().map(|key| key.name).chain(OTHERS))
}

/// The edits that one entry of a dictionary stands for.
pub fn read(key: &str, value: &Variant, into: &mut Vec<Property>) -> Answer<()> {
    let property = match key {
        "shape" => Property::Shape(shape::read(value)?),
        "kind" => Property::Kind(match convert::text(value)?.as_str() {
            "static" => BodyKind::Static,
            "kinematic" => BodyKind::Kinematic,
            "dynamic" => BodyKind::Dynamic,
            _ => return Err(expected("\"static\", \"kinematic\" or \"dynamic\"", value)),
        }),
        "data" => {
            return convert::entries(value, |key, value| {
                into.push(Property::Data(key.into(), convert::optional(value, read_data)?));
                Ok(())
            });
        }
        _ => {
            let row = Object::KEYS.iter().find(|row| row.name == key).ok_or_else(unknown)?;
            Property::from_datum(key, table::read(row.form, value)?).ok_or_else(|| expected("another type", value))?
        }
    };
    into.push(property);
    Ok(())
}

/// A whole object, which may have joints.
pub fn define(shape: &Variant, properties: &Variant) -> Answer<Object> {
    let (mut object, mut all) = (Object::new(shape::read(shape)?), Vec::new());
    convert::entries(properties, |key, value| match key {
        "joint" => joints::read(value).map(|joint| object.joint = Some(joint)),
        "joints" => {
            convert::entries(value, |name, it| joints::read(it).map(|it| _ = object.joints.insert(name.into(), it)))
        }
        _ => read(key, value, &mut all),
    })?;
    all.into_iter().for_each(|property| object.set(property));
    Ok(object)
}

pub fn write(object: &Object, key: &str) -> Answer<Variant> {
    match key {
        "shape" => Ok(shape::wrap(object.shape.clone())?.to_variant()),
        "data" => {
            Ok(convert::dictionary(object.data.iter().map(|(key, it)| (key.as_str(), write_data(it)))).to_variant())
        }
        _ if Object::KEYS.iter().any(|row| row.name == key) => Ok(table::write(&object.datum(key))),
        _ => Err(unknown().under(key)),
    }
}

fn read_data(value: &Variant) -> Answer<Value> {
    use lockjoint_driver::keyed::Value as Keyed;
    Ok(match values::read(value)? {
        Keyed::Bool(flag) => flag.into(),
        Keyed::Int(_) | Keyed::Number(_) => convert::number(value)?.into(),
        Keyed::Vector(vector) => vector.into(),
        Keyed::Text(text) => text.into(),
        Keyed::Id(_) | Keyed::Bytes(_) => return Err(expected("a bool, a number, a vector or a String", value)),
    })
}

pub fn write_data(value: &Value) -> Variant {
    match value {
        Value::Bool(flag) => flag.to_variant(),
        Value::Number(number) => Number::wrap(*number).to_variant(),
        Value::Vector(vector) => Vector::wrap(*vector).to_variant(),
        Value::Text(text) => text.to_variant(),
        _ => Variant::nil(),
    }
}
