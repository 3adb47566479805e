//! Rapier's character controller, with the rules and controls of a scene's characters.

use lockjoint_measure::Engine;
use lockjoint_sim::ObjectId;
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::*;

use super::{Rapier, State};
use crate::engines::Contender;
use crate::floats::vector;
use crate::scenes::Scene;

struct Walker {
    body: RigidBodyHandle,
    controller: KinematicCharacterController,
    walk: Vector,
    fall: Vector,
}

pub struct RapierWalkers<'a> {
    rapier: Rapier<'a>,
    walkers: Vec<Walker>,
}

impl<'a> RapierWalkers<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (mut rapier, mut walkers) = (Rapier::new(scene), Vec::new());
        for (id, object) in &scene.objects {
            let Some(rules) = object.character else { continue };
            let [max_height, snap] =
                [rules.step_height, rules.snap_distance].map(|it| CharacterLength::Absolute(it.to_f32()));
            let autostep = Some(CharacterAutostep { max_height, ..CharacterAutostep::default() });
            let controller =
                KinematicCharacterController { autostep, snap_to_ground: Some(snap), ..Default::default() };
            let body = rapier.state.handles[id.get() as usize];
            rapier.state.bodies[body].set_body_type(RigidBodyType::KinematicPositionBased, true);
            walkers.push(Walker { body, controller, walk: vector(object.controls.walk), fall: Vector::ZERO });
        }
        Self { rapier, walkers }
    }
}

impl Contender for RapierWalkers<'_> {
    fn advance(&mut self) {
        let (dt, gravity) = (IntegrationParameters::default().dt, vector(self.rapier.scene.settings.gravity));
        let State { broad_phase, narrow_phase, bodies, colliders, .. } = &mut self.rapier.state;
        for Walker { body, controller, walk, fall } in &mut self.walkers {
            let filter = QueryFilter::default().exclude_rigid_body(*body);
            let queries = broad_phase.as_query_pipeline(narrow_phase.query_dispatcher(), bodies, colliders, filter);
            let (pose, shape) = (*bodies[*body].position(), colliders[bodies[*body].colliders()[0]].shape());
            *fall += gravity * dt;
            let moved = controller.move_shape(dt, &queries, shape, &pose, (*walk + *fall) * dt, |_| {});
            if moved.grounded {
                *fall = Vector::ZERO;
            }
            bodies[*body].set_next_kinematic_translation(pose.translation + moved.translation);
        }
        self.rapier.step();
    }

    fn pose(&self, id: ObjectId) -> Option<Pose> {
        self.rapier.pose(id)
    }

    #[cfg(test)]
    fn mass(&self, id: ObjectId) -> f32 {
        self.rapier.mass(id)
    }
}
