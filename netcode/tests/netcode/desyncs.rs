//! Finding a machine that has parted from its host, and repairing it.

use std::collections::BTreeSet;

use lockjoint_netcode::replay::{Buffer, Cause, Evidence, Level, Recording, ResyncKind};
use lockjoint_netcode::simulated::{ClientReport, Plan};
use lockjoint_netcode::{ClientEvent, ClientSettings, Host, HostEvent, HostSettings, Repair, Role, WrongValue};
use lockjoint_sim::{Edit, ObjectId, Value};

use crate::games::{LAMP, PLAYERS, Yard, bot, link, noise, open, recorded, session};
use crate::rig::Rig;
use crate::shaky::{Glitch, Shaky, plant};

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
            session.host_events().iter().filter(|event| matches!(event, HostEvent::Desync { .. })).map(|_| "host");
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
        assert_eq!((report.clients[0].hash, report.repairs[0].tick), (report.hash, Some(fault_tick)));
    }
}

#[test]
fn a_fault_that_cannot_be_planted_says_so() {
    let mut session = session(Plan::new(1, 20));
    assert!(session.plant_fault(PLAYERS[1], 5, LAMP).is_err() && session.plant_fault(PLAYERS[0], 20, LAMP).is_err());
    session.plant_fault(PLAYERS[0], 5, ObjectId::new(99)).unwrap();
    assert!(!session.run(bot).unwrap().clients[0].fault_planted);
}

#[test]
fn a_desynced_player_is_repaired_while_play_goes_on_and_the_replay_keeps_the_evidence() {
    let mut session = session(Plan::new(3, 300).link(link(60, 0, 0)));
    session.plant_fault(PLAYERS[1], 100, LAMP).unwrap();
    let (report, files) = recorded(session, Level::Edits);
    for ClientReport { hash, statistics, .. } in &report.clients {
        assert_eq!((*hash, statistics.stalls, statistics.late_inputs), (report.hash, 0, 0));
    }
    let ([_], [repair]) = (&report.desyncs[..], &report.repairs[..]) else { panic!("{report:?}") };
    assert!(repair.player == Some(PLAYERS[1]) && repair.tick == Some(100) && repair.repaired_at <= 130, "{repair}");
    let [WrongValue { id, name, property, right: Some(Value::Number(right)), wrong: Some(Value::Number(wrong)), .. }] =
        &repair.changes[..]
    else {
        panic!("{repair}")
    };
    assert_eq!((*id, name.as_deref(), &**property), (Some(LAMP), Some("lamp"), "velocity.x"));
    assert_eq!(wrong.to_bits() - right.to_bits(), 1);

    let faulty = open(&files[1]);
    assert_eq!(faulty.verify(|_| {}).unwrap().desync, Some(report.desyncs[0]));
    assert_eq!(open(&files[0]).compare(&faulty).unwrap().divergence.unwrap().tick, 100);
    assert!(faulty.resyncs().map(|resync| (resync.kind, resync.to)).eq([(ResyncKind::Repair, repair.repaired_at)]));
}

fn shaky(players: u8, ticks: u64, glitches: Vec<(usize, u64, Glitch)>) -> Rig<Shaky, Shaky> {
    plant(glitches);
    let host = Host::new(Shaky::world(60), Shaky::default(), (), HostSettings::new(players).ticks(ticks)).unwrap();
    let mut rig = Rig::around(host, noise, link(80, 10, 0), 1);
    PLAYERS[..players.into()].iter().for_each(|&seat| _ = rig.join(ClientSettings::new().seat(seat)));
    rig
}

fn repairs(rig: &Rig<Shaky, Shaky>) -> Vec<Repair> {
    let repair = |event: &HostEvent<()>| match event {
        HostEvent::Repaired { repair, .. } => Some(repair.clone()),
        _ => None,
    };
    rig.events.iter().filter_map(repair).collect()
}

#[test]
fn a_simulating_host_is_right_against_all_its_clients_and_the_games_own_fields_are_named() {
    let mut rig = shaky(2, 200, vec![(0, 70, Glitch::Count), (1, 70, Glitch::Count), (1, 140, Glitch::Push)]);
    rig.play_out();
    assert_eq!(rig.stations[0].client.game(), Some(rig.host.game()));
    let told = repairs(&rig)
        .iter()
        .map(|repair| format!("{repair}").replace(&repair.repaired_at.to_string(), "N"))
        .collect::<BTreeSet<_>>();
    let expected = [
        "player 0 went wrong at tick 70 and was repaired at tick N: game.slips was 1, not 0",
        "player 1 went wrong at tick 140 and was repaired at tick N: puck's velocity.z was 1, not 0",
        "player 1 went wrong at tick 70 and was repaired at tick N: game.slips was 1, not 0",
    ];
    assert_eq!(Vec::from_iter(told), expected);
}

#[test]
fn a_dispute_that_comes_too_late_to_be_traced_is_still_repaired() {
    let mut rig = shaky(1, 700, vec![(0, 100, Glitch::Push)]);
    rig.until_tick(95);
    rig.stations[0].paused = true;
    rig.until_tick(550);
    rig.stations[0].paused = false;
    rig.play_out();
    assert_eq!(rig.stations[0].client.world().unwrap().hash(), rig.host.world().hash());
    assert!(repairs(&rig).iter().map(|repair| repair.tick).eq([None]));
}

#[test]
fn two_replays_name_a_field_of_a_restless_state_that_was_soon_repaired() {
    let (mut rig, files) = (shaky(2, 300, vec![(1, 200, Glitch::Count)]), [Buffer::new(), Buffer::new()]);
    for (station, file) in rig.stations.iter_mut().zip(&files) {
        station.client.record(Recording::new(file.clone())).unwrap();
    }
    rig.play_out();
    rig.stations.iter_mut().for_each(|station| station.client.finish_recording().unwrap());
    let ([good, bad], repaired_at) = (files.map(|file| open(&file.bytes())), repairs(&rig)[0].repaired_at);
    for (a, b, values) in [(&good, &bad, ["0", "1"]), (&bad, &good, ["1", "0"])] {
        let found = a.compare(b).unwrap().divergence.unwrap();
        assert_eq!((found.tick, found.evidence), (200, Evidence::Keyframe(repaired_at)));
        let [change] = &found.game_changes[..] else { panic!("{:?}", found.game_changes) };
        assert_eq!((&*change.field, [change.a.as_deref(), change.b.as_deref()]), ("game.slips", values.map(Some)));
    }
}

#[test]
fn a_machine_that_keeps_going_wrong_is_repaired_at_a_limited_rate_and_hurts_nobody() {
    let mut rig = shaky(2, 1200, vec![(1, 10, Glitch::CountForEver)]);
    rig.until_tick(1200);
    // One in 2 s, after a burst of four.
    assert!((12..=14).contains(&repairs(&rig).len()), "{}", repairs(&rig).len());
    rig.until(|rig| rig.host.is_finished());
    assert!(rig.stations.iter().all(|station| station.has_finished() && station.client.statistics().stalls == 0));
}

/// Station 1 goes wrong at tick 100, and is away for long enough to need a snapshot. It is cut off before the check of
/// tick 120, on it, or once it has heard the verdict, and nothing that it sent after tick 95 arrives.
pub fn check_replaced_desyncs<R: Role>(session: impl Fn() -> Rig<R, Shaky>) {
    for (cut_at, is_wrong) in [(101, true), (119, true), (120, true), (140, true), (101, false), (140, false)] {
        let (mut rig, file) = (session(), Buffer::new());
        plant(Vec::from_iter(is_wrong.then_some((1, 100, Glitch::Count))));
        rig.stations[1].client.record(Recording::new(file.clone())).unwrap();
        rig.until_tick(95);
        rig.stations[1].up.set_conditions(link(80, 0, 100));
        rig.until(|rig| rig.stations[1].client.confirmed_world().unwrap().tick() >= cut_at);
        rig.stations[1].paused = true;
        rig.until_tick(550);
        rig.redial(1);
        rig.stations[1].paused = false;
        rig.play_out();

        let by_host = rig.events.iter().filter_map(|event| match event {
            HostEvent::Desync { desync, .. } => Some(*desync),
            _ => None,
        });
        let by_client = rig.stations[1].events.iter().filter_map(|event| match event {
            ClientEvent::Desync(desync) => Some(*desync),
            _ => None,
        });
        let replay = open(&file.bytes());
        let by_replay = replay.verify(|_| {}).unwrap().desync;
        for found in [Vec::from_iter(by_host), Vec::from_iter(by_client), Vec::from_iter(by_replay)] {
            let found = Vec::from_iter(found.iter().map(|it| (it.player, it.after, it.by, it.tied)));
            assert_eq!(
                found,
                Vec::from_iter(is_wrong.then_some((Some(PLAYERS[1]), 90, 120, false))),
                "cut at {cut_at}"
            );
        }
        assert!(replay.resyncs().map(|resync| resync.kind).eq([ResyncKind::Reconnect]));
    }
}

#[test]
fn a_desync_is_reported_even_if_a_reconnection_replaces_the_state_first() {
    check_replaced_desyncs(|| shaky(2, 700, Vec::new()));
}

#[test]
fn a_desync_that_heals_is_reported_even_if_its_check_and_dispute_were_lost_with_a_connection() {
    let mut session = session(Plan::new(1, 200));
    session.plant_fault(PLAYERS[0], 100, LAMP).unwrap();
    let mut was_cut = false;
    while session.advance(bot) {
        if session.host().tick() == 105 {
            session.host_mut().queue_edit(Edit::Remove(LAMP)).unwrap();
        }
        if session.host().tick() == 115 {
            session.set_link(PLAYERS[0], link(0, 0, 100), link(0, 0, 0)).unwrap();
        }
        if session.host().tick() == 125 && !std::mem::replace(&mut was_cut, true) {
            session.client_mut(PLAYERS[0]).reconnect();
            session.set_link(PLAYERS[0], link(0, 0, 0), link(0, 0, 0)).unwrap();
        }
    }
    let report = session.finish().unwrap();
    assert_eq!(Vec::from_iter(report.desyncs.iter().map(|desync| (desync.after, desync.by))), [(90, 120)]);
}
