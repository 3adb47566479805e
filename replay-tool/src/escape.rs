//! Keeping text as text, where a terminal or a CI runner reads it for commands.
//!
//! Terminals and GitLab obey control codes. GitHub Actions obeys `::` at the start of a line and `##[` anywhere in it,
//! Azure Pipelines `##[` and `##vso[`, and TeamCity `##teamcity[`.

use std::fmt::{Display, Write};

/// For text that goes within a line. It has no line break afterwards.
pub fn printable(text: impl Display) -> String {
    escaped(&text.to_string(), |_| false, backslashed)
}

/// For whole lines. It changes nothing that has been through it before.
pub fn lines(text: &str) -> String {
    let line = |line: &str| {
        let mut shown = escaped(line, |c| c == '\t', backslashed);
        let mut visible =
            shown.char_indices().filter(|&(_, c)| !may_be_ignored(c)).skip_while(|(_, c)| c.is_whitespace());
        if let (Some((at, ':')), Some((_, ':'))) = (visible.next(), visible.next()) {
            shown.insert(at, '\\');
        }
        shown
    };
    Vec::from_iter(text.split('\n').map(line)).join("\n")
}

/// For a line of JSON, whose value stays the same: all that is escaped can only be within a string.
pub fn json(line: &str) -> String {
    escaped(line, |_| false, |c, shown| write!(shown, "\\u{:04x}", u32::from(c)).unwrap_or_default())
}

fn backslashed(c: char, shown: &mut String) {
    if c == '[' { shown.push_str("\\[") } else { shown.extend(c.escape_default()) }
}

fn escaped(text: &str, is_allowed: impl Fn(char) -> bool, escape: impl Fn(char, &mut String)) -> String {
    // How much of `##`, and then of a word, the text so far ends in.
    let (mut shown, mut hashes, mut in_word) = (String::with_capacity(text.len()), 0_u8, false);
    for c in text.chars() {
        let is_escaped = is_obeyed(c) && !is_allowed(c) || c == '[' && hashes >= 2;
        if is_escaped {
            escape(c, &mut shown)
        } else {
            shown.push(c)
        }
        (hashes, in_word) = match c {
            _ if is_escaped => (0, false),
            '#' => (if in_word { 1 } else { hashes.saturating_add(1) }, false),
            _ if c.is_ascii_alphabetic() => (hashes, true),
            _ if may_be_ignored(c) => (hashes, in_word),
            _ => (0, false),
        };
    }
    shown
}

/// Control codes, and characters that break or reorder a line or are not allowed in XML.
fn is_obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The runners are .NET programs, whose search for a prefix can pass over characters of no width.
fn may_be_ignored(c: char) -> bool {
    !c.is_ascii() && ::console::measure_text_width(c.encode_utf8(&mut [0; 4])) == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASES: [(&str, &str); 9] = [
        ("a ##[error]x", r"a ##\[error]x"),
        ("###vso[task.complete]", r"###vso\[task.complete]"),
        ("#a##teamcity[buildStop]", r"#a##teamcity\[buildStop]"),
        ("#\u{200b}#\u{200d}[error]", "#\u{200b}#\u{200d}\\[error]"),
        ("::error::x", r"\::error::x"),
        ("a\n \t\u{a0}::error::x", "a\n \t\u{a0}\\::error::x"),
        ("\u{feff}:\u{200b}:error::x", "\u{feff}\\:\u{200b}:error::x"),
        ("a\r::error::x", r"a\r::error::x"),
        ("\u{1b}[2J\u{9b}2J\u{7f}\u{2028}\u{202e}", r"\u{1b}[2J\u{9b}2J\u{7f}\u{2028}\u{202e}"),
    ];

    #[test]
    fn a_command_is_escaped_once() {
        for (text, shown) in CASES {
            assert_eq!([lines(text), lines(shown)], [shown; 2]);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "Game::ID\n\tscores[2] #1[a] ## [b] #a#b[c]\n: Tür 扉 👩\u{200d}🚀\n";
        assert_eq!(lines(text), text);
    }

    #[test]
    fn json_keeps_its_value_and_holds_no_command() {
        for (text, _) in CASES {
            let value = serde_json::json!({ text: [text, "##", ["\\##[", 1]] });
            let line = json(&value.to_string());
            assert_eq!(printable(&line), line);
            assert_eq!(serde_json::from_str::<serde_json::Value>(&line).unwrap(), value);
        }
    }
}
