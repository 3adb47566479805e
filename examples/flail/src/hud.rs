//! The words on the screen: the lobby, the scores and the news.

use lockjoint_netcode::{Client, ClientEvent, EventStatus, Member, PlayerId};
use macroquad::prelude::*;

use crate::draw::{NIGHT, paint};
use crate::lobby;
use crate::rules::{Flail, News, POINTS_TO_WIN, Phase, ROUNDS};

const LOBBY_HELP: &str = "Left and Right pick a colour. Enter says that you are ready.";
const PLAY_HELP: &str = "Arrows or WASD roll. Space winds the rope in. Esc leaves.";

/// Names are no part of the game's state, so they come from the lobby.
fn name(client: &Client<Flail>, player: PlayerId) -> String {
    let member = client.lobby().iter().find(|member| member.player == player && !member.name.is_empty());
    member.map_or_else(|| format!("Player {}", player.index() + 1), |member| member.name.clone())
}

fn you(client: &Client<Flail>, player: PlayerId) -> &'static str {
    if client.player() == Some(player) { " (you)" } else { "" }
}

fn centred(text: &str, y: f32, size: u16, colour: Color) {
    draw_text(text, (screen_width() - measure_text(text, None, size, 1.0).width) / 2.0, y, size.into(), colour);
}

pub fn draw(client: &Client<Flail>, status: &str) {
    match client.world().zip(client.game()) {
        Some(_) if lobby::is_open(client) => members(client),
        Some((world, game)) => scores(client, game, world.tick()),
        None => {}
    }
    draw_text(status, 16.0, screen_height() - 16.0, 24.0, LIGHTGRAY);
}

fn members(client: &Client<Flail>) {
    draw_rectangle(0.0, 0.0, screen_width(), screen_height(), Color { a: 0.75, ..NIGHT });
    centred("Flail", 90.0, 64, WHITE);
    for (row, member @ &Member { player, .. }) in client.lobby().iter().enumerate() {
        let (colour_name, colour) = paint(lobby::colour(member));
        let state = match member {
            Member { is_present: false, .. } => "away",
            Member { is_ready: true, .. } => "ready",
            _ => "not ready",
        };
        let (x, y) = (screen_width() / 2.0, 160.0 + 40.0 * row as f32);
        draw_text(format!("{:.16}{}", name(client, player), you(client, player)), x - 300.0, y, 32.0, colour);
        draw_text(colour_name, x + 40.0, y, 32.0, colour);
        draw_text(state, x + 170.0, y, 32.0, if member.is_ready { WHITE } else { GRAY });
    }
    if client.player().is_some() {
        centred(LOBBY_HELP, screen_height() - 60.0, 24, LIGHTGRAY);
    }
}

fn scores(client: &Client<Flail>, game: &Flail, tick: u64) {
    for (row, (&player, each)) in game.contestants.iter().enumerate() {
        let (name, you, stars) = (name(client, player), you(client, player), "*".repeat(each.rounds_won as usize));
        let line = format!("{name:.16}{you} {}/{POINTS_TO_WIN} {stars}", each.points);
        draw_text(line, 16.0, 30.0 + 26.0 * row as f32, 28.0, paint(each.colour).1);
    }
    let (winner, contest) = match game.phase {
        Phase::Fighting { until } => {
            let clock = format!("Round {}/{ROUNDS}  {:2} s", game.round + 1, until.saturating_sub(tick).div_ceil(60));
            draw_text(clock, screen_width() - 210.0, 30.0, 28.0, LIGHTGRAY);
            return;
        }
        Phase::RoundOver { winner } => (winner, "round"),
        Phase::MatchOver { winner, .. } => (winner, "match"),
    };
    match winner.and_then(|player| Some((name(client, player), game.contestants.get(&player)?.colour))) {
        Some((name, colour)) => centred(&format!("{name:.16} wins the {contest}"), 130.0, 48, paint(colour).1),
        None => centred(&format!("The {contest} is drawn"), 130.0, 48, WHITE),
    }
}

/// The status line that an event calls for, if any.
pub fn describe(client: &Client<Flail>, event: ClientEvent<News>) -> Option<String> {
    let name = |player| name(client, player);
    Some(match event {
        ClientEvent::Connected | ClientEvent::NextRound => "The match starts when everyone is ready".into(),
        ClientEvent::Started => PLAY_HELP.into(),
        ClientEvent::Interrupted => "Reconnecting".into(),
        ClientEvent::Redirected(_) => "Looking for the next host".into(),
        ClientEvent::Reconnected => "Connected again".into(),
        // Words on the screen can wait until they are certain. A sound would play on `is_new`.
        ClientEvent::Game(news) if news.status == EventStatus::Confirmed => match news.event {
            News::Fell { player, by: Some(by) } => format!("{} knocked {} off", name(by), name(player)),
            News::Fell { player, by: None } => format!("{} fell off", name(player)),
            News::RoundBegan(round) => format!("Round {}", round + 1),
        },
        ClientEvent::Finished => "The host has ended the game".into(),
        ClientEvent::Disconnected(reason) => format!("Disconnected: {reason}"),
        _ => return None,
    })
}
