//! Lockjoint for Godot: the native half of the add-on. It gives GDScript fixed-point types, worlds, keyed state and sessions.
//! The nodes, which bake a level and mirror a world with these, are the scripts in `addon/`.
//!
//! Doc comments on classes and their methods are what Godot's own help shows.

mod convert;
mod guard;
mod math;
mod session;
mod shape;
mod table;
mod toolkit;
mod values;
mod world;

#[allow(unsafe_code)]
mod entry {
    use godot::prelude::*;

    struct Extension;

    // SAFETY: the crate has no other unsafe code, and calls Godot only on the thread that Godot called it on.
    #[gdextension(entry_symbol = lockjoint_init)]
    unsafe impl ExtensionLibrary for Extension {}
}
