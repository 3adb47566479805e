//! `LockjointValues`: a game's state, or its config.

use godot::prelude::*;
use lockjoint_driver::keyed::{Value, Values};

use crate::convert::{self, expected};
use crate::guard::{self, Answer, Refusal};
use crate::math::{Number, Vector};

pub fn read(value: &Variant) -> Answer<Value> {
    let is_vector = value.try_to::<Gd<Vector>>().is_ok();
    Ok(match value.get_type() {
        VariantType::BOOL => Value::Bool(value.to()),
        VariantType::INT => Value::Int(value.to()),
        VariantType::STRING | VariantType::STRING_NAME => Value::Text(value.to_string()),
        VariantType::PACKED_BYTE_ARRAY => Value::Bytes(value.to::<PackedByteArray>().to_vec()),
        VariantType::VECTOR3 | VariantType::VECTOR3I => Value::Vector(convert::vector(value)?),
        _ if is_vector => Value::Vector(convert::vector(value)?),
        kind if kind == VariantType::FLOAT || value.try_to::<Gd<Number>>().is_ok() => {
            Value::Number(convert::number(value)?)
        }
        _ => return Err(expected("a bool, int, Fx, FxVec3, String or PackedByteArray", value)),
    })
}

pub fn write(value: &Value) -> Variant {
    match value {
        Value::Bool(flag) => flag.to_variant(),
        Value::Int(whole) => whole.to_variant(),
        Value::Number(number) => Number::wrap(*number).to_variant(),
        Value::Vector(vector) => Vector::wrap(*vector).to_variant(),
        Value::Text(text) => text.to_variant(),
        Value::Id(id) => convert::id_number(*id).to_variant(),
        Value::Bytes(bytes) => PackedByteArray::from(&bytes[..]).to_variant(),
    }
}

/// Values by key: a game's state, which Lockjoint rolls back and hashes, or a session's config.
///
/// A typed getter gives zero for a key that is not there, and an error for a value of another type.
#[derive(GodotClass)]
#[class(init)]
pub struct LockjointValues {
    /// `None` once the call that it was lent to is over.
    #[init(val = Some(Values::default()))]
    values: Option<Values>,
    is_read_only: bool,
}

impl LockjointValues {
    pub fn editable(values: Values) -> Gd<Self> {
        Gd::from_object(Self { values: Some(values), is_read_only: false })
    }

    pub fn view(values: &Values) -> Gd<Self> {
        Gd::from_object(Self { values: Some(values.clone()), is_read_only: true })
    }

    /// Any handle that a script has kept is of no use after this.
    pub fn reclaim(&mut self) -> Values {
        self.values.take().unwrap_or_default()
    }

    fn all(&self) -> Answer<&Values> {
        self.values.as_ref().ok_or_else(|| guard::expired("state"))
    }

    fn all_mut(&mut self) -> Answer<&mut Values> {
        let values = self.values.as_mut().ok_or_else(|| guard::expired("state"))?;
        if self.is_read_only {
            return Err(
                "these values are only to read: the state changes in `_tick`, and the config in `_setup`".into()
            );
        }
        Ok(values)
    }

    fn typed<T: Default>(&self, key: &GString, what: &str, pick: impl Fn(&Value) -> Option<T>) -> Answer<T> {
        let Some(value) = self.all()?.get(&key.to_string()) else { return Ok(T::default()) };
        pick(value).ok_or_else(|| Refusal::from(format!("it holds {value:?}, not {what}")).under(&key.to_string()))
    }
}

#[godot_api]
impl LockjointValues {
    /// Stores a bool, int, Fx, FxVec3, String or PackedByteArray.
    #[func]
    fn set_value(&mut self, key: GString, value: Variant) -> Answer<()> {
        let key = key.to_string();
        self.all_mut()?.set(&key, read(&value).map_err(|why| why.under(&key))?);
        Ok(())
    }

    /// Stores an object's id, as a type of its own that diffs and other languages know.
    #[func]
    fn set_id(&mut self, key: GString, id: Variant) -> Answer<()> {
        self.all_mut()?.set(&key.to_string(), Value::Id(convert::id(convert::whole(&id)?)));
        Ok(())
    }

    /// Removes a key, and says whether it was there.
    #[func]
    fn erase(&mut self, key: GString) -> Answer<bool> {
        Ok(self.all_mut()?.remove(&key.to_string()))
    }

    /// A copy of your own, to keep and edit.
    #[func]
    fn duplicate(&self) -> Answer<Option<Gd<Self>>> {
        Ok(Some(Self::editable(self.all()?.clone())))
    }

    /// Whether a key is there.
    #[func]
    fn has(&self, key: GString) -> Answer<bool> {
        Ok(self.all()?.get(&key.to_string()).is_some())
    }

    /// The keys, in the same order on every machine.
    #[func]
    fn keys(&self) -> Answer<PackedStringArray> {
        Ok(self.all()?.iter().map(|(key, _)| GString::from(key)).collect())
    }

    /// A value of any type, or null.
    #[func]
    fn get_value(&self, key: GString) -> Answer<Variant> {
        Ok(self.all()?.get(&key.to_string()).map(write).unwrap_or_default())
    }

    /// A bool.
    #[func]
    fn get_bool(&self, key: GString) -> Answer<bool> {
        self.typed(&key, "a bool", |it| if let Value::Bool(it) = *it { Some(it) } else { None })
    }

    /// An int.
    #[func]
    fn get_int(&self, key: GString) -> Answer<i64> {
        self.typed(&key, "an int", |it| if let Value::Int(it) = *it { Some(it) } else { None })
    }

    /// An object's id.
    #[func]
    fn get_id(&self, key: GString) -> Answer<i64> {
        self.typed(&key, "an id", |it| if let Value::Id(it) = *it { Some(convert::id_number(it)) } else { None })
    }

    /// An Fx.
    #[func]
    fn get_number(&self, key: GString) -> Answer<Gd<Number>> {
        self.typed(&key, "an Fx", |it| if let Value::Number(it) = *it { Some(Number::wrap(it)) } else { None })
    }

    /// An FxVec3.
    #[func]
    fn get_vector(&self, key: GString) -> Answer<Gd<Vector>> {
        self.typed(&key, "an FxVec3", |it| if let Value::Vector(it) = *it { Some(Vector::wrap(it)) } else { None })
    }
}
