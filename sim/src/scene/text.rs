//! From a file's bytes to its text, in the encodings that editors and shells save.

use std::io::{self, Read};
use std::path::Path;
use std::prelude::rust_2024::*;
use std::{format, fs};

use super::diagnostic::{Diagnostic, Fault};
use super::files::{File, MAX_BYTES, check_size};
use super::json;

/// A file that does not even begin as a scene may be private, behind a link, so none of it is shown.
pub(super) fn scene(bytes: Vec<u8>, name: &str) -> Result<String, Diagnostic> {
    let decoded = decode(bytes);
    let (Ok(text) | Err((text, _))) = &decoded;
    if !json::may_be_a_scene(text) {
        return Err(Diagnostic::about(name, "this is not a scene, which is JSON and begins with `{`".into()));
    }
    decoded.map_err(|error| undecodable(name, error, "a scene is a JSON text file, saved as UTF-8 or UTF-16"))
}

pub(super) fn script(file @ File { name, .. }: &File) -> Result<String, Diagnostic> {
    decode(contents(file)?).map_err(|error| undecodable(name, error, "save the file as UTF-8"))
}

/// For a format whose names and comments may be in any code page, and are not used.
pub(super) fn read_lossy(file @ File { name, .. }: &File) -> Result<String, Diagnostic> {
    let mut bytes = contents(file)?;
    let is_utf16 = bytes.iter().take(4).any(|&byte| byte == 0);
    if !is_utf16 && str::from_utf8(&bytes).is_err() {
        bytes = String::from_utf8_lossy(&bytes).into_owned().into_bytes();
    }
    decode(bytes).map_err(|_| Diagnostic::about(name, "the file is not text".into()))
}

fn undecodable(name: &str, (valid, encoding): (String, &str), help: &str) -> Diagnostic {
    let fault = Fault::new(valid.len()..valid.len(), format!("the text stops being {encoding} here"));
    fault.help(help).error_in(name, &valid)
}

pub(super) fn contents(File { name, path, fetched }: &File) -> Result<Vec<u8>, Diagnostic> {
    fetched.as_deref().map_or_else(|| read(path, name), |bytes| Ok(bytes.into()))
}

pub(super) fn read(path: &Path, name: &str) -> Result<Vec<u8>, Diagnostic> {
    bytes(path).map_err(|error| Diagnostic::about(name, format!("cannot read the file: {error}")))
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    check_size(file.metadata()?.len())?;
    // A pipe has no length, so the limit also applies while reading.
    let mut bytes = Vec::new();
    check_size(file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

/// On failure gives the text before the fault, and the encoding that was assumed.
fn decode(bytes: Vec<u8>) -> Result<String, (String, &'static str)> {
    // JSON starts with an ASCII character, so its zero byte gives UTF-16 away even without a byte-order mark.
    let mut text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            (String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned(), "UTF-8")
        })?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, (String, &'static str)> {
    let (pairs, odd) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        let Ok(c) = decoded else { return Err((text, "UTF-16")) };
        text.push(c);
    }
    if odd.is_empty() { Ok(text) } else { Err((text, "UTF-16")) }
}
