//! The body of a snapshot or delta of format 1. As in [`crate::stored::format1`], the layout here never changes.

use alloc::string::String;
use alloc::vec::Vec;

use serde::Deserialize;

use super::image::{self, Image};
use crate::object::Motion;
use crate::state::{self, Load};
use crate::stored::format1::{
    Id, Joint, JointId, Number, Packed, Pose, Property, Settings, Spawner, Upgrade, Vector, frozen_enum,
};
use crate::stored::{Unreadable, decode};

#[derive(Deserialize)]
struct Body {
    tick: u64,
    settings: Settings,
    counters: Vec<(Spawner, u64)>,
    removed: Vec<Id>,
    records: Vec<Record>,
    /// A force and a torque for each.
    loads: Vec<(Id, (Vector, Vector))>,
    inside: Vec<(Id, Vec<Id>)>,
    touches: Vec<Touch>,
    broken: Vec<JointId>,
    carry_over: Vec<u8>,
}

#[derive(Deserialize)]
struct Record {
    id: Id,
    definition: Source,
    pose: Pose,
    velocity: Vector,
    angular_velocity: Vector,
}

frozen_enum! { Source => image::Source {
    Given(shape: Packed, properties: Vec<Property>, joints: Vec<(Option<String>, Joint)>),
    Like(other: Id),
    Kept,
}}

#[derive(Deserialize)]
struct Touch {
    pair: (Id, Id),
    kind: TouchKind,
    point: Vector,
    normal: Vector,
    impulse: Number,
}

frozen_enum! { TouchKind => state::TouchKind {
    Began,
    Ended,
    Entered,
    Left,
}}

pub(super) fn read(bytes: &[u8]) -> Result<Image, Unreadable> {
    if let Ok((_, records)) = postcard::take_from_bytes::<(u64, Settings, Vec<(Spawner, u64)>, Vec<Id>)>(bytes) {
        image::check_object_count(records)?;
    }
    // No release adds to format 1, so an unknown tag in it is damage.
    let body: Body = decode(bytes).map_err(|_| Unreadable::Damaged)?;
    Ok(Image {
        tick: body.tick,
        settings: body.settings.upgrade(),
        counters: body.counters.upgrade(),
        removed: body.removed.upgrade(),
        records: body.records.upgrade(),
        loads: body.loads.upgrade(),
        inside: body.inside.upgrade(),
        touches: body.touches.upgrade(),
        broken: body.broken.upgrade(),
        carry_over: body.carry_over,
    })
}

impl Upgrade<image::Record> for Record {
    fn upgrade(self) -> image::Record {
        let mut motion = Motion::at(self.pose.upgrade());
        (motion.velocity, motion.angular_velocity) = (self.velocity, self.angular_velocity).upgrade();
        image::Record { id: self.id.upgrade(), definition: self.definition.upgrade(), motion }
    }
}

impl Upgrade<Load> for (Vector, Vector) {
    fn upgrade(self) -> Load {
        Load { force: self.0.upgrade(), torque: self.1.upgrade() }
    }
}

impl Upgrade<state::Touch> for Touch {
    fn upgrade(self) -> state::Touch {
        let mut touch = state::Touch::between(self.pair.0.upgrade(), self.pair.1.upgrade(), self.kind.upgrade());
        (touch.point, touch.normal) = (self.point, self.normal).upgrade();
        touch.impulse = self.impulse.upgrade();
        touch
    }
}
