//! Lockjoint for C.
