//! A link over a browser's `WebTransport`. Tasks on the event loop move bytes between its streams and the queues, which the
//! game's frames fill and drain.

mod api;

use std::cell::RefCell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Poll, Waker};

use js_sys::futures::spawn_local;
use lockjoint_session::Packet;
use lockjoint_transport::CloseCode;
use wasm_bindgen::{JsCast, JsValue};

use self::api::{CloseInfo, Duplex, Reader, WebTransport, Writer};
use crate::link::Link;
use crate::queues::{Incoming, Outgoing};
use crate::{BrowserInvite, WebError};

/// Closing a session discards what is on its way, so a client that has left gives the server this long to end the stream.
const LINGER_MILLISECONDS: u32 = 2000;
/// For a browser that does not say. Any QUIC path carries this much.
const DEFAULT_DATAGRAM_BYTES: u32 = 1024;

struct BrowserLink(Rc<Session>);

struct Session {
    transport: WebTransport,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    incoming: Incoming,
    outgoing: Outgoing,
    is_established: bool,
    is_finishing: bool,
    end: Option<(u32, String)>,
    /// The tasks that wait for any of that to change.
    waiting: Vec<Waker>,
}

pub(crate) fn dial(invite: &BrowserInvite) -> Result<Box<dyn Link>, WebError> {
    let session = Rc::new(Session { transport: WebTransport::dial(invite)?, state: RefCell::default() });
    spawn(session.clone().await_close());
    spawn(session.clone().establish());
    Ok(Box::new(BrowserLink(session)))
}

/// A task's failure is the session's, and it is `closed` that gives the reason for that.
fn spawn(task: impl Future<Output = Result<(), JsValue>> + 'static) {
    spawn_local(async { drop(task.await) });
}

impl Session {
    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.borrow_mut());
        let waiting = std::mem::take(&mut self.state.borrow_mut().waiting);
        waiting.into_iter().for_each(Waker::wake);
        result
    }

    /// What `take` gives, once it gives something. `None` if the session ends first.
    async fn wait_for<T>(&self, mut take: impl FnMut(&mut State) -> Option<T>) -> Option<T> {
        poll_fn(|context| {
            let mut state = self.state.borrow_mut();
            if state.end.is_some() {
                return Poll::Ready(None);
            }
            let taken = take(&mut state);
            if taken.is_none() {
                state.waiting.push(context.waker().clone());
            }
            taken.map_or(Poll::Pending, |taken| Poll::Ready(Some(taken)))
        })
        .await
    }

    /// Says whether this is the first end.
    fn note_end(&self, code: u32, reason: String) -> bool {
        let is_first = self.state.borrow().end.is_none();
        self.change(|state| _ = state.end.get_or_insert((code, reason)));
        is_first
    }

    fn close(&self, code: CloseCode, reason: &str) {
        if self.note_end(code as u32, reason.into()) {
            self.transport.close_with(code as u32, reason);
        }
    }

    async fn await_close(self: Rc<Self>) -> Result<(), JsValue> {
        let info = self.transport.closed().await.ok().filter(JsValue::is_object).map(CloseInfo::unchecked_from_js);
        let (code, reason) = info.map_or((None, None), |info| (info.code(), info.reason()));
        self.note_end(code.unwrap_or(CloseCode::Done as u32), reason.unwrap_or_default());
        Ok(())
    }

    async fn establish(self: Rc<Self>) -> Result<(), JsValue> {
        self.transport.ready().await?;
        let (reader, writer) = self.transport.create_stream().await?.unchecked_into::<Duplex>().split()?;
        let datagrams = self.transport.datagrams();
        datagrams.widen_datagram_queues();
        let (datagram_reader, datagram_writer) = datagrams.split()?;
        self.change(|state| state.is_established = true);
        spawn(self.clone().write(writer, Outgoing::pop_stream));
        spawn(self.clone().write(datagram_writer, Outgoing::pop_datagram));
        spawn(self.clone().read_datagrams(datagram_reader));
        self.read_stream(reader).await
    }

    async fn write(self: Rc<Self>, writer: Writer, pop: fn(&mut Outgoing) -> Option<Vec<u8>>) -> Result<(), JsValue> {
        while let Some(bytes) = self.wait_for(|state| pop(&mut state.outgoing)).await {
            writer.send(&bytes).await?;
        }
        Ok(())
    }

    async fn read_datagrams(self: Rc<Self>, reader: Reader) -> Result<(), JsValue> {
        while let Some(bytes) = reader.next().await? {
            self.state.borrow_mut().incoming.push_datagram(bytes);
        }
        Ok(())
    }

    async fn read_stream(&self, reader: Reader) -> Result<(), JsValue> {
        while self.wait_for(|state| state.incoming.has_room().then_some(())).await.is_some() {
            match reader.next().await? {
                Some(bytes) => self.state.borrow_mut().incoming.push_stream(&bytes),
                // The server has said all, and waits for this side to close.
                None => self.close(CloseCode::Done, ""),
            }
        }
        Ok(())
    }
}

impl Link for BrowserLink {
    fn was_established(&self) -> bool {
        self.0.state.borrow().is_established
    }

    fn read(&mut self) -> Option<Packet> {
        let packet = self.0.change(|state| state.incoming.pop());
        packet.inspect_err(|why| self.0.close(CloseCode::Violation, why)).ok()?
    }

    fn write(&mut self, packet: Packet) {
        let limit = self.was_established().then(|| self.0.transport.datagrams().max_datagram_bytes()).flatten();
        let limit = limit.unwrap_or(DEFAULT_DATAGRAM_BYTES) as usize;
        if let Err(why) = self.0.change(|state| state.outgoing.push(packet, limit)) {
            self.0.close(CloseCode::Violation, why);
        }
    }

    fn finish(&mut self) {
        if !self.was_established() {
            self.0.close(CloseCode::Done, "");
        } else if !std::mem::replace(&mut self.0.state.borrow_mut().is_finishing, true) {
            let session = self.0.clone();
            spawn_local(async move {
                api::sleep(LINGER_MILLISECONDS).await;
                session.close(CloseCode::Done, "");
            });
        }
    }

    fn end(&self) -> Option<(u32, String)> {
        self.0.state.borrow().end.clone()
    }
}

impl Drop for BrowserLink {
    fn drop(&mut self) {
        if !self.0.state.borrow().is_finishing {
            self.0.close(CloseCode::Done, "");
        }
    }
}
