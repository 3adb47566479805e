//! Shove in Rust.
//!
//! ```text
//! shove host PLAYERS REPLAY [PLANT]   prints an invite, waits for that many players with its own, and plays 300 ticks
//! shove join INVITE REPLAY [PLANT]    plays in that session
//! shove vectors                       prints fixed-point sums with their answers
//! ```
//!
//! A player serves once, at tick 100, and ends by printing `hash`, the confirmed world's in 16 hex digits, and `repairs`, their
//! count. At the tick PLANT its rules go wrong. The copies in other languages do as `join` does.

mod rules;
mod vectors;

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use lockjoint_driver::keyed::{self, Values};
use lockjoint_driver::{Driver, Event, Mode, Options, Phase, Record};
use lockjoint_netcode::{GameId, HostSettings};

const TICKS: u64 = 300;

fn main() -> Result<(), Box<dyn Error>> {
    let words = Vec::from_iter(std::env::args().skip(1));
    let mut options = Options::default();
    let (mode, replay, plant) = match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["host", players, replay, ref plant @ ..] => {
            options.host = HostSettings::new(players.parse()?).ticks(TICKS);
            (Mode::Host("127.0.0.1:0".into()), replay, plant.first().copied())
        }
        ["join", invite, replay, ref plant @ ..] => (Mode::Join(invite.into()), replay, plant.first().copied()),
        ["vectors"] => {
            println!("{}", vectors::lines().join("\n"));
            return Ok(());
        }
        _ => return Err("expected `host PLAYERS REPLAY [PLANT]`, `join INVITE REPLAY [PLANT]` or `vectors`".into()),
    };
    options.record = Record::To(replay.into());
    let (world, state) = rules::pitch()?;
    let shove =
        keyed::rules(GameId::new("shove", 1), Arc::new(rules::Shove { plant: plant.map(str::parse).transpose()? }));
    let mut driver = Driver::start(shove, mode, Some(keyed::start(world, &state, &Values::default())), options)?;
    driver.invite().inspect(|invite| println!("{invite}"));
    play(&mut driver)?;

    let hash = driver.confirmed_world().ok_or("the world never arrived")?.hash();
    println!("hash {hash:016x}\nrepairs {}", driver.client().map_or(0, |client| client.statistics().repairs));
    Ok(driver.close()?)
}

fn play(driver: &mut Driver) -> Result<(), Box<dyn Error>> {
    let (mut last, mut has_served) = (Instant::now(), false);
    while driver.phase() != Phase::Ended || driver.host_mut().is_some_and(|host| !host.is_finished()) {
        std::thread::sleep(Duration::from_millis(4));
        let before = std::mem::replace(&mut last, Instant::now());
        driver.update(last - before, |view| [rules::bot(view.player, view.tick)].into());
        while let Some(event) = driver.poll_event() {
            match event {
                Event::Desync(report) => eprintln!("{report}"),
                Event::Ended(Some(error)) => return Err(error.into()),
                _ => {}
            }
        }
        if !has_served && driver.world().is_some_and(|world| world.tick() >= 100) {
            has_served = driver.send_command(None, rules::SERVE.into()).is_ok();
        }
    }
    Ok(())
}
