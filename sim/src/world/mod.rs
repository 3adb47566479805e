//! A world: its state, the one door for edits, and the step.

mod apply;
mod carry;
mod character;
mod contacts;
mod course;
mod crowd;
mod drawing;
mod filter;
mod gather;
mod grip;
mod joint_list;
mod joints;
mod materials;
mod outcome;
mod pairs;
mod pool;
mod queries;
mod sensors;
mod slices;
mod step;
mod store;
mod strays;
mod surge;
mod touches;
mod verbs;
mod view;
mod wheel_reading;
mod wheels;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

pub use self::character::{Ground, Intent, Stride};
pub use self::contacts::{ContactPair, ContactPoint};
pub use self::filter::Filter;
use self::pool::Pool;
use self::slices::{Attempt, Slicer, Start};
use self::step::Tick;
use self::store::Store;
pub use self::view::{JointReading, ObjectRef};
pub use self::wheel_reading::WheelReading;
use crate::edit::Edit;
use crate::error::Error;
use crate::id::{JointId, ObjectId};
use crate::island::{Prediction, Predictions};
use crate::joint::Joint;
use crate::settings::Settings;
use crate::snapshot::Snapshot;
use crate::solver::{Clock, Simd};
use crate::state::Touch;
use crate::threads::Threads;

/// Objects and their joints, stepped in fixed ticks.
///
/// ```
/// use lockjoint_sim::{Joint, Object, Shape, World, fx, vec3};
///
/// let mut world = World::new();
/// let gate = world.spawn(Object::new(Shape::cuboid(vec3!(2, 1, 0.1))).at(vec3!(0, 0.6, 0)))?;
/// world.set_joint(gate, Joint::hinge().anchor(vec3!(-1, 0, 0)).limits(fx!(0), fx!(120)))?;
/// world.apply_impulse(gate, vec3!(0, 0, -200))?;
///
/// let before = world.save();
/// world.step();
/// let predicted = world.hash();
/// world.restore(&before);
/// world.step();
/// assert_eq!(world.hash(), predicted);
/// # Ok::<(), lockjoint_sim::Error>(())
/// ```
#[derive(Clone)]
pub struct World {
    store: Store,
    journal: Option<Vec<Edit>>,
    simd: Simd,
    threads: Threads,
    predictions: Predictions,
    tick: Tick,
    slicer: Slicer,
    pool: Pool,
}

impl World {
    /// An empty world with the default [`Settings`].
    pub fn new() -> Self {
        Self {
            store: Store::default(),
            journal: None,
            simd: Simd::best(),
            threads: Threads::default(),
            predictions: Predictions::default(),
            tick: Tick::default(),
            slicer: Slicer::default(),
            pool: Pool::default(),
        }
    }

    /// An empty world.
    ///
    /// # Errors
    ///
    /// A setting is out of range.
    pub fn with_settings(settings: Settings) -> Result<Self, Error> {
        let mut world = Self::new();
        world.apply(&Edit::Settings(settings)).map(|_| world)
    }

    /// Advances by one tick.
    pub fn step(&mut self) {
        let (steps, settings) = self.store.state.settings.steps();
        self.predictions.note_start(&self.store.state);
        let (threads, worth) = (self.threads, self.tick.slots.len() / step::LEAST_LIGHT_SHARE);
        threads.awake(worth, || (0..steps).for_each(|step| self.take_step(&settings, step, step + 1 == steps)));
    }

    /// A tick is one step, or at a low tick rate two or three.
    #[inline(never)]
    fn take_step(&mut self, settings: &Settings, step: u32, is_last: bool) {
        let has_characters = !self.store.index.awake_characters.is_empty();
        // Edits' forces last for the tick, and characters' for the step.
        let loads = (has_characters && !is_last).then(|| self.store.state.loads.clone());
        let plans = if has_characters { self.drive_characters(settings, step) } else { Vec::new() };
        let Self { store, tick, slicer, pool, predictions, simd, threads, .. } = self;
        let clock = Clock::new(settings);
        let mut shared = pool.take();
        let frame = Arc::make_mut(&mut shared);

        let mut attempt = Attempt::default();
        let (before, reactions) = loop {
            tick.gather_bodies(store, &clock, *simd, *threads);
            tick.expect_motors(&mut store.index, &clock);
            tick.expect_arcs(&mut store.index, &clock);
            tick.wake_touched(store, &clock);
            let before = predictions.are_kept().then(|| store.state.clone());
            let prediction = predictions.of(&store.state, step).filter(|_| attempt.may_reuse());
            let prediction = prediction.inspect(|prediction| tick.reuse(store, &plans, prediction));
            let (contacts, reactions, wheels) = prediction.map(Prediction::carry_over).unwrap_or_default();
            let (last_contacts, last_reactions) = (store.state.contacts(), store.state.reactions());
            let caches = (&mut store.index, &mut store.jacobians);
            tick.find_contacts(caches, [&last_contacts, contacts], *simd, *threads, frame);
            tick.find_joints(&store.index, &last_reactions, *simd, *threads);
            let last_wheels = store.state.wheels();
            tick.find_wheels(&store.index, [&last_wheels, wheels], &clock);
            tick.find_islands();
            tick.foresee_bounces(&store.jacobians.all, &frame.contacts, &clock);
            tick.solve(&store.jacobians.all, &clock, *simd, *threads, &mut frame.contacts);
            tick.wheels.roll(&clock, &mut tick.bodies);
            tick.note_support(settings, &frame.contacts);
            let start = Start {
                store,
                settings,
                clock: &clock,
                simd: *simd,
                last_contacts: &last_contacts,
                last_reactions: &last_reactions,
                last_wheels: &last_wheels,
            };
            if slicer.retake(tick, start, &mut attempt, &mut frame.contacts) {
                tick.finish_characters(store, &plans);
                tick.note_touches(&store.index, &last_contacts, frame);
                break (before, reactions);
            }
            slicer.wake_reached(store);
        };
        tick.note_habits(&store.state, &clock);
        tick.find_crossings(&store.index, slicer.waypoints(), &clock);
        tick.settle_joints(store, reactions, frame);
        tick.watch_calm(settings, frame);
        tick.publish(store, *simd, frame);
        tick.sense(store, frame);
        if step > 0 {
            frame.broken.extend_from_slice(&store.state.frame().broken);
            frame.broken.sort_unstable();
            touches::join_events(&store.state.frame().touches, &mut frame.touches);
        }

        pool.watch(&shared);
        if let Some(loads) = loads {
            store.state.loads = loads;
        }
        if is_last {
            store.state.finish_tick(shared)
        } else {
            store.state.set_frame(shared)
        }
        // A crowd's islands may come to touch when neither has changed, so none of them can be taken to repeat.
        if let Some(before) = before.filter(|_| tick.crowds.is_empty()) {
            predictions.keep(Prediction { step, before, after: store.state.clone(), plans });
        }
    }

    /// Makes a change, and gives the ids of the objects that it added, in the order given.
    ///
    /// # Errors
    ///
    /// The edit is refused, and the world is as it was.
    pub fn apply(&mut self, edit: &Edit) -> Result<Vec<ObjectId>, Error> {
        let mut spawned = Vec::new();
        self.store.apply(edit, &mut spawned)?;
        self.journal.iter_mut().for_each(|journal| journal.push(edit.clone()));
        Ok(spawned)
    }

    /// Starts or stops keeping a list of the edits that apply. Stopping discards it.
    pub fn record_edits(&mut self, record: bool) {
        self.journal = record.then(|| self.journal.take().unwrap_or_default());
    }

    /// Takes the edits recorded since the last call.
    pub fn take_edits(&mut self) -> Vec<Edit> {
        self.journal.as_mut().map(core::mem::take).unwrap_or_default()
    }

    /// The state as it is now. This takes constant time.
    pub fn save(&self) -> Snapshot {
        Snapshot(self.store.state.clone())
    }

    /// Returns to a state, from this world or any other. The cost follows what differs.
    ///
    /// A world remembers the ticks that are saved one after another, and as many as it lately went back. When it steps through
    /// one of them again, each island that nothing new can reach takes its result from the first time.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.predictions.note_restore(self.tick(), snapshot.tick());
        self.store.restore(&snapshot.0);
    }

    /// A hash of the whole state. Its cost follows what is awake.
    pub fn hash(&self) -> u64 {
        self.store.state.hash()
    }

    /// The same value as [`Self::hash`], from every object afresh: a check on that one's bookkeeping.
    pub fn hash_from_scratch(&self) -> u64 {
        self.store.state.hash_from_scratch()
    }

    /// The number of steps taken.
    pub fn tick(&self) -> u64 {
        self.store.state.tick
    }

    /// The settings. [`Edit::Settings`] changes them.
    pub fn settings(&self) -> Settings {
        self.store.state.settings
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.store.state.len() as usize
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The object with this id.
    pub fn object(&self, id: ObjectId) -> Option<ObjectRef<'_>> {
        self.store.state.object(id).map(|(entry, motion)| ObjectRef { id, entry, motion })
    }

    /// Every object, in id order.
    pub fn objects(&self) -> impl Iterator<Item = ObjectRef<'_>> {
        let state = &self.store.state;
        state.entries().iter().filter_map(|(id, entry)| Some(ObjectRef { id, entry, motion: state.motion(id, entry)? }))
    }

    /// The objects with this name, in id order.
    pub fn named(&self, name: &str) -> impl Iterator<Item = ObjectRef<'_>> {
        let candidates = self.store.index.names.candidates(name).filter_map(|id| self.object(id));
        candidates.filter(move |object| object.name() == Some(name))
    }

    /// A joint exactly as it was set, with its zero and turns. Setting it again keeps those, unless `to` has been changed.
    pub fn joint(&self, id: impl Into<JointId>) -> Option<Joint> {
        self.store.joint(&id.into()).ok().map(Joint::to_read_back)
    }

    /// A joint's position, speed and load.
    pub fn joint_reading(&self, id: impl Into<JointId>) -> Option<JointReading> {
        JointReading::new(&self.store.state, &id.into())
    }

    /// The touches that began or ended in the last step, and what entered or left a sensor, in id order.
    pub fn touches(&self) -> &[Touch] {
        &self.store.state.frame().touches
    }

    /// In id order: what was in this sensor after the last step, or the sensors that this object was in.
    pub fn sensed(&self, id: ObjectId) -> &[ObjectId] {
        self.store.state.overlaps_of(id)
    }

    /// The joints that broke in the last step, in id order.
    pub fn broken_joints(&self) -> &[JointId] {
        &self.store.state.frame().broken
    }

    /// Allows the solver to use SIMD instructions, as it does by default, or keeps it to the scalar path. The bits are
    /// the same either way.
    pub fn set_simd(&mut self, allowed: bool) {
        self.simd = if allowed { Simd::best() } else { Simd::Scalar };
    }

    /// Allows steps after a [restore](Self::restore) to reuse earlier results, as they do by default, or makes them
    /// simulate everything. The bits are the same either way.
    pub fn set_reuse(&mut self, allowed: bool) {
        self.predictions.disable(!allowed);
    }

    /// How many bodies the last step took from an earlier prediction instead of simulating.
    pub fn reused_bodies(&self) -> usize {
        self.tick.bodies.iter().filter(|body| body.is_reused()).count()
    }

    /// Lets steps share their work among the threads of the current `rayon` pool, which by default they do not. The bits
    /// are the same for any number of threads.
    #[cfg(feature = "parallel")]
    pub fn set_parallel(&mut self, allowed: bool) {
        self.threads.allowed = allowed;
    }

    /// The instructions in use, such as `avx2` or `scalar`.
    pub fn simd(&self) -> &'static str {
        self.simd.name()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl From<&Snapshot> for World {
    fn from(snapshot: &Snapshot) -> Self {
        let mut world = Self::new();
        world.restore(snapshot);
        world
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Tests of what an operation costs read `visits` from here, which keeps the count out of the API.
        f.debug_struct("World")
            .field("tick", &self.tick())
            .field("objects", &self.len())
            .field("visits", &self.store.index.work)
            .finish_non_exhaustive()
    }
}
