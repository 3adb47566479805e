//! What the chunks of a format 1 replay hold. These types only read and convert, and their layout never changes.
//!
//! The chunks' heads, and the places by which they name shapes, are the same in every format.

use std::collections::BTreeMap;

use lockjoint_rules::bytes::{Malformed, Reader, decode, require};
use lockjoint_rules::log::{self, Check, Entry, Hashes, Slot};
use lockjoint_rules::{CommandId, PlayerId};
use lockjoint_sim::stored::format1::{Edit, Pose, Shape, Upgrade};
use serde::Deserialize;

use super::chunk::Flaw;
use super::counts::{require_few_edits, require_few_notes};
use super::header::{self, Header};
use super::keyframe::Change;
use super::record::{Record, hash_edits, logged_edits};
use super::shapes::{Part, ShapeReader, Stored};

/// The metadata and the config follow.
#[derive(Deserialize)]
struct Front {
    format_version: u32,
    simulation_version: u32,
    level: Level,
    tick_rate: u32,
    session: Option<u64>,
    recorded_by: RecordedBy,
    players: Vec<u8>,
    /// Its id and the version of its rules.
    game: Option<(String, u32)>,
}

#[derive(Deserialize)]
enum Level {
    Inputs,
    Edits,
    Full,
}

#[derive(Deserialize)]
enum RecordedBy {
    Run,
    Host,
    Client,
    Spectator,
}

pub(crate) fn header(bytes: &[u8]) -> Result<Header, Flaw> {
    let mut reader = Reader(bytes);
    let front: Front = reader.value()?;
    let (metadata, config): (BTreeMap<String, String>, Vec<u8>) = Reader(require_few_notes(reader.0)?).value()?;
    Ok(Header {
        is_trimmed: false,
        format_version: front.format_version,
        simulation_version: front.simulation_version,
        level: match front.level {
            Level::Inputs => header::Level::Inputs,
            Level::Edits => header::Level::Edits,
            Level::Full => header::Level::Full,
        },
        tick_rate: front.tick_rate,
        session: front.session,
        recorded_by: match front.recorded_by {
            RecordedBy::Run => header::RecordedBy::Run,
            RecordedBy::Host => header::RecordedBy::Host,
            RecordedBy::Client => header::RecordedBy::Client,
            RecordedBy::Spectator => header::RecordedBy::Spectator,
        },
        players: front.players.into_iter().map(PlayerId::new).collect(),
        game: front.game.map(|(id, rules_version)| lockjoint_rules::GameId::new(id, rules_version)),
        metadata,
        config,
    })
}

fn hashes(reader: &mut Reader<'_>) -> Result<Hashes, Malformed> {
    Ok(Hashes { game: reader.word()?, world: reader.word()? })
}

pub(crate) fn keyframe(bytes: &[u8], shapes: &ShapeReader<'_>) -> Result<(Change, Hashes), Flaw> {
    let mut reader = Reader(bytes);
    let hashes = hashes(&mut reader)?;
    let (delta, places, game) = reader.value()?;
    Ok((Change { delta, shapes: shapes.at_places(places)?, game: Some(game) }, hashes))
}

pub(crate) fn record(
    reader: &mut Reader<'_>,
    log: &mut Log,
    shapes: &ShapeReader<'_>,
    level: header::Level,
    tick: u64,
) -> Result<Record, Flaw> {
    let (mut entry, mut edits, mut change) = (log.entry(reader.sized()?)?, None, None);
    shapes.put_back(reader, logged_edits(&mut entry))?;
    let edits_hash = if level == header::Level::Inputs {
        reader.word()?
    } else {
        let edits: &mut Vec<_> = edits.insert(
            decode::<Vec<Edit>>(require_few_edits(reader.sized()?)?, "a tick's edits are unreadable")?.upgrade(),
        );
        shapes.put_back(reader, &mut *edits)?;
        hash_edits(edits)
    };
    let after = hashes(reader)?;
    if level == header::Level::Full {
        let (delta, places, game) = reader.value()?;
        change = Some(Change { delta, shapes: shapes.at_places(places)?, game });
    }
    Ok(Record { tick, entry, edits, edits_hash, after, change })
}

pub(crate) fn host_checks(bytes: &[u8]) -> Result<Vec<Check>, Malformed> {
    let checks: Vec<(u64, u64, [u8; 8])> = Reader(bytes).value()?;
    Ok(checks.into_iter().map(|(tick, span, digest)| Check { tick, span, digest }).collect())
}

#[derive(Deserialize)]
enum ShapeChunk {
    Whole(Shape),
    Compound(Vec<(Member, Pose)>),
}

#[derive(Deserialize)]
enum Member {
    Plain(Shape),
    At(u64),
}

impl Upgrade<Part> for Member {
    fn upgrade(self) -> Part {
        match self {
            Self::Plain(shape) => Part::Plain(shape.upgrade()),
            Self::At(place) => Part::At(place),
        }
    }
}

pub(crate) fn shape(bytes: &[u8]) -> Result<Stored, Malformed> {
    Ok(match decode(bytes, "a shape is unreadable")? {
        ShapeChunk::Whole(shape) => Stored::Whole(shape.upgrade()),
        ShapeChunk::Compound(parts) => Stored::Compound(parts.upgrade()),
    })
}

#[derive(Deserialize)]
enum Item {
    Join(u8),
    Leave(u8),
    /// The player, the command's id, and its bytes.
    Command(u8, u64, Vec<u8>),
    Edit(Edit),
}

impl Upgrade<log::Item> for Item {
    fn upgrade(self) -> log::Item {
        match self {
            Self::Join(player) => log::Item::Join(PlayerId::new(player)),
            Self::Leave(player) => log::Item::Leave(PlayerId::new(player)),
            Self::Command(player, id, bytes) => {
                log::Item::Command(log::Command { player: PlayerId::new(player), id: CommandId(id), bytes })
            }
            Self::Edit(edit) => log::Item::Edit(edit.upgrade()),
        }
    }
}

/// For each player in the last entry: whether the input was filled in, and the input.
#[derive(Default)]
pub(crate) struct Log(BTreeMap<u8, (bool, Vec<u8>)>);

impl Log {
    /// An entry is a list of operations on the one before, each a varint `argument << 2 | kind` and then its data.
    fn entry(&mut self, bytes: &[u8]) -> Result<Entry, Malformed> {
        let (mut data, mut items) = (Reader(bytes), Vec::new());
        while !data.0.is_empty() {
            match data.varint()? {
                0b0011 => {
                    let (player, input): (u8, Vec<u8>) = data.value()?;
                    require(player < 64 && input.len() <= 256, "an input is out of range")?;
                    self.0.entry(player).or_default().1 = input;
                }
                0b0111 => drop(self.0.remove(&data.value()?)),
                0b1011 => items.push(decode::<Item>(data.sized()?, "an item of the log is unreadable")?.upgrade()),
                operation => self.alter(operation >> 2, operation & 3, &mut data)?,
            }
        }
        let slots = self.0.iter().map(|(&player, (filled_in, input))| Slot {
            player: PlayerId::new(player),
            filled_in: *filled_in,
            input: input.as_slice().into(),
        });
        Ok(Entry { slots: slots.collect(), items })
    }

    fn alter(&mut self, player: u64, kind: u64, data: &mut Reader<'_>) -> Result<(), Malformed> {
        let seat = u8::try_from(player).ok().and_then(|player| self.0.get_mut(&player));
        let (filled_in, input) = seat.ok_or(Malformed("an input is for a player who is not there"))?;
        match kind {
            0 => *input = data.take(input.len() as u64)?.to_vec(),
            // A bit for each byte of the input, then the bytes whose bits are set.
            1 => {
                let mask = data.take(input.len().div_ceil(8) as u64)?;
                for at in (0..input.len()).filter(|at| mask[at / 8] & 1 << (at % 8) != 0) {
                    input[at] = data.value()?;
                }
            }
            2 => *filled_in ^= true,
            _ => return Err(Malformed("the log holds an unknown operation")),
        }
        Ok(())
    }
}
