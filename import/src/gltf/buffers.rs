//! A file's buffers. Each is loaded when it is first needed, so one that holds only textures or animations never is.

use std::cell::{Cell, OnceCell, RefCell};
use std::io;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::document::{Document, item};
use super::physics::Whole;
use crate::diagnostic::{Reason, quoted};
use crate::limits;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Gives a file's bytes, from its path under the level's folder and how many are wanted.
type Fetch<'a> = dyn FnMut(&str, u64) -> io::Result<Vec<u8>> + 'a;

pub struct Buffers<'a> {
    pub document: &'a Document,
    binary: Option<&'a [u8]>,
    fetch: RefCell<Box<Fetch<'a>>>,
    loaded: Vec<OnceCell<Vec<u8>>>,
    loaded_bytes: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, fetch: Box<Fetch<'a>>) -> Self {
        let loaded = vec![OnceCell::new(); document.buffers.len()];
        Self { document, binary, fetch: RefCell::new(fetch), loaded, loaded_bytes: Cell::new(0) }
    }

    /// A buffer view's bytes, and its stride or 0.
    pub fn view(&self, index: Whole) -> Reason<(&[u8], usize)> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        if view.extensions.keys().any(|name| name.ends_with("_meshopt_compression")) {
            return Err("its mesh is compressed with meshopt: export it without compression".into());
        }
        let rest = self.buffer(view.buffer)?.get(view.byte_offset.0..);
        let bytes = rest.and_then(|rest| rest.get(..view.byte_length.0));
        Ok((
            bytes.ok_or_else(|| format!("buffer view {} runs past the end of its buffer", index.0))?,
            view.byte_stride.0,
        ))
    }

    fn buffer(&self, index: Whole) -> Reason<&[u8]> {
        let buffer = item(&self.document.buffers, index, "buffer")?;
        let (Whole(index), Whole(length)) = (index, buffer.byte_length);
        let bytes = match (self.loaded[index].get(), &buffer.uri) {
            (Some(bytes), _) => bytes,
            (None, Some(uri)) => {
                let bytes = self.load(uri, length as u64)?;
                &self.loaded[index].get_or_init(|| bytes)[..]
            }
            (None, None) => self.binary.filter(|_| index == 0).ok_or_else(|| format!("buffer {index} has no data"))?,
        };
        bytes.get(..length).ok_or_else(|| {
            let file = buffer.uri.as_deref().filter(|uri| !is_embedded(uri));
            format!("buffer {} has {} of its {length} bytes", file.map_or(index.to_string(), quoted), bytes.len())
        })
    }

    fn load(&self, uri: &str, length: u64) -> Reason<Vec<u8>> {
        self.loaded_bytes.set(self.loaded_bytes.get() + length);
        if self.loaded_bytes.get() > limits::BYTES {
            return Err("a level's buffers may hold at most 1 GiB".into());
        }
        if !is_embedded(uri) {
            let bytes = relative_path(uri).and_then(|path| self.fetch.borrow_mut()(&path, length));
            return bytes.map_err(|error| format!("cannot read the buffer {}: {error}", quoted(uri)));
        }
        let (header, data) = uri.split_once(',').ok_or("an embedded buffer has no data")?;
        let data = std::borrow::Cow::from(percent_decode_str(data));
        match header.ends_with(";base64") {
            true => BASE64.decode(data).map_err(|error| format!("an embedded buffer is damaged: {error}")),
            false => Ok(data.into_owned()),
        }
    }
}

fn is_embedded(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// Decoded, with `/` between folders and no `.` or `..`.
fn relative_path(uri: &str) -> io::Result<String> {
    let outside = || io::Error::other("only files under the level's own folder are read");
    let path = percent_decode_str(uri).decode_utf8().map_err(io::Error::other)?;
    // A colon marks a URL or a drive.
    if path.contains(':') || path.starts_with(['/', '\\']) {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}
