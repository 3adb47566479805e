//! An entry as its difference from the one before. A tick in which no input changed takes no bytes.
//!
//! The bytes are a list of operations, each a varint `argument << 2 | kind` and then its data.

use super::{Entry, Item, Slot};
use crate::bytes::{Malformed, Reader, decode_tagged, encode, put_sized, put_varint, require};
use crate::limits::{MAX_INPUT_BYTES, MAX_PLAYERS};
use crate::player::PlayerId;

/// The player's new input, as long as the last.
const REPLACE: u64 = 0;
/// A bit for each byte of the player's input, then the bytes whose bits are set.
const PATCH: u64 = 1;
/// The player's input starts or stops being filled in.
const TOGGLE: u64 = 2;
/// Something rarer, named by the argument.
const RARE: u64 = 3;

/// A player, then a length and an input. Adds the slot if it is new.
const SET: u64 = 0;
/// A player whose slot goes.
const VACATE: u64 = 1;
/// A length and an [`Item`].
const ITEM: u64 = 2;

/// How an encoded [`Item::Command`] begins.
const COMMAND_TAG: u8 = 2;

/// Remembers the last entry's slots. One end of a stream writes with it, and the other reads with its own.
#[derive(Clone, Default)]
pub struct Delta {
    slots: Vec<Slot>,
    commands_only: bool,
}

impl Delta {
    /// For a client's stream. Other items are refused unread, since reading an edit builds its hulls and meshes.
    pub fn commands_only() -> Self {
        Self { slots: Vec::new(), commands_only: true }
    }

    pub fn write(&mut self, entry: &Entry) -> Vec<u8> {
        let mut out = Vec::new();
        for gone in self.slots.iter().filter(|old| place(&entry.slots, old.player).is_err()) {
            put_operation(&mut out, RARE, VACATE);
            out.push(gone.player.index());
        }
        for slot in &entry.slots {
            let old = place(&self.slots, slot.player).ok().map(|at| &self.slots[at]);
            put_input(&mut out, slot, old.map(|old| &*old.input));
            if slot.filled_in != old.is_some_and(|old| old.filled_in) {
                put_operation(&mut out, TOGGLE, slot.player.index().into());
            }
        }
        for item in &entry.items {
            put_operation(&mut out, RARE, ITEM);
            put_sized(&mut out, &encode(item));
        }
        self.slots.clone_from(&entry.slots);
        out
    }

    /// After an error nothing more of the stream can be read.
    pub fn read(&mut self, bytes: &[u8]) -> Result<Entry, Malformed> {
        let (mut reader, mut items) = (Reader(bytes), Vec::<Item>::new());
        while !reader.0.is_empty() {
            let operation = reader.varint()?;
            match (operation & 3, operation >> 2) {
                (RARE, SET) => self.set(reader.value()?, reader.sized()?)?,
                (RARE, VACATE) => {
                    let player: PlayerId = reader.value()?;
                    self.slots.retain(|slot| slot.player != player);
                }
                (RARE, ITEM) => items.push(self.item(reader.sized()?)?),
                (RARE, _) => return Err(Malformed::NEWER),
                (kind, player) => change(self.slot(player)?, kind, &mut reader)?,
            }
        }
        Ok(Entry { slots: self.slots.clone(), items })
    }

    fn item(&self, bytes: &[u8]) -> Result<Item, Malformed> {
        require(!self.commands_only || bytes.starts_with(&[COMMAND_TAG]), "a client may send only its own commands")?;
        decode_tagged(bytes, "an item of the log is unreadable")
    }

    fn set(&mut self, player: PlayerId, input: &[u8]) -> Result<(), Malformed> {
        require(player.index() < MAX_PLAYERS, "a player's number is over 63")?;
        require(input.len() <= MAX_INPUT_BYTES, "an input is over 256 bytes")?;
        match place(&self.slots, player) {
            Ok(at) => self.slots[at].input = input.into(),
            Err(at) => self.slots.insert(at, Slot { player, filled_in: false, input: input.into() }),
        }
        Ok(())
    }

    fn slot(&mut self, player: u64) -> Result<&mut Slot, Malformed> {
        let at = u8::try_from(player).ok().and_then(|index| place(&self.slots, PlayerId::new(index)).ok());
        at.map(|at| &mut self.slots[at]).ok_or(Malformed("an input is for a player who is not there"))
    }
}

fn place(slots: &[Slot], player: PlayerId) -> Result<usize, usize> {
    slots.binary_search_by_key(&player, |slot| slot.player)
}

fn put_operation(out: &mut Vec<u8>, kind: u64, argument: u64) {
    put_varint(out, argument << 2 | kind);
}

fn put_input(out: &mut Vec<u8>, slot: &Slot, old: Option<&[u8]>) {
    let (player, new) = (slot.player.index(), &*slot.input);
    let Some(old) = old.filter(|old| old.len() == new.len()) else {
        put_operation(out, RARE, SET);
        out.push(player);
        return put_sized(out, new);
    };
    if old == new {
        return;
    }
    let mut patch = vec![0; new.len().div_ceil(8)];
    for at in (0..new.len()).filter(|&at| old[at] != new[at]) {
        patch[at / 8] |= 1 << (at % 8);
        patch.push(new[at]);
    }
    let (kind, data) = if patch.len() < new.len() { (PATCH, &*patch) } else { (REPLACE, new) };
    put_operation(out, kind, player.into());
    out.extend_from_slice(data);
}

fn change(slot: &mut Slot, kind: u64, reader: &mut Reader<'_>) -> Result<(), Malformed> {
    let length = slot.input.len() as u64;
    match kind {
        REPLACE => slot.input = reader.take(length)?.into(),
        PATCH => {
            let mask = reader.take(length.div_ceil(8))?;
            let patched =
                |(at, &old): (usize, &u8)| if mask[at / 8] >> (at % 8) & 1 == 1 { reader.value() } else { Ok(old) };
            slot.input = slot.input.iter().enumerate().map(patched).collect::<Result<_, _>>()?;
        }
        _ => slot.filled_in = !slot.filled_in,
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn entry() -> impl Strategy<Value = Entry> {
        let input = prop_oneof![vec(0..2_u8, 9), vec(any::<u8>(), 0..3)];
        let slots = btree_map(prop_oneof![0..3_u8, Just(63)], (any::<bool>(), input), 0..4);
        (slots, vec(0..9_u8, 0..2)).prop_map(|(slots, joins)| Entry {
            slots: slots
                .into_iter()
                .map(|(index, (filled_in, input))| Slot {
                    player: PlayerId::new(index),
                    filled_in,
                    input: input.into(),
                })
                .collect(),
            items: joins.into_iter().map(|index| Item::Join(PlayerId::new(index))).collect(),
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_run_of_entries_reads_back(entries in vec(entry(), 1..20)) {
            let (mut writer, mut reader) = (Delta::default(), Delta::default());
            for entry in entries {
                prop_assert_eq!(reader.read(&writer.write(&entry)), Ok(entry));
            }
        }

        #[test]
        fn whatever_is_read_from_noise_can_be_written_again(first in entry(), noise in vec(0..16_u8, 0..12)) {
            let mut reader = Delta::default();
            reader.write(&first);
            if let Ok(entry) = reader.read(&noise) {
                prop_assert_eq!(Delta::default().read(&Delta::default().write(&entry)), Ok(entry));
            }
        }
    }

    #[test]
    fn a_repeat_is_free_and_one_changed_byte_costs_three() {
        let with = |input: [u8; 8]| Entry {
            slots: vec![Slot { player: PlayerId::new(5), filled_in: false, input: input.into() }],
            items: Vec::new(),
        };
        let mut writer = Delta::default();
        writer.write(&with([0; 8]));
        assert_eq!(writer.write(&with([0; 8])), [0_u8; 0]);
        assert_eq!(writer.write(&with([0, 0, 9, 0, 0, 0, 0, 0])), [5 << 2 | 1, 0b100, 9]);
    }
}
