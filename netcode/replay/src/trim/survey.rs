//! Playing the whole world once, for who needs whom and for what a part of it has to match.

use std::collections::BTreeSet;

use lockjoint_sim::{Edit, ObjectId, Snapshot, World, excerpt};

use super::needs::Needs;
use super::whole::{Turn, Whole};
use crate::error::ReplayError;
use crate::playback::Replay;

/// How many times the whole state is kept. The chosen objects are matched in every tick.
const CHECKPOINTS: u64 = 32;

pub(super) struct Survey {
    pub start: Snapshot,
    pub needs: Needs,
    /// In the order in which they appear.
    pub chosen: Vec<ObjectId>,
    pub all: BTreeSet<ObjectId>,
    pub turns: Vec<Seen>,
}

/// What is kept of a [`Turn`].
pub(super) struct Seen {
    pub edits: Option<Vec<Edit>>,
    pub is_stored: bool,
    /// How many objects had been chosen by then, and their hash.
    pub chosen: (usize, u64),
    /// The state after it, if that is stored or a checkpoint.
    pub after: Option<Snapshot>,
}

pub(super) fn hash_of(state: &Snapshot, ids: &[ObjectId]) -> u64 {
    ids.iter().filter_map(|&id| excerpt::motion_hash(state, id)).fold(0, u64::wrapping_add)
}

impl Survey {
    pub fn of(replay: &Replay, [from, to]: [u64; 2], names: &[String]) -> Result<Self, ReplayError> {
        let (mut whole, nothing) = (Whole::new(replay, [from, to])?, World::new().save());
        let (needs, chosen, all, turns) = Default::default();
        let mut survey = Self { start: whole.state(), needs, chosen, all, turns };
        let (mut found, mut names) = (Vec::new(), Vec::from_iter(names.iter().map(|name| (&**name, false))));
        survey.meet([&nothing, &whole.state()], &mut names);
        excerpt::needs(&nothing, &survey.start, &mut found);
        while let Some(Turn { before, edits, after, is_stored }) = whole.next()? {
            if let Some((edits, edited)) = edits.as_ref().filter(|(edits, _)| !edits.is_empty()) {
                survey.meet([&before, edited], &mut names);
                edits.iter().for_each(|edit| excerpt::needs_of_edit(edit, edited, &mut found));
            }
            if is_stored {
                survey.meet([&before, &after], &mut names);
            }
            excerpt::needs(if edits.is_some() { &before } else { &nothing }, &after, &mut found);
            if edits.is_some() {
                survey.needs.note_tick(before.tick(), &mut found);
            }
            let is_due = after.tick() == to || (after.tick() - from).is_multiple_of((to - from).div_ceil(CHECKPOINTS));
            let chosen = (survey.chosen.len(), hash_of(&after, &survey.chosen));
            let (edits, after) = (edits.map(|(edits, _)| edits), (is_due || is_stored).then_some(after));
            survey.turns.push(Seen { edits, is_stored, chosen, after });
        }
        [to, to + 1].into_iter().for_each(|tick| survey.needs.note_tick(tick, &mut found));
        match names.into_iter().find(|(_, is_found)| !is_found) {
            Some((name, _)) => Err(ReplayError::NoSuchObject { name: name.into(), first: from, last: to }),
            None => Ok(survey),
        }
    }

    /// Notes the objects that are new or changed, and which of the names they answer to.
    fn meet(&mut self, [earlier, later]: [&Snapshot; 2], names: &mut [(&str, bool)]) {
        let changes = later.changes_since(earlier);
        for object in changes.spawned.iter().chain(&changes.edited).filter_map(|&id| later.object(id)) {
            let id = object.id();
            self.all.insert(id);
            for (_, is_found) in
                names.iter_mut().filter(|(name, _)| object.name() == Some(name) || name.parse() == Ok(id.get()))
            {
                *is_found = true;
                if !self.chosen.contains(&id) {
                    self.chosen.push(id);
                }
            }
        }
    }
}
