//! What a replay knows of a game's types, so that their bytes can be read without the game's code, and by later versions of it.
//!
//! `postcard` stores no names. So each value that is recorded is also gone through once for its layout, unless the layouts
//! so far can read it. That sees whatever a type really writes, and nothing of it travels between machines.

mod layout;
mod trace;
mod value;

use serde::Serialize;
use serde::de::DeserializeOwned;

use self::layout::Layout;
use self::value::Value;
use crate::bytes::{Malformed, Reader, encode, require};
use crate::rules::Part;

/// The names and kinds of all that a game's recorded values hold. [`Rules::describe`](crate::Rules::describe) adds to it.
#[derive(Clone, Debug, Default)]
pub struct Description([Layout; 4]);

impl Description {
    /// Takes in a value whose bytes are its `postcard` form.
    pub fn add(&mut self, part: Part, value: &impl Serialize) {
        self.0[part as usize].merge(trace::layout_of(value));
    }

    /// Reads a described value by the names in it, as `serde` reads JSON: a field that it lacks needs a default, and one that
    /// `T` lacks is dropped. Gives the bytes of the result, and moves `bytes` past the old ones.
    ///
    /// # Errors
    ///
    /// The value does not fit `T`, for the reason given.
    pub fn convert<T: Serialize + DeserializeOwned>(&self, part: Part, bytes: &mut &[u8]) -> Result<Vec<u8>, String> {
        let (layout, mut plain, mut described) = (&self.0[part as usize], Reader(bytes), Reader(bytes));
        let (same, old) = (plain.value::<T>(), Value::read(layout, &mut described));
        let (value, rest) = match (same, old) {
            (Ok(same), Ok(_)) if plain.0 == described.0 && layout.covers(&trace::layout_of(&same)) => (same, plain.0),
            (_, Ok(old)) => {
                let new = T::deserialize(old).map_err(|error| error.to_string())?;
                if layout.confuses_fx(&trace::layout_of(&new)) {
                    return Err("a field has changed between an `Fx` and another kind of number".into());
                }
                (new, described.0)
            }
            (same, Err(_)) => (same.map_err(|_| "it is stored without the names of its fields")?, plain.0),
        };
        *bytes = rest;
        Ok(encode(&value))
    }
}

#[doc(hidden)]
impl Description {
    /// Whether it has a name for all of these bytes.
    pub fn reads(&self, part: Part, bytes: &[u8]) -> bool {
        let mut reader = Reader(bytes);
        Value::read(&self.0[part as usize], &mut reader).is_ok() && reader.0.is_empty()
    }

    /// The value that `bytes` begin with.
    pub fn to_json(&self, part: Part, bytes: &[u8]) -> Option<String> {
        Value::read(&self.0[part as usize], &mut Reader(bytes)).ok().map(|value| value.to_string())
    }

    /// What it has gained since the last call, if anything.
    pub fn take_news(&mut self) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        let has_news = self.0.iter().any(Layout::has_news);
        self.0.iter_mut().filter(|_| has_news).for_each(|layout| layout.write_news(&mut out));
        has_news.then_some(out)
    }

    /// Takes in what [`Self::take_news`] gave. Here it is all news again.
    pub fn read_news(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        let mut reader = Reader(bytes);
        for layout in &mut self.0 {
            layout.merge(Layout::read(&mut reader, 0)?);
        }
        require(reader.0.is_empty(), "its description of the game's types is unreadable")
    }
}

#[cfg(test)]
mod tests;
