//! Rounds, host migration, lockstep and desyncs, where they meet.

use lockjoint_netcode::ClientEvent::NextRound;
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{ClientEvent, ClientSettings, HostEvent, HostSettings, PlayerId};
use lockjoint_sim::Rng;

use crate::games::{PLAYERS, assert_agreed, link, noise, open};
use crate::mesh::Mesh;
use crate::shaky::{Glitch, Shaky, plant};

/// Machine `N` has player `N`, and the first `standing` after the host stand by.
fn mesh(host: HostSettings, client: &ClientSettings, machines: u8, standing: u8) -> Mesh {
    let mut mesh = Mesh::new(host, client.clone(), (false, 60), link(100, 10, 0), 1);
    for at in 1..machines {
        mesh.join(client.clone().seat(PlayerId::new(at)), at <= standing, 0);
        mesh.frames(20);
    }
    mesh.seconds(4);
    mesh
}

fn playing(machines: u8, standing: u8) -> Mesh {
    mesh(HostSettings::new(machines).seats(8), &ClientSettings::new(), machines, standing)
}

fn next_round(mesh: &mut Mesh, host: usize) {
    mesh.hosted(host).0.next_round(Shaky::world(60), Shaky::default()).unwrap();
}

fn is_in_next_round(mesh: &Mesh, at: usize) -> bool {
    mesh.nodes[at].events.contains(&NextRound)
}

#[track_caller]
fn assert_together(mesh: &Mesh, machines: &[usize]) {
    let first = mesh.nodes[machines[0]].client.session();
    for client in machines.iter().map(|&at| &mesh.nodes[at].client) {
        assert!(!client.is_finished() && !client.is_interrupted() && client.session() == first);
    }
}

#[test]
fn a_client_still_in_the_last_round_follows_a_successor_in_the_next() {
    let mut mesh = playing(4, 3);
    mesh.nodes[3].link = link(600, 0, 0);
    mesh.seconds(2);
    next_round(&mut mesh, 0);
    mesh.until(|mesh| is_in_next_round(mesh, 1) && is_in_next_round(mesh, 2));
    mesh.frames(15);
    assert!(!is_in_next_round(&mesh, 3) && mesh.hosted(0).0.hand_over());
    // The successor is still gathering when machine 3 comes.
    (mesh.nodes[2].is_dead, mesh.nodes[3].link) = (true, link(100, 10, 0));
    mesh.seconds(1);
    mesh.nodes[2].is_dead = false;
    mesh.seconds(3);
    assert_together(&mesh, &[1, 2, 3]);
}

#[test]
fn nobody_is_in_a_new_round_before_the_only_successor() {
    let mut mesh = playing(4, 1);
    mesh.nodes[1].link = link(600, 0, 0);
    mesh.seconds(2);
    next_round(&mut mesh, 0);
    mesh.until(|mesh| is_in_next_round(mesh, 3) && is_in_next_round(mesh, 2));
    mesh.frames(8);
    (mesh.nodes[0].is_dead, mesh.nodes[1].link) = (true, link(100, 10, 0));
    mesh.seconds(15);
    assert_together(&mesh, &[1, 2, 3]);
}

#[test]
fn a_successor_is_told_of_a_round_that_had_ended_and_goes_on_to_the_next_with_fewer_players() {
    // The host quits before the new lobby opens, and just as it does.
    for has_opened in [false, true] {
        let mut mesh = playing(3, 2);
        next_round(&mut mesh, 0);
        mesh.frames(2);
        while has_opened && !mesh.hosted(0).1.contains(&HostEvent::NextRound) {
            mesh.frames(1);
        }
        assert!(mesh.hosted(0).0.hand_over());
        mesh.until(|mesh| mesh.nodes[1].claim().is_some());
        assert!(
            mesh.hosted(1).1.iter().any(|event| matches!(event, HostEvent::TookOver { round_had_ended: true, .. }))
        );
        next_round(&mut mesh, 1);
        mesh.seconds(8);
        assert!(is_in_next_round(&mesh, 2) && mesh.hosted(1).0.game().present.len() == 2);
        assert_together(&mesh, &[1, 2]);
    }
}

#[test]
fn a_desync_just_before_a_handover_is_repaired() {
    let mut mesh = playing(3, 2);
    mesh.allows_desyncs = true;
    plant(vec![(2, 425, Glitch::Count)]);
    mesh.until(|mesh| mesh.nodes[0].claim().unwrap().1 >= 440);
    assert!(mesh.hosted(0).0.hand_over());
    mesh.seconds(10);
    assert_together(&mesh, &[1, 2]);
    assert!(mesh.nodes[2].events.iter().any(|event| matches!(event, ClientEvent::Repaired(_))));
    assert_eq!(mesh.nodes[2].client.confirmed_game().unwrap().slips, 0);
}

#[test]
fn a_session_is_not_handed_to_a_machine_that_is_known_to_be_wrong() {
    let mut mesh = playing(3, 1);
    mesh.allows_desyncs = true;
    plant(vec![(1, 410, Glitch::Count)]);
    mesh.until(|mesh| mesh.nodes[0].host.as_ref().unwrap().found_desync());
    assert!(!mesh.hosted(0).0.hand_over());
    mesh.seconds(2);
    assert!(mesh.hosted(0).0.hand_over(), "it has been repaired");
}

#[test]
fn a_host_can_page_through_levels_in_the_lobby_and_holds_the_seats_there() {
    let mut mesh = mesh(HostSettings::new(2), &ClientSettings::new().ready(false), 2, 0);
    for _ in 0..30 {
        next_round(&mut mesh, 0);
        mesh.frames(30);
    }
    assert!(!mesh.hosted(0).1.iter().any(|event| matches!(event, HostEvent::Reconnected { .. })));
    let old = mesh.redial(1);
    mesh.hosted(0).0.handle_disconnect(old);
    mesh.seconds(2);
    assert_together(&mesh, &[0, 1]);
}

#[test]
fn two_machines_stay_together_through_a_new_connection_and_a_short_outage() {
    let mut mesh = playing(2, 1);
    mesh.nodes[1].side = 1;
    mesh.redial(1);
    mesh.seconds(8);
    mesh.nodes[1].side = 0;
    mesh.seconds(5);
    assert_together(&mesh, &[0, 1]);

    // A host that never answers the new connection is replaced all the same.
    mesh.nodes[0].is_dead = true;
    mesh.redial(1);
    mesh.seconds(11);
    assert!(mesh.nodes[1].claim().is_some());
}

#[test]
fn a_host_that_waits_fills_nothing_in_across_a_new_connection_or_a_migration() {
    let mut mesh = mesh(HostSettings::new(3).wait_for_inputs(true), &ClientSettings::new().input_delay(10), 3, 2);
    mesh.redial(2);
    mesh.seconds(3);
    assert!(mesh.hosted(0).0.hand_over());
    mesh.seconds(3);
    mesh.finish();
    let replay = open(&mesh.nodes[1].file.bytes());
    assert!(replay.summary().ticks > 500);
    assert!(replay.records().skip(1).all(|record| record.unwrap().inputs().all(|held| !held.filled_in)));
}

#[test]
fn a_lobby_keeps_its_names_and_its_room_for_spectators_through_a_restart_and_a_handover() {
    let mut mesh = mesh(HostSettings::new(3).spectators(1), &ClientSettings::new().ready(false), 3, 1);
    mesh.nodes[2].client.set_name(PLAYERS[2], "Bo").unwrap();
    mesh.nodes[2].client.choose(PLAYERS[2], &3).unwrap();
    mesh.seconds(1);
    mesh.nodes[2].is_dead = true;
    let again = mesh.join(ClientSettings::new().ready(false).ticket(mesh.nodes[2].client.ticket().unwrap()), false, 0);
    mesh.seconds(2);
    assert!(mesh.hosted(0).0.hand_over());
    mesh.seconds(3);
    let watcher = mesh.join(ClientSettings::new().spectator(), false, 1);
    mesh.seconds(2);
    assert_together(&mesh, &[1, again, watcher]);
    let member = &mesh.nodes[watcher].client.lobby()[1];
    assert_eq!((&*member.name, member.choice::<Shaky>()), ("Bo", Some(3)));
}

#[test]
fn a_seat_that_is_due_to_be_refilled_in_an_outage_is_refilled_after_it() {
    let plan = Plan::new(2, 1500).leave(PLAYERS[1], 66).refill(PLAYERS[1], 134).outage(PLAYERS[1], 114..847);
    assert_agreed(&Session::new(Shaky::world(60), Shaky::default(), (), plan).unwrap().run(noise).unwrap());
}

/// Rounds, commands, short cuts and new connections, with one migration among them, in each kind of lockstep and in none.
#[test]
fn mixed_sessions_lose_nobody() {
    for seed in 0..12 {
        let (mut rng, mut host) = (Rng::new(seed), 0);
        let client = ClientSettings::new().window(if seed % 3 == 1 { 0 } else { 30 }).input_delay(rng.below(12) as u32);
        let mut mesh = mesh(HostSettings::new(1).seats(8).wait_for_inputs(seed % 3 == 0), &client, 4, 3);
        mesh.join(client.clone().players(2), false, 0);
        mesh.join(client.spectator(), false, 0);
        mesh.seconds(2);
        for step in 0..14 {
            let at = 2 + rng.below(4) as usize;
            match rng.below(5) {
                _ if step == 7 => {
                    mesh.seconds(6);
                    mesh.nodes[0].is_dead = seed % 2 == 0 || !mesh.hosted(0).0.hand_over();
                    mesh.seconds(14);
                    host = mesh.nodes.iter().position(|node| node.claim().is_some()).unwrap();
                }
                0 => _ = mesh.hosted(host).0.next_round(Shaky::world(60), Shaky::default()),
                1 => {
                    mesh.nodes[at].side = 1;
                    mesh.frames(rng.below(100) as u32);
                    mesh.nodes[at].side = 0;
                }
                2 if !mesh.nodes[at].client.is_interrupted() => _ = mesh.redial(at),
                3 => mesh.nodes[at].client.set_input_delay(rng.below(20) as u32).unwrap(),
                _ => {}
            }
            for _ in 0..rng.below(8) {
                mesh.send_command(1 + rng.below(4) as usize);
                mesh.frames(rng.below(20) as u32);
            }
        }
        mesh.seconds(15);
        let tick = mesh.hosted(host).0.tick();
        mesh.seconds(2);
        assert_together(&mesh, &[1, 2, 3, 4, 5]);
        assert!(mesh.hosted(host).0.tick() > tick && mesh.hosted(host).0.game().present.len() == 5, "seed {seed}");
    }
}
