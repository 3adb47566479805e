//! Puts the markup, the style, the script and the data into one file.

use serde::Serialize;
use serde_json::Value;

use super::film::Film;
use super::json;

macro_rules! sources {
    ($($name:literal),*) => { &[$(include_str!(concat!("page/", $name, ".js"))),*] };
}

/// Each after those that it imports. They become one module, so an import is one line and top-level names are unique.
const MODULES: &[&str] = sources![
    "data",
    "math",
    "exact",
    "track",
    "fields",
    "contacts",
    "wheels",
    "take",
    "meshes",
    "joints",
    "camera",
    "shaders",
    "renderer",
    "picture",
    "viewport",
    "dom",
    "section",
    "table",
    "properties",
    "forces",
    "game",
    "absences",
    "parting",
    "overview",
    "panel",
    "finder",
    "plot",
    "player",
    "keys",
    "main"
];

#[derive(Serialize)]
struct Data<'a> {
    about: &'a Value,
    film: &'a Film,
}

/// Text from a replay goes only into the JSON.
pub fn page(about: &Value, film: &Film) -> serde_json::Result<String> {
    let data = json::embedded(&Data { about, film })?;
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    Ok(format!(
        "{}<style>\n{}</style>\n<script type=\"application/json\" id=\"data\">{data}</script>\n\
         <script type=\"module\">\n{}\n</script>\n",
        include_str!("page/index.html"),
        include_str!("page/style.css"),
        Vec::from_iter(lines).join("\n"),
    ))
}
