//! Stalls, late inputs and bandwidth over a minute of play. With `--nocapture` these print the table in the manual.

use lockjoint_netcode::Statistics;
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_sim::World;

use crate::games::{Tally, assert_agreed, link, noise};

const TICKS: u64 = 3600;

struct Worst {
    stalls: u64,
    late_percent: f64,
    kib_per_second: f64,
}

/// The worst that any player had in any of three runs.
fn measure(players: u8, round_trip_ms: u64, loss_percent: u32) -> Worst {
    let run = |seed| {
        let plan = Plan::new(players, TICKS).link(link(round_trip_ms, 20, loss_percent)).seed(seed);
        let report = Session::new(World::new(), Tally(0), (), plan).unwrap().run(noise).unwrap();
        assert_agreed(&report);
        report.clients
    };
    let all: Vec<Statistics> = (1..=3).flat_map(run).map(|client| client.statistics).collect();
    let most = |figure: fn(&Statistics) -> u64| all.iter().map(figure).max().unwrap();
    assert_eq!(most(|client| client.input_delay.into()), 2);
    let worst = Worst {
        stalls: most(|client| client.stalls),
        late_percent: most(|client| client.late_inputs) as f64 * 100.0 / TICKS as f64,
        kib_per_second: most(|client| client.bytes_sent + client.bytes_received) as f64 / 60.0 / 1024.0,
    };
    let (Worst { stalls, late_percent, kib_per_second }, depth) =
        (&worst, most(|client| client.deepest_rollback.into()));
    println!(
        "| {players} | {round_trip_ms} ms | {loss_percent}% | {stalls} | {late_percent:.2}% | {depth} | {kib_per_second:.1} |"
    );
    worst
}

#[test]
fn four_players_on_wifi_never_stall_and_send_little() {
    let worst = measure(4, 50, 1);
    assert!(worst.stalls == 0 && worst.late_percent <= 0.5 && worst.kib_per_second <= 4.0);
}

#[test]
fn a_terrible_link_is_still_playable() {
    let worst = measure(4, 200, 15);
    assert!(worst.stalls <= 20 && worst.late_percent <= 3.0);
}

#[test]
fn sixteen_players_never_stall() {
    let worst = measure(16, 100, 1);
    assert!(worst.stalls == 0 && worst.kib_per_second <= 12.0);
}

#[test]
fn a_full_house_agrees_without_stalling() {
    let plan = Plan::new(64, 120).link(link(100, 20, 1));
    let report = Session::new(World::new(), Tally(0), (), plan).unwrap().run(noise).unwrap();
    assert_agreed(&report);
    assert!(report.clients.iter().all(|client| client.statistics.stalls == 0));
}
