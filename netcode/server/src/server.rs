//! The handle by which any thread runs a server.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use lockjoint_quic::{Endpoint, Key, RoomId, ServerKey};
use lockjoint_session::{Host, HostSettings, Role};

use crate::browser::Certificates;
use crate::metrics::Metrics;
use crate::reactor::{Reactor, Task};
use crate::room::{Hosted, Worker};
use crate::wake::Waker;
use crate::{Ending, RoomInfo, ServerError, ServerEvent, ServerSettings};

/// Events that wait to be read. Later ones are dropped.
const MAX_EVENTS: usize = 1024;
/// A server's thread that takes longer than this to answer counts as stopped.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a server that is dropped waits for its rooms' threads.
const WORKERS_PATIENCE: Duration = Duration::from_secs(2);

/// Many rooms on one UDP port, on a thread of its own.
///
/// Clones are handles to the same server. When the last is dropped, the sessions are ended, which blocks for up to 6 s.
#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    mailbox: Mailbox,
    events: Mutex<Receiver<ServerEvent>>,
    thread: Option<JoinHandle<()>>,
    started: Instant,
    address: SocketAddr,
    key: ServerKey,
    snapshot_bytes: usize,
    /// Each room's thread holds it while it runs.
    workers: Arc<()>,
}

#[derive(Clone)]
struct Mailbox {
    tasks: Sender<Task>,
    waker: Arc<Waker>,
}

impl Mailbox {
    /// A server that has stopped drops the task.
    fn post(&self, task: impl FnOnce(&mut Reactor) + Send + 'static) {
        self.tasks.send(Box::new(task)).into_iter().for_each(|()| self.waker.wake());
    }
}

impl Server {
    /// Opens a port, as [`Endpoint::bind`] does, and starts the thread. The same `key` and address give the same
    /// [`ServerKey`], so store the key for that to outlive a restart.
    ///
    /// # Errors
    ///
    /// The system refuses the socket or the thread, or the advertised address, an origin or a certificate is unusable.
    pub fn bind(address: impl ToSocketAddrs, key: &Key, settings: ServerSettings) -> Result<Self, ServerError> {
        let (certificates, browsers) = Certificates::new(&settings, SystemTime::now())?;
        let mut endpoint = Endpoint::bind(address, key)?;
        endpoint.set_max_connections(settings.connections);
        endpoint.share(settings.connections_per_address);
        endpoint.accept_browsers(browsers);
        let key = endpoint.forward(settings.forwarded_sessions);
        let key = settings.advertised.iter().try_fold(key, |key, address| key.with_address(address))?;

        let (started, address, snapshot_bytes) = (Instant::now(), endpoint.local_address(), settings.room_bytes / 4);
        let ((tasks, posted), (told, events)) = (mpsc::channel(), mpsc::sync_channel(MAX_EVENTS));
        let mailbox = Mailbox { tasks, waker: Waker::new()?.into() };
        let reactor = Reactor {
            settings,
            endpoint,
            certificates,
            rooms: BTreeMap::new(),
            metrics: Metrics::default(),
            events: told,
            started,
            swept_at: Duration::ZERO,
            sweep_at: Duration::ZERO,
            drain_by: None,
        };
        let waker = mailbox.waker.clone();
        let thread =
            thread::Builder::new().name("lockjoint-server".into()).spawn(move || reactor.run(&posted, &waker))?;
        let (events, thread) = (events.into(), Some(thread));
        Ok(Self(Arc::new(Shared {
            mailbox,
            events,
            thread,
            started,
            address,
            key,
            snapshot_bytes,
            workers: Arc::default(),
        })))
    }

    /// The address that it is bound to.
    pub fn local_address(&self) -> SocketAddr {
        self.0.address
    }

    /// What a host behind a router gives to [`Listener::via`](lockjoint_quic::Listener::via).
    pub fn key(&self) -> &ServerKey {
        &self.0.key
    }

    /// Opens a room that is a [relay](Host::relay), for one session of any game. The largest snapshot that it takes follows from
    /// [`ServerSettings::room_bytes`].
    ///
    /// # Errors
    ///
    /// A setting is out of range, or the server is full or stopping.
    pub fn open_relay(&self, settings: HostSettings) -> Result<RoomInfo, ServerError> {
        let settings = settings.snapshot_bytes(self.0.snapshot_bytes);
        let (id, host) = (random_id()?, Host::relay(settings.clone())?);
        self.ask(move |reactor| reactor.open_room(id, Hosted::Relay(host.into(), Some(settings))))?
    }

    /// Opens a room for a host that simulates, on a thread of its own. `frame` is called there after each of the host's frames, for
    /// its events and edits. Events that it leaves are dropped. If it or the game panics, that room closes and no other.
    ///
    /// # Errors
    ///
    /// The system refuses a thread, or the server is full or stopping.
    pub fn open<R: Role + ?Sized + 'static>(
        &self,
        host: Host<R>,
        frame: impl FnMut(&mut Host<R>) + Send + 'static,
    ) -> Result<RoomInfo, ServerError> {
        let (id, mailbox, running) = (random_id()?, self.0.mailbox.clone(), self.0.workers.clone());
        let worker = Worker::spawn(self.0.started, host, frame, running, move || {
            mailbox.post(move |reactor| reactor.run_room(id))
        })?;
        self.ask(move |reactor| reactor.open_room(id, Hosted::Worker(worker)))?
    }

    /// The rooms that are open, in the order of their ids.
    pub fn rooms(&self) -> Vec<RoomInfo> {
        self.list().unwrap_or_default()
    }

    pub(crate) fn list(&self) -> Result<Vec<RoomInfo>, ServerError> {
        self.ask(|reactor| reactor.open_rooms().map(|(id, room)| reactor.info(id, room)).collect())
    }

    /// Ends a room's session, and gives its clients 2 s to take that. Says whether it was open.
    pub fn close_room(&self, room: RoomId) -> bool {
        self.ask(move |reactor| reactor.finish_room(room, Ending::Closed)).unwrap_or(false)
    }

    /// Its figures, in the text format of Prometheus.
    ///
    /// # Errors
    ///
    /// It has stopped.
    pub fn metrics(&self) -> Result<String, ServerError> {
        self.figures().map(|figures| figures.to_string())
    }

    pub(crate) fn figures(&self) -> Result<Metrics, ServerError> {
        self.ask(|reactor| reactor.metrics())
    }

    /// Takes no more rooms or hosts, closes the empty rooms, and stops when the sessions have ended. Those that are left after
    /// `patience` are ended then.
    pub fn drain(&self, patience: Duration) {
        self.0.mailbox.post(move |reactor| reactor.drain(patience));
    }

    /// Waits for the next event, and gives `None` if there is none within `patience`.
    ///
    /// # Errors
    ///
    /// It has stopped, and every event has been read.
    pub fn next_event(&self, patience: Duration) -> Result<Option<ServerEvent>, ServerError> {
        match self.0.events.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(patience) {
            Err(RecvTimeoutError::Disconnected) => Err(ServerError::Stopping),
            event => Ok(event.ok()),
        }
    }

    fn ask<T: Send + 'static>(&self, task: impl FnOnce(&mut Reactor) -> T + Send + 'static) -> Result<T, ServerError> {
        let (answer, answered) = mpsc::sync_channel(1);
        self.0.mailbox.post(move |reactor| drop(answer.send(task(reactor))));
        answered.recv_timeout(PATIENCE).or(Err(ServerError::Stopping))
    }
}

fn random_id() -> Result<RoomId, ServerError> {
    Ok(RoomId(u64::from_le_bytes(Key::generate()?.derive("room", 0))))
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.mailbox.post(|reactor| reactor.drain(Duration::ZERO));
        // If the thread panicked, that has been printed.
        self.thread.take().into_iter().for_each(|thread| drop(thread.join()));
        // A room may still be finishing its recording. One that hangs is left.
        let began = Instant::now();
        while Arc::strong_count(&self.workers) > 1 && began.elapsed() < WORKERS_PATIENCE {
            thread::sleep(Duration::from_millis(5));
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("local_address", &self.0.address).finish_non_exhaustive()
    }
}
