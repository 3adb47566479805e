//! A server's place in a fleet that [Agones](https://agones.dev) runs, through the REST form of its SDK.

use std::thread;
use std::time::{Duration, Instant};

use minreq::Method;
use serde_json::{Value, json};

use crate::{Server, ServerError};

/// Agones sets it for each game server.
const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const REQUEST_SECONDS: u64 = 2;
const RETRY_PAUSE: Duration = Duration::from_millis(250);
const HEALTH_GAP: Duration = Duration::from_secs(2);
/// An allocation adds to the count, and takes the server out of the ready pool, before its room is asked for. If that never
/// happens, both are put right after this long.
const RESTATE_GAP: Duration = Duration::from_secs(60);

/// Tells the SDK server beside this process how a [`Server`] is doing.
///
/// While it has a session it is `Allocated`, so that scaling down spares it. Otherwise it is `Ready`. The counter `rooms`, which
/// the fleet has to declare, holds its rooms and its limit on them.
#[derive(Debug)]
pub struct Agones {
    port: u16,
    /// The last of each that was taken: health, whether it was busy, and its rooms.
    healthy_at: Option<Instant>,
    state: Option<(bool, Instant)>,
    count: Option<([usize; 2], Instant)>,
}

impl Agones {
    /// For the SDK server at this port of this machine.
    pub fn at(port: u16) -> Self {
        Self { port, healthy_at: None, state: None, count: None }
    }

    /// For the one that `AGONES_SDK_HTTP_PORT` names. `None` outside a fleet.
    ///
    /// # Errors
    ///
    /// The variable is not a port.
    pub fn from_env() -> Result<Option<Self>, ServerError> {
        let port = std::env::var_os(PORT_VARIABLE).map(|text| text.to_string_lossy().trim().parse());
        port.transpose()
            .map(|port| port.map(Self::at))
            .map_err(|_| ServerError::Agones(format!("{PORT_VARIABLE} is not a port")))
    }

    /// The address and port at which players reach this game server, for
    /// [`ServerSettings::advertise`](crate::ServerSettings::advertise). It is the port named `default`, or else the first.
    ///
    /// The SDK server may start after this process does, so this asks again for up to `patience`, or until `gives_up` says so.
    ///
    /// # Errors
    ///
    /// There was no such answer in that time.
    pub fn address(&self, patience: Duration, mut gives_up: impl FnMut() -> bool) -> Result<String, ServerError> {
        let started = Instant::now();
        loop {
            let address = self.call(Method::Get, "/gameserver", None).and_then(|server| {
                address_in(&server["status"])
                    .ok_or_else(|| ServerError::Agones("the game server has no address and port".into()))
            });
            if address.is_ok() || started.elapsed() >= patience || gives_up() {
                return address;
            }
            thread::sleep(RETRY_PAUSE);
        }
    }

    /// Sends whatever is due or has changed. Call it several times a second. A server that no longer answers is not reported
    /// healthy, so Agones replaces it.
    ///
    /// # Errors
    ///
    /// The server has stopped, or a request failed. That one is sent again at the next call, and the others went all the same.
    pub fn report(&mut self, server: &Server) -> Result<(), ServerError> {
        let (figures, now, mut failure) = (server.figures()?, Instant::now(), None);
        let mut is_taken = |outcome: Result<Value, ServerError>| outcome.map_err(|error| failure = Some(error)).is_ok();
        if self.healthy_at.is_none_or(|time| now >= time + HEALTH_GAP) && is_taken(self.post("/health")) {
            self.healthy_at = Some(now);
        }
        // One that drains offers no room.
        let count = [figures.rooms, if figures.is_draining { figures.rooms } else { figures.max_rooms }];
        let body = json!({ "count": count[0].to_string(), "capacity": count[1].to_string() });
        let is_new = self.count.is_none_or(|(told, time)| told != count || now >= time + RESTATE_GAP);
        if is_new && is_taken(self.call(Method::Patch, "/v1beta1/counters/rooms", Some(&body))) {
            self.count = Some((count, now));
        }
        let is_busy = figures.rooms + figures.endpoint.forwarded_sessions > 0;
        let is_new = self.state.is_none_or(|(told, time)| told != is_busy || !is_busy && now >= time + RESTATE_GAP);
        if is_new && !figures.is_draining && is_taken(self.post(if is_busy { "/allocate" } else { "/ready" })) {
            self.state = Some((is_busy, now));
        }
        failure.map_or(Ok(()), Err)
    }

    /// Says that the server has stopped, and that its pod can go.
    ///
    /// # Errors
    ///
    /// The request failed.
    pub fn shut_down(self) -> Result<(), ServerError> {
        self.post("/shutdown").map(drop)
    }

    fn post(&self, path: &str) -> Result<Value, ServerError> {
        self.call(Method::Post, path, Some(&json!({})))
    }

    fn call(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value, ServerError> {
        let failed = |why: &dyn std::fmt::Display| ServerError::Agones(format!("{path}: {why}"));
        let request = minreq::Request::new(method, format!("http://127.0.0.1:{}{path}", self.port));
        let request = request
            .with_timeout(REQUEST_SECONDS)
            .with_follow_redirects(false)
            .with_header("Content-Type", "application/json");
        let request = body.into_iter().fold(request, |request, body| request.with_body(body.to_string()));
        let response = request.send().map_err(|error| failed(&error))?;
        let answer: Value = serde_json::from_slice(response.as_bytes()).unwrap_or_default();
        match response.status_code {
            200 => Ok(answer),
            status => Err(failed(&format_args!("status {status}: {}", answer["message"].as_str().unwrap_or_default()))),
        }
    }
}

fn address_in(status: &Value) -> Option<String> {
    let (host, ports) = (status["address"].as_str().filter(|host| !host.is_empty())?, status["ports"].as_array()?);
    let port = ports.iter().find(|port| port["name"] == "default").or(ports.first())?["port"].as_u64()?;
    Some(if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") })
}
