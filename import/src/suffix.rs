//! Godot's name suffixes, which say what a node is where the exporter has no physics.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suffix {
    /// A collider. With `only`, it is not drawn, and stands in for another mesh.
    Collider {
        convex: bool,
        only: bool,
    },
    Rigid,
    Vehicle,
    Wheel,
    /// A navigation mesh or an occluder.
    NotSolid,
    NoImport,
}

const SUFFIXES: [(&str, Suffix); 10] = [
    ("noimp", Suffix::NoImport),
    ("convcolonly", Suffix::Collider { convex: true, only: true }),
    ("colonly", Suffix::Collider { convex: false, only: true }),
    ("rigid", Suffix::Rigid),
    ("convcol", Suffix::Collider { convex: true, only: false }),
    ("col", Suffix::Collider { convex: false, only: false }),
    ("navmesh", Suffix::NotSolid),
    ("occonly", Suffix::NotSolid),
    ("vehicle", Suffix::Vehicle),
    ("wheel", Suffix::Wheel),
];

/// A name's suffix, and the name without it. As in Godot, case does not matter, a suffix follows `-` or `_` or stands anywhere
/// after `$`, and the number that Blender gives a copy may come after it.
pub fn split(name: &str) -> Option<(Suffix, String)> {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, ' ' | '.' | '_')).to_ascii_lowercase();
    SUFFIXES.into_iter().find_map(|(word, suffix)| {
        let at_end = stem.strip_suffix(word).and_then(|rest| rest.strip_suffix(['-', '_'])).map(str::len);
        let start =
            at_end.or_else(|| stem.match_indices('$').map(|(at, _)| at).find(|at| stem[at + 1..].starts_with(word)))?;
        Some((suffix, [&name[..start], &name[start + 1 + word.len()..]].concat()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_is_found_as_godot_finds_it() {
        let collider = |convex, only| Suffix::Collider { convex, only };
        for (name, suffix, rest) in [
            ("Tür-col", collider(false, false), "Tür"),
            ("Wall_ConvColOnly", collider(true, true), "Wall"),
            ("Crate-rigid.001", Suffix::Rigid, "Crate.001"),
            ("a$colonly b", collider(false, true), "a b"),
        ] {
            assert_eq!(split(name), Some((suffix, rest.into())));
        }
        assert_eq!(["protocol", "col", "a-col-b", "a-column"].map(split), [None, None, None, None]);
    }
}
