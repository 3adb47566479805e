//! Godot's values as Lockjoint's, and back. Every float comes in through [`float`].

use godot::builtin::{AnyArray, AnyDictionary};
use godot::prelude::*;
use lockjoint_netcode::PlayerId;
use lockjoint_sim::{Fx, ObjectId, Pose, Quat, Vec3};

use crate::guard::{self, Answer, Refusal};
use crate::math::{Number, Rotation, Vector};

pub fn expected(what: &str, given: &Variant) -> Refusal {
    let class = given.try_to::<Gd<Object>>().map(|object| object.get_class());
    let kind = class.unwrap_or_else(|_| godot::global::type_string(given.get_type().ord().into()));
    format!("expected {what}, but got {kind} ({given})").into()
}

pub fn float(value: f64) -> Answer<Fx> {
    if guard::tick().is_some() {
        return Err(format!(
            "a float ({value:?}) was given within a tick, where it could differ between machines; \
             give an Fx, an FxVec3, an FxQuat, an int, or a decimal in quotes such as \"0.5\""
        )
        .into());
    }
    if value.is_nan() || value.abs() > Fx::MAX.to_f64() {
        return Err(format!("{value} is not a number within ±2,147,483,648").into());
    }
    Ok(Fx::from_f64(value))
}

pub fn whole<T: TryFrom<i64>>(value: &Variant) -> Answer<T> {
    let whole = value.try_to::<i64>().map_err(|_| expected("an int", value))?;
    T::try_from(whole).map_err(|_| format!("{whole} is out of range").into())
}

pub fn flag(value: &Variant) -> Answer<bool> {
    value.try_to().map_err(|_| expected("a bool", value))
}

pub fn text(value: &Variant) -> Answer<String> {
    let is_text = matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME);
    if is_text { Ok(value.to_string()) } else { Err(expected("a String", value)) }
}

pub fn number(value: &Variant) -> Answer<Fx> {
    match value.get_type() {
        VariantType::INT => whole(value).map(Fx::from_int),
        VariantType::FLOAT => float(value.to()),
        VariantType::STRING => value.to_string().parse().map_err(|why| format!("\"{value}\": {why}").into()),
        _ => value.try_to::<Gd<Number>>().map(|it| it.bind().value).map_err(|_| expected("a number", value)),
    }
}

fn floats(Vector3 { x, y, z }: Vector3) -> Answer<Vec3> {
    Ok(Vec3::new(float(x.into())?, float(y.into())?, float(z.into())?))
}

pub fn vector(value: &Variant) -> Answer<Vec3> {
    match value.get_type() {
        VariantType::VECTOR3 => floats(value.to()),
        VariantType::VECTOR3I => Ok(Vec3::from_array(value.to::<Vector3i>().to_array().map(Fx::from_int))),
        VariantType::ARRAY => {
            list(value, number)?.try_into().map(Vec3::from_array).map_err(|_| expected("three numbers", value))
        }
        _ => value.try_to::<Gd<Vector>>().map(|it| it.bind().value).map_err(|_| expected("a vector", value)),
    }
}

pub fn rotation(value: &Variant) -> Answer<Quat> {
    if let Ok(Quaternion { x, y, z, w }) = value.try_to() {
        let Vec3 { x, y, z } = floats(Vector3::new(x, y, z))?;
        return Quat::from_xyzw(x, y, z, float(w.into())?).normalize().ok_or_else(|| expected("a rotation", value));
    }
    value.try_to::<Gd<Rotation>>().map(|it| it.bind().value).map_err(|_| expected("an FxQuat", value))
}

pub fn pose(position: &Variant, turn: &Variant) -> Answer<Pose> {
    Ok(Pose::new(vector(position)?, optional(turn, rotation)?.unwrap_or_default()))
}

pub fn optional<T>(value: &Variant, read: impl FnOnce(&Variant) -> Answer<T>) -> Answer<Option<T>> {
    if value.is_nil() { Ok(None) } else { read(value).map(Some) }
}

pub fn list<T>(value: &Variant, read: impl Fn(&Variant) -> Answer<T>) -> Answer<Vec<T>> {
    fn packed<E: ToGodot>(items: &[E]) -> Vec<Variant> {
        items.iter().map(E::to_variant).collect()
    }
    let items = match value.get_type() {
        VariantType::ARRAY => value.to::<AnyArray>().iter_shared().collect(),
        VariantType::PACKED_VECTOR3_ARRAY => packed(value.to::<PackedVector3Array>().as_slice()),
        VariantType::PACKED_FLOAT32_ARRAY => packed(value.to::<PackedFloat32Array>().as_slice()),
        _ => return Err(expected("an Array", value)),
    };
    items.iter().map(read).collect()
}

/// Calls `read` with each entry of a dictionary.
pub fn entries(value: &Variant, mut read: impl FnMut(&str, &Variant) -> Answer<()>) -> Answer<()> {
    let all = value.try_to::<AnyDictionary>().map_err(|_| expected("a Dictionary", value))?;
    all.iter_shared().try_for_each(|(key, value)| {
        let key = text(&key)?;
        read(&key, &value).map_err(|why| why.under(&key))
    })
}

pub fn unknown_key<'a>(known: impl IntoIterator<Item = &'a str>) -> Refusal {
    format!("there is no such key; the keys are {}", Vec::from_iter(known).join(", ")).into()
}

/// No object has the id 0, nor one that a negative number becomes.
pub fn id(number: i64) -> ObjectId {
    ObjectId::new(number.cast_unsigned())
}

pub fn id_number(id: ObjectId) -> i64 {
    id.get().cast_signed()
}

pub fn id_list(ids: impl IntoIterator<Item = ObjectId>) -> PackedInt64Array {
    ids.into_iter().map(id_number).collect()
}

pub fn player(index: i64) -> Answer<PlayerId> {
    let index = u8::try_from(index).ok().filter(|&index| index < lockjoint_netcode::MAX_PLAYERS);
    index.map(PlayerId::new).ok_or_else(|| "a player's number is from 0 to 63".into())
}

pub fn player_list(players: impl IntoIterator<Item = PlayerId>) -> PackedInt32Array {
    players.into_iter().map(|player| i32::from(player.index())).collect()
}

pub fn dictionary<'a>(entries: impl IntoIterator<Item = (&'a str, Variant)>) -> VarDictionary {
    let mut dictionary = VarDictionary::new();
    entries.into_iter().for_each(|(key, value)| dictionary.set(&key.to_variant(), &value));
    dictionary
}

/// A dictionary of values of any types.
macro_rules! record {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::convert::dictionary([$(($key, godot::meta::ToGodot::to_variant(&$value))),*])
    };
}
pub(crate) use record;

pub fn drawn_vector(vector: Vec3) -> Vector3 {
    Vector3::from_array(vector.to_array().map(Fx::to_f32))
}

pub fn drawn_rotation(rotation: Quat) -> Quaternion {
    let [x, y, z, w] = rotation.to_array().map(Fx::to_f32);
    Quaternion::new(x, y, z, w)
}

pub fn drawn_pose(pose: Pose) -> Transform3D {
    Transform3D::new(Basis::from_quaternion(drawn_rotation(pose.rotation)), drawn_vector(pose.position))
}
