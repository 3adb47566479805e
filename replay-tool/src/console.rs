//! Results go to standard output, as text or JSON; warnings and progress go to standard error. Nothing here panics
//! when a pipe closes, and text from files cannot steer the terminal.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::time::{Duration, Instant};

use ::console::Term;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// Work that ends sooner than this shows no bar.
const PROGRESS_AFTER: Duration = Duration::from_millis(400);

pub struct Console {
    json: bool,
    /// Set once standard output has refused a write. The command goes on, so that its files and exit code are right.
    stopped: Option<io::Error>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, stopped: None }
    }

    /// Prints a result in whichever form was asked for.
    pub fn result<J: Serialize>(&mut self, json: impl FnOnce() -> J, text: impl FnOnce() -> String) {
        if self.json {
            match serde_json::to_string(&json()) {
                Ok(line) => self.write(&line),
                Err(error) => self.stopped = Some(error.into()),
            }
        } else {
            self.write(&text());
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
        if replaced == 0 {
            return self.say(lines.join("\n"));
        }
        let picture = lines.join(&format!("{CLEAR_TO_LINE_END}\n"));
        self.say(format_args!("\x1b[{replaced}F{picture}{CLEAR_TO_LINE_END}"));
    }

    /// Prints words that only a person wants.
    pub fn say(&mut self, text: impl Display) {
        if !self.json {
            self.write(&text.to_string());
        }
    }

    /// Prints a line that must be seen in either form: among the text, or on standard error beside JSON.
    pub fn aside(&mut self, line: &str) {
        if self.json { complain(line) } else { self.write(line) }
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

/// Prints to standard error. If that fails there is nowhere left to say so.
pub fn complain(message: &str) {
    let _ = writeln!(io::stderr().lock(), "{message}");
}

pub fn warn(reason: impl Display) {
    complain(&format!("warning: {}", printable(reason)));
}

/// Escapes control characters, those that reorder a line or are not allowed in XML, and the `##[` with which a CI runner
/// takes a command from the middle of a line.
pub fn printable(text: impl Display) -> String {
    let obeyed = |c: char| {
        c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    let shown = |c: char| if obeyed(c) { c.escape_default().to_string() } else { c.to_string() };
    text.to_string().chars().map(shown).collect::<String>().replace("##[", "##\\[")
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
