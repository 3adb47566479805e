//! The playground from above, in characters.

use lockjoint_playground::Playground;
use lockjoint_sim::{BodyKind, Fx, Geometry, ObjectRef, Vec3, World, fx};

const COLUMNS: i32 = 40;
const ROWS: i32 = 16;
/// The yard's side, in metres.
const SIDE: i32 = 20;
/// Shapes are drawn as points this far apart, which is less than a cell.
const SPACING: Fx = fx!(0.25);

pub const LEGEND: [&str; 3] = ["0-3 players   ~ a tether", "# box  o ball  / capsule", "= held by a joint"];

/// The lines of the map, with its frame.
pub fn draw(world: &World, game: &Playground) -> Vec<String> {
    let mut cells = [[' '; COLUMNS as usize]; ROWS as usize];
    let mut plot = |point: Vec3, mark| {
        let index = |along: Fx, cells: i32| usize::try_from(((along / SIDE + Fx::HALF) * cells).floor().to_int()).ok();
        let cell = index(point.z, ROWS).zip(index(point.x, COLUMNS));
        if let Some(cell) = cell.and_then(|(row, column)| cells.get_mut(row)?.get_mut(column)) {
            *cell = mark;
        }
    };
    let bodies: Vec<_> = game.avatars.values().map(|avatar| avatar.body).collect();
    let things = world.objects().filter(|object| object.kind() != BodyKind::Static && !bodies.contains(&object.id()));
    for object in things {
        let (half, mark) = outline(&object);
        let mark = if world.joint(object.id()).is_some() { '=' } else { mark };
        lattice(half).for_each(|point| plot(object.pose().transform(point), mark));
    }
    let position = |id| world.object(id).map(|object| object.position());
    for avatar in game.avatars.values() {
        if let Some((from, to)) = position(avatar.body).zip(avatar.held(world).and_then(position)) {
            (1..4).for_each(|fifths| plot(from + (to - from) * fifths / 5, '~'));
        }
    }
    for (player, avatar) in &game.avatars {
        if let Some(at) = position(avatar.body) {
            plot(at, char::from_digit(player.index().into(), 36).unwrap_or('@'));
        }
    }
    let edge = format!("+{}+", "-".repeat(COLUMNS as usize));
    let rows = cells.iter().map(|row| format!("|{}|", String::from_iter(row)));
    [edge.clone()].into_iter().chain(rows).chain([edge]).collect()
}

/// Half the extents to fill, and the mark to fill them with.
fn outline(object: &ObjectRef) -> (Vec3, char) {
    match object.shape().geometry() {
        Geometry::Cuboid { size, .. } => (size / 2, '#'),
        Geometry::Capsule { height, .. } => (Vec3::Y * (height / 2), '/'),
        Geometry::Cylinder { radius, height, .. } => (Vec3::new(radius, height / 2, radius), '#'),
        _ => (Vec3::ZERO, 'o'),
    }
}

fn lattice(half: Vec3) -> impl Iterator<Item = Vec3> {
    let [x, y, z] = half.to_array().map(|half| (half / SPACING).to_int());
    let line = |steps: i32| (-steps..=steps).map(|step| SPACING * step);
    line(x).flat_map(move |x| line(y).flat_map(move |y| line(z).map(move |z| Vec3::new(x, y, z))))
}

#[cfg(test)]
mod tests {
    use lockjoint_sim::scene::Scene;

    use super::*;

    #[test]
    fn the_level_is_drawn_with_x_to_the_right_and_z_down() {
        let world = crate::commands::demo::SCENE.parse::<Scene>().unwrap().world();
        insta::assert_snapshot!(draw(&world, &Playground::default()).join("\n"));
    }
}
