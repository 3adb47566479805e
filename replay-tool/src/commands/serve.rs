//! `lockjoint serve`: many rooms on one UDP port, with an admin port to make them by.

use std::path::PathBuf;
use std::time::Duration;

use lockjoint_netcode::server::{Admin, Agones, Server, ServerError, ServerEvent, ServerSettings};
use serde_json::json;

use crate::console::{Console, complain, warn};
use crate::failure::{Exit, Failure, Result};
use crate::live::{Signals, secrets};

/// The longest that a signal goes unnoticed.
const NAP: Duration = Duration::from_millis(250);
/// How long the Agones SDK server may take to start.
const AGONES_PATIENCE: Duration = Duration::from_secs(60);
const MEBIBYTE: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// The UDP address for players. 0.0.0.0:PORT lets other machines in, and port 0 takes a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4000")]
    listen: String,
    /// The TCP address for health, metrics and rooms. It is plain HTTP, so keep it private
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:4001")]
    admin: String,
    /// The address or name to put in invites, if players reach this machine by another than it listens on
    #[arg(long, value_name = "HOST[:PORT]")]
    advertise: Option<String>,
    /// The server's private key, which is made if it is missing [default: lockjoint/server.key in the user's data folder]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// Take the admin token from a file, and do not print it. By default it follows from the private key
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Let in browsers on pages of this origin, or of any with *. By default only pages on localhost are
    #[arg(long, value_name = "URL")]
    origin: Vec<String>,
    /// Show browsers this PEM certificate chain, for the advertised name. By default invites pin the server's own
    #[arg(long, value_name = "FILE", requires_all = ["certificate_key", "advertise"])]
    certificate: Option<PathBuf>,
    /// That certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "certificate")]
    certificate_key: Option<PathBuf>,
    /// The most rooms at a time [default: 200]
    #[arg(long, value_name = "N")]
    max_rooms: Option<u32>,
    /// The most hosts behind routers to forward for [default: 50]
    #[arg(long, value_name = "N")]
    max_forwarded: Option<u32>,
    /// The most connections [default: 4096]
    #[arg(long, value_name = "N")]
    max_connections: Option<u32>,
    /// The most connections from one IPv4 address or IPv6 /64 [default: 64]
    #[arg(long, value_name = "N")]
    max_per_address: Option<u32>,
    /// The most that all rooms may hold [default: 1024]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: Option<u32>,
    /// The most that one room may hold. Its world may be a quarter of that [default: 64]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u32).range(1..))]
    max_room_memory: Option<u32>,
    /// Close a room that has been empty for this long [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    idle: Option<u32>,
    /// After SIGTERM or Ctrl-C, let sessions play on for up to this long
    #[arg(long, value_name = "SECONDS", default_value_t = 25)]
    drain: u32,
}

impl Args {
    fn settings(&self) -> ServerSettings {
        let [count, bytes] =
            [1, MEBIBYTE].map(|unit| move |given: Option<u32>| given.map(|it| (it as usize).saturating_mul(unit)));
        let limits = [
            (count(self.max_rooms), ServerSettings::rooms as fn(_, _) -> _),
            (count(self.max_forwarded), ServerSettings::forwarded_sessions),
            (count(self.max_connections), ServerSettings::connections),
            (count(self.max_per_address), ServerSettings::connections_per_address),
            (bytes(self.max_memory), ServerSettings::memory_bytes),
            (bytes(self.max_room_memory), ServerSettings::room_bytes),
        ];
        let settings = limits
            .into_iter()
            .fold(ServerSettings::new(), |settings, (given, set)| given.into_iter().fold(settings, set));
        let settings = self.idle.map(seconds).into_iter().fold(settings, ServerSettings::idle_time);
        let settings = self.origin.iter().fold(settings, ServerSettings::origin);
        let files = self.certificate.iter().zip(&self.certificate_key);
        files.fold(settings, |settings, (chain, key)| settings.certificate_files(chain, key))
    }
}

fn seconds(count: u32) -> Duration {
    Duration::from_secs(count.into())
}

pub fn execute(args: &Args, console: &mut Console) -> Result<Exit> {
    let (mut signals, mut agones) = (Signals::catch()?, Agones::from_env().map_err(Failure::new)?);
    let key = secrets::private_key(args.key_file.as_deref())?;
    let given_token = args.token_file.as_deref().map(secrets::text).transpose()?;
    let advertised = match (&args.advertise, &agones) {
        (None, Some(agones)) => Some(agones.address(AGONES_PATIENCE, || signals.has_come()).map_err(Failure::new)?),
        (given, _) => given.clone(),
    };
    let settings = advertised.iter().fold(args.settings(), ServerSettings::advertise);
    let server =
        Server::bind(&args.listen, &key, settings).map_err(|error| refusal(("--listen", &args.listen), error))?;
    let token = given_token.clone().unwrap_or_else(|| Admin::token_of(&key));
    let admin = Admin::bind(&args.admin, &token, &server).map_err(|error| refusal(("--admin", &args.admin), error))?;
    announce(&server, &admin, given_token.is_none().then_some(&token), console);

    let (mut is_draining, mut has_drained, mut trouble) = (false, false, None);
    while let Ok(event) = server.next_event(NAP) {
        match event {
            Some(ServerEvent::RoomClosed(room, why)) => complain(&format!("room {:016x}: {why}", room.0)),
            Some(ServerEvent::CertificateKept(why)) => warn(format_args!("{why}; the last certificate stays in use")),
            Some(ServerEvent::Drained) => has_drained = true,
            _ => {}
        }
        if !is_draining && signals.has_come() {
            is_draining = true;
            complain(&format!(
                "no more rooms open; sessions have up to {} s to end, or signal again to stop at once",
                args.drain
            ));
            server.drain(seconds(args.drain));
        }
        let failure = agones.as_mut().and_then(|agones| agones.report(&server).err());
        let failure = failure.filter(|error| !matches!(error, ServerError::Stopping)).map(|error| error.to_string());
        failure.iter().filter(|_| failure != trouble).for_each(warn);
        trouble = failure;
    }
    agones.and_then(|agones| agones.shut_down().err()).into_iter().for_each(warn);
    if has_drained { Ok(Exit::Agreed) } else { Err(Failure::new("the server's thread panicked")) }
}

fn refusal((option, address): (&str, &str), error: ServerError) -> Failure {
    match error {
        ServerError::System(_) | ServerError::Quic(lockjoint_netcode::quic::QuicError::Socket(_)) => {
            Failure::new(format_args!("{option} {address}: {error}"))
                .help("give a free port on one of this machine's addresses")
        }
        _ => Failure::new(error),
    }
}

fn announce(server: &Server, admin: &Admin, token: Option<&String>, console: &mut Console) {
    let (url, key, bound) = (admin.url(), server.key(), server.local_address());
    let json = || json!({ "admin": url, "token": token, "key": key.to_string(), "address": key.address(), "listen": bound.to_string() });
    console.result(json, || {
        format!("admin  {url}\ntoken  {}\nkey    {key}", token.map_or("(from its file)", String::as_str))
    });
    complain(&match bound.ip().is_loopback() {
        true => format!("listening on {bound}, for this machine only; --listen 0.0.0.0:PORT lets others in"),
        false => format!("listening on {bound}; invites lead to {}", key.address()),
    });
}
