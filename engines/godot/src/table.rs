//! The table of properties, in Godot's values. A new row there needs nothing here.

use godot::prelude::*;
use lockjoint_sim::Fx;
use lockjoint_sim::table::{Datum, Form, Key, Typed};

use crate::convert::{self, dictionary, expected, record};
use crate::guard::Answer;
use crate::math::{Number, Rotation, Vector};

pub fn read(form: Form, value: &Variant) -> Answer<Datum> {
    Ok(match form {
        Form::Flag => Datum::Flag(convert::flag(value)?),
        Form::Whole => Datum::Whole(convert::whole(value)?),
        Form::Number => Datum::Number(convert::number(value)?),
        Form::Text | Form::Hidden => Datum::Text(convert::text(value)?),
        Form::Vector => Datum::Vector(convert::vector(value)?),
        Form::Rotation => Datum::Rotation(convert::rotation(value)?),
        Form::Axes => {
            Datum::Axes(convert::list(value, convert::flag)?.try_into().map_err(|_| expected("three bools", value))?)
        }
        Form::Optional(form) => convert::optional(value, |value| read(*form, value))?.unwrap_or(Datum::Nothing),
        Form::List(form) => Datum::List(convert::list(value, |item| read(*form, item))?),
        Form::Record(keys) => read_over(keys, keys.iter().map(|key| (key.name, (key.default)())).collect(), value)?,
    })
}

fn read_over(keys: &[Key], mut fields: Vec<(&'static str, Datum)>, value: &Variant) -> Answer<Datum> {
    convert::entries(value, |name, value| {
        let at = keys.iter().position(|key| key.name == name);
        let at = at.ok_or_else(|| convert::unknown_key(keys.iter().map(|key| key.name)))?;
        fields[at].1 = read(keys[at].form, value)?;
        Ok(())
    })?;
    Ok(Datum::Record(fields))
}

/// A record, with the fields that a dictionary has changed.
pub fn amended<T: Typed>(record: &T, changes: &Variant) -> Answer<T> {
    let (Form::Record(keys), Datum::Record(fields)) = (T::FORM, record.to_datum()) else {
        return Err("this has no keys".into());
    };
    T::from_datum(read_over(keys, fields, changes)?).ok_or_else(|| expected("other values", changes))
}

pub fn write(datum: &Datum) -> Variant {
    match datum {
        Datum::Nothing => Variant::nil(),
        Datum::Flag(flag) => flag.to_variant(),
        Datum::Whole(whole) => whole.to_variant(),
        Datum::Number(number) => Number::wrap(*number).to_variant(),
        Datum::Text(text) => text.to_variant(),
        Datum::Vector(vector) => Vector::wrap(*vector).to_variant(),
        Datum::Rotation(rotation) => Rotation::wrap(*rotation).to_variant(),
        Datum::Axes(axes) => VarArray::from_iter(axes.map(|axis| axis.to_variant())).to_variant(),
        Datum::Record(fields) => dictionary(fields.iter().map(|(key, datum)| (*key, write(datum)))).to_variant(),
        Datum::List(items) => VarArray::from_iter(items.iter().map(write)).to_variant(),
    }
}

/// A row as an inspector needs it, in floats.
pub fn describe(key: &Key) -> VarDictionary {
    let (form, is_optional) = if let Form::Optional(form) = key.form { (*form, true) } else { (key.form, false) };
    let default = match (key.default)() {
        // The shortest decimal that is this number, as a person would type it.
        Datum::Number(number) => decimal(number),
        Datum::Vector(vector) => convert::drawn_vector(vector).to_variant(),
        other => write(&other),
    };
    let form = match form {
        Form::Flag => "flag",
        Form::Whole => "whole",
        Form::Number => "number",
        Form::Vector => "vector",
        Form::Axes => "axes",
        _ => "other",
    };
    record! {
        "name": key.name, "form": form, "is_optional": is_optional, "default": default, "unit": key.unit,
        "least": key.range.least.map(decimal).unwrap_or_default(),
        "most": key.range.most.map(decimal).unwrap_or_default(),
    }
}

fn decimal(number: Fx) -> Variant {
    number.to_string().parse().unwrap_or(number.to_f64()).to_variant()
}
