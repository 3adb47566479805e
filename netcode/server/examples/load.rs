//! What one core of a server holds. It runs on Linux, with the server in a process of its own on the first core, and real clients
//! on the rest, over loopback.
//!
//! `cargo run --release -p lockjoint-server --example load -- ROOMS SECONDS`

use std::error::Error;
use std::io::{BufRead, BufReader, stdin};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use lockjoint_netcode::quic::{Connection, Invite, Key};
use lockjoint_netcode::server::{Admin, Server, ServerSettings};
use lockjoint_netcode::{Client, ClientSettings, Game, Tick};
use lockjoint_sim::World;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PLAYERS: usize = 4;
const FRAME: Duration = Duration::from_micros(16_667);
const TOKEN: &str = "for-the-benchmark";
/// Lines that are printed.
const SPANS: u32 = 10;

/// Its world is empty, since a relay never looks at one and the clients have to keep up.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Sticks;

impl Game for Sticks {
    const ID: &'static str = "sticks";
    type Input = [u8; 5];
    type Command = ();
    type Config = ();
    type Event = ();

    fn tick(&mut self, _: &mut World, _: &mut Tick<'_, Self>) {}
}

fn main() -> Result<()> {
    match &Vec::from_iter(env::args().skip(1))[..] {
        [mode] if mode == "serve" => serve(),
        [rooms, seconds] => measure(rooms.parse()?, Duration::from_secs(seconds.parse()?)),
        _ => Err("give the number of rooms, and of seconds".into()),
    }
}

/// Until its input is closed.
fn serve() -> Result<()> {
    let settings = ServerSettings::new().rooms(usize::MAX).connections(usize::MAX).connections_per_address(usize::MAX);
    let server = Server::bind("127.0.0.1:0", &Key::generate()?, settings)?;
    let admin = Admin::bind("127.0.0.1:0", TOKEN, &server)?;
    println!("{}", admin.url());
    stdin().lines().for_each(drop);
    Ok(())
}

/// The server's figures so far.
struct Sample {
    at: Instant,
    processor_seconds: f64,
    resident_bytes: f64,
    /// Upper bounds in seconds, each with the ticks that were no later.
    lateness: Vec<(f64, f64)>,
}

impl Sample {
    fn take(process: u32, admin: &str) -> Result<Self> {
        let metrics = minreq::get(format!("{admin}/metrics")).send()?;
        let buckets = metrics.as_str()?.lines().filter_map(|line| {
            let (bound, count) =
                line.strip_prefix("lockjoint_tick_lateness_seconds_bucket{le=\"")?.split_once("\"} ")?;
            bound.parse().ok().zip(count.parse().ok())
        });
        let field = |text: &str, at: usize| text.split_whitespace().nth(at).unwrap_or_default().parse::<f64>();
        let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
        let status = fs::read_to_string(format!("/proc/{process}/status"))?;
        Ok(Self {
            at: Instant::now(),
            processor_seconds: (field(&stat, 13)? + field(&stat, 14)?) / 100.0,
            resident_bytes: field(status.split("VmRSS:").last().unwrap_or_default(), 0)? * 1024.0,
            lateness: buckets.collect(),
        })
    }

    /// The bound, in milliseconds, within which this share of the ticks since `earlier` were sent.
    fn percentile(&self, earlier: &Self, share: f64) -> f64 {
        let counts =
            Vec::from_iter(self.lateness.iter().zip(&earlier.lateness).map(|(now, then)| (now.0, now.1 - then.1)));
        let all = counts.last().map_or(0.0, |bucket| bucket.1);
        counts.iter().find(|bucket| bucket.1 >= share * all).map_or(f64::NAN, |bucket| bucket.0 * 1e3)
    }
}

#[derive(Default)]
struct Crowd {
    members: Vec<(Client<Sticks>, Connection)>,
    frames: u32,
}

impl Crowd {
    /// Runs each member 60 times a second, evenly spread, or as often as it can.
    fn play(&mut self, started: Instant, time: Duration) -> Result<()> {
        let (until, count) = (started.elapsed() + time, self.members.len() as u32);
        while started.elapsed() < until {
            let began = started.elapsed();
            for (at, (client, connection)) in (0..).zip(&mut self.members) {
                // A stick that moves once a second. Each move costs the others a rollback.
                connection.update(started.elapsed(), client, |view| [((view.tick + u64::from(at)) / 60) as u8; 5])?;
                while client.poll_event().is_some() {}
                let early = (began + FRAME * (at + 1) / count).saturating_sub(started.elapsed());
                thread::sleep(if early > FRAME / 32 || at + 1 == count { early } else { Duration::ZERO });
            }
            self.frames += 1;
        }
        Ok(())
    }

    /// Ticks confirmed, and inputs that came too late.
    fn totals(&self) -> [f64; 2] {
        self.members.iter().fold([0.0; 2], |[ticks, late], (client, _)| {
            [
                ticks + client.confirmed_world().map_or(0, |world| world.tick()) as f64,
                late + client.statistics().late_inputs as f64,
            ]
        })
    }
}

fn measure(rooms: usize, time: Duration) -> Result<()> {
    let others = format!("1-{}", thread::available_parallelism()?.get() - 1);
    let mut taskset = Command::new("taskset");
    let mut server = taskset
        .args(["-c", "0"])
        .arg(env::current_exe()?)
        .arg("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    Command::new("taskset").args(["-pc", &others, &std::process::id().to_string()]).output()?;
    let admin =
        BufReader::new(server.stdout.take().ok_or("no output")?).lines().next().ok_or("the server did not start")??;

    let (idle, mut crowd, started) = (Sample::take(server.id(), &admin)?, Crowd::default(), Instant::now());
    for room in 0..rooms {
        let order = minreq::post(format!("{admin}/rooms")).with_header("Authorization", format!("Bearer {TOKEN}"));
        let answer: serde_json::Value =
            serde_json::from_slice(order.with_body(format!(r#"{{"players":{PLAYERS}}}"#)).send()?.as_bytes())?;
        let invite: Invite = answer["invite"].as_str().ok_or("no invite")?.parse()?;
        for _ in 0..PLAYERS {
            crowd.members.push((
                Client::with_world(&World::new(), &Sticks, &(), ClientSettings::new())?,
                Connection::open(&invite)?,
            ));
        }
        // Rooms that start at different moments tick at different moments, as real ones do.
        crowd.play(started, FRAME * 3 + FRAME * (room % 7) as u32 / 7)?;
    }
    crowd.play(started, Duration::from_secs(10))?;

    println!(
        "seconds  median ms  99% ms  99.9% ms  core %  kB a room  ticks a second  client frames a second  late inputs %"
    );
    let (mut earlier, mut totals) = (Sample::take(server.id(), &admin)?, crowd.totals());
    for span in 1..=SPANS {
        crowd.frames = 0;
        crowd.play(started, time / SPANS)?;
        let (now, [ticks, late]) = (Sample::take(server.id(), &admin)?, crowd.totals());
        let ([median, most, nearly_all], seconds) =
            ([0.5, 0.99, 0.999].map(|it| now.percentile(&earlier, it)), (now.at - earlier.at).as_secs_f64());
        println!(
            "{:7}  {median:9}  {most:6}  {nearly_all:8}  {:6.0}  {:9.0}  {:14.1}  {:22.1}  {:13.2}",
            (time / SPANS * span).as_secs(),
            (now.processor_seconds - earlier.processor_seconds) / seconds * 100.0,
            (now.resident_bytes - idle.resident_bytes) / rooms as f64 / 1e3,
            (ticks - totals[0]) / crowd.members.len() as f64 / seconds,
            f64::from(crowd.frames) / seconds,
            (late - totals[1]) / (ticks - totals[0]) * 100.0,
        );
        (earlier, totals) = (now, [ticks, late]);
    }
    drop(crowd);
    server.wait()?;
    Ok(())
}
