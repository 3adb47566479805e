//! The track: what `lockjoint import` baked, and the two machines that glTF has no words for.

use std::error::Error;

use lockjoint_sim::scene::Scene;
use lockjoint_sim::{Fx, Joint, JointId, Motor, ObjectId, Pose, Property, Quat, Vec3, World, fx, vec3};
use serde::{Deserialize, Serialize};

const WINCH: &str = "winch";
/// The rope's length with the gate up, and down.
const ROPE: [Fx; 2] = [fx!(1), fx!(4)];
/// The gate is open for the first two thirds of this many ticks.
const GATE_TICKS: u64 = 540;

#[derive(Clone, Serialize, Deserialize)]
pub struct Track {
    /// Sensors, in the order of a lap. The last is the finish.
    pub corners: [ObjectId; 4],
    pub gate: ObjectId,
}

impl Track {
    pub fn load() -> Result<(World, Self), Box<dyn Error>> {
        let mut world = include_str!("../track/track.json").parse::<Scene>()?.world();
        let find = |name: &str| world.named(name).next().map(|it| it.id()).ok_or(format!("the track has no {name}"));
        let corners = [find("corner 0")?, find("corner 1")?, find("corner 2")?, find("corner 3")?];
        let (gate, conveyor) = (find("gate")?, find("conveyor")?);

        world.set(conveyor, Property::SurfaceVelocity(vec3!(0, 0, 2)))?;
        let pulley = world.object(gate).map_or(Vec3::ZERO, |gate| gate.position()) + Vec3::Y * ROPE[1];
        let winch = Joint::rope().to_anchor(pulley).length(ROPE[1]).motor(Motor::target(ROPE[1])).force(fx!(8000));
        world.set_joint(JointId { object: gate, name: Some(WINCH.into()) }, winch)?;
        Ok((world, Self { corners, gate }))
    }

    pub fn work_gate(&self, world: &mut World, tick: u64) -> Result<(), lockjoint_sim::Error> {
        let Some(end) = [0, GATE_TICKS * 2 / 3].iter().position(|&at| tick % GATE_TICKS == at) else { return Ok(()) };
        world.set_motor(JointId { object: self.gate, name: Some(WINCH.into()) }, Some(Motor::target(ROPE[end])))
    }

    /// The middle of the corner that a car heads for when it has passed so many.
    pub fn corner(&self, world: &World, passed: u32) -> Vec3 {
        world.object(self.corners[passed as usize % 4]).map_or(Vec3::ZERO, |corner| corner.position())
    }

    /// Where the car in a seat is put down when it has passed so many corners: in the last, facing the next.
    pub fn grid(&self, world: &World, passed: u32, seat: u8) -> Pose {
        let heading = Quat::from_axis_angle(Vec3::Y, Fx::from_int(90 * (passed as i32 % 4 + 1)));
        let aside = heading.rotate(Vec3::X * (i32::from(seat) * 3) - vec3!(4.5, 0, 0));
        Pose::new(self.corner(world, passed + 3) + aside, heading)
    }
}
