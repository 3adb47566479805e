//! A world and its scripts.

use std::time::Duration;

use lockjoint_script::{Limits, Message, MessageKind, Scripts};
use lockjoint_sim::{Edit, Object, ObjectId, Shape, World, fx, vec3};

/// The scripted object.
pub const IT: ObjectId = ObjectId::new(1);

/// A busy machine must not fail a test on time.
pub fn patient() -> Limits {
    Limits::new().time(Duration::from_secs(600))
}

/// A static panel whose script has `me`, `vec`, `objects` and `refused`, all defined on its first line.
pub fn panel(source: &str) -> Object {
    let header = "local me, vec, objects = require('self'), require('vec'), require('objects') \
        local function refused(part, ok, why) assert(ok == nil and why:find(part, 1, true), why) end";
    let body = Object::new(Shape::cuboid(vec3!(1, 2, 0.1))).named("it").at(vec3!(0, 1.1, 0)).mass(fx!(20));
    body.script(format!("{header} {source}"))
}

pub struct Rig {
    pub world: World,
    pub scripts: Scripts,
    pub edits: Vec<Edit>,
}

impl Rig {
    /// The panel, and a rafter with id 2 far away.
    pub fn new(source: &str) -> Self {
        let mut world = World::new();
        world.spawn(panel(source)).unwrap();
        world.spawn(Object::new(Shape::cuboid(vec3!(1, 1, 1))).named("rafter").at(vec3!(9, 9, 9))).unwrap();
        Self::of(world)
    }

    pub fn of(world: World) -> Self {
        Self { world, scripts: Scripts::with_limits(patient()), edits: Vec::new() }
    }

    pub fn limited(self, limits: Limits) -> Self {
        Self { scripts: Scripts::with_limits(limits), ..self }
    }

    pub fn messages(&mut self, ticks: u32) -> Vec<Message> {
        let mut messages = Vec::new();
        for _ in 0..ticks {
            let outcome = self.scripts.run(&self.world);
            outcome.edits.iter().for_each(|edit| drop(self.world.apply(edit).unwrap()));
            self.edits.extend(outcome.edits);
            messages.extend(outcome.messages);
            self.world.step();
        }
        messages
    }

    /// Plays with no failure, and gives what was printed.
    #[track_caller]
    pub fn play(&mut self, ticks: u32) -> Vec<String> {
        let messages = self.messages(ticks);
        assert!(messages.iter().all(|message| message.kind == MessageKind::Printed), "{messages:#?}");
        messages.into_iter().map(|message| message.text).collect()
    }

    /// The one message of the first ticks, which must be a failure.
    #[track_caller]
    pub fn failure(&mut self) -> Message {
        let [message] = self.messages(3).try_into().unwrap();
        assert_eq!(message.kind, MessageKind::Failed);
        message
    }

    pub fn position_of_joint(&self) -> f64 {
        self.world.joint_reading(IT).unwrap().position().unwrap().to_f64()
    }
}

/// Runs a script to its last line.
#[track_caller]
pub fn passes(source: &str) -> Rig {
    let mut rig = Rig::new(&format!("{source}\nprint('done')"));
    assert_eq!(rig.play(1), ["done"]);
    rig
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within, "got {got}, wanted {wanted} within {within}");
}
