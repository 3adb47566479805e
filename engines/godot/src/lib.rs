//! Lockjoint for Godot.
