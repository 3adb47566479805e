//! A grey PNG as a grid of heights. Its top row is at −Z, as on a map seen from above with X to the right.

use std::format;
use std::io::Cursor;
use std::prelude::rust_2024::*;

use png::{BitDepth, Decoder, Transformations};

use super::diagnostic::Diagnostic;
use super::files::File;
use super::text;
use crate::{Fx, Heightfield};

/// The heights, from 0 for black to `white`, and how many a row has.
pub(super) fn load(file: &File, white: Fx) -> Result<(Vec<Fx>, u32), Diagnostic> {
    let fault = |reason: String| Diagnostic::about(&file.name, reason);
    let unreadable = |_| fault("the file is not a whole PNG image".into());
    let mut decoder = Decoder::new(Cursor::new(text::contents(file)?));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let (columns, rows) = reader.info().size();
    if u64::from(columns) * u64::from(rows) > u64::from(Heightfield::MAX_HEIGHTS) {
        return Err(fault(format!("the image is {columns} by {rows}, and may have at most 4,097² pixels")));
    }
    let mut pixels = std::vec![0; reader.output_buffer_size().unwrap_or(0)];
    let frame = reader.next_frame(&mut pixels).map_err(unreadable)?;
    let (samples, bytes) = (frame.color_type.samples(), if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 });
    let height = |pixel: &[u8]| {
        let (grey, colours) = (&pixel[..bytes], if samples < 3 { 1 } else { 3 });
        // An 8-bit level has its byte twice, so that both depths have the same white.
        let level = u16::from_be_bytes([grey[0], grey[bytes - 1]]);
        let scaled = i128::from(white.to_bits()) * i128::from(level) / i128::from(u16::MAX);
        pixel.chunks(bytes).take(colours).all(|colour| colour == grey).then(|| Fx::narrow(scaled))
    };
    let heights: Option<Vec<Fx>> = pixels[..frame.buffer_size()].chunks(samples * bytes).map(height).collect();
    Ok((heights.ok_or_else(|| fault("the image has colour, and a heightfield's must be grey".into()))?, columns))
}
