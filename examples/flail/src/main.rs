//! Flail: roll about, and knock the others off with a weight on a rope.

mod draw;
mod fighter;
mod hud;
mod levels;
mod lobby;
mod rules;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::io;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use lockjoint_netcode::quic::{Invite, Listener, Player};
use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Host, HostEvent, HostSettings};
use macroquad::prelude::{
    Conf, KeyCode, clear_background, is_key_down, is_key_pressed, is_quit_requested, next_frame, prevent_quit,
};

use self::fighter::Keys;
use self::lobby::Lobby;
use self::rules::Flail;

const USAGE: &str = "\
usage: flail host [ADDRESS [PUBLIC_ADDRESS]]   host and play; 0.0.0.0:4000 lets other machines in
       flail host --via KEY                    the same, through the `lockjoint serve` that printed KEY
       flail join INVITE                       play at a host or a relay
       flail watch INVITE                      watch without playing
Add --name NAME to be called that.
An INVITE of - is read from standard input, so that other users cannot see it: flail join - < invite.txt";
const SEATS: u8 = 6;

fn main() -> ExitCode {
    match connect() {
        Ok(player) => {
            let window =
                Conf { window_title: "Flail".into(), window_width: 800, window_height: 500, ..Conf::default() };
            macroquad::Window::from_config(window, play(player));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn connect() -> Result<Player<Flail>, Box<dyn Error>> {
    let mut words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let mut settings = ClientSettings::new().ready(false);
    if let Some(at) = words.iter().position(|word| word == "--name") {
        settings = settings.name(words.get(at + 1).ok_or(USAGE)?);
        words.drain(at..=at + 1);
    }
    let invite = |word: &str| if word == "-" { Invite::read(io::stdin().lock()) } else { word.parse() };
    let (world, game) = Flail::start()?;
    Ok(match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["host", ref addresses @ ..] if addresses.len() <= 2 => {
            let mut listener = match addresses {
                ["--via", key] => Listener::via(&key.parse()?)?,
                _ => Listener::bind(addresses.first().unwrap_or(&"127.0.0.1:0"))?,
            };
            if let [own, public] = addresses
                && *own != "--via"
            {
                listener.advertise(public)?;
            }
            println!("{}", listener.invite());
            let client = Client::new(settings)?;
            Player::hosting(listener, Host::new(world, game, (), HostSettings::new(1).seats(SEATS))?, client)
        }
        // The world is used only by a relay that has no session yet.
        ["join", word] => Player::join(&invite(word)?, Client::with_world(&world, &game, &(), settings)?)?,
        ["watch", word] => Player::join_with(&invite(word)?, Client::new(ClientSettings::new().spectator())?, None)?,
        _ => return Err(USAGE.into()),
    })
}

async fn play(mut player: Player<Flail>) {
    let (started, mut status) = (Instant::now(), String::from("Connecting"));
    let (mut smoother, mut lobby) = (Smoother::new(), Lobby::default());
    prevent_quit();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        let now = started.elapsed();
        let outcome = update(now, &mut player, &mut lobby);
        let client = player.client_mut();
        while let Some(event) = client.poll_event() {
            lobby.is_ready &= event != ClientEvent::NextRound;
            status = hud::describe(client, event).unwrap_or(status);
        }
        status = outcome.map_or_else(|error| error.to_string(), |()| status);

        smoother.update(now, client);
        clear_background(draw::NIGHT);
        if let Some((world, game)) = client.world().zip(client.game()) {
            draw::world(world, game, &smoother);
        }
        hud::draw(client, &status);
        next_frame().await;
    }
    // If this machine hosts, another takes over.
    player.close();
}

fn update(now: Duration, player: &mut Player<Flail>, lobby: &mut Lobby) -> Result<(), Box<dyn Error>> {
    lobby.read_keys(player.client_mut())?;
    player.update(now, |_| keys())?;

    // Any player's machine may come to be the host.
    let Some(host) = player.host_mut() else { return Ok(()) };
    if host.game().is_done(host.tick()) {
        let (world, game) = Flail::start()?;
        match host.next_round(world, game) {
            // It has been asked already, and is comparing the last hashes.
            Err(lockjoint_netcode::Error::NotRunning) => {}
            outcome => outcome?,
        }
    }
    let took_over = std::iter::from_fn(|| host.poll_event()).any(|event| matches!(event, HostEvent::TookOver { .. }));
    if let Some(invite) = player.invite().filter(|_| took_over) {
        println!("{invite}");
    }
    Ok(())
}

fn keys() -> Keys {
    let held = |keys: [KeyCode; 2]| i8::from(keys.into_iter().any(is_key_down));
    Keys {
        x: held([KeyCode::Right, KeyCode::D]) - held([KeyCode::Left, KeyCode::A]),
        z: held([KeyCode::Down, KeyCode::S]) - held([KeyCode::Up, KeyCode::W]),
        wind: is_key_down(KeyCode::Space),
    }
}
