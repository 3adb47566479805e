//! Players for simulated sessions. A bot sees only its own machine's predicted world, as a person would.

use std::collections::BTreeMap;

use lockjoint_netcode::{PlayerId, View};
use lockjoint_sim::{BodyKind, Fx, ObjectId, ObjectRef, Rng, Vec3, fx};

use super::avatar::within_reach;
use super::{Controls, Playground};

/// A bot looks again after 3 to 9 ticks, so its input changes about as often as a person's.
const GLANCE_TICKS: (u64, u64) = (3, 9);
/// It gives up a chase, or drops what it holds, after this long.
const ERRAND_TICKS: (u64, u64) = (60, 120);
const GLANCES_PER_JUMP: u64 = 30;
const QUARRIES_CONSIDERED: u32 = 8;
/// It tows things to within this many metres of the level's centre.
const TOWING_RANGE: Fx = fx!(7);

/// A bot for each player that is asked about.
pub struct Bots {
    seed: u64,
    bots: BTreeMap<PlayerId, Bot>,
}

impl Bots {
    /// The same seed gives the same play.
    pub fn new(seed: u64) -> Self {
        Self { seed, bots: BTreeMap::new() }
    }

    /// The input of the view's player.
    pub fn controls(&mut self, view: &View<'_, Playground>) -> Controls {
        let bot = self.bots.entry(view.player).or_insert_with(|| Bot {
            rng: Rng::new(Rng::new(self.seed).next_u64() ^ u64::from(view.player.index())),
            errand: Errand::Roam(Vec3::ZERO),
            errand_ends: 0,
            next_glance: 0,
            controls: Controls::default(),
        });
        (bot.controls.shove, bot.controls.jump) = (false, false);
        if view.tick >= bot.next_glance {
            bot.next_glance = view.tick + bot.ticks(GLANCE_TICKS);
            bot.glance(view);
        }
        bot.controls
    }
}

enum Errand {
    Chase(ObjectId),
    Roam(Vec3),
}

struct Bot {
    rng: Rng,
    errand: Errand,
    errand_ends: u64,
    next_glance: u64,
    controls: Controls,
}

impl Bot {
    fn ticks(&mut self, (least, most): (u64, u64)) -> u64 {
        least + self.rng.below(most - least + 1)
    }

    fn glance(&mut self, view: &View<'_, Playground>) {
        let Some(own) = view.game.avatars.get(&view.player).and_then(|avatar| view.world.object(avatar.body)) else {
            return;
        };
        if view.tick >= self.errand_ends {
            self.controls.grab = false;
            let errand = self.quarry(view, &own).map_or_else(|| self.somewhere(view), Errand::Chase);
            return self.begin(view, errand);
        }
        let goal = match self.errand {
            Errand::Roam(goal) => goal,
            Errand::Chase(id) => {
                let Some(object) = view.world.object(id) else { return self.errand_ends = 0 };
                if within_reach(view.world, own.position(), Some(id)).is_some() {
                    self.arrive(view);
                }
                object.position()
            }
        };
        self.controls.jump = self.rng.below(GLANCES_PER_JUMP) == 0;
        // A thumb is never quite steady.
        let heading = (goal - own.position()).normalize().unwrap_or(Vec3::ZERO);
        let wobble = fx!(0.15);
        self.controls.stick =
            [heading.x, heading.z].map(|part| ((part + self.rng.between(-wobble, wobble)) * 110).to_int() as i8);
    }

    /// The nearest of a few dynamic objects picked at random.
    fn quarry(&mut self, view: &View<'_, Playground>, own: &ObjectRef) -> Option<ObjectId> {
        let others = view.world.objects().filter(|other| other.kind() == BodyKind::Dynamic);
        let others: Vec<_> = others.collect();
        let picked =
            (0..QUARRIES_CONSIDERED).filter_map(|_| others.get(self.rng.below(others.len().max(1) as u64) as usize));
        picked.min_by_key(|other| (other.position() - own.position()).length()).map(ObjectRef::id)
    }

    fn arrive(&mut self, view: &View<'_, Playground>) {
        if self.rng.below(5) < 2 {
            (self.controls.shove, self.errand_ends) = (true, 0);
        } else {
            self.controls.grab = true;
            let errand = self.somewhere(view);
            self.begin(view, errand);
        }
    }

    fn somewhere(&mut self, view: &View<'_, Playground>) -> Errand {
        let [x, z] = [(); 2].map(|()| self.rng.between(-TOWING_RANGE, TOWING_RANGE));
        Errand::Roam(view.config.centre + Vec3::new(x, Fx::ZERO, z))
    }

    fn begin(&mut self, view: &View<'_, Playground>, errand: Errand) {
        (self.errand, self.errand_ends) = (errand, view.tick + self.ticks(ERRAND_TICKS));
    }
}
