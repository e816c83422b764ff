//! Keeps the cell that a value is moved out of, for the next pointer that is made.

use core::mem::{self, ManuallyDrop};
use core::ptr::NonNull;

use super::kind::Free;
use super::{Cell, Heap, Kind, stock};

/// An emptied cell, until it is reused. Dropping it passes the cell to the stock.
///
/// It has forgotten its link's type, and so may outlive what that borrowed.
pub type Spare = Option<Emptied>;

/// Owns a heap cell, and none of its contents.
pub struct Emptied {
    cell: NonNull<u8>,
    kind: Kind,
    free: Free,
}

impl Emptied {
    /// # Safety
    ///
    /// `cell` is a live cell of this kind that nothing else will use, and `free` frees any such cell.
    #[inline]
    pub(crate) unsafe fn new(cell: NonNull<u8>, kind: Kind, free: Free) -> Self {
        Self { cell, kind, free }
    }
}

impl Drop for Emptied {
    /// This is only a call, so that it is inlined where a panic drops it. A spare would otherwise be
    /// kept in memory for that.
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        unsafe extern "C" fn put(cell: NonNull<u8>, kind: Kind, free: Free) {
            // SAFETY: the caller's promise.
            unsafe { stock::put(cell, kind, free) }
        }

        // SAFETY: this is what `new` was promised, and the cell is not used again.
        unsafe { put(self.cell, self.kind, self.free) }
    }
}

/// Spares that can go on to the stock: a [`Spare`], `()` where a pointer turned out to be no link, a
/// variable that has either, or a pair of these.
pub trait Release {
    /// Passes them on, faster than dropping them does.
    fn release(self);
}

impl Release for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {}
}

impl Release for Spare {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {
        if let Some(emptied) = self.map(ManuallyDrop::new) {
            // SAFETY: this is what `Emptied::new` was promised, and the cell is not used again.
            unsafe { stock::put(emptied.cell, emptied.kind, emptied.free) }
        }
    }
}

impl<S: Release + Default> Release for &mut S {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {
        mem::take(self).release();
    }
}

impl<A: Release, B: Release> Release for (A, B) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {
        self.0.release();
        self.1.release();
    }
}

/// Where a spare `S` goes: to a variable, or with `()` to the stock.
pub trait Holder<S> {
    /// Takes it.
    fn hold(self, spare: S);
}

impl<S: Release> Holder<S> for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn hold(self, spare: S) {
        spare.release();
    }
}

impl<S> Holder<S> for &mut S {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn hold(self, spare: S) {
        *self = spare;
    }
}

/// Whether the value may own a cell.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn has_drop<T>(_value: &T) -> bool {
    const { mem::needs_drop::<T>() }
}

/// The spare cells in scope: `()`, a [`Spare`], or a pair of these.
pub trait Spares {
    /// Takes the first that is a cell of `Q`.
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>>;
}

impl Spares for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        None
    }
}

impl Spares for Spare {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        let emptied = self.take_if(|own| own.kind == const { Kind::of::<Q>() })?;
        // SAFETY: the cell was ours, and by `Heap`'s promise it is a cell of `Q` too.
        Some(unsafe { Cell::from_raw(ManuallyDrop::new(emptied).cell.cast()) })
    }
}

impl<S: Spares> Spares for &mut S {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        S::take_fitting(self)
    }
}

/// A variable's spare, which goes on to the stock if it is not taken.
pub struct Given<'a, S: Default>(pub &'a mut S);

impl<S: Spares + Default> Spares for Given<'_, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        self.0.take_fitting()
    }
}

impl<S: Default> Drop for Given<'_, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        *self.0 = S::default();
    }
}

impl<A: Spares, B: Spares> Spares for (A, B) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        match self.0.take_fitting() {
            None => self.1.take_fitting(),
            cell => cell,
        }
    }
}
