//! The value under construction, and its cleanup.

use core::mem::{self, MaybeUninit};
use core::ptr::NonNull;

use super::trail::Shape;
use super::{Outcome, Path, Trail, Unfinished};
use crate::guess::Ty;

/// The growing end of a chain.
pub(super) struct Levels<Tr> {
    /// Where the next level goes: at first the root, then inside the last level.
    hole: NonNull<u8>,
    /// How many levels the chain owns.
    count: usize,
    trail: Tr,
}

impl<Tr> Levels<Tr> {
    /// Completes the value at the root. The chain no longer owns it.
    ///
    /// # Safety
    ///
    /// `T` is the type of the hole, and the chain is not extended afterwards.
    #[inline]
    pub(super) unsafe fn fill<T>(&mut self, value: T) {
        // SAFETY: the hole is valid for a write of a `T`, and holds nothing to drop.
        unsafe { self.hole.cast().write(value) };
        self.count = 0;
    }
}

/// Owns the levels that are linked so far. `Scratch` has room for the top node of any of them.
pub(super) struct Chain<Scratch, Tr: Trail> {
    root: NonNull<u8>,
    pub(super) levels: Levels<Tr>,
    _scratch: Ty<Scratch>,
}

impl<Scratch, Tr: Trail> Chain<Scratch, Tr> {
    /// # Safety
    ///
    /// `root` is valid for reads and writes of the first level for as long as the chain lives.
    #[inline]
    pub(super) unsafe fn new(root: NonNull<u8>) -> Self {
        Self {
            root,
            levels: Levels { hole: root, count: 0, trail: Tr::default() },
            _scratch: Ty::NEW,
        }
    }
}

impl<Scratch, Tr: Trail> Drop for Chain<Scratch, Tr> {
    #[inline]
    fn drop(&mut self) {
        if self.levels.count != 0 {
            // Passed by value, so that the loop can keep the chain in registers.
            let trail = mem::take(&mut self.levels.trail);
            // SAFETY: the chain owns that many levels, from the root down.
            unsafe { abandon::<Scratch, Tr>(self.root, self.levels.count, trail) }
        }
    }
}

/// Drops `count` levels, outermost first, in constant stack.
///
/// # Safety
///
/// The levels that `trail` describes start at `root`, and are not used again.
#[cold]
#[inline(never)]
unsafe fn abandon<Scratch, Tr: Trail>(root: NonNull<u8>, count: usize, trail: Tr) {
    let mut scratch = MaybeUninit::<Scratch>::uninit();
    let scratch = NonNull::from(&mut scratch).cast();
    Abandoned { node: root, scratch, left: 0..count, trail }.dismantle();
}

/// The levels that are still to be dropped. If a field's `Drop` panics, this one's drops the rest.
struct Abandoned<Tr: Trail> {
    node: NonNull<u8>,
    scratch: NonNull<u8>,
    left: core::ops::Range<usize>,
    trail: Tr,
}

impl<Tr: Trail> Abandoned<Tr> {
    fn dismantle(&mut self) {
        for level in &mut self.left {
            let node = mem::replace(&mut self.node, self.scratch);
            // SAFETY: this level is at `node`: the first at the root, and each other where the one
            // above moved it, before anything could unwind. It is no longer in `left`.
            unsafe { (self.trail.shape(level, node).dismantle)(node, self.scratch) }
        }
    }
}

impl<Tr: Trail> Drop for Abandoned<Tr> {
    fn drop(&mut self) {
        self.dismantle();
    }
}

/// Adds levels to a chain, in a round whose hole is a `T`.
pub struct Builder<T, Tr>(pub(super) NonNull<Levels<Tr>>, pub(super) Ty<fn(T) -> T>);

impl<T, Tr: Trail> Builder<T, Tr> {
    /// Puts `node` in the hole, and gives its address. The hole that `path` leads to is the next.
    ///
    /// # Safety
    ///
    /// - The chain is still being built, and its hole is a `T`.
    /// - `path` was made for `node`: it matches its constructors, and enters the cells of all its
    ///   unfilled pointers.
    /// - Whatever is put in the next hole has that hole's type.
    /// - Paths that are linked under one `shape` go the same way. If there are several shapes,
    ///   all go the same way up to a `key`, or all start with `no_key`.
    #[inline]
    pub unsafe fn link<P: Path<T>>(
        &self,
        shape: usize,
        node: Unfinished<T>,
        path: P,
    ) -> NonNull<T> {
        let mut key = 0;
        // SAFETY: the chain is live, and nothing else refers to its levels during this call.
        let levels = unsafe { &mut *self.0.as_ptr() };
        let level = levels.hole.cast();
        // SAFETY: the hole is valid for a `T`, and does not move while the chain lives.
        levels.hole = unsafe { super::put(node, path).descend(level, &mut key) };
        levels.count += 1;
        levels.trail.push(shape, Shape::of::<T, P>(), key);
        level
    }

    /// Copies the level that was just linked over its [`placeholder`](Unfinished::placeholder).
    ///
    /// Filling the cells invalidated the pointers in the old copy. That matters where the node around
    /// the hole is moved as a value when it is taken apart, as it is beside a `..base`.
    ///
    /// # Safety
    ///
    /// `level` is what the last `link` returned, and the hole holds its placeholder.
    #[inline]
    pub unsafe fn renew_placeholder(&self, level: NonNull<T>) {
        // SAFETY: the chain is live. The hole has room for a `T`, and lies behind one of its pointers.
        unsafe { level.copy_to_nonoverlapping(self.0.as_ref().hole.cast(), 1) }
    }
}

/// Runs the loop of one function. `rounds` links levels and returns what the last round returns.
#[inline]
pub fn build<Mode: Outcome<R>, Tr: Trail, R>(
    _returns: Ty<R>,
    rounds: impl FnOnce(Builder<Mode::Value, Tr>) -> R,
) -> R {
    let mut root = MaybeUninit::<Mode::Value>::uninit();
    let root = NonNull::from(&mut root).cast::<u8>();
    // SAFETY: the root is declared before the chain, so it outlives it.
    let mut chain = unsafe { Chain::<Mode::Value, Tr>::new(root) };
    let last = rounds(Builder(NonNull::from(&mut chain.levels), Ty::NEW));
    match Mode::split(last) {
        // SAFETY: by `link`'s contract the hole has the type of the value. With it filled, the
        // root holds a whole value, which the chain has given up.
        Ok(value) => unsafe {
            chain.levels.fill(value);
            Mode::join(Ok(root.cast().read()))
        },
        Err(failure) => {
            // Not yet the return value, so it is dropped if a finished field's `Drop` panics.
            drop(chain);
            Mode::join(Err(failure))
        }
    }
}
