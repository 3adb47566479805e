//! Closing the joints of a mechanism whose bodies have each been interpolated and faded alone.
//!
//! A tree is closed exactly, outward from its root: each body keeps what its joint leaves free, and gives up the rest. A
//! loop has no such order, so its joints are projected in turn, as in position-based dynamics. The result is kept as the
//! bodies' errors, so a frame has only its own drift to undo, and nothing jumps when a joint breaks.

use lockjoint_sim::{Fx, ObjectId, Pose, Quat, Vec3, fx};

use super::blend::{part_of, turned};
use super::constraint::{Constraint, Violation};
use super::joints::Joints;
use super::picture::Picture;

/// The most projections that a mechanism with loops gets in a frame, unless that is under `LEAST_SWEEPS` for each joint.
/// What they leave is carried into the next frame.
const MAX_PROJECTIONS: usize = 1024;
const LEAST_SWEEPS: usize = 4;
/// A loop is closed once a pass moves no anchor by this many metres.
const CLOSED: Fx = fx!(0.0003);
/// In metres. A body whose joints are all at its origin is turned as if it were this large.
const LEAST_RADIUS: Fx = fx!(0.1);

struct Body {
    pose: Pose,
    /// 1, or 0 for the world and for what is not dynamic. True masses would only slow the sweeps.
    inverse_mass: Fx,
    /// To its farthest anchor.
    radius: Fx,
}

pub(super) struct Mechanism<'a> {
    ids: &'a [ObjectId],
    /// Those of `ids`, and then a fixed one for each joint to anything else.
    bodies: Vec<Body>,
    constraints: Vec<([usize; 2], Constraint)>,
}

impl<'a> Mechanism<'a> {
    /// `ids` are in order. Each joint's slack shrinks to the share that is `left`.
    pub fn gather(ids: &'a [ObjectId], joints: &mut Joints, picture: &Picture, left: Fx) -> Self {
        // A body's pose in the newest state, at the moment drawn, and with its error.
        let poses = |id: Option<ObjectId>| {
            let found = id.and_then(|id| Some((id, picture.after.object(id)?.pose(), picture.true_pose(id)?)));
            found
                .map_or([Pose::IDENTITY; 3], |(id, newest, between)| [newest, between, picture.with_error(id, between)])
        };
        let body = |pose, inverse_mass| Body { pose, inverse_mass, radius: LEAST_RADIUS };
        let members = Vec::from_iter(ids.iter().map(|&id| poses(Some(id))));
        let mut bodies = Vec::from_iter(members.iter().map(|&[.., drawn]| body(drawn, Fx::ONE)));
        let mut constraints = Vec::new();
        for (a, &id) in ids.iter().enumerate() {
            for joint in joints.of(id) {
                let (b, partner) = match joint.geometry.to.and_then(|to| ids.binary_search(&to).ok()) {
                    Some(b) => (b, members[b]),
                    None => {
                        let fixed = poses(joint.geometry.to);
                        bodies.push(body(fixed[2], Fx::ZERO));
                        (bodies.len() - 1, fixed)
                    }
                };
                let [newest, between, drawn] = [0, 1, 2].map(|which| [members[a][which], partner[which]]);
                let mut constraint = Constraint::new(&joint.geometry, newest, between);
                let open = constraint.violation(drawn);
                constraint.slack = joint.slack.map_or(open, |slack| Violation {
                    metres: open.metres.min(slack.metres * left),
                    turn: open.turn.min(slack.turn * left),
                });
                joint.slack = Some(constraint.slack);
                for (at, anchor) in [a, b].into_iter().zip(constraint.anchors) {
                    bodies[at].radius = bodies[at].radius.max(anchor.length());
                }
                constraints.push(([a, b], constraint));
            }
        }
        Self { ids, bodies, constraints }
    }

    /// Gives each body's pose. In a tree that hangs from nothing, the body of highest `rank` stays where it is.
    pub fn close<R: Ord>(mut self, rank: impl Fn(ObjectId) -> R) -> impl Iterator<Item = (ObjectId, Pose)> {
        let is_tree = self.constraints.len() + 1 == self.bodies.len();
        match self.bodies.len() - self.ids.len() {
            0 if is_tree => self.close_tree((0..self.ids.len()).max_by_key(|&at| rank(self.ids[at])).unwrap_or(0)),
            1 if is_tree => self.close_tree(self.ids.len()),
            _ => self.close_loops(),
        }
        self.ids.iter().copied().zip(self.bodies.into_iter().map(|body| body.pose))
    }

    fn close_tree(&mut self, root: usize) {
        let mut attached = vec![Vec::new(); self.bodies.len()];
        for (joint, (ends, _)) in self.constraints.iter().enumerate() {
            ends.iter().for_each(|&end| attached[end].push(joint));
        }
        let mut placed = vec![(root, None)];
        while let Some((parent, through)) = placed.pop() {
            for &joint in attached[parent].iter().filter(|&&joint| Some(joint) != through) {
                let (ends @ [a, b], ref constraint) = self.constraints[joint];
                let (child, sign) = if parent == b { (a, Fx::ONE) } else { (b, -Fx::ONE) };
                if let Some(turn) = constraint.turn(ends.map(|end| self.bodies[end].pose)) {
                    self.bodies[child].turn(if child == a { turn } else { turn.conjugate() });
                }
                if let Some(shift) = constraint.shift(ends.map(|end| self.bodies[end].pose)) {
                    self.bodies[child].pose.position += shift * sign;
                }
                placed.push((child, Some(joint)));
            }
        }
    }

    fn close_loops(&mut self) {
        for _ in 0..(MAX_PROJECTIONS / self.constraints.len()).max(LEAST_SWEEPS) {
            let mut worst = Fx::ZERO;
            for (ends, constraint) in &self.constraints {
                if let Ok(pair) = self.bodies.get_disjoint_mut(*ends) {
                    worst = worst.max(project(constraint, pair));
                }
            }
            if worst < CLOSED {
                return;
            }
            // Sweeping back and forth favours neither end.
            self.constraints.reverse();
        }
    }
}

impl Body {
    fn turn(&mut self, turn: Quat) {
        self.pose.rotation = turned(self.pose.rotation, turn);
    }
}

/// Satisfies one joint by moving both bodies, and gives how many metres that took.
///
/// A push λ along `n`, at the lever `r`, moves a body by λn/m and turns it by λ(r × n)/(mR²), where R is its radius. The
/// anchor then moves along `n` by λ(1 + |r × n|²/R²)/m, and λ is chosen so that the two anchors' moves add up to the gap.
fn project(constraint: &Constraint, [a, b]: [&mut Body; 2]) -> Fx {
    let mut moved = Fx::ZERO;
    if let Some(turn) = constraint.turn([a.pose, b.pose]) {
        let share = a.inverse_mass / (a.inverse_mass + b.inverse_mass);
        a.turn(part_of(turn, share));
        b.turn(part_of(turn.conjugate(), Fx::ONE - share));
        moved = turn.vector().length() * 2 * a.radius;
    }
    let Some((shift, direction)) =
        constraint.shift([a.pose, b.pose]).and_then(|shift| Some((shift, shift.normalize()?)))
    else {
        return moved;
    };
    let point = a.pose.transform(constraint.anchors[0]);
    let arms = [&a, &b].map(|body| (point - body.pose.position).cross(direction) / body.radius);
    let give = |body: &Body, arm: Vec3| body.inverse_mass * (Fx::ONE + arm.dot(arm));
    let push = shift.length() / (give(a, arms[0]) + give(b, arms[1]));
    for (body, arm, push) in [(a, arms[0], push), (b, arms[1], -push)] {
        let push = push * body.inverse_mass;
        let Vec3 { x, y, z } = arm * (push / body.radius / 2);
        body.pose.position += direction * push;
        body.turn(Quat::from_xyzw(x, y, z, Fx::ONE).normalize().unwrap_or_default());
    }
    moved.max(shift.length())
}
