//! The body of a snapshot or delta as it is now written: a section for each part of an [`Image`].
//!
//! Each struct is taken apart field by field, so one that gains a field does not compile until that has a tag or a
//! section of its own. [`crate::stored`] has the rules.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::image::{Image, Record, Source, check_object_count};
use crate::id::ObjectId;
use crate::math::{Fx, Pose, Vec3};
use crate::object::Motion;
use crate::state::{Load, Touch, TouchKind};
use crate::stored::{Sections, Unreadable, put_bytes, put_value};
use crate::tagged::tagged_fields;

const TICK: u8 = 1;
const SETTINGS: u8 = 2;
const COUNTERS: u8 = 3;
const REMOVED: u8 = 4;
const OBJECTS: u8 = 5;
const LOADS: u8 = 6;
const INSIDE: u8 = 7;
const TOUCHES: u8 = 8;
const BROKEN: u8 = 9;
const CARRY_OVER: u8 = 10;
const FIRST_UNKNOWN: u8 = 11;

/// An id, the properties that a step does not rewrite, then the pose and the two velocities.
#[derive(Serialize, Deserialize)]
struct Row<S>(ObjectId, S, Pose, Vec3, Vec3);

tagged_fields! { Load, LoadField:
    Force force: Vec3,
    Torque torque: Vec3,
}

tagged_fields! { Touch, TouchField:
    Point point: Vec3,
    Normal normal: Vec3,
    Impulse impulse: Fx,
}

pub(super) fn write(image: &Image, out: &mut Vec<u8>) {
    let Image { tick, settings, counters, removed, records, loads, inside, touches, broken, carry_over } = image;
    let rows = records.iter().map(|Record { id, definition, motion }| {
        let Motion { pose, velocity, angular_velocity } = *motion;
        Row(*id, definition, pose, velocity, angular_velocity)
    });
    let loads = loads.iter().map(|(id, load @ Load { force: _, torque: _ })| (id, load.tags(&Load::default())));
    let touches = touches.iter().map(|touch| {
        let Touch { a, b, kind, point: _, normal: _, impulse: _ } = *touch;
        (a, b, kind, touch.tags(&Touch::between(a, b, kind)))
    });
    put_value(out, TICK, tick);
    put_value(out, SETTINGS, settings);
    put_value(out, COUNTERS, counters);
    put_value(out, REMOVED, removed);
    put_value(out, OBJECTS, &Vec::from_iter(rows));
    put_value(out, LOADS, &Vec::from_iter(loads));
    put_value(out, INSIDE, inside);
    put_value(out, TOUCHES, &Vec::from_iter(touches));
    put_value(out, BROKEN, broken);
    put_bytes(out, CARRY_OVER, carry_over);
}

pub(super) fn read(bytes: &[u8]) -> Result<Image, Unreadable> {
    let sections = Sections::read(bytes, FIRST_UNKNOWN)?;
    check_object_count(sections.bytes(OBJECTS))?;
    let record = |Row::<Source>(id, definition, pose, velocity, angular_velocity)| Record {
        id,
        definition,
        motion: Motion { pose, velocity, angular_velocity },
    };
    let load = |(id, tags)| (id, Load::default().with_tags(tags));
    let touch = |(a, b, kind, tags): (_, _, TouchKind, _)| Touch::between(a, b, kind).with_tags(tags);
    Ok(Image {
        tick: sections.value(TICK)?,
        settings: sections.value(SETTINGS)?,
        counters: sections.value(COUNTERS)?,
        removed: sections.value(REMOVED)?,
        records: sections.value::<Vec<_>>(OBJECTS)?.into_iter().map(record).collect(),
        loads: sections.value::<Vec<_>>(LOADS)?.into_iter().map(load).collect(),
        inside: sections.value(INSIDE)?,
        touches: sections.value::<Vec<_>>(TOUCHES)?.into_iter().map(touch).collect(),
        broken: sections.value(BROKEN)?,
        carry_over: sections.bytes(CARRY_OVER).to_vec(),
    })
}
