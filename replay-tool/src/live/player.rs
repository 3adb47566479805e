//! A client of the playground, and the bot or person who steers it.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use lockjoint_netcode::{Client, ClientEvent, ClientSettings, Reason, View};
use lockjoint_playground::{Bots, Controls, Playground};

use super::{Live, who};
use crate::console::Console;
use crate::stage;

pub struct Player {
    pub client: Client<Playground>,
    bot: Option<Bots>,
    pub desyncs: u64,
    /// Why the connection ended, if the session had not.
    pub parted: Option<Reason>,
}

impl Player {
    pub fn settings() -> ClientSettings {
        ClientSettings::new().simd(stage::simd_allowed())
    }

    pub fn new(client: Client<Playground>, is_bot: bool) -> Self {
        let bot = is_bot.then(|| Bots::new(RandomState::new().hash_one(())));
        Self { client, bot, desyncs: 0, parted: None }
    }

    /// The client, and where its inputs come from in this frame.
    pub fn steered<'a>(
        &'a mut self,
        live: &'a mut Live,
    ) -> (&'a mut Client<Playground>, impl FnMut(&View<'_, Playground>) -> Controls) {
        let (bot, terminal) = (&mut self.bot, &mut live.terminal);
        (&mut self.client, move |view: &View<'_, Playground>| match (&mut *bot, &mut *terminal) {
            (Some(bot), _) => bot.controls(view),
            (None, Some(terminal)) => terminal.controls(),
            (None, None) => Controls::default(),
        })
    }

    /// Takes the client's events, and gives those that a person should hear of.
    pub fn news(&mut self) -> Vec<String> {
        let mut news = Vec::new();
        while let Some(event) = self.client.poll_event() {
            news.push(match event {
                ClientEvent::Connected => format!("joined as {}", who(self.client.players())),
                ClientEvent::Started => "started".into(),
                ClientEvent::Interrupted => "the host is out of reach; trying again".into(),
                ClientEvent::Reconnected => "reconnected".into(),
                ClientEvent::Contested(desync) => {
                    self.desyncs += 1;
                    format!("desync: {desync}; this machine's state is kept")
                }
                ClientEvent::Desync(desync) => {
                    self.desyncs += 1;
                    format!("desync: {desync}")
                }
                ClientEvent::Repaired(repair) => repair.to_string(),
                ClientEvent::RecordingFailed => "recording has stopped".into(),
                ClientEvent::Disconnected(reason) => {
                    self.parted = Some(reason);
                    continue;
                }
                _ => continue,
            });
        }
        news
    }

    pub fn draw(&self, now: Duration, live: &mut Live, console: &mut Console) {
        if let Some(terminal) = &mut live.terminal {
            terminal.draw(now, &self.client, self.bot.is_none() && !self.client.players().is_empty(), console);
        }
    }
}
