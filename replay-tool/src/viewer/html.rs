//! Puts the markup, the style, the script and the data into one file.

use serde::Serialize;
use serde_json::Value;

use super::film::Film;

macro_rules! sources {
    ($($name:literal),*) => { &[$(include_str!(concat!("page/", $name, ".js"))),*] };
}

/// Each after those that it imports. They become one module, so an import is one line and top-level names are unique.
const MODULES: &[&str] = sources![
    "data", "math", "exact", "track", "take", "meshes", "joints", "camera", "shaders", "renderer", "picture", "dom",
    "panel", "plot", "player", "main"
];

#[derive(Serialize)]
struct Data<'a> {
    about: &'a Value,
    film: &'a Film,
}

/// Text from a replay goes only into the JSON, where no `<` is left to end the element or open a comment.
pub fn page(about: &Value, film: &Film) -> serde_json::Result<String> {
    let data = serde_json::to_string(&Data { about, film })?.replace('<', "\\u003c");
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    Ok(format!(
        "{}<style>\n{}</style>\n<script type=\"application/json\" id=\"data\">{data}</script>\n\
         <script type=\"module\">\n{}\n</script>\n",
        include_str!("page/index.html"),
        include_str!("page/style.css"),
        Vec::from_iter(lines).join("\n"),
    ))
}
