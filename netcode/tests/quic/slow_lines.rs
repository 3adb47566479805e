//! A snapshot must not flood a slow line, nor crawl over one that only loses packets.

use lockjoint_netcode::{ClientSettings, Host, HostSettings, Role};

use crate::games::{LAMP, Yard, link};
use crate::rig::{Rig, client, founder, large_world};
use crate::router::Bottleneck;

const BITS_PER_SECOND: u32 = 2_000_000;
/// Round trips, jitter and queues in milliseconds, from a line with next to no buffer to one with far too much.
const LINES: [(u64, u64, u64); 6] =
    [(20, 0, 30), (50, 0, 20), (50, 0, 100), (100, 0, 1000), (50, 5, 50), (50, 10, 300)];

/// Lets a second client join, and gives what is wrong with how the line and the first client fared meanwhile.
fn join_late<R: Role>(
    rig: &mut Rig<R>,
    (round_trip, jitter, queue): (u64, u64, u64),
    is_upload: bool,
) -> Option<String> {
    let line = Bottleneck::new(BITS_PER_SECOND, queue);
    let router = &mut rig.stations[0].router;
    if is_upload { &mut router.up } else { &mut router.down }.bottleneck = Some(line.clone());
    rig.until_tick(120);
    let before = rig.stations[0].client.statistics();
    line.borrow_mut().offered = 0;

    rig.join(client(ClientSettings::new()), link(round_trip, jitter, 0));
    rig.stations[1].router.down.bottleneck = (!is_upload).then(|| line.clone());
    let frames = rig.until(|rig| rig.stations[1].client.world().is_some());
    let (offered, dropped) = (line.borrow().offered, line.borrow().dropped);
    rig.frames(30);

    let (after, bytes) = (rig.stations[0].client.statistics(), rig.stations[1].client.statistics().bytes_received);
    let (late, stalls) = (after.late_inputs - before.late_inputs, after.stalls - before.stalls);
    let figures = format!(
        "{round_trip} ± {jitter} ms, queue {queue} ms: {bytes} bytes in {frames} frames, {dropped} of {offered} packets lost, \
         {late} late inputs, {stalls} stalls"
    );
    println!("{figures}");
    let frames_at_full_speed = bytes * 8 * 60 / u64::from(BITS_PER_SECOND);
    // Jitter hides the start of a queue, which matters on the way up. A client's clock lets one input in 50 be an outlier.
    let (most_late, most_slowdown) = if is_upload && jitter > 0 { (u64::from(frames) / 50, 4) } else { (0, 2) };
    let is_fast = u64::from(frames) < most_slowdown * frames_at_full_speed;
    let is_good = dropped * 20 < offered && late <= most_late && stalls == 0 && is_fast;
    (!is_good).then_some(figures)
}

#[test]
fn a_snapshot_shares_the_hosts_slow_line_with_a_player() {
    let faults = LINES.map(|line| {
        let mut rig =
            Rig::<Yard>::new(Host::new(large_world(), Yard::default(), LAMP, HostSettings::new(1).seats(2)).unwrap());
        rig.join(client(ClientSettings::new()), link(line.0, line.1, 0));
        rig.until_tick(1);
        join_late(&mut rig, line, false)
    });
    assert_eq!(faults, LINES.map(|_| None));
}

#[test]
fn a_player_who_sends_a_relay_the_world_over_a_slow_line_keeps_its_inputs_on_time() {
    let faults = LINES.map(|line| {
        let mut rig = Rig::new(Host::relay(HostSettings::new(1).seats(2)).unwrap());
        rig.join(founder(&large_world()), link(line.0, line.1, 0));
        rig.until_tick(1);
        join_late(&mut rig, line, true)
    });
    assert_eq!(faults, LINES.map(|_| None));
}

#[test]
fn loss_and_jitter_that_are_not_congestion_leave_a_snapshot_faster_than_the_host_waits_for() {
    let speeds =
        [(50, 10, 0), (50, 10, 1), (100, 10, 5), (100, 30, 2), (200, 20, 15)].map(|(round_trip, jitter, loss)| {
            let mut rig =
                Rig::<Yard>::new(Host::new(large_world(), Yard::default(), LAMP, HostSettings::new(1)).unwrap());
            rig.join(client(ClientSettings::new()), link(round_trip, jitter, loss));
            rig.until(|rig| rig.host.players().count() == 1);
            let frames = rig.until(|rig| rig.stations[0].client.world().is_some());
            let bytes_per_second = rig.stations[0].client.statistics().bytes_received * 60 / u64::from(frames);
            println!("{round_trip} ± {jitter} ms, {loss}% lost: {bytes_per_second} bytes a second");
            bytes_per_second
        });
    assert!(speeds.iter().all(|&bytes_per_second| bytes_per_second > 50_000), "{speeds:?}");
}
