//! Clocks that drift, machines that pause and links that change.

use lockjoint_netcode::Statistics;

use crate::games::link;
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
