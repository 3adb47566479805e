//! Walking: along the ground, up slopes and steps, and along walls.

use super::ground::Ground;
use super::planes::{CLEARANCE, Plane, Planes};
use super::walker::Walker;
use super::{GRAIN, SKIN, SLIDES};
use crate::Hit;
use crate::math::{Fx, Vec3};

impl Walker<'_> {
    /// Walks at the level velocity `own` for a share of the tick, and gives what walls leave of that velocity.
    pub fn stroll(&mut self, ground: &mut Ground, own: Vec3, share: Fx, wanted: Vec3) -> Vec3 {
        let (carry, mut travel) = (self.carry(ground), own * share / self.rate);
        let (mut walls, mut slope, mut lift) = (Planes::default(), ground.normal, Vec3::ZERO);
        for _ in 0..SLIDES {
            let level = walls.deflect(travel);
            let Some((hit, left)) = self.advance(self.along(level, slope) + lift, &[]) else { break };
            travel *= left;
            if self.is_walkable(hit.normal) {
                (slope, lift) = (hit.normal, self.up * (travel.length() / CLEARANCE));
                *ground = self.ground_at(&hit).unwrap_or(*ground);
                continue;
            }
            match self.step_up(ground, hit, level * left) {
                Ok((top, left)) => (*ground, slope, travel) = (top, top.normal, travel * left),
                Err(wall) => {
                    // A steep slope or an overhang is taken for upright, so that it neither lifts nor presses down.
                    let Some(normal) = self.level(wall.normal).normalize().or((-level).normalize()) else { break };
                    self.bump(&wall, normal, wanted + carry);
                    walls.add(Plane { normal, speed: (self.velocity_of(&wall) - carry).dot(normal) });
                }
            }
        }
        walls.limit(own)
    }

    /// Tries to go up, on and down instead. Gives the ground reached and the share of `travel` left, or else the wall
    /// to slide along, which may be one beside the step.
    fn step_up(&mut self, ground: &Ground, obstacle: Hit, travel: Vec3) -> Result<(Ground, Fx), Hit> {
        // Heights are those of contacts, not of the capsule, which may already be partway round an edge.
        let low = |walker: &Self, point| walker.height_over(ground, point) <= walker.rules.step_height + GRAIN;
        if !low(self, obstacle.point) || self.is_litter(obstacle.object) {
            return Err(obstacle);
        }
        let start = self.position;
        self.advance(self.up * (self.rules.step_height + SKIN), &[]);
        let risen = (self.position - start).dot(self.up);
        let stopped = self.advance(travel, &[]);
        let wall = stopped.map(|(hit, _)| hit).filter(|hit| hit.distance <= GRAIN);
        let below = wall.is_none().then(|| self.sweep_down(risen + SKIN)).flatten();
        let top = below.and_then(|hit| Some((hit.distance, self.ground_at(&hit)?)));
        let Some((drop, top)) = top.filter(|(_, top)| low(self, top.point)) else {
            self.position = start;
            return Err(wall.unwrap_or(obstacle));
        };
        self.sink(drop);
        Ok((top, stopped.map_or(Fx::ZERO, |(_, left)| left)))
    }
}
