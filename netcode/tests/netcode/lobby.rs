//! Names, choices and ready flags, and one round after another.

use lockjoint_netcode::ClientEvent::{Connected, Finished, Interrupted, NextRound, Started};
use lockjoint_netcode::replay::{Buffer, Ending, Recording};
use lockjoint_netcode::{Client, ClientSettings, Error, Host, HostEvent, HostSettings, Role};

use crate::games::{PLAYERS, link, noise, open};
use crate::rig::Rig;
use crate::shaky::{Glitch, Shaky, plant};

fn two_in_the_lobby<R: Role>(host: Host<R>) -> Rig<R, Shaky> {
    let mut rig = Rig::around(host, noise, link(80, 10, 5), 1);
    let settings = ClientSettings::new().name("Åsa").ready(false);
    rig.add(Client::with_world(&Shaky::world(60), &Shaky::default(), &(), settings).unwrap());
    rig.frames(60);
    rig.join(ClientSettings::new().name("Bo").ready(false));
    rig.frames(90);
    rig
}

fn simulating() -> Host<Shaky> {
    Host::new(Shaky::world(60), Shaky::default(), (), HostSettings::new(1).seats(4)).unwrap()
}

/// The players and commands of each tick that has any.
fn commands(file: &Buffer) -> Vec<(u64, u8, u32)> {
    let of_tick = |record: lockjoint_netcode::replay::Record| {
        Vec::from_iter(
            record.commands().map(|it| (record.tick(), it.player.index(), postcard::from_bytes(it.command).unwrap())),
        )
    };
    open(&file.bytes()).records().map(Result::unwrap).flat_map(of_tick).collect()
}

fn check_lobby<R: Role>(host: Host<R>) {
    let (mut rig, file) = (two_in_the_lobby(host), Buffer::new());
    let first = &mut rig.stations[0].client;
    first.record(Recording::new(file.clone())).unwrap();
    first.choose(PLAYERS[0], &1).unwrap();
    first.choose(PLAYERS[0], &7).unwrap();
    first.set_ready(true);
    rig.stations[1].client.set_name(PLAYERS[1], "Bodil").unwrap();
    rig.frames(300);
    assert_eq!(rig.host.tick(), 0, "one is ready, which is enough, but the other is not");
    for lobby in [rig.host.lobby(), rig.stations[0].client.lobby(), rig.stations[1].client.lobby()] {
        let shown = Vec::from_iter(lobby.iter().map(|it| (it.player, &*it.name, it.choice::<Shaky>(), it.is_ready)));
        assert_eq!(shown, [(PLAYERS[0], "Åsa", Some(7), true), (PLAYERS[1], "Bodil", None, false)]);
    }

    // This choice is vetoed.
    rig.stations[1].client.choose(PLAYERS[1], &10).unwrap();
    rig.stations[1].client.set_ready(true);
    rig.until_tick(100);
    let late = rig.join(ClientSettings::new().ready(false));
    rig.until_tick(300);
    assert_eq!(rig.stations[late].client.game().unwrap().present.len(), 2);
    rig.stations[late].client.choose(PLAYERS[2], &9).unwrap();
    rig.stations[late].client.set_ready(true);
    rig.until_tick(400);
    rig.host.finish();
    rig.finish_together();
    assert!(matches!(commands(&file)[..], [(0, 0, 7), (300..330, 2, 9)]), "{:?}", commands(&file));
}

#[test]
fn a_round_starts_when_everyone_is_ready_and_their_choices_reach_the_game() {
    check_lobby(simulating());
    check_lobby(Host::relay(HostSettings::new(1).seats(4)).unwrap());
}

#[test]
fn a_name_that_is_not_plain_text_or_another_players_is_refused() {
    let mut rig = two_in_the_lobby(simulating());
    let client = &mut rig.stations[0].client;
    for (player, name) in [(PLAYERS[0], "\u{1b}[2J"), (PLAYERS[0], &*"x".repeat(65)), (PLAYERS[1], "Cy")] {
        assert!(matches!(client.set_name(player, name), Err(Error::Invalid(_))));
    }
    assert!(Client::<Shaky>::new(ClientSettings::new().name("two\nlines")).is_err());
    rig.frames(60);
    assert_eq!(rig.host.lobby()[0].name, "Åsa");
}

#[test]
fn three_rounds_are_played_on_the_same_connections_each_with_its_own_replay() {
    let (mut rig, mut sessions) = (two_in_the_lobby(simulating()), Vec::new());
    rig.stations[1].client.choose(PLAYERS[1], &3).unwrap();
    for (round, tick_rate) in [30, 60, 20].into_iter().enumerate() {
        let file = Buffer::new();
        rig.stations[1].client.record(Recording::new(file.clone())).unwrap();
        rig.stations.iter_mut().for_each(|station| station.client.set_ready(true));
        rig.until_tick(100);
        let (end, hash) = (rig.host.tick(), rig.host.world().hash());
        sessions.push(rig.host.session());
        rig.host.next_round(Shaky::world(tick_rate), Shaky { tally: round as u64, ..Shaky::default() }).unwrap();
        rig.frames(200);

        let mut replay = open(&file.bytes());
        replay.seek(end).unwrap();
        assert_eq!((replay.world().hash(), replay.summary().ending), (hash, Ending::Finished));
        assert_eq!((replay.header().session, commands(&file)), (sessions.last().copied(), vec![(0, 1, 3)]));
        assert!(rig.host.tick() == 0 && rig.host.lobby().iter().all(|member| member.is_present && !member.is_ready));
        assert!(rig.stations.iter().all(|station| station.client.game().unwrap().tally == round as u64));
    }
    rig.host.finish();
    rig.finish_together();
    sessions.dedup();
    assert_eq!(sessions.len(), 3);
    assert_eq!(
        rig.stations[0].story(),
        [Connected, Started, NextRound, Started, NextRound, Started, NextRound, Finished]
    );
    assert_eq!(rig.events.iter().filter(|event| matches!(event, HostEvent::Connected { .. })).count(), 2);
}

#[test]
fn a_player_who_is_away_between_rounds_comes_back_to_the_next_and_a_last_desync_is_still_found() {
    let mut rig = Rig::around(simulating(), noise::<Shaky>, link(80, 10, 0), 1);
    plant(vec![(0, 195, Glitch::Count)]);
    (0..2).for_each(|at| _ = rig.join(ClientSettings::new().seat(PLAYERS[at])));
    rig.until_tick(190);
    rig.stations[1].set_link(link(80, 0, 100));
    rig.until_tick(200);
    rig.host.next_round(Shaky::world(60), Shaky::default()).unwrap();
    assert!(matches!(rig.host.next_round(Shaky::world(60), Shaky::default()), Err(Error::NotRunning)));
    rig.until(|rig| rig.host.tick() == 0);
    plant(Vec::new());
    rig.until_tick(100);
    rig.redial(1);
    rig.until_tick(300);
    assert_eq!(rig.host.game().present.len(), 2);
    rig.host.finish();
    rig.play_out();
    assert_eq!(rig.stations[1].story(), [Connected, Started, Interrupted, NextRound, Started, Finished]);
    assert_eq!(rig.events.iter().filter(|event| matches!(event, HostEvent::Desync { .. })).count(), 1);
}
