//! A report laid out as a compiler's error is: a headline, the places, what was found, then notes.

use std::fmt;

use crate::console::printable;

/// Every line after the first begins with a mark of ours, so text from a file cannot pass for a CI runner's command.
pub struct Diagnostic {
    headline: String,
    places: Vec<String>,
    sections: Vec<String>,
    notes: Vec<String>,
    helps: Vec<String>,
}

impl Diagnostic {
    pub fn new(headline: impl fmt::Display) -> Self {
        Self {
            headline: printable(headline),
            places: Vec::new(),
            sections: Vec::new(),
            notes: Vec::new(),
            helps: Vec::new(),
        }
    }

    pub fn place(&mut self, place: impl fmt::Display) {
        self.places.push(printable(place));
    }

    /// `body` must be printable already. An empty one adds nothing.
    pub fn section(&mut self, heading: impl fmt::Display, body: &str) {
        if !body.is_empty() {
            self.sections.push(format!("{}:\n{body}", printable(heading)));
        }
    }

    pub fn note(&mut self, note: impl fmt::Display) {
        self.notes.push(format!("note: {}", printable(note)));
    }

    pub fn help(&mut self, help: impl fmt::Display) {
        self.helps.push(format!("help: {}", printable(help)));
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline)?;
        self.places.iter().try_for_each(|place| write!(f, "\n --> {place}"))?;
        for section in &self.sections {
            f.write_str("\n  |")?;
            section.lines().try_for_each(|line| write!(f, "\n  | {line}"))?;
        }
        if !self.notes.is_empty() || !self.helps.is_empty() {
            f.write_str("\n  |")?;
        }
        self.notes.iter().chain(&self.helps).try_for_each(|remark| write!(f, "\n  = {remark}"))
    }
}
