//! From the bytes of a `.gltf` or `.glb` file to its document.

use serde::Deserialize;
use serde_path_to_error::Segment;

use super::document::Document;
use crate::diagnostic::{Diagnostic, Node, Reason, quoted};
use crate::limits;

const GLB_HEADER_BYTES: usize = 12;

/// With a `.glb`'s binary chunk.
pub fn parse(bytes: &[u8]) -> Result<(Document, Option<&[u8]>), Diagnostic> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    // Some exporters pad with zeros, and not with spaces.
    let json = &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    check_json(json)?;
    let mut reader = serde_json::Deserializer::from_slice(json);
    let document: Document = serde_path_to_error::deserialize(&mut reader).map_err(|error| explain(json, &error))?;
    reader.end().map_err(|error| format!("its JSON is damaged: {error}"))?;
    match document.asset.version.as_deref() {
        Some(version) if version.starts_with("2.") => Ok((document, binary)),
        Some(version) => Err(format!("this is glTF {}, and only 2 can be imported", quoted(version)).into()),
        None => Err(String::from("this is not a glTF file: it has no `asset.version`").into()),
    }
}

fn chunks(bytes: &[u8]) -> Reason<(&[u8], Option<&[u8]>)> {
    let cut = || String::from("this `.glb` is cut short");
    let word = |bytes: &[u8], at: usize| {
        bytes.get(at..).and_then(<[u8]>::first_chunk).map(|&word| u32::from_le_bytes(word) as usize).ok_or_else(cut)
    };
    let version = word(bytes, 4)?;
    if version != 2 {
        return Err(format!("this is glTF {version}, and only 2 can be imported"));
    }
    let mut rest = bytes.get(GLB_HEADER_BYTES..word(bytes, 8)?).ok_or_else(cut)?;
    let (mut json, mut binary) = (None, None);
    while !rest.is_empty() {
        let (header, after) = rest.split_at_checked(8).ok_or_else(cut)?;
        let (chunk, after) = after.split_at_checked(word(header, 0)?).ok_or_else(cut)?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or("this `.glb` has no JSON chunk")?, binary))
}

fn check_json(json: &[u8]) -> Reason<()> {
    let count = |mark: u8| json.iter().filter(|&&byte| byte == mark).count();
    if matches!(json, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..]) {
        Err("this file is in UTF-16, and glTF must be saved as UTF-8".into())
    } else if json.starts_with(b"version https://git-lfs") {
        Err("this is a Git LFS pointer: `git lfs pull` fetches the file".into())
    } else if !json.trim_ascii_start().starts_with(b"{") {
        Err("this is not a `.gltf` or `.glb` file".into())
    } else if count(b'{') > limits::JSON_OBJECTS || count(b',') > limits::JSON_VALUES {
        Err(format!("its JSON may have at most {} objects and {} values", limits::JSON_OBJECTS, limits::JSON_VALUES))
    } else {
        Ok(())
    }
}

fn explain(json: &[u8], error: &serde_path_to_error::Error<serde_json::Error>) -> Diagnostic {
    #[derive(Deserialize)]
    struct Names {
        nodes: Vec<Name>,
    }
    #[derive(Deserialize)]
    struct Name {
        name: Option<String>,
    }

    let cause = error.inner().to_string().replace(char::is_control, "\u{fffd}");
    if !error.inner().is_data() {
        return format!("its JSON is damaged: {cause}").into();
    }
    let node = match &Vec::from_iter(error.path())[..] {
        [Segment::Map { key }, Segment::Seq { index }, ..] if key == "nodes" => {
            let name =
                serde_json::from_slice::<Names>(json).ok().and_then(|all| all.nodes.into_iter().nth(*index)?.name);
            Some(Node { index: *index, name })
        }
        _ => None,
    };
    Diagnostic { node, reason: format!("`{}` is wrong: {cause}", error.path().to_string().escape_debug()) }
}
