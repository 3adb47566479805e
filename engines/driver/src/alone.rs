//! A session on one machine. Its client plays beside a relay, so the world is simulated only once.

use std::sync::Arc;
use std::time::Duration;

use lockjoint_netcode::{Client, ClientSettings, Error, GameState, Host, HostSettings, Relay, Rules, View};
use lockjoint_sim::World;

const COUNTDOWN: Duration = Duration::from_millis(50);

pub(crate) struct Alone {
    pub client: Client<dyn GameState>,
    pub relay: Host<Relay>,
    rules: Arc<dyn Rules>,
    config: Vec<u8>,
    settings: (ClientSettings, HostSettings),
}

impl Alone {
    pub fn new(
        rules: &Arc<dyn Rules>,
        start: (&World, &[u8], &[u8]),
        settings: (ClientSettings, HostSettings),
    ) -> Result<Self, Error> {
        let client = Client::with_rules(rules.clone(), Some(start), settings.0.clone().input_delay(0))?;
        let relay = Host::relay(settings.1.clone().countdown(COUNTDOWN))?;
        Ok(Self { client, relay, rules: rules.clone(), config: start.2.into(), settings })
    }

    /// A relay has only one round, so the next is a session of its own.
    pub fn next_round(&self, world: &World, state: &[u8]) -> Result<Self, Error> {
        Self::new(&self.rules, (world, state, &self.config), self.settings.clone())
    }

    pub fn update(&mut self, now: Duration, input: impl FnMut(&View<'_, dyn GameState>) -> Arc<[u8]>) {
        let Self { client, relay, .. } = self;
        relay.handle_time(now);
        relay.exchange(now, client);
        client.handle_time(now, input);
        relay.exchange(now, client);
        while relay.poll_event().is_some() {}
    }
}
