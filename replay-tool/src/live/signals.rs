//! The ways in which the system asks a command to end: Ctrl-C, `kill`, a terminal that closes, logging off.

use crate::failure::{Failure, Result};

pub struct Signals(system::Caught);

impl Signals {
    /// From here on each of them asks for an orderly end. Only a second Ctrl-C, or a second `kill`, ends the process:
    /// a closing terminal and its shell send a hangup each, and a logout adds `SIGTERM`.
    pub fn catch() -> Result<Self> {
        system::Caught::new().map(Self).map_err(|error| Failure::new(format_args!("cannot catch signals: {error}")))
    }

    pub fn has_come(&mut self) -> bool {
        self.0.has_come()
    }
}

#[cfg(unix)]
mod system {
    use std::io;
    use std::process::Command;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::flag;

    pub struct Caught(Arc<AtomicBool>);

    impl Caught {
        pub fn new() -> io::Result<Self> {
            let stop = Arc::new(AtomicBool::new(false));
            for signal in [SIGINT, SIGTERM] {
                let has_come = Arc::new(AtomicBool::new(false));
                flag::register_conditional_default(signal, has_come.clone())?;
                flag::register(signal, has_come)?;
                flag::register(signal, stop.clone())?;
            }
            // Under `nohup` a server is meant to outlive its terminal.
            if !is_hangup_ignored() {
                flag::register(SIGHUP, stop.clone())?;
            }
            Ok(Self(stop))
        }

        pub fn has_come(&mut self) -> bool {
            self.0.load(Ordering::Relaxed)
        }
    }

    /// Safe Rust cannot ask how a signal is handled, but a child inherits one that is ignored, and so survives it.
    fn is_hangup_ignored() -> bool {
        Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).output().is_ok_and(|child| child.status.success())
    }
}

/// Windows ends the process as soon as a handler of close, logoff or shutdown returns. Tokio's does not return, which
/// leaves the command the 5 s that the system allows. It needs no runtime.
#[cfg(windows)]
mod system {
    use std::io;
    use std::task::{Context, Poll, Waker};

    use tokio::signal::windows::{self, CtrlBreak, CtrlC, CtrlClose, CtrlLogoff, CtrlShutdown};

    pub struct Caught {
        /// Dropped once anything has come, after which those keys end the process as usual.
        keys: Option<(CtrlC, CtrlBreak)>,
        endings: (CtrlClose, CtrlLogoff, CtrlShutdown),
    }

    impl Caught {
        pub fn new() -> io::Result<Self> {
            Ok(Self {
                keys: Some((windows::ctrl_c()?, windows::ctrl_break()?)),
                endings: (windows::ctrl_close()?, windows::ctrl_logoff()?, windows::ctrl_shutdown()?),
            })
        }

        pub fn has_come(&mut self) -> bool {
            let (context, (close, logoff, shutdown)) = (&mut Context::from_waker(Waker::noop()), &mut self.endings);
            let endings = [close.poll_recv(context), logoff.poll_recv(context), shutdown.poll_recv(context)];
            self.keys.take_if(|(c, other)| {
                [c.poll_recv(context), other.poll_recv(context)].iter().chain(&endings).any(Poll::is_ready)
            });
            self.keys.is_none()
        }
    }
}
