//! All the scripts of one world: which exist, and which have something to do in a tick.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use lockjoint_netcode::{Game, Host};
use lockjoint_sim::{Edit, ObjectId, Snapshot, TouchKind, World};

use crate::footing::is_footing;
use crate::limits::Limits;
use crate::machine::{Call, Machine};
use crate::message::{Message, MessageKind, Remark};
use crate::meter::Meter;
use crate::turn::Turn;
use crate::worker::Worker;

/// What the scripts did in one tick.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// To be applied in order, to the state that the scripts saw. Each then succeeds.
    pub edits: Vec<Edit>,
    /// What they printed, and which failed.
    pub messages: Vec<Message>,
}

struct Script {
    source: Arc<str>,
    meter: Arc<Meter>,
    /// `None` before it starts, and once it has failed or has no handler left to call.
    machine: Option<Machine>,
}

/// Runs the scripts of one world's objects. Make a new one for a world that is loaded: its scripts start again.
#[derive(Default)]
pub struct Scripts {
    limits: Limits,
    scripts: BTreeMap<ObjectId, Script>,
    /// Those with an `on_tick`.
    ticking: BTreeSet<ObjectId>,
    memory_bytes: usize,
    seen: Option<Snapshot>,
    /// Those that started on `seen`.
    started: BTreeSet<ObjectId>,
    /// Kept between ticks, because restoring a world costs only what differs.
    draft: Option<Box<World>>,
    worker: Worker,
}

impl Scripts {
    /// With the default [`Limits`].
    pub fn new() -> Self {
        Self::default()
    }

    /// With other limits.
    pub fn with_limits(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Does [`Host::handle_time`], runs the scripts on the starting state and on each one confirmed, and queues their
    /// edits for the tick that follows. A script that fails is stopped, and the rest play on.
    #[must_use = "a failed script is reported nowhere else"]
    pub fn handle_time<G: Game>(&mut self, host: &mut Host<G>, now: Duration) -> Vec<Message> {
        let mut messages = Vec::new();
        let mut serve = |host: &mut Host<G>| {
            let outcome = self.run(host.world());
            // An edit from a script is small enough to send, so only a host that has ended refuses one.
            outcome.edits.into_iter().for_each(|edit| drop(host.queue_edit(edit)));
            messages.extend(outcome.messages);
        };
        serve(host);
        host.handle_time_with(now, serve);
        messages
    }

    /// Runs the scripts on one state, in id order: starts those that are new, then calls their handlers. Call it once
    /// before each step; a second call in the same tick does nothing.
    ///
    /// Scripts work on a draft of `world`, so each reads its own writes and those of the scripts before it.
    #[must_use = "the edits have not been applied"]
    pub fn run(&mut self, world: &World) -> Outcome {
        let mut outcome = Outcome::default();
        if self.seen.as_ref().is_some_and(|seen| seen.tick() == world.tick()) {
            return outcome;
        }
        // A world that is loaded after its first step holds that step's touches, and stands in for its own start.
        let before = self.seen.clone().or_else(|| (world.tick() == 1).then(|| world.save()));
        let is_first = self.seen.is_none();
        let starting = self.follow(world);
        let mut due: BTreeMap<_, _> = starting.iter().chain(&self.ticking).map(|&id| (id, Vec::new())).collect();
        for touch in world.touches().iter().filter(|touch| matches!(touch.kind, TouchKind::Began | TouchKind::Entered))
        {
            for (id, other) in [(touch.a, touch.b), (touch.b, touch.a)] {
                let machine = self.scripts.get(&id).and_then(|script| script.machine.as_ref());
                let listens = machine.is_some_and(|machine| machine.listens.touch) || due.contains_key(&id);
                let started = is_first || self.started.contains(&id);
                let starts_with_it = |before: &Snapshot| {
                    let draft = self.draft.get_or_insert_default();
                    draft.restore(before);
                    is_footing(touch, id, started, [draft, world])
                };
                if listens && !before.as_ref().is_some_and(starts_with_it) {
                    let material = world.touch_materials(touch)[usize::from(other == touch.b)];
                    due.entry(id).or_default().push((other, material.and_then(|it| it.name.clone())));
                }
            }
        }
        let mut state = world.save();
        for (id, touched) in due {
            let (printed, result) = self.take_turn(id, starting.contains(&id), touched, &mut state);
            let name = world.object(id).and_then(|object| object.name());
            let message = |kind, Remark { line, text }| Message {
                kind,
                tick: world.tick(),
                object: id,
                name: name.map(String::from),
                line,
                text,
            };
            outcome.messages.extend(printed.into_iter().map(|remark| message(MessageKind::Printed, remark)));
            match result {
                Ok(edits) => outcome.edits.extend(edits),
                Err(remark) => outcome.messages.push(message(MessageKind::Failed, remark)),
            }
        }
        self.started = starting;
        outcome
    }

    /// Drops the scripts that have gone or been replaced, and gives the objects whose scripts are new.
    fn follow(&mut self, world: &World) -> BTreeSet<ObjectId> {
        let now = world.save();
        let changed = match self.seen.replace(now.clone()).map(|seen| now.changes_since(&seen)) {
            Some(changes) => [changes.removed, changes.spawned, changes.edited].concat(),
            None => world.objects().map(|object| object.id()).collect(),
        };
        let mut starting = BTreeSet::new();
        for id in changed {
            let source = world.object(id).and_then(|object| object.script());
            if source != self.scripts.get(&id).map(|script| &*script.source) {
                self.take_machine(id);
                self.scripts.remove(&id);
                if let Some(source) = source {
                    let meter = Arc::new(Meter::new(self.limits));
                    self.scripts.insert(id, Script { source: source.into(), meter, machine: None });
                    starting.insert(id);
                }
            }
        }
        starting
    }

    fn take_machine(&mut self, id: ObjectId) -> Option<Machine> {
        let machine = self.scripts.get_mut(&id)?.machine.take()?;
        self.memory_bytes -= machine.memory_bytes();
        self.ticking.remove(&id);
        Some(machine)
    }

    /// A script with no handler can never run again, so its memory is given back.
    fn keep_machine(&mut self, id: ObjectId, machine: Machine) {
        if let Some(script) = self.scripts.get_mut(&id).filter(|_| machine.listens.touch || machine.listens.tick) {
            self.memory_bytes += machine.memory_bytes();
            self.ticking.extend(machine.listens.tick.then_some(id));
            script.machine = Some(machine);
        }
    }

    /// Gives what the script printed, and its edits or its failure. `state` moves on only if it succeeds.
    fn take_turn(
        &mut self,
        id: ObjectId,
        starts: bool,
        touched: Vec<(ObjectId, Option<String>)>,
        state: &mut Snapshot,
    ) -> (Vec<Remark>, Result<Vec<Edit>, Remark>) {
        let machine = self.take_machine(id);
        let Script { source, meter, .. } = &self.scripts[&id];
        let machine = match machine.map_or_else(|| Machine::new(id, meter), Ok) {
            Ok(machine) => machine,
            Err(error) => return (Vec::new(), Err(Remark::new(None, &error.to_string()))),
        };
        let spare_bytes = self.limits.total_memory_bytes.saturating_sub(self.memory_bytes);
        let memory_bytes = self.limits.memory_bytes.min(spare_bytes);
        let call = Call { start: starts.then(|| source.clone()), touched, memory_bytes };
        let mut draft = self.draft.take().unwrap_or_default();
        draft.restore(state);

        let job = move || machine.take_turn(Turn::new(draft, id), call);
        let (turn, result) = match (self.worker.run(self.limits.time, || meter.time_out(), job), meter.overrun()) {
            (Ok((turn, result)), overrun) => (turn, overrun.map_or(result, Err)),
            (Err(_), Some(overrun)) => return (Vec::new(), Err(overrun)),
            (Err(error), None) => return (Vec::new(), Err(Remark::new(None, &format!("its thread failed: {error}")))),
        };
        let Turn { draft, edits, printed, .. } = turn;
        let result = result.map(|machine| {
            self.keep_machine(id, machine);
            *state = draft.save();
            edits
        });
        self.draft = Some(draft);
        (printed, result)
    }
}

impl fmt::Debug for Scripts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scripts, memory_bytes, .. } = self;
        f.debug_struct("Scripts").field("scripts", &scripts.len()).field("memory_bytes", memory_bytes).finish()
    }
}
