//! JSON values that remember where they stand, and their conversion to numbers, vectors and maps.

use std::collections::BTreeSet;
use std::format;
use std::ops::Range;
use std::prelude::rust_2024::*;

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};

use super::diagnostic::{Fault, Result, quoted};
use crate::{Error, Fx, Vec3};

/// A scene needs 10 levels, and 3 more for each compound within a compound.
const MAX_DEPTH: usize = 32;
/// The syntax tree takes about 50 bytes a value, so this bounds its memory where the file's size would not.
const MAX_VALUES: usize = 20_000_000;
const SMALLEST_SCENE: &str = r#"the smallest scene is { "objects": [] }"#;

pub(super) fn parse(text: &str) -> Result<Value<'_>> {
    check_limits(text)?;
    // A missing comma could hide a slip: `[1 000, 2]` would pass for a vector.
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(syntax_fault)?;
    parsed.value.ok_or_else(|| Fault::new(0..0, "the file is empty").help(SMALLEST_SCENE))
}

/// Whether the text is empty, or opens with a brace after any comments.
pub(super) fn may_be_a_scene(text: &str) -> bool {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    loop {
        match scanner.scan() {
            Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
            Ok(None | Some(Token::OpenBrace)) => return true,
            _ => return text.trim_start().starts_with("/*"),
        }
    }
}

/// Refuses a file that is too deep or holds too much, before any memory is spent on it.
fn check_limits(text: &str) -> Result<()> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut depth, mut values) = (0, 0);
    // Syntax errors are left to the parser, which may find an earlier one.
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::OpenBrace | Token::OpenBracket => (depth, values) = (depth + 1, values + 1),
            Token::CloseBrace | Token::CloseBracket => depth = usize::saturating_sub(depth, 1),
            Token::Comma => values += 1,
            _ => {}
        }
        let span = scanner.token_start()..scanner.token_end();
        if depth > MAX_DEPTH {
            return Err(Fault::new(span, format!("brackets nest deeper than the limit of {MAX_DEPTH}")));
        }
        if values > MAX_VALUES {
            return Err(Fault::new(span, format!("the file holds more than the limit of {MAX_VALUES} values")));
        }
    }
    Ok(())
}

fn syntax_fault(error: ParseError) -> Fault {
    let help = match error.kind() {
        ParseErrorKind::ExpectedComma => "add a comma here, or a closing bracket or quote before it",
        ParseErrorKind::UnterminatedArray => "add the `]` that closes this",
        ParseErrorKind::UnterminatedObject => "add the `}` that closes this",
        ParseErrorKind::UnexpectedCloseBrace | ParseErrorKind::UnexpectedTokenInObject => {
            "look for a missing value, an extra comma or a bracket that does not match"
        }
        ParseErrorKind::MultipleRootJsonValues => "the scene has already ended; look for an extra closing bracket",
        ParseErrorKind::UnexpectedWord | ParseErrorKind::UnexpectedToken => {
            "text goes in straight double quotes; true, false and null are in lower case; comments start with //"
        }
        ParseErrorKind::String(_) => r"close the text with a quote, and write a backslash as \\",
        _ => "a scene is JSON, with comments and trailing commas allowed",
    };
    let mut reason = error.kind().to_string();
    if let Some(initial) = reason.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    Fault::new(error.range().start..error.range().end, format!("this is not JSON: {reason}")).help(help)
}

/// A value, with the key that it stands under for use in messages.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub key: &'a str,
    pub value: &'a Value<'a>,
}

impl<'a> Node<'a> {
    fn of(entry: &'a ObjectProp<'a>) -> Self {
        Self { key: entry.name.as_str(), value: &entry.value }
    }

    pub fn fault(self, reason: impl Into<String>) -> Fault {
        Fault::new(span(self.value), reason)
    }

    /// The value as it stands in `text`, which it was parsed from.
    pub fn written_in(self, text: &str) -> &str {
        &text[span(self.value)]
    }

    /// Places the world's refusal at the key that it blames, if that is somewhere inside this value.
    pub fn refused(self, error: &Error) -> Fault {
        // The place says which object it is, and the file may not give its id.
        let reason = if let Error::InObject(_, inner) = error { inner } else { error };
        error.property().and_then(|key| self.find(key)).unwrap_or(self).fault(reason.to_string())
    }

    fn find(self, key: &str) -> Option<Self> {
        let entries = self.value.as_object()?.properties.iter().map(Self::of);
        let inside = || entries.clone().filter(|node| node.key != "data").find_map(|node| node.find(key));
        entries.clone().find(|node| node.key == key).or_else(inside)
    }

    pub fn mismatch(self, wanted: &str) -> Fault {
        let found = match self.value {
            Value::StringLit(text) => format!("the text {}", quoted(&text.value)),
            Value::NumberLit(number) => format!("the number {}", quoted(number.value)),
            Value::BooleanLit(flag) => flag.value.to_string(),
            Value::Object(_) => "a map".into(),
            Value::Array(list) => format!("a list of {}", list.elements.len()),
            Value::NullKeyword(_) => "null".into(),
        };
        self.fault(format!("{} needs {wanted}, not {found}", quoted(self.key)))
    }

    /// `None` for `null`.
    pub fn present(self) -> Option<Self> {
        self.value.as_null_keyword().is_none().then_some(self)
    }

    pub fn is_list(self) -> bool {
        self.value.as_array().is_some()
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.as_string_lit().map(|text| &*text.value).ok_or_else(|| self.mismatch("text in quotes"))
    }

    /// A name from a fixed set, such as a type, in lower case.
    pub fn word(self) -> Result<String> {
        Ok(self.text()?.trim().to_lowercase())
    }

    pub fn flag(self) -> Result<bool> {
        let written = self.value.as_boolean_lit().map(|flag| flag.value);
        written.or_else(|| self.word().ok()?.parse().ok()).ok_or_else(|| self.mismatch("true or false"))
    }

    /// The digits of a number, whether or not it is in quotes.
    fn digits(self) -> Option<&'a str> {
        self.value.as_number_lit().map(|number| number.value).or_else(|| Some(self.text().ok()?.trim()))
    }

    pub fn number(self) -> Result<Fx> {
        let digits = self.digits().ok_or_else(|| self.mismatch("a number"))?;
        // Word processors and web pages turn a hyphen into a true minus sign.
        let parsed = match digits.strip_prefix('\u{2212}') {
            Some(magnitude) => format!("-{magnitude}").parse(),
            None => digits.parse(),
        };
        parsed.map_err(|error| {
            let help = if digits.contains(',') {
                "write a decimal point, and no thousands separator"
            } else if digits.contains(|c: char| c.is_ascii_digit()) {
                "units are metres, kilograms, seconds and degrees, and are not written"
            } else {
                "for no limit, or for the default, leave the key out"
            };
            self.fault(format!("{} cannot be {}: {error}", quoted(self.key), quoted(digits))).help(help)
        })
    }

    /// A whole number, also when written as `60.0`, `1e3` or `0xff`.
    pub fn integer<T: TryFrom<i64>>(self) -> Result<T> {
        let whole = self.digits().and_then(whole_number).ok_or_else(|| self.mismatch("a whole number"))?;
        let reason = if whole < 0 { "cannot be as low as" } else { "cannot be as high as" };
        T::try_from(whole).map_err(|_| self.fault(format!("{} {reason} {whole}", quoted(self.key))))
    }

    pub fn items(self, wanted: &str) -> Result<impl ExactSizeIterator<Item = Self> + use<'a>> {
        let list = self.value.as_array().ok_or_else(|| self.mismatch(wanted))?;
        Ok(list.elements.iter().map(move |value| Self { value, ..self }))
    }

    pub fn numbers<const N: usize>(self, wanted: &str) -> Result<[Fx; N]> {
        let items = self.items(wanted)?;
        if items.len() != N {
            return Err(self.mismatch(wanted));
        }
        let mut numbers = [Fx::ZERO; N];
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = item.number()?;
        }
        Ok(numbers)
    }

    pub fn vector(self) -> Result<Vec3> {
        self.numbers("three numbers, [x, y, z]").map(Vec3::from_array)
    }

    /// A map whose keys are the author's own.
    pub fn map(self) -> Result<Fields<'a>> {
        let entries = &self.value.as_object().ok_or_else(|| self.mismatch("a map in braces, { ... }"))?.properties;
        let mut seen = BTreeSet::new();
        match entries.iter().find(|entry| !seen.insert(entry.name.as_str())) {
            Some(entry) => {
                Err(Fault::new(span(&entry.name), format!("{} is given twice", quoted(entry.name.as_str())))
                    .help("remove one of them"))
            }
            None => Ok(Fields { node: self, entries }),
        }
    }

    /// A map with no keys but `known`. `what` names it in messages: "a joint".
    pub fn fields(self, what: &str, known: &[&str]) -> Result<Fields<'a>> {
        let fields = self.map()?;
        match fields.entries.iter().find(|entry| !known.contains(&entry.name.as_str())) {
            Some(entry) => {
                let key = entry.name.as_str();
                Err(Fault::new(span(&entry.name), format!("{what} has no key {}", quoted(key))).choose_from(key, known))
            }
            None => Ok(fields),
        }
    }
}

fn span(ranged: &impl Ranged) -> Range<usize> {
    ranged.start()..ranged.end()
}

fn whole_number(digits: &str) -> Option<i64> {
    if let Some(hex) = digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        return i64::from_str_radix(hex, 16).ok();
    }
    // Ids go beyond the range of `Fx`, so it is only the last resort.
    digits.strip_suffix(".0").unwrap_or(digits).parse().ok().or_else(|| {
        let number: Fx = digits.parse().ok()?;
        (number == number.floor()).then(|| number.to_bits() >> 32)
    })
}

/// The entries of a map, each key once.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a> {
    pub node: Node<'a>,
    entries: &'a [ObjectProp<'a>],
}

impl<'a> Fields<'a> {
    pub fn iter(self) -> impl Iterator<Item = Node<'a>> {
        self.entries.iter().map(Node::of)
    }

    /// The value under `key`, even if it is `null`.
    pub fn written(self, key: &str) -> Option<Node<'a>> {
        self.iter().find(|node| node.key == key)
    }

    /// The value under `key`. `null` counts as left out.
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        self.written(key)?.present()
    }

    pub fn optional<T>(self, key: &str, read: impl FnOnce(Node<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn required(self, key: &str, example: &str) -> Result<Node<'a>> {
        let missing = || self.node.fault(format!("`{key}` is missing")).help(format!(r#"add "{key}": {example}"#));
        self.get(key).ok_or_else(missing)
    }
}
