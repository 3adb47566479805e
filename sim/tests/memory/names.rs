//! What it costs to refer to an object by name.

use lockjoint_sim::scene::read_set;

use crate::support::*;

#[test]
fn naming_a_partner_costs_the_same_among_any_number_of_objects() {
    let bytes = |count: i32| {
        let world = world((1..=count).map(|at| block(1, 1, 1).at(v(2 * at, 0, 0)).named(format!("post{at}"))));
        let set = r#"{ "joint": { "type": "weld", "to": "post2" } }"#;
        allocation_counter::measure(|| drop(read_set(&world, id(1), set).unwrap())).bytes_total
    };
    // The first reading also builds the list of keys, which is kept.
    bytes(2);
    assert_eq!(bytes(2), bytes(1000));
}
