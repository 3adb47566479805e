//! Drawing the world. Floats are fine here, because nothing goes back into the game.

use lockjoint_netcode::render::Smoother;
use lockjoint_sim::{Fx, Geometry, Joint, JointKind, ObjectId, ObjectRef, Pose, World};
use macroquad::prelude::*;

use crate::levels::FLOOR;
use crate::rules::{COLOURS, Flail};

const PAINTS: [(&str, Color); COLOURS as usize] =
    [("Orange", ORANGE), ("Blue", SKYBLUE), ("Green", GREEN), ("Pink", PINK), ("Yellow", YELLOW), ("Purple", PURPLE)];
pub const NIGHT: Color = Color::new(0.07, 0.08, 0.12, 1.0);
const DECK: Color = Color::new(0.24, 0.27, 0.34, 1.0);

pub fn paint(colour: u8) -> (&'static str, Color) {
    PAINTS[usize::from(colour % COLOURS)]
}

fn point(vector: lockjoint_sim::Vec3) -> Vec3 {
    Vec3::from_array(vector.to_array().map(Fx::to_f32))
}

fn darker(colour: Color) -> Color {
    Color::new(colour.r * 0.6, colour.g * 0.6, colour.b * 0.6, 1.0)
}

pub fn world(world: &World, game: &Flail, smoother: &Smoother) {
    // The camera sways on the smoother's clock, so it keeps in step with the poses.
    let sway = (smoother.time().as_secs_f32() * 0.3).sin();
    let (position, target) = (vec3(sway, 12.0, 14.0), vec3(0.0, -1.0, 0.0));
    set_camera(&Camera3D { position, target, up: Vec3::Y, ..Default::default() });
    for object in world.objects() {
        solid(object, game, smoother);
        if let Some([from, to]) = world.joint(object.id()).and_then(|joint| rope(object.id(), &joint, smoother)) {
            draw_line_3d(from, to, WHITE);
        }
    }
    set_default_camera();
}

fn rope(id: ObjectId, joint: &Joint, smoother: &Smoother) -> Option<[Vec3; 2]> {
    let far_end = joint.to_anchor.filter(|_| joint.kind == JointKind::Rope)?;
    let partner = joint.to.map_or(Some(Pose::IDENTITY), |to| smoother.pose(to))?;
    Some([smoother.pose(id)?.transform(joint.anchor), partner.transform(far_end)].map(point))
}

fn solid(object: ObjectRef<'_>, game: &Flail, smoother: &Smoother) {
    let Some(pose) = smoother.pose(object.id()) else { return };
    let colour = match game.owner(object.id()) {
        Some(player) => paint(game.contestants[&player].colour).1,
        None if object.name() == Some(FLOOR) => DECK,
        None => LIGHTGRAY,
    };
    let (centre, turn) = (point(pose.position), Quat::from_array(pose.rotation.to_array().map(Fx::to_f32)));
    match object.shape().geometry() {
        Geometry::Sphere { radius, .. } => {
            draw_sphere(centre, radius.to_f32(), None, darker(colour));
            // macroquad has no lighting, so a smaller ball that pokes out toward the camera stands in for a highlight.
            draw_sphere(centre + vec3(-0.1, 0.25, 0.12) * radius.to_f32(), radius.to_f32() * 0.82, None, colour);
        }
        Geometry::Cuboid { size, .. } => {
            let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| turn * (axis * point(size)));
            let corner = centre - (x + y + z) / 2.0;
            draw_affine_parallelepiped(corner, x, y * 0.98, z, None, darker(colour));
            draw_affine_parallelogram(corner + y, x, z, None, colour);
        }
        _ => {}
    }
}
