//! `lockjoint join`: play in or watch a session over UDP.

use std::fs::File;
use std::io::{self, BufReader, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use lockjoint_netcode::quic::{Connection, Invite, QuicError};
use lockjoint_netcode::{Client, Reason};
use lockjoint_playground::{Level, Playground};
use serde_json::json;

use crate::console::{Console, complain, warn};
use crate::failure::{Exit, Failure, Result};
use crate::files;
use crate::live::{Live, Player, Recorded, Tape};
use crate::report::{count, hex};

/// The part of `--timeout` that passes before the client dials again.
const SILENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// The first line that `lockjoint host` printed, or - to read it from standard input
    #[arg(required_unless_present = "invite_file")]
    invite: Option<String>,
    /// Read the invite from a file. Other users of a machine can see a command line, and whoever has the invite can join
    #[arg(long, value_name = "FILE", conflicts_with = "invite")]
    invite_file: Option<PathBuf>,
    /// Let a bot play, and not the keyboard
    #[arg(long)]
    bot: bool,
    /// Watch without taking a seat
    #[arg(long, conflicts_with = "bot")]
    spectate: bool,
    /// Open a session in this scene, if the host is a relay that has none yet
    #[arg(long, value_name = "SCENE")]
    scene: Option<PathBuf>,
    /// Give up after this long without the host. A host that never answers gets 10 s at most
    #[arg(long, value_name = "SECONDS", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    recorded: Recorded,
}

impl Args {
    fn reads_stdin(&self) -> bool {
        self.invite.as_deref() == Some("-") || self.invite_file.as_deref() == Some("-".as_ref())
    }

    fn invite(&self) -> Result<Invite> {
        if self.reads_stdin() {
            if io::stdin().is_terminal() {
                complain("paste the invite, or give an empty line to stop");
            }
            return Invite::read(io::stdin().lock())
                .map_err(|error| Failure::new(format_args!("standard input: {error}")));
        }
        let Some(path) = &self.invite_file else {
            return self.invite.as_deref().unwrap_or("").parse().map_err(Failure::new);
        };
        let file = File::open(path).map_err(QuicError::UnreadInvite);
        file.and_then(|file| Invite::read(BufReader::new(file))).map_err(|error| Failure::about(path, error))
    }
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let invite = args.invite()?;
    args.recorded.spare(args.invite_file.as_deref(), "the invite")?;
    let mut player = Player::new(client(args)?, args.bot);
    let mut live = Live::start()?;
    let mut connection = Connection::open(&invite).map_err(Failure::new)?;
    let tape = Tape::open(&args.recorded, args.scene.as_deref(), |recording| player.client.record(recording))?;
    live.note(format_args!("calling {}", invite.address()));
    if !args.bot && !live.open_terminal(console, args.reads_stdin()) && !args.spectate {
        warn("playing by keyboard needs a terminal of 80 by 20 and no --json, so this player stands still; try --bot");
    }

    let (mut carried, mut was_forwarded) = (Ok(()), false);
    let play = |player: &mut Player| {
        while !player.client.is_finished() {
            let now = live.next_frame();
            if live.is_stopping() {
                player.client.leave();
            }
            let (client, input) = player.steered(&mut live);
            carried = connection.update(now, client, input);
            if std::mem::replace(&mut was_forwarded, connection.is_forwarded()) != was_forwarded
                && !player.client.is_finished()
            {
                live.note(if was_forwarded { "going through the server" } else { "reaching the host directly" });
            }
            player.news().into_iter().for_each(|news| live.note(news));
            player.draw(now, &mut live, console);
        }
    };
    let recorded = tape.record(&mut player, |player| player.client.finish_recording(), play);
    live.close_terminal();
    connection.close(&mut player.client);

    report(&player, console);
    recorded?;
    carried.map_err(Failure::new)?;
    let exit = if player.desyncs > 0 { Exit::Diverged } else { Exit::Agreed };
    match player.parted {
        None | Some(Reason::Left) => Ok(exit),
        Some(reason) => Err(parting(&reason, &player.client, exit)),
    }
}

fn client(args: &Args) -> Result<Client<Playground>> {
    let patience = Duration::from_secs(args.timeout.into());
    let settings = Player::settings().timeout(patience.min(SILENCE)).reconnect_window(patience.saturating_sub(SILENCE));
    let settings = if args.spectate { settings.spectator() } else { settings };
    let Some(path) = &args.scene else { return Client::new(settings).map_err(Failure::new) };
    let scene = files::scene(path)?;
    if scene.world().objects().any(|object| object.script().is_some()) {
        warn("the scene has scripts, which only a host that simulates can run");
    }
    Client::with_world(&scene.world(), &Playground::default(), &Level::of(&scene), settings).map_err(Failure::new)
}

fn report(player: &Player, console: &mut Console) {
    let Some(world) = player.client.confirmed_world() else { return };
    let (tick, hash, figures) = (world.tick(), hex(world.hash()), player.client.statistics());
    let json = || {
        json!({
            "tick": tick, "hash": hash, "player": player.client.player().map(|seat| seat.index()),
            "desyncs": player.desyncs, "stalls": figures.stalls, "rollbacks": figures.rollbacks,
            "deepest_rollback": figures.deepest_rollback, "late_inputs": figures.late_inputs,
            "bytes_sent": figures.bytes_sent, "bytes_received": figures.bytes_received,
            "disconnected": player.parted.as_ref().map(ToString::to_string),
        })
    };
    let counts = [(figures.rollbacks, "rollback"), (figures.late_inputs, "late input"), (player.desyncs, "desync")];
    let counts = counts.map(|(number, noun)| count(number, noun)).join(", ");
    console.result(json, || format!("tick {tick}, hash {hash}; {counts}"));
}

fn parting(reason: &Reason, client: &Client<Playground>, so_far: Exit) -> Failure {
    let failure = match client.confirmed_world() {
        Some(world) => Failure::new(format_args!("lost the session at tick {}: {reason}", world.tick())),
        None => Failure::new(format_args!("could not join: {reason}")),
    };
    match reason {
        Reason::OtherSimulation | Reason::OtherRules | Reason::OtherProtocol => {
            failure.help("run the same release of lockjoint as the host").exit(Exit::OtherVersion)
        }
        Reason::NotOpen => failure.help("the first to join a relay gives it a world, with --scene SCENE"),
        _ => failure.exit(so_far.and(Exit::BadInput)),
    }
}
