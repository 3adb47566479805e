//! Handles to what a callback is lent. They work on its thread alone, and only until it returns.

use std::any::TypeId;
use std::cell::RefCell;
use std::marker::PhantomData;

use crate::registry::next_id;
use crate::status::{Result, Status};

const LENT: u64 = 1 << 63;

#[derive(Clone, Copy)]
struct Entry {
    id: u64,
    kind: TypeId,
    item: *mut (),
    is_mutable: bool,
}

thread_local!(static LOANS: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) });

/// Holds the borrow for as long as its id works.
pub struct Loan<'a> {
    pub id: u64,
    borrow: PhantomData<*mut &'a ()>,
}

impl<'a> Loan<'a> {
    pub fn shared<T: 'static>(item: &'a T) -> Self {
        Self::new(std::ptr::from_ref(item).cast_mut(), false)
    }

    pub fn mutable<T: 'static>(item: &'a mut T) -> Self {
        Self::new(item, true)
    }

    fn new<T: 'static>(item: *mut T, is_mutable: bool) -> Self {
        let id = next_id() | LENT;
        LOANS.with_borrow_mut(|loans| loans.push(Entry { id, kind: TypeId::of::<T>(), item: item.cast(), is_mutable }));
        Self { id, borrow: PhantomData }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        LOANS.with_borrow_mut(|loans| loans.retain(|loan| loan.id != self.id));
    }
}

pub fn is_lent(id: u64) -> bool {
    id & LENT != 0
}

/// The list stays borrowed during `body`, so that no second reference to an item can be made.
fn find<T: 'static, R>(id: u64, body: impl FnOnce(Entry) -> Result<R>) -> Result<R> {
    LOANS.with_borrow_mut(|loans| match loans.iter().find(|loan| loan.id == id && loan.kind == TypeId::of::<T>()) {
        Some(&loan) => body(loan),
        None if id == 0 => Err(Status::Null.because("the id is null")),
        None => Err(Status::StaleId.because("an id that a callback is lent works only in that call, on its thread")),
    })
}

pub fn read<T: 'static, R>(id: u64, body: impl FnOnce(&T) -> Result<R>) -> Result<R> {
    // SAFETY: the entry's `Loan` is alive on this thread and borrows a `T`, to which `find` allows no other reference.
    find::<T, R>(id, |loan| body(unsafe { &*loan.item.cast::<T>() }))
}

pub fn write<T: 'static, R>(id: u64, body: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
    find::<T, R>(id, |loan| {
        if !loan.is_mutable {
            return Err(
                Status::WrongCallback.because("only `tick` may edit the world or the state, and none the config")
            );
        }
        // SAFETY: as in `read`, and the `Loan` was made from a mutable borrow.
        body(unsafe { &mut *loan.item.cast::<T>() })
    })
}
