//! Inverse kinematics: how to bend a limb so that its end is at a target, and the motor targets that take it there.
//!
//! A [`Limb`] has two bones and is solved by formula. A [`Chain`] has up to 32, on hinges and balls with limits, and is
//! solved by search. Neither allocates or changes the world, and both give the same bits on every machine.
//!
//! ```
//! use lockjoint_sim::ik::Chain;
//! use lockjoint_sim::{Joint, Object, Shape, Vec3, World, fx, vec3};
//!
//! let mut world = World::new();
//! let bone = || Object::new(Shape::cuboid(vec3!(0.1, 0.1, 0.5)));
//! let (near, far) = (vec3!(0, 0, -0.25), vec3!(0, 0, 0.25));
//! let upper = world.spawn(bone().at(vec3!(0, 0, 0.25)))?;
//! let lower = world.spawn(bone().at(vec3!(0, 0, 0.75)))?;
//! world.set_joint(upper, Joint::ball().anchor(near))?;
//! world.set_joint(lower, Joint::hinge().to(upper).anchor(near).axis(Vec3::X).limits(fx!(0), fx!(150)))?;
//!
//! let target = vec3!(0.4, 0.3, 0.5);
//! let mut arm = Chain::from_joints(&world, [upper, lower], far)?;
//! arm.follow(&arm.limb()?.solve(arm.root(), target, -Vec3::Y));
//! for (joint, motor) in [upper, lower].into_iter().zip(arm.motors()) {
//!     world.set_motor(joint, Some(motor))?;
//! }
//!
//! for _ in 0..120 {
//!     world.step();
//! }
//! let hand = world.object(lower).unwrap().pose().transform(far);
//! assert!((hand - target).length() < fx!(0.001));
//! # Ok::<(), lockjoint_sim::Error>(())
//! ```

mod bone;
mod chain;
mod follow;
mod frame;
mod limb;
mod search;

pub use chain::Chain;
pub use limb::{Limb, LimbPose};
