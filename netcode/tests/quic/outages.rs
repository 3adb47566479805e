//! Links that are cut and come back, and listeners that close at a bad moment.

use lockjoint_netcode::{ClientEvent, ClientSettings, Host, HostEvent, HostSettings, Reason};
use lockjoint_sim::{Edit, Property};

use crate::games::{CRATE, LAMP, Yard, link};
use crate::rig::{Rig, client, cut, large_world, wifi};
use crate::router::Bottleneck;

const HALF_A_SECOND: u32 = 30;

/// The first player edits the world in every frame, which makes the log about 5 kB a second.
fn busy_frame(rig: &mut Rig<Yard>) {
    let script = format!("-- {:080}", rig.host.tick());
    rig.stations[0].client.send_command(&Edit::Set(CRATE, Property::Script(Some(script)))).unwrap();
    rig.frames(1);
}

#[test]
fn a_busy_game_goes_on_within_half_a_second_of_the_end_of_a_cut() {
    for (frames, up, down) in
        [(180, cut(), cut()), (300, cut(), cut()), (390, cut(), cut()), (300, wifi(), cut()), (300, cut(), wifi())]
    {
        let mut rig = Rig::dedicated(HostSettings::new(2).ticks(240 + frames), 2, wifi());
        rig.until_tick(60);
        rig.stations[1].router.up.link.set_conditions(up);
        rig.stations[1].router.down.link.set_conditions(down);
        (0..frames).for_each(|_| busy_frame(&mut rig));
        // Each packet of the backlog that is lost costs two more round trips.
        rig.stations[1].router.set_link(link(50, 10, 0));
        let mut waited = 0;
        while rig.stations[1].client.confirmed_world().unwrap().tick() + 10 <= rig.host.tick() {
            busy_frame(&mut rig);
            waited += 1;
            assert!(waited <= HALF_A_SECOND, "after a cut of {frames} frames");
        }
        println!("a cut of {frames} frames lasted {waited} more");
        rig.finish_with_host();
        assert_eq!(rig.count(|event| matches!(event, HostEvent::Interrupted { .. })), 0);
    }
}

/// A joiner who has a part of the world.
fn downloading() -> Rig<Yard> {
    let mut rig =
        Rig::<Yard>::new(Host::new(large_world(), Yard::default(), LAMP, HostSettings::new(1).ticks(10)).unwrap());
    rig.join(client(ClientSettings::new()), link(50, 0, 0));
    rig.stations[0].router.down.bottleneck = Some(Bottleneck::new(2_000_000, 100));
    rig.until(|rig| rig.stations[0].client.statistics().bytes_received > 50_000);
    rig
}

#[test]
fn a_snapshot_goes_on_within_half_a_second_of_the_end_of_a_cut() {
    for frames in [180, 300] {
        let mut rig = downloading();
        rig.stations[0].router.set_link(cut());
        rig.frames(frames);
        rig.stations[0].router.set_link(link(50, 0, 0));
        let before = rig.stations[0].client.statistics().bytes_received;
        let waited = rig.until(|rig| rig.stations[0].client.statistics().bytes_received > before + 16_000);
        assert!(waited <= HALF_A_SECOND, "{waited} frames after a cut of {frames}");
        rig.finish_with_host();
    }
}

#[test]
fn a_handshake_is_answered_within_half_a_second_of_the_end_of_a_cut() {
    for frames in [140, 180, 400] {
        let mut rig = Rig::dedicated(HostSettings::new(1), 1, cut());
        rig.frames(frames);
        rig.stations[0].router.set_link(link(20, 0, 0));
        let waited = rig.until(|rig| rig.host.players().count() == 1);
        assert!(waited <= HALF_A_SECOND, "{waited} frames after a cut of {frames}");
    }
}

#[test]
fn a_joiner_is_told_of_a_listener_that_is_closed_or_dropped_in_the_middle_of_the_snapshot() {
    for is_closed in [true, false] {
        let mut rig = downloading();
        let listener = rig.listener.take().unwrap();
        if is_closed {
            listener.close(&mut rig.host)
        } else {
            drop(listener)
        }
        rig.frames(HALF_A_SECOND);
        assert_eq!(rig.stations[0].events, [ClientEvent::Disconnected(Reason::Lost)]);
    }
}
