//! From a file's bytes to its text, in the encodings that editors and shells save.

use std::format;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::prelude::rust_2024::*;

use super::diagnostic::{Diagnostic, Fault};

/// Room for 200,000 saved objects with a joint each.
pub(super) const MAX_BYTES: u64 = 256 << 20;

pub(super) fn read(path: &Path) -> Result<String, Diagnostic> {
    let file = path.display().to_string();
    decode(contents(path)?).map_err(|(valid, encoding)| {
        Fault::new(valid.len()..valid.len(), format!("the text stops being {encoding} here"))
            .help("a scene is a JSON text file, saved as UTF-8 or UTF-16")
            .error_in(&file, &valid)
    })
}

/// For a format whose names and comments may be in any code page, and are not used.
pub(super) fn read_lossy(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = contents(path)?;
    let is_utf16 = bytes.iter().take(4).any(|&byte| byte == 0);
    if !is_utf16 && str::from_utf8(&bytes).is_err() {
        bytes = String::from_utf8_lossy(&bytes).into_owned().into_bytes();
    }
    decode(bytes).map_err(|_| Diagnostic::about(&path.display().to_string(), "the file is not text".into()))
}

fn contents(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    bytes(path)
        .map_err(|error| Diagnostic::about(&path.display().to_string(), format!("cannot read the file: {error}")))
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Err(too_large());
    }
    // A pipe has no length, so the limit also applies while reading.
    let mut bytes = Vec::new();
    if file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(too_large());
    }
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
