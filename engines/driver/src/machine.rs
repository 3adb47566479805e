//! The client, any host, and what carries their packets, for each mode of live play.

use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "quic")]
use lockjoint_netcode::quic::{Listener, Player};
use lockjoint_netcode::simulated::Conditions;
use lockjoint_netcode::{Client, ClientSettings, GameState, Host, HostSettings, MAX_PLAYERS, PeerId, Rules, View};

use crate::alone::Alone;
use crate::error::Error;
use crate::mode::{Mode, Start};
use crate::transport::{SimulatedNetwork, Transport};

pub(crate) type Input<'a> = dyn FnMut(&View<'_, dyn GameState>) -> Arc<[u8]> + 'a;

/// A sync test's client is this far ahead of its host: about eight ticks.
const SYNC_TEST_ROUND_TRIP: Duration = Duration::from_millis(120);

pub(crate) enum Machine {
    Alone(Box<Alone>),
    Wired(Box<Wired>),
    #[cfg(feature = "quic")]
    Quic(Box<Player<dyn GameState>>),
}

pub(crate) struct Wired {
    client: Client<dyn GameState>,
    /// `None` if the client is the host's own.
    to_host: Option<Box<dyn Transport>>,
    host: Option<(Host<dyn GameState>, Box<dyn Transport>)>,
}

impl Machine {
    /// For any mode but a replay.
    pub fn new(
        rules: &Arc<dyn Rules>,
        mode: Mode,
        start: Option<Start>,
        (client, host): (ClientSettings, HostSettings),
    ) -> Result<Self, Error> {
        let start = || start.as_ref().map(|it| (&it.world, &*it.state, &*it.config)).ok_or(Error::NoWorld);
        let guest = |settings| Client::with_rules(rules.clone(), None, settings);
        let simulating = |settings| -> Result<_, Error> {
            let (world, state, config) = start()?;
            Ok(Host::with_rules(rules.clone(), ((&world.save()).into(), state, config), settings)?)
        };
        let local = host.clone().players(1).seats(MAX_PLAYERS).wait_for_inputs(false);
        let wired = |client, to_host, host| Self::Wired(Box::new(Wired { client, to_host, host }));
        Ok(match mode {
            Mode::Alone => Self::Alone(Box::new(Alone::new(rules, start()?, (client, local))?)),
            Mode::SyncTest => {
                let network = SimulatedNetwork::new(Conditions::new().round_trip(SYNC_TEST_ROUND_TRIP));
                let host = (simulating(local.countdown(3 * SYNC_TEST_ROUND_TRIP))?, network.host());
                wired(guest(client.input_delay(0).sync_test(true))?, Some(network.connect()), Some(host))
            }
            Mode::HostOver(transport) => wired(guest(client)?, None, Some((simulating(host)?, transport))),
            Mode::JoinOver(transport) => wired(guest(client)?, Some(transport), None),
            #[cfg(feature = "quic")]
            Mode::Host(address) => Player::hosting(Listener::bind(address)?, simulating(host)?, guest(client)?).into(),
            #[cfg(feature = "quic")]
            Mode::HostVia(key) => {
                Player::hosting(Listener::via(&key.parse()?)?, simulating(host)?, guest(client)?).into()
            }
            #[cfg(feature = "quic")]
            Mode::Join(invite) => Player::join(&invite.parse()?, guest(client)?)?.into(),
            #[cfg(feature = "quic")]
            Mode::Spectate(invite) => Player::join_with(&invite.parse()?, guest(client.spectator())?, None)?.into(),
            #[cfg(feature = "quic")]
            Mode::Room(invite) => {
                let founder = Client::with_rules(rules.clone(), Some(start()?), client)?;
                Player::join_with(&invite.parse()?, founder, None)?.into()
            }
            Mode::Replay(_) => unreachable!("a replay is played back"),
        })
    }

    pub fn update(&mut self, now: Duration, input: &mut Input<'_>) -> Result<(), Error> {
        match self {
            Self::Alone(alone) => alone.update(now, input),
            Self::Wired(wired) => {
                wired.receive(now);
                wired.client.handle_time(now, input);
                wired.send(now);
            }
            #[cfg(feature = "quic")]
            Self::Quic(player) => player.update(now, input)?,
        }
        Ok(())
    }

    pub fn client(&self) -> &Client<dyn GameState> {
        match self {
            Self::Alone(alone) => &alone.client,
            Self::Wired(wired) => &wired.client,
            #[cfg(feature = "quic")]
            Self::Quic(player) => player.client(),
        }
    }

    pub fn client_mut(&mut self) -> &mut Client<dyn GameState> {
        match self {
            Self::Alone(alone) => &mut alone.client,
            Self::Wired(wired) => &mut wired.client,
            #[cfg(feature = "quic")]
            Self::Quic(player) => player.client_mut(),
        }
    }

    pub fn host_mut(&mut self) -> Option<&mut Host<dyn GameState>> {
        match self {
            Self::Alone(_) => None,
            Self::Wired(wired) => wired.host.as_mut().map(|(host, _)| host),
            #[cfg(feature = "quic")]
            Self::Quic(player) => player.host_mut(),
        }
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        match self {
            Self::Alone(alone) => alone.relay.finish(),
            _ => self.host_mut().ok_or(Error::NotHost)?.finish(),
        }
        Ok(())
    }

    pub fn invite(&self) -> Option<String> {
        match self {
            Self::Alone(_) | Self::Wired(_) => None,
            #[cfg(feature = "quic")]
            Self::Quic(player) => player.invite().filter(|_| player.is_reachable()).map(ToString::to_string),
        }
    }

    /// Leaves, and gives the client back for its recording.
    pub fn close(self, now: Duration) -> Client<dyn GameState> {
        match self {
            Self::Alone(alone) => alone.client,
            Self::Wired(mut wired) => {
                wired.host.iter_mut().for_each(|(host, _)| host.finish());
                wired.client.leave();
                wired.send(now);
                wired.client
            }
            #[cfg(feature = "quic")]
            Self::Quic(player) => player.close(),
        }
    }
}

#[cfg(feature = "quic")]
impl From<Player<dyn GameState>> for Machine {
    fn from(player: Player<dyn GameState>) -> Self {
        Self::Quic(Box::new(player))
    }
}

impl Wired {
    /// A packet that is refused is damaged or stale, and changes nothing.
    fn receive(&mut self, now: Duration) {
        if let Some((host, transport)) = &mut self.host {
            while let Some((peer, packet)) = transport.receive(now) {
                host.handle_packet(now, peer, packet.channel, &packet.bytes).ok();
            }
            host.handle_time(now);
        }
        match (&mut self.to_host, &mut self.host) {
            (Some(transport), _) => {
                while let Some((_, packet)) = transport.receive(now) {
                    self.client.handle_packet(now, packet.channel, &packet.bytes).ok();
                }
            }
            (None, host) => host.iter_mut().for_each(|(host, _)| host.exchange(now, &mut self.client)),
        }
    }

    fn send(&mut self, now: Duration) {
        match (&mut self.to_host, &mut self.host) {
            (Some(transport), _) => {
                while let Some(packet) = self.client.poll_packet() {
                    transport.send(now, PeerId(0), packet);
                }
            }
            (None, host) => host.iter_mut().for_each(|(host, _)| host.exchange(now, &mut self.client)),
        }
        if let Some((host, transport)) = &mut self.host {
            while let Some((peer, packet)) = host.poll_packet() {
                transport.send(now, peer, packet);
            }
        }
    }
}
