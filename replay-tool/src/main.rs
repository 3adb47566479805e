//! The `lockjoint` command.

fn main() {}
