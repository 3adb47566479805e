//! Rollback, replays, place, and input that is wrong or extreme.

use lockjoint_sim::{
    Character, Controls, Error, Fx, Intent, Joint, Object, ObjectId, Property, Quat, Rng, Shape, Snapshot, Vec3, World,
};

use crate::rig::*;
use crate::support::*;

const PEOPLE: [ObjectId; 3] = [id(1), id(2), id(3)];

/// Three people in a walled yard 12 m across, with a little of everything.
fn yard(origin: Vec3, rng: &mut Rng) -> World {
    let heights: Vec<_> = (0..169).map(|_| rng.between(n(-0.5), n(0))).collect();
    let fixed = [
        person(-3, 1, 0),
        person(0, 1, 3),
        person(0, 1, -3),
        Object::new(Shape::heightfield(heights, 13, [n(14), n(14)]).unwrap()),
        block(3, 0.5, 3).at(v(3, -0.1, 3)).kinematic().angular_velocity(v(0, 50, 0)),
        block(1.2, 2, 0.1).at(v(-3, 1.1, 3)).mass(n(30)).joint(Joint::hinge().anchor(v(-0.6, 0, 0))),
    ];
    let walls =
        (0..4).map(|side| turn(0, 90 * side, 0)).map(|to| block(1, 20, 14).at(to.rotate(v(6.5, 5, 0))).rotated(to));
    let mut any = |most: Vec3| most.map(|most| rng.between(-most, most));
    let clutter: Vec<_> = (0..12)
        .map(|at| match at % 3 {
            0 => block(2, 0.6, 1).at(any(v(5, 0.3, 5))).rotated(turn(0, 30 * at, 8 * at)),
            1 => cube(0.6).at(any(v(5, 0, 5)) + v(0, 3, 0)).mass(n(10 * at)),
            _ => ball(0.3).at(any(v(5, 0, 5)) + v(0, 4, 0)).mass(n(at)),
        })
        .collect();
    world(fixed.into_iter().chain(walls).chain(clutter).map(|object| object.clone().at(object.position + origin)))
}

/// What each person does follows from the seed and the tick.
fn drive(world: &mut World, seed: u64) {
    let mut rng = Rng::new(seed * 1000 + world.tick() / 25);
    for person in PEOPLE {
        let [x, z] = [(); 2].map(|()| rng.between(n(-6), n(6)));
        let jump = if rng.below(4) == 0 { n(4) } else { Fx::ZERO };
        Character::new().drive(world, person, Intent::walk(Vec3::new(x, Fx::ZERO, z)).jump(jump)).unwrap();
    }
}

fn play(world: &mut World, seed: u64) {
    drive(world, seed);
    world.step();
}

#[test]
fn rolling_back_reloading_and_replaying_the_edits_all_give_the_same_bytes() {
    let mut world = yard(Vec3::ZERO, &mut Rng::new(1));
    let (mut rolled, mut replayed) = (world.clone(), world.clone());
    world.record_edits(true);
    for _ in 0..30 {
        let start = rolled.save();
        let mut loaded = World::from(&Snapshot::from_bytes(&start.to_bytes()).unwrap());
        (0..6).for_each(|_| play(&mut rolled, 99));
        rolled.restore(&start);
        for _ in 0..6 {
            [&mut world, &mut rolled, &mut loaded].into_iter().for_each(|world| play(world, 1));
            world.take_edits().iter().for_each(|edit| drop(replayed.apply(edit).unwrap()));
            replayed.step();
            [&rolled, &loaded, &replayed].into_iter().for_each(|other| assert_same(&world, other));
        }
    }
}

#[test]
fn moving_the_scene_far_away_changes_no_relative_bit() {
    let far = v(9e8, -1e6, 123_456.789);
    let [mut here, mut there] = [Vec3::ZERO, far].map(|origin| yard(origin, &mut Rng::new(2)));
    for _ in 0..240 {
        [&mut here, &mut there].into_iter().for_each(|world| play(world, 2));
        for (a, b) in here.objects().zip(there.objects()) {
            assert_eq!((a.position() + far, a.velocity()), (b.position(), b.velocity()), "{}", a.id());
        }
    }
}

#[test]
fn wandering_at_random_never_ends_inside_the_level_or_each_other_or_flings_anything() {
    for seed in 0..6 {
        let mut world = yard(Vec3::ZERO, &mut Rng::new(seed));
        for tick in 0..400 {
            play(&mut world, seed);
            for person in PEOPLE.map(|person| world.object(person).unwrap()) {
                let firm = |other: lockjoint_sim::ObjectRef<'_>| {
                    other.kind() == lockjoint_sim::BodyKind::Static || Character::is_grounded(&other)
                };
                let filter = lockjoint_sim::Filter::new().except(person.id()).only(&firm);
                let inside = world.overlaps(person.shape(), person.pose(), filter);
                assert!(tick < 2 || inside.is_empty(), "seed {seed}, tick {tick}: {} in {inside:?}", person.id());
            }
            world.objects().for_each(|object| at_most(object.velocity().length().to_f64(), 20, "speed"));
        }
    }
}

#[test]
fn a_wrong_call_is_refused_with_its_reason_and_changes_nothing() {
    let mut world = world([person(0, 0, 0), capsule(0.3, 1.8).at(v(5, 1, 0)), ground().kinematic()]);
    let (before, rules) = (world.clone(), Character::new());
    assert_eq!(rules.drive(&mut world, id(9), stand()), Err(Error::NoSuchObject(id(9))));
    for (rules, object, intent, property) in [
        (rules, OTHER, stand(), "kinematic"),
        (rules, id(3), stand(), "shape"),
        (rules, IT, walk(300, 300), "velocity"),
        (rules, IT, stand().jump(n(-1)), "jump"),
        (rules.max_slope(n(81)), IT, stand(), "max_slope"),
        (rules.step_height(n(-1)), IT, stand(), "step_height"),
        (rules.snap_distance(Fx::MAX), IT, stand(), "snap_distance"),
        (rules.acceleration(Fx::MIN), IT, stand(), "acceleration"),
        (rules.air_acceleration(Fx::MAX), IT, stand(), "air_acceleration"),
        (rules.strength(n(-1)), IT, stand(), "strength"),
    ] {
        assert_eq!(rules.drive(&mut world, object, intent).unwrap_err().property(), Some(property));
    }
    assert_same(&world, &before);
}

#[test]
fn extreme_rules_sizes_and_speeds_are_carried_out_without_a_panic_or_a_refusal() {
    for seed in 0..40 {
        let mut rng = Rng::new(seed);
        let mut world = yard(v(999_999_980, -999_999_990, 0), &mut rng);
        let mut any = |values: [f64; 3]| n(values[rng.below(3) as usize]);
        let rules = Character::new()
            .max_slope(any([0.0, 45.0, 80.0]))
            .step_height(any([0.0, 0.3, 100.0]))
            .snap_distance(any([0.0, 0.3, 100.0]))
            .acceleration(any([0.0, 60.0, 1e4]))
            .air_acceleration(any([0.0, 10.0, 1e4]))
            .strength(any([0.0, 600.0, 2e9]));
        let radius = any([0.005, 0.3, 40.0]);
        let giant = Character::capsule(radius, radius * any([2.0, 2.5, 6.0]))
            .at(world.object(IT).unwrap().position())
            .rotated(turn(any([0.0, 0.0, 100.0]).to_f64(), 30, 0))
            .mass(any([1e-4, 70.0, 1e9]))
            .gravity_scale(any([-1e4, 1.0, 1e4]));
        let giant = world.spawn(giant).unwrap();
        for _ in 0..12 {
            let velocity = Vec3::ZERO.map(|_| any([-230.0, 1e-9, 230.0]));
            rules.drive(&mut world, giant, Intent::walk(velocity).jump(any([0.0, 1e-9, 400.0]))).unwrap();
            world.step();
        }
    }
}

#[test]
fn extreme_characters_in_the_step_leave_a_state_that_loads() {
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let mut any = |values: [f64; 3]| n(values[rng.below(3) as usize]);
        let origin = v(999_999_999, -999_999_998, 0) * any([0.0, 0.0, 1.0]);
        let deck =
            cube(2).mass(any([1e-4, 9.0, 1e9])).at(origin - Vec3::Y).surface_velocity(Vec3::X * any([0.0, 0.0, 400.0]));
        let mut world =
            world([deck, block(9, 1, 9).at(origin).kinematic().collide(seed % 2 == 0).velocity(v(-9, 0, 0))]);
        for _ in 0..2 {
            let rules = Character::new().step_height(any([0.0, 0.3, 100.0])).snap_distance(any([0.0, 0.3, 100.0]));
            let rules = rules.acceleration(any([0.0, 60.0, 1e4])).strength(any([0.0, 600.0, 2e9]));
            let radius = any([0.005, 0.3, 40.0]);
            let controls =
                Controls::default().walk(Vec3::ZERO.map(|_| any([-230.0, 1e-9, 230.0]))).jump(any([0.0, 1e-9, 400.0]));
            let mut giant = Character::capsule(radius, radius * 2).character(rules).controls(controls);
            giant.mass = Some(any([1e-4, 70.0, 1e9])).filter(|_| seed % 5 > 0);
            giant.joint = (seed % 3 == 0).then(|| Joint::rope().to(IT));
            world.spawn(giant.at(origin + Vec3::Y * radius).gravity_scale(any([-1e4, 1.0, 1e4]))).unwrap();
        }
        assert_eq!(Snapshot::from_bytes(&world.run(4).save().to_bytes()).unwrap().hash(), world.hash_from_scratch());
    }
}

#[test]
fn players_in_the_step_who_are_mispredicted_end_as_if_they_had_not_been() {
    let mut straight = yard(Vec3::ZERO, &mut Rng::new(4));
    PEOPLE.into_iter().for_each(|id| straight.set(id, Property::Character(Some(Character::new()))).unwrap());
    straight.set(PEOPLE[2], Property::Mass(None)).unwrap();
    let (mut predicting, mut rng, mut reused) = (straight.clone(), Rng::new(5), 0);
    straight.set_reuse(false);
    for round in 0..18 {
        let start = predicting.save();
        let guessed: Vec<_> = (0..5).map(|_| predicting.run(1).save()).collect();
        predicting.restore(&start);
        let [x, z] = [(); 2].map(|()| rng.between(n(-6), n(6)));
        let controls = Controls::default().walk(Vec3::new(x, Fx::ZERO, z)).jump(n(round % 4));
        [&mut straight, &mut predicting]
            .into_iter()
            .for_each(|world| steer(world, PEOPLE[round as usize % 3], controls));
        for _ in &guessed {
            assert_eq!(predicting.run(1).hash(), straight.run(1).hash(), "tick {}", straight.tick());
            reused += predicting.reused_bodies();
        }
    }
    assert!(reused > 0);
}

/// A steady intent either gets somewhere or comes to rest, and so does a fall.
#[test]
fn among_tumbled_blocks_and_crags_it_never_trembles_or_hangs_in_the_air() {
    for seed in 0..12 {
        let mut rng = Rng::new(seed);
        let crags: Vec<_> = (0..169).map(|_| rng.between(n(-1), n(seed as u32 % 3))).collect();
        let crags = Object::new(Shape::heightfield(crags, 13, [n(14), n(14)]).unwrap());
        let mut any = |most: Vec3| most.map(|most| rng.between(-most, most));
        let tumbled = |_| block(2, 0.7, 1.2).at(any(v(5, 0.4, 5))).rotated(Quat::from_euler(any(v(50, 180, 50))));
        let blocks: Vec<_> = (0..30).map(tumbled).collect();
        let mut rig = Rig::new(person(0, 2.5, 0), [ground(), crags].into_iter().chain(blocks));
        for intent in [stand(), Intent::walk(any(v(3, 0, 3))), Intent::walk(any(v(1, 0, 1))), stand()] {
            let path = rig.path(intent, 120);
            let last = &path[100..];
            let covered: f64 = last.windows(2).map(|two| two[0].feet.distance(two[1].feet)).sum();
            let gained = last[0].feet.distance(last[19].feet);
            at_most(covered, 4.0 * gained + MM, &format!("seed {seed}: the way covered"));
            assert!(gained > MM || last[19].stands(), "seed {seed}: {:?}", last[19]);
            assert!(!path.iter().any(|moment| moment.stride.squeezed), "seed {seed}");
        }
    }
}
