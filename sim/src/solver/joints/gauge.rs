//! Where each kind of joint's rows point and stand, given its two parts. [`Measure`](crate::joint::Measure) gives users
//! the same positions.

use super::block::{Block, Form};
use super::hold::{Hold, has_cone};
use super::part::Part;
use crate::constants::{LOOP_YIELD, MAX_LEVER};
use crate::joint::{Aim, JointKind, Link, total_angle, turns_after};
use crate::math::{Fx, Vec3};
use crate::range::clamp_each;
use crate::solver::fine::{Axes, ONE, Rotation, Triple, bits, each, high, narrowed, round, vector, widened};
use crate::solver::quick;

/// A's joint frame as seen from B's, the short way round.
struct Turn {
    rotation: Rotation,
    /// B's joint frame.
    frame: Axes,
}

impl Turn {
    #[inline(always)]
    fn new(frames: &[Rotation; 2], a: &Part, b: &Part) -> Self {
        let frame = b.rotation.after(frames[1]);
        let rotation = frame.inverse().after(a.rotation.after(frames[0]));
        Self { rotation: shortest(rotation), frame: frame.axes() }
    }

    #[inline(always)]
    fn directions(&self) -> [Triple; 3] {
        each!(|axis| self.frame.column(axis))
    }

    /// The angle about X.
    #[inline(always)]
    fn twist(&self) -> Fx {
        Fx::from_bits(self.rotation.0[0]).atan2(Fx::from_bits(self.rotation.0[3])) * 2
    }

    /// The cosine of the angle between the two frames' X, then its sine times the axis that it is about.
    #[inline(always)]
    fn lean(&self) -> Vec3 {
        let [x, y, z, w] = self.rotation.0;
        let halves = [ONE / 8 - high(y, y) - high(z, z), high(w, y) - high(x, z), high(x, y) + high(w, z)];
        vector(each!(|at| round(halves[at], 27)))
    }

    /// A direction in B's joint frame, in the world's.
    #[inline(always)]
    fn outward(&self, direction: Vec3) -> Triple {
        let turned = self.frame.outward(&widened(direction));
        each!(|axis| turned[axis] << 2)
    }
}

#[inline(always)]
fn shortest(rotation: Rotation) -> Rotation {
    let [x, y, z, w] = rotation.0;
    if w < 0 { Rotation([-x, -y, -z, -w]) } else { rotation }
}

impl Hold {
    /// From B's anchor to A's.
    #[inline(always)]
    fn gap(&self, a: &Part, b: &Part) -> Vec3 {
        let lever = |part: &Part, anchor: Vec3| part.axes.outward(&each!(|axis| bits(anchor)[axis] << 12));
        let (on_a, on_b) = (lever(a, self.anchors[0]), if b.moves { lever(b, self.anchors[1]) } else { [0; 3] });
        vector(each!(|axis| a.position[axis] - b.position[axis] + round(on_a[axis] - on_b[axis], 10)))
    }

    /// Sets its rows' directions and positions from where the bodies stand.
    #[inline(always)]
    pub fn measure<'a>(&mut self, link: impl FnOnce() -> &'a Link, parts: &[Part], all: &mut [Block]) {
        let (a, b) = (&parts[self.parts[0] as usize], &parts[self.parts[1] as usize]);
        let (gap, blocks) = (self.gap(a, b), self.blocks(all));
        blocks[0].positions = gap.to_array();
        if blocks.len() > 1 || blocks[0].form != Form::Point {
            self.measure_more(link(), [a, b], gap, blocks);
        }
    }

    fn measure_more(&mut self, link: &Link, [a, b]: [&Part; 2], gap: Vec3, blocks: &mut [Block]) {
        if link.locks.is_some() {
            blocks[0].positions = [Fx::ZERO; 3];
            blocks[1].directions = [Vec3::X, Vec3::Y, Vec3::Z].map(widened);
            return;
        }
        if self.spans {
            let (along, span) = (gap.normalize().unwrap_or_default(), gap.length());
            self.overstretched = self.closes_loop && link.max.is_some_and(|length| span > length + LOOP_YIELD / 8);
            let [left, up] = if self.overstretched { quick::tangents(along) } else { [Vec3::ZERO; 2] };
            (blocks[0].directions, blocks[0].positions) = ([along, left, up].map(widened), [span, Fx::ZERO, Fx::ZERO]);
            return;
        }
        let turn = Turn::new(&self.frames, a, b);
        match link.kind {
            JointKind::Hinge => {
                let (angle, lean) = (turn.twist(), turn.lean());
                self.turns = self.wrapped.map_or(self.turns, |before| turns_after(self.turns, before, angle));
                self.wrapped = Some(angle);
                (blocks[1].directions, blocks[1].positions) =
                    (turn.directions(), [total_angle(angle, self.turns), lean.y, lean.z]);
            }
            JointKind::Ball => {
                if has_cone(link) {
                    measure_cone(&turn, &mut blocks[1]);
                }
                if let (Some(aim), Some(block)) = (link.aim, blocks.last_mut()) {
                    let past =
                        if let Aim::Rotation(target) = aim { past(&turn, Rotation::of(target)) } else { Vec3::ZERO };
                    (block.directions, block.positions) = (turn.directions(), past.to_array());
                }
            }
            _ => {
                blocks[1].directions = turn.directions();
                blocks[1].positions = each!(|axis| Fx::from_bits(round(turn.rotation.0[axis], 29)));
                if link.kind == JointKind::Slider {
                    blocks[0].directions = blocks[1].directions;
                    blocks[0].positions = each!(|row| gap.dot(blocks[0].direction(row)));
                    let on_rail = Vec3::from_array(each!(|axis| gap.dot(narrowed(&b.axes.column(axis)))));
                    self.set_lever_b(clamp_each(self.anchors[1] + on_rail, MAX_LEVER));
                }
            }
        }
    }
}

/// Twist, then swing.
fn measure_cone(turn: &Turn, block: &mut Block) {
    let Vec3 { x: cosine, y, z } = turn.lean();
    let swing = Vec3::new(Fx::ZERO, y, z).normalize().unwrap_or(Vec3::Y);
    let sine = quick::mul(y, swing.y) + quick::mul(z, swing.z);
    // Twist changes at ω·(X + tan(swing / 2) t), where t is the way that the axis leans. Past 112° that is understated.
    let most = const { Fx::from_ratio(3, 2) };
    let tangent = if cosine > -Fx::HALF { (sine * quick::inverse(Fx::ONE + cosine)).min(most) } else { most };
    let twist = Vec3::new(Fx::ONE, quick::mul(swing.z, tangent), -quick::mul(swing.y, tangent));
    block.directions = [turn.outward(twist), turn.outward(swing), [0; 3]];
    block.positions = [turn.twist(), sine.atan2(cosine), Fx::ZERO];
}

/// How far the turn is past `target`, as axis times angle.
fn past(turn: &Turn, target: Rotation) -> Vec3 {
    let [x, y, z, w] = shortest(turn.rotation.after(target.inverse())).0;
    let axis = narrowed(&[x, y, z]);
    axis.normalize().unwrap_or_default() * (axis.length().atan2(Fx::from_bits(round(w, 30))) * 2)
}
