//! Real jointed arms under gravity, whose motors are set from a chain.

use lockjoint_sim::ik::Chain;
use lockjoint_sim::{Error, Joint, JointKind, Motor, ObjectId, Pose, Property, Quat, Vec3, World};

use crate::chains::{any_joint, any_motor};
use crate::random::{Dice, cases};
use crate::support::{Watch, at_most, cube, id, n, near_vector, real, v};

struct Arm {
    world: World,
    bones: Vec<ObjectId>,
    /// In the last bone's own frame.
    tip: Vec3,
}

impl Arm {
    /// Bones between these points, each turned at random so that no zero or anchor is a plain one. The joints' axes
    /// are given in the world's frame. It hangs from a turned post or from the world.
    fn new(dice: &mut Dice, points: &[Vec3], joints: &[Joint]) -> Self {
        let mut world = World::new();
        let post = cube(0.3).kinematic().at(points[0] + dice.point(0.3)).rotated(dice.rotation()).collide(false);
        let post = world.spawn(post).unwrap();
        let (mut parent, mut bones, mut tip) = ([None, Some(post)][dice.below(2)], Vec::new(), Vec3::ZERO);
        for (ends, joint) in points.windows(2).zip(joints) {
            let pose = Pose::new(ends[0] + (ends[1] - ends[0]) / 2, dice.rotation());
            let bone = world.spawn(cube(0.2).at(pose.position).rotated(pose.rotation).collide(false)).unwrap();
            let mut joint = joint.clone().anchor(pose.untransform(ends[0]));
            (joint.to, joint.axis) = (parent, joint.axis.map(|axis| pose.rotation.unrotate(axis)));
            world.set_joint(bone, joint).unwrap();
            (parent, tip) = (Some(bone), pose.untransform(ends[1]));
            bones.push(bone);
        }
        Self { world, bones, tip }
    }

    /// A ball at the shoulder, and an elbow that bends one way.
    fn human(dice: &mut Dice, shoulder: Vec3) -> Self {
        let joints = [Joint::ball().axis(Vec3::X), Joint::hinge().axis(Vec3::Z).limits(n(0), n(160))];
        Self::new(dice, &[0.0, 0.5, 0.9].map(|x| shoulder + v(x, 0, 0)), &joints)
    }

    fn chain(&self) -> Chain {
        Chain::from_joints(&self.world, self.bones.iter().copied(), self.tip).unwrap()
    }

    fn drive(&mut self, motors: impl IntoIterator<Item = Motor>) {
        for (&bone, motor) in self.bones.iter().zip(motors) {
            self.world.set_motor(bone, Some(motor)).unwrap();
        }
    }

    fn point(&self, bone: usize, point: Vec3) -> Vec3 {
        self.world.object(self.bones[bone]).unwrap().pose().transform(point)
    }

    fn hand(&self) -> Vec3 {
        self.point(self.bones.len() - 1, self.tip)
    }
}

#[test]
fn a_solved_limb_takes_a_real_arms_elbow_and_hand_to_its_points() {
    cases(40, |dice| {
        let mut arm = Arm::human(dice, v(1, 2, 3));
        // It falls first, so that it is not at its zeros.
        arm.world.run(20);
        let (mut chain, target) = (arm.chain(), v(1, 2, 3) + dice.direction() * n(dice.between(0.25, 0.89)));
        let limb = chain.limb().unwrap().solve(chain.root(), target, dice.direction());
        chain.follow(&limb);
        arm.drive(chain.motors());
        arm.world.run(120);
        let elbow = arm.point(1, arm.world.joint(arm.bones[1]).unwrap().anchor);
        near_vector(real(arm.hand()), real(target).into(), 0.001, "hand");
        near_vector(real(elbow), real(limb.elbow()).into(), 0.001, "elbow");
    });
}

#[test]
fn a_solved_chain_takes_a_real_arms_hand_to_the_target() {
    cases(40, |dice| {
        let joints: Vec<_> = (0..3 + dice.below(3)).map(|_| any_joint(dice)).collect();
        let points: Vec<_> = (0..=joints.len()).map(|i| v(0.4 * i as f64, 0, 0) + dice.point(0.15)).collect();
        let mut arm = Arm::new(dice, &points, &joints);

        let start = arm.world.save();
        let joints: Vec<_> = arm.bones.iter().map(|&bone| arm.world.joint(bone).unwrap()).collect();
        arm.drive(joints.iter().map(|joint| any_motor(dice, joint)));
        let target = arm.chain().tip();
        arm.world.restore(&start);

        let mut chain = arm.chain();
        assert!(chain.reach(target));
        arm.drive(chain.motors());
        arm.world.run(180);
        near_vector(real(arm.hand()), real(target).into(), 0.001, "hand");
    });
}

#[test]
fn a_hand_keeps_to_its_target_while_the_body_that_it_hangs_from_moves_and_turns() {
    let mut tried = 0;
    cases(8, |dice| {
        let (mut arm, target) = (Arm::human(dice, Vec3::ZERO), v(0.3, 0.2, 0.4));
        let Some(post) = arm.world.joint(arm.bones[0]).unwrap().to else { return };
        arm.world.set(post, Property::Velocity(v(0.05, 0, 0))).unwrap();
        arm.world.set(post, Property::AngularVelocity(v(0, 10, 0))).unwrap();
        for _ in 0..180 {
            let mut chain = arm.chain();
            chain.follow(&chain.limb().unwrap().solve(chain.root(), target, -Vec3::Y));
            arm.drive(chain.motors());
            arm.world.step();
        }
        // As the post sees it the target moves at under 0.2 m/s, and motors trail by 0.1 s.
        near_vector(real(arm.hand()), real(target).into(), 0.02, "hand");
        tried += 1;
    });
    assert!(tried > 0);
}

#[test]
fn a_chain_with_no_targets_is_read_as_it_stands() {
    cases(20, |dice| {
        let mut arm = Arm::human(dice, Vec3::ZERO);
        arm.world.run(25);
        assert!(arm.hand().y < n(-0.3));
        near_vector(real(arm.chain().tip()), real(arm.hand()).into(), 0.001, "tip");
    });
}

#[test]
fn a_hinge_that_has_made_whole_turns_is_not_wound_back() {
    cases(1, |dice| {
        let mut arm =
            Arm::new(dice, &[Vec3::ZERO, Vec3::X], &[Joint::hinge().axis(Vec3::Y).motor(Motor::speed(n(360)))]);
        arm.world.run(120);
        let mut chain = arm.chain();
        assert!(chain.reach(-Vec3::Z));
        arm.drive(chain.motors());
        at_most((arm.world.run(120).body(arm.bones[0]).joint() - 810.0).abs(), 0.01, "angle past 810");
    });
}

#[test]
fn an_arm_that_is_solved_in_every_tick_falls_asleep_on_a_still_target_and_keeps_its_springs() {
    cases(4, |dice| {
        let mut arm = Arm::human(dice, Vec3::ZERO);
        let springy = [Motor::rotation(Quat::IDENTITY), Motor::target(n(0))].map(|motor| motor.spring(n(200), n(10)));
        arm.drive(springy);
        for _ in 0..240 {
            let mut chain = arm.chain();
            assert!(chain.reach(v(0.3, 0.2, 0.4)));
            arm.drive(chain.motors());
            arm.world.step();
        }
        for (&bone, kind) in arm.bones.iter().zip([JointKind::Ball, JointKind::Hinge]) {
            let joint = arm.world.joint(bone).unwrap();
            assert_eq!((joint.kind, joint.motor.unwrap().stiffness), (kind, Some(n(200))));
            assert!(arm.world.body(bone).asleep);
        }
    });
}

#[test]
fn moving_an_arm_by_a_million_metres_changes_no_motor_and_no_relative_bit() {
    let [near, far] = [Vec3::ZERO, v(1e6, -1e6, 1e6)].map(|shift| {
        let mut results = Vec::new();
        cases(20, |dice| {
            let mut arm = Arm::human(dice, shift);
            arm.world.run(10);
            let (mut searched, mut followed, target) = (arm.chain(), arm.chain(), shift + dice.point(0.7));
            searched.reach(target);
            followed.follow(&followed.limb().unwrap().solve(followed.root(), target, dice.direction()));
            for chain in [searched, followed] {
                let poses: Vec<_> = chain.poses().map(|pose| (pose.position - shift, pose.rotation)).collect();
                results.push((chain.motors().collect::<Vec<_>>(), poses, chain.tip() - shift));
            }
        });
        results
    });
    assert_eq!(near, far);
}

#[test]
fn joints_that_make_no_chain_are_refused_with_the_reason() {
    cases(1, |dice| {
        let Arm { world, bones, tip } = Arm::human(dice, Vec3::ZERO);
        let refusal = |joints: &[ObjectId]| Chain::from_joints(&world, joints.iter().copied(), tip).unwrap_err();
        assert_eq!(refusal(&[]).to_string(), "`joints` must hold at least one joint");
        assert_eq!(refusal(&[bones[1], bones[0]]).to_string(), "`to` must be the object before it in the chain");
        assert_eq!(refusal(&[id(1)]), Error::NoSuchJoint(id(1)));
        assert_eq!(refusal(&[bones[0], id(9)]), Error::NoSuchObject(id(9)));
    });
}
