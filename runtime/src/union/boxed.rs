//! The heap cell of a `#[boxed]` variant or a spilled number.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::ptr::{self, NonNull};

use super::pack::Points;
use super::words::refuse_address;
use super::{Pack, Raw};
use crate::layout::{Address, Shape};

/// A `Box` that is aligned to at least a word, and whose address fits any union.
///
/// It holds a raw pointer, so it stays valid while the loop fills its cell.
pub struct Boxed<T>(NonNull<T>, PhantomData<T>);

// SAFETY: it owns its `T`, as a `Box` does.
unsafe impl<T: Send> Send for Boxed<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Boxed<T> {}
impl<T: UnwindSafe> UnwindSafe for Boxed<T> {}
impl<T: RefUnwindSafe> RefUnwindSafe for Boxed<T> {}

/// An empty cell of any type, or none. Dropping it frees the cell.
#[derive(Default)]
pub struct SpareCell(Option<(NonNull<u8>, Layout)>);

impl SpareCell {
    /// # Safety
    ///
    /// `cell` came from [`Boxed::allocate`], and is not used again.
    #[inline]
    pub(super) unsafe fn new<T>(cell: NonNull<T>) -> Self {
        Self(Some((cell.cast(), Boxed::<T>::LAYOUT)))
    }

    /// The cell, if it is one for a `T`.
    #[inline]
    pub(super) fn take<T>(&mut self) -> Option<NonNull<T>> {
        self.0.take_if(|(_, layout)| *layout == Boxed::<T>::LAYOUT).map(|(cell, _)| cell.cast())
    }
}

impl Drop for SpareCell {
    #[inline]
    fn drop(&mut self) {
        if let Some((cell, layout)) = self.0.filter(|(_, layout)| layout.size() != 0) {
            // SAFETY: `allocate` got it from the global allocator with this layout.
            unsafe { dealloc(cell.as_ptr(), layout) }
        }
    }
}

impl<T> Boxed<T> {
    const LAYOUT: Layout = match Layout::new::<T>().align_to(align_of::<usize>()) {
        Ok(layout) => layout,
        Err(_) => panic!("the fields of this variant are too large"),
    };

    /// A cell that is not initialised.
    #[inline]
    pub(super) fn allocate() -> NonNull<T> {
        let cell = match Self::LAYOUT.size() {
            0 => ptr::without_provenance_mut(Self::LAYOUT.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc(Self::LAYOUT) },
        };
        let Some(cell) = NonNull::new(cell.cast::<T>()) else { handle_alloc_error(Self::LAYOUT) };
        if !Address::without(0).fits(cell.addr().get()) {
            // SAFETY: it was just allocated.
            drop(unsafe { SpareCell::new(cell) });
            refuse_address(cell.addr().get());
        }
        cell
    }

    /// Moves `value` to a new cell.
    #[inline]
    pub fn new(value: T) -> Self {
        let cell = Self::allocate();
        // SAFETY: the cell has the room and alignment for it.
        unsafe { cell.write(value) };
        Self(cell, PhantomData)
    }

    /// As `new`, but with the cell made first, so that nothing can panic once the value exists.
    #[inline(always)]
    pub fn new_with(value: impl FnOnce() -> T) -> Self {
        let cell = Self::allocate();
        // SAFETY: it was just allocated. The guard frees it only if `value` panics.
        let unfilled = unsafe { SpareCell::new(cell) };
        // SAFETY: the cell has the room and alignment for it.
        unsafe { cell.write(value()) };
        mem::forget(unfilled);
        Self(cell, PhantomData)
    }

    /// Leaves the cell in `spare`, with a value in it that will not be dropped.
    #[inline(always)]
    pub fn leave_in(self, spare: &mut SpareCell) -> &mut T {
        let mut cell = ManuallyDrop::new(self).0;
        // SAFETY: the cell is filled and ours, and `spare` keeps it while that is borrowed.
        unsafe {
            *spare = SpareCell::new(cell);
            cell.as_mut()
        }
    }

    /// Moves the value out, and leaves the cell in `spare`.
    #[inline]
    pub fn empty_into(self, spare: &mut SpareCell) -> T {
        // SAFETY: nothing else reads or drops the value.
        unsafe { ptr::read(self.leave_in(spare)) }
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the cell is filled and ours.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Boxed<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the cell is filled and ours.
        unsafe { self.0.as_mut() }
    }
}

impl<T> Drop for Boxed<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the cell is filled and ours. It is freed last, even if the value's `Drop` panics.
        unsafe {
            let _cell = SpareCell::new(self.0);
            self.0.drop_in_place();
        }
    }
}

// SAFETY: it is its raw pointer, and a second one of those invalidates nothing.
unsafe impl<T> Pack for Boxed<T> {
    const SHAPE: Shape = Shape::pointer::<T>().word_aligned();

    #[inline]
    fn into_raw(self) -> Raw {
        let cell = ManuallyDrop::new(self).0;
        let address = Address::without(Self::SHAPE.zero_bits);
        // SAFETY: `allocate` checked the high bits, and the layout gives the low ones.
        unsafe { core::hint::assert_unchecked(address.fits(cell.addr().get())) };
        Raw::from_pointer(cell)
    }

    #[inline]
    unsafe fn from_raw(raw: Raw) -> Self {
        // SAFETY: `into_raw` made it from such a pointer.
        Self(unsafe { raw.pointer() }, PhantomData)
    }
}

// SAFETY: the raw pointer is the cell's own.
unsafe impl<T> Points for Boxed<T> {}
