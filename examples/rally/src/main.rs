//! Rally: two laps over ice, a conveyor, a see-saw and a gate.

mod bots;
mod car;
mod draw;
mod rules;
#[cfg(test)]
mod tests;
mod track;

use std::error::Error;
use std::fs::File;
use std::io;
use std::process::ExitCode;
use std::time::Instant;

use lockjoint_netcode::quic::{Invite, Listener, Player};
use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::replay::Recording;
use lockjoint_netcode::{Client, ClientSettings, Host, HostSettings, PlayerId};
use macroquad::prelude::{
    BLACK, Conf, KeyCode, WHITE, clear_background, draw_text, is_key_down, is_key_pressed, is_quit_requested,
    next_frame, prevent_quit, screen_height,
};

use self::car::Keys;
use self::rules::{Rally, SEATS};

const USAGE: &str = "\
usage: rally host [ADDRESS]   host and drive; 0.0.0.0:4000 lets other machines in
       rally join INVITE      drive at a host or a relay; - reads the invite from standard input
       rally bots FILE        record a lap between four bots over a bad link
       rally replays ...      verify, view, diff or accept replays, with the game's rules";
/// Long enough for a lap.
const RECORDED_TICKS: u64 = 1800;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == "replays") {
        return lockjoint_replay::run_game::<Rally>(
            std::env::args_os().enumerate().filter(|(at, _)| *at != 1).map(|(_, word)| word),
        );
    }
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let words = Vec::from_iter(std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()));
    let (world, game) = Rally::start()?;
    let player = match Vec::from_iter(words.iter().map(String::as_str))[..] {
        ["host", ref address @ ..] if address.len() <= 1 => {
            let listener = Listener::bind(address.first().unwrap_or(&"127.0.0.1:0"))?;
            println!("{}", listener.invite());
            let host = Host::new(world, game, (), HostSettings::new(1).seats(SEATS))?;
            Player::hosting(listener, host, Client::new(ClientSettings::new())?)
        }
        ["join", word] => {
            let invite = if word == "-" { Invite::read(io::stdin().lock()) } else { word.parse() };
            Player::join(&invite?, Client::with_world(&world, &game, &(), ClientSettings::new())?)?
        }
        ["bots", path] => {
            let mut session = bots::race(RECORDED_TICKS)?;
            session.record(PlayerId::new(0), Recording::new(File::create(path)?))?;
            return Ok(session.run(bots::keys).map(drop)?);
        }
        _ => return Err(USAGE.into()),
    };
    macroquad::Window::from_config(Conf { window_title: "Rally".into(), ..Conf::default() }, play(player));
    Ok(())
}

async fn play(mut player: Player<Rally>) {
    let (started, mut smoother, mut status) = (Instant::now(), Smoother::new(), String::new());
    prevent_quit();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        let now = started.elapsed();
        if let Err(error) = player.update(now, |_| keys()) {
            status = error.to_string();
        }
        let client = player.client_mut();
        while let Some(event) = client.poll_event() {
            if let lockjoint_netcode::ClientEvent::Disconnected(reason) = event {
                status = reason.to_string();
            }
        }
        smoother.update(now, client);
        clear_background(BLACK);
        if let Some((world, game)) = client.world().zip(client.game()) {
            draw::race(world, game, &smoother, client.player());
        }
        draw_text(&status, 12.0, screen_height() - 12.0, 24.0, WHITE);
        next_frame().await;
    }
    player.close();
}

fn keys() -> Keys {
    let held = |keys: [KeyCode; 2]| i8::from(keys.into_iter().any(is_key_down));
    Keys {
        throttle: held([KeyCode::Up, KeyCode::W]) - held([KeyCode::Down, KeyCode::S]),
        left: held([KeyCode::Left, KeyCode::A]) - held([KeyCode::Right, KeyCode::D]),
        rescue: is_key_down(KeyCode::R),
    }
}
