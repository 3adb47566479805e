//! `LockjointDriver`, on which the session's node is built.
//!
//! Scripts run in the middle of a frame, and may call back. So no method borrows the object mutably: a frame ends with a copy of
//! all that can be read, and what is asked for waits in a queue for the next.

mod options;
mod report;
mod script;
mod tick;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use godot::prelude::*;
use lockjoint_driver::{Driver, Event, Mode, keyed};
use lockjoint_netcode::{Client, CommandId, GameState, PlayerId};
use lockjoint_sim::Snapshot;

use self::script::{Rules, Script};
use crate::convert;
use crate::guard::{self, Answer, or_report};
use crate::values::LockjointValues;
use crate::world::{LockjointWorld, Viewer};

type Request = Box<dyn FnOnce(&mut Running) -> Answer<()>>;

/// The native part of `LockjointSession`. Games use that node.
#[derive(GodotClass)]
#[class(no_init)]
struct LockjointDriver {
    running: RefCell<Running>,
    requests: RefCell<Vec<Request>>,
    last_ticket: Cell<i64>,
    viewers: [Viewer; 2],
}

struct Running {
    driver: Driver,
    rules: Arc<Rules>,
    /// The world and the state that each round starts from.
    first: Option<(Snapshot, Vec<u8>)>,
    tickets: BTreeMap<CommandId, i64>,
    signals: Vec<VarArray>,
    /// A host's own game is over a little before its guests' are. It is told when theirs are, so that it may then quit.
    owes_ending: bool,
}

impl Running {
    fn client(&mut self) -> Answer<&mut Client<dyn GameState>> {
        self.driver.client_mut().ok_or_else(|| "a replay has no players to do that".into())
    }

    /// -1 is this machine's first.
    fn player(&mut self, index: i64) -> Answer<PlayerId> {
        if index == -1 {
            Ok(self.client()?.player().ok_or("this machine has no player")?)
        } else {
            convert::player(index)
        }
    }

    fn hear(&mut self) {
        while let Some(event) = self.driver.poll_event() {
            match event {
                Event::Ended(None) => self.owes_ending = true,
                event => self.signals.extend(report::event(event, |id| self.tickets.remove(&id))),
            }
        }
        if self.owes_ending && self.driver.host_mut().is_none_or(|host| host.is_finished()) {
            self.owes_ending = false;
            self.signals.extend(report::event(Event::Ended(None), |_| None));
        }
    }
}

impl LockjointDriver {
    fn ask(&self, request: impl FnOnce(&mut Running) -> Answer<()> + 'static) -> Answer<()> {
        if guard::tick().is_some() {
            return Err("the rules cannot steer the session, since a tick may be played many times; \
                        `emit` an effect, and do it in the handler"
                .into());
        }
        self.requests.borrow_mut().push(Box::new(request));
        Ok(())
    }

    fn idle(&self) -> Answer<std::cell::RefMut<'_, Running>> {
        self.running.try_borrow_mut().map_err(|_| "the session is in the middle of a frame".into())
    }
}

#[godot_api]
impl LockjointDriver {
    /// Starts a session, or gives null. `mode` is a command line's words, or only "host" or "join" with a transport. It takes
    /// the contents of the world, the state and the config.
    #[func]
    fn open(
        rules: Gd<Object>,
        mode: PackedStringArray,
        transport: Option<Gd<Object>>,
        options: Variant,
        world: Option<Gd<LockjointWorld>>,
        mut state: Gd<LockjointValues>,
        mut config: Gd<LockjointValues>,
    ) -> Answer<Option<Gd<Self>>> {
        if guard::tick().is_some() {
            return Err("a session cannot start within a tick".into());
        }
        let words = Vec::from_iter(mode.as_slice().iter().map(GString::to_string));
        let mode = match transport.map(|it| Box::new(Script(it.instance_id()))) {
            Some(transport) if words == ["host"] => Mode::HostOver(transport),
            Some(transport) => Mode::JoinOver(transport),
            None => Mode::from_args(words)?,
        };
        let (state, config) = (state.bind_mut().reclaim(), config.bind_mut().reclaim());
        let start = world.and_then(|mut it| it.bind_mut().reclaim()).map(|it| keyed::start(*it, &state, &config));
        let first = start.as_ref().map(|start| (start.world.save(), start.state.clone()));
        let (rules, (game, options)) = (Arc::new(Rules::new(Script(rules.instance_id()))), options::read(&options)?);
        let driver = Driver::start(keyed::rules(game, rules.clone()), mode, start, options)?;
        let running =
            Running { driver, rules, first, tickets: BTreeMap::new(), signals: Vec::new(), owes_ending: false };
        Ok(Some(Gd::from_object(Self {
            running: RefCell::new(running),
            requests: RefCell::default(),
            last_ticket: Cell::new(0),
            viewers: Default::default(),
        })))
    }

    /// Plays a frame, and says what changed and which `signals` to emit.
    #[func]
    fn update(&self, seconds: f64) -> Answer<VarDictionary> {
        let elapsed = Duration::try_from_secs_f64(seconds).ok().filter(|it| it.as_secs() <= u64::from(u32::MAX));
        let elapsed = elapsed.ok_or_else(|| format!("a frame cannot take {seconds} seconds"))?;
        let running = &mut *self.idle()?;
        for request in self.requests.take() {
            // It is no fault of the rules.
            request(running).unwrap_or_else(|why| godot_warn!("Lockjoint: {}", why.into_text()));
        }
        let frame = running.driver.update(elapsed, |view| running.rules.read_input(view));
        running.hear();
        let mut changes = report::changes(&running.driver, frame);
        changes.set(&"signals".to_variant(), &Array::<VarArray>::from_iter(running.signals.drain(..)).to_variant());
        Ok(changes)
    }

    /// All that can be read of the session.
    #[func]
    fn status(&self) -> Answer<VarDictionary> {
        Ok(report::status(&mut self.idle()?.driver, &self.viewers))
    }

    /// Leaves, and finishes the replay.
    #[func]
    fn close(&self) {
        or_report(self.idle().and_then(|mut running| Ok(running.driver.close()?)));
    }

    /// Sends a command, and gives the ticket that it will be settled under.
    #[func]
    fn send_command(&self, bytes: PackedByteArray, player: i64) -> Answer<i64> {
        let (command, ticket) = (bytes.to_vec(), self.last_ticket.get() + 1);
        self.ask(move |it| {
            match it.player(player).and_then(|player| Ok(it.driver.send_command(Some(player), command)?)) {
                Ok(id) => _ = it.tickets.insert(id, ticket),
                Err(why) => it.signals.push(report::settled(ticket, why.into_text())),
            }
            Ok(())
        })?;
        self.last_ticket.set(ticket);
        Ok(ticket)
    }

    /// Sets a player's choice in the lobby.
    #[func]
    fn choose(&self, bytes: PackedByteArray, player: i64) -> Answer<()> {
        let choice = bytes.to_vec();
        self.ask(move |it| it.player(player).and_then(|player| Ok(it.client()?.choose(player, &choice)?)))
    }

    /// Says whether this machine's players are ready.
    #[func]
    fn set_ready(&self, is_ready: bool) -> Answer<()> {
        self.ask(move |it| it.client().map(|client| client.set_ready(is_ready)))
    }

    /// Ends the session for everyone.
    #[func]
    fn finish(&self) -> Answer<()> {
        self.ask(|it| Ok(it.driver.finish()?))
    }

    /// Gives a guest that has come to host what its rounds start from. It takes the contents of both.
    #[func]
    fn set_first(&self, mut world: Gd<LockjointWorld>, mut state: Gd<LockjointValues>) -> Answer<()> {
        let world = world.bind_mut().reclaim().ok_or_else(|| guard::expired("world"))?;
        let first = (world.save(), state.bind_mut().reclaim().to_bytes());
        self.ask(move |it| {
            it.first = Some(first);
            Ok(())
        })
    }

    /// Takes everyone to a new round, which starts as the first did.
    #[func]
    fn next_round(&self) -> Answer<()> {
        self.ask(|it| {
            let (world, state) = it.first.clone().ok_or("only the host can start a round")?;
            Ok(it.driver.next_round((&world).into(), &state)?)
        })
    }

    /// Goes to a tick of a replay.
    #[func]
    fn seek(&self, tick: i64) -> Answer<()> {
        self.ask(move |it| {
            Ok(it.driver.playback_mut().ok_or("only a replay can seek")?.seek(tick.max(0).cast_unsigned())?)
        })
    }

    /// Sets how fast a replay plays. Other sessions take no notice.
    #[func]
    fn set_speed(&self, speed: f64) -> Answer<()> {
        self.ask(move |it| {
            it.driver.playback_mut().into_iter().for_each(|playback| playback.set_speed(speed));
            Ok(())
        })
    }
}
