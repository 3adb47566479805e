//! What scripts have to tell the person running them.

use std::fmt::{self, Write};

use lockjoint_sim::ObjectId;

use crate::limits::MAX_MESSAGE_BYTES;

/// Why there is a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageKind {
    /// The script called `print`.
    Printed,
    /// The script failed or passed a limit. It is stopped, and what it changed in this tick is dropped.
    Failed,
}

/// A script's output or failure. `Display` gives one line, with control characters escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// Which it is.
    pub kind: MessageKind,
    /// The state that the script ran on.
    pub tick: u64,
    /// The object that has the script.
    pub object: ObjectId,
    /// That object's name.
    pub name: Option<String>,
    /// In the script's source, from 1. For a limit, the line of its last call, return or turn of a loop.
    pub line: Option<u32>,
    /// What it printed, or why it failed.
    pub text: String,
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, tick, object, name, line, text } = self;
        let name = name.as_ref().map_or(String::new(), |name| format!(" (`{name}`)"));
        let line = line.map_or(String::new(), |line| format!(", line {line},"));
        let did = if *kind == MessageKind::Failed { "failed" } else { "printed" };
        let whole = format!("the script of object {object}{name}{line} {did} at tick {tick}: {text}");
        whole.chars().try_for_each(|c| match c {
            '\t' => f.write_char(' '),
            c if c.is_control() => write!(f, "{}", c.escape_default()),
            c => f.write_char(c),
        })
    }
}

/// A message before it is known whose it is.
pub(crate) struct Remark {
    pub line: Option<u32>,
    pub text: String,
}

impl Remark {
    pub fn new(line: Option<u32>, text: &str) -> Self {
        let kept = &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)];
        Self { line, text: if kept.len() < text.len() { format!("{kept}...") } else { kept.into() } }
    }
}
