//! Input delay that changes, the pace of the world that is shown, and link statistics.

use lockjoint_netcode::{Client, ClientSettings, Host, HostSettings};
use lockjoint_sim::World;

use crate::games::{Tally, link, ms, noise};
use crate::rig::Rig;

/// The ticks that the first client's world has moved in each of the next frames.
fn steps(rig: &mut Rig, frames: u32) -> Vec<u64> {
    let shown = |rig: &Rig| rig.stations[0].client.world().unwrap().tick();
    let step = |_| {
        let before = shown(rig);
        rig.frames(1);
        shown(rig) - before
    };
    (0..frames).map(step).collect()
}

fn depth(rig: &Rig) -> u64 {
    let client = &rig.stations[0].client;
    client.world().unwrap().tick() - client.confirmed_world().unwrap().tick()
}

/// A frame stands still or plays two ticks no more often than one in `gap`.
#[track_caller]
fn assert_smooth(steps: &[u64], gap: usize) {
    let uneven = |window: &[u64]| window.iter().map(|step| step.abs_diff(1)).sum::<u64>();
    assert!(steps.windows(gap).all(|window| uneven(window) <= 1), "{steps:?}");
}

#[test]
fn the_delay_goes_from_2_to_6_to_0_in_play_and_no_input_is_lost_or_repeated() {
    let [mut rig, mut steady] = [(); 2].map(|()| Rig::new(2, 500, link(200, 0, 0), 1));
    rig.until_tick(100);
    let usual = depth(&rig);
    for delay in [6, 0] {
        rig.stations[0].client.set_input_delay(delay).unwrap();
        assert_smooth(&steps(&mut rig, 100), 9);
        assert_eq!((depth(&rig) + u64::from(delay), rig.stations[0].client.input_delay()), (usual + 2, delay));
    }
    assert!(rig.stations[0].client.set_input_delay(241).is_err());
    rig.finish_together();
    steady.finish_together();
    assert_eq!(rig.host.game(), steady.host.game());
    let statistics = rig.stations[0].client.statistics();
    assert_eq!((statistics.input_delay, statistics.stalls, statistics.late_inputs), (6, 0, 0));
}

#[test]
fn an_adaptive_delay_follows_the_link_within_its_bounds() {
    let mut rig = Rig::hosting(HostSettings::new(2), link(20, 0, 0), 1);
    rig.join(ClientSettings::new().input_delay(1).adaptive_delay(8, 7));
    rig.join(ClientSettings::new());
    let mut settle = |round_trip| {
        rig.stations[0].set_link(link(round_trip, 0, 0));
        rig.frames(700);
        (rig.stations[0].client.input_delay(), depth(&rig))
    };
    let [near, middling, far, near_again] = [20, 130, 400, 20].map(&mut settle);
    assert!(near.0 == 1 && near_again.0 == 1 && near.1 <= 7, "{near:?} {near_again:?}");
    assert!((2..8).contains(&middling.0) && (6..=7).contains(&middling.1), "{middling:?}");
    assert!(far.0 == 8 && far.1 > 7, "{far:?}");
}

#[test]
fn the_clock_follows_a_change_in_the_link_without_a_jump() {
    let mut rig = Rig::new(2, 2000, link(60, 0, 0), 1);
    rig.until_tick(100);
    for round_trip in [160, 60] {
        let before = depth(&rig);
        rig.stations[0].set_link(link(round_trip, 0, 0));
        assert_smooth(&steps(&mut rig, 500), 18);
        assert!((5..=7).contains(&depth(&rig).abs_diff(before)));
    }
}

#[test]
fn a_client_catches_up_with_a_longer_round_trip_within_one_of_the_first_report() {
    for (round_trip, seed) in [160, 260].into_iter().flat_map(|round_trip| (0..4).map(move |seed| (round_trip, seed))) {
        let mut rig = Rig::new(2, 2000, link(60, 3, 0), seed);
        rig.until_tick(300);
        rig.stations[0].set_link(link(round_trip, 3, 0));
        rig.frames(600);
        // The first report takes a round trip to come, and the inputs that answer it half of another. Two more reports rule
        // out a fluke. Anything up to two round trips would be within one of that report.
        let late = rig.stations[0].client.statistics().late_inputs;
        println!("{late} late at {round_trip} ms");
        assert!((1..=round_trip * 90 / 1000 + 2).contains(&late), "{late} at {round_trip} ms");
    }
}

#[test]
fn a_machine_that_sleeps_until_it_is_next_due_misses_nothing() {
    let mut host = Host::new(World::new(), Tally(0), (), HostSettings::new(1).ticks(300)).unwrap();
    assert_eq!(host.poll_timeout(), None, "an empty lobby has nothing to do");
    let mut client = Client::<Tally>::new(ClientSettings::new()).unwrap();
    let (mut now, mut wakes) = (ms(5), 0);
    while !client.is_finished() {
        client.handle_time(now, noise);
        host.exchange(now, &mut client);
        host.handle_time(now);
        host.exchange(now, &mut client);
        let next = host.poll_timeout().into_iter().chain(client.poll_timeout()).min().unwrap_or(now + ms(1));
        assert!(next > now, "{next:?}");
        (now, wakes) = (next, wakes + 1);
    }
    assert_eq!((host.tick(), client.statistics().late_inputs, client.statistics().stalls), (300, 0, 0));
    assert!(wakes < 3 * 360 && now < ms(6200), "{wakes} by {now:?}");
}

#[test]
fn both_ends_measure_the_link() {
    let mut rig = Rig::new(1, 1000, link(120, 0, 0), 1);
    assert_eq!(rig.stations[0].client.link(), None);
    let both = |rig: &Rig| [rig.stations[0].client.link(), rig.host.link(rig.stations[0].peer)].map(Option::unwrap);
    rig.until_tick(300);
    for measured in both(&rig) {
        // Each way waits for up to a frame.
        assert!((120..=154).contains(&measured.round_trip.as_millis()), "{measured:?}");
        assert!(measured.jitter.as_millis() < 5 && measured.loss_percent == 0, "{measured:?}");
    }
    rig.stations[0].up.set_conditions(link(120, 40, 0).duplicate_percent(30.0).reorder_percent(10.0));
    rig.stations[0].down.set_conditions(link(120, 0, 25));
    rig.until_tick(900);
    let [client, host] = both(&rig);
    // 128 draws at 25% have a deviation of 3.8%. At the host a few may be on their way, having been overtaken.
    assert!((14..=36).contains(&client.loss_percent) && host.loss_percent <= 3, "{client:?} {host:?}");
    assert!(client.jitter.as_millis() >= 5);
}
