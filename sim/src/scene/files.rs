//! The files that a scene names. What they hold goes into the world, and from there to every replay and client, so a
//! scene gets only files of the kind that it asks for, and no message quotes one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::prelude::rust_2024::*;
use std::rc::Rc;
use std::{format, io};

use super::diagnostic::{Fault, Result, quoted};
use super::json::Node;

/// Room for 200,000 saved objects with a joint each.
pub(super) const MAX_BYTES: u64 = 256 << 20;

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
    /// What it holds, if it is not on a disk.
    pub fetched: Option<Rc<[u8]>>,
}

/// Where the files that a scene names come from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Folder(&'a Path),
    Store(&'a dyn Fn(&str) -> io::Result<Vec<u8>>),
}

#[derive(Default)]
pub(super) struct Files<'a> {
    /// The source and the scene's text, if it may name files.
    scene: Option<(Source<'a>, &'a str)>,
    pub found: BTreeSet<PathBuf>,
    fetched: BTreeMap<String, Rc<[u8]>>,
}

impl Kind {
    fn fits(&self, path: &Path) -> bool {
        path.extension().is_some_and(|found| self.extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
    }

    fn refusal(&self, node: Node, name: &str, is: &str) -> Fault {
        let help = format!("the name of {} ends in .{}", self.name, self.extensions.join(" or ."));
        node.fault(format!("{} {is} not {}", quoted(name), self.name)).help(help)
    }
}

impl<'a> Files<'a> {
    pub fn of_scene(source: Option<Source<'a>>, text: &'a str) -> Self {
        Self { scene: source.map(|source| (source, text)), ..Self::default() }
    }

    /// How a value is written in the scene.
    pub fn spelling(&self, node: Node) -> &'a str {
        self.scene.map_or("", |(_, text)| node.written_in(text))
    }

    /// The file that `node` names.
    pub fn find(&mut self, node: Node, kind: &Kind) -> Result<File> {
        let name = node.text()?;
        let (source, text) =
            self.scene.ok_or_else(|| node.fault("a scene that is not in a file cannot name other files"))?;
        let written = node.written_in(text);
        if has_lone_backslash(written) {
            let meant = written.replace(r"\\", "/").replace('\\', "/");
            return Err(node
                .fault("a single backslash starts an escape in JSON, so it cannot part folders")
                .help(format!("write {}", quoted(&meant))));
        }
        match source {
            Source::Folder(folder) => self.find_in(folder, node, kind),
            Source::Store(_) if !kind.fits(name.as_ref()) => Err(kind.refusal(node, name, "is")),
            Source::Store(fetch) => {
                let name = name.replace('\\', "/");
                if !self.fetched.contains_key(&name) {
                    let bytes = fetch(&name).and_then(|bytes| check_size(bytes.len() as u64).map(|()| bytes));
                    let bytes = bytes.map_err(|error| node.fault(format!("cannot read {}: {error}", quoted(&name))))?;
                    self.fetched.insert(name.clone(), bytes.into());
                }
                Ok(File { path: name.as_str().into(), fetched: self.fetched.get(&name).cloned(), name })
            }
        }
    }

    fn find_in(&mut self, folder: &Path, node: Node, kind: &Kind) -> Result<File> {
        let name = node.text()?;
        let named = folder.join(name.replace('\\', "/"));
        // WASI cannot resolve a path whose upper folders are hidden from it. A file that is no link goes by its own name.
        let unlinked = |error| if named.is_file() && !named.is_symlink() { Ok(named.clone()) } else { Err(error) };
        let path = named.canonicalize().or_else(unlinked).map_err(|error| match error.kind() {
            std::io::ErrorKind::PermissionDenied => node.fault(format!("cannot read {}: {error}", quoted(name))),
            _ => node.fault(format!("there is no file {}", quoted(name))).help("paths start at the scene's folder"),
        })?;
        if !path.is_file() {
            return Err(node.fault(format!("there is no file {}: it is a folder, a pipe or a device", quoted(name))));
        }
        if !kind.fits(&path) {
            return Err(kind.refusal(
                node,
                name,
                if kind.fits(&named) { "is a link to something that is" } else { "is" },
            ));
        }
        self.found.insert(path.clone());
        Ok(File { name: named.display().to_string(), path, fetched: None })
    }
}

pub(super) fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(())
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
