//! The wrapper that checks the stack each time its value runs.

use alloc::boxed::Box;
use core::fmt;
use core::mem::{ManuallyDrop, needs_drop};
use core::ops::{Deref, DerefMut};
use core::pin::Pin;

use crate::stack::guard::{apart, guarded_for};
use crate::stack::{DEFAULT_FRAME, Purpose};

/// The `frame` option, as a value of no size.
pub trait FrameSize: Copy + Send + Sync + Unpin + 'static {
    /// Whether the option was left out.
    const IS_USUAL: bool = false;

    /// The largest frame.
    fn bytes(self) -> usize;
}

/// The room when there is no `frame` option.
#[derive(Clone, Copy)]
pub struct Usual;

impl FrameSize for Usual {
    const IS_USUAL: bool = true;

    #[inline(always)]
    fn bytes(self) -> usize {
        DEFAULT_FRAME
    }
}

impl<F: Fn() -> usize + Copy + Send + Sync + Unpin + 'static> FrameSize for F {
    #[inline(always)]
    fn bytes(self) -> usize {
        self()
    }
}

/// An iterator or future that is stack-safe to run and to drop.
///
/// [`Deep::into_iter`](crate::Deep) returns one. It does what `L` does, and dereferences to it.
// Pinning it pins `L`. It is `Unpin` only if `L` is, `drop` works in place, and all else that
// reaches a `&mut L` or moves `L` needs a `&mut Self` or a `Self`.
#[repr(C)]
#[must_use = "iterators and futures do nothing until they are run"]
pub struct Guarded<L, R: FrameSize = Usual> {
    lazy: ManuallyDrop<L>,
    room: R,
}

impl<L, R: FrameSize> Guarded<L, R> {
    #[doc(hidden)]
    #[inline]
    pub fn __new(lazy: L, room: R) -> Self {
        Self { lazy: ManuallyDrop::new(lazy), room }
    }

    /// Guards a value where it lies.
    #[inline]
    pub(super) fn in_box(lazy: Box<L>, _room: R) -> Box<Self> {
        const { assert!(size_of::<R>() == 0 && align_of::<R>() == 1) };
        // SAFETY: by `repr(C)` and the assertion, `Self` has the layout of `L`, which it holds at
        // offset 0. Its `room` has no bytes, and stands for a copy of `_room`.
        unsafe { Box::from_raw(Box::into_raw(lazy).cast()) }
    }

    #[inline]
    pub(super) fn in_pinned_box(lazy: Pin<Box<L>>, room: R) -> Pin<Box<Self>> {
        // SAFETY: `in_box` neither moves the value nor panics, and the box is pinned again at once.
        Box::into_pin(Self::in_box(unsafe { Pin::into_inner_unchecked(lazy) }, room))
    }

    #[inline(always)]
    pub(super) fn with_ref<T>(&self, call: impl FnOnce(&L) -> T) -> T {
        run::<L, R, T>(self.room, move || call(&self.lazy))
    }

    #[inline(always)]
    pub(super) fn with_mut<T>(&mut self, call: impl FnOnce(&mut L) -> T) -> T {
        run::<L, R, T>(self.room, move || call(&mut self.lazy))
    }

    #[inline(always)]
    pub(super) fn with_pinned<T>(self: Pin<&mut Self>, call: impl FnOnce(Pin<&mut L>) -> T) -> T {
        // No `&Self` is made for `room`: it would end the borrows that a future has of itself.
        // SAFETY: pinning `Self` pins `L`, as the comment on the type shows, and nothing is moved.
        let (room, lazy) = unsafe {
            let this = self.get_unchecked_mut();
            (this.room, Pin::new_unchecked(&mut *this.lazy))
        };
        run::<L, R, T>(room, move || call(lazy))
    }

    /// A refusal at the limit drops `self`, and so drops the value under the guard.
    #[inline(always)]
    pub(super) fn with_value<T>(self, call: impl FnOnce(L) -> T) -> T {
        run::<L, R, T>(self.room, move || {
            let mut this = ManuallyDrop::new(self);
            // SAFETY: the field is live until `Self::drop`, which the outer `ManuallyDrop` keeps
            // from running, and `this` is not used again.
            call(unsafe { ManuallyDrop::take(&mut this.lazy) })
        })
    }

    #[inline(always)]
    pub(in crate::stack) fn map_value<T>(self, convert: impl FnOnce(L) -> T) -> Guarded<T, R> {
        let room = self.room;
        Guarded::__new(self.with_value(convert), room)
    }

    #[inline(always)]
    pub(super) fn room(&self) -> R {
        self.room
    }
}

/// Runs `call` with room for a frame that makes an `L`.
#[inline(always)]
pub fn run<L, R: FrameSize, T>(room: R, call: impl FnOnce() -> T) -> T {
    // A recursive future makes another of its size, and an unoptimised build copies that about.
    // The copies of a small one fit in what every stack keeps in reserve.
    if const { R::IS_USUAL && size_of::<L>() <= 4096 } {
        guarded_for(DEFAULT_FRAME, Purpose::Call, call)
    } else {
        // A large frame must not be merged with the one that checks for it.
        let frame = room.bytes().saturating_add(size_of::<L>().saturating_mul(8));
        guarded_for(frame, Purpose::Call, move || apart(call))
    }
}

/// Drops a value in place, under the guard.
///
/// It does so even if the guard panics for want of memory: a pinned value has to be dropped before
/// its memory is reused.
///
/// # Safety
///
/// As for [`ManuallyDrop::drop`].
#[inline(always)]
pub unsafe fn drop_guarded<L>(value: &mut ManuallyDrop<L>, room: impl FrameSize) {
    struct Owner<'a, L>(&'a mut ManuallyDrop<L>);

    impl<L> Drop for Owner<'_, L> {
        #[inline(always)]
        fn drop(&mut self) {
            // SAFETY: the one `Owner` is made below, where the caller has given the value up.
            unsafe { ManuallyDrop::drop(self.0) }
        }
    }

    if needs_drop::<L>() {
        // `guarded_for` either calls the closure or drops it.
        let owner = Owner(value);
        guarded_for(room.bytes(), Purpose::Drop, move || drop(owner));
    }
}

impl<L, R: FrameSize> Drop for Guarded<L, R> {
    // Out of line, a finished future pays for a call that has nothing to drop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        // SAFETY: the field is live until now, and nothing uses it after its owner's `drop`.
        unsafe { drop_guarded(&mut self.lazy, self.room) }
    }
}

impl<L, R: FrameSize> Deref for Guarded<L, R> {
    type Target = L;

    #[inline]
    fn deref(&self) -> &L {
        &self.lazy
    }
}

impl<L, R: FrameSize> DerefMut for Guarded<L, R> {
    #[inline]
    fn deref_mut(&mut self) -> &mut L {
        &mut self.lazy
    }
}

impl<L: Clone, R: FrameSize> Clone for Guarded<L, R> {
    #[inline]
    fn clone(&self) -> Self {
        Self::__new(self.with_ref(L::clone), self.room)
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.with_mut(|lazy| lazy.clone_from(source));
    }
}

impl<L: fmt::Debug, R: FrameSize> fmt::Debug for Guarded<L, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_ref(|lazy| lazy.fmt(f))
    }
}
