//! Rapier's ray-cast vehicles, with the wheels and controls of a scene's.

use lockjoint_measure::Engine;
use lockjoint_sim::{Object, ObjectId};
use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::prelude::*;

use super::{Rapier, State};
use crate::engines::Contender;
use crate::floats::{radians, vector};
use crate::scenes::Scene;

pub struct RapierVehicles<'a> {
    rapier: Rapier<'a>,
    controllers: Vec<DynamicRayCastVehicleController>,
}

impl<'a> RapierVehicles<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let rapier = Rapier::new(scene);
        let each = scene.objects.iter().map(|(id, object)| controller(object, rapier.state.handles[id.get() as usize]));
        Self { controllers: each.flatten().collect(), rapier }
    }
}

/// Rapier's springs and dampers are given for each kilogram of the chassis.
fn controller(object: &Object, chassis: RigidBodyHandle) -> Option<DynamicRayCastVehicleController> {
    let (mut controller, mass) = (DynamicRayCastVehicleController::new(chassis), object.mass?.to_f32());
    controller.index_forward_axis = 2;
    for ours in &object.vehicle.as_ref()?.wheels {
        let [radius, travel, damping] = [ours.radius, ours.travel, ours.damping].map(|value| value.to_f32());
        let tuning = WheelTuning {
            suspension_stiffness: ours.stiffness.to_f32() / mass,
            suspension_compression: damping / mass,
            suspension_damping: damping / mass,
            max_suspension_travel: travel,
            friction_slip: ours.grip.to_f32(),
            max_suspension_force: Real::MAX,
            ..WheelTuning::default()
        };
        let top = vector(ours.position) + Vector::Y * travel;
        let wheel = controller.add_wheel(top, -Vector::Y, -Vector::X, travel, radius, &tuning);
        wheel.engine_force = if ours.driven { object.controls.torque.to_f32() / radius } else { 0.0 };
        wheel.steering = if ours.steers { radians(object.controls.steer) } else { 0.0 };
    }
    Some(controller)
}

impl Contender for RapierVehicles<'_> {
    fn advance(&mut self) {
        let State { broad_phase, narrow_phase, bodies, colliders, .. } = &mut self.rapier.state;
        for controller in &mut self.controllers {
            let filter = QueryFilter::default().exclude_rigid_body(controller.chassis);
            let queries = broad_phase.as_query_pipeline_mut(narrow_phase.query_dispatcher(), bodies, colliders, filter);
            controller.update_vehicle(IntegrationParameters::default().dt, queries);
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
