//! Messages that point at a place in a scene file, and stay short and printable whatever the file holds.

use std::ops::Range;
use std::prelude::rust_2024::*;
use std::{fmt, format};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// Characters of the line shown on each side of the fault, and of the fault itself.
const EXCERPT_CHARS: usize = 40;
/// Names and values in a message are cut to this many characters.
const QUOTED_CHARS: usize = 60;

/// An error or a warning about a scene file. `Display` gives one line, [`render`](Self::render) the long form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    warning: bool,
    file: String,
    place: Option<Place>,
    reason: String,
    help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Place {
    line: usize,
    column: usize,
    excerpt: String,
    marked: Range<usize>,
}

impl Diagnostic {
    /// An error about a file as a whole.
    pub(super) fn about(file: &str, reason: String) -> Self {
        Self(Box::new(Details { warning: false, file: printable(file), place: None, reason, help: None }))
    }

    /// The line and the column in characters, both from 1. `None` if the file could not be read at all.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.place.as_ref().map(|place| (place.line, place.column))
    }

    /// What is wrong.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// The likely fix.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The message as a compiler would print it, with the faulty part of the line underlined.
    pub fn render(&self) -> String {
        let Details { warning, file, place, reason, help } = &*self.0;
        let level = if *warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(reason));
        group = match place {
            None => group.element(Origin::path(file)),
            Some(place) => group.element(Origin::path(file).line(place.line).char_column(place.column)).element(
                Snippet::source(&place.excerpt)
                    .line_start(place.line)
                    .annotation(AnnotationKind::Primary.span(place.marked.clone())),
            ),
        };
        let text = Renderer::plain().render(&[group.elements(help.iter().map(|help| Level::HELP.message(help)))]);
        // The excerpt is cut and escaped, so its column is not the file's, and the origin is given apart from it. The
        // renderer then gives the excerpt an empty origin of its own.
        text.lines().filter(|line| line.trim() != ":::").collect::<Vec<_>>().join("\n")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.file)?;
        if let Some((line, column)) = self.line_and_column() {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.0.reason)?;
        self.help().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// A diagnostic that knows only its byte range. Finding the line takes a pass over the text, so that waits.
pub(super) struct Fault {
    span: Range<usize>,
    reason: String,
    help: Option<String>,
}

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn new(span: Range<usize>, reason: impl Into<String>) -> Self {
        Self { span, reason: reason.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the choice nearest to `given`, or else lists them all.
    pub fn choose_from(self, given: &str, choices: &[&str]) -> Self {
        match nearest(given, choices.iter().copied()) {
            Some(choice) => self.help(format!("did you mean `{choice}`?")),
            None => self.help(format!("the choices are {}", choices.join(", "))),
        }
    }

    pub fn error_in(self, file: &str, text: &str) -> Diagnostic {
        self.locate(false, file, text)
    }

    pub fn warning_in(self, file: &str, text: &str) -> Diagnostic {
        self.locate(true, file, text)
    }

    fn locate(self, warning: bool, file: &str, text: &str) -> Diagnostic {
        let place = Some(Place::of(self.span, text));
        let (reason, help) = (printable(&self.reason), self.help.as_deref().map(printable));
        Diagnostic(Box::new(Details { warning, file: printable(file), place, reason, help }))
    }
}

impl Place {
    fn of(span: Range<usize>, text: &str) -> Self {
        let start = text.floor_char_boundary(span.start);
        let (before, after) = text.split_at(start);
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        let (marked, after) = after.split_at(after.floor_char_boundary(span.len()));

        let column = before.chars().count() + 1;
        let mut excerpt = match before.char_indices().nth_back(EXCERPT_CHARS) {
            Some((cut, _)) => format!("...{}", printable(&before[cut..])),
            None => printable(before),
        };
        let mark_from = excerpt.len();
        excerpt += &printable(&shortened(marked, EXCERPT_CHARS));
        let mark_to = excerpt.len();
        if marked.chars().nth(EXCERPT_CHARS).is_none() {
            excerpt += &printable(&shortened(after, EXCERPT_CHARS));
        }
        Self { line, column, excerpt, marked: mark_from..mark_to }
    }
}

fn shortened(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.into(),
    }
}

/// Escapes what a terminal would obey instead of showing.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push(' '),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(c.escape_default()),
            c if c.is_control() => shown.extend(c.escape_default()),
            c => shown.push(c),
        }
    }
    shown
}

/// Text from the file, for use inside a message.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, QUOTED_CHARS))
}

/// The choice that `given` is most likely a slip for: a few edits away, or else one that begins or ends with it.
pub(super) fn nearest<'c>(given: &str, choices: impl Iterator<Item = &'c str>) -> Option<&'c str> {
    let given = shortened(given.trim(), QUOTED_CHARS).to_lowercase();
    let allowed = given.chars().count().div_ceil(3);
    let rank = |choice: &'c str| {
        let lower = shortened(choice, QUOTED_CHARS).to_lowercase();
        let edits = strsim::osa_distance(&given, &lower);
        let part = given.len() >= 3 && (lower.starts_with(&given) || lower.ends_with(&given));
        (edits <= allowed || part).then_some((edits, choice))
    };
    choices.filter_map(rank).min_by_key(|(edits, _)| *edits).map(|(_, choice)| choice)
}
