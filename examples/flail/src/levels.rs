//! The two levels. Each gives the ids of its objects, so that the next can clear them away.

use lockjoint_sim::{Error, Joint, Motor, Object, ObjectId, Quat, Shape, Vec3, World, fx, vec3};

/// The name of whatever is there to be stood on.
pub const FLOOR: &str = "floor";

/// A deck that tilts on a springy ball joint, and a bar that a motor sweeps round it.
pub fn deck(world: &mut World) -> Result<Vec<ObjectId>, Error> {
    let pivot = Joint::ball().swing(fx!(15)).motor(Motor::rotation(Quat::IDENTITY).spring(fx!(500), fx!(250)));
    let deck = Object::new(Shape::cuboid(vec3!(13, 0.4, 13))).at(vec3!(0, -0.2, 0)).mass(fx!(400));
    let deck = world.spawn(deck.named(FLOOR).joint(pivot))?;
    let axle = Joint::hinge().to(deck).motor(Motor::speed(fx!(35))).force(fx!(1500));
    let bar = Object::new(Shape::cuboid(vec3!(5, 0.6, 0.3))).at(vec3!(0, 0.35, 0)).mass(fx!(60));
    Ok(vec![deck, world.spawn(bar.named("bar").joint(axle))?])
}

/// Eight sprung rafts around a hole, and a wrecking ball that swings across it.
pub fn rafts(world: &mut World) -> Result<Vec<ObjectId>, Error> {
    let spring = Joint::slider().motor(Motor::target(fx!(0)).spring(fx!(4000), fx!(300)));
    let raft = Object::new(Shape::cuboid(vec3!(4.2, 0.4, 4.2))).mass(fx!(40)).gravity_scale(fx!(0)).joint(spring);
    let cells = (-1..=1).flat_map(|x| (-1..=1).map(move |z| (x, z))).filter(|&cell| cell != (0, 0));
    let rafts = cells.map(|(x, z)| raft.clone().named(FLOOR).at((Vec3::X * x + Vec3::Z * z) * fx!(4.3) - Vec3::Y / 5));
    let rope = Joint::rope().to_anchor(vec3!(0, 13, 0)).length(fx!(12));
    let ball = Object::new(Shape::sphere(fx!(0.9))).at(vec3!(0, 1, 0)).velocity(vec3!(0, 0, 4)).mass(fx!(120));
    rafts.chain([ball.named("wrecking ball").joint(rope)]).map(|object| world.spawn(object)).collect()
}
