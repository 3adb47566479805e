//! A world or a state has one of three owners, and the same functions read all three.

use lockjoint_driver::Driver;

use crate::loan;
use crate::registry::Registry;
use crate::session::SessionId;
use crate::status::{Fault, Result, Status};

/// The third owner is a callback, whose ids are in `loan`.
pub enum Held<T> {
    Own(T),
    /// A session's, with how to find it there.
    Shown(SessionId, fn(&Driver) -> Result<&T>),
}

fn read_only(session: SessionId) -> Fault {
    let fault =
        Status::WrongCallback.because("what a session owns can be changed only in `tick`, by the ids given there");
    session.read(|_| Ok(())).err().unwrap_or(fault)
}

impl<T: 'static> Held<T> {
    pub fn read<R>(registry: &Registry<Self>, id: u64, body: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        if loan::is_lent(id) {
            return loan::read(id, body);
        }
        registry.read(id, |held| match held {
            Self::Own(item) => body(item),
            Self::Shown(session, find) => session.read(|driver| body(find(driver)?)),
        })
    }

    pub fn edit<R>(registry: &Registry<Self>, id: u64, body: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        if loan::is_lent(id) {
            return loan::write(id, body);
        }
        registry.write(id, |held| match held {
            Self::Own(item) => body(item),
            Self::Shown(session, _) => Err(read_only(*session)),
        })
    }

    pub fn destroy(registry: &Registry<Self>, id: u64) -> Result<()> {
        if loan::is_lent(id) {
            return loan::read(id, |_: &T| {
                Err(Status::WrongCallback.because("a callback may not destroy what it is lent"))
            });
        }
        // Any other refusal is left to `remove`, which also frees what a panic has broken.
        match registry.read(id, |held| Ok(if let Self::Shown(session, _) = held { Some(*session) } else { None })) {
            Ok(Some(session)) => Err(read_only(session)),
            _ => registry.remove(id).map(drop),
        }
    }
}
