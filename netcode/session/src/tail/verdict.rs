//! The check that a host takes to be right, and how sure that is.

use lockjoint_rules::log::Check;

use crate::wire::{Connection, Note};

/// Machines with players, and then spectators, who therefore only break ties.
pub(crate) type Weight = (usize, usize);

#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub check: Check,
    /// The votes for it, or none if another check had as many.
    pub support: Weight,
}

impl Verdict {
    /// A simulating host's own.
    pub fn certain(check: Check) -> Self {
        Self { check, support: (usize::MAX, 0) }
    }

    /// Whether a machine of this weight that differs is as likely to be right, even if it missed the vote.
    pub fn ties_with(&self, weight: Weight) -> bool {
        self.support <= weight
    }

    pub fn write(&self, weight: Weight, connection: &mut Connection) {
        if self.ties_with(weight) {
            connection.write_note(&Note::Tied(self.check.tick));
        }
        connection.write_note(&Note::Check(self.check));
    }
}
