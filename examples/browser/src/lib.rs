//! The playground for a page. `page/main.js` makes a [`Session`], updates it every frame, and shows what it says.

mod picture;
mod progress;

use std::time::Duration;

use lockjoint_netcode::render::Smoother;
use lockjoint_netcode::web::Connection;
use lockjoint_netcode::{Client, ClientSettings, View};
use lockjoint_playground::{Controls, Level, Playground};
use lockjoint_sim::ObjectId;
use lockjoint_sim::scene::Scene;
use wasm_bindgen::prelude::*;

use self::progress::Progress;

/// What an empty room is opened with.
const SCENE: &str = include_str!("../../../replay-tool/assets/playground.json");

/// A slow frame makes inputs late, and the rollback that follows makes the next frame slow. A phone, or a browser that has yet to
/// optimise the module, gets out of that only if rollbacks are shallow. Input delay covers the rest of a long round trip.
const WINDOW_TICKS: u32 = 10;
const ROLLBACK_TICKS: u32 = 4;
const MAX_DELAY_TICKS: u32 = 15;

/// One visit to a room.
#[wasm_bindgen]
pub struct Session {
    client: Client<Playground>,
    connection: Connection,
    smoother: Smoother,
    progress: Progress,
    now: Duration,
    held: Controls,
    /// A frame may have no tick, so a press waits here for one.
    pressed: Controls,
}

#[wasm_bindgen]
impl Session {
    /// Throws if the invite is unusable or the browser has no WebTransport.
    #[wasm_bindgen(constructor)]
    pub fn new(invite: &str) -> Result<Self, JsError> {
        let (invite, scene): (_, Scene) = (invite.parse()?, SCENE.parse()?);
        let settings = ClientSettings::new().window(WINDOW_TICKS).adaptive_delay(MAX_DELAY_TICKS, ROLLBACK_TICKS);
        Ok(Self {
            client: Client::with_world(&scene.world(), &Playground::default(), &Level::of(&scene), settings)?,
            connection: Connection::open(&invite)?,
            smoother: Smoother::new(),
            progress: Progress::default(),
            now: Duration::ZERO,
            held: Controls::default(),
            pressed: Controls::default(),
        })
    }

    /// Sets the controls. `x` and `z` are from -1 to 1.
    pub fn steer(&mut self, x: f64, z: f64, jump: bool, grab: bool, shove: bool) {
        self.held = Controls { stick: [x, z].map(|part| (part.clamp(-1.0, 1.0) * 127.0) as i8), jump, grab, shove };
        self.pressed = with_presses(self.held, self.pressed);
    }

    /// Runs a frame, at `performance.now()`.
    pub fn update(&mut self, milliseconds: f64) {
        let before = std::mem::replace(&mut self.now, Duration::from_micros((milliseconds * 1000.0) as u64));
        let input = |_: &View<'_, _>| with_presses(self.held, std::mem::take(&mut self.pressed));
        let outcome = self.connection.update(self.now, &mut self.client, input);
        self.progress.follow(self.now.saturating_sub(before), &mut self.client, outcome);
        if self.progress.state() != "playing" {
            self.pressed = Controls::default();
        }
    }

    /// Gives up the seat.
    pub fn leave(mut self) {
        self.connection.close(&mut self.client);
    }

    /// `connecting`, `waiting`, `playing`, `reconnecting`, `finished`, `refused` or `lost`.
    pub fn state(&self) -> String {
        self.progress.state().into()
    }

    /// Why it was refused or lost.
    pub fn reason(&self) -> Option<String> {
        self.progress.reason.clone()
    }

    pub fn reconnections(&self) -> u32 {
        self.progress.reconnections
    }

    pub fn desyncs(&self) -> u32 {
        self.progress.desyncs
    }

    pub fn seat(&self) -> Option<u8> {
        self.client.player().map(|player| player.index())
    }

    /// How many players are connected.
    pub fn players(&self) -> usize {
        self.client.lobby().iter().filter(|member| member.is_present).count()
    }

    /// In milliseconds.
    pub fn round_trip(&self) -> Option<f64> {
        self.client.link().map(|link| link.round_trip.as_secs_f64() * 1000.0)
    }

    /// The last tick that every machine agrees on.
    pub fn tick(&self) -> Option<f64> {
        self.client.confirmed_world().map(|world| world.tick() as f64)
    }

    /// The world's hash at that tick, as `lockjoint` prints it.
    pub fn hash(&self) -> Option<String> {
        self.client.confirmed_world().map(|world| format!("{:016x}", world.hash()))
    }

    /// Where this player's avatar is at that tick.
    pub fn position(&self) -> Option<Vec<f32>> {
        let body = self.client.confirmed_world()?.object(self.avatar(self.client.confirmed_game()?)?)?;
        Some(picture::floats(body.position()).into())
    }

    /// Seven numbers for each line to draw: its two ends, from the point that the camera follows, and its colour's index.
    pub fn lines(&mut self) -> Vec<f32> {
        self.smoother.update(self.now, &self.client);
        let shown = self.client.world().zip(self.client.game());
        shown.map_or_else(Vec::new, |(world, game)| picture::lines(world, game, self.avatar(game), &self.smoother))
    }

    fn avatar(&self, game: &Playground) -> Option<ObjectId> {
        Some(game.avatars.get(&self.client.player()?)?.body)
    }
}

fn with_presses(held: Controls, pressed: Controls) -> Controls {
    Controls {
        jump: held.jump | pressed.jump,
        grab: held.grab | pressed.grab,
        shove: held.shove | pressed.shove,
        ..held
    }
}
