//! Writes the files that follow from the table of properties and from the C library's source. With `--check` it writes
//! nothing, and fails if one is out of date.

mod csharp;
mod header;
mod interface;
mod properties;

use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let is_check = match &Vec::from_iter(std::env::args().skip(1))[..] {
        [] => false,
        [flag] if flag == "--check" => true,
        _ => return Err("expected no arguments, or `--check`".into()),
    };
    let engines = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let write = |name: &str, text: String| -> Result<(), Box<dyn Error>> {
        let path = engines.join(name);
        match fs::read_to_string(&path) {
            Ok(old) if old == text => Ok(()),
            _ if is_check => Err(format!("engines/{name} is out of date: run `engines/c/check generate`").into()),
            _ => Ok(fs::write(path, text)?),
        }
    };
    write("c/src/properties.rs", properties::source())?;

    let mut paths =
        fs::read_dir(engines.join("c/src"))?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    // Its types stand for C's own.
    paths.retain(|path| !path.ends_with("pointer.rs"));
    paths.sort();
    let sources = paths.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    write("c/include/lockjoint.h", header::text(&sources, &engines.join("c/cbindgen.toml"))?)?;
    for (name, text) in csharp::files(&interface::Interface::read(&sources)?) {
        write(&format!("csharp/Lockjoint/Generated/{name}.g.cs"), text)?;
    }
    Ok(())
}
