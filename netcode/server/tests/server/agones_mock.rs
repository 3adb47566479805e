//! Stands in for the Agones SDK server, after its `sdk.swagger.json` and `beta.swagger.json`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameServer {
    pub state: &'static str,
    pub health_pings: u32,
    pub allocations: u32,
    /// The count and capacity of the counter `rooms`, if the fleet declares it.
    pub rooms: Option<[i64; 2]>,
    /// How many more connections are dropped, as if it had yet to start.
    pub asleep_for: u32,
}

/// Gives its port.
pub fn start(game_server: GameServer) -> (u16, Arc<Mutex<GameServer>>) {
    let (listener, shared) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(game_server)));
    let (port, own) = (listener.local_addr().unwrap().port(), shared.clone());
    thread::spawn(move || listener.incoming().for_each(|stream| serve(stream.unwrap(), &mut own.lock().unwrap())));
    (port, shared)
}

fn serve(mut stream: TcpStream, game_server: &mut GameServer) {
    if game_server.asleep_for > 0 {
        game_server.asleep_for -= 1;
        return;
    }
    let mut reader = BufReader::new(&stream);
    let head = Vec::from_iter(reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let body: Value = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
    let (status, answer) = game_server.answer(head[0].rsplit_once(' ').unwrap().0, &body).map_or_else(
        |message| (500, json!({ "code": 2, "message": message, "details": [] }).to_string()),
        |answer| (200, answer.to_string()),
    );
    write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{answer}", answer.len()).unwrap();
}

impl GameServer {
    fn answer(&mut self, call: &str, body: &Value) -> Result<Value, &'static str> {
        if call == "GET /gameserver" {
            let ports = json!([{ "name": "metrics", "port": 9 }, { "name": "default", "port": 7654 }]);
            let rooms = self
                .rooms
                .map(|[count, capacity]| json!({ "count": count.to_string(), "capacity": capacity.to_string() }));
            let status = json!({ "state": self.state, "address": "203.0.113.7", "ports": ports, "counters": { "rooms": rooms } });
            let annotations = json!({ "agones.dev/last-allocated": self.allocations.to_string() });
            return Ok(json!({ "object_meta": { "annotations": annotations }, "status": status }));
        }
        body.as_object().ok_or("a body is required")?;
        match call {
            "POST /health" => self.health_pings += 1,
            "POST /ready" => self.state = "Ready",
            "POST /allocate" => self.state = "Allocated",
            "POST /shutdown" => self.state = "Shutdown",
            "PATCH /v1beta1/counters/rooms" => {
                // An int64 is written as a string.
                let [count, capacity] =
                    ["count", "capacity"].map(|key| body[key].as_str().and_then(|text| text.parse().ok()));
                let counter =
                    count.zip(capacity).filter(|(count, capacity)| count <= capacity).ok_or("out of range")?;
                *self.rooms.as_mut().ok_or("not found. rooms Counter not found")? = counter.into();
            }
            _ => return Err("Not Found"),
        }
        Ok(json!({}))
    }
}
