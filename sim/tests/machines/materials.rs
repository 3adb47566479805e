//! Materials by triangle, cell and part, and holes.

use lockjoint_sim::{Filter, Material, Materials, Object, Pose, Quat, Shape, ShapeError, Vec3, World};

use crate::rig::*;
use crate::support::*;

fn ice_and_mud() -> [Material; 2] {
    [Material::named("ice").friction(n(0)), Material::named("mud").friction(n(2)).restitution(n(0.5))]
}

fn at(x: f64, y: f64) -> Pose {
    Pose::new(v(x, y, 0), Quat::IDENTITY)
}

/// Ice for x below 0 and mud above, 20 m of each.
fn grounds() -> [Object; 3] {
    let corners = [-20, 0, 20].map(|x| [v(x, 0, -2), v(x, 0, 2)]);
    // The first has no area.
    let triangles = [[0, 0, 1], [0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]];
    let [ice, mud] = ice_and_mud();
    let slab = Shape::cuboid(v(20, 1, 4));
    [
        Shape::mesh_with_materials(corners.as_flattened(), triangles, Materials::new(ice_and_mud(), [1, 0, 0, 1, 1])),
        Shape::heightfield_with_materials([n(0); 6], 3, [n(40), n(4)], Materials::new(ice_and_mud(), [0, 1])),
        Shape::compound_with_materials([(slab.clone(), at(-10.0, -0.5), ice), (slab, at(10.0, -0.5), mud)]),
    ]
    .map(|shape| Object::new(shape.unwrap()))
}

#[test]
fn a_puck_keeps_its_speed_on_ice_and_stops_in_mud() {
    for ground in grounds() {
        let puck = block(0.2, 0.02, 0.2).dynamic().at(v(-6, 0.01, 0.7)).velocity(v(6, 0, 0));
        for (how, mut world) in both_solvers(world([puck, ground])) {
            near(world.after(55).velocity.x, 6, 0.001, how);
            near(world.after(90).position.x, 36.0 / (2.0 * G), 0.15, how);
        }
    }
}

#[test]
fn a_plank_that_lies_half_on_each_has_half_the_grip() {
    for ground in grounds() {
        let plank = block(8, 0.05, 0.5).dynamic().friction(n(0.02)).at(v(0, 0.025, 0)).velocity(v(0.5, 0, 0));
        near(world([plank, ground]).after(12).velocity.x, 0.5 - 0.1 * G / 5.0, 0.1, "speed");
    }
}

#[test]
fn a_ball_bounces_by_what_it_lands_on_and_the_touch_names_that() {
    for (x, name, rebound) in [(-3, "ice", 0.0), (3, "mud", 2.0)] {
        for ground in grounds() {
            let mut world = weightless([ball(0.2).at(v(x, 1, 0)).velocity(v(0, -4, 0)), ground]);
            while world.touches().is_empty() {
                world.step();
            }
            let names = world.touch_materials(&world.touches()[0]).map(|it| it?.name.as_deref());
            assert_eq!(names, [None, Some(name)]);
            near(world.after(5).velocity.y, rebound, 0.01, name);
            let hit = world.cast_ray(v(x, 1, 1), -Vec3::Y, n(5), Filter::new()).unwrap();
            assert_eq!(world.hit_material(&hit).unwrap().name.as_deref(), Some(name));
        }
    }
}

#[test]
fn a_sled_slides_on_its_runners_and_not_on_its_back() {
    let part = |y, friction| (Shape::cuboid(v(1, 0.1, 1)), at(0.0, y), Material::default().friction(n(friction)));
    let sled = Object::new(Shape::compound_with_materials([part(-0.05, 0.0), part(0.05, 0.5)]).unwrap());
    for (roll, speed) in [(0, 3.0), (180, 3.0 - 0.5 * G / 3.0)] {
        let sled = sled.clone().dynamic().at(v(0, 0.1, 0)).rotated(turn(roll, 0, 0)).velocity(v(3, 0, 0));
        near(world([sled, ground()]).after(20).velocity.x, speed, 0.01, "speed");
    }
}

#[test]
fn a_raft_of_many_materials_lies_flat() {
    let tile = |index: i32| {
        let place = Pose::new(v(index % 6, 0, index / 6) / 2, Quat::IDENTITY);
        (Shape::cuboid(v(0.5, 0.2, 0.5)), place, Material::default().friction(n(index + 1) / 40))
    };
    let raft = Object::new(Shape::compound_with_materials((0..36).map(tile)).unwrap()).dynamic().at(v(0, 0.3, 0));
    let end = world([raft, ground()]).after(120);
    near_vector(end.point(2.5, 0.0, 2.5), [2.5, 0.1, 2.5], 0.003, "far corner");
    assert!(end.asleep);
}

#[test]
fn a_hole_lets_a_ball_and_a_ray_through_and_its_rim_holds_a_lid() {
    let cells = [0, 0, 0, 0, Materials::HOLE, 0, 0, 0, 0];
    let field =
        Shape::heightfield_with_materials([n(0); 16], 4, [n(3); 2], Materials::new([Material::default()], cells));
    let field = Object::new(field.unwrap());
    let dropped = |body: Object, x: f64| world([body.at(v(x, 1, 0)), field.clone()]).after(60).position.y;
    at_most(dropped(ball(0.3), 0.0), -3.5, "height of a small ball");
    near(dropped(ball(0.3), 1.0), 0.3, 0.002, "beside the hole");
    near(dropped(ball(0.625), 0.0), 0.375, 0.003, "a ball that sits on the rim");
    near(dropped(block(1.4, 0.2, 1.4).dynamic(), 0.0), 0.1, 0.002, "a lid");
    let world = world([field]);
    assert_eq!([0, 1].map(|x| world.cast_ray(v(x, 1, 0.1), -Vec3::Y, n(5), Filter::new()).is_some()), [false, true]);
    near(world.closest_point(v(0.2, 0, 0), n(5), Filter::new()).unwrap().distance.to_f64(), 0.3, 1e-6, "to the rim");
}

#[test]
fn materials_are_stored_and_hashed() {
    for ground in grounds() {
        let saved = world([ground.clone()]);
        let mut loaded = World::new();
        loaded.restore(&lockjoint_sim::Snapshot::from_bytes(&saved.save().to_bytes()).unwrap());
        assert_eq!(loaded.object(IT).unwrap().shape().materials(), ground.shape.materials());
    }
    let field =
        |cells| Shape::heightfield_with_materials([n(0); 6], 3, [n(4); 2], Materials::new(ice_and_mud(), cells));
    let hash = |cells: [u16; 2]| world([Object::new(field(cells).unwrap())]).hash();
    assert_ne!(hash([0, 1]), hash([1, 0]));
}

#[test]
fn materials_that_do_not_fit_are_refused() {
    let field = |materials| Shape::heightfield_with_materials([n(0); 6], 3, [n(4); 2], materials).unwrap_err();
    assert!(matches!(field(Materials::new(ice_and_mud(), [0])), ShapeError::MaterialCount { given: 1, needed: 2, .. }));
    assert_eq!(field(Materials::new(ice_and_mud(), [0, 2])), ShapeError::NoSuchMaterial(2));
    let wrong = field(Materials::new([Material::default().restitution(n(2))], [0, 0]));
    assert_eq!(wrong.to_string(), "a material's restitution must be from 0 to 1");
}
