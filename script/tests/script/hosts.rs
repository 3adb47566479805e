//! Scripts on a session's host.

use std::time::Duration;

use lockjoint_netcode::simulated::{Conditions, Plan, Session};
use lockjoint_netcode::{Game, Host, HostSettings, Tick};
use lockjoint_sim::World;

use crate::rig::Rig;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Idle;

impl Game for Idle {
    const ID: &'static str = "idle";
    type Input = ();
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

/// Each tick depends on the write just made, and on the last tick's having reached the world.
const COUNTER: &str = "assert(me:set_joint{ type = 'hinge' } and me:set_data('n', 0))
    me:on_tick(function(tick)
        assert(me.data.n == tick and me:set_data('n', tick + 1) and me:set_motor{ speed = me.data.n })
        assert(me:joint().motor.speed == tick + 1)
    end)";

fn hash_with_no_host(ticks: u32) -> u64 {
    let mut rig = Rig::new(COUNTER);
    rig.play(ticks);
    rig.world.hash()
}

#[test]
fn clients_with_no_lua_reach_the_state_that_the_scripts_give_with_no_host() {
    let Rig { world, mut scripts, .. } = Rig::new(COUNTER);
    let link = Conditions::new().round_trip(Duration::from_millis(150)).loss_percent(10.0);
    let mut session = Session::new(world, Idle, (), Plan::new(2, 120).link(link)).unwrap();
    while session.advance_with(|_| (), |host, now| assert_eq!(scripts.handle_time(host, now), [])) {}
    let (report, wanted) = (session.finish().unwrap(), hash_with_no_host(120));
    assert!(report.desyncs.is_empty() && report.hash == wanted);
    assert!(report.clients.iter().all(|client| client.hash == wanted && client.statistics.rollbacks > 0));
}

#[test]
fn a_host_that_plays_several_ticks_in_a_frame_runs_the_scripts_on_each() {
    let Rig { world, mut scripts, .. } = Rig::new(COUNTER);
    let mut host = Host::new(world, Idle, (), HostSettings::new(1).ticks(60)).unwrap();
    host.start();
    for frame in 0..60 {
        assert_eq!(scripts.handle_time(&mut host, Duration::from_millis(100 * frame)), []);
    }
    assert_eq!((host.tick(), host.world().hash()), (60, hash_with_no_host(60)));
}
