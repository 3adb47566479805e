//! The ratios as a picture: a panel of bars for each comparison.

use crate::table::figure;

/// In pixels: the margin that holds the scenes' names, a panel and its longest bar, the first row's top, and a row.
const LEFT: f64 = 84.0;
const PANEL: f64 = 204.0;
const BAR: f64 = 140.0;
const TOP: f64 = 88.0;
const ROW: f64 = 30.0;
/// A longer bar is cut off here, so that one scene cannot squeeze the rest. Its label still gives its value.
const LONGEST: f64 = 2.0;

/// It paints its own background, so it reads on a page of either theme even where the query is ignored.
const STYLE: &str = "text{font:13px sans-serif;fill:#1f2328}.title{font-weight:bold}.note{fill:#59636e}\
    .value{stroke:#fff;stroke-width:6;paint-order:stroke}\
    .paper{fill:#fff}.bar{fill:#2a78d6}.rule{stroke:#9198a1}\
    @media(prefers-color-scheme:dark){text{fill:#f0f6fc}.note{fill:#9198a1}.paper{fill:#0d1117}.bar{fill:#4493f8}\
    .value{stroke:#0d1117}.rule{stroke:#656c76}}";

fn text(class: &str, anchor: &str, x: f64, y: f64, words: &str) -> String {
    format!(r#"<text class="{class}" text-anchor="{anchor}" x="{x:.1}" y="{y}">{words}</text>"#)
}

fn upright(class: &str, x: f64, from: f64, to: f64) -> String {
    format!(r#"<path class="{class}" d="M{x:.1} {from}V{to}"/>"#)
}

pub struct Panel {
    pub title: &'static str,
    pub peer: &'static str,
    /// Lockjoint's time over the peer's, for each scene.
    pub ratios: Vec<f64>,
}

pub fn svg(scenes: &[&str], panels: &[Panel]) -> String {
    let bottom = TOP + ROW * scenes.len() as f64;
    let (width, height) = (LEFT + PANEL * panels.len() as f64, bottom + 34.0);
    let unit = BAR / panels.iter().flat_map(|panel| &panel.ratios).copied().fold(1.0, f64::max).min(LONGEST);
    let top_of = |row: usize| TOP + ROW * row as f64;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
        ),
        format!(r#"<style>{STYLE}</style><rect class="paper" width="{width}" height="{height}" rx="6"/>"#),
        text("title", "start", 16.0, 26.0, "Lockjoint's time as a share of its peer's"),
        text("note", "start", 16.0, 45.0, &format!("Shorter is faster. Bars are cut off at {LONGEST}.")),
    ];
    parts.extend(scenes.iter().enumerate().map(|(at, scene)| text("name", "start", 16.0, top_of(at) + 19.5, scene)));
    for (panel, Panel { title, peer, ratios }) in panels.iter().enumerate() {
        let left = LEFT + PANEL * panel as f64;
        parts.push(text("title", "start", left, TOP - 10.0, &format!("{title} ÷ {peer}'s")));
        for (x, label) in [(left, "0"), (left + unit, &format!("1 = {peer}"))] {
            parts.extend([upright("rule", x, TOP, bottom), text("note", "middle", x, bottom + 18.0, label)]);
        }
        for (at, &ratio) in ratios.iter().enumerate() {
            let top = top_of(at);
            let (y, length) = (top + 8.0, ratio.min(LONGEST) * unit);
            parts.extend([
                format!(r#"<rect class="bar" x="{left}" y="{y}" width="{length:.1}" height="14"/>"#),
                text("value", "start", left + length + 6.0, top + 19.5, &figure(ratio)),
            ]);
        }
    }
    parts.join("\n") + "\n</svg>\n"
}
