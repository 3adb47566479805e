//! Choosing a colour and getting ready.

use lockjoint_netcode::{Client, Error, Member};
use macroquad::prelude::{KeyCode, is_key_pressed};

use crate::rules::{COLOURS, Command, Flail, usual_colour};

/// Whether this machine has yet to enter the match. One who comes late picks a colour while the others play.
pub fn is_open(client: &Client<Flail>) -> bool {
    client.game().is_some_and(|game| match client.player() {
        Some(player) => !game.contestants.contains_key(&player),
        None => game.contestants.is_empty(),
    })
}

pub fn colour(member: &Member) -> u8 {
    match member.choice::<Flail>() {
        Some(Command::Wear(colour)) => colour,
        _ => usual_colour(member.player),
    }
}

/// What this player has asked for. The roster shows it a round trip later.
#[derive(Default)]
pub struct Lobby {
    colour: Option<u8>,
    pub is_ready: bool,
}

impl Lobby {
    pub fn read_keys(&mut self, client: &mut Client<Flail>) -> Result<(), Error> {
        let Some(player) = client.player().filter(|_| is_open(client)) else { return Ok(()) };
        for (key, step) in [(KeyCode::Right, 1), (KeyCode::Left, COLOURS - 1)] {
            if is_key_pressed(key) {
                let colour = self.colour.insert((self.colour.unwrap_or(usual_colour(player)) + step) % COLOURS);
                client.choose(player, &Command::Wear(*colour))?;
            }
        }
        if is_key_pressed(KeyCode::Enter) {
            self.is_ready = !self.is_ready;
            client.set_ready(self.is_ready);
        }
        Ok(())
    }
}
