//! Sleeping until a socket can be read, a time comes, or another thread has work for this one.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// A socket that takes packets from itself alone. Every system can wait on one beside the others.
pub(crate) struct Waker {
    socket: UdpSocket,
    is_woken: AtomicBool,
}

impl Waker {
    pub fn new() -> io::Result<Self> {
        let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.connect(socket.local_addr()?)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, is_woken: AtomicBool::new(false) })
    }

    pub fn wake(&self) {
        if !self.is_woken.swap(true, Ordering::SeqCst) && self.socket.send(&[0]).is_err() {
            self.is_woken.store(false, Ordering::SeqCst);
        }
    }

    /// It may return early. Whatever was handed over before a `wake` can be seen once this has returned for it.
    pub fn sleep<'a>(&'a self, sockets: impl Iterator<Item = &'a UdpSocket>, time: Duration) {
        let mut watched =
            Vec::from_iter(sockets.chain([&self.socket]).map(|socket| PollFd::new(socket, PollFlags::IN)));
        // A signal cuts it short.
        let _ = poll(&mut watched, Timespec::try_from(time).ok().as_ref());
        if watched.last().is_some_and(|own| !own.revents().is_empty()) {
            while self.socket.recv(&mut [0]).is_ok() {}
            self.is_woken.store(false, Ordering::SeqCst);
        }
    }
}
