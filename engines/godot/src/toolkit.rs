//! `Lockjoint`: functions that belong to no world or session.

use godot::prelude::*;
use lockjoint_sim::table::{Form, Typed};
use lockjoint_sim::{Character, Controls, Material, Object as Body, Rng, Settings, Wheel};

use crate::guard::{self, Answer, Refusal};
use crate::{convert, table};

/// Functions that belong to no world or session.
#[derive(GodotClass)]
#[class(no_init)]
struct Lockjoint;

#[godot_api]
impl Lockjoint {
    /// Calls `action`. If Lockjoint refuses anything in it, this returns the first reason, and no error is logged.
    #[func]
    fn attempt(action: Callable) -> GString {
        GString::from(&guard::attempt(|| _ = action.callv(&VarArray::new())).unwrap_or_default())
    }

    /// Refuses as Lockjoint's own methods do: it logs an error, unless `attempt` is waiting for one.
    #[func]
    fn refuse(reason: GString) {
        Refusal::from(reason).report();
    }

    /// The tick whose `_tick` or `_veto` is running, or -1.
    #[func]
    fn running_tick() -> i64 {
        guard::tick().map_or(-1, u64::cast_signed)
    }

    /// A random int from 0 to `limit - 1` that depends only on the seed, such as a counter in the game's state.
    #[func]
    fn random(seed: Variant, limit: Variant) -> Answer<i64> {
        let limit = Some(convert::whole(&limit)?).filter(|&limit| limit > 0).ok_or("`limit` must be above 0")?;
        Ok(Rng::new(convert::whole::<i64>(&seed)?.cast_unsigned()).below(limit).cast_signed())
    }

    /// The properties of an "object", "character", "controls", "wheel", "material" or "world". Each has a `name`, `form`,
    /// `is_optional`, `default`, `unit`, `least` and `most`.
    #[func]
    fn properties(of: GString) -> Answer<Array<VarDictionary>> {
        let form = match of.to_string().as_str() {
            "object" => Form::Record(Body::KEYS),
            "character" => Character::FORM,
            "controls" => Controls::FORM,
            "wheel" => Wheel::FORM,
            "material" => Material::FORM,
            "world" => Settings::FORM,
            _ => Form::Hidden,
        };
        let Form::Record(keys) = form else { return Err(format!("there is no table of properties for `{of}`").into()) };
        Ok(keys.iter().map(table::describe).collect())
    }
}
