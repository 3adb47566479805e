//! What `host`, `join` and `serve` share: real time, signals, a player, a recording, and the terminal.

mod player;
pub mod secrets;
mod signals;
mod tape;
mod terminal;

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::thread;
use std::time::{Duration, Instant};

use lockjoint_netcode::PlayerId;
pub use player::Player;
pub use signals::Signals;
pub use tape::{Recorded, Tape};

use self::terminal::Terminal;
use crate::console::{Console, complain, printable};
use crate::failure::Result;

/// Half a tick at the highest rate.
const FRAME: Duration = Duration::from_millis(2);

/// The frames of a command that runs in real time.
pub struct Live {
    started: Instant,
    signals: Signals,
    is_stopping: bool,
    terminal: Option<Terminal>,
}

impl Live {
    /// From here on a signal asks for an orderly end.
    pub fn start() -> Result<Self> {
        Ok(Self { started: Instant::now(), signals: Signals::catch()?, is_stopping: false, terminal: None })
    }

    /// Shows the game and takes keys, if a person is at a terminal. Says whether one is. Keys come from the terminal
    /// itself if standard input `is_spent` on something else.
    pub fn open_terminal(&mut self, console: &Console, is_spent: bool) -> bool {
        self.terminal = (is_spent || io::stdin().is_terminal()).then(|| Terminal::open(console)).flatten();
        self.terminal.is_some()
    }

    /// Gives the terminal back.
    pub fn close_terminal(&mut self) {
        self.terminal = None;
    }

    /// Waits for the next frame, and gives its time.
    pub fn next_frame(&mut self) -> Duration {
        thread::sleep(FRAME);
        self.is_stopping |= self.signals.has_come() || self.terminal.as_mut().is_some_and(|it| !it.read_keys());
        self.started.elapsed()
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    /// Tells of something that happened in the session.
    pub fn note(&mut self, text: impl Display) {
        match &mut self.terminal {
            Some(terminal) => terminal.note(printable(text)),
            None => complain(&printable(text)),
        }
    }
}

/// "player 2", "players 2, 3" or "a spectator".
pub fn who(players: &[PlayerId]) -> String {
    let numbers = Vec::from_iter(players.iter().map(PlayerId::to_string)).join(", ");
    match players.len() {
        0 => "a spectator".into(),
        1 => format!("player {numbers}"),
        _ => format!("players {numbers}"),
    }
}
