//! A quick bound on what a motor moves, for the many motors that are strong for their loads.

use super::{Bounds, Form, JointConstraint, Prepared};
use crate::math::quick;
use crate::solver::num::scaled::Scaled;
use crate::solver::{Body, Work};

/// The most bodies that hang from a motor, and joints in its island, for which the search is quick.
const MOST_BODIES: usize = 16;
const MOST_JOINTS: usize = 64;

/// Tells each motor among an island's joints what it has to stop, if that is so little that it hardly brakes early. Tells
/// whether all are so.
pub fn bound_loads(prepared: &mut Prepared, work: &Work, joints: &[u32]) -> bool {
    let bound = |index: u32| {
        let joint = &work.joints[index as usize];
        let others = || joints.iter().filter(|&&other| other != index).map(|&other| &work.joints[other as usize]);
        let limbs = [(joint.body, joint.dynamic_partner())].into_iter();
        let mut limbs = limbs.chain(joint.dynamic_partner().map(|b| (b, Some(joint.body))));
        limbs.find_map(|(first, root)| limb_inertia(joint, work.bodies, (first, root), others))
    };
    joints.iter().all(|&index| {
        if !prepared.of(index).iter().any(Bounds::needs_inertia) {
            return true;
        }
        // A gear multiplies a load, and the motors of one six-degree-of-freedom joint have loads of two kinds.
        let is_plain = |&joint: &u32| !matches!(work.joints[joint as usize].form, Form::Gear | Form::SixDof(_));
        let inertia = (joints.len() <= MOST_JOINTS && joints.iter().all(is_plain)).then(|| bound(index)).flatten();
        let mut motors = prepared.of_mut(index).iter_mut().filter(|bounds| bounds.needs_inertia());
        inertia.is_some_and(|inertia| motors.all(|bounds| bounds.set_light_inertia(inertia)))
    })
}

/// At least the inertia of `first` and all that hangs from it, unless that is held by `root` or the world some other way.
fn limb_inertia<'a, I: Iterator<Item = &'a JointConstraint>>(
    motor: &JointConstraint,
    bodies: &[Body],
    (first, root): (u32, Option<u32>),
    others: impl Fn() -> I,
) -> Option<Scaled> {
    let pivot = bodies[motor.body as usize].motion.pose.transform(motor.def(bodies).frame_a.position);
    let (mut limb, mut len, mut sum) = ([first; MOST_BODIES], 1, Scaled::default());
    for at in 0..MOST_BODIES {
        let Some(&index) = limb[..len].get(at) else { break };
        for joint in others().filter(|joint| joint.body == index || joint.dynamic_partner() == Some(index)) {
            let next = Some(joint.body ^ joint.dynamic_partner()? ^ index).filter(|&next| Some(next) != root)?;
            if !limb[..len].contains(&next) {
                (*limb.get_mut(len)?, len) = (next, len + 1);
            }
        }
        let body = &bodies[index as usize];
        let radius = Scaled::of(body.definition.inertia.gyration.max_element());
        let square = Scaled::square_of(quick::sub(body.centre.position, pivot)) + radius.squared();
        sum = sum + Scaled::of(body.mass) * if motor.def(bodies).kind.is_linear() { Scaled::ONE } else { square };
    }
    Some(sum)
}
