//! Players' commands and the host's edits.

use lockjoint_netcode::replay::{Buffer, Level, Recording};
use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{ClientEvent, CommandId, CommandOutcome, Error, HostEvent};
use lockjoint_sim::{Edit, Joint, Object, Property, Settings, Shape, Spawner, Vec3, fx, vec3};

use crate::games::{CRATE, LAMP, PLAYERS, Tally, Yard, assert_agreed, bot, link, open, recorded, session};
use crate::rig::{FRAME, Rig};

fn under_way(plan: Plan) -> Session<Yard> {
    let mut session = session(plan);
    while session.host().tick() < 20 {
        session.advance(bot);
    }
    session
}

/// Plays to the end, and gives what the first player was told of their commands.
fn outcomes(session: &mut Session<Yard>) -> Vec<(CommandId, CommandOutcome)> {
    let mut told = Vec::new();
    while session.advance(bot) {
        for event in session.client_events(PLAYERS[0]) {
            if let ClientEvent::Command { id, outcome, .. } = event {
                told.push((*id, outcome.clone()));
            }
        }
    }
    told
}

#[test]
fn a_command_is_predicted_and_a_veto_undoes_it_with_the_reason() {
    let mut session = under_way(Plan::new(2, 100).link(link(200, 0, 0)));
    let [allowed, vetoed] =
        [CRATE, LAMP].map(|id| session.client_mut(PLAYERS[0]).send_command(&Edit::Remove(id)).unwrap());
    (0..4).for_each(|_| assert!(session.advance(bot)));
    let has = |session: &Session<Yard>| {
        [CRATE, LAMP].map(|id| session.client(PLAYERS[0]).world().unwrap().object(id).is_some())
    };
    assert!(has(&session) == [false, false] && session.host().world().object(CRATE).is_some());

    let told = outcomes(&mut session);
    assert!(told.len() == 2 && told.contains(&(vetoed, CommandOutcome::Vetoed("that stays".into()))));
    assert!(told.iter().any(|(id, outcome)| *id == allowed && matches!(outcome, CommandOutcome::Confirmed(_))));
    assert_eq!(has(&session), [false, true]);
    assert_agreed(&session.finish().unwrap());
}

#[test]
fn a_command_whose_object_has_gone_does_nothing_and_its_sender_is_told() {
    let mut session = under_way(Plan::new(2, 100).link(link(200, 0, 0)));
    let id = session.client_mut(PLAYERS[0]).send_command(&Edit::Remove(CRATE)).unwrap();
    session.host_mut().queue_edit(Edit::Remove(CRATE)).unwrap();
    assert_eq!(outcomes(&mut session), [(id, CommandOutcome::Failed("there is no object 3".into()))]);
    assert_agreed(&session.finish().unwrap());
}

#[test]
fn commands_sent_into_an_outage_come_later_once_and_in_order() {
    let mut session = under_way(Plan::new(2, 300).link(link(100, 20, 20)));
    session.set_link(PLAYERS[0], link(100, 0, 100), link(100, 0, 0)).unwrap();
    let mut sent = Vec::new();
    for number in 0..60 {
        // Together they are far more than a datagram holds.
        let note = Property::Data("note".into(), Some(format!("{number:0>2000}").into()));
        sent.push(session.client_mut(PLAYERS[0]).send_command(&Edit::Set(CRATE, note)).unwrap());
        session.advance(bot);
    }
    session.set_link(PLAYERS[0], link(100, 20, 20), link(100, 20, 20)).unwrap();
    let told = outcomes(&mut session);
    assert!(told.iter().map(|told| told.0).eq(sent));
    assert!(told.iter().all(|told| matches!(told.1, CommandOutcome::Confirmed(80..))));
    assert_agreed(&session.finish().unwrap());
}

#[test]
fn a_command_outlives_a_sender_who_leaves() {
    for frames in [0, 2] {
        let mut session = under_way(Plan::new(2, 100).link(link(100, 0, 0)));
        session.client_mut(PLAYERS[0]).send_command(&Edit::Remove(CRATE)).unwrap();
        (0..frames).for_each(|_| assert!(session.advance(bot)));
        session.client_mut(PLAYERS[0]).leave();
        outcomes(&mut session);
        assert!(session.host().world().object(CRATE).is_none());
        assert!(session.host().game().avatars.keys().eq(&PLAYERS[1..2]));
    }
}

#[test]
fn too_many_commands_are_refused_and_the_rest_still_arrive() {
    assert!(matches!(
        session(Plan::new(1, 1)).client_mut(PLAYERS[0]).send_command(&Edit::Remove(CRATE)),
        Err(Error::NotRunning)
    ));
    let mut session = under_way(Plan::new(1, 60));
    let mut send = |edit| session.client_mut(PLAYERS[0]).send_command(&edit);
    assert!(matches!(send(Edit::Set(CRATE, Property::Script(Some("x".repeat(300_000))))), Err(Error::TooManyCommands)));
    assert_eq!((0..300).filter(|_| send(Edit::Torque(CRATE, vec3!(0, 1, 0))).is_ok()).count(), 256);
    assert_eq!(outcomes(&mut session).len(), 256);
}

#[test]
fn the_host_learns_what_each_of_its_edits_did() {
    let mut session = under_way(Plan::new(2, 60).link(link(100, 0, 0)));
    let spawn =
        Edit::Spawn(Spawner::AUTHORITY, Box::new(Object::new(Shape::sphere(fx!(1))).named("moon").at(vec3!(0, 99, 0))));
    let ids =
        [spawn, Edit::Remove(CRATE), Edit::Remove(CRATE)].map(|edit| session.host_mut().queue_edit(edit).unwrap());
    session.advance(bot);
    let moon = session.host().world().named("moon").next().unwrap().id();
    let results = session.host_events().iter().filter_map(|event| match event {
        HostEvent::Edited { edit, result, .. } => Some((*edit, result.clone())),
        _ => None,
    });
    assert!(results.eq(ids.into_iter().zip([
        Ok(vec![moon]),
        Ok(vec![]),
        Err(lockjoint_sim::Error::NoSuchObject(CRATE))
    ])));
    assert_agreed(&session.run(bot).unwrap());
}

#[test]
fn an_edit_far_larger_than_a_datagram_reaches_everyone_and_their_replays() {
    let mut session = under_way(Plan::new(3, 200).link(link(100, 20, 15)));
    session.host_mut().queue_edit(Edit::Set(CRATE, Property::Script(Some("-- x\n".repeat(100_000))))).unwrap();
    let (report, files) = recorded(session, Level::Edits);
    assert_agreed(&report);
    assert!(open(&files[2]).verify(|_| {}).unwrap().agrees());
}

#[test]
fn a_script_sees_every_confirmed_state_even_when_several_are_due_and_edits_the_next() {
    let mut rig = Rig::new(1, 100, link(0, 0, 0), 0);
    rig.until_tick(10);
    let mut seen = Vec::new();
    rig.host.handle_time_with(rig.now + 5 * FRAME, |host: &mut lockjoint_netcode::Host<Tally>| {
        seen.push((host.tick(), host.world().len()));
        host.queue_edit(Edit::Spawn(Spawner::AUTHORITY, Box::new(Object::new(Shape::sphere(fx!(1)))))).unwrap();
    });
    assert_eq!(seen, [(11, 0), (12, 1), (13, 2), (14, 3), (15, 4)]);
    rig.finish_together();
}

#[test]
fn one_players_commands_enter_the_log_no_faster_than_everyone_can_download_them() {
    let mut session = under_way(Plan::new(2, 620));
    let note = Edit::Set(CRATE, Property::Data("note".into(), Some("x".repeat(16_000).into())));
    while session.advance(bot) {
        while session.client_mut(PLAYERS[0]).send_command(&note).is_ok() {}
    }
    let report = session.finish().unwrap();
    assert_agreed(&report);
    // 64 KiB a second for 10 s, after a burst of 5 s' worth.
    assert!((900..=1000).contains(&(report.clients[1].statistics.bytes_received >> 10)), "{report:?}");
}

#[test]
fn a_command_edits_a_joint_while_everyone_predicts() {
    let mut session = under_way(Plan::new(2, 100).link(link(200, 0, 0)));
    let hinge = Joint::hinge().anchor(vec3!(0.5, 0, 0)).limits(fx!(0), fx!(90));
    session.client_mut(PLAYERS[0]).send_command(&Edit::SetJoint(CRATE.into(), hinge.into())).unwrap();
    (0..4).for_each(|_| assert!(session.advance(bot)));
    let has_hinge = |session: &Session<Yard>| {
        PLAYERS[..2]
            .iter()
            .map(|&player| session.client(player).world().unwrap().joint(CRATE).is_some())
            .collect::<Vec<_>>()
    };
    assert_eq!(has_hinge(&session), [true, false]);
    outcomes(&mut session);
    assert_eq!(has_hinge(&session), [true, true]);
    assert_agreed(&session.finish().unwrap());
}

#[test]
fn a_session_keeps_its_tick_rate_and_says_so() {
    let slow = Settings::default().tick_rate(30).gravity(Vec3::ZERO);
    let (mut session, file) = (session(Plan::new(1, 60)), Buffer::new());
    session.host_mut().record(Recording::new(file.clone())).unwrap();
    for edit in [Edit::Settings(slow), Edit::Batch(vec![Edit::Batch(vec![Edit::Settings(slow)])])] {
        let refusal = session.host_mut().queue_edit(edit).unwrap_err();
        assert_eq!(refusal.to_string(), "`tick_rate` cannot change during a session");
    }
    session.host_mut().queue_edit(Edit::Settings(Settings::default().sleep(false))).unwrap();

    // The game applies this command, so the change comes from the game's own code.
    let (mut told, mut is_sent) = (Vec::new(), false);
    while session.advance(bot) {
        is_sent = is_sent || session.client_mut(PLAYERS[0]).send_command(&Edit::Settings(slow)).is_ok();
        told.extend(session.host_events().iter().filter_map(|event| match event {
            HostEvent::TickRateKept { tick, .. } => Some(*tick),
            _ => None,
        }));
        told.extend(session.client_events(PLAYERS[0]).iter().filter_map(|event| match event {
            ClientEvent::TickRateKept { tick, .. } => Some(*tick),
            _ => None,
        }));
    }
    assert!(matches!(told[..], [host, client] if host == client), "{told:?}");
    assert_eq!(session.host().world().settings(), slow.tick_rate(60));
    assert_agreed(&session.finish().unwrap());
    assert!(open(&file.bytes()).verify(|_| {}).unwrap().agrees());
}
