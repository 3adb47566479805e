//! Flail: roll about a tilting deck, and knock the others off it with a weight on a rope.

mod draw;
mod rules;

use std::error::Error;
use std::io;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use lockjoint_netcode::quic::{Connection, Invite, Listener};
use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::{Client, ClientEvent, ClientSettings, EventStatus, Host, HostSettings};
use macroquad::prelude::{Conf, KeyCode, is_key_down, is_key_pressed, is_quit_requested, next_frame, prevent_quit};

use self::rules::{Flail, Keys, News, arena};

const USAGE: &str = "\
usage: flail host [ADDRESS [PUBLIC_ADDRESS]]   host and play; 0.0.0.0:4000 lets other machines in
       flail join INVITE                       play at a host or a relay
       flail watch INVITE                      watch without playing
An INVITE of - is read from standard input, so that other users cannot see it: flail join - < invite.txt";
const HELP: &str = "Arrows or WASD roll. Space winds the rope in. Esc leaves.";
const SEATS: u8 = 6;

/// How this machine's client reaches its host.
enum Network {
    Hosting(Box<(Listener, Host<Flail>)>),
    Joined(Box<Connection>),
}

fn main() -> ExitCode {
    match connect() {
        Ok((network, client)) => {
            let window =
                Conf { window_title: "Flail".into(), window_width: 800, window_height: 500, ..Conf::default() };
            macroquad::Window::from_config(window, play(network, client));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn connect() -> Result<(Network, Client<Flail>), Box<dyn Error>> {
    let words: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let settings = ClientSettings::new();
    let joined = |word: &str| {
        let invite = if word == "-" { Invite::read(io::stdin().lock()) } else { word.parse() };
        Connection::open(&invite?).map(|connection| Network::Joined(connection.into()))
    };
    Ok(match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["host", ref addresses @ ..] if addresses.len() <= 2 => {
            let listener = Listener::bind(addresses.first().unwrap_or(&"127.0.0.1:0"))?;
            match addresses.get(1) {
                Some(public) => println!("{}", listener.invite().with_address(public)?),
                None => println!("{}", listener.invite()),
            }
            let host = Host::new(arena()?, Flail::default(), (), HostSettings::new(1).seats(SEATS))?;
            (Network::Hosting((listener, host).into()), Client::new(settings)?)
        }
        // The world is used only by a relay that has no session yet.
        ["join", invite] => (joined(invite)?, Client::with_world(&arena()?, &Flail::default(), &(), settings)?),
        ["watch", invite] => (joined(invite)?, Client::new(settings.spectator())?),
        _ => return Err(USAGE.into()),
    })
}

async fn play(mut network: Network, mut client: Client<Flail>) {
    let (started, mut smoother, mut status) = (Instant::now(), Smoother::new(), String::from("Connecting"));
    prevent_quit();
    while !is_quit_requested() && !is_key_pressed(KeyCode::Escape) {
        let now = started.elapsed();
        let outcome = network.update(now, &mut client, keys());
        while let Some(event) = client.poll_event() {
            status = describe(event).unwrap_or(status);
        }
        status = outcome.map_or_else(|error| error.to_string(), |()| status);
        smoother.update(now, &client);
        draw::frame(&client, &smoother, &status);
        next_frame().await;
    }
    network.close(started.elapsed(), &mut client);
}

impl Network {
    fn update(&mut self, now: Duration, client: &mut Client<Flail>, keys: Keys) -> Result<(), Box<dyn Error>> {
        match self {
            Self::Joined(connection) => connection.update(now, client, |_| keys)?,
            Self::Hosting(hosting) => {
                let (listener, host) = &mut **hosting;
                client.handle_time(now, |_| keys);
                host.exchange(now, client);
                listener.update(now, host);
                // This game has no use for the host's events, but they would pile up.
                while host.poll_event().is_some() {}
            }
        }
        Ok(())
    }

    fn close(self, now: Duration, client: &mut Client<Flail>) {
        match self {
            Self::Joined(connection) => connection.close(client),
            Self::Hosting(hosting) => {
                let (listener, mut host) = *hosting;
                client.leave();
                host.exchange(now, client);
                listener.close(&mut host);
            }
        }
    }
}

fn keys() -> Keys {
    let held = |keys: [KeyCode; 2]| i8::from(keys.into_iter().any(is_key_down));
    Keys {
        x: held([KeyCode::Right, KeyCode::D]) - held([KeyCode::Left, KeyCode::A]),
        z: held([KeyCode::Down, KeyCode::S]) - held([KeyCode::Up, KeyCode::W]),
        wind: is_key_down(KeyCode::Space),
    }
}

fn describe(event: ClientEvent<News>) -> Option<String> {
    let name = |player| draw::team(player).0;
    Some(match event {
        ClientEvent::Connected => "Waiting for players".into(),
        ClientEvent::Started | ClientEvent::Reconnected => HELP.into(),
        ClientEvent::Interrupted => "Reconnecting".into(),
        // Words on the screen can wait until they are certain. A sound would play on `is_new`.
        ClientEvent::Game(news) if news.status == EventStatus::Confirmed => match news.event {
            News::Fell { player, by: Some(by) } => format!("{} knocked {} off", name(by), name(player)),
            News::Fell { player, by: None } => format!("{} fell off", name(player)),
        },
        ClientEvent::Finished => "The host has ended the game".into(),
        ClientEvent::Disconnected(reason) => format!("Disconnected: {reason}"),
        _ => return None,
    })
}
