//! Memory for one node, before it is filled or after it is emptied.

use core::alloc::Layout;
use core::mem::ManuallyDrop;
use core::ptr::NonNull;

use super::{Arena, Borrowed, Heap, Kind, Link, Spares, stock};
use crate::verdict::{No, Ty, Yes};

/// Owns a cell of the link `P`, and none of its contents. Dropping it frees the cell.
pub struct Cell<P: Link>(NonNull<P::Target>);

impl<P: Link> Cell<P> {
    /// # Safety
    ///
    /// `cell` is a live cell of `P`, and nothing else frees it.
    #[inline]
    pub(crate) unsafe fn from_raw(cell: NonNull<P::Target>) -> Self {
        Self(cell)
    }

    #[inline]
    pub(crate) fn into_raw(self) -> NonNull<P::Target> {
        ManuallyDrop::new(self).0
    }

    /// The pointer to the cell, with `value` in it.
    #[inline]
    pub(crate) fn fill(self, value: P::Target) -> P {
        let cell = self.into_raw();
        // SAFETY: the cell is live and ours alone, and is filled before the pointer is made.
        unsafe {
            cell.write(value);
            P::from_cell(cell)
        }
    }
}

impl<P: Heap> Cell<P> {
    /// The first of `spares` that fits, or else one from the stock, or else a new cell.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn obtain(mut spares: impl Spares) -> Self {
        if let Some(cell) = spares.take_fitting() {
            return cell;
        }
        // By `Heap`'s promise, a cell of this kind is one of `P`.
        Self(stock::take(const { Kind::of::<P>() }).map_or_else(P::allocate, NonNull::cast))
    }
}

impl<P: Link> Drop for Cell<P> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the cell is live and ours, and `self` is gone after this.
        unsafe { P::free(self.0) }
    }
}

impl Yes {
    /// A cell for the link `P`, reused if one of `spares` fits.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn heap_cell<P: Heap>(self, _link: Ty<P>, spares: impl Spares) -> Cell<P> {
        Cell::obtain(spares)
    }

    /// A cell in `arena`, for a target that is not of size zero.
    #[inline]
    pub fn arena_cell<'a, P: Borrowed<'a>>(
        self,
        _link: Ty<P>,
        arena: &'a (impl Arena + ?Sized),
    ) -> Cell<P> {
        assert!(size_of::<P::Target>() != 0);
        Cell(arena.allocate(Layout::new::<P::Target>()).cast())
    }
}

/// A `Cell` or a `NoCell`.
pub trait Unfilled {
    /// The link.
    type Pointer;

    /// A pointer to the cell, for the node that will own it.
    ///
    /// # Safety
    ///
    /// The pointer is neither dropped nor followed: it goes straight into an unfinished node whose
    /// path enters this cell at that place.
    unsafe fn pointer(&self) -> Self::Pointer;
}

impl<P: Link> Unfilled for Cell<P> {
    type Pointer = P;

    #[inline]
    unsafe fn pointer(&self) -> P {
        // SAFETY: the cell is live, and the caller does not use the pointer before it is filled.
        unsafe { P::from_cell(self.0) }
    }
}

impl<P> Unfilled for NoCell<P> {
    type Pointer = P;

    unsafe fn pointer(&self) -> P {
        No.unreachable()
    }
}

/// Stands for a [`Cell`] where the pointer turned out to be no link.
pub struct NoCell<P>(Ty<P>);

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn heap_cell<P>(self, _link: Ty<P>, _spares: impl Spares) -> NoCell<P> {
        self.unreachable()
    }

    pub fn arena_cell<P>(self, _link: Ty<P>, _arena: impl Sized) -> NoCell<P> {
        self.unreachable()
    }
}
