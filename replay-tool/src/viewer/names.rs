//! What a page calls its replays. It gets passed around, so it gives away no more of their paths than it must.

use std::path::{self, Path};

use crate::files;

/// Each file's name. Two of one name also get the last folder in which their paths differ.
pub fn of(paths: &[&Path]) -> Vec<String> {
    let names = Vec::from_iter(paths.iter().map(|path| files::name(path)));
    let ([a, b], true) = (paths, names.first() == names.last()) else { return names };
    let [a, b] = [a, b].map(|path| folders(path));
    let Some(up) = (0..a.len().max(b.len())).find(|&up| a.get(up) != b.get(up)) else { return names };
    let between = if up > 0 { "…/" } else { "" };
    let name = |folders: Vec<String>| format!("{}/{between}{}", folders.get(up).map_or("", String::as_str), names[0]);
    [a, b].map(name).into()
}

/// From the innermost out.
fn folders(path: &Path) -> Vec<String> {
    let whole = path::absolute(path).unwrap_or_else(|_| path.into());
    let folders = whole.parent().into_iter().flat_map(|folder| folder.iter().rev());
    folders.map(|folder| folder.to_string_lossy().into_owned()).collect()
}
