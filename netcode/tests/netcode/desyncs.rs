//! Finding a machine that has parted from its host.

use lockjoint_netcode::replay::{Cause, Evidence, Level};
use lockjoint_netcode::simulated::Plan;
use lockjoint_netcode::{ClientEvent, HostEvent};
use lockjoint_sim::{Edit, ObjectId};

use crate::games::{LAMP, PLAYERS, Yard, bot, link, open, recorded, session};

#[test]
fn a_one_bit_fault_is_traced_to_its_tick_object_and_property() {
    for level in [Level::Edits, Level::Full] {
        let mut session = session(Plan::new(3, 260).link(link(80, 0, 0)));
        session.plant_fault(PLAYERS[2], 217, LAMP).unwrap();
        let (report, files) = recorded(session, level);
        assert!(report.clients.iter().map(|client| client.fault_planted).eq([false, false, true]));
        let [desync] = report.desyncs[..] else { panic!("{:?}", report.desyncs) };
        assert_eq!((desync.player, desync.after, desync.by), (Some(PLAYERS[2]), 210, 240));

        assert!(open(&files[0]).verify(|_| {}).unwrap().agrees());
        let mut faulty = open(&files[2]);
        let alone = faulty.verify(|_| {}).unwrap();
        assert!(alone.desync == Some(desync) && alone.divergence.is_none());

        let compared = open(&files[0]).compare(&faulty).unwrap().divergence;
        faulty.attach_game::<Yard>().unwrap();
        for found in [compared.unwrap(), faulty.verify(|_| {}).unwrap().divergence.unwrap()] {
            assert_eq!((found.tick, found.cause, found.evidence), (217, Cause::Edit, Evidence::Exact));
            let changes =
                Vec::from_iter(found.changes.iter().map(|change| (change.name.as_deref(), &*change.property)));
            assert_eq!(changes, [(Some("lamp"), "velocity.x")]);
        }
    }
}

#[test]
fn host_and_client_both_hear_of_a_desync_within_a_second() {
    let mut session = session(Plan::new(2, 200).link(link(200, 20, 10)));
    session.plant_fault(PLAYERS[1], 60, LAMP).unwrap();
    let mut heard = Vec::new();
    while session.advance(bot) {
        let by_host =
            session.host_events().iter().filter(|event| matches!(event, HostEvent::Desync(_))).map(|_| "host");
        let desynced =
            |player| session.client_events(player).iter().any(|event| matches!(event, ClientEvent::Desync(_)));
        let by_clients = [(PLAYERS[0], "sound"), (PLAYERS[1], "faulty")].into_iter().filter(|seat| desynced(seat.0));
        heard.extend(by_host.chain(by_clients.map(|seat| seat.1)).inspect(|_| assert!(session.host().tick() <= 120)));
    }
    assert_eq!(heard, ["faulty", "host"]);
}

#[test]
fn a_fault_is_found_in_the_last_tick_and_when_it_leaves_no_trace() {
    for (fault_tick, span) in [(69, (60, 70)), (35, (30, 60))] {
        let mut session = session(Plan::new(1, 70));
        session.plant_fault(PLAYERS[0], fault_tick, LAMP).unwrap();
        while session.advance(bot) {
            if session.host().tick() == fault_tick + 2 {
                session.host_mut().queue_edit(Edit::Remove(LAMP)).unwrap();
            }
        }
        let report = session.finish().unwrap();
        assert_eq!(Vec::from_iter(report.desyncs.iter().map(|desync| (desync.after, desync.by))), [span]);
        assert_eq!(report.clients[0].hash == report.hash, fault_tick == 35);
    }
}

#[test]
fn a_fault_that_cannot_be_planted_says_so() {
    let mut session = session(Plan::new(1, 20));
    assert!(session.plant_fault(PLAYERS[1], 5, LAMP).is_err() && session.plant_fault(PLAYERS[0], 20, LAMP).is_err());
    session.plant_fault(PLAYERS[0], 5, ObjectId::new(99)).unwrap();
    assert!(!session.run(bot).unwrap().clients[0].fault_planted);
}
