//! What crosses the boundary by address, and the only code that follows a caller's pointers.
//!
//! The header asks that a pointer be null or valid for its type and its count throughout the call, and that text end in a
//! zero byte. These types are made only by such a caller, or by this library for the caller to read.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use crate::status::{Result, Status};

/// As the header promises. It lets a caller hold a key and its value, or several names, at once.
const RESULTS_KEPT: usize = 8;

/// `const T *`.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

/// `const T *`, where null has a meaning.
pub type Maybe<T> = In<T>;

/// `T *`, to memory that need not be initialised.
#[repr(transparent)]
pub struct Out<T>(*mut T);

/// An enum as C passes it, which may hold any number.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Raw<T>(u32, PhantomData<T>);

// SAFETY: it is only ever read through, and the one that outlives a call points into a `Given` that moves with it.
unsafe impl<T: Sync> Send for In<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for In<T> {}

fn check<T>(pointer: *const T, count: usize, name: &str) -> Result<()> {
    if pointer.is_null() {
        Err(Status::Null.because(format_args!("`{name}` is null")))
    } else if !pointer.is_aligned() || count > isize::MAX.cast_unsigned() / size_of::<T>() {
        Err(Status::Invalid.because(format_args!("`{name}` is misaligned, or its count is impossible")))
    } else {
        Ok(())
    }
}

impl<T> In<T> {
    pub const NULL: Self = Self(std::ptr::null());

    pub fn new(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn get(&self, name: &str) -> Result<&T> {
        Ok(&self.list(1, name)?[0])
    }

    /// `count` must be the one that the caller gave with the pointer.
    pub fn list(&self, count: usize, name: &str) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        check(self.0, count, name)?;
        // SAFETY: it is aligned and not null, and the caller vouches for `count` items.
        Ok(unsafe { std::slice::from_raw_parts(self.0, count) })
    }
}

impl In<c_char> {
    pub fn text(&self, name: &str) -> Result<&str> {
        check(self.0, 1, name)?;
        // SAFETY: it is not null, and the caller vouches for the zero byte.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().map_err(|_| Status::Invalid.because(format_args!("`{name}` is not UTF-8")))
    }

    pub fn optional_text(&self, name: &str) -> Result<Option<&str>> {
        (!self.is_null()).then(|| self.text(name)).transpose()
    }
}

impl<T> Out<T> {
    pub fn to(place: &mut T) -> Self {
        Self(place)
    }

    pub fn writer(self) -> Result<impl FnOnce(T)> {
        check(self.0, 1, "out")?;
        // SAFETY: it is aligned and not null, and the caller vouches for room for one.
        Ok(move |value| unsafe { self.0.write(value) })
    }

    /// Writes as many as fit, and counts them all. `capacity` must be the one that the caller gave with the pointer.
    pub fn fill(self, capacity: usize, items: Vec<T>) -> Result<usize> {
        if capacity > 0 {
            check(self.0, capacity, "items")?;
        }
        let count = items.len();
        for (index, item) in items.into_iter().take(capacity).enumerate() {
            // SAFETY: it is aligned and not null, and the caller vouches for room for `capacity` items.
            unsafe { self.0.add(index).write(item) };
        }
        Ok(count)
    }
}

impl<T> Raw<T> {
    pub fn new(number: u32) -> Self {
        Self(number, PhantomData)
    }

    pub fn number(self) -> u32 {
        self.0
    }

    pub fn read(self, member: fn(u32) -> Option<T>) -> Result<T> {
        let name = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
        member(self.0).ok_or_else(|| Status::Invalid.because(format_args!("{} is no Lj{name}", self.0)))
    }
}

/// Text as C reads it. A zero byte, which only another language can have put there, becomes U+FFFD.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Owns the text and lists that a result points at.
#[derive(Default)]
pub struct Given(Vec<Box<dyn Any + Send + Sync>>);

impl Given {
    pub fn text(&mut self, text: &str) -> In<c_char> {
        In(self.list(c_string(text).into_bytes_with_nul()).0.0.cast())
    }

    pub fn list<T: Send + Sync + 'static>(&mut self, items: impl IntoIterator<Item = T>) -> (In<T>, usize) {
        let items = Vec::from_iter(items);
        if items.is_empty() {
            return (In::NULL, 0);
        }
        let list = (In(items.as_ptr()), items.len());
        self.0.push(Box::new(items));
        list
    }

    /// Keeps them in place of the oldest that this thread was given.
    pub fn keep_on_thread(self) {
        thread_local!(static KEPT: RefCell<[Given; RESULTS_KEPT]> = RefCell::default());
        if self.0.is_empty() {
            return;
        }
        // On a thread that is exiting there may be nowhere to keep them, and they are never freed.
        let given = ManuallyDrop::new(self);
        let keep = |kept: &RefCell<[Given; RESULTS_KEPT]>| {
            let mut kept = kept.borrow_mut();
            kept.rotate_left(1);
            kept[0] = ManuallyDrop::into_inner(given);
        };
        KEPT.try_with(keep).ok();
    }
}
