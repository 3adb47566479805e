//! Gives a table's keys an order, and its values names, that owe nothing to addresses.
//!
//! Luau hashes a table, function or coroutine by its address, and one such key disturbs the order of all the others,
//! even after it has gone. So every table is walked in the order of [`Rank`].

use std::sync::Arc;

use mlua::{Function, Lua, MultiValue, Result, Table, Value};

use crate::meter::Meter;

/// The key that makes a table weak. A script's gets the suffix, and so does nothing.
pub(crate) const MODE: &str = "__mode";
pub(crate) const MODE_SUFFIX: &str = "_";

/// The places in a cursor: the table that it walks, and once past the list at its front, the keys to come, last first.
const TABLE: u8 = 1;
const KEYS: u8 = 2;

type Entry = (Value, Value);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Start,
    /// A whole number from 1.
    Place(u64),
    /// Any other number, as bits that sort as it does.
    Number(i64),
    Text(Vec<u8>),
    Flag(bool),
    Object(u64),
    /// Anything else, by when it was first a key or was shown.
    Serial(u64),
}

/// Both tables have weak keys.
#[derive(Clone)]
pub(crate) struct Order {
    /// Each object's id. The collector may drop an object's value and it is then made again, so it takes no serial.
    ids: Table,
    /// It also holds the last serial, under `true`.
    serials: Table,
}

fn number_rank(number: f64) -> Rank {
    if (1.0..2_f64.powi(53)).contains(&number) && number.fract() == 0.0 {
        return Rank::Place(number as u64);
    }
    let bits = number.abs().to_bits() as i64;
    Rank::Number(if number < 0.0 { -bits } else { bits })
}

/// The entry after this rank, if it is the next of a list.
fn next_in_list(table: &Table, rank: &Rank) -> Result<Option<Entry>> {
    let key = match rank {
        Rank::Start => 1.0,
        Rank::Place(place) => (place + 1) as f64,
        _ => return Ok(None),
    };
    let value: Value = table.raw_get(key)?;
    Ok((!value.is_nil()).then_some((Value::Number(key), value)))
}

fn has_metamethod(value: &Value, name: &str) -> bool {
    let metatable = value.as_table().and_then(Table::metatable);
    metatable.is_some_and(|metatable| metatable.raw_get::<Value>(name).is_ok_and(|found| !found.is_nil()))
}

fn has_address(value: &Value) -> bool {
    matches!(value, Value::Table(_) | Value::Function(_) | Value::Thread(_))
}

impl Order {
    /// Adds to `native` what the prelude needs of it.
    pub fn install(lua: &Lua, native: &Table, meter: &Arc<Meter>) -> Result<()> {
        let weak = || {
            let table = lua.create_table()?;
            table.set_metatable(Some(lua.create_table_from([(MODE, "k")])?)).map(|()| table)
        };
        let this = Self { ids: weak()?, serials: weak()? };
        native.raw_set("ids", &this.ids)?;
        let order = this.clone();
        native.raw_set("first", lua.create_function(move |_, table| order.first(&table))?)?;
        let order = this.clone();
        native
            .raw_set("advance", lua.create_function(move |lua, (cursor, last)| order.advance(lua, &cursor, &last))?)?;

        let (order, counter) = (this.clone(), meter.clone());
        let key = move |lua: &Lua, key: Value| {
            counter.refund(1);
            match &key {
                Value::String(text) if text == MODE => lua.pack([MODE, MODE_SUFFIX].concat()),
                _ if has_address(&key) => order.rank(&key).map(|_| key),
                _ => Ok(key),
            }
        };
        native.raw_set("key", lua.create_function(key)?)?;

        let (order, counter) = (this.clone(), meter.clone());
        let named = move |lua: &Lua, values: MultiValue| {
            // This call, the one that takes its results, and the return from the prelude.
            counter.refund(3);
            values.into_iter().map(|value| order.named(lua, value)).collect::<Result<MultiValue>>()
        };
        native.raw_set("named_values", lua.create_function(named)?)
    }

    /// The hook that a `for` loop's values pass through. `next` is the prelude's.
    pub fn iterate(lua: &Lua, native: &Table, next: Function, meter: &Arc<Meter>) -> Result<Function> {
        let (advance, meter): (Function, _) = (native.raw_get("advance")?, meter.clone());
        lua.create_function(move |lua, (first, state, last): (Value, Value, Value)| {
            meter.refund(1);
            let is_plain = first.is_table() && !has_metamethod(&first, "__iter") && !has_metamethod(&first, "__call");
            let (table, last) = match first.as_function() {
                Some(function) if *function == next && state.is_table() => (state, last),
                None if is_plain => (first, Value::Nil),
                _ => return Ok((first, state, last)),
            };
            Ok((Value::Function(advance.clone()), Value::Table(lua.create_sequence_from([table])?), last))
        })
    }

    fn rank(&self, key: &Value) -> Result<Rank> {
        Ok(match key {
            Value::Nil => Rank::Start,
            Value::Integer(number) => number_rank(*number as f64),
            Value::Number(number) => number_rank(*number),
            Value::String(text) => Rank::Text(text.as_bytes().to_vec()),
            Value::Boolean(flag) => Rank::Flag(*flag),
            _ => match self.ids.raw_get(key)? {
                Some(id) => Rank::Object(id),
                None => Rank::Serial(self.serial(key)?),
            },
        })
    }

    fn serial(&self, value: &Value) -> Result<u64> {
        if let Some(serial) = self.serials.raw_get(value)? {
            return Ok(serial);
        }
        let serial = self.serials.raw_get::<Option<u64>>(true)?.unwrap_or(0) + 1;
        self.serials.raw_set(true, serial)?;
        self.serials.raw_set(value, serial).map(|()| serial)
    }

    /// Text in place of a value that Luau would show by its address.
    fn named(&self, lua: &Lua, value: Value) -> Result<Value> {
        if !has_address(&value) || has_metamethod(&value, "__tostring") {
            return Ok(value);
        }
        lua.pack(format!("{}: 0x{:016x}", value.type_name(), self.serial(&value)?))
    }

    fn first(&self, table: &Table) -> Result<Entry> {
        if let Some(entry) = next_in_list(table, &Rank::Start)? {
            return Ok(entry);
        }
        let mut least: Option<(Rank, Entry)> = None;
        table.for_each(|key: Value, value: Value| {
            let rank = self.rank(&key)?;
            if least.as_ref().is_none_or(|least| rank < least.0) {
                least = Some((rank, (key, value)));
            }
            Ok(())
        })?;
        Ok(least.map(|least| least.1).unwrap_or_default())
    }

    /// The entry after `last`, which is the key that this cursor gave before. Entries may be changed or removed meanwhile.
    fn advance(&self, lua: &Lua, cursor: &Table, last: &Value) -> Result<Entry> {
        let table: Table = cursor.raw_get(TABLE)?;
        let keys: Table = match cursor.raw_get(KEYS)? {
            Some(keys) => keys,
            None => {
                let rank = self.rank(last)?;
                if let Some(entry) = next_in_list(&table, &rank)? {
                    return Ok(entry);
                }
                let Some(keys) = self.keys_after(lua, &table, &rank)? else { return Ok(Entry::default()) };
                cursor.raw_set(KEYS, &keys).map(|()| keys)?
            }
        };
        loop {
            let key: Value = keys.raw_pop()?;
            let value: Value = table.raw_get(&key)?;
            if key.is_nil() || !value.is_nil() {
                return Ok((key, value));
            }
        }
    }

    fn keys_after(&self, lua: &Lua, table: &Table, last: &Rank) -> Result<Option<Table>> {
        // The keys wait in Lua, because only so many values can be held from outside it.
        let (mut found, mut ranks) = (None::<Table>, Vec::new());
        table.for_each(|key: Value, _: Value| {
            let rank = self.rank(&key)?;
            if rank > *last {
                ranks.push((rank, ranks.len() + 1));
                match &found {
                    Some(found) => found.raw_push(key)?,
                    None => found = Some(lua.create_sequence_from([key])?),
                }
            }
            Ok(())
        })?;
        let Some(found) = found else { return Ok(None) };
        ranks.sort_unstable();
        let keys = lua.create_table_with_capacity(ranks.len(), 0)?;
        ranks.iter().rev().try_for_each(|(_, place)| keys.raw_push(found.raw_get::<Value>(*place)?))?;
        Ok(Some(keys))
    }
}
