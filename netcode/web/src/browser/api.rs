//! The browser's interface. `web-sys` has it only behind a compiler flag that every game would have to set.

use js_sys::{Array, Function, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::queues::{UNREAD_DATAGRAMS, UNSENT_DATAGRAMS};
use crate::{BrowserInvite, WebError};

#[wasm_bindgen]
extern "C" {
    pub type WebTransport;
    #[wasm_bindgen(constructor, catch)]
    fn new(url: &str, options: &Object) -> Result<WebTransport, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    pub fn datagrams(this: &WebTransport) -> Duplex;
    #[wasm_bindgen(method, js_name = createBidirectionalStream)]
    pub fn create_stream(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, catch)]
    fn close(this: &WebTransport, info: &Object) -> Result<(), JsValue>;

    pub type CloseInfo;
    #[wasm_bindgen(method, getter, js_name = closeCode)]
    pub fn code(this: &CloseInfo) -> Option<u32>;
    #[wasm_bindgen(method, getter)]
    pub fn reason(this: &CloseInfo) -> Option<String>;

    /// The datagrams, or a stream.
    pub type Duplex;
    #[wasm_bindgen(method, getter)]
    fn readable(this: &Duplex) -> Readable;
    #[wasm_bindgen(method, getter)]
    fn writable(this: &Duplex) -> Option<Writable>;
    #[wasm_bindgen(method, catch, js_name = createWritable)]
    fn create_writable(this: &Duplex) -> Result<Writable, JsValue>;
    #[wasm_bindgen(method, getter, js_name = maxDatagramSize)]
    pub fn max_datagram_bytes(this: &Duplex) -> Option<u32>;

    type Readable;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    fn reader(this: &Readable) -> Result<Reader, JsValue>;

    pub type Reader;
    #[wasm_bindgen(method)]
    fn read(this: &Reader) -> Promise;

    type Chunk;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Chunk) -> Option<Uint8Array>;

    type Writable;
    #[wasm_bindgen(method, catch, js_name = getWriter)]
    fn writer(this: &Writable) -> Result<Writer, JsValue>;

    pub type Writer;
    #[wasm_bindgen(method)]
    fn write(this: &Writer, bytes: &Uint8Array) -> Promise;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: u32);
}

fn assign(object: &JsValue, fields: &[(&str, JsValue)]) {
    for (name, value) in fields {
        // Only a browser's own setter can refuse, and then its default stands.
        let _ = Reflect::set(object, &JsValue::from_str(name), value);
    }
}

fn object(fields: &[(&str, JsValue)]) -> Object {
    let object = Object::new();
    assign(&object, fields);
    object
}

pub async fn sleep(milliseconds: u32) {
    let _ = Promise::new(&mut |resolve, _| set_timeout(&resolve, milliseconds)).await;
}

impl WebTransport {
    pub fn dial(invite: &BrowserInvite) -> Result<Self, WebError> {
        if Reflect::has(&js_sys::global(), &"WebTransport".into()) != Ok(true) {
            return Err(WebError::Unsupported);
        }
        let options = Object::new();
        if !invite.pins().is_empty() {
            let hash = |pin: &[u8]| object(&[("algorithm", "sha-256".into()), ("value", Uint8Array::from(pin).into())]);
            let hashes: Array = invite.pins().iter().map(|pin| hash(pin)).collect();
            assign(&options, &[("serverCertificateHashes", hashes.into())]);
        }
        Self::new(&format!("https://{}/", invite.address()), &options)
            .map_err(|thrown| WebError::Browser(js_sys::Error::from(thrown).to_string().into()))
    }

    pub fn close_with(&self, code: u32, reason: &str) {
        // It may be closed already.
        let _ = self.close(&object(&[("closeCode", code.into()), ("reason", reason.into())]));
    }
}

impl Duplex {
    /// Safari's datagrams have `createWritable()` and no `writable`.
    pub fn split(&self) -> Result<(Reader, Writer), JsValue> {
        let writable = self.writable().map_or_else(|| self.create_writable(), Ok)?;
        Ok((self.readable().reader()?, writable.writer()?))
    }

    /// A browser may by default keep only one datagram, and drop the rest of a burst. The settings have had two names.
    pub fn widen_datagram_queues(&self) {
        for (name, count) in [
            ("incomingHighWaterMark", UNREAD_DATAGRAMS),
            ("incomingMaxBufferedDatagrams", UNREAD_DATAGRAMS),
            ("outgoingHighWaterMark", UNSENT_DATAGRAMS),
            ("outgoingMaxBufferedDatagrams", UNSENT_DATAGRAMS),
        ] {
            assign(self, &[(name, (count as u32).into())]);
        }
    }
}

impl Reader {
    /// `None` at the end of the stream.
    pub async fn next(&self) -> Result<Option<Vec<u8>>, JsValue> {
        Ok(self.read().await?.unchecked_into::<Chunk>().value().map(|bytes| bytes.to_vec()))
    }
}

impl Writer {
    /// Waits until the browser has taken the bytes.
    pub async fn send(&self, bytes: &[u8]) -> Result<(), JsValue> {
        self.write(&Uint8Array::from(bytes)).await.map(drop)
    }
}
