//! The C header, from cbindgen.

use std::error::Error;
use std::path::Path;

/// Each of the library's pointer types, and a spelling of the same C type that cbindgen knows.
const SPELLINGS: [(&str, &str); 4] =
    [("In<", "Option<&"), ("Maybe<", "Option<&"), ("Out<", "Option<&mut "), ("Raw<", "ManuallyDrop<")];

pub fn text(sources: &[String], config: &Path) -> Result<String, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let mut builder = cbindgen::Builder::new().with_config(cbindgen::Config::from_file(config)?);
    // The library uses the simulation's own `Fx`, which has this layout.
    let number = "/// A number in fixed point: its value times 2^32.\npub type Fx = i64;".to_owned();
    for (index, source) in [&number].into_iter().chain(sources).filter(|source| !source.contains("\nmod ")).enumerate()
    {
        let path = folder.path().join(format!("{index}.rs"));
        let source =
            source.replace("Out<In<c_char>>", "*mut *const c_char").replace("Out<Maybe<c_char>>", "*mut *const c_char");
        std::fs::write(&path, SPELLINGS.iter().fold(source, |source, (ours, known)| source.replace(ours, known)))?;
        builder = builder.with_src(path);
    }
    let mut bytes = Vec::new();
    builder.generate()?.write(&mut bytes);
    Ok(String::from_utf8(bytes)?.replace("LjMAX_", "LJ_MAX_"))
}
