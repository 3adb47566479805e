use std::collections::BTreeSet;

use lockjoint_sim::{Fx, fx};

use crate::bots;
use crate::rules::Rally;

#[test]
fn four_bots_finish_over_a_bad_link_and_meet_every_part_of_the_track() {
    let mut session = bots::race(7200).unwrap();
    let (mut driven_on, mut tilts, mut gate_top) = (BTreeSet::new(), BTreeSet::new(), Fx::ZERO);
    while session.host().game().results.len() < 4 {
        assert!(session.advance(bots::keys), "only {:?} finished", session.host().game().results);
        let (world, game) = (session.host().world(), session.host().game());
        let wheels = game.drivers.values().flat_map(|driver| world.wheels(driver.car));
        driven_on.extend(wheels.filter_map(|wheel| world.object(wheel.ground?)?.name().map(String::from)));
        tilts.insert((world.named("see-saw").next().unwrap().rotation().z * 40).to_int().signum());
        gate_top = gate_top.max(world.object(game.track.gate).unwrap().position().y);
    }
    assert!(["road", "ice", "conveyor", "see-saw"].iter().all(|&name| driven_on.contains(name)), "{driven_on:?}");
    assert!(tilts.contains(&-1) && tilts.contains(&1), "the see-saw did not tip both ways");
    // It rests 1.05 m up, and the winch takes in 3 m.
    assert!((gate_top - fx!(4.05)).abs() < fx!(0.1), "{gate_top}");

    session.host_mut().finish();
    while session.advance(bots::keys) {}
    let report = session.finish().unwrap();
    assert_eq!(report.desyncs, []);
    assert!(report.clients.iter().all(|client| client.hash == report.hash && client.statistics.rollbacks > 100));
}

#[test]
fn the_recorded_lap_still_plays_the_same() {
    lockjoint_replay::assert_replays::<Rally>("replays");
}
