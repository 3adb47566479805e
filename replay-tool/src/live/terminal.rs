//! Playing in a terminal: the map from above, and keys. A terminal does not say when a key goes up, so a direction
//! holds until the next.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Duration;

use ::console::truncate_str;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use lockjoint_netcode::Client;
use lockjoint_playground::{Controls, Playground};

use super::who;
use crate::commands::demo::map;
use crate::console::{Console, complain};

/// In rows and columns.
const SIZE: (u16, u16) = (20, 80);
const PICTURE_TIME: Duration = Duration::from_millis(50);
const KEYS: [&str; 3] = ["arrows or WASD walk   x stops", "space jumps   f shoves", "g grabs, and lets go"];
const NOTES_SHOWN: usize = 6;

pub struct Terminal {
    events: Receiver<Option<Event>>,
    /// Set once a picture could not be written.
    has_gone: bool,
    controls: Controls,
    notes: Vec<String>,
    drawn_lines: usize,
    drawn_at: Duration,
}

impl Terminal {
    pub fn open(console: &Console) -> Option<Self> {
        let is_open = console.can_redraw(SIZE) && enable_raw_mode().is_ok();
        is_open.then(|| Self {
            events: listen(),
            has_gone: false,
            controls: Controls::default(),
            notes: Vec::new(),
            drawn_lines: 0,
            drawn_at: Duration::ZERO,
        })
    }

    /// Says whether to play on.
    pub fn read_keys(&mut self) -> bool {
        loop {
            match self.events.try_recv() {
                Err(TryRecvError::Empty) => return !self.has_gone,
                Ok(Some(Event::Key(key))) if key.kind == KeyEventKind::Press => {
                    let is_interrupt = key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL;
                    if is_interrupt || matches!(key.code, KeyCode::Char('q' | 'Q') | KeyCode::Esc) {
                        return false;
                    }
                    press(&mut self.controls, key.code);
                }
                Ok(_) => {}
                Err(TryRecvError::Disconnected) => return false,
            }
        }
    }

    /// The controls for one tick.
    pub fn controls(&mut self) -> Controls {
        let held = Controls { jump: false, shove: false, ..self.controls };
        std::mem::replace(&mut self.controls, held)
    }

    pub fn note(&mut self, text: String) {
        self.notes.push(text);
    }

    pub fn draw(&mut self, now: Duration, client: &Client<Playground>, takes_keys: bool, console: &mut Console) {
        let Some((world, game)) = client.world().zip(client.game()) else { return };
        if now < self.drawn_at + PICTURE_TIME {
            return;
        }
        let mut words = vec![format!("{} at tick {}", who(client.players()), world.tick()), String::new()];
        words.extend(KEYS.iter().filter(|_| takes_keys).chain(&["q leaves", ""]).map(ToString::to_string));
        words.extend(map::LEGEND.iter().chain(&[""]).map(ToString::to_string));
        words.extend_from_slice(&self.notes[self.notes.len().saturating_sub(NOTES_SHOWN)..]);

        let rows = map::draw(world, game).into_iter().zip(words.into_iter().chain(std::iter::repeat(String::new())));
        // In raw mode a new line does not go back to the margin.
        let line =
            |(row, words)| format!("\r{}", truncate_str(&format!("{row} {words}"), usize::from(SIZE.1) - 1, "…"));
        let lines = Vec::from_iter(rows.map(line));
        console.redraw(self.drawn_lines, &lines);
        (self.drawn_lines, self.drawn_at, self.has_gone) = (lines.len(), now, console.is_closed());
    }
}

/// The notes were cut to fit beside the map, so they are given again in full.
impl Drop for Terminal {
    fn drop(&mut self) {
        // There is nothing to be done about a terminal that has gone.
        let _ = disable_raw_mode().and(io::stdout().write_all(b"\r")).and(io::stdout().flush());
        self.notes.iter().for_each(|note| complain(note));
    }
}

/// Reads the terminal on a thread of its own, since `crossterm` never returns from reading one that has been closed.
/// The thread sends `None` while nothing happens, by which it learns when to end.
fn listen() -> Receiver<Option<Event>> {
    let (sender, events) = mpsc::channel();
    let next = || event::poll(PICTURE_TIME).and_then(|ready| ready.then(event::read).transpose());
    thread::spawn(move || while next().is_ok_and(|event| sender.send(event).is_ok()) {});
    events
}

fn press(controls: &mut Controls, key: KeyCode) {
    match key.as_char().map_or(key, |letter| KeyCode::Char(letter.to_ascii_lowercase())) {
        KeyCode::Up | KeyCode::Char('w') => controls.stick = [0, -127],
        KeyCode::Down | KeyCode::Char('s') => controls.stick = [0, 127],
        KeyCode::Left | KeyCode::Char('a') => controls.stick = [-127, 0],
        KeyCode::Right | KeyCode::Char('d') => controls.stick = [127, 0],
        KeyCode::Char('x') => controls.stick = [0, 0],
        KeyCode::Char(' ') => controls.jump = true,
        KeyCode::Char('f') => controls.shove = true,
        KeyCode::Char('g') => controls.grab = !controls.grab,
        _ => {}
    }
}
