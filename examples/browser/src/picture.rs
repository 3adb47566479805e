//! The world as coloured lines, at the poses that the smoother gives.

use lockjoint_netcode::render::Smoother;
use lockjoint_playground::Playground;
use lockjoint_sim::{Drawing, Line, LineKind, ObjectId, Vec3, World};

/// In the order of `PENS` in `page/view.js`.
enum Colour {
    Fixed,
    Asleep,
    Awake,
    Joint,
    OtherPlayer,
    OwnPlayer,
}

pub fn floats(point: Vec3) -> [f32; 3] {
    [point.x, point.y, point.z].map(|part| part.to_f32())
}

/// Points are given from the player's own avatar, so that floats lose nothing far from the origin.
pub fn lines(world: &World, game: &Playground, own: Option<ObjectId>, smoother: &Smoother) -> Vec<f32> {
    let focus = own.and_then(|id| smoother.pose(id)).map_or(Vec3::ZERO, |pose| pose.position);
    let mut numbers = Vec::new();
    world.draw(Drawing::new().without(LineKind::Contact).without(LineKind::Limit), |line| {
        let poses = world.object(line.object).map(|object| object.pose()).zip(smoother.pose(line.object));
        let poses = poses.filter(|(simulated, smoothed)| simulated != smoothed);
        for end in [line.from, line.to] {
            let shown = poses.map_or(end, |(simulated, smoothed)| smoothed.transform(simulated.untransform(end)));
            numbers.extend(floats(shown - focus));
        }
        numbers.push(f32::from(colour(&line, game, own) as u8));
    });
    numbers
}

fn colour(line: &Line, game: &Playground, own: Option<ObjectId>) -> Colour {
    match line.kind {
        LineKind::Joint => Colour::Joint,
        _ if own == Some(line.object) => Colour::OwnPlayer,
        _ if game.avatars.values().any(|avatar| avatar.body == line.object) => Colour::OtherPlayer,
        LineKind::Awake | LineKind::Kinematic => Colour::Awake,
        LineKind::Asleep => Colour::Asleep,
        _ => Colour::Fixed,
    }
}
