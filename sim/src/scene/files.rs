//! The files that a scene names. What they hold goes into the world, and from there to every replay and client, so a
//! scene gets only files of the kind that it asks for, and no message quotes one.

use std::collections::BTreeSet;
use std::format;
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;

use super::diagnostic::{Result, quoted};
use super::json::Node;

/// What a scene may ask a file to be.
pub(super) struct Kind {
    name: &'static str,
    extensions: &'static [&'static str],
}

pub(super) const LUA: Kind = Kind { name: "a Lua file", extensions: &["lua", "luau"] };
pub(super) const OBJ: Kind = Kind { name: "an OBJ file", extensions: &["obj"] };
pub(super) const PNG: Kind = Kind { name: "a PNG file", extensions: &["png"] };

pub(super) struct File {
    /// As the scene has it, for messages.
    pub name: String,
    /// With links followed.
    pub path: PathBuf,
}

#[derive(Default)]
pub(super) struct Files<'a> {
    /// The scene's folder and its text, if it is in a file.
    scene: Option<(&'a Path, &'a str)>,
    pub found: BTreeSet<PathBuf>,
}

impl<'a> Files<'a> {
    pub fn of_scene(folder: Option<&'a Path>, text: &'a str) -> Self {
        Self { scene: folder.map(|folder| (folder, text)), found: BTreeSet::new() }
    }

    /// How a value is written in the scene.
    pub fn spelling(&self, node: Node) -> &'a str {
        self.scene.map_or("", |(_, text)| node.written_in(text))
    }

    /// The file that `node` names.
    pub fn find(&mut self, node: Node, kind: &Kind) -> Result<File> {
        let name = node.text()?;
        let (folder, text) =
            self.scene.ok_or_else(|| node.fault("a scene that is not in a file cannot name other files"))?;
        let written = node.written_in(text);
        if has_lone_backslash(written) {
            let meant = written.replace(r"\\", "/").replace('\\', "/");
            return Err(node
                .fault("a single backslash starts an escape in JSON, so it cannot part folders")
                .help(format!("write {}", quoted(&meant))));
        }
        let named = folder.join(name.replace('\\', "/"));
        // WASI cannot resolve a path whose upper folders are hidden from it. A file that is no link goes by its own name.
        let unlinked = |error| if named.is_file() && !named.is_symlink() { Ok(named.clone()) } else { Err(error) };
        let path = named.canonicalize().or_else(unlinked).map_err(|error| match error.kind() {
            std::io::ErrorKind::PermissionDenied => node.fault(format!("cannot read {}: {error}", quoted(name))),
            _ => node.fault(format!("there is no file {}", quoted(name))).help("paths start at the scene's folder"),
        })?;
        let fits = |path: &Path| {
            path.extension()
                .is_some_and(|found| kind.extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
        };
        if !path.is_file() {
            return Err(node.fault(format!("there is no file {}: it is a folder, a pipe or a device", quoted(name))));
        }
        if !fits(&path) {
            let is = if fits(&named) { "is a link to something that is" } else { "is" };
            return Err(node.fault(format!("{} {is} not {}", quoted(name), kind.name)).help(format!(
                "the name of {} ends in .{}",
                kind.name,
                kind.extensions.join(" or .")
            )));
        }
        self.found.insert(path.clone());
        Ok(File { name: named.display().to_string(), path })
    }
}

/// Whether a JSON string has an escape that no path needs, as a Windows path has when it is pasted in.
fn has_lone_backslash(written: &str) -> bool {
    let mut chars = written.chars();
    while chars.any(|c| c == '\\') {
        if !matches!(chars.next(), Some('\\' | '/' | 'u' | '"' | '\'')) {
            return true;
        }
    }
    false
}
