//! What a plan can do to a simulated session.

use lockjoint_netcode::simulated::{Plan, Session};
use lockjoint_netcode::{Error, Reason};

use crate::games::{PLAYERS, link, noise};
use crate::shaky::Shaky;

fn shaky(plan: Plan) -> Result<Session<Shaky>, Error> {
    Session::new(Shaky::world(60), Shaky::default(), (), plan)
}

#[test]
fn players_leave_and_their_seats_are_refilled() {
    let plan =
        Plan::new(3, 600).link(link(100, 10, 5)).leave(PLAYERS[1], 100).refill(PLAYERS[1], 100).leave(PLAYERS[2], 400);
    let (mut session, mut present) = (shaky(plan).unwrap(), Vec::new());
    while session.advance(noise) {
        present.push(Vec::from_iter(session.host().game().present.iter().map(|player| player.index())));
    }
    present.dedup();
    assert_eq!(present, [&[][..], &[0, 1, 2], &[0, 2], &[0, 1, 2], &[0, 1]]);
    let report = session.finish().unwrap();
    assert!(report.clients[..2].iter().all(|client| (client.hash, &client.disconnected) == (report.hash, &None)));
    assert_eq!(report.clients[2].disconnected, Some(Reason::Left));
}

#[test]
fn each_machine_draws_at_its_own_rate() {
    let plan = Plan::new(3, 600).link(link(80, 0, 0)).frame_rate(PLAYERS[0], 20).frame_rate(PLAYERS[1], 144);
    let (mut session, mut steps) = (shaky(plan).unwrap(), Vec::new());
    while session.advance(noise) {
        steps.extend(
            session.client(PLAYERS[0]).world().map(|world| world.tick()).filter(|tick| (200..500).contains(tick)),
        );
    }
    steps.dedup();
    assert!((99..=101).contains(&steps.len()), "300 ticks should take 100 frames: {steps:?}");
    let report = session.finish().unwrap();
    crate::games::assert_agreed(&report);
    assert_eq!(report.clients[1].statistics.late_inputs, 0);
}

#[test]
fn a_plan_that_cannot_happen_is_refused() {
    let plan = || Plan::new(2, 100);
    for wrong in [
        plan().refill(PLAYERS[0], 10),
        plan().leave(PLAYERS[0], 10).leave(PLAYERS[0], 20),
        plan().leave(PLAYERS[0], 100),
        plan().join(PLAYERS[0], 50).leave(PLAYERS[0], 10),
        plan().leave(PLAYERS[2], 10),
        plan().frame_rate(PLAYERS[0], 0),
    ] {
        assert!(matches!(shaky(wrong), Err(Error::Invalid(_))));
    }
}
