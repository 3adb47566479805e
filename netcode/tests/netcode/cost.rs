//! What makes a session cheap: reused islands, threads, and memory that stays level.

use std::cell::RefCell;

use allocation_counter::measure;
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{ClientEvent, Game, Tick};
use lockjoint_sim::{Touch, Vec3, World};
use serde::{Deserialize, Serialize};

use crate::games::{CRATE, Noise, PLAYERS, Stick, assert_agreed, bot, link, session, yard};

const MINUTE: u64 = 3600;

/// What the game was shown in one run of a tick.
#[derive(PartialEq)]
struct Sight {
    world: Vec<u8>,
    touches: Vec<Touch>,
}

thread_local! {
    /// From every machine, in the order run, with the bodies that the step before had reused.
    static SIGHTS: RefCell<Vec<(Sight, usize)>> = RefCell::default();
}

/// Players push the crate, far from the swinging lamp. Its config forbids reuse.
#[derive(Clone, Serialize, Deserialize)]
struct Witness;

impl Game for Witness {
    const ID: &'static str = "witness";
    type Input = Stick;
    type Command = ();
    type Config = bool;
    type Event = Noise;

    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, Self>) {
        if *tick.config() {
            world.set_reuse(false);
        }
        let sight = Sight { world: world.save().to_bytes(), touches: tick.touches().to_vec() };
        SIGHTS.with_borrow_mut(|sights| sights.push((sight, world.reused_bodies())));
        for Stick { x, z, throw } in tick.inputs().iter().map(|held| held.input.clone()) {
            let [x, y, z] = [x, 5 * i8::from(throw), z].map(|part| i32::from(part).into());
            world.apply_impulse(CRATE, Vec3::new(x, y, z)).unwrap();
        }
        tick.touches().iter().for_each(|touch| tick.emit(Noise::Touched(touch.a, touch.b)));
    }
}

fn plan(ticks: u64) -> Plan {
    Plan::new(3, ticks).link(link(120, 20, 5))
}

fn witness(forbid_reuse: bool) -> (Vec<Sight>, Vec<ClientEvent<Noise>>, usize) {
    let (mut session, mut events) = (Session::new(yard(), Witness, forbid_reuse, plan(600)).unwrap(), Vec::new());
    while session.advance(bot) {
        events.extend(PLAYERS.iter().flat_map(|&player| session.client_events(player)).cloned());
    }
    assert_agreed(&session.finish().unwrap());
    let (sights, reused): (Vec<_>, Vec<_>) = SIGHTS.take().into_iter().unzip();
    (sights, events, reused.iter().sum())
}

#[test]
fn a_session_reuses_islands_unasked_and_the_game_sees_no_difference() {
    let ((sights, events, reused), (full_sights, full_events, none)) = (witness(false), witness(true));
    let run_again = sights.len() - 4 * 600;
    // The lamp is reused in every tick that is run again, but for each client's first and deepest rollbacks.
    assert!(run_again > 1000 && reused > run_again * 9 / 10, "{reused} bodies reused in {run_again} ticks");
    assert_eq!(none, 0);
    assert!(sights.iter().any(|sight| !sight.touches.is_empty()));
    assert!(sights == full_sights);
    assert_eq!(events, full_events);
}

#[cfg(feature = "parallel")]
#[test]
fn a_client_can_step_on_threads() {
    let threaded = plan(120).clients(lockjoint_netcode::ClientSettings::new().parallel(true));
    assert_agreed(&session(threaded).run(bot).unwrap());
    // Nothing else in these tests starts the global pool.
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_err());
}

/// The bytes that a host and three clients hold together at the end of each stretch of play.
fn bytes_held(stretches: u64, ticks: u64) -> Vec<i64> {
    let mut running = None;
    let mut held = measure(|| running = Some(session(plan((stretches + 1) * ticks)))).bytes_current;
    let mut running = running.unwrap();
    let stretch = |_| {
        held += measure(|| (0..ticks).for_each(|_| assert!(running.advance(bot)))).bytes_current;
        held
    };
    let all = (0..stretches).map(stretch).collect();
    assert!(PLAYERS.iter().all(|&player| running.client(player).statistics().rollbacks > ticks / 20));
    assert!(running.host().game().throws > 0);
    all
}

/// Buffers grow to fit the busiest tick so far, so the level wavers. A leak of a word a tick on each machine is more.
#[track_caller]
fn assert_level(held: &[i64], ticks: u64) {
    let allowed = (held.len() as i64 - 1) * ticks as i64 * 4 * 8;
    assert!(held.iter().all(|&bytes| bytes - held[0] < allowed.min(held[0] / 4)), "{held:?}");
}

#[test]
fn memory_stays_level_over_five_minutes() {
    // The buffers are still filling in the first minute.
    assert_level(&bytes_held(5, MINUTE)[1..], MINUTE);
}

#[test]
#[ignore = "slow"]
fn memory_stays_level_over_an_hour() {
    let held = bytes_held(6, 10 * MINUTE);
    println!("bytes held after each ten minutes: {held:?}");
    assert_level(&held, 10 * MINUTE);
}
