//! The narrow phase for one body: each of its pairs, and then what it stands on as a whole.

use super::cache::Jacobians;
use super::manifolds::{encounter, passage_if_any, relation};
use super::pair::{Findings, Neighbour, Pair};
use crate::broadphase::Side;
use crate::collide::{Outcome, extent};
use crate::cursor::Cursor;
use crate::math::{Fx, quick};
use crate::object::Definition;
use crate::state::{Contact, Impulses};

/// A dynamic body, with its index and its contacts in the last step.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub side: Side<'a>,
    pub body: u32,
    pub last: &'a [Contact],
}

/// The lengths of a [`Findings`]' lists.
#[derive(Clone, Copy)]
pub(super) struct Marks {
    contacts: usize,
    constraints: usize,
    built: usize,
}

impl<'a> Subject<'a> {
    #[inline(always)]
    fn pair(&self, b: Neighbour<'a>, last: &mut Cursor<'a, Contact>) -> Pair<'a> {
        Pair { a: self.side, body: self.body, last: last.run(b.side.id, |contact| contact.b), b }
    }
}

impl Findings {
    #[inline(always)]
    pub(super) fn marks(&self) -> Marks {
        Marks { contacts: self.contacts.len(), constraints: self.contact_constraints.len(), built: self.built.len() }
    }

    pub(super) fn truncate(&mut self, marks: Marks) {
        self.contacts.truncate(marks.contacts);
        self.contact_constraints.truncate(marks.constraints);
        self.built.truncate(marks.built);
    }

    pub fn clear(&mut self) {
        self.truncate(Marks { contacts: 0, constraints: 0, built: 0 });
    }

    /// Adds a body's contacts with its neighbours, which come in id order.
    #[inline(always)]
    pub fn renew_around<'a>(
        &mut self,
        subject: Subject<'a>,
        neighbours: impl Iterator<Item = Neighbour<'a>> + Clone,
        jacobians: &Jacobians,
    ) {
        let (marks, mut last, mut refreshed) = (self.marks(), Cursor(subject.last), false);
        self.surfaces.clear();
        for neighbour in neighbours.clone() {
            let before = self.contact_constraints.len();
            let fresh = self.renew(&subject.pair(neighbour, &mut last), jacobians);
            if !neighbour.side.definition.is_dynamic() {
                refreshed |= fresh;
                self.surfaces.extend((self.contact_constraints.len() > before).then_some(neighbour.side.id));
            }
        }
        if !refreshed {
            return;
        }
        if self.surfaces.len() > 1 && self.weld(subject, neighbours.clone(), marks) {
            self.renew_welded(subject, neighbours, jacobians, marks);
        }
        self.hand_over(subject.last, marks);
    }

    /// Finds its manifolds with all its static and kinematic neighbours together, and tells whether that changed any.
    #[inline(never)]
    fn weld<'a>(
        &mut self,
        subject: Subject<'a>,
        all: impl Iterator<Item = Neighbour<'a>> + Clone,
        marks: Marks,
    ) -> bool {
        let (Self { surfaces, welded, contacts, contact_constraints, .. }, a) = (self, subject.side);
        let fixed = all.filter(|it| surfaces.binary_search(&it.side.id).is_ok());
        // Only what lies below the body's centre, as seen from another contact, can be under that contact's plane.
        let may_hide = contact_constraints[marks.constraints..].iter().any(|constraint| {
            let (cover, normal) = (contacts[constraint.contact as usize].b, constraint.normal());
            let is_below = |Neighbour { side: b, .. }: Neighbour| {
                let top = extent(b.definition.shape(), quick::inward(&b.place.axes, normal));
                b.id != cover && top.is_none_or(|top| top < normal.dot(a.place.centre - b.place.centre))
            };
            surfaces.binary_search(&cover).is_ok() && fixed.clone().any(is_below)
        });
        if !may_hide {
            return false;
        }
        welded.clear();
        for Neighbour { side: b, .. } in fixed.clone() {
            let (now, motion) = relation(a, b);
            welded.add(&encounter(a.definition, b.definition, &now), passage_if_any(a, b, &now, motion).as_ref());
        }
        let source = |at: u32| fixed.clone().nth(at as usize);
        let material = |it: &Definition| (it.friction_root, it.restitution, it.rolling_resistance);
        let still = |at: u32| {
            source(at)
                .filter(|it| it.body.is_none() && it.side.definition.surface.is_none())
                .map(|it| material(it.side.definition))
        };
        let shape_of = |at: u32| source(at).map_or(a.definition, |it| it.side.definition).shape();
        welded.hide_seams(a.definition.shape(), shape_of)
            | welded.join_planes(|one, other| still(one).is_some() && still(one) == still(other))
    }

    #[inline(never)]
    fn renew_welded<'a>(
        &mut self,
        subject: Subject<'a>,
        neighbours: impl Iterator<Item = Neighbour<'a>>,
        jacobians: &Jacobians,
        marks: Marks,
    ) {
        self.truncate(marks);
        let mut last = Cursor(subject.last);
        for neighbour @ Neighbour { side: b, .. } in neighbours {
            let pair = subject.pair(neighbour, &mut last);
            let Ok(source) = self.surfaces.binary_search(&b.id) else {
                self.renew(&pair, jacobians);
                continue;
            };
            let outcome = Outcome { lasting: false, ..self.welded.merge(source as u32) };
            self.narrow_phase.take(b.definition, Some(&self.welded), outcome);
            self.add_found(&pair, &relation(pair.a, b).0);
        }
    }

    /// A body that has passed from one object to the next starts with the load that it had on the first.
    #[inline]
    fn hand_over(&mut self, last: &[Contact], marks: Marks) {
        let is_new = |contact: &Contact| {
            contact.count > 0
                && contact.touching
                && self.surfaces.binary_search(&contact.b).is_ok()
                && contact.impulses.normal == [0; 4]
        };
        let own = &mut self.contacts[marks.contacts..];
        let Some(new) = own.iter().position(is_new) else { return };
        let left = last.iter().filter(|old| !own.iter().any(|contact| contact.b == old.b && contact.count > 0));
        let Some(old) = left.max_by_key(|old| old.impulses.pressure()).filter(|old| old.impulses.pressure() > Fx::ZERO)
        else {
            return;
        };
        // Friction's is in the other object's frame.
        own[new].inherit(&Contact { impulses: Impulses { friction: [0; 3], ..old.impulses }, ..*old });
    }
}
