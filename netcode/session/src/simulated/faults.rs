//! Desyncs for tests, planted from outside by rules that wrap the game's.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lockjoint_rules::{Checkpoint, Description, GameId, GameState, Malformed, Part, PlayerId, Rules, Tick};
use lockjoint_sim::{Edit, Fx, ObjectId, Property, Vec3, World};

/// One least bit added to an object's `velocity.x`.
struct Fault {
    tick: u64,
    object: ObjectId,
    /// Whether it applied when its tick last ran.
    planted: bool,
}

#[derive(Default)]
struct List {
    waiting: Vec<Fault>,
    any_confirmed: bool,
}

/// One machine's faults.
#[derive(Clone, Default)]
pub(super) struct Faults(Arc<Mutex<List>>);

impl Faults {
    fn list(&self) -> MutexGuard<'_, List> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn around(&self, rules: Arc<dyn Rules>) -> Arc<dyn Rules> {
        Arc::new(Faulty(rules, self.clone()))
    }

    pub fn add(&self, tick: u64, object: ObjectId) {
        self.list().waiting.push(Fault { tick, object, planted: false });
    }

    /// A fault that is behind the `confirmed` tick does not happen again, so a repair can play that tick rightly. While the
    /// machine `is_interrupted`, nothing that it predicted stands.
    pub fn settle(&self, confirmed: u64, is_interrupted: bool) {
        let List { waiting, any_confirmed } = &mut *self.list();
        waiting.extract_if(.., |fault| fault.tick < confirmed).for_each(|fault| *any_confirmed |= fault.planted);
        waiting.iter_mut().for_each(|fault| fault.planted &= !is_interrupted);
    }

    pub fn any_took_effect(&self) -> bool {
        self.list().any_confirmed
    }
}

struct Faulty<T>(T, Faults);

impl Rules for Faulty<Arc<dyn Rules>> {
    fn id(&self) -> GameId {
        self.0.id()
    }

    fn open(&self, state: &[u8], config: &[u8]) -> Result<Box<dyn GameState>, Malformed> {
        Ok(Box::new(Faulty(self.0.open(state, config)?, self.1.clone())))
    }

    fn idle_input(&self) -> Vec<u8> {
        self.0.idle_input()
    }

    fn guess(&self, last: &[u8]) -> Vec<u8> {
        self.0.guess(last)
    }

    fn check(&self, part: Part, bytes: &[u8]) -> Result<(), Malformed> {
        self.0.check(part, bytes)
    }

    fn to_json(&self, part: Part, bytes: &[u8]) -> Option<String> {
        self.0.to_json(part, bytes)
    }

    fn describe(&self, part: Part, bytes: &[u8], description: &mut Description) {
        self.0.describe(part, bytes, description);
    }
}

impl GameState for Faulty<Box<dyn GameState>> {
    fn tick(&mut self, world: &mut World, tick: &mut Tick<'_, dyn GameState>) -> Result<(), Malformed> {
        self.0.tick(world, tick)?;
        for fault in self.1.list().waiting.iter_mut().filter(|fault| fault.tick == tick.number()) {
            fault.planted = nudge(world, fault.object).is_some();
        }
        Ok(())
    }

    fn save(&self) -> Vec<u8> {
        self.0.save()
    }

    fn load(&mut self, state: &[u8]) -> Result<(), Malformed> {
        self.0.load(state)
    }

    fn veto(&self, world: &World, player: PlayerId, command: &[u8]) -> Option<String> {
        self.0.veto(world, player, command)
    }

    fn awaits_confirmation(&self, tick: u64) -> bool {
        self.0.awaits_confirmation(tick)
    }

    fn checkpoint(&self) -> Box<dyn Checkpoint> {
        self.0.checkpoint()
    }

    fn restore(&mut self, checkpoint: &dyn Checkpoint) {
        self.0.restore(checkpoint);
    }

    fn wrapped(&self) -> Option<&dyn GameState> {
        Some(&*self.0)
    }
}

/// `None` if the object is missing or cannot move.
fn nudge(world: &mut World, object: ObjectId) -> Option<()> {
    let velocity = world.object(object)?.velocity() + Vec3::new(Fx::from_bits(1), Fx::ZERO, Fx::ZERO);
    world.apply(&Edit::Set(object, Property::Velocity(velocity))).ok()?;
    (world.object(object)?.velocity() == velocity).then_some(())
}
