//! Wavefront OBJ files. The vertices and faces of all objects and groups make one model. Of the rest, only `usemtl` counts.
//!
//! An error gives its line and column, and nothing that the file holds.

use std::format;
use std::prelude::rust_2024::*;

use super::diagnostic::{Diagnostic, Fault, Result};
use super::files::File;
use super::polygon::{self, Clipper};
use super::text;
use crate::{Fx, Mesh, ShapeError, Vec3};

const TOO_LARGE: &str = "a shape's points must be within 20 km of its origin, and of each other, on each axis";

/// What a file holds.
#[derive(Default)]
pub(super) struct Model {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// The name of each `usemtl`, and how many triangles come before it.
    pub materials: Vec<(String, usize)>,
}

pub(super) fn load(file: &File) -> Result<Model, Diagnostic> {
    let (file, text) = (&file.name, text::read_lossy(file)?);
    let mut obj = Obj { text: &text, model: Model::default(), clipper: Clipper::new() };
    obj.read().map_err(|fault| fault.error_in(file, &text))?;
    Ok(obj.model)
}

/// Why a file's shape could not be built.
pub(super) fn refusal(file: &File, error: &ShapeError) -> Diagnostic {
    match error {
        ShapeError::TooFar(_) | ShapeError::TooLarge(_) => Diagnostic::about(&file.name, TOO_LARGE.into()),
        other => Diagnostic::about(&file.name, other.to_string()),
    }
}

struct Obj<'a> {
    text: &'a str,
    model: Model,
    clipper: Clipper,
}

impl Obj<'_> {
    fn read(&mut self) -> Result<()> {
        let mut lines = self.text.split(['\n', '\r']).filter(|line| !line.is_empty()).map(words);
        let mut values = Vec::new();
        while let Some(mut line) = lines.next() {
            let Some(keyword @ ("v" | "f" | "usemtl")) = line.next() else { continue };
            if keyword == "usemtl" {
                let before = self.model.triangles.len();
                self.model.materials.pop_if(|(_, start)| *start == before);
                self.model.materials.push((Vec::from_iter(line).join(" "), before));
                continue;
            }
            values.clear();
            loop {
                values.extend(line.take(polygon::MAX_CORNERS + 1));
                if values.len() > polygon::MAX_CORNERS {
                    return Err(self.fault(keyword, format!("a line may have at most {} values", polygon::MAX_CORNERS)));
                }
                // A backslash carries the line on, with or without a space before it.
                let Some(last) = values.pop_if(|last| last.ends_with('\\')) else { break };
                values.extend(last.strip_suffix('\\').filter(|value| !value.is_empty()));
                let Some(next) = lines.next() else { break };
                line = next;
            }
            if keyword == "v" { self.vertex(keyword, &values)? } else { self.face(keyword, &values)? }
        }
        Ok(())
    }

    /// A weight or a colour may follow the position.
    fn vertex(&mut self, keyword: &str, values: &[&str]) -> Result<()> {
        let [x, y, z, ..] = values else { return Err(self.fault(keyword, "a vertex needs three numbers")) };
        self.model.vertices.push(Vec3::new(self.coordinate(x)?, self.coordinate(y)?, self.coordinate(z)?));
        self.at_most(keyword, self.model.vertices.len(), Mesh::MAX_VERTICES, "vertices")
    }

    fn coordinate(&self, word: &str) -> Result<Fx> {
        match word.parse::<Fx>() {
            Ok(number) if number.abs() <= polygon::FARTHEST => Ok(number),
            Ok(_) => Err(self.fault(word, TOO_LARGE)),
            Err(error) => Err(self
                .fault(word, format!("this is not a coordinate: {error}"))
                .help("write a decimal point, and no thousands separator or unit")),
        }
    }

    fn face(&mut self, keyword: &str, values: &[&str]) -> Result<()> {
        match values {
            [] | [_] | [_, _] => return Err(self.fault(keyword, "a face needs at least three corners")),
            [a, b, c] => self.model.triangles.push([self.corner(a)?, self.corner(b)?, self.corner(c)?]),
            _ => {
                let corners = values.iter().map(|word| self.corner(word)).collect::<Result<_>>()?;
                if self.clipper.cut(&self.model.vertices, corners, &mut self.model.triangles).is_none() {
                    return Err(self
                        .fault(keyword, "the concave faces up to here have too many corners to cut into triangles")
                        .help("triangulate the mesh as you export it"));
                }
            }
        }
        self.at_most(keyword, self.model.triangles.len(), Mesh::MAX_TRIANGLES, "triangles")
    }

    /// The vertex of `v`, `v/vt`, `v//vn` or `v/vt/vn`. It counts from 1, or back from the latest if negative.
    fn corner(&self, word: &str) -> Result<u32> {
        let digits = word.split_once('/').map_or(word, |(vertex, _)| vertex);
        let written: i64 = digits.parse().map_err(|_| self.fault(word, "this is not a vertex's number"))?;
        let count = self.model.vertices.len() as i64;
        let index = if written < 0 { count + written } else { written - 1 };
        if !(0..count).contains(&index) {
            let reason = format!("there is no such vertex: {count} come before this face, numbered from 1");
            return Err(self.fault(word, reason));
        }
        Ok(index as u32)
    }

    fn at_most(&self, word: &str, count: usize, limit: u32, what: &'static str) -> Result<()> {
        if count > limit as usize {
            return Err(self.fault(word, ShapeError::TooMany { what, limit }.to_string()));
        }
        Ok(())
    }

    /// `word` is a slice of the text.
    fn fault(&self, word: &str, reason: impl Into<String>) -> Fault {
        let start = word.as_ptr().addr() - self.text.as_ptr().addr();
        Fault::new(start..start + word.len(), reason)
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_once('#').map_or(line, |(before, _)| before).split_ascii_whitespace()
}
