//! Lockjoint as a C library. `docs/c.md` is its guide, and `include/lockjoint.h` its reference.
//!
//! The header and the C# declarations are written from these files by `generate`, so the comments on exported items speak to
//! users of those languages. Parameters have the types in `pointer`, which hold what is assumed of the caller.

mod edit;
mod frame;
mod held;
mod joint;
mod loan;
mod lobby;
mod math;
mod object;
mod pointer;
#[rustfmt::skip]
mod properties;
mod query;
mod reading;
mod registry;
mod replay;
mod row;
mod rules;
mod scene;
mod session;
mod session_def;
mod shape;
mod snapshot;
mod state;
mod status;
mod tick;
mod transport;
mod value;
mod world;
