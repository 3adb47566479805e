//! A session that outlives the player who hosted it.

use lockjoint_netcode::{ClientEvent, ClientSettings, Destination, HostSettings, PlayerId, Reason};

use crate::games::{link, ms, open};
use crate::mesh::{Mesh, Node};

/// Machine `N` has player `N`, and all stand by.
fn playing(machines: u8, relays: bool) -> Mesh {
    let mut mesh =
        Mesh::new(HostSettings::new(machines).seats(8), ClientSettings::new(), (relays, 60), link(100, 10, 2), 1);
    for seat in 1..machines {
        mesh.join(ClientSettings::new().seat(PlayerId::new(seat)).name(format!("p{seat}")), true, 0);
        mesh.frames(20);
    }
    mesh.seconds(4);
    mesh
}

fn confirmed(node: &Node) -> u64 {
    node.client.confirmed_world().unwrap().tick()
}

fn present(node: &Node) -> Vec<u8> {
    node.client.confirmed_game().unwrap().present.iter().map(|player| player.index()).collect()
}

/// Checks that the log flows again to every survivor, with their own inputs in it, within 3 s from now.
#[track_caller]
fn assert_resumes(mesh: &mut Mesh) {
    let furthest = mesh.nodes.iter().filter(|node| node.is_playing()).map(confirmed).max().unwrap();
    let took = mesh.until(|mesh| mesh.nodes.iter().all(|node| !node.is_playing() || confirmed(node) > furthest + 20));
    println!("play went on after {took:?}");
    assert!(took < ms(3000), "{took:?}");
}

fn kill(mesh: &mut Mesh, machines: &[usize]) {
    machines.iter().for_each(|&at| mesh.nodes[at].is_dead = true);
    mesh.until(|mesh| mesh.nodes.iter().any(|node| node.is_playing() && node.client.is_interrupted()));
}

#[test]
fn the_session_goes_on_from_host_to_host_with_its_seats_commands_and_replays() {
    for relays in [false, true] {
        let mut mesh = playing(4, relays);
        let first = mesh.nodes[3].client.session();
        (0..10).for_each(|at| (mesh.send_command(1 + at % 3), mesh.frames(1)).1);
        assert!(mesh.nodes[0].host.as_mut().unwrap().hand_over());
        mesh.frames(1);
        assert_resumes(&mut mesh);
        assert!(mesh.nodes[0].host.as_ref().unwrap().is_finished() && mesh.nodes[0].client.is_finished());
        assert!(mesh.nodes[1].claim().is_some() && mesh.nodes[3].client.session() != first);
        assert_eq!(present(&mesh.nodes[3]), [1, 2, 3]);
        let late = mesh.join(ClientSettings::new(), true, 1);
        mesh.seconds(3);

        (0..10).for_each(|at| (mesh.send_command(2 + at % 3), mesh.frames(1)).1);
        kill(&mut mesh, &[1]);
        mesh.send_command(3);
        assert_resumes(&mut mesh);
        mesh.seconds(2);
        assert_eq!(present(&mesh.nodes[late]), [0, 2, 3]);
        assert_eq!(Vec::from_iter(mesh.nodes[3].client.lobby().iter().map(|it| &*it.name)), ["", "p2", "p3"]);
        assert_eq!(mesh.finish(), 17);
        let replay = open(&mesh.nodes[3].file.bytes());
        assert_eq!((replay.handovers().count(), replay.resyncs().count(), replay.header().session), (2, 0, first));
    }
}

#[test]
fn a_successor_that_is_behind_takes_the_ticks_that_others_have_confirmed() {
    let mut mesh = playing(3, false);
    mesh.nodes[1].side = 1;
    (0..60).for_each(|_| (mesh.send_command(2), mesh.frames(1)).1);
    mesh.nodes[0].is_dead = true;
    mesh.frames(10);
    mesh.nodes[1].side = 0;
    // What the dead host had sent it is lost.
    mesh.nodes[0].side = 2;
    let [behind, ahead] = [1, 2].map(|at| confirmed(&mesh.nodes[at]));
    assert!(behind + 50 < ahead);
    mesh.until(|mesh| mesh.nodes[1].claim().is_some());
    mesh.seconds(3);
    mesh.finish();
    assert_eq!(open(&mesh.nodes[1].file.bytes()).handovers().next().unwrap().tick, ahead);
}

#[test]
fn the_next_successor_takes_over_if_the_first_is_lost_with_the_host() {
    let mut mesh = playing(5, false);
    kill(&mut mesh, &[0, 1]);
    assert!(mesh.until(|mesh| mesh.nodes[2].claim().is_some()) < ms(6000));
    mesh.seconds(35);
    assert_eq!(present(&mesh.nodes[4]), [2, 3, 4], "the lost successor's seat was held, and then given up");
    mesh.finish();
}

#[test]
fn a_successor_that_is_only_cut_off_returns_to_the_old_host() {
    let mut mesh = playing(4, false);
    let session = mesh.nodes[0].client.session();
    mesh.nodes[1].side = 1;
    mesh.seconds(20);
    assert!(
        mesh.nodes[1].events.contains(&ClientEvent::Redirected(Destination::Own)) && mesh.nodes[1].claim().is_none()
    );
    mesh.nodes[1].side = 0;
    assert!(mesh.until(|mesh| !mesh.nodes[1].client.is_interrupted()) < ms(5000));
    mesh.seconds(2);
    assert!(mesh.nodes.iter().all(|node| node.client.session() == session && present(node) == [0, 1, 2, 3]));
    mesh.finish();
}

#[test]
fn the_two_sides_of_a_partition_go_on_as_different_sessions() {
    let mut mesh = playing(5, false);
    let session = mesh.nodes[0].client.session();
    mesh.nodes[1..4].iter_mut().for_each(|node| node.side = 1);
    mesh.seconds(15);
    mesh.nodes.iter_mut().for_each(|node| node.side = 0);
    mesh.seconds(40);
    let sessions = Vec::from_iter(mesh.nodes.iter().map(|node| node.client.session() == session));
    assert_eq!(sessions, [true, false, false, false, true]);
    assert_eq!([present(&mesh.nodes[4]), present(&mesh.nodes[3])], [vec![0, 4], vec![1, 2, 3]]);
    mesh.finish();
}

#[test]
fn a_client_that_confirmed_more_than_the_new_host_has_is_refused_and_can_return_by_its_ticket() {
    let mut mesh = playing(5, false);
    mesh.nodes[1..4].iter_mut().for_each(|node| node.side = 1);
    mesh.seconds(5);
    (mesh.nodes[0].is_dead, mesh.nodes[4].side) = (true, 1);
    mesh.until(|mesh| mesh.nodes[4].client.is_finished());
    assert_eq!(mesh.nodes[4].events.last(), Some(&ClientEvent::Disconnected(Reason::Forked)));
    let again = mesh.join(ClientSettings::new().ticket(mesh.nodes[4].client.ticket().unwrap()), false, 1);
    mesh.nodes[again].side = 1;
    mesh.seconds(3);
    assert_eq!(mesh.nodes[again].client.players(), [PlayerId::new(4)]);
    mesh.finish();
}

#[test]
fn a_lobby_and_a_host_that_waits_are_handed_over_too() {
    let settings = HostSettings::new(1).seats(4).wait_for_inputs(true);
    let unready = ClientSettings::new().ready(false).input_delay(10);
    let mut mesh = Mesh::new(settings, unready.clone(), (false, 60), link(100, 10, 2), 1);
    (0..3).for_each(|_| (mesh.join(unready.clone(), true, 0), mesh.frames(30)).1);
    mesh.seconds(2);
    assert!(mesh.nodes[0].host.as_mut().unwrap().hand_over());
    mesh.seconds(4);
    assert_eq!((mesh.nodes[1].claim().unwrap().1, mesh.nodes[3].client.lobby().len()), (0, 3));
    mesh.nodes.iter_mut().for_each(|node| node.client.set_ready(true));
    mesh.seconds(3);
    kill(&mut mesh, &[1]);
    assert_resumes(&mut mesh);
    mesh.seconds(1);
    assert_eq!((present(&mesh.nodes[3]), mesh.nodes[3].client.statistics().rollbacks), (vec![2, 3], 0));
    mesh.finish();
}

#[test]
fn with_nobody_standing_by_the_session_ends_with_its_host() {
    let mut mesh = Mesh::new(HostSettings::new(2), ClientSettings::new(), (false, 60), link(100, 10, 0), 1);
    mesh.join(ClientSettings::new(), false, 0);
    mesh.seconds(3);
    assert!(!mesh.nodes[0].host.as_mut().unwrap().hand_over() && mesh.nodes[1].client.take_over().is_err());
    kill(&mut mesh, &[0]);
    mesh.until(|mesh| mesh.nodes[1].client.is_finished());
    assert_eq!(
        (mesh.nodes[1].events.last(), mesh.nodes[1].client.redirections()),
        (Some(&ClientEvent::Disconnected(Reason::TimedOut)), 0)
    );
}
