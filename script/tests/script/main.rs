//! Scripts, run as an embedding program would run them. Most checks are `assert`s in the script itself.

mod addresses;
mod footing;
mod hosts;
mod lifetime;
mod rig;
mod sandbox;
mod verbs;
mod zeros;
