//! What queries and steps find.

use godot::prelude::*;
use lockjoint_sim::{Hit, Touch, TouchKind};

use crate::convert::id_number;
use crate::math::{Number, Vector};

/// What a query found.
#[derive(GodotClass)]
#[class(no_init)]
pub struct LockjointHit {
    /// The object's id.
    #[var(no_set)]
    object: i64,
    /// How far away.
    #[var(no_set)]
    distance: Gd<Number>,
    /// Where, in the world.
    #[var(no_set)]
    point: Gd<Vector>,
    /// Out of the object's surface there.
    #[var(no_set)]
    normal: Gd<Vector>,
    /// Whether the query began within the object.
    #[var(no_set)]
    inside: bool,
}

impl LockjointHit {
    pub fn wrap(hit: Hit) -> Gd<Self> {
        Gd::from_object(Self {
            object: id_number(hit.object),
            distance: Number::wrap(hit.distance),
            point: Vector::wrap(hit.point),
            normal: Vector::wrap(hit.normal),
            inside: hit.inside,
        })
    }
}

/// Two objects began or stopped touching, or one entered or left a sensor.
#[derive(GodotClass)]
#[class(no_init)]
pub struct LockjointTouch {
    /// The lower id.
    #[var(no_set)]
    a: i64,
    /// The higher id.
    #[var(no_set)]
    b: i64,
    /// `BEGAN`, `ENDED`, `ENTERED` or `LEFT`.
    #[var(no_set)]
    kind: i32,
    /// Where a touch began. This and the next two are zero for other kinds.
    #[var(no_set)]
    point: Gd<Vector>,
    /// From `a` toward `b`.
    #[var(no_set)]
    normal: Gd<Vector>,
    /// How hard they pressed, in N·s.
    #[var(no_set)]
    impulse: Gd<Number>,
}

#[godot_api]
impl LockjointTouch {
    /// They came to touch.
    #[constant]
    const BEGAN: i32 = 0;
    /// They parted, or one was removed.
    #[constant]
    const ENDED: i32 = 1;
    /// One is a sensor, and the other has come to overlap it.
    #[constant]
    const ENTERED: i32 = 2;
    /// It no longer does.
    #[constant]
    const LEFT: i32 = 3;

    /// The id of what an object touched, or 0 if it is neither of the two.
    #[func]
    fn other(&self, id: i64) -> i64 {
        [(self.a, self.b), (self.b, self.a)].into_iter().find(|pair| pair.0 == id).map_or(0, |pair| pair.1)
    }

    pub fn wrap(touch: &Touch) -> Gd<Self> {
        Gd::from_object(Self {
            a: id_number(touch.a),
            b: id_number(touch.b),
            kind: match touch.kind {
                TouchKind::Began => Self::BEGAN,
                TouchKind::Entered => Self::ENTERED,
                TouchKind::Left => Self::LEFT,
                _ => Self::ENDED,
            },
            point: Vector::wrap(touch.point),
            normal: Vector::wrap(touch.normal),
            impulse: Number::wrap(touch.impulse),
        })
    }
}
