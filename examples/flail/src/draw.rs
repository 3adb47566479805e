//! Drawing one frame. Floats are fine here, because nothing goes back into the game.

use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::{Client, PlayerId};
use lockjoint_sim::{Fx, Geometry, ObjectId, ObjectRef};
use macroquad::prelude::*;

use crate::rules::{Flail, POINTS_TO_WIN};

const TEAMS: [(&str, Color); 6] =
    [("Orange", ORANGE), ("Blue", SKYBLUE), ("Green", GREEN), ("Pink", PINK), ("Yellow", YELLOW), ("Purple", PURPLE)];
const NIGHT: Color = Color::new(0.07, 0.08, 0.12, 1.0);
const DECK: Color = Color::new(0.24, 0.27, 0.34, 1.0);

pub fn team(player: PlayerId) -> (&'static str, Color) {
    TEAMS[usize::from(player.index()) % TEAMS.len()]
}

fn point(vector: lockjoint_sim::Vec3) -> Vec3 {
    Vec3::from_array(vector.to_array().map(Fx::to_f32))
}

fn darker(colour: Color) -> Color {
    Color::new(colour.r * 0.6, colour.g * 0.6, colour.b * 0.6, 1.0)
}

pub fn frame(client: &Client<Flail>, smoother: &Smoother, status: &str) {
    clear_background(NIGHT);
    if let (Some(world), Some(game)) = (client.world(), client.game()) {
        set_camera(&Camera3D {
            position: vec3(0.0, 12.0, 14.0),
            target: vec3(0.0, -1.0, 0.0),
            up: Vec3::Y,
            ..Default::default()
        });
        world.objects().for_each(|object| solid(object, game, smoother));
        let place = |id: ObjectId| smoother.pose(id).map(|pose| point(pose.position));
        for (body, weight) in game.fighters.values().filter_map(|each| place(each.body).zip(place(each.weight))) {
            draw_line_3d(body, weight, WHITE);
        }
        set_default_camera();
        scores(game, client.player());
    }
    draw_text(status, 16.0, screen_height() - 16.0, 24.0, LIGHTGRAY);
}

fn solid(object: ObjectRef<'_>, game: &Flail, smoother: &Smoother) {
    let Some(pose) = smoother.pose(object.id()) else { return };
    let colour = match game.owner(object.id()) {
        Some(player) => team(player).1,
        None if object.name() == Some("deck") => DECK,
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

fn scores(game: &Flail, me: Option<PlayerId>) {
    for (row, (&player, fighter)) in game.fighters.iter().enumerate() {
        let ((name, colour), you) = (team(player), if Some(player) == me { "  (you)" } else { "" });
        draw_text(
            format!("{name} {}/{POINTS_TO_WIN}{you}", fighter.points),
            16.0,
            30.0 + 26.0 * row as f32,
            28.0,
            colour,
        );
    }
    if let Some((name, colour)) = game.winner.map(|(player, _)| team(player)) {
        draw_text(format!("{name} wins"), screen_width() / 2.0 - 130.0, 80.0, 56.0, colour);
    }
}
