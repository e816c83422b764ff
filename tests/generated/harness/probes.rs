//! Ways to use a value of any type, whose spelling does not show whether it is moved or borrowed.

use std::fmt::{self, Debug, Write};
use std::ops::{Deref, DerefMut};

use crate::data::Link;
use crate::rounds::At;
use crate::trace::{Event, Tracked, log};
use crate::values::{guard, note};

/// A hash of the start of a text. It stops there, so that a deep run stays linear.
#[derive(Default)]
struct Digest {
    hash: u32,
    length: usize,
}

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.hash =
            text.bytes().fold(self.hash, |hash, byte| hash.rotate_left(5) ^ u32::from(byte));
        self.length += text.len();
        if self.length < 48 { Ok(()) } else { Err(fmt::Error) }
    }
}

fn digest(value: &dyn Debug) -> u32 {
    let mut digest = Digest::default();
    _ = write!(digest, "{value:?}");
    digest.hash
}

pub fn peek(value: &impl Debug, at: At, site: u32) -> u32 {
    log(Event::Read(digest(value)));
    note(at, site)
}

/// A borrow that lasts until it is dropped, and then reads what it borrows.
pub struct Watch<'a>(&'a dyn Debug, #[expect(dead_code, reason = "logs the drop")] Tracked);

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        log(Event::ReadOnDrop(digest(self.0)));
    }
}

pub fn watch(value: &impl Debug, at: At, site: u32) -> Watch<'_> {
    Watch(value, guard(at, site))
}

pub trait Probe: Debug + Sized {
    fn looked_at(&self, at: At, site: u32) -> u32 {
        peek(self, at, site)
    }

    fn touched(&mut self, at: At, site: u32) -> u32 {
        peek(self, at, site)
    }

    fn used_up(self, at: At, site: u32) -> u32 {
        peek(&self, at, site)
    }

    fn watched(&self, at: At, site: u32) -> Watch<'_> {
        watch(self, at, site)
    }
}

impl<T: Debug> Probe for T {}

/// Stands for a pointer of the user's. Each dereference is logged.
#[repr(transparent)]
pub struct LoggedPointer<T>(T);

pub fn pointer_to<T>(target: &T) -> &LoggedPointer<T> {
    // SAFETY: the type is transparent.
    unsafe { &*std::ptr::from_ref(target).cast() }
}

pub fn pointer_to_mut<T>(target: &mut T) -> &mut LoggedPointer<T> {
    // SAFETY: the type is transparent.
    unsafe { &mut *std::ptr::from_mut(target).cast() }
}

impl<T> Deref for LoggedPointer<T> {
    type Target = T;

    fn deref(&self) -> &T {
        log(Event::Read(0));
        &self.0
    }
}

impl<T> DerefMut for LoggedPointer<T> {
    fn deref_mut(&mut self) -> &mut T {
        log(Event::Read(1));
        &mut self.0
    }
}

/// Where the first node's value is.
pub fn head_address(link: &Link) -> usize {
    link.as_ref().map_or(0, |node| (&raw const node.value).addr())
}

pub fn is_still_at(address: usize, value: &Tracked) {
    log(Event::Read((std::ptr::from_ref(value).addr() == address).into()));
}
