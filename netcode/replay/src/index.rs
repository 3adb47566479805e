//! What the heads of a replay's chunks say: its extent, where its whole states are, and which hosts it followed.

use lockjoint_rules::Description;

use super::chunk::{DESCRIPTION, Flaw, HANDOVER, Head, KEYFRAME, MAX_DESCRIPTION_BYTES, RECONNECT, REPAIR, TRACK};
use super::cursor::{Place, ReplayFile};
use super::error::{ReplayError, TooLarge};
use super::handover::Lineage;

/// What a replay holds, from the heads of its chunks. Damage inside a chunk shows only when that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The starting state's tick.
    pub first_tick: u64,
    /// The last state that can be reached.
    pub last_tick: u64,
    /// How many ticks it holds: those from the first to the last, less any gaps.
    pub ticks: u64,
    /// Its size.
    pub bytes: u64,
    /// What comes after `last_tick`.
    pub ending: Ending,
}

/// How a replay ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// With its end mark.
    Finished,
    /// Too soon: the recorder crashed, ran out of room, or is still at work.
    Cut,
    /// In bytes that cannot be read.
    Damaged,
}

/// A point at which the machine that recorded took another's state in place of its own. The replay holds both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resync {
    /// Why it did.
    pub kind: ResyncKind,
    /// The tick of the state that it gave up.
    pub from: u64,
    /// The tick of the state that it took. If that is later, the replay has a gap between the two.
    pub to: u64,
}

/// Why a state was replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResyncKind {
    /// It had parted from the host's.
    Repair,
    /// The machine had been away.
    Reconnect,
}

/// Where a whole state is.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub place: Place,
    pub tick: u64,
    kind: Option<ResyncKind>,
}

impl Mark {
    pub fn resync(&self) -> Option<Resync> {
        self.kind.map(|kind| Resync { kind, from: self.place.tick, to: self.tick })
    }
}

#[derive(Clone)]
pub(crate) struct Index {
    pub summary: Summary,
    /// In order of tick. The first is the start.
    pub marks: Vec<Mark>,
    pub has_track: bool,
    pub lineage: Lineage,
    /// After the last whole chunk.
    pub end: Place,
}

impl Index {
    pub fn scan(file: &ReplayFile) -> Result<(Self, Description), ReplayError> {
        let (mut description, mut described_bytes) = (Description::default(), 0);
        let (mut place, mut ticks, mut has_track) = (file.beginning(), 0, false);
        let (first_tick, mut marks) = (place.tick, vec![Mark { place, tick: place.tick, kind: None }]);
        let mut lineage = Lineage::new(file.header.session);
        let ending = loop {
            let head = place.head(&file.source).and_then(|head| {
                match head {
                    Some(head @ Head { kind: HANDOVER, .. }) => lineage.push(file.handover(place.offset, &head)?),
                    Some(head @ Head { kind: DESCRIPTION, plain_bytes, .. }) => {
                        described_bytes += plain_bytes as usize;
                        if described_bytes > MAX_DESCRIPTION_BYTES {
                            return Err(TooLarge("its description of the game's types may take at most 1 MiB").into());
                        }
                        description.read_news(&file.source.contents(place.offset, &head)?)?;
                    }
                    _ => {}
                }
                Ok(head)
            });
            let head = match head {
                Ok(Some(head)) => head,
                Ok(None) => break Ending::Finished,
                Err(Flaw::Cut) => break Ending::Cut,
                Err(Flaw::Damaged(_)) => break Ending::Damaged,
                Err(flaw) => return Err(flaw.after(Some(place.tick))),
            };
            let mark = |kind| Mark { place, tick: head.tick, kind };
            match head.kind {
                KEYFRAME if place.offset > marks[0].place.offset => marks.push(mark(None)),
                REPAIR => marks.push(mark(Some(ResyncKind::Repair))),
                RECONNECT => marks.push(mark(Some(ResyncKind::Reconnect))),
                TRACK => has_track = true,
                _ => {}
            }
            ticks += u64::from(head.ticks);
            place.pass(&head);
        };
        let summary = Summary { first_tick, last_tick: place.tick, ticks, bytes: file.source.length, ending };
        Ok((Self { summary, marks, has_track, lineage, end: place }, description))
    }

    /// The offset and head of each whole chunk after the header.
    pub fn heads(&self, file: &ReplayFile) -> impl Iterator<Item = Result<(u64, Head), ReplayError>> {
        let mut place = file.front();
        std::iter::from_fn(move || {
            let Place { offset, tick, .. } = Some(place).filter(|place| place.offset < self.end.offset)?;
            let head = file.source.head(offset).inspect(|head| place.pass(head));
            Some(head.map(|head| (offset, head)).map_err(|flaw| flaw.after(Some(tick))))
        })
    }

    /// The last state at or before `tick`, or else the first.
    pub fn mark_before(&self, tick: u64) -> Mark {
        self.marks[self.marks.partition_point(|mark| mark.tick <= tick).saturating_sub(1)]
    }

    /// Says why, if the replay has no state at `tick`.
    pub fn require_tick(&self, tick: u64) -> Result<(), ReplayError> {
        let Summary { first_tick: first, last_tick: last, .. } = self.summary;
        if !(first..=last).contains(&tick) {
            return Err(ReplayError::NoSuchTick { tick, first, last });
        }
        match self.marks.get(self.marks.partition_point(|mark| mark.tick <= tick)).and_then(Mark::resync) {
            Some(Resync { from, to, .. }) if from < tick => Err(ReplayError::InGap { tick, from, to }),
            _ => Ok(()),
        }
    }
}
