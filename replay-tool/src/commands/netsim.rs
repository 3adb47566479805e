//! `lockjoint netsim`: a whole rollback session on a simulated clock and link.

use std::ops::{Range, RangeInclusive};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Duration;

use lockjoint_netcode::MAX_PLAYERS;
use lockjoint_netcode::simulated::Report;
use lockjoint_sim::ObjectId;
use lockjoint_sim::scene::Scene;

use crate::bot_match::{Fault, HOPELESS_LINK, Match, Setup};
use crate::console::{Console, Progress, printable, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::report::{count, session};

const MAX_DELAY_MS: f64 = 10_000.0;

#[derive(clap::Args)]
pub struct Args {
    /// The scene file. Each player's avatar is added to it
    scene: PathBuf,
    /// How many ticks to play
    #[arg(long, value_name = "N", value_parser = super::ticks_from(1))]
    ticks: u64,
    /// How many bots play. They count from 0
    #[arg(long, value_name = "P", value_parser = clap::value_parser!(u8).range(1..=MAX_PLAYERS as i64))]
    players: u8,
    /// The folder for the replays, player-0.ljr and on
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The round trip between each player and the host
    #[arg(long, value_name = "MS", default_value = "0", value_parser = milliseconds)]
    rtt: Duration,
    /// How much a packet's delay varies
    #[arg(long, value_name = "MS", default_value = "0", value_parser = milliseconds)]
    jitter: Duration,
    /// The share of packets lost, each way
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = percent)]
    loss: f64,
    /// Seeds the link and the bots
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// On player P's machine only, at tick T, add one least bit to the velocity.x of an object, by name or id
    #[arg(long, value_name = "P@T:OBJECT", value_parser = fault)]
    fault: Option<(u8, u64, String)>,
    /// Player P arrives late, and starts to connect at tick T. Can be given for several players
    #[arg(long, value_name = "P@T", value_parser = join)]
    join: Vec<(u8, u64)>,
    /// Player P's link carries nothing from tick T1 until tick T2. Can be given several times
    #[arg(long, value_name = "P@T1-T2", value_parser = outage)]
    outage: Vec<(u8, Range<u64>)>,
}

fn number(text: &str, unit: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    let parsed = text.trim_end_matches(unit).trim().parse().ok().filter(|number| range.contains(number));
    parsed.ok_or_else(|| format!("give a number from {} to {} {unit}", range.start(), range.end()))
}

fn milliseconds(text: &str) -> Result<Duration, String> {
    number(text, "ms", 0.0..=MAX_DELAY_MS).map(|ms| Duration::from_micros((ms * 1000.0).round() as u64))
}

fn percent(text: &str) -> Result<f64, String> {
    number(text, "%", 0.0..=100.0)
}

fn fault(text: &str) -> Result<(u8, u64, String), &'static str> {
    let parts = || {
        let (player, rest) = text.split_once('@')?;
        let (tick, object) = rest.split_once(':')?;
        Some((player.parse().ok()?, tick.parse().ok()?, object.into()))
    };
    parts().ok_or("write the player, the tick and the object, as in 2@217:lamp")
}

fn join(text: &str) -> Result<(u8, u64), &'static str> {
    let parts = text.split_once('@').and_then(|(player, tick)| Some((player.parse().ok()?, tick.parse().ok()?)));
    parts.ok_or("write the player and the tick, as in 3@400")
}

fn outage(text: &str) -> Result<(u8, Range<u64>), &'static str> {
    let parts = text.split_once('-').and_then(|(start, end)| Some((join(start).ok()?, end.parse().ok()?)));
    match parts {
        Some(((player, start), end)) if start < end => Ok((player, start..end)),
        Some(_) => Err("the outage must end after it starts"),
        None => Err("write the player and two ticks, as in 2@200-1400"),
    }
}

impl Args {
    fn check_player(&self, flag: &str, player: u8) -> Result<()> {
        if player >= self.players {
            return Err(Failure::new(format!(
                "{flag} names player {player}, but the last player is {}",
                self.players - 1
            )));
        }
        Ok(())
    }

    fn check_tick(&self, flag: &str, tick: u64) -> Result<()> {
        if tick >= self.ticks {
            return Err(Failure::new(format!(
                "{flag} names tick {tick}, but the last step is from tick {}",
                self.ticks - 1
            )));
        }
        Ok(())
    }

    fn check_mishaps(&self) -> Result<()> {
        for (at, &(player, tick)) in self.join.iter().enumerate() {
            self.check_player("--join", player)?;
            self.check_tick("--join", tick)?;
            if self.join[..at].iter().any(|&(earlier, _)| earlier == player) {
                return Err(Failure::new(format!("--join names player {player} twice")));
            }
        }
        for &(player, Range { end, .. }) in &self.outage {
            self.check_player("--outage", player)?;
            if end > self.ticks {
                return Err(Failure::new(format!("--outage ends at tick {end}, after the session's {}", self.ticks)));
            }
        }
        Ok(())
    }
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let scene = files::scene(&args.scene)?;
    let Args { players, ticks, rtt: round_trip, jitter, loss: loss_percent, seed, .. } = *args;
    let fault = args.fault.as_ref().map(|wanted| resolve(wanted, args, &scene)).transpose()?;
    args.check_mishaps()?;
    let (joins, outages) = (args.join.clone(), args.outage.clone());
    let setup = Setup { players, ticks, round_trip, jitter, loss_percent, seed, fault, joins, outages };
    let mut is_stopping = stop_signal()?;
    let mut game = Match::new(&scene, &files::name(&args.scene), &setup, &args.out)?;
    let played = catch_unwind(AssertUnwindSafe(|| {
        let mut progress = Progress::new("playing", ticks);
        std::iter::from_fn(|| game.advance()).inspect(|&tick| progress.reach(tick)).find(|_| is_stopping())
    }));
    // However play ended, the replays are finished and put in place.
    let finished = game.finish();
    let (stopped_at, report) = (played.unwrap_or_else(|panic| resume_unwind(panic)), finished?);
    if let Some(tick) = stopped_at {
        let kept = format_args!("the replays up to there are in {}", args.out.display());
        return Err(Failure::new(format_args!("stopped at tick {tick} of {ticks}")).help(kept));
    }
    console.result(|| session::json(&report), || session::text(&report, scene.world().settings().tick_rate));
    console.say(format_args!("wrote {} in {}", count(players.into(), "replay"), printable(args.out.display())));
    let leftover = Match::replay_path(&args.out, players);
    if leftover.exists() {
        warn(format_args!("{} is left from an earlier session", leftover.display()));
    }
    outcome(&report, &setup)
}

/// Gives a way to ask whether Ctrl-C or the like has come.
#[cfg(feature = "quic")]
fn stop_signal() -> Result<impl FnMut() -> bool> {
    crate::live::Signals::catch().map(|mut signals| move || signals.has_come())
}

/// This build catches no signals.
#[cfg(not(feature = "quic"))]
fn stop_signal() -> Result<impl FnMut() -> bool> {
    Ok(|| false)
}

/// A session that did not do what was asked must not pass for one that agreed.
fn outcome(report: &Report, setup: &Setup) -> Result<Exit> {
    let finished = report.clients.iter().filter(|client| client.tick == report.tick);
    if !report.desyncs.is_empty() || finished.clone().any(|client| client.hash != report.hash) {
        return Ok(Exit::Diverged);
    }
    if let Some(client) = report.clients.iter().find(|client| client.tick < setup.ticks) {
        let reason = client.disconnected.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
        let stopped = format!("player {} got no further than tick {}{reason}", client.player.index(), client.tick);
        return Err(Failure::new(stopped).help(HOPELESS_LINK));
    }
    if setup.fault.is_some() && !report.clients.iter().any(|client| client.fault_planted) {
        return Err(Failure::new(
            "the fault could not be planted: its object was gone or at the speed limit, or its player was away",
        ));
    }
    Ok(Exit::Agreed)
}

/// Finds the object among those that the scene has at the fault's tick.
fn resolve(&(player, tick, ref object): &(u8, u64, String), args: &Args, scene: &Scene) -> Result<Fault> {
    args.check_player("--fault", player)?;
    args.check_tick("--fault", tick)?;
    let mut world = scene.world();
    for event in scene.events().iter().take_while(|event| event.tick() < tick) {
        // Reading the scene has tried each of these already.
        let _ = world.apply(event.edit());
    }
    let by_id = object.parse().ok().map(ObjectId::new).filter(|&id| world.object(id).is_some());
    match (&world.named(object).map(|each| each.id()).collect::<Vec<_>>()[..], by_id) {
        (&[object], _) | (&[], Some(object)) => Ok(Fault { player, tick, object }),
        ([], None) => Err(Failure::new(format!("--fault: the scene has no object `{object}` at tick {tick}"))),
        _ => Err(Failure::new(format!("--fault: several objects are named `{object}`")).help("give an id")),
    }
}
