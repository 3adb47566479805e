//! `lockjoint host`: serve a session over UDP, as a dedicated server, as a player or as a relay.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lockjoint_netcode::quic::{Invite, Listener, ServerKey};
use lockjoint_netcode::{Client, Host, HostEvent, HostSettings, MAX_PLAYERS, Reason, Relay, Role};
use lockjoint_playground::{Level, Playground};
use serde_json::json;

use crate::console::Console;
use crate::failure::{Exit, Failure, Result};
use crate::live::{Live, Player, Recorded, Tape, secrets, who};
use crate::report::{count, hex};
use crate::scripting::Scripting;
use crate::{files, stage};

/// After a signal, how long clients have to take the end of the session.
const PARTING_TIME: Duration = Duration::from_secs(2);
/// How long the server of `--via` has to answer.
const SERVER_PATIENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// The scene file. Each player's avatar is added to it
    #[arg(required_unless_present = "relay")]
    scene: Option<PathBuf>,
    /// The UDP address to listen on. 0.0.0.0:PORT lets other machines in, and port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
    /// The address or name to put in the invite, if players reach this machine by another than it listens on
    #[arg(long, value_name = "HOST[:PORT]")]
    advertise: Option<String>,
    /// Be reached through the server that printed this key, and directly where routers allow. @FILE reads it from a file
    #[arg(long, value_name = "KEY", conflicts_with_all = ["listen", "advertise"])]
    via: Option<String>,
    /// Start once this many have joined. More can join later
    #[arg(long, value_name = "P", default_value_t = 1, value_parser = players_from(0))]
    players: u8,
    /// The most players at a time
    #[arg(long, value_name = "N", default_value_t = MAX_PLAYERS, value_parser = players_from(1))]
    seats: u8,
    /// End after this many ticks, and not only on Ctrl-C
    #[arg(long, value_name = "N", value_parser = super::ticks_from(1))]
    ticks: Option<u64>,
    /// Take a seat, and play by keyboard
    #[arg(long)]
    play: bool,
    /// Take a seat, and let a bot play
    #[arg(long, conflicts_with = "play")]
    bot: bool,
    /// Simulate nothing, and serve one session after another of any game. The first player brings the world
    #[arg(long, conflicts_with_all = ["scene", "play", "bot", "record"])]
    relay: bool,
    /// End a relay after its first session
    #[arg(long, conflicts_with = "scene")]
    once: bool,
    #[command(flatten)]
    recorded: Recorded,
}

fn players_from(least: i64) -> clap::builder::RangedI64ValueParser<u8> {
    clap::value_parser!(u8).range(least..=MAX_PLAYERS.into())
}

impl Args {
    /// Each call gives another session id.
    fn settings(&self) -> HostSettings {
        self.ticks.into_iter().fold(HostSettings::new(self.players).seats(self.seats), HostSettings::ticks)
    }
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    match &args.scene {
        Some(scene) => simulate(args, scene, console),
        None => relay(args, console),
    }
}

fn simulate(args: &Args, path: &Path, console: &mut Console) -> Result<Exit> {
    let scene = files::scene(path)?;
    let world = stage::prepared(scene.world());
    let mut host = Host::new(world, Playground::default(), Level::of(&scene), args.settings()).map_err(Failure::new)?;
    let client = (args.play || args.bot).then(|| Client::new(Player::settings())).transpose().map_err(Failure::new)?;
    let (mut player, mut scripting) = (client.map(|client| Player::new(client, args.bot)), Scripting::new(&scene));
    let mut server = Server::bind(args)?;
    let tape = Tape::open(&args.recorded, Some(path), |recording| host.record(recording))?;
    server.announce(args, console);
    if args.play && !server.live.open_terminal(console, false) {
        return Err(Failure::new("--play needs a terminal of 80 by 20, and no --json").help("--bot needs neither"));
    }

    let mut frame = |host: &mut Host<Playground>, now, live: &mut Live| {
        scripting.handle_time(host, now);
        if let Some(player) = &mut player {
            host.exchange(now, &mut player.client);
            let (client, input) = player.steered(live);
            client.handle_time(now, input);
            // The host tells of the same things.
            player.news();
            player.draw(now, live, console);
        }
    };
    let recorded = tape.record(&mut host, Host::finish_recording, |host| server.serve(host, &mut frame));
    let desyncs = server.part(&mut host, frame);
    server.live.close_terminal();
    server.listener.close(&mut host);

    let (tick, hash) = (host.tick(), hex(host.world().hash()));
    let text = || format!("tick {tick}, hash {hash}; {}", count(desyncs, "desync"));
    console.result(|| json!({ "tick": tick, "hash": hash, "desyncs": desyncs }), text);
    recorded.map(|()| verdict(desyncs))
}

fn relay(args: &Args, console: &mut Console) -> Result<Exit> {
    let new_host = || Host::relay(args.settings()).map_err(Failure::new);
    let (mut host, mut server, mut exit) = (new_host()?, Server::bind(args)?, Exit::Agreed);
    let frame = |host: &mut Host<Relay>, now, _: &mut Live| host.handle_time(now);
    server.announce(args, console);
    loop {
        server.serve(&mut host, frame);
        let desyncs = server.part(&mut host, frame);
        let text = || format!("tick {}; {}", host.tick(), count(desyncs, "desync"));
        console.result(|| json!({ "tick": host.tick(), "hash": null, "desyncs": desyncs }), text);
        exit = exit.and(verdict(desyncs));
        if args.once || server.live.is_stopping() {
            server.listener.close(&mut host);
            return Ok(exit);
        }
        host = new_host()?;
    }
}

fn verdict(desyncs: u64) -> Exit {
    if desyncs > 0 { Exit::Diverged } else { Exit::Agreed }
}

struct Server {
    listener: Listener,
    invite: Invite,
    live: Live,
    /// In the present session.
    desyncs: u64,
}

impl Server {
    fn bind(args: &Args) -> Result<Self> {
        if let Some(key) = &args.via {
            return Self::via(key);
        }
        let listener = Listener::bind(&args.listen).map_err(|error| {
            Failure::new(format_args!("--listen {}: {error}", args.listen))
                .help("give a free port on one of this machine's addresses, such as 0.0.0.0:4000")
        })?;
        let invite = match &args.advertise {
            Some(address) => listener.invite().with_address(address).map_err(Failure::new)?,
            None => listener.invite().clone(),
        };
        Ok(Self { listener, invite, live: Live::start()?, desyncs: 0 })
    }

    /// Waits until the server has admitted it, so that the invite works as soon as it is printed.
    fn via(key: &str) -> Result<Self> {
        let key = key.strip_prefix('@').map_or_else(|| Ok(key.into()), |path| secrets::text(path.as_ref()))?;
        let key: ServerKey =
            key.parse().map_err(|error| Failure::new(error).help("give the `key` that `lockjoint serve` printed"))?;
        let (mut listener, mut live) = (Listener::via(&key).map_err(Failure::new)?, Live::start()?);
        while !listener.is_reachable() {
            let now = live.next_frame();
            listener.stand_by(now);
            listener.poll_refusal().map_or(Ok(()), Err).map_err(Failure::new)?;
            if now >= SERVER_PATIENCE || live.is_stopping() {
                let failure = Failure::new(format_args!("no server answered at {}", key.address()));
                return Err(failure.help("it may have stopped, or a firewall may block that UDP port"));
            }
        }
        Ok(Self { invite: listener.invite().clone(), listener, live, desyncs: 0 })
    }

    /// Prints the invite.
    fn announce(&mut self, args: &Args, console: &mut Console) {
        let (invite, bound, live) = (&self.invite, self.listener.local_address(), &mut self.live);
        let json = || json!({ "invite": invite.to_string(), "address": invite.address(), "listen": bound.to_string() });
        console.result(json, || invite.to_string());
        live.note(match (&args.advertise, bound.ip().is_loopback()) {
            _ if args.via.is_some() => format!("reached through the server at {}", invite.address()),
            (None, true) => {
                format!("listening on {bound}, for this machine only; --listen 0.0.0.0:PORT lets others in")
            }
            _ => format!("listening on {bound}; the invite leads to {}", invite.address()),
        });
        let awaited = args.players.saturating_sub((args.play || args.bot).into());
        if awaited > 0 {
            live.note(format_args!("waiting for {} to run `lockjoint join INVITE`", count(awaited.into(), "player")));
        }
    }

    /// Runs a session until it is over or is asked to stop, with `frame` between receiving and sending.
    fn serve<R: Role>(&mut self, host: &mut Host<R>, mut frame: impl FnMut(&mut Host<R>, Duration, &mut Live)) {
        while !host.is_finished() && !self.live.is_stopping() {
            self.run_frame(host, &mut frame);
        }
    }

    /// Ends a session that was stopped, and gives the number of its desyncs.
    fn part<R: Role>(&mut self, host: &mut Host<R>, mut frame: impl FnMut(&mut Host<R>, Duration, &mut Live)) -> u64 {
        host.finish();
        let stopped = Instant::now();
        while !host.is_finished() && stopped.elapsed() < PARTING_TIME {
            self.run_frame(host, &mut frame);
        }
        std::mem::take(&mut self.desyncs)
    }

    fn run_frame<R: Role>(&mut self, host: &mut Host<R>, frame: impl FnOnce(&mut Host<R>, Duration, &mut Live)) {
        let (now, was_reachable) = (self.live.next_frame(), self.listener.is_reachable());
        self.listener.receive(now, host);
        frame(host, now, &mut self.live);
        self.listener.send(now, host);
        match (was_reachable, self.listener.is_reachable()) {
            (true, false) => {
                self.live.note("the server is lost or refuses this host, so nobody new can join; trying again")
            }
            (false, true) => self.live.note("the server is back"),
            _ => {}
        }
        while let Some(event) = host.poll_event() {
            self.desyncs += u64::from(matches!(event, HostEvent::Desync { .. }));
            describe(event, &self.listener).into_iter().for_each(|news| self.live.note(news));
        }
    }
}

fn describe<E>(event: HostEvent<E>, listener: &Listener) -> Option<String> {
    let from = |peer| listener.peer_address(peer).map_or(String::new(), |address| format!(" from {address}"));
    Some(match event {
        HostEvent::Connected { peer, players, .. } => format!("{} joined{}", who(&players), from(peer)),
        HostEvent::Interrupted { players, .. } => format!("{} is out of reach", who(&players)),
        HostEvent::Reconnected { peer, players, .. } => format!("{} is back{}", who(&players), from(peer)),
        HostEvent::Disconnected { players, reason: Reason::Left, .. } => format!("{} left", who(&players)),
        HostEvent::Disconnected { peer, players, reason, .. } if players.is_empty() => {
            format!("ended a connection{}: {reason}", from(peer))
        }
        HostEvent::Disconnected { players, reason, .. } => format!("dropped {}: {reason}", who(&players)),
        HostEvent::Started => "started".into(),
        HostEvent::Desync { desync, .. } => format!("desync: {desync}"),
        HostEvent::Repaired { repair, .. } => repair.to_string(),
        HostEvent::RecordingFailed => "recording has stopped".into(),
        _ => return None,
    })
}
