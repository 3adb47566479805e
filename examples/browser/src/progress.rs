//! Turns a client's events into the one state that the page shows.

use std::time::Duration;

use lockjoint_netcode::web::WebError;
use lockjoint_netcode::{Client, ClientEvent};
use lockjoint_playground::Playground;

/// The client counts as interrupted only after 10 s of silence. A player should be told sooner why the world stands still.
const STALL_TIME: Duration = Duration::from_secs(2);
/// A longer frame counts as this long, since the page itself stood still and has not yet read what came meanwhile.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Progress {
    pub reason: Option<String>,
    pub reconnections: u32,
    pub desyncs: u32,
    stage: Stage,
    is_cut_off: bool,
    confirmed_tick: u64,
    /// How long that has stayed the same.
    stall: Duration,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Connecting,
    Waiting,
    Playing,
    Finished,
}

impl Progress {
    pub fn follow(&mut self, elapsed: Duration, client: &mut Client<Playground>, outcome: Result<(), WebError>) {
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Connected | ClientEvent::NextRound => self.stage = Stage::Waiting,
                ClientEvent::Started => self.stage = Stage::Playing,
                ClientEvent::Finished => self.stage = Stage::Finished,
                ClientEvent::Reconnected => self.reconnections += 1,
                ClientEvent::Desync(_) | ClientEvent::Contested(_) => self.desyncs += 1,
                ClientEvent::Disconnected(reason) => self.reason = Some(reason.to_string()),
                _ => {}
            }
        }
        // The connection knows more than the client of why it ended.
        if let Err(error) = outcome {
            self.reason = Some(error.to_string());
        }
        let tick = client.confirmed_world().map_or(0, |world| world.tick());
        let is_stalled = std::mem::replace(&mut self.confirmed_tick, tick) == tick && self.stage == Stage::Playing;
        self.stall = if is_stalled { self.stall + elapsed.min(LONGEST_FRAME) } else { Duration::ZERO };
        self.is_cut_off = client.is_interrupted() || self.stall > STALL_TIME;
    }

    pub fn state(&self) -> &'static str {
        match self.stage {
            Stage::Finished => "finished",
            Stage::Connecting if self.reason.is_some() => "refused",
            Stage::Connecting => "connecting",
            _ if self.reason.is_some() => "lost",
            _ if self.is_cut_off => "reconnecting",
            Stage::Waiting => "waiting",
            Stage::Playing => "playing",
        }
    }
}
