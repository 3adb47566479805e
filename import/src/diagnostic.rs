//! Errors and warnings, each with the node that it is about.

use std::fmt;

/// A message quotes at most this many characters of a name.
const QUOTED: usize = 100;

/// Why a level was refused, or what in it was left out or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The node that it is about, unless it is about the whole file.
    pub node: Option<Node>,
    /// The cause. Text from the file is quoted, with control codes escaped.
    pub reason: String,
}

/// One of the file's nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// Its place in the file's `nodes`.
    pub index: usize,
    /// Its name, as the file has it.
    pub name: Option<String>,
}

/// A result whose cause has not yet been given a node.
pub(crate) type Reason<T> = Result<T, String>;

impl From<String> for Diagnostic {
    fn from(reason: String) -> Self {
        Self { node: None, reason }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node {
            Some(node) => write!(f, "node {node}: {}", self.reason),
            None => f.write_str(&self.reason),
        }
    }
}

impl std::error::Error for Diagnostic {}

/// Its name in quotes, or else its index.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&label(self.index, self.name.as_deref()))
    }
}

pub(crate) fn label(index: usize, name: Option<&str>) -> String {
    name.filter(|name| !name.is_empty()).map_or_else(|| index.to_string(), quoted)
}

pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}
