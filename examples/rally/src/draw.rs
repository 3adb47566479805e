//! Drawing the race. Floats are fine here, because nothing goes back into the game.

use lockjoint_netcode::PlayerId;
use lockjoint_netcode::render::Smoother;
use lockjoint_sim::{Fx, Geometry, ObjectRef, Pose, World};
use macroquad::prelude::*;

use crate::rules::{LAPS, Rally};

const PAINTS: [Color; 4] = [ORANGE, BLUE, GREEN, PINK];

fn point(vector: lockjoint_sim::Vec3) -> Vec3 {
    Vec3::from_array(vector.to_array().map(Fx::to_f32))
}

fn paint(player: PlayerId) -> Color {
    PAINTS[usize::from(player.index()) % PAINTS.len()]
}

/// From behind the car of `own`, or from above.
pub fn race(world: &World, game: &Rally, smoother: &Smoother, own: Option<PlayerId>) {
    let chased = own.and_then(|player| smoother.pose(game.drivers.get(&player)?.car));
    let (position, target) = chased.map_or((vec3(0.0, 55.0, 45.0), Vec3::ZERO), |car| {
        let ahead = point(car.rotation.rotate(lockjoint_sim::Vec3::Z)).with_y(0.0).normalize_or_zero();
        (point(car.position) - ahead * 9.0 + Vec3::Y * 5.0, point(car.position) + ahead * 4.0)
    });
    set_camera(&Camera3D { position, target, up: Vec3::Y, ..Default::default() });
    for object in world.objects().filter(|object| !game.track.corners.contains(&object.id())) {
        solid(world, object, game, smoother);
    }
    set_default_camera();
    for ((&player, driver), line) in game.drivers.iter().zip(1_u8..) {
        let standing = match game.results.iter().position(|&other| other == player) {
            Some(place) => format!("finished in place {}", place + 1),
            None => format!("lap {} of {LAPS}", driver.passed / 4 + 1),
        };
        draw_text(
            format!("Player {}: {standing}", player.index() + 1),
            12.0,
            24.0 * f32::from(line),
            24.0,
            paint(player),
        );
    }
}

fn solid(world: &World, object: ObjectRef<'_>, game: &Rally, smoother: &Smoother) {
    let (Some(pose), Geometry::Cuboid { size, .. }) = (smoother.pose(object.id()), object.shape().geometry()) else {
        return;
    };
    let colour = match (game.drivers.iter().find(|(_, driver)| driver.car == object.id()), object.name()) {
        (Some((&player, _)), _) => paint(player),
        (_, Some("road")) => DARKGRAY,
        (_, Some("ice")) => SKYBLUE,
        (_, Some("conveyor")) => GOLD,
        (_, Some("see-saw" | "gate")) => BROWN,
        _ => LIGHTGRAY,
    };
    cuboid(&pose, point(size), colour);
    for wheel in world.wheels(object.id()) {
        // It goes with the body as that is drawn, and not as the last step left it.
        let turn = pose.rotation * object.rotation().conjugate();
        let drawn =
            Pose::new(pose.position + turn.rotate(wheel.pose.position - object.position()), turn * wheel.pose.rotation);
        cuboid(&drawn, vec3(0.8, 1.6, 1.6) * wheel.radius.to_f32(), BLACK);
    }
}

fn cuboid(pose: &Pose, size: Vec3, colour: Color) {
    let turn = Quat::from_array(pose.rotation.to_array().map(Fx::to_f32));
    let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| turn * (axis * size));
    let corner = point(pose.position) - (x + y + z) / 2.0;
    // There is no lighting, so the sides are darker than the top.
    draw_affine_parallelepiped(
        corner,
        x,
        y * 0.98,
        z,
        None,
        Color::from_vec(colour.to_vec() * vec4(0.6, 0.6, 0.6, 1.0)),
    );
    draw_affine_parallelogram(corner + y, x, z, None, colour);
}
