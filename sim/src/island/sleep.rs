//! Decides which islands may fall asleep.

use alloc::vec::Vec;

use crate::constants::SLEEP_SPEED;
use crate::range::no_longer;
use crate::settings::Settings;
use crate::solver::Body;
use crate::state::{Frame, TouchKind};

/// Counts how long each body has been calm, and marks the islands that cannot sleep yet.
#[inline(never)]
pub(crate) fn watch_calm(bodies: &mut [Body], settings: &Settings, frame: &Frame, restless: &mut Vec<bool>) {
    // Pushing out of overlap moves a body and leaves it no speed, so the distance counts too.
    let (enough, near) = (settings.sleep_ticks(), SLEEP_SPEED * 2 / settings.tick_rate as i32);
    restless.clear();
    restless.resize(bodies.len(), !settings.sleep);
    if !settings.sleep {
        return;
    }
    // A body that has just lost a support has had no time to start falling.
    let ended =
        frame.touches.iter().filter(|touch| touch.kind == TouchKind::Ended).flat_map(|touch| [touch.a, touch.b]);
    for id in ended.chain(frame.broken.iter().map(|joint| joint.object)) {
        if let Ok(at) = bodies.binary_search_by_key(&id, |body| body.id) {
            bodies[at].driven = true;
        }
    }
    for body in bodies {
        if body.is_reused() {
            restless[body.island as usize] = true;
            continue;
        }
        let definition = &body.definition;
        let may_sleep = definition.can_sleep && body.dynamic && !body.driven;
        let slow =
            || no_longer(body.motion.velocity, SLEEP_SPEED) && no_longer(body.spin * definition.reach, SLEEP_SPEED);
        body.calm = if may_sleep && slow() && no_longer(body.moved, near) {
            body.calm.saturating_add(1).min(enough)
        } else {
            0
        };
        restless[body.island as usize] |= body.calm < enough;
    }
}
