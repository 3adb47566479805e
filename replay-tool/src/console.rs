//! Results go to standard output, as text or JSON; warnings and progress go to standard error. Nothing here panics
//! when a pipe closes, and whatever is printed is escaped on its way out, so no text can steer a terminal or a CI runner.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::panic;
use std::sync::Once;
use std::time::{Duration, Instant};

use ::console::Term;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::escape;
pub use crate::escape::printable;

/// Work that ends sooner than this shows no bar.
const PROGRESS_AFTER: Duration = Duration::from_millis(400);

pub struct Console {
    json: bool,
    /// Set once standard output has refused a write. The command goes on, so that its files and exit code are right.
    stopped: Option<io::Error>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        guard_panics();
        Self { json, stopped: None }
    }

    /// Prints a result in whichever form was asked for.
    pub fn result<J: Serialize>(&mut self, json: impl FnOnce() -> J, text: impl FnOnce() -> String) {
        if self.json {
            match serde_json::to_string(&json()) {
                Ok(line) => self.write(&escape::json(&line)),
                Err(error) => self.stopped = Some(error.into()),
            }
        } else {
            self.say(text());
        }
    }

    /// Prints a value that only a program wants.
    pub fn data<J: Serialize>(&mut self, json: impl FnOnce() -> J) {
        if self.json {
            self.result(json, String::new);
        }
    }

    /// Whether a person is watching a terminal of at least these rows and columns.
    pub fn can_redraw(&self, (rows, columns): (u16, u16)) -> bool {
        let terminal = Term::stdout();
        let fits = terminal.size_checked().is_some_and(|size| size.0 >= rows && size.1 >= columns);
        !self.json && fits && terminal.features().colors_supported()
    }

    /// Prints `lines` over the last `replaced` lines. One write for the whole picture keeps it from flickering.
    pub fn redraw(&mut self, replaced: usize, lines: &[String]) {
        const CLEAR_TO_LINE_END: &str = "\x1b[K";
        if self.json {
            return;
        }
        // A terminal in raw mode needs each line to begin with a return.
        let shown = |line: &String| match line.strip_prefix('\r') {
            Some(rest) => format!("\r{}", escape::lines(rest)),
            None => escape::lines(line),
        };
        let lines = Vec::from_iter(lines.iter().map(shown));
        if replaced == 0 {
            return self.write(&lines.join("\n"));
        }
        let picture = lines.join(&format!("{CLEAR_TO_LINE_END}\n"));
        self.write(&format!("\x1b[{replaced}F{picture}{CLEAR_TO_LINE_END}"));
    }

    /// Prints words that only a person wants.
    pub fn say(&mut self, text: impl Display) {
        if !self.json {
            self.write(&escape::lines(&text.to_string()));
        }
    }

    /// Gives GitHub Actions a command, which is the line after its `::`: among the text, or on standard error beside JSON.
    pub fn workflow_command(&mut self, command: &str) {
        let line = format!("::{}", printable(command));
        if self.json { write_error(&line) } else { self.write(&line) }
    }

    fn write(&mut self, line: &str) {
        if self.stopped.is_none() {
            self.stopped = writeln!(io::stdout().lock(), "{line}").err();
        }
    }

    pub fn is_closed(&self) -> bool {
        self.stopped.is_some()
    }

    /// Why output was lost, unless it was that the reader had seen enough.
    pub fn finish(self) -> io::Result<()> {
        self.stopped.filter(|error| error.kind() != ErrorKind::BrokenPipe).map_or(Ok(()), Err)
    }
}

/// Prints to standard error.
pub fn complain(message: &str) {
    write_error(&escape::lines(message));
}

/// If this fails there is nowhere left to say so.
fn write_error(line: &str) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

pub fn warn(reason: impl Display) {
    complain(&format!("warning: {}", printable(reason)));
}

/// A game's panic may quote a name, and Rust prints it as it is. A harmless one still goes to the hook that was there.
fn guard_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match panic.payload_as_str() {
            Some(message) if escape::lines(message) != message => complain(&panic.to_string()),
            _ => usual(panic),
        }));
    });
}

/// A bar on standard error, if that is a terminal and the work is long. It vanishes when dropped.
pub struct Progress {
    label: String,
    total: u64,
    started: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(label: impl Display, total: u64) -> Self {
        Self { label: printable(label), total, started: Instant::now(), bar: None }
    }

    pub fn reach(&mut self, done: u64) {
        if self.bar.is_none() && self.started.elapsed() >= PROGRESS_AFTER {
            let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} ticks, {eta} left");
            let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar = Some(ProgressBar::new(self.total).with_style(style).with_message(self.label.clone()));
        }
        if let Some(bar) = &self.bar {
            bar.set_position(done.min(self.total));
        }
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}
