//! The value under construction.

use core::borrow::Borrow;
use core::cell::Cell;
use core::mem::{self, MaybeUninit};
use core::ptr::NonNull;

use super::abandon::{abandon, release};
use super::calls::Calls;
use super::kept::{Kept, Position, Room, is_worth_keeping, room};
use super::part::Afterwards;
use super::trail::Shape;
use super::{Outcome, Path, Trail, Unfinished};
use crate::verdict::Ty;

/// Owns the levels that are linked so far, and the values that their rounds kept.
///
/// It borrows no frame of its own and calls no round, so it can live across an `.await`. Cold code
/// gets its fields by value, which lets the loop hold them in registers.
pub(super) struct Chain<Tr: Trail> {
    root: NonNull<u8>,
    /// Where the next level goes: at first the root, then inside the last level.
    hole: NonNull<u8>,
    /// How many levels the chain owns.
    count: usize,
    trail: Tr,
    /// `None` unless the frame has one. The first value that is kept then allocates one.
    room: Option<NonNull<Room>>,
    /// `None` until something is kept.
    pub(super) kept: Option<NonNull<Kept>>,
}

impl<Tr: Trail> Chain<Tr> {
    /// Whether it is too large for registers. Cold code then refers to it, as a copy would add to the frame.
    const IS_IN_MEMORY: bool = size_of::<Tr>() > size_of::<usize>();

    /// # Safety
    ///
    /// For as long as the chain lives, `root` is valid for reads and writes of the first level, and
    /// `room` is used only through the chain.
    #[inline]
    pub(super) unsafe fn new(root: NonNull<u8>, room: Option<NonNull<Room>>) -> Self {
        Self { root, hole: root, count: 0, trail: Tr::default(), room, kept: None }
    }

    /// # Safety
    ///
    /// What `value` borrows outlives the chain.
    #[inline]
    pub(super) unsafe fn keep<T>(&mut self, rank: usize, value: T) {
        // SAFETY: the room is the chain's, which empties and drops the stack before it ends.
        unsafe {
            let open = || self.room.map_or_else(Kept::boxed, |room| Room::open(room));
            let kept = self.kept.get_or_insert_with(open);
            kept.as_mut().push(Position::new(self.count, rank), value);
        }
    }

    /// Takes over the level that was put in the hole.
    #[inline]
    fn extend(&mut self, hole: NonNull<u8>, id: usize, shape: &'static Shape, key: u64) {
        self.hole = hole;
        self.count += 1;
        self.trail.push(id, shape, key);
    }

    /// Moves all that the chain owns to another, for cold code to refer to.
    #[inline(always)]
    fn take(&mut self) -> Self {
        let (count, trail, kept) =
            (mem::take(&mut self.count), mem::take(&mut self.trail), self.kept.take());
        Self { count, trail, kept, ..*self }
    }

    /// Drops all that the chain owns.
    #[inline(always)]
    fn clear(&mut self) {
        if self.count != 0 || self.kept.is_some() {
            let (count, kept) = (mem::take(&mut self.count), self.kept.take());
            // SAFETY: the chain owned that many levels, from the root down, and the last hole is empty.
            unsafe {
                if const { Self::IS_IN_MEMORY } {
                    discard::<Tr>(self.root, count, &self.trail, kept);
                } else {
                    discard::<Tr>(self.root, count, mem::take(&mut self.trail), kept);
                }
            }
        }
    }

    /// Completes the value at the root, which the chain then no longer owns, and drops what is kept.
    ///
    /// # Safety
    ///
    /// `T` is the type of the hole, and the chain is not extended afterwards.
    #[inline(always)]
    pub(super) unsafe fn finish<T>(&mut self, value: T) {
        // SAFETY: the caller's promise. The hole is valid for a write, and holds nothing to drop.
        unsafe {
            match self.kept {
                Some(kept) if const { Self::IS_IN_MEMORY } => self.finish_and_release(value, kept),
                Some(kept) => self.take().finish_and_release(value, kept),
                None => self.hole.cast().write(value),
            }
        }
        self.count = 0;
    }

    /// What the function returns, given what its last round does.
    ///
    /// # Safety
    ///
    /// The root and the hole are each a `Mode::Value`, and the chain is not used afterwards.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn complete<Mode: Outcome<R>, R>(&mut self, last: R) -> R {
        match Mode::split(last) {
            // SAFETY: with the hole filled, the root holds a whole value, which the chain has given up.
            Ok(value) => unsafe {
                self.finish(value);
                Mode::join(Ok(self.root.cast().read()))
            },
            Err(failure) => {
                // Not yet the return value, so it is dropped if a destructor panics.
                self.clear();
                Mode::join(Err(failure))
            }
        }
    }

    /// # Safety
    ///
    /// As for `finish`, and `kept` is the chain's.
    #[inline(never)]
    unsafe fn finish_and_release<T>(&mut self, value: T, mut kept: NonNull<Kept>) {
        let after_levels = Position::new(self.count, 0);
        // SAFETY: `release` gives this the last hole, which holds `value`.
        let drop_last = |hole: NonNull<u8>| drop(unsafe { hole.cast::<T>().read() });
        // SAFETY: as in `finish`. If the first drops panic, `value` is dropped and the chain is
        // abandoned. Then the value is whole, and `release` leaves the chain no levels to drop.
        unsafe {
            kept.as_mut().drop_until_panic(after_levels, &Cell::new(after_levels));
            self.hole.cast().write(value);
            release(self.root, mem::take(&mut self.count), drop_last, &self.trail, kept);
            self.kept = None;
            Kept::close(kept);
        }
    }
}

impl<Tr: Trail> Drop for Chain<Tr> {
    #[inline(always)]
    fn drop(&mut self) {
        self.clear();
    }
}

/// # Safety
///
/// These are the fields of a chain whose last hole is empty, and it gives them up.
#[cold]
#[inline(never)]
unsafe fn discard<Tr: Trail>(
    root: NonNull<u8>,
    count: usize,
    trail: impl Borrow<Tr>,
    kept: Option<NonNull<Kept>>,
) {
    // SAFETY: `abandon` has emptied the stack by then, whether or not it unwinds.
    let _free = Afterwards(|| kept.into_iter().for_each(|kept| unsafe { Kept::close(kept) }));
    // SAFETY: the caller's promise.
    unsafe { abandon(root, count, trail.borrow(), kept) }
}

/// Extends a chain, in a round whose hole is a `T`.
pub struct Builder<T, Tr: Trail>(pub(super) NonNull<Chain<Tr>>, pub(super) Ty<fn(T) -> T>);

impl<T, Tr: Trail> Builder<T, Tr> {
    /// Puts `node` in the hole. The hole that `path` leads to is the next.
    ///
    /// # Safety
    ///
    /// - The chain is still being built, and its hole is a `T`.
    /// - `path` was made for `node`: it matches its constructors, enters the cells of all its
    ///   unfilled pointers, and gives each finished field as one part. The nodes that it borrows
    ///   are not used again.
    /// - Whatever is put in the next hole has that hole's type.
    /// - Paths that are linked under one `shape` go the same way. If there are several shapes,
    ///   all go the same way up to a `key`, or all start with `no_key`.
    #[inline]
    #[expect(clippy::needless_pass_by_value, reason = "the chain owns the node afterwards")]
    pub unsafe fn link<P: Path<T>>(&self, shape: usize, node: Unfinished<T>, path: P) {
        let mut key = 0;
        // SAFETY: the chain is live, and nothing else refers to it during this call.
        let chain = unsafe { &mut *self.0.as_ptr() };
        // SAFETY: the hole is valid for a `T`, and does not move while the chain lives.
        let hole = unsafe { super::put(&node, path).descend(chain.hole.cast(), &mut key) };
        chain.extend(hole, shape, Shape::of::<T, P>(), key);
    }

    /// Keeps `value` until the call that this round ends in would have returned. `rank` parts of the
    /// round's level are older than it.
    ///
    /// # Safety
    ///
    /// The chain is still being built, and the result is used after the round. That has rustc check
    /// that the value borrows nothing from it.
    #[inline]
    pub unsafe fn keep<V>(&self, rank: usize, value: V) -> Ty<V> {
        if is_worth_keeping::<V>() {
            // SAFETY: as in `link`. What outlives the round outlives the call that the round ends in.
            unsafe { (*self.0.as_ptr()).keep(rank, value) };
        }
        Ty::NEW
    }
}

/// Runs the loop of one function. `rounds` extends the chain and returns what the last round does.
///
/// If none of the `Calls` loops, no chain is being built.
#[inline(always)]
pub fn build<Mode: Outcome<R>, Tr: Trail, C: Calls, R>(
    _returns: Ty<R>,
    _calls: C,
    rounds: impl FnOnce(Builder<Mode::Value, Tr>) -> R,
) -> R {
    if const { !C::ANY_LOOPS } {
        return rounds(Builder(NonNull::dangling(), Ty::NEW));
    }
    let mut root = MaybeUninit::<Mode::Value>::uninit();
    room!(room, C);
    // SAFETY: both are declared before the chain, so they outlive it.
    let mut chain = unsafe { Chain::<Tr>::new(NonNull::from(&mut root).cast(), room) };
    let last = rounds(Builder(NonNull::from(&mut chain), Ty::NEW));
    // SAFETY: by `link`'s contract the hole has the type of the value, as the root does.
    unsafe { chain.complete::<Mode, R>(last) }
}
