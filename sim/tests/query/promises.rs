//! Answers follow from the state alone, through edits, steps and restores, and match asking each object by itself.

use lockjoint_sim::{Edit, Fx, Hit, Object, ObjectId, Property, Snapshot, Spawner, Vec3, World};

use crate::model::*;
use crate::support::*;

fn object(dice: &mut Dice, origin: Vec3) -> Object {
    let kind = dice.0.below(KINDS);
    let Model { shape, pose, .. } = dice.model(kind, 4.0);
    let object = Object::new(shape).at(origin + pose.position + v(0, 4, 0)).rotated(pose.rotation);
    match dice.0.below(6) {
        _ if kind >= MOVABLE_KINDS => object,
        0 => object.sensor(true),
        1 => object.kinematic().velocity(dice.vector(9.0)).angular_velocity(dice.vector(400.0)),
        2 => object.layers(2).mask(0).dynamic().velocity(dice.vector(40.0)),
        _ => object.dynamic().velocity(dice.vector(4.0)).angular_damping(n(9)),
    }
}

/// Calls `check` after each of a run of random edits, steps and restores.
fn play(seed: u64, origin: Vec3, mut check: impl FnMut(&World, u64)) {
    let mut dice = Dice::new(seed);
    let mut world =
        world([ground().at(origin - Vec3::Y)].into_iter().chain((0..12).map(|_| object(&mut dice, origin))));
    let mut saves = vec![world.save()];
    for _ in 0..20 {
        let target = id(2 + dice.0.below(12));
        // An edit to an object that has gone is refused, which is as good a case as any.
        match dice.0.below(10) {
            0 => _ = world.apply(&Edit::Spawn(Spawner::SCENE, Box::new(object(&mut dice, origin)))),
            1 => _ = world.remove(target),
            2 => _ = world.set(target, Property::Position(origin + dice.vector(5.0))),
            3 => _ = world.set(target, Property::Shape(object(&mut dice, origin).shape)),
            4 => _ = world.set(target, Property::Rotation(dice.pose(0.0).rotation)),
            5 | 6 => world.restore(&saves[dice.0.below(saves.len() as u64) as usize]),
            7 => _ = world.run(45),
            _ => _ = world.run(2),
        }
        saves.push(world.save());
        check(&world, dice.0.next_u64());
    }
}

type Answers = (Vec<Vec<Hit>>, Vec<Option<Hit>>, Vec<ObjectId>);

/// Every kind of query: the lists of all hits, then the nearest hits in the same order with a sweep's last, then overlaps.
fn ask(world: &World, seed: u64, origin: Vec3) -> Answers {
    let mut dice = Dice::new(seed);
    let kind = dice.0.below(MOVABLE_KINDS);
    let Model { shape, mut pose, .. } = dice.model(kind, 5.0);
    let (direction, far) = (dice.vector(2.0) - pose.position, dice.number(0.0, 20.0));
    let filter = ANY.sensors(seed.is_multiple_of(2));
    pose.position += origin + v(0, 4, 0);
    let mut all = vec![
        world.cast_ray_all(pose.position, direction, Fx::MAX, filter),
        world.cast_shape_all(&shape, pose, direction, far, filter),
        world.closest_point_all(pose.position, far, filter),
    ];
    let mut nearest = vec![
        world.cast_ray(pose.position, direction, Fx::MAX, filter),
        world.cast_shape(&shape, pose, direction, far, filter),
        world.closest_point(pose.position, far, filter),
        world.sweep_shape(&shape, pose, direction, n(0.02), filter),
    ];
    all.iter_mut().flatten().chain(nearest.iter_mut().flatten()).for_each(|hit| hit.point -= origin);
    (all, nearest, world.overlaps(&shape, pose, filter))
}

#[test]
fn the_index_finds_what_asking_each_object_alone_finds() {
    let mut hits = 0;
    for seed in 0..12 {
        play(seed, Vec3::ZERO, |world, question| {
            let mut want: Answers = (vec![Vec::new(); 3], vec![None; 4], Vec::new());
            for object in world.objects() {
                let mut alone = World::new();
                alone.apply(&Edit::Insert(vec![(object.id(), object.to_object())])).unwrap();
                let (all, nearest, overlaps) = ask(&alone, question, Vec3::ZERO);
                want.0.iter_mut().zip(all).for_each(|(want, got)| want.extend(got));
                want.1[3] = want.1[3].into_iter().chain(nearest[3]).min_by_key(|hit| hit.distance);
                want.2.extend(overlaps);
            }
            for (list, nearest) in want.0.iter_mut().zip(&mut want.1) {
                list.sort_by_key(|hit| hit.distance);
                *nearest = list.first().copied();
            }
            hits += want.0[0].len();
            assert_eq!(ask(world, question, Vec3::ZERO), want, "seed {seed}, tick {}", world.tick());
        });
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn a_loaded_world_answers_as_the_one_that_wrote_it() {
    for seed in 20..30 {
        play(seed, Vec3::ZERO, |world, question| {
            let loaded = World::from(&Snapshot::from_bytes(&world.save().to_bytes()).unwrap());
            assert_eq!(ask(&loaded, question, Vec3::ZERO), ask(world, question, Vec3::ZERO), "seed {seed}");
        });
    }
}

#[test]
fn answers_are_the_same_a_million_metres_away() {
    for seed in 40..46 {
        let [here, there] = [Vec3::ZERO, v(1e6, -1e6, 9e8)].map(|origin| {
            let mut answers = Vec::new();
            play(seed, origin, |world, question| answers.push(ask(world, question, origin)));
            answers
        });
        assert_eq!(here, there, "seed {seed}");
    }
}
