//! Clocks that drift, machines that pause and links that change.

use lockjoint_netcode::replay::{Buffer, Level, Recording};
use lockjoint_netcode::{ClientEvent, Statistics};
use lockjoint_sim::Rng;

use crate::games::{Tally, link, open};
use crate::rig::Rig;

/// Each client's stalls and late inputs over the next `frames`.
fn troubles(rig: &mut Rig, frames: u32) -> Vec<(u64, u64)> {
    let read = |rig: &Rig| Vec::<Statistics>::from_iter(rig.stations.iter().map(|station| station.client.statistics()));
    let before = read(rig);
    rig.frames(frames);
    read(rig)
        .iter()
        .zip(before)
        .map(|(now, then)| (now.stalls - then.stalls, now.late_inputs - then.late_inputs))
        .collect()
}

#[test]
fn clocks_that_run_fast_or_slow_keep_step_past_the_wrap_of_the_time_stamps() {
    let mut rig = Rig::new(3, 6000, link(100, 10, 0), 1);
    (rig.stations[0].speed, rig.stations[1].speed) = (995, 1005);
    assert_eq!(troubles(&mut rig, 6000), [(0, 0); 3]);
    assert!(rig.stations.iter().all(|station| station.client.statistics().deepest_rollback <= 12));
    rig.finish_together();
}

#[test]
fn a_client_follows_its_link_up_and_back_down() {
    let mut rig = Rig::new(2, 2000, link(40, 0, 0), 1);
    let mut settle = |round_trip| {
        rig.stations[0].up.set_conditions(link(round_trip, 0, 0));
        rig.stations[0].down.set_conditions(link(round_trip, 0, 0));
        rig.frames(450);
        assert_eq!(troubles(&mut rig, 100), [(0, 0); 2]);
        let client = &rig.stations[0].client;
        client.world().unwrap().tick() - client.confirmed_world().unwrap().tick()
    };
    let [near, far, near_again] = [40, 300, 40].map(&mut settle);
    // 260 ms more is 15.6 ticks.
    assert!((14..=17).contains(&(far - near)) && near_again.abs_diff(near) <= 1, "{near} {far} {near_again}");
}

#[test]
fn a_client_that_lags_by_300_ticks_hurts_nobody_and_comes_back() {
    let mut rig = Rig::new(2, 1000, link(80, 10, 0), 1);
    rig.until_tick(100);
    rig.stations[0].paused = true;
    assert_eq!(troubles(&mut rig, 300)[1], (0, 0));
    rig.stations[0].paused = false;
    rig.frames(30);
    assert_eq!(troubles(&mut rig, 300), [(0, 0); 2]);
    rig.finish_together();
}

#[test]
fn a_host_that_pauses_resumes_where_it_was() {
    let mut rig = Rig::new(2, 1000, link(80, 10, 0), 1);
    rig.until_tick(100);
    rig.host_paused = true;
    rig.frames(180);
    rig.host_paused = false;
    rig.frames(2);
    assert!(rig.host.tick() <= 103);
    // The clients sent a second and a half of inputs meanwhile, and wait for the host to use them up.
    rig.frames(100);
    assert_eq!(troubles(&mut rig, 300), [(0, 0); 2]);
    rig.finish_together();
}

#[test]
fn a_client_that_draws_every_eighth_tick_learns_to_send_early() {
    let mut rig = Rig::new(2, 1000, link(60, 0, 0), 1);
    let mut slowly = |frames: u32| {
        for frame in 0..frames {
            rig.stations[0].paused = frame % 8 != 0;
            rig.frames(1);
        }
        rig.stations[0].client.statistics().late_inputs
    };
    assert_eq!(slowly(400), slowly(400));
    rig.stations[0].paused = false;
    rig.finish_together();
}

#[test]
fn a_second_without_acknowledgements_makes_no_input_late() {
    let mut rig = Rig::new(2, 400, link(60, 0, 0), 1);
    rig.until_tick(100);
    rig.stations[0].down.set_conditions(link(60, 0, 100));
    rig.frames(60);
    rig.stations[0].down.set_conditions(link(60, 0, 0));
    rig.finish_together();
    let Statistics { stalls, late_inputs, .. } = rig.stations[0].client.statistics();
    // The window covers 30 of the 60 ticks, less the 4 or so that were in use.
    assert!(late_inputs == 0 && (30..=38).contains(&stalls), "{stalls} stalls");
}

/// Confirmed states never change, everyone matches an offline run of the log, no command is lost, and play resumes.
fn survive(seed: u64) {
    let mut rng = Rng::new(seed);
    let mut rig = Rig::new(1 + rng.below(4) as u8, 800, link(rng.below(200), rng.below(30), 5), seed);
    let file = Buffer::new();
    rig.host.record(Recording::new(file.clone()).level(Level::Inputs)).unwrap();
    rig.stations.iter_mut().for_each(|station| station.speed = 997 + rng.below(7) as u32);
    rig.until_tick(1);
    let (mut history, mut commands) = (std::collections::BTreeMap::new(), 0);
    for _ in 0..240 {
        let station = rng.below(rig.stations.len() as u64) as usize;
        let station = &mut rig.stations[station];
        let loss = [0, 10, 40, 100][rng.below(4) as usize];
        let weather = link(rng.below(400), rng.below(80), loss).duplicate_percent(10.0).reorder_percent(10.0);
        match rng.below(40) {
            0 => station.up.set_conditions(weather),
            1 => station.down.set_conditions(weather),
            2 => station.paused = !station.paused,
            3 => rig.host_paused = rng.below(4) == 0,
            4..8 => commands += usize::from(station.client.send_command(&7).is_ok()),
            _ => {}
        }
        rig.frames(1);
        let clients = rig.stations.iter().map(|station| &station.client);
        let confirmed = clients.filter_map(|client| Some((client.confirmed_world()?.tick(), client.confirmed_game()?)));
        for (tick, game) in confirmed.chain([(rig.host.tick(), rig.host.game())]) {
            assert_eq!(*history.entry(tick).or_insert(game.0), game.0, "seed {seed}");
        }
    }
    rig.host_paused = false;
    for station in &mut rig.stations {
        station.paused = false;
        station.up.set_conditions(link(60, 0, 0));
        station.down.set_conditions(link(60, 0, 0));
    }
    rig.frames(400);
    assert!(troubles(&mut rig, 60).iter().all(|&troubles| troubles == (0, 0)), "seed {seed}");
    rig.finish_together();
    let events = rig.stations.iter().flat_map(|station| &station.events);
    assert_eq!(events.filter(|event| matches!(event, ClientEvent::Command { .. })).count(), commands, "seed {seed}");
    let mut replay = open(&file.bytes());
    replay.attach_game::<Tally>().unwrap();
    assert!(replay.verify(|_| {}).unwrap().agrees(), "seed {seed}");
}

#[test]
fn sessions_survive_random_weather() {
    (0..100).for_each(survive);
}

#[test]
#[ignore = "takes minutes"]
fn sessions_survive_ten_thousand_kinds_of_weather() {
    (0..10_000).for_each(survive);
}
