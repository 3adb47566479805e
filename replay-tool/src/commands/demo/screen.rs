//! The match as it goes. A terminal gets a moving map in real time; a pipe or a small window gets a commentary.

use std::collections::BTreeMap;
use std::thread;
use std::time::{Duration, Instant};

use lockjoint_netcode::PlayerId;
use lockjoint_netcode::simulated::Session;
use lockjoint_playground::Playground;
use lockjoint_sim::{ObjectId, World};

use super::map;
use crate::console::Console;
use crate::report::seconds;

/// The map and the words beside it, in rows and columns.
const SIZE: (u16, u16) = (20, 80);
/// 20 pictures a second.
const TICKS_PER_PICTURE: u64 = 3;

pub struct Screen {
    /// When the match began, if it is being drawn in real time.
    live_since: Option<Instant>,
    /// The lines of the last picture, which the next replaces.
    drawn_lines: usize,
    drawn_tick: u64,
    held: BTreeMap<PlayerId, Option<ObjectId>>,
}

impl Screen {
    pub fn new(console: &Console, in_real_time: bool) -> Self {
        let live_since = (in_real_time && console.can_redraw(SIZE)).then(Instant::now);
        Self { live_since, drawn_lines: 0, drawn_tick: 0, held: BTreeMap::new() }
    }

    pub fn show(&mut self, session: &Session<Playground>, console: &mut Console) {
        let world = session.host().world();
        let Some(began) = self.live_since else { return self.comment(session, console) };
        if world.tick() >= self.drawn_tick + TICKS_PER_PICTURE {
            let due = Duration::from_secs(world.tick()) / world.settings().tick_rate;
            thread::sleep(due.saturating_sub(began.elapsed()));
            self.draw(session, console);
        }
    }

    /// Leaves the last picture standing.
    pub fn close(mut self, session: &Session<Playground>, console: &mut Console) {
        if self.live_since.is_none() {
            console.say("");
        }
        self.draw(session, console);
        console.say("");
    }

    fn comment(&mut self, session: &Session<Playground>, console: &mut Console) {
        let world = session.host().world();
        for (&player, avatar) in &session.host().game().avatars {
            let held = avatar.held(world);
            if let Some(id) = held.filter(|_| self.held.get(&player) != Some(&held)) {
                let time = seconds(world.tick(), world.settings().tick_rate);
                console.say(format_args!("  {time:>7}  player {} grabs {}", player.index(), name(world, id)));
            }
            self.held.insert(player, held);
        }
    }

    fn draw(&mut self, session: &Session<Playground>, console: &mut Console) {
        let (world, game) = (session.host().world(), session.host().game());
        let time = seconds(world.tick(), world.settings().tick_rate);
        let mut notes = vec![format!("the host at tick {} ({time})", world.tick())];
        for (&player, avatar) in &game.avatars {
            let doing = avatar.held(world).map_or(String::new(), |id| format!(" holds {}", name(world, id)));
            let rollbacks = session.client(player).statistics().rollbacks;
            let figures = format!("  grabs {}, shoves {}, rollbacks {rollbacks}", avatar.grabs, avatar.shoves);
            notes.extend([String::new(), format!("player {}{doing}", player.index()), figures]);
        }
        notes.push(String::new());
        notes.extend(map::LEGEND.map(String::from));

        let notes = notes.into_iter().chain(std::iter::repeat(String::new()));
        let lines = map::draw(world, game).into_iter().zip(notes);
        let lines: Vec<_> = lines.map(|(row, note)| format!("  {row} {note}").trim_end().to_owned()).collect();
        console.redraw(self.drawn_lines, &lines);
        (self.drawn_lines, self.drawn_tick) = (lines.len(), world.tick());
    }
}

fn name(world: &World, id: ObjectId) -> String {
    world.object(id).and_then(|object| object.name().map(String::from)).unwrap_or_else(|| format!("object {id}"))
}
