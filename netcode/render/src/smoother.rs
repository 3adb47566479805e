//! From one frame's picture to the next.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use lockjoint_rules::Playable;
use lockjoint_session::Client;
use lockjoint_sim::{Changes, Fx, ObjectId, Pose, Snapshot, World, fx};

use super::blend::Offset;
use super::joints::Joints;
use super::mechanism::Mechanism;
use super::picture::{Picture, ticks_between};

/// A world that gains more than this on the clock in one frame has leapt, as after a stall or a reconnection.
const LEAP_TICKS: Fx = fx!(4);

/// Gives each object a pose that moves evenly at any frame rate, and glides to where a rollback or a repair put it.
///
/// Jointed bodies glide as one, and stay joined. The picture is up to one tick behind the world. A frame's cost follows what moves.
#[derive(Clone)]
pub struct Smoother {
    half_life: Duration,
    picture: Picture,
    joints: Joints,
    /// In id order, the poses of all that may have moved in the last frame.
    drawn: Vec<(ObjectId, Pose)>,
    updated_at: Option<Duration>,
    /// The client's count of them in the last frame.
    repairs: u64,
    /// Its session in the last frame, and its confirmed tick.
    confirmed: Option<(u64, u64)>,
}

/// How the world follows from the last frame's.
#[derive(Clone, Copy, PartialEq)]
enum Continuity {
    /// By steps and rollbacks.
    Played,
    /// A repair replaced the confirmed state, and the client has only what follows from that.
    Repaired,
    /// It is a new round's, and its ids stand for other objects.
    Replaced,
}

impl Default for Smoother {
    fn default() -> Self {
        Self {
            half_life: Duration::from_millis(50),
            picture: Picture::default(),
            joints: Joints::default(),
            drawn: Vec::new(),
            updated_at: None,
            repairs: 0,
            confirmed: None,
        }
    }
}

impl Smoother {
    /// One that has drawn nothing, with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time in which a correction's error halves. 50 ms by default; at 0, corrections show at once.
    #[must_use]
    pub fn half_life(self, half_life: Duration) -> Self {
        Self { half_life, ..self }
    }

    /// A correction or a teleport of more metres than this shows at once. 2 by default.
    #[must_use]
    pub fn snap_distance(mut self, metres: Fx) -> Self {
        self.picture.snap_distance = metres;
        self
    }

    /// Follows the client's world. Call it once a frame, after the client's own update.
    ///
    /// It gives what changed since the last call, net of rollbacks. At first everything is `spawned`. `moved` lists the
    /// objects whose [`pose`](Self::pose) differs, which includes those that are still gliding.
    pub fn update<G: Playable + ?Sized>(&mut self, now: Duration, client: &Client<G>) -> Changes {
        let (Some(world), Some(session), Some(confirmed)) =
            (client.world(), client.session(), client.confirmed_world().map(Snapshot::tick))
        else {
            return Changes::default();
        };
        let repairs = client.statistics().repairs;
        let is_repaired = std::mem::replace(&mut self.repairs, repairs) != repairs;
        let continuity = match self.confirmed.replace((session, confirmed)) {
            // A new host changes the session's id too, but goes on from the confirmed tick.
            Some((old_session, old_tick)) if session != old_session && confirmed < old_tick => Continuity::Replaced,
            _ if is_repaired && self.picture.after.tick() <= confirmed => Continuity::Repaired,
            _ => Continuity::Played,
        };
        self.follow(now, world, |tick| client.snapshot_at(tick).cloned(), continuity)
    }

    /// Like [`update`](Self::update), for a world that you step or roll back yourself.
    ///
    /// `saved` gives the state that an earlier tick has in the present timeline, if you hold it. That is how a
    /// correction is told from motion. With no rollback, `|_| None` will do.
    pub fn update_from(&mut self, now: Duration, world: &World, saved: impl Fn(u64) -> Option<Snapshot>) -> Changes {
        self.follow(now, world, saved, Continuity::Played)
    }

    /// Where to draw an object, as of the last update. `None` if the world had no such object.
    pub fn pose(&self, id: ObjectId) -> Option<Pose> {
        let drawn = self.drawn.binary_search_by_key(&id, |drawn| drawn.0);
        drawn.map_or_else(|_| self.picture.pose(id), |at| Some(self.drawn[at].1))
    }

    /// The moment that the last update drew: a state's tick, and the share of the way to the next, from 0 to below 1.
    ///
    /// It moves as evenly as the poses do. It stands still while the world does, and goes back if the world does, as
    /// when a new round replaces it.
    pub fn tick(&self) -> (u64, Fx) {
        let Picture { after, lag, .. } = &self.picture;
        if *lag == Fx::ZERO { (after.tick(), Fx::ZERO) } else { (after.tick() - 1, Fx::ONE - *lag) }
    }

    /// The same moment as time since tick 0. Animations and cameras that follow it keep in step with the poses.
    pub fn time(&self) -> Duration {
        let ((tick, share), rate) = (self.tick(), self.picture.tick_rate.to_f64());
        let (seconds, ticks) = (tick / rate as u64, tick % rate as u64);
        Duration::from_secs(seconds).saturating_add(Duration::from_secs_f64((ticks as f64 + share.to_f64()) / rate))
    }

    fn follow(
        &mut self,
        now: Duration,
        world: &World,
        saved: impl Fn(u64) -> Option<Snapshot>,
        continuity: Continuity,
    ) -> Changes {
        let elapsed = now.saturating_sub(self.updated_at.replace(now).unwrap_or(now));
        let seconds = Fx::from_f64(elapsed.as_secs_f64());
        let (old, newest) = (self.picture.clone(), world.save());
        let saved = |tick| if tick == newest.tick() { Some(newest.clone()) } else { saved(tick) };
        let mut changes = newest.changes_since(&old.after);
        let mut candidates = std::mem::take(&mut changes.moved);
        add(&mut candidates, old.unsettled());
        self.joints.update(&newest, &changes);

        self.picture.tick_rate = Fx::from_int(world.settings().tick_rate.cast_signed());
        let has_leapt = ticks_between(&old.after, &newest) > seconds * self.picture.tick_rate + LEAP_TICKS;
        if continuity == Continuity::Replaced {
            self.advance(seconds, &newest, newest.clone());
            self.picture.errors.clear();
        } else if newest.tick() < old.after.tick() || has_leapt || continuity == Continuity::Repaired {
            self.advance(seconds, &newest, saved(newest.tick().wrapping_sub(1)).unwrap_or_else(|| newest.clone()));
            self.bridge(&old, seconds, &candidates);
        } else {
            self.correct(&old, saved);
            let before = match newest.tick() - old.after.tick() {
                0 => self.picture.before.clone(),
                _ => saved(newest.tick() - 1).unwrap_or_else(|| self.picture.after.clone()),
            };
            self.advance(seconds, &newest, before);
        }
        let left = self.fade(elapsed);
        add(&mut candidates, self.picture.unsettled());
        self.close_joints(&candidates, &changes, left);

        add(&mut candidates, self.picture.errors.keys().copied());
        let last = std::mem::replace(&mut self.drawn, self.picture.poses(&candidates));
        let mut last = last.into_iter().peekable();
        for &(id, is) in &self.drawn {
            while last.next_if(|drawn| drawn.0 < id).is_some() {}
            let was = last.next_if(|drawn| drawn.0 == id).map(|drawn| drawn.1).or_else(|| old.pose(id));
            changes.moved.extend(was.is_some_and(|was| was != is).then_some(id));
        }
        changes
    }

    /// Moves the last frame's moment into the present timeline, with errors that make it look as it did.
    fn correct(&mut self, old: &Picture, saved: impl Fn(u64) -> Option<Snapshot>) {
        let (mut corrected, mut is_revised) = (BTreeSet::new(), false);
        let [before, after] = [&old.before, &old.after].map(|state| {
            let Some(revised) = saved(state.tick()) else { return state.clone() };
            let changes = revised.changes_since(state);
            is_revised |= !(changes.spawned.is_empty() && changes.removed.is_empty());
            corrected.extend(changes.moved.into_iter().chain(changes.edited));
            revised
        });
        if !is_revised && corrected.is_empty() {
            (self.picture.before, self.picture.after) = (before, after);
            return;
        }
        self.picture.set_states(before, after, &self.joints);
        let shown = corrected.into_iter().filter_map(|id| Some((id, old.pose(id)?)));
        self.picture.hold(shown, &old.after, &self.joints);
    }

    /// The moment follows the caller's clock, and is kept within the world's last tick. Once it has been pushed there
    /// a few times it is in step with the ticks, and is left alone.
    fn advance(&mut self, seconds: Fx, newest: &Snapshot, before: Snapshot) {
        let picture = &mut self.picture;
        let lag = picture.lag + ticks_between(&picture.after, newest) - seconds * picture.tick_rate;
        picture.lag = lag.clamp(Fx::ZERO, ticks_between(&before, newest).min(Fx::ONE));
        picture.set_states(before, newest.clone(), &self.joints);
    }

    /// The two timelines share no moment, so the error is measured from where each object was heading.
    fn bridge(&mut self, old: &Picture, seconds: Fx, objects: &[ObjectId]) {
        let expected = objects.iter().filter_map(|&id| {
            let (object, shown) = old.after.object(id).zip(old.pose(id))?;
            Some((id, Offset::of_motion(object.velocity(), object.angular_velocity(), seconds).apply(shown)))
        });
        self.picture.hold(expected, &old.after, &self.joints);
    }

    /// Gives the share of each error that is left.
    fn fade(&mut self, elapsed: Duration) -> Fx {
        let left = if self.half_life.is_zero() { 0.0 } else { (-elapsed.div_duration_f64(self.half_life)).exp2() };
        let (left, Picture { after, errors, .. }) = (Fx::from_f64(left), &mut self.picture);
        errors.retain(|&id, error| {
            *error = error.scaled(left);
            error.is_visible() && after.object(id).is_some()
        });
        left
    }

    /// Closes the joints of every mechanism that may look otherwise than in the last frame.
    fn close_joints(&mut self, unsettled: &[ObjectId], changes: &Changes, left: Fx) {
        let (world, picture) = (self.picture.after.clone(), &mut self.picture);
        // A mechanism follows its heaviest body, among those that have been seen.
        let rank = |id| (changes.spawned.binary_search(&id).is_err(), world.object(id).map(|body| body.mass()));
        let touched = unsettled.iter().chain(&changes.edited).chain(&changes.spawned).copied();
        for bodies in self.joints.mechanisms(&world, touched) {
            for (id, pose) in Mechanism::gather(&bodies, &mut self.joints, picture, left).close(rank) {
                picture.place(id, pose);
            }
        }
    }
}

/// Keeps `ids` in order, and each once. The stable sort merges runs that are in order already.
fn add(ids: &mut Vec<ObjectId>, more: impl Iterator<Item = ObjectId>) {
    ids.extend(more);
    ids.sort();
    ids.dedup();
}

impl fmt::Debug for Smoother {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smoother")
            .field("half_life", &self.half_life)
            .field("snap_distance", &self.picture.snap_distance)
            .finish_non_exhaustive()
    }
}
