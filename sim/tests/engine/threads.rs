//! The same bits on any number of threads, and in any number of batches.

use std::ops::Range;

use lockjoint_sim::{Edit, Object, ObjectId, World};
use proptest::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::random::{Stage, config, play, story};
use crate::scenes::{heap, ragdoll};
use crate::support::*;

/// Enough separate work, a short way off, for every phase to be shared out.
fn crowded(mut world: World) -> World {
    let dolls = (0..12).flat_map(|at| ragdoll(1000 + 11 * at, v(6 + 2 * at as i32, 0.3, 5)));
    let heaps = (0..8).flat_map(|at| heap(18).map(move |part| part.clone().at(part.position + v(6 + 4 * at, 0, 0))));
    let belt = block(40, 0.2, 3).kinematic().at(v(20, 0.1, 0.6)).velocity(v(0, 0, 0.2));
    world.apply(&Edit::Insert((1000..).map(id).zip(dolls.chain(heaps).chain([belt])).collect())).unwrap();
    world
}

#[test]
fn thousands_of_jointed_bodies_give_the_same_bits_on_threads() {
    let dolls = (0..120).flat_map(|at| ragdoll(2 + 11 * at, v(2 * (at % 12) as i32, 0.05, 2 * (at / 12) as i32)));
    let mut alone = world([ground()].into_iter().chain(dolls));
    let mut shared = alone.clone();
    shared.set_parallel(true);
    ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
        for tick in 0..15 {
            for world in [&mut alone, &mut shared] {
                world.apply_force(id(700 + tick), v(50, 0, 0)).unwrap();
                world.apply_impulse(id(900 + tick), v(0, 5, 0)).unwrap();
                world.remove(id(20 + 40 * tick)).unwrap();
                world.step();
            }
            assert_same(&alone, &shared);
        }
    });
}

/// One island of some two thousand contacts in a pit with a moving floor. Among them are bodies that bounce, resist rolling or
/// are damped, two ragdolls, and a lid that touches more bodies than a pass has stages.
fn mixed_heap() -> World {
    let floor = block(30, 1, 30).kinematic().at(v(0, -0.5, 0)).velocity(v(0.05, 0, 0));
    let walls = [(-0.7, 2.5), (5.7, 2.5)]
        .into_iter()
        .flat_map(|(a, b)| [block(1, 6, 8).at(v(a, 3, b)), block(8, 6, 1).at(v(b, 3, a))]);
    let loose = (0..845).map(|at| {
        let shape = if at % 2 == 0 { block(0.41, 0.4, 0.41) } else { ball(0.208) };
        let body = shape.dynamic().at(v(at % 13, at / 169, at / 13 % 13) * n(0.412) + v(0.02, 0.21, 0.02));
        match at % 11 {
            0 => body.restitution(n(0.7)).velocity(v(0, -3, 0)),
            1 => body.rolling_resistance(n(0.1)).angular_velocity(v(200, 0, 0)),
            2 => body.linear_damping(n(2)),
            _ => body,
        }
    });
    let lid = block(4, 0.1, 4).dynamic().mass(n(100)).at(v(3, 2.12, 3));
    let dolls = [2, 13].into_iter().flat_map(|first| ragdoll(first, v(0.4, 2.06, first as f64 / 4.0)));
    world([floor].into_iter().chain(dolls).chain(walls).chain(loose).chain([lid]))
}

#[test]
fn one_large_heap_gives_the_same_bits_on_threads() {
    let mut alone = mixed_heap();
    let hashes: Vec<u64> = (0..30).map(|_| (alone.step(), alone.hash()).1).collect();
    for threads in [2, 3, 4] {
        let mut shared = mixed_heap();
        shared.set_parallel(true);
        ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for (tick, &hash) in hashes.iter().enumerate() {
                shared.step();
                assert_eq!(shared.hash(), hash, "{threads} threads, tick {tick}");
            }
        });
    }
}

#[test]
fn worlds_that_step_at_once_on_one_pool_do_not_wait_for_each_other() {
    let mut worlds = vec![mixed_heap(); 4];
    worlds[1..].iter_mut().for_each(|world| world.set_parallel(true));
    ThreadPoolBuilder::new().num_threads(2).build().unwrap().scope(|scope| {
        worlds.iter_mut().for_each(|world| scope.spawn(|_| (0..10).for_each(|_| world.step())));
    });
    worlds[1..].iter().for_each(|world| assert_same(&worlds[0], world));
}

/// A ragdoll and the belt that it lands on, whose ids are this far apart.
fn doll_on_belt(place: u64, apart: u64) -> impl Iterator<Item = (ObjectId, Object)> {
    let (first, at) = (1000 + 12 * place, v(5 * place as i32, 0, 0));
    let belt = block(3, 0.2, 3).kinematic().at(at).velocity(v(0, 0, 0.01 * place as f64));
    (first..).map(id).zip(ragdoll(first, at + v(0, 0.15, 0))).chain([(id(first + 11 + apart), belt)])
}

#[test]
fn a_world_that_is_solved_in_batches_moves_each_island_as_it_would_alone() {
    // Each belt's id follows its own ragdoll's, or the fifth next one's, or all of them.
    for apart in [0, 60, 12_000] {
        let after_a_while = |places: Range<u64>| {
            let mut world = World::new();
            world.apply(&Edit::Insert(places.flat_map(|place| doll_on_belt(place, apart)).collect())).unwrap();
            (0..20).for_each(|_| world.step());
            world
        };
        let all = after_a_while(0..100);
        for place in (0..100).step_by(3) {
            for alone in after_a_while(place..place + 1).objects() {
                let among = all.object(alone.id()).unwrap();
                assert_eq!((alone.pose(), alone.velocity()), (among.pose(), among.velocity()), "{apart}, {place}");
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: config().cases / 4, ..config() })]

    #[test]
    fn any_number_of_threads_gives_the_same_bits(story in story(), threads in 2..9_usize) {
        let mut alone = crowded(story.world(Stage::default()));
        let mut shared = alone.clone();
        shared.set_parallel(true);
        let script = story.script(Stage::default());
        ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let start = shared.save();
            // The later rounds reuse some islands and share out the rest.
            for round in 0..3 {
                alone.restore(&start);
                shared.restore(&start);
                for edits in script.iter().skip(round).take(30) {
                    assert_eq!(play(&mut alone, edits), play(&mut shared, edits));
                    assert_eq!(alone.hash(), shared.hash());
                }
            }
        });
        assert_same(&alone, &shared);
    }
}
