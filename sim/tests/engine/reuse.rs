//! Re-simulating only what a correction can reach gives what re-simulating everything does.

use lockjoint_sim::{Edit, Joint, Motor, Property, Snapshot, Vec3, World};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::random::{Stage, config, play, story};
use crate::scenes::{chain, heap};
use crate::support::*;

/// A world that reuses predictions and one that does not, given the same edits and restores.
struct Twins {
    worlds: [World; 2],
    /// By tick: each world's own saves.
    saves: Vec<[Snapshot; 2]>,
}

impl Twins {
    fn new(world: World) -> Self {
        let mut worlds = [world.clone(), world];
        worlds[1].set_reuse(false);
        Self { saves: vec![worlds.each_ref().map(World::save)], worlds }
    }

    /// Gives how many bodies were reused.
    fn play(&mut self, edits: &[Edit]) -> usize {
        let [quick, full] = &mut self.worlds;
        assert_eq!(play(quick, edits), play(full, edits));
        assert_same(quick, full);
        assert_eq!((quick.touches(), quick.broken_joints()), (full.touches(), full.broken_joints()));
        assert_eq!(full.reused_bodies(), 0);
        self.saves.push([quick.save(), full.save()]);
        quick.reused_bodies()
    }

    fn go_back(&mut self, ticks: usize) {
        self.saves.truncate(self.saves.len() - ticks);
        self.worlds.iter_mut().zip(self.saves.last().unwrap()).for_each(|(world, save)| world.restore(save));
    }

    /// How many bodies each of 8 ticks reuses, when `correction` turns out to have come before them.
    fn corrected(mut self, repeated: &[Edit], correction: &[Edit]) -> Vec<usize> {
        for _ in 0..2 {
            (0..8).for_each(|_| _ = self.play(repeated));
            self.go_back(8);
        }
        let first = self.play(&[repeated, correction].concat());
        [first].into_iter().chain((1..8).map(|_| self.play(repeated))).collect()
    }
}

proptest! {
    #![proptest_config(config())]

    /// Two stories share a world, near enough that their islands meet and part. Each correction brings in edits that
    /// were not predicted, takes away ones that were, or moves them to another tick.
    #[test]
    fn every_re_simulated_tick_has_the_bytes_and_events_of_a_full_one(
        stories in [story(), story()],
        late in story(),
        apart in 0..8_i32,
        corrections in vec((1..12_usize, 0..4_u8, 0..12_usize), 40),
    ) {
        let stages = [Stage::default(), Stage { origin: v(apart, 0, 0), lane: 1, ..Stage::default() }];
        let mut world = stories[0].world(stages[0]);
        world.apply(&Edit::Insert(stories[1].objects(stages[1]))).unwrap();
        let mut script = vec![Vec::new(); 4 * corrections.len()];
        for (story, stage) in stories.iter().zip(stages) {
            script.iter_mut().zip(story.script(stage)).for_each(|(all, edits)| all.extend(edits));
        }
        let mut late = late.script(stages[0]).into_iter().flatten().cycle();
        let mut twins = Twins::new(world);
        for (round, (depth, kind, offset)) in corrections.into_iter().enumerate() {
            let now = 4 * (round + 1);
            script[now - 4..now].iter().for_each(|edits| _ = twins.play(edits));
            let from = now - depth.min(now);
            let at = from + offset % (now - from);
            match kind {
                0 => script[at].clear(),
                1 => script.swap(at, from),
                _ => script[at].extend(late.next()),
            }
            twins.go_back(now - from);
            script[from..now].iter().for_each(|edits| _ = twins.play(edits));
        }
    }
}

/// Ids 1 to 5 are a chain, 6 to 14 a heap, 15 a crate, 16 a kinematic block beside it, and 17 the ground.
fn yard() -> Twins {
    let pair = [cube(1).at(v(20, 0.5, 0)), block(1, 1, 1).kinematic().at(v(21.3, 0.6, 0))];
    let mut world = sleepless(chain(1, v(-20, 5, 0), 5).chain(heap(9)).chain(pair).chain([ground()]));
    world.run(20);
    Twins::new(world)
}

#[test]
fn with_no_correction_every_island_is_reused_even_if_the_game_repeats_its_edits() {
    let repeated = [Edit::Force(id(15), v(100, 0, 0), None), Edit::Set(id(3), Property::Velocity(v(0, 1, 0)))];
    assert_eq!(yard().corrected(&repeated, &[]), [15; 8]);
}

#[test]
fn the_first_rollback_and_a_deeper_one_reuse_every_tick_that_was_saved() {
    for rate in [60, 20] {
        let mut world = yard().worlds[0].clone();
        world.apply(&Edit::Settings(world.settings().tick_rate(rate))).unwrap();
        let mut twins = Twins::new(world);
        for depth in [3, 4, 30] {
            let awake: Vec<_> = (0..depth).map(|_| twins.play(&[])).collect();
            twins.go_back(depth);
            let reused: Vec<_> = (0..depth).map(|_| twins.play(&[])).collect();
            // A link that swings far from its expected way is simulated again, with its chain.
            assert!(awake.iter().all(|&count| count == 0) && reused.iter().all(|&count| count >= 10), "{reused:?}");
        }
    }
}

#[test]
fn a_checkpoint_on_its_own_keeps_no_later_ticks() {
    let mut world = yard().worlds[0].clone();
    let checkpoint = world.save();
    for _ in 0..20 {
        // As for drawing.
        let _last = world.save();
        world.step();
    }
    world.restore(&checkpoint);
    assert_eq!((0..15).map(|_| world.run(1).reused_bodies()).sum::<usize>(), 0);
}

#[test]
fn a_correction_costs_only_the_island_that_it_reaches() {
    assert_eq!(yard().corrected(&[], &[Edit::Impulse(id(4), v(0, 1, 0), None)]), [10; 8]);
    assert_eq!(yard().corrected(&[], &[Edit::ClearJoint(id(3).into())]), [10; 8]);
    assert_eq!(yard().corrected(&[], &[Edit::Remove(id(15))]), [14; 8]);
    let tied = Edit::SetJoint(id(15).into(), Joint::rope().to(id(5)).to_anchor(Vec3::ZERO).length(n(99)).into());
    assert_eq!(yard().corrected(&[], &[tied]), [9; 8]);
    assert_eq!(yard().corrected(&[], &[Edit::Set(id(17), Property::Friction(n(0.9)))])[0], 5);
}

#[test]
fn an_island_is_reused_until_something_that_was_not_predicted_comes_within_reach() {
    let reused = yard().corrected(&[], &[Edit::Set(id(16), Property::Velocity(v(-4, 0, 0)))]);
    // The block has 0.3 m to go, less two margins of 1 cm, at 6.7 cm a tick.
    assert_eq!(reused, [15, 15, 15, 15, 14, 14, 14, 14]);
}

#[test]
fn a_motor_that_was_not_predicted_widens_the_reach_of_a_part_that_is_as_it_was() {
    // They turn already, so that being woken changes nothing in the bat.
    let hub = cube(0.2).joint(Joint::hinge().axis(Vec3::Y)).angular_velocity(v(0, 60, 0));
    let bat = block(2, 0.2, 0.2).at(v(1.5, 0, 0)).joint(Joint::weld().to(IT));
    let bat = bat.velocity(v(0, 0, -1.571)).angular_velocity(v(0, 60, 0));
    let [behind, far] = [0.6, 9.0].map(|z| ball(0.1).at(v(2, 0, z)).velocity(v(0, 1, 0)).linear_damping(n(1)));
    let start = Edit::SetMotor(IT.into(), Some(Motor::speed(n(900))));
    assert_eq!(Twins::new(weightless([hub, bat, behind, far])).corrected(&[], &[start])[0], 1);
}

#[test]
fn a_motors_reach_is_forgotten_when_its_body_stops_colliding() {
    let bouncer = ball(0.5).at(v(0, 0.75, 0)).velocity(v(0, -10, 0)).restitution(n(1));
    let rotor = Joint::hinge().axis(Vec3::Y).to(IT).motor(Motor::speed(n(1500)));
    let mut world = world([bouncer, block(1, 0.1, 0.1).at(v(0, 2, 0)).velocity(v(0, -10, 0)).joint(rotor), ground()]);
    world.step();
    world.set(OTHER, Property::Collide(false)).unwrap();
    let mut loaded = World::from(&world.save());
    assert_same(loaded.run(3), world.run(3));
    assert!(world.object(IT).unwrap().velocity().y > n(5), "it bounced");
}
