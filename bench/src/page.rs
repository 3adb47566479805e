//! The parts of the manual's performance page that are measured.

use std::fs;

use lockjoint_sim::World;

use crate::Result;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/performance.md");
const PLOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/performance.svg");

pub fn machine() -> String {
    let [cpus, load] = ["/proc/cpuinfo", "/proc/loadavg"].map(|path| fs::read_to_string(path).unwrap_or_default());
    let model = cpus.lines().find(|line| line.starts_with("model name")).and_then(|line| line.split_once(": "));
    let (model, load) = (model.map_or("an unnamed CPU", |(_, name)| name), load.split_whitespace().next());
    let (cores, simd) = (std::thread::available_parallelism().map_or(1, usize::from), World::new().simd());
    let (arch, os, load) = (std::env::consts::ARCH, std::env::consts::OS, load.unwrap_or("unknown"));
    format!("Measured on {model} ({arch} {os}, {cores} cores, SIMD {simd}), at a load average of {load}.\n")
}

/// Prints `text`, and puts it between the page's `<!-- name -->` and `<!-- /name -->`.
pub fn replace(name: &str, text: &str) -> Result<()> {
    println!("{text}");
    let page = fs::read_to_string(PAGE).map_err(|error| format!("cannot read {PAGE}: {error}"))?;
    let page = replaced(&page, name, text).ok_or_else(|| format!("{PAGE} has no markers for `{name}`"))?;
    Ok(fs::write(PAGE, page)?)
}

pub fn write_plot(svg: &str) -> Result<()> {
    Ok(fs::write(PLOT, svg)?)
}

fn replaced(page: &str, name: &str, text: &str) -> Option<String> {
    let (open, close) = (format!("<!-- {name} -->"), format!("<!-- /{name} -->"));
    let (before, rest) = page.split_once(&open)?;
    Some(format!("{before}{open}\n\n{text}\n{close}{}", rest.split_once(&close)?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_between_the_markers_is_replaced() {
        let page = replaced("a <!-- x -->old<!-- /x --> b", "x", "new\n");
        assert_eq!(page.as_deref(), Some("a <!-- x -->\n\nnew\n\n<!-- /x --> b"));
        assert_eq!(replaced("a <!-- x --> b", "x", "new\n"), None);
    }
}
