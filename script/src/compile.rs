//! Compiles a script, with the hooks that keep addresses from it where Luau has none to offer.
//!
//! | Written | Compiled | Because |
//! |---|---|---|
//! | `for k in t do` | `for k in iterate(t) do` | Luau would walk the table in the order of its keys' addresses |
//! | `t[k] = v`, `{ [k] = v }` | `t[key(k)] = v` | a table or function needs a number to be sorted by |
//! | `__mode` | another name | a weak table would show when the collector ran, which follows the clock |
//!
//! The hooks are in [`crate::order`]. Lines keep their numbers.

use mlua::chunk::Compiler;
use mlua::{Error, Result};

use crate::meter::Meter;
use crate::order::{MODE, MODE_SUFFIX};
use crate::tokens::{Token, Tokens};

/// What may follow an index that is assigned to. A comma may also follow one that is only read, which does no harm.
const ASSIGNMENTS: [&str; 10] = ["=", ",", "+=", "-=", "*=", "/=", "//=", "%=", "^=", "..="];

/// A `for` loop whose `in` has been seen, and whose `do` has not.
struct Header {
    start: usize,
    depth: usize,
    has_function: bool,
}

/// A chunk that takes the hooks `iterate` and `key`, and gives the script as a function.
pub(crate) fn compile(source: &str, meter: &Meter) -> Result<Vec<u8>> {
    let source = source.trim_end_matches(|c: char| c == '\0' || c.is_ascii_whitespace());
    // Luau would take it for the end, and drop the rest in silence.
    if let Some((before, _)) = source.split_once('\0') {
        let message = format!("{}: there is a NUL character here; remove it", before.split('\n').count());
        return Err(Error::SyntaxError { message, incomplete_input: false });
    }
    // Errors are then about what the author wrote, and what follows can take the syntax for right.
    Compiler::new().compile(source)?;
    let mut insertions = insertions(source, meter)?;
    insertions.sort_by_key(|insertion| insertion.0);
    let (mut hooked, mut copied) = (String::from("local __lj_iterate, __lj_key = ... return function(...) "), 0);
    for (at, text) in insertions {
        hooked.extend([&source[copied..at], text]);
        copied = at;
    }
    Compiler::new().compile(hooked + &source[copied..] + "\nend")
}

fn insertions(source: &str, meter: &Meter) -> Result<Vec<(usize, &'static str)>> {
    let (mut insertions, mut brackets, mut headers) = (Vec::new(), Vec::new(), Vec::<Header>::new());
    let mut tokens = Tokens::new(source).peekable();
    while let Some((token, span)) = tokens.next() {
        let header = headers.last_mut().filter(|header| header.depth == brackets.len());
        match (token, header) {
            (Token::Word("in"), _) => {
                headers.push(Header { start: span.end, depth: brackets.len(), has_function: false })
            }
            (Token::Word("function"), Some(header)) => header.has_function = true,
            (Token::Word("do"), Some(header)) => {
                meter.check()?;
                // A function in the header may have a `do` of its own, and only a parser knows where it ends.
                let is_whole =
                    || Compiler::new().compile(format!("return {}", &source[header.start..span.start])).is_ok();
                if !header.has_function || is_whole() {
                    insertions.extend([(header.start, " __lj_iterate("), (span.start, ") ")]);
                    headers.pop();
                }
            }
            (Token::Word(MODE), _) => insertions.push((span.end, MODE_SUFFIX)),
            (Token::Open(bracket), _) => brackets.push((bracket, span.end)),
            (Token::Close, _) => {
                let Some((b'[', start)) = brackets.pop() else { continue };
                let next = tokens.peek().and_then(|(_, next)| source.get(next.start..)).unwrap_or_default();
                let is_assigned = ASSIGNMENTS.iter().any(|sign| next.starts_with(sign)) && !next.starts_with("==");
                if is_assigned && source[start..span.start].trim().parse::<u32>().is_err() {
                    insertions.extend([(start, "__lj_key("), (span.start, ")")]);
                }
            }
            _ => {}
        }
    }
    Ok(insertions)
}
