//! Debug drawing.

use std::collections::BTreeSet;

use glam::DVec3;
use lockjoint_sim::{Drawing, Fx, Joint, Line, LineKind, Object, Shape, Snapshot, Vec3, World};

use crate::model::*;
use crate::support::*;

fn lines(world: &World, drawing: Drawing) -> Vec<Line> {
    let mut lines = Vec::new();
    world.draw(drawing, |line| lines.push(line));
    lines
}

fn ends(world: &World, kind: LineKind) -> Vec<DVec3> {
    lines(world, Drawing::new().only(&[kind])).iter().flat_map(|line| [line.from, line.to]).map(real).collect()
}

#[track_caller]
fn assert_among(ends: &[DVec3], point: [f64; 3]) {
    assert!(ends.iter().any(|end| end.distance(point.into()) < 1e-4), "{point:?} is not among {ends:.3?}");
}

#[test]
fn every_line_of_a_shape_ends_on_its_surface_and_a_region_keeps_the_lines_that_reach_it() {
    for seed in 0..5 * KINDS {
        let mut dice = Dice::new(seed);
        let model = dice.model(seed % KINDS, 0.3);
        let world = world([Object::new(model.shape.clone()).at(model.pose.position).rotated(model.pose.rotation)]);
        let all = lines(&world, Drawing::new());
        for end in ends(&world, LineKind::Static) {
            assert!(model.pieces.iter().any(|piece| piece.distance(end).abs() < 1e-6), "seed {seed}");
        }
        // A 4 by 4 grid has 24 sides and 9 diagonals.
        let counts = [72..=72, 100..=100, 52..=52, 12..=12, 6..=18, 18..=300, 33..=33, 33..=33];
        assert!(counts[(seed % KINDS) as usize].contains(&all.len()), "seed {seed}: {}", all.len());

        let (min, max) = (v(0, -9, -9), v(9, 9, 9));
        let some = lines(&world, Drawing::new().within(max, min));
        assert!(all.iter().all(|line| some.contains(line) == (line.from.x.max(line.to.x) >= Fx::ZERO)), "seed {seed}");
    }
}

#[test]
fn shapes_are_drawn_by_what_moves_them_and_kinds_can_be_chosen() {
    let mut world =
        world([ground(), cube(1).at(v(0, 0.5, 0)), cube(1).kinematic().at(v(5, 5, 0)), block(1, 1, 1).sensor(true)]);
    let kinds = |world: &World, drawing| -> Vec<_> {
        lines(world, drawing)
            .iter()
            .map(|line| (line.object.get(), line.kind))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    };
    use LineKind::*;
    assert_eq!(kinds(&world, Drawing::default()), [(1, Static), (2, Awake), (3, Kinematic), (4, Sensor)]);
    world.run(90);
    assert_eq!(
        kinds(&world, Drawing::new().without(Static).without(Sensor)),
        [(2, Asleep), (2, Contact), (3, Kinematic)]
    );
    assert_eq!(kinds(&world, Drawing::new().only(&[Sensor, Awake])), [(4, Sensor)]);
}

#[test]
fn a_resting_box_shows_a_normal_at_each_lower_corner_awake_asleep_or_loaded() {
    let (vertices, triangles) = grid(2, n(20), |_| Fx::ZERO);
    for floor in [ground(), Object::new(Shape::mesh(vertices, triangles).unwrap())] {
        let mut world = world([floor, cube(1).at(v(3, 0.5, 0)), cube(1).at(v(-3, 400, 0))]);
        for ticks in [5, 90] {
            let drawing = Drawing::new().only(&[LineKind::Contact]).marker_size(n(2));
            let normals = lines(world.run(ticks), drawing);
            assert_eq!((normals.len(), world.body(OTHER).asleep), (4, ticks == 90));
            for line in &normals {
                near_vector(real((line.from - v(3, 0, 0)).abs()), [0.5, 0.0, 0.5], 5e-3, "a point");
                near_vector(real(line.to - line.from), [0.0, 2.0, 0.0], 1e-3, "a normal");
            }
            assert_eq!(lines(&World::from(&Snapshot::from_bytes(&world.save().to_bytes()).unwrap()), drawing), normals);
        }
    }
}

#[test]
fn a_hinge_needle_comes_to_rest_on_the_spoke_of_its_limit() {
    for spin in [200, -200] {
        let hinge =
            Joint::hinge().anchor(v(-1, 0, 0)).limits(n(-30), n(100)).motor(lockjoint_sim::Motor::speed(n(spin)));
        let mut world = weightless([cube(1).at(v(5, 2, 0)).joint(hinge)]);
        let (needles, limits) =
            (ends(world.run(60), LineKind::Joint), lines(&world, Drawing::new().only(&[LineKind::Limit])));
        assert_among(&needles, [4.0, 2.25, 0.0]);
        let spokes: Vec<_> =
            limits.iter().filter(|line| line.from == v(4, 2, 0)).map(|line| real(line.to - line.from)).collect();
        near(spokes[0].angle_between(spokes[1]).to_degrees(), 130, 1e-3, "the range");
        let met = |spoke: &DVec3| needles.iter().any(|end| end.distance(*spoke + DVec3::new(4.0, 2.0, 0.0)) < 1e-3);
        assert_eq!([met(&spokes[0]), met(&spokes[1])], [spin < 0, spin > 0]);
    }
}

#[test]
fn limits_are_drawn_where_each_kind_of_joint_stops() {
    let held = |joint| world([cube(1).at(v(0, 5, 0)).joint(joint)]);
    let rail = ends(&held(Joint::slider().axis(Vec3::Z).limits(n(-1), n(2))), LineKind::Limit);
    [[0.0, 5.0, -1.0], [0.0, 5.0, 2.0]].into_iter().for_each(|stop| assert_among(&rail, stop));

    let cone = ends(&held(Joint::ball().swing(n(40))), LineKind::Limit);
    let rim: Vec<_> = cone.iter().map(|&end| end - DVec3::Y * 5.0).filter(|end| end.length() > 0.1).collect();
    assert!(rim.len() > 24 && rim.iter().all(|end| (end.angle_between(DVec3::Y).to_degrees() - 40.0).abs() < 1e-3));

    let rope = held(Joint::rope().length(n(3)).to_anchor(v(0, 7, 0)));
    assert_among(&ends(&rope, LineKind::Limit), [0.0, 4.0, 0.0]);
    for world in [rope, held(Joint::spring().length(n(3)).to_anchor(v(0, 7, 0)))] {
        [[0.0, 5.0, 0.0], [0.0, 7.0, 0.0]]
            .into_iter()
            .for_each(|end| assert_among(&ends(&world, LineKind::Joint), end));
    }
    for free in [Joint::weld(), Joint::hinge(), Joint::slider(), Joint::ball()].map(held) {
        assert_among(&ends(&free, LineKind::Joint), [0.0, 5.0625, 0.0]);
        assert!(ends(&free, LineKind::Limit).is_empty());
    }
}
