//! Four drivers that race each other over a bad link, with no window and no sockets.

use std::error::Error;
use std::time::Duration;

use lockjoint_netcode::View;
use lockjoint_netcode::simulated::{Conditions, Plan, Session};
use lockjoint_sim::{Vec3, fx};

use crate::car::Keys;
use crate::rules::{Rally, SEATS};

/// A bot that has passed no corner for this many ticks asks to be rescued.
const PATIENCE: u64 = 660;

pub fn race(ticks: u64) -> Result<Session<Rally>, Box<dyn Error>> {
    let (world, game) = Rally::start()?;
    let link = Conditions::new().round_trip(Duration::from_millis(150)).loss_percent(5.0);
    Ok(Session::new(world, game, (), Plan::new(SEATS, ticks).link(link))?)
}

/// Keeps to its own lane, and slows for the corners.
pub fn keys(view: &View<'_, Rally>) -> Keys {
    let Some(driver) = view.game.drivers.get(&view.player) else { return Keys::default() };
    let Some(car) = view.world.object(driver.car) else { return Keys::default() };
    let track = &view.game.track;
    let lane = track.grid(view.world, driver.passed, view.player.index());
    let (along, speed) = (lane.rotation.rotate(Vec3::Z), car.velocity().length());
    let aim = lane.position + along * ((car.position() - lane.position).dot(along) + fx!(8));
    let way = car.rotation().unrotate(aim - car.position());
    let to_go = (track.corner(view.world, driver.passed) - car.position()).dot(along);
    let wanted = if to_go < fx!(26) || way.x.abs() > fx!(3) { fx!(7) } else { fx!(13) };
    Keys {
        throttle: i8::from(speed < wanted) - i8::from(speed > wanted + fx!(1.5)),
        left: i8::from(way.x > fx!(0.5)) - i8::from(way.x < fx!(-0.5)),
        rescue: view.tick > driver.since + PATIENCE,
    }
}
