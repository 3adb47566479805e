//! One scene, saved in the ways that editors, shells and people save files.

use lockjoint_sim::scene::Scene;

use crate::file;

const CLEAN: &str = r#"{
  "world": { "tick_rate": 60 },
  "objects": [
    {
      "id": 10, "name": "Tür 🚪", "shape": { "type": "box", "size": [1.5, 2, 0.001] }, "position": [-0.5, 0, 0],
      "can_sleep": false, "joint": { "type": "hinge", "max": 100 }
    }
  ]
}
"#;

fn assert_same(name: &str, bytes: impl AsRef<[u8]>) {
    assert_ne!(bytes.as_ref(), CLEAN.as_bytes(), "{name} is no variant");
    let scene = Scene::load(file(&format!("forms/{name}.json"), bytes)).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(scene.world().hash(), CLEAN.parse::<Scene>().unwrap().world().hash(), "{name}");
}

#[test]
fn any_usual_encoding_gives_the_same_world() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_same("bom", &marked);
    for (name, text) in [("marked", marked.as_str()), ("bare", CLEAN)] {
        assert_same(&format!("le-{name}"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        assert_same(&format!("be-{name}"), text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    }
}

#[test]
fn any_usual_spelling_gives_the_same_world() {
    let changes = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " // note\n"),
        ("\"max\"", "/* wide */ \"max\""),
        ("100 }", "100, },"),
        ("\"hinge\"", "\"Hinge\""),
        ("\"box\"", "\" BOX \""),
        ("1.5", "\"1.5\""),
        ("1.5", "+1.50"),
        ("0.001", "1e-3"),
        ("0.001", "1.0E-03"),
        ("-0.5", "-.5"),
        ("-0.5", "\"\u{2212}0.5\""),
        ("60", "60.0"),
        ("10,", "\"10\","),
        ("10,", "1e1,"),
        ("false", "\"FALSE\""),
        ("\"max\"", "\"min\": null, \"max\""),
        ("\"world\"", "\"$schema\": \"scene.schema.json\", \"world\""),
        ("ü", "\\u00fc"),
        ("🚪", "\\ud83d\\udeaa"),
    ];
    for (index, (from, to)) in changes.into_iter().enumerate() {
        assert_same(&format!("spelling-{index}"), CLEAN.replace(from, to));
    }
}

#[test]
fn text_in_another_encoding_is_refused_where_it_goes_wrong() {
    let error = Scene::load(file("forms/latin1.json", b"{\n \"name\": \"T\xfcr\" }")).unwrap_err();
    assert_eq!(error.line_and_column(), Some((2, 12)));
    assert!(error.reason().contains("UTF-8"), "{error}");
}
