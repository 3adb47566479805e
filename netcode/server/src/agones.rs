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
const REPORT_GAP: Duration = Duration::from_secs(2);
const DEFAULT_GRACE: Duration = Duration::from_secs(60);
/// Agones changes it at each allocation.
const LAST_ALLOCATED: &str = "agones.dev/last-allocated";

/// Tells the SDK server beside this process how a [`Server`] is doing.
///
/// While it has a session it is `Allocated`, so that scaling down spares it. It is `Ready` again once it has
/// none, and has not been allocated for its [grace](Self::grace). The counter `rooms`, which
/// the fleet has to declare, holds its rooms and its limit on them.
#[derive(Debug)]
pub struct Agones {
    port: u16,
    grace: Duration,
    /// The last report that was taken whole: when, its counter, and whether the server was busy.
    reported: Option<(Instant, [usize; 2], bool)>,
    has_been_ready: bool,
    /// The mark of the last allocation, and when it was first seen.
    allocation: (Value, Instant),
}

impl Agones {
    /// For the SDK server at this port of this machine.
    pub fn at(port: u16) -> Self {
        Self {
            port,
            grace: DEFAULT_GRACE,
            reported: None,
            has_been_ready: false,
            allocation: (Value::Null, Instant::now()),
        }
    }

    /// How long an allocation may take to bring its room. Until then the server stays `Allocated`, and the room stays counted. 60 s by
    /// default.
    #[must_use]
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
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
    /// The server has stopped, or a request failed. The next call tries again.
    pub fn report(&mut self, server: &Server) -> Result<(), ServerError> {
        let (figures, now) = (server.figures()?, Instant::now());
        // One that drains offers no room.
        let count = [figures.rooms, if figures.is_draining { figures.rooms } else { figures.max_rooms }];
        let is_busy = figures.rooms + figures.endpoint.forwarded_sessions > 0;
        if self
            .reported
            .is_some_and(|(time, told, was_busy)| now < time + REPORT_GAP && (told, was_busy) == (count, is_busy))
        {
            return Ok(());
        }
        self.post("/health")?;
        let game_server = self.call(Method::Get, "/gameserver", None)?;
        let (mark, status) = (&game_server["object_meta"]["annotations"][LAST_ALLOCATED], &game_server["status"]);
        if *mark != self.allocation.0 {
            self.allocation = (mark.clone(), now);
        }
        let (is_allocated, is_settled) = (status["state"] == "Allocated", now >= self.allocation.1 + self.grace);
        match (is_busy, is_allocated) {
            _ if figures.is_draining => {}
            (true, false) => _ = self.post("/allocate")?,
            (false, true) if is_settled => self.allocation.1 = self.post("/ready").map(|_| now)?,
            (false, false) if !self.has_been_ready => self.has_been_ready = self.post("/ready").map(|_| true)?,
            _ => {}
        }
        let counter = json!({ "count": count[0].to_string(), "capacity": count[1].to_string() });
        let is_stale = is_settled && status["counters"]["rooms"] != counter;
        if is_stale || self.reported.is_none_or(|(_, told, _)| told != count) {
            self.call(Method::Patch, "/v1beta1/counters/rooms", Some(&counter))?;
        }
        self.reported = Some((now, count, is_busy));
        Ok(())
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
