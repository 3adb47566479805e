//! A saved world: its bytes, and how it differs from another.

mod compare;
mod fields;
mod format1;
mod format2;
mod image;
pub(crate) mod shapes;
mod validate;

use alloc::vec::Vec;

pub use self::compare::{Changes, Difference};
use self::image::Image;
use self::shapes::Shapes;
use crate::constants::SIMULATION_VERSION;
use crate::error::Error;
use crate::hash::{encode, hash_bytes};
use crate::id::ObjectId;
use crate::math::Pose;
use crate::state::State;
use crate::stored::Unreadable;

const MAGIC: [u8; 4] = *b"LJSN";
const DELTA_MAGIC: [u8; 4] = *b"LJSD";
const FORMAT_VERSION: u32 = 2;
const UNDECODABLE: SnapshotError = SnapshotError::Damaged("it cannot be decoded");

/// The whole state of a world at one tick. It shares what has not changed with that world and with other snapshots,
/// so making or cloning one takes constant time.
#[derive(Clone, Debug)]
pub struct Snapshot(pub(crate) State);

/// Why bytes could not be read as a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// They do not begin as one does.
    #[error("this is not a Lockjoint snapshot")]
    NotASnapshot,
    /// A later release wrote them, in this format version. Either the version is unknown here, or they hold a property,
    /// a kind or a required section that is.
    #[error("the snapshot needs a later release of Lockjoint (it has format version {0})")]
    NewerFormat(u32),
    /// They were cut short or altered.
    #[error("the snapshot is damaged: {0}")]
    Damaged(&'static str),
    /// They hold a value that no world could have.
    #[error("the snapshot holds an invalid value: {0}")]
    Invalid(#[from] Error),
    /// There are more of them than [`Snapshot::MAX_BYTES`].
    #[error("the snapshot is larger than the limit of {} MiB", Snapshot::MAX_BYTES >> 20)]
    TooLarge,
}

impl Snapshot {
    /// The most bytes that [`Self::from_bytes`] reads: 256 MiB.
    pub const MAX_BYTES: usize = 256 << 20;

    /// The number of steps that led to this state.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// As [`World::hash`](crate::World::hash).
    pub fn hash(&self) -> u64 {
        self.0.hash()
    }

    /// As [`World::hash_from_scratch`](crate::World::hash_from_scratch).
    pub fn hash_from_scratch(&self) -> u64 {
        self.0.hash_from_scratch()
    }

    /// The state as bytes. Equal states give equal bytes, on any machine. A shape's data is written once, however
    /// many objects have it.
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(MAGIC, &Image::of(&self.0, &mut Shapes::after(&State::default())))
    }

    /// As [`Self::to_bytes`], for bytes that are to be stored.
    ///
    /// # Errors
    ///
    /// They would be too many for [`Self::from_bytes`].
    pub fn try_to_bytes(&self) -> Result<Vec<u8>, SnapshotError> {
        let bytes = self.to_bytes();
        check_size(&bytes).map(|()| bytes)
    }

    /// Reads what [`Self::to_bytes`] wrote. From another simulation version, every property is kept, and carry-over
    /// such as contacts and sleep starts afresh.
    ///
    /// # Errors
    ///
    /// The bytes are damaged, are too many, need a later release, or are not a snapshot.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        check_size(bytes)?;
        open(MAGIC, bytes, Shapes::after(&State::default()))
    }

    /// Whether `bytes` begin as a snapshot does.
    pub fn is_snapshot(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC)
    }

    /// The [`SIMULATION_VERSION`] under which a snapshot's bytes were written.
    pub fn simulation_version_of(bytes: &[u8]) -> Option<u32> {
        let ((_format, simulation), _) = postcard::take_from_bytes::<(u32, u32)>(bytes.strip_prefix(&MAGIC)?).ok()?;
        Some(simulation)
    }

    /// Every value that differs between this state (`a`) and `other` (`b`): the world's own, then objects'
    /// properties in id order, then carry-over. It is empty exactly if the two are the same.
    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        compare::differences(&self.0, &other.0)
    }

    /// What a renderer that last drew `earlier` has to update.
    pub fn changes_since(&self, earlier: &Self) -> Changes {
        compare::changes(&earlier.0, &self.0)
    }

    /// The objects that have [moved](Changes::moved) since `earlier`, each with its pose then and now.
    pub fn moves_since(&self, earlier: &Self) -> Vec<(ObjectId, [Pose; 2])> {
        compare::moves(&earlier.0, &self.0, |id, poses| (id, poses))
    }
}

fn check_size(bytes: &[u8]) -> Result<(), SnapshotError> {
    if bytes.len() > Snapshot::MAX_BYTES { Err(SnapshotError::TooLarge) } else { Ok(()) }
}

/// Magic, format version, simulation version, the image, and a checksum of all that.
fn seal(magic: [u8; 4], image: &Image) -> Vec<u8> {
    let mut bytes = encode(&(magic, FORMAT_VERSION, SIMULATION_VERSION), Vec::new());
    format2::write(image, &mut bytes);
    bytes.extend(hash_bytes(&bytes).to_le_bytes());
    bytes
}

fn open(magic: [u8; 4], bytes: &[u8], shapes: Shapes<'_>) -> Result<Snapshot, SnapshotError> {
    if !bytes.starts_with(&magic) {
        return Err(SnapshotError::NotASnapshot);
    }
    let sealed = bytes.split_last_chunk().filter(|(body, sum)| hash_bytes(body) == u64::from_le_bytes(**sum));
    let (body, _) = sealed.ok_or(SnapshotError::Damaged("its checksum does not match"))?;
    let ((_, format, simulation), body) =
        postcard::take_from_bytes::<([u8; 4], u32, u32)>(body).or(Err(UNDECODABLE))?;
    let image = match format {
        0 => Err(Unreadable::Damaged),
        1 => format1::read(body),
        FORMAT_VERSION => format2::read(body),
        _ => Err(Unreadable::Newer),
    };
    match image {
        Ok(image) => image.build(shapes, simulation == SIMULATION_VERSION).map(Snapshot),
        Err(Unreadable::Newer) => Err(SnapshotError::NewerFormat(format)),
        Err(Unreadable::Damaged) => Err(UNDECODABLE),
    }
}

fn ensure(holds: bool, otherwise: &'static str) -> Result<(), SnapshotError> {
    if holds { Ok(()) } else { Err(SnapshotError::Damaged(otherwise)) }
}

#[cfg(test)]
mod tests;
