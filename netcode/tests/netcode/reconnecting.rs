//! Links that go down and come back, connections that are made again, and games that are restarted.

use lockjoint_netcode::ClientEvent::{Connected, Disconnected, Finished, Interrupted, Reconnected, Started};
use lockjoint_netcode::replay::{Buffer, Level, Recording, ResyncKind};
use lockjoint_netcode::simulated::Plan;
use lockjoint_netcode::{ClientEvent, ClientSettings, CommandOutcome, HostEvent, HostSettings, Reason, Ticket};

use crate::games::{PLAYERS, Yard, assert_agreed, link, ms, open, recorded, session};
use crate::rig::Rig;

fn record(rig: &mut Rig, station: usize) -> Buffer {
    let file = Buffer::new();
    rig.stations[station].client.record(Recording::new(file.clone())).unwrap();
    file
}

#[test]
fn a_player_returns_after_twenty_seconds_and_nobody_waited() {
    let plan = Plan::new(3, 1500).link(link(60, 0, 0)).outage(PLAYERS[2], 100..1300);
    let (report, files) = recorded(session(plan), Level::Edits);
    assert_agreed(&report);
    assert!(report.clients[..2].iter().all(|client| client.statistics.stalls + client.statistics.late_inputs == 0));

    let (stayed, mut returned) = (open(&files[0]), open(&files[2]));
    let [resync] = Vec::from_iter(returned.resyncs())[..] else { panic!("not one resync") };
    assert!(resync.kind == ResyncKind::Reconnect && resync.from <= 100 && resync.to >= 1290, "{resync:?}");
    returned.attach_game::<Yard>().unwrap();
    assert!(returned.verify(|_| {}).unwrap().agrees() && stayed.compare(&returned).unwrap().divergence.is_none());

    let input_at = |tick| {
        let record = stayed.records_from(tick).next().unwrap().unwrap();
        record.inputs().nth(2).map(|held| (held.filled_in, held.input.to_vec())).unwrap()
    };
    assert_eq!(input_at(1000), (true, vec![0; 3]), "the seat is held, with nobody at the controls");
    assert!(!input_at(1400).0);
}

#[test]
fn an_outage_that_lasts_to_the_end_still_ends_in_the_last_state() {
    for outage in [100..900, 800..900] {
        let plan = Plan::new(3, 900).link(link(60, 0, 0)).outage(PLAYERS[2], outage);
        assert_agreed(&recorded(session(plan), Level::Edits).0);
    }
}

#[test]
fn a_partition_in_either_direction_is_survived() {
    for is_up in [false, true] {
        let mut rig = Rig::new(2, 1700, link(60, 0, 0), 1);
        rig.until_tick(100);
        let station = &mut rig.stations[0];
        [&mut station.down, &mut station.up][usize::from(is_up)].set_conditions(link(60, 0, 100));
        rig.until_tick(1500);
        assert!(rig.stations[0].client.is_interrupted());
        rig.stations[0].set_link(link(60, 0, 0));
        rig.finish_together();
        let story = rig.stations[0].story();
        assert!(story.starts_with(&[Connected, Started, Interrupted]) && story.ends_with(&[Reconnected, Finished]));
    }
}

#[test]
fn a_new_connection_takes_over_at_once_and_leaves_no_gap_in_the_replay() {
    let mut rig = Rig::new(2, 300, link(80, 10, 5), 1);
    let file = record(&mut rig, 0);
    rig.until_tick(100);
    let old = rig.stations[0].peer;
    // The first attempt dies too.
    rig.redial(0);
    rig.frames(3);
    rig.redial(0);
    rig.until_tick(200);
    assert!(!rig.host.has_peer(old) && rig.host.peer_of(PLAYERS[0]) == Some(rig.stations[0].peer));
    rig.finish_together();
    assert_eq!(rig.stations[0].story(), [Connected, Started, Interrupted, Reconnected, Finished]);
    let replay = open(&file.bytes());
    assert!(replay.resyncs().count() == 0 && replay.verify(|_| {}).unwrap().host_hashes == 10);
}

#[test]
fn a_restarted_game_gets_its_seats_back_with_its_ticket_and_with_no_other() {
    let mut rig = Rig::hosting(HostSettings::new(3).ticks(400), link(80, 10, 0), 1);
    [2, 1].into_iter().for_each(|players| _ = rig.join(ClientSettings::new().players(players)));
    rig.until_tick(100);
    let (ticket, seats) = (rig.stations[0].client.ticket().unwrap(), rig.stations[0].client.players().to_vec());
    assert!(Some(ticket) != rig.stations[1].client.ticket() && format!("{ticket:?}") == "Ticket(..)");
    rig.stations[0].client.send_command(&1).unwrap();
    rig.frames(20);
    rig.stations[0].paused = true;
    rig.host.handle_disconnect(rig.stations[0].peer);

    let mut near = ticket.to_bytes();
    near[15] ^= 1;
    let guesser = rig.join(ClientSettings::new().ticket(Ticket::from_bytes(near)));
    let stranger = rig.join(ClientSettings::new());
    rig.until_tick(200);
    let restarted = rig.join(ClientSettings::new().ticket(Ticket::from_bytes(ticket.to_bytes())));
    rig.until_tick(300);
    rig.stations[restarted].client.send_command(&2).unwrap();
    rig.finish();
    assert_eq!(rig.stations[guesser].story(), [Disconnected(Reason::NotHeld)]);
    assert_eq!(rig.stations[stranger].story(), [Disconnected(Reason::NoSeat)]);
    assert_eq!(rig.stations[restarted].story(), [Connected, Started, Finished]);
    assert_eq!(rig.stations[restarted].client.players(), seats);
}

#[test]
fn tickets_do_not_follow_from_anything_that_a_session_shows() {
    let tickets = [(); 2].map(|()| {
        let mut rig = Rig::new(1, 10, link(0, 0, 0), 1);
        rig.until_tick(1);
        rig.stations[0].client.ticket().unwrap()
    });
    assert_ne!(tickets[0], tickets[1]);
}

#[test]
fn whoever_is_displaced_by_their_own_ticket_is_told() {
    let mut rig = Rig::new(1, 100, link(40, 0, 0), 1);
    rig.until_tick(20);
    rig.join(ClientSettings::new().ticket(rig.stations[0].client.ticket().unwrap()));
    rig.finish();
    assert!(rig.stations[0].events.last() == Some(&Disconnected(Reason::Replaced)) && rig.stations[1].has_finished());
}

#[test]
fn a_game_that_was_restarted_keeps_its_seat_when_its_earlier_self_calls_again() {
    let mut rig = Rig::new(1, 100, link(40, 0, 0), 1);
    rig.until_tick(20);
    rig.stations[0].paused = true;
    rig.join(ClientSettings::new().ticket(rig.stations[0].client.ticket().unwrap()));
    rig.until_tick(50);
    rig.redial(0);
    rig.stations[0].paused = false;
    rig.finish();
    assert!(rig.stations[0].events.last() == Some(&Disconnected(Reason::Replaced)) && rig.stations[1].has_finished());
}

#[test]
fn a_seat_is_given_up_when_the_window_has_passed() {
    for window_ms in [0, 2000] {
        let settings = HostSettings::new(2).ticks(600).timeout(ms(1000)).reconnect_window(ms(window_ms));
        let mut rig = Rig::hosting(settings, link(40, 0, 0), 1);
        (0..2).for_each(|_| _ = rig.join(ClientSettings::new()));
        rig.until_tick(100);
        rig.stations[1].set_link(link(40, 0, 100));
        rig.until(|rig| rig.host.players().count() == 1);
        assert!(rig.host.tick().abs_diff(162 + window_ms * 60 / 1000) <= 3, "{}", rig.host.tick());
        assert_eq!(rig.events.iter().any(|event| matches!(event, HostEvent::Interrupted { .. })), window_ms > 0);
        rig.redial(1);
        rig.finish();
        assert_eq!(rig.stations[1].events.last(), Some(&Disconnected(Reason::NotHeld)));
    }
}

#[test]
fn commands_on_either_side_of_a_lost_connection_run_once_and_are_each_settled() {
    for (away_frames, is_seen) in [(30, true), (400, false)] {
        let (mut rig, file) = (Rig::new(1, 700, link(100, 0, 0), 1), Buffer::new());
        rig.host.record(Recording::new(file.clone())).unwrap();
        rig.until_tick(100);
        rig.stations[0].down.set_conditions(link(100, 0, 100));
        let delivered = rig.stations[0].client.send_command(&1).unwrap();
        rig.frames(10);
        rig.stations[0].set_link(link(100, 0, 100));
        let lost = rig.stations[0].client.send_command(&2).unwrap();
        rig.frames(away_frames);
        rig.redial(0);
        let meanwhile = rig.stations[0].client.send_command(&3).unwrap();
        rig.finish_together();

        let records = open(&file.bytes()).records().map(Result::unwrap);
        let logged = Vec::from_iter(
            records.flat_map(|record| Vec::from_iter(record.commands().map(|sent| (sent.command[0], record.tick())))),
        );
        let [(1, first), (2, second), (3, third)] = logged[..] else { panic!("{logged:?}") };
        let told = rig.stations[0].events.iter().filter_map(|event| match event {
            ClientEvent::Command { id, outcome, .. } => Some((*id, outcome.clone())),
            _ => None,
        });
        let first = if is_seen { CommandOutcome::Confirmed(first) } else { CommandOutcome::Unseen(first) };
        let [second, third] = [second, third].map(CommandOutcome::Confirmed);
        assert_eq!(Vec::from_iter(told), [(delivered, first), (lost, second), (meanwhile, third)]);
    }
}

#[test]
fn a_player_who_dies_when_the_others_have_heard_different_amounts_is_the_same_to_all() {
    let mut rig = Rig::hosting(HostSettings::new(3).ticks(300).reconnect_window(ms(0)), link(60, 0, 0), 1);
    [0, 1, 2].into_iter().for_each(|seat| _ = rig.join(ClientSettings::new().seat(PLAYERS[seat])));
    let files = [1, 2].map(|station| record(&mut rig, station));
    rig.until_tick(100);
    rig.stations[1].down.set_conditions(link(60, 0, 100));
    rig.frames(20);
    rig.stations[0].paused = true;
    rig.host.handle_disconnect(rig.stations[0].peer);
    let [behind, ahead] = [1, 2].map(|station| rig.stations[station].client.confirmed_world().unwrap().tick());
    assert!(ahead >= behind + 15);
    rig.frames(20);
    rig.stations[1].set_link(link(60, 0, 0));
    rig.finish();
    let left_at = files.map(|file| {
        let mut records = open(&file.bytes()).records().map(Result::unwrap);
        records.find(|record| record.left().eq([PLAYERS[0]])).unwrap().tick()
    });
    assert_eq!(left_at, [120; 2]);
}
