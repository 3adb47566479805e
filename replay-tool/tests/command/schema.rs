//! `schema`. The package in `tests/schema` holds what it prints to the scene reader.

use serde_json::Value;

use crate::desk::Desk;

#[test]
fn the_schema_is_printed_whole_and_lets_an_editor_allow_what_the_reader_does() {
    let (desk, text) = (Desk::new(), &*lockjoint_sim::scene::schema());
    let schema: Value = serde_json::from_str(text).unwrap();
    assert_eq!((&*desk.ok("schema").out, &desk.json("schema")), (text, &schema));
    assert!(schema["allowComments"] == true && schema["allowTrailingCommas"] == true);
    desk.write("loose.json", "// A comment.\n{ \"objects\": [], }");
    desk.ok("run loose.json --ticks 1");
}
