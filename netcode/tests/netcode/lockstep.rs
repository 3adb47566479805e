//! Play with no prediction, under a host that waits and one that does not.

use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_netcode::simulated::{Plan, Report, Session};
use lockjoint_netcode::{ClientEvent, ClientSettings, HostSettings};
use lockjoint_sim::World;

use crate::games::{PLAYERS, Tally, assert_agreed, link, ms, noise, open};
use crate::rig::Rig;

fn tally(plan: Plan) -> Session<Tally> {
    Session::new(World::new(), Tally(0), (), plan).unwrap()
}

fn stalls(report: &Report) -> u64 {
    assert_agreed(report);
    report.clients.iter().map(|client| client.statistics.stalls).sum()
}

#[test]
fn a_steady_link_gives_no_stalls_and_an_even_pace() {
    for (round_trip, jitter, frame_rate) in [(0, 0, 60), (100, 0, 60), (100, 10, 60), (60, 5, 144), (200, 15, 60)] {
        let plan = Plan::new(2, 1320).link(link(round_trip, jitter, 0)).frame_rate(PLAYERS[0], frame_rate);
        let (mut session, mut shown) = (tally(plan.clients(ClientSettings::new().window(0))), Vec::new());
        while session.advance(noise) {
            shown.extend(session.client(PLAYERS[1]).world().map(World::tick).filter(|tick| (60..1300).contains(tick)));
        }
        let uneven = shown.windows(2).filter(|two| two[1] - two[0] != 1).count();
        assert!(uneven <= 6, "{uneven} frames at {round_trip} ms");
        assert_eq!(stalls(&session.finish().unwrap()), 0, "at {round_trip} ms");
    }
}

#[test]
fn an_outage_counts_as_about_as_many_stalls_as_it_lasts() {
    let plan = Plan::new(2, 900).link(link(100, 0, 0)).outage(PLAYERS[0], 300..360);
    let stalls = stalls(&tally(plan.clients(ClientSettings::new().window(0))).run(noise).unwrap());
    assert!((52..=62).contains(&stalls), "{stalls}");
}

/// The report, and how many frames the 600 ticks took.
fn waiting(round_trip: u64, loss: u32, delay: u32) -> (Report, u64) {
    let plan = Plan::new(3, 600).link(link(round_trip, 5, loss)).wait_for_inputs(true);
    let (mut session, file) = (tally(plan.clients(ClientSettings::new().input_delay(delay))), Buffer::new());
    session.record(PLAYERS[0], Recording::new(file.clone())).unwrap();
    let mut frames = 0;
    while session.advance(|view| {
        assert_eq!(view.tick, view.world.tick() + u64::from(delay));
        noise(view)
    }) {
        frames += u64::from((2..600).contains(&session.host().tick()));
    }
    let report = session.finish().unwrap();
    assert!(open(&file.bytes()).records().skip(1).all(|record| record.unwrap().inputs().all(|held| !held.filled_in)));
    assert!(report.clients.iter().all(|client| client.statistics.rollbacks == 0));
    (report, frames)
}

#[test]
fn a_host_that_waits_plays_at_full_speed_if_the_delay_covers_the_round_trip() {
    let (report, frames) = waiting(100, 0, 10);
    assert_eq!(stalls(&report), 0);
    assert!((580..=605).contains(&frames), "{frames}");
}

#[test]
fn a_host_that_waits_slows_down_and_loses_no_input_if_it_does_not() {
    let (report, frames) = waiting(200, 0, 3);
    // Four ticks are in flight in each round trip, which with the wait for frames is 12 to 15 ticks long.
    assert!(stalls(&report) > 1000 && (1800..=2250).contains(&frames), "{frames}");
    assert_agreed(&waiting(100, 30, 0).0);
}

#[test]
fn a_silent_player_is_waited_for_until_the_timeout_and_again_once_back() {
    let mut rig = Rig::hosting(
        HostSettings::new(2).seats(3).wait_for_inputs(true).timeout(ms(2000)).ticks(900),
        link(50, 0, 0),
        1,
    );
    let settings = ClientSettings::new().input_delay(6).timeout(ms(2000));
    (0..2).for_each(|at| _ = rig.join(settings.clone().seat(PLAYERS[at])));
    rig.until_tick(100);
    rig.stations[1].paused = true;
    rig.frames(100);
    assert!(rig.host.tick() < 110 && rig.host.waiting_for().any(|player| player == PLAYERS[1]));
    rig.until_tick(300);
    rig.stations[1].paused = false;
    rig.join(settings.clone());
    rig.join(settings.spectator());
    rig.until_tick(500);
    // Both come back on new connections while the log stands still.
    (0..2).for_each(|at| rig.redial(at));
    rig.until_tick(700);
    let behind = |at: usize| rig.host.tick() - rig.stations[at].client.world().unwrap().tick();
    assert!((0..3).all(|at| behind(at) <= 7) && behind(3) <= 65);
    rig.finish_together();
    assert_eq!(rig.stations[1].events.iter().filter(|&event| *event == ClientEvent::Reconnected).count(), 2);
}
