//! The ways in which the system asks a command to end: Ctrl-C, `kill`, a terminal that closes, logging off.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::failure::{Failure, Result};

pub struct Signals {
    stop: Arc<AtomicBool>,
    hangup: hangup::Hangup,
}

impl Signals {
    /// From here on each of them asks for an orderly end. Only a second Ctrl-C, or a second `kill`, ends the process:
    /// a closing terminal and its shell send a hangup each, and a logout adds `SIGTERM`.
    pub fn catch() -> Result<Self> {
        let catch = || -> io::Result<_> {
            let stop = Arc::new(AtomicBool::new(false));
            for signal in [SIGINT, SIGTERM] {
                let has_come = Arc::new(AtomicBool::new(false));
                flag::register_conditional_default(signal, has_come.clone())?;
                flag::register(signal, has_come)?;
                flag::register(signal, stop.clone())?;
            }
            Ok(Self { stop, hangup: hangup::Hangup::catch()? })
        };
        catch().map_err(|error| Failure::new(format_args!("cannot catch signals: {error}")))
    }

    pub fn has_come(&mut self) -> bool {
        self.stop.fetch_or(self.hangup.has_come(), Ordering::Relaxed);
        self.stop.load(Ordering::Relaxed)
    }
}

#[cfg(unix)]
mod hangup {
    use std::io;
    use std::process::Command;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    pub struct Hangup(Arc<AtomicBool>);

    impl Hangup {
        /// Under `nohup` a server is meant to outlive its terminal, so the signal is left ignored.
        pub fn catch() -> io::Result<Self> {
            let has_come = Arc::new(AtomicBool::new(false));
            if !is_ignored() {
                signal_hook::flag::register(signal_hook::consts::SIGHUP, has_come.clone())?;
            }
            Ok(Self(has_come))
        }

        pub fn has_come(&mut self) -> bool {
            self.0.load(Ordering::Relaxed)
        }
    }

    /// Safe Rust cannot ask how a signal is handled, but a child inherits one that is ignored, and so survives it.
    fn is_ignored() -> bool {
        Command::new("/bin/sh").args(["-c", "kill -s HUP $$"]).output().is_ok_and(|child| child.status.success())
    }
}

/// Windows ends the process as soon as a handler of these events returns. Tokio's does not return, which leaves the
/// command the 5 s that the system allows. It needs no runtime.
#[cfg(windows)]
mod hangup {
    use std::io;
    use std::task::{Context, Waker};

    use tokio::signal::windows::{self, CtrlBreak, CtrlClose, CtrlLogoff, CtrlShutdown};

    pub struct Hangup(CtrlClose, CtrlLogoff, CtrlShutdown, CtrlBreak);

    impl Hangup {
        pub fn catch() -> io::Result<Self> {
            Ok(Self(windows::ctrl_close()?, windows::ctrl_logoff()?, windows::ctrl_shutdown()?, windows::ctrl_break()?))
        }

        pub fn has_come(&mut self) -> bool {
            let context = &mut Context::from_waker(Waker::noop());
            let Self(close, logoff, shutdown, other) = self;
            [close.poll_recv(context), logoff.poll_recv(context), shutdown.poll_recv(context), other.poll_recv(context)]
                .iter()
                .any(|event| event.is_ready())
        }
    }
}
