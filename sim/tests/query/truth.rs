//! Every query against every kind of shape, held to the model.

use lockjoint_sim::{Fx, Object, World};

use crate::model::*;
use crate::support::*;

/// Calls `check` with a world of one object, many times for each kind of shape. It says whether it found something,
/// and both answers must be common.
fn for_each_shape(cases: u64, mut check: impl FnMut(&World, &Model, &mut Dice, &str) -> bool) {
    for kind in 0..KINDS {
        let found = (0..cases).filter(|case| {
            let mut dice = Dice::new(case * KINDS + kind);
            let model = dice.model(kind, 0.5);
            let world = world([Object::new(model.shape.clone()).at(model.pose.position).rotated(model.pose.rotation)]);
            check(&world, &model, &mut dice, &format!("kind {kind}, case {case}"))
        });
        let found = found.count() as u64;
        assert!(found > cases / 20 && found < cases - cases / 50, "kind {kind}: {found} of {cases}");
    }
}

#[test]
fn a_ray_stops_on_the_surface_and_passes_through_nothing_before_it() {
    for_each_shape(400, |world, model, dice, case| {
        let (origin, limit) = (dice.vector(2.0), dice.number(0.0, 6.0));
        let direction = dice.vector(0.8) - origin;
        let hit = world.cast_ray(origin, direction, limit, ANY);
        let (from, along) = (real(origin), real(direction).normalize());
        assert_eq!(hit.is_some_and(|hit| hit.inside), model.distance(from) < 0.0, "{case}");
        if let Some(hit) = hit.filter(|hit| !hit.inside) {
            let (piece, point) = (&model.pieces[hit.piece as usize], real(hit.point));
            near_vector(point, (from + along * hit.distance.to_f64()).into(), 1e-8, case);
            near(piece.distance(point), 0, 1e-7, case);
            near(piece.distance(point + real(hit.normal) * 0.1), 0.1, 1e-7, case);
            assert!(hit.distance <= limit && real(hit.normal).dot(along) < 0.0, "{case}");
        }
        let clear = hit.map_or(limit, |hit| hit.distance).to_f64() - 1e-4;
        assert!(clear < 0.0 || model.clearance(from, from + along * clear) > 1e-7, "{case}: {hit:?}");
        hit.is_some()
    });
}

#[test]
fn the_closest_point_is_on_the_surface_at_the_least_distance() {
    for_each_shape(300, |world, model, dice, case| {
        let (point, limit) = (dice.vector(2.0), dice.number(0.0, 2.0));
        let (hit, least) = (world.closest_point(point, limit, ANY), model.distance(real(point)));
        assert_eq!(hit.map(|hit| hit.inside), (least <= limit.to_f64()).then_some(least < 0.0), "{case}");
        if let Some(hit) = hit {
            near(hit.distance.to_f64(), least.max(0.0), 2e-5, case);
            at_most(model.pieces[hit.piece as usize].distance(real(hit.point)), 2e-5, case);
            near_vector(real(hit.point + hit.normal * hit.distance), real(point).into(), 2e-5, case);
            assert_eq!(world.closest_point(point, Fx::MAX, ANY), Some(hit), "{case}");
        }
        hit.is_some()
    });
}

#[test]
fn a_cast_shape_stops_where_it_touches_and_passes_through_nothing_before() {
    for_each_shape(160, |world, model, dice, case| {
        let kind = dice.0.below(KINDS);
        let (moving, limit) = (dice.model(kind, 4.0), dice.number(0.0, 8.0));
        let direction = dice.vector(1.5) - moving.pose.position;
        let hit = world.cast_shape(&moving.shape, moving.pose, direction, limit, ANY);
        let (along, case) = (real(direction).normalize(), &format!("{case}, by kind {kind}: {hit:?}"));
        let overlapping = !world.overlaps(&moving.shape, moving.pose, ANY).is_empty();
        assert_eq!(hit.is_some_and(|hit| hit.inside), overlapping, "{case}");
        if let Some(hit) = hit.filter(|hit| !hit.inside) {
            near(model.pieces[hit.piece as usize].distance(real(hit.point)), 0, 2e-4, case);
            near(moving.distance(real(hit.point) - along * hit.distance.to_f64()), 0, 2e-4, case);
            assert!(hit.distance <= limit && real(hit.normal).dot(along) < 0.0, "{case}");
            let before = lockjoint_sim::Pose {
                position: moving.pose.position + direction.normalize().unwrap() * hit.distance,
                ..moving.pose
            };
            assert_eq!(world.overlaps(&moving.shape, before, ANY), [], "{case}");
        }
        let clear = hit.map_or(limit, |hit| hit.distance).to_f64() - 2e-3;
        for (a, b, travel) in [(&moving, model, along * clear), (model, &moving, -along * clear)] {
            let free = |(centre, radius): (_, f64)| b.clearance(centre, centre + travel) - radius > 1e-8;
            assert!(clear < 0.0 || a.balls().all(free), "{case}");
        }
        hit.is_some()
    });
}

#[test]
fn a_ball_overlaps_exactly_what_is_nearer_than_its_radius() {
    for_each_shape(300, |world, model, dice, case| {
        let ball = dice.model(0, 1.5);
        let (centre, radius) = ball.balls().next().unwrap();
        let found = world.overlaps(&ball.shape, ball.pose, ANY) == [IT];
        assert_eq!(found, model.distance(centre) < radius, "{case}");
        found
    });
}

#[test]
fn overlap_is_mutual_and_misses_no_point_that_is_in_both() {
    for_each_shape(160, |world, model, dice, case| {
        let kind = dice.0.below(KINDS);
        let other = dice.model(kind, 2.0);
        let found = world.overlaps(&other.shape, other.pose, ANY) == [IT];
        let swapped = crate::support::world([Object::new(other.shape.clone())
            .at(other.pose.position)
            .rotated(other.pose.rotation)]);
        assert_eq!(swapped.overlaps(&model.shape, model.pose, ANY) == [IT], found, "{case}, by kind {kind}");
        let pokes = |a: &Model, b: &Model| a.balls().any(|(centre, radius)| b.distance(centre) < radius - 1e-4);
        assert!(found || !pokes(model, &other) && !pokes(&other, model), "{case}, by kind {kind}");
        found
    });
}
