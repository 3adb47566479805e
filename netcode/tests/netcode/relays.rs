//! Sessions whose host does not simulate, and does not know the game.

use lockjoint_netcode::ClientEvent::{
    Connected, Contested, Desync, Disconnected, Finished, Interrupted, Reconnected, Repaired, Started,
};
use lockjoint_netcode::replay::{Buffer, Recording};
use lockjoint_netcode::{
    Client, ClientEvent, ClientSettings, CommandOutcome, Game, Host, HostEvent, HostSettings, Reason, Relay, View,
};
use lockjoint_sim::{Edit, World};

use crate::games::{CRATE, LAMP, PLAYERS, Tally, Yard, bot, link, noise, open, yard};
use crate::rig::Rig;
use crate::shaky::{Glitch, Shaky, plant};

fn relay<G: Game>(settings: HostSettings, opener: Client<G>, bot: fn(&View<'_, G>) -> G::Input) -> Rig<Relay, G> {
    let mut rig = Rig::around(Host::relay(settings).unwrap(), bot, link(80, 10, 0), 1);
    rig.add(opener);
    rig.until(|rig| rig.host.players().count() == 1);
    rig
}

fn relayed_yard(settings: HostSettings) -> Rig<Relay, Yard> {
    relay(settings, Client::with_world(&yard(), &Yard::default(), &LAMP, ClientSettings::new()).unwrap(), bot)
}

/// Station `N` has player `N`.
fn relayed_shaky(players: u8, ticks: u64) -> Rig<Relay, Shaky> {
    let opener = Client::with_world(&Shaky::world(60), &Shaky::default(), &(), ClientSettings::new()).unwrap();
    let mut rig = relay(HostSettings::new(players).seats(4).ticks(ticks), opener, noise);
    PLAYERS[1..players.into()].iter().for_each(|&seat| _ = rig.join(ClientSettings::new().seat(seat)));
    rig
}

/// The station of each desync, whether the vote was tied, and the tick that its repair names.
fn blame(rig: &Rig<Relay, Shaky>) -> Vec<(u64, bool, Option<u64>)> {
    let mut repairs = rig.events.iter().filter_map(|event| match event {
        HostEvent::Repaired { repair, .. } => Some(repair.tick),
        _ => None,
    });
    let desync = |event: &HostEvent<_>| match event {
        HostEvent::Desync { peer, tied, .. } => Some((peer.0, *tied, repairs.next().flatten())),
        _ => None,
    };
    rig.events.iter().filter_map(desync).collect()
}

#[test]
fn a_relay_plays_the_same_session_as_a_simulating_host() {
    let settings = HostSettings::new(2).ticks(200);
    let mut rig = relayed_yard(settings.clone());
    rig.join(ClientSettings::new());
    rig.finish_together();
    let mut hosted = crate::joining::yard_rig(settings);
    hosted.link = rig.link;
    (0..2).for_each(|_| _ = hosted.join(ClientSettings::new()));
    hosted.finish_together();
    assert_eq!(rig.stations[1].client.world().unwrap().hash(), hosted.host.world().hash());
}

#[test]
fn the_first_world_to_arrive_opens_the_session() {
    let mut rig = Rig::around(Host::relay(HostSettings::new(2).ticks(50)).unwrap(), noise, link(0, 0, 0), 1);
    let mut later = World::new();
    (0..77).for_each(|_| later.step());
    rig.join(ClientSettings::new());
    rig.add(Client::with_world(&later, &Tally(5), &(), ClientSettings::new()).unwrap());
    rig.add(Client::with_world(&yard(), &Tally(6), &(), ClientSettings::new()).unwrap());
    rig.finish();
    assert_eq!(rig.stations[0].story(), [Disconnected(Reason::NotOpen)]);
    assert!(rig.stations[2].has_finished() && rig.host.tick() == 127);
}

#[test]
fn a_relay_turns_away_another_game_than_its_opener_has() {
    let mut rig = relayed_yard(HostSettings::new(2));
    let mut other = Client::<Yard<0, 2>>::new(ClientSettings::new()).unwrap();
    rig.host.exchange(rig.now, &mut other);
    assert_eq!(other.poll_event(), Some(Disconnected(Reason::OtherRules)));
}

#[test]
fn a_late_joiner_gets_the_world_from_a_client_even_after_the_opener_has_left() {
    let mut rig = relayed_yard(HostSettings::new(2).seats(3).ticks(600));
    rig.join(ClientSettings::new());
    rig.until_tick(200);
    rig.stations[0].client.leave();
    rig.until_tick(300);
    let (late, file) = (rig.join(ClientSettings::new()), Buffer::new());
    rig.stations[late].client.record(Recording::new(file.clone())).unwrap();
    rig.finish();
    assert_eq!(rig.stations[late].story(), [Connected, Started, Finished]);
    assert_eq!(rig.stations[1].client.statistics().stalls, 0);
    let mut replay = open(&file.bytes());
    replay.attach_game::<Yard>().unwrap();
    let verified = replay.verify(|_| {}).unwrap();
    assert!(verified.agrees() && verified.first_tick >= 270 && verified.host_hashes >= 10);
}

#[test]
fn a_client_that_does_not_supply_the_world_is_passed_over() {
    let mut rig = relayed_shaky(2, 700);
    rig.until_tick(300);
    // The opener supplied the starting world, so it is this one's turn.
    rig.stations[1].paused = true;
    let late = rig.join(ClientSettings::new());
    rig.until_tick(400);
    assert!(rig.stations[late].client.world().is_none());
    rig.until_tick(500);
    rig.stations[1].paused = false;
    assert_eq!(rig.stations[late].story(), [Connected, Started]);
    rig.finish_together();
}

#[test]
fn when_nobody_has_the_world_any_more_a_joiner_is_told_and_the_relay_ends() {
    let mut rig = relayed_shaky(1, 10_000);
    rig.until_tick(200);
    rig.stations[0].paused = true;
    let late = rig.join(ClientSettings::new());
    rig.finish();
    assert_eq!(rig.stations[late].story(), [Disconnected(Reason::NoState)]);
    assert!(rig.host.tick() < 3000);
}

#[test]
fn everyone_carries_on_after_the_relay_itself_was_cut_off() {
    let mut rig = relayed_shaky(2, 1500);
    rig.until_tick(100);
    rig.stations.iter_mut().for_each(|station| station.set_link(link(80, 0, 100)));
    rig.until_tick(1300);
    rig.stations.iter_mut().for_each(|station| station.set_link(link(80, 0, 0)));
    rig.finish_together();
    assert!(
        rig.stations.iter().all(|station| station.story() == [Connected, Started, Interrupted, Reconnected, Finished])
    );
}

#[test]
fn a_veto_holds_with_no_host_to_run_it() {
    let mut rig = relayed_yard(HostSettings::new(2).ticks(100));
    rig.join(ClientSettings::new());
    rig.until_tick(20);
    let [vetoed, _] = [LAMP, CRATE].map(|id| rig.stations[1].client.send_command(&Edit::Remove(id)).unwrap());
    rig.frames(4);
    assert!(rig.stations[1].client.world().unwrap().object(LAMP).is_none());
    rig.finish_together();
    let told = rig.stations[1].events.iter().find_map(|event| match event {
        ClientEvent::Command { id, outcome, .. } if *id == vetoed => Some(outcome.clone()),
        _ => None,
    });
    assert_eq!(told, Some(CommandOutcome::Vetoed("that stays".into())));
    let world = rig.stations[0].client.world().unwrap();
    assert!(world.object(LAMP).is_some() && world.object(CRATE).is_none());
}

#[test]
fn the_majority_blames_and_repairs_the_right_machine_within_a_second() {
    for (station, tick) in [(0, 60), (1, 100), (2, 199)] {
        let mut rig = relayed_shaky(3, 200);
        plant(vec![(station, tick, Glitch::Push)]);
        rig.until(|rig| !blame(rig).is_empty());
        assert!(rig.host.tick() <= tick + 60);
        rig.play_out();
        assert_eq!(blame(&rig), [(station as u64, false, Some(tick))]);
        assert!(rig.stations.iter().all(|station| station.has_finished() && station.client.statistics().stalls == 0));
    }
}

#[test]
fn a_tie_goes_to_the_earlier_client_and_says_so_unless_a_spectator_breaks_it() {
    for (spectators, blamed) in [(0, (1, true, Some(100))), (1, (0, false, Some(100)))] {
        let mut rig = relayed_shaky(2, 200);
        (0..spectators).for_each(|_| _ = rig.join(ClientSettings::new().spectator()));
        plant(vec![(0, 100, Glitch::Count)]);
        rig.play_out();
        assert_eq!(blame(&rig), [blamed]);
    }
}

#[test]
fn spectators_cannot_outvote_the_players() {
    let mut rig = relayed_shaky(1, 200);
    (0..2).for_each(|_| _ = rig.join(ClientSettings::new().spectator()));
    plant(vec![(1, 100, Glitch::Count), (2, 100, Glitch::Count)]);
    rig.play_out();
    let mut blamed = blame(&rig);
    blamed.sort();
    assert_eq!(blamed, [(1, false, Some(100)), (2, false, Some(100))]);
}

#[test]
fn both_of_two_players_are_told_that_nobody_knows_which_is_wrong() {
    let mut rig = relayed_shaky(2, 200);
    plant(vec![(0, 100, Glitch::Count)]);
    rig.play_out();
    let [Connected, Started, Contested(kept), Finished] = rig.stations[0].story()[..] else { panic!("no contest") };
    let [Connected, Started, Desync(lost), Repaired(repair), Finished] = &rig.stations[1].story()[..] else {
        panic!("no repair")
    };
    let mut words = vec![kept.to_string(), lost.to_string(), repair.to_string()];
    words.extend(rig.events.iter().filter_map(|event| match event {
        HostEvent::Desync { desync, .. } => Some(desync.to_string()),
        HostEvent::Repaired { repair, .. } => Some(repair.to_string()),
        _ => None,
    }));
    let doubt = "parted from another machine between ticks 90 and 120; the vote was tied, so the relay cannot know which is wrong";
    let taken = format!(
        "player 1 differed at tick 100 and took the other side's state, right or wrong, at tick {}: game.slips was 0, not 1",
        repair.repaired_at
    );
    let [first, second] = [0, 1].map(|player| format!("player {player} {doubt}"));
    assert_eq!(words, [first, second.clone(), taken.clone(), second, taken]);
}

#[test]
fn one_vote_does_not_outweigh_a_player_who_missed_the_ballot() {
    for (players, is_tied) in [(2, true), (3, false)] {
        let mut rig = relayed_shaky(players, 500);
        plant(vec![(1, 100, Glitch::Count)]);
        rig.until_tick(95);
        rig.stations[1].paused = true;
        rig.host.handle_disconnect(rig.stations[1].peer);
        rig.until_tick(200);
        rig.redial(1);
        rig.stations[1].paused = false;
        rig.play_out();
        assert_eq!(blame(&rig), [(1, is_tied, Some(100))].map(|(_, tied, tick)| (rig.stations[1].peer.0, tied, tick)));
        assert!(rig.stations[1].story().iter().any(|event| matches!(event, Desync(own) if own.tied == is_tied)));
    }
}

#[test]
fn a_relay_goes_on_judging_and_serving_when_its_last_sound_client_leaves() {
    let mut rig = relayed_shaky(2, 3900);
    // By then the snapshot that the session opened with is too old to serve a joiner.
    plant(vec![(1, 3100, Glitch::Count), (2, 3600, Glitch::Push)]);
    rig.until(|rig| rig.stations[1].story().iter().any(|event| matches!(event, Desync(_))));
    // Its dispute is lost with its connection, so nothing ends the blame.
    rig.redial(1);
    rig.stations[0].client.leave();
    rig.until_tick(3300);
    let late = rig.join(ClientSettings::new());
    rig.play_out();
    assert!(rig.stations[1].has_finished() && rig.stations[late].has_finished());
    let found = rig.events.iter().filter_map(|event| match event {
        HostEvent::Desync { desync, .. } => Some((desync.by, desync.tied)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(found), [(3120, true), (3630, true)]);
}

#[test]
fn a_relay_hears_of_a_desync_that_a_reconnection_replaces() {
    crate::desyncs::check_replaced_desyncs(|| relayed_shaky(3, 700));
}

#[test]
fn a_verdict_that_was_lost_with_a_connection_is_given_again() {
    let mut rig = relayed_shaky(3, 300);
    plant(vec![(1, 100, Glitch::Count)]);
    rig.until(|rig| rig.stations[1].client.confirmed_world().is_some_and(|world| world.tick() >= 120));
    rig.redial(1);
    rig.play_out();
    let story = rig.stations[1].story();
    assert!(matches!(story[2..5], [Interrupted, Reconnected, Desync(desync)] if desync.by == 120), "{story:?}");
}

#[test]
fn a_joiner_is_told_when_the_world_has_outgrown_the_relay_and_the_rest_play_on() {
    let mut rig = relayed_yard(HostSettings::new(1).seats(2).ticks(400).snapshot_bytes(100));
    rig.until_tick(100);
    let late = rig.join(ClientSettings::new());
    rig.finish();
    assert_eq!(rig.stations[late].story(), [Disconnected(Reason::TooLarge)]);
    assert_eq!(rig.stations[0].story(), [Connected, Started, Finished]);
}
