//! What `host` and `join` share: real time, signals, a player, a recording, and the terminal.

mod player;
mod tape;
mod terminal;

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use lockjoint_netcode::PlayerId;
pub use player::Player;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
pub use tape::{Recorded, Tape};

use self::terminal::Terminal;
use crate::console::{Console, complain, printable};
use crate::failure::{Failure, Result};

/// Half a tick at the highest rate.
const FRAME: Duration = Duration::from_millis(2);

/// The frames of a command that runs in real time.
pub struct Live {
    started: Instant,
    stop: Arc<AtomicBool>,
    terminal: Option<Terminal>,
}

impl Live {
    /// From here on Ctrl-C asks for an orderly end, and a second one ends the process.
    pub fn start() -> Result<Self> {
        let stop = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, stop.clone())
                .and_then(|_| flag::register(signal, stop.clone()))
                .map_err(|error| Failure::new(format_args!("cannot catch Ctrl-C: {error}")))?;
        }
        Ok(Self { started: Instant::now(), stop, terminal: None })
    }

    /// Shows the game and takes keys, if a person is at a terminal. Says whether one is.
    pub fn open_terminal(&mut self, console: &Console) -> bool {
        self.terminal = Terminal::open(console);
        self.terminal.is_some()
    }

    /// Gives the terminal back.
    pub fn close_terminal(&mut self) {
        self.terminal = None;
    }

    /// Waits for the next frame, and gives its time.
    pub fn next_frame(&mut self) -> Duration {
        thread::sleep(FRAME);
        if self.terminal.as_mut().is_some_and(|terminal| !terminal.read_keys()) {
            self.stop.store(true, Ordering::Relaxed);
        }
        self.started.elapsed()
    }

    pub fn is_stopping(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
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
