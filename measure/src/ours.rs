//! Lockjoint as an engine to be measured.

use lockjoint_sim::{BodyKind, Edit, ObjectId, Snapshot, Vec3, World};

use super::Engine;

/// A world, and the events of its scene.
pub struct Ours<'a> {
    /// At the present tick.
    pub world: World,
    /// Edits and their ticks, in order of tick.
    pub events: &'a [(u64, Edit)],
}

impl Engine for Ours<'_> {
    type Saved = Snapshot;

    fn step(&mut self) {
        let now = self.world.tick();
        let due = &self.events[self.events.partition_point(|(tick, _)| *tick < now)..];
        for (_, edit) in due.iter().take_while(|(tick, _)| *tick == now) {
            // An event that no longer applies does nothing.
            let _ = self.world.apply(edit);
        }
        self.world.step();
    }

    fn save(&self) -> Snapshot {
        self.world.save()
    }

    fn restore(&mut self, saved: &Snapshot) {
        self.world.restore(saved);
    }

    fn hash(&self) -> u64 {
        self.world.hash()
    }

    fn awake(&self) -> Vec<u64> {
        let awake = self.world.objects().filter(|object| object.kind() == BodyKind::Dynamic && !object.is_asleep());
        awake.map(|object| object.id().get()).collect()
    }

    fn nudge(&mut self, id: u64) {
        let id = ObjectId::new(id);
        if let Some(mass) = self.world.object(id).map(|object| object.mass()) {
            // It may not have been dynamic yet, 7 ticks ago.
            let _ = self.world.apply_impulse(id, Vec3::Y * (mass / 10));
        }
    }

    fn allow_reuse(&mut self, allowed: bool) {
        self.world.set_reuse(allowed);
    }

    fn snapshot_bytes(&self) -> usize {
        self.world.save().to_bytes().len()
    }
}
