//! The heap cell of a `#[boxed]` or `#[shared]` variant, or of a spilled value.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::{Deref, DerefMut};
use core::panic::UnwindSafe;
use core::ptr::{self, NonNull};

use super::pointer::Points;
use super::shared::CountIn;
use super::{Pack, Raw};
use crate::cell::{Emptied, Header, Kind, Spare, stock};
use crate::layout::{Address, Shape, refuse_address};
use crate::nursery;

/// A `Box`, or with a count `C` an `Rc`, that is aligned to at least a word, and whose address fits any union.
///
/// It holds a raw pointer, so it stays valid while the loop fills its cell, and keeps the provenance of
/// the cell's page.
pub struct Boxed<T, C: CountIn<T> = ()>(NonNull<T>, PhantomData<(T, C)>);

// SAFETY: it owns its `T`, as a `Box` does.
unsafe impl<T: Send> Send for Boxed<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Boxed<T> {}
impl<T: UnwindSafe> UnwindSafe for Boxed<T> {}

/// An empty cell of any type, or none. Dropping it frees the cell.
#[derive(Default)]
pub struct EmptyCell(Option<(NonNull<u8>, Kind)>);

impl EmptyCell {
    /// # Safety
    ///
    /// `cell` came from [`Boxed::allocate`], and is not used again.
    #[inline]
    pub(super) unsafe fn new<T>(cell: NonNull<T>) -> Self {
        Self(Some((cell.cast(), Boxed::<T>::KIND)))
    }
}

impl Drop for EmptyCell {
    #[inline]
    fn drop(&mut self) {
        if let Some((cell, kind)) = self.0 {
            // SAFETY: this is what `new` was promised.
            unsafe { free(cell, kind) }
        }
    }
}

/// # Safety
///
/// `cell` came from [`Boxed::allocate`] for this kind, and is not used again.
#[cfg_attr(debug_assertions, inline)]
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe extern "C" fn free(cell: NonNull<u8>, kind: Kind) {
    let alignment = kind.alignment().max(align_of::<usize>());
    if kind.is_in_nursery() {
        // SAFETY: the nursery gave it.
        unsafe { nursery::free(cell) }
    } else if kind.size() != 0 {
        // SAFETY: this is `Boxed::LAYOUT`, with which the global allocator gave the cell.
        unsafe { dealloc(cell.as_ptr(), Layout::from_size_align_unchecked(kind.size(), alignment)) }
    }
}

impl<T, C: CountIn<T>> Boxed<T, C> {
    const LAYOUT: Layout = match Layout::new::<T>().align_to(align_of::<usize>()) {
        Ok(layout) => layout,
        Err(_) => panic!("the fields of this variant are too large"),
    };

    const KIND: Kind = Kind::new::<T>(Header::WordAligned);

    /// A cell that is not initialised, from the stock if that has one.
    #[inline]
    fn obtain() -> NonNull<T> {
        // Each cell of this kind came from `allocate`, for a type of the same layout.
        stock::take(Self::KIND).map_or_else(Self::allocate, NonNull::cast)
    }

    /// A new cell that is not initialised.
    #[inline]
    pub(super) fn allocate() -> NonNull<T> {
        if const { Self::KIND.is_in_nursery() } {
            return nursery::allocate(size_of::<T>()).cast();
        }
        let cell = match Self::LAYOUT.size() {
            0 => ptr::without_provenance_mut(Self::LAYOUT.align()),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc(Self::LAYOUT) },
        };
        let Some(cell) = NonNull::new(cell.cast::<T>()) else { handle_alloc_error(Self::LAYOUT) };
        if !Address::without(0).fits(cell.addr().get()) {
            // SAFETY: it was just allocated.
            drop(unsafe { EmptyCell::new(cell) });
            refuse_address(cell.addr().get());
        }
        cell
    }

    /// Moves `value` to a new cell. A count in it is one, as no other can be had by value.
    #[inline]
    pub fn new(value: T) -> Self {
        let cell = Self::obtain();
        // SAFETY: the cell has the room and alignment for it.
        unsafe { cell.write(value) };
        Self(cell, PhantomData)
    }

    /// As `new`, but with the cell made first, so that nothing can panic once the value exists.
    #[inline(always)]
    pub fn new_with(value: impl FnOnce() -> T) -> Self {
        let cell = Self::obtain();
        // SAFETY: it is ours, and from `allocate`. The guard frees it only if `value` panics.
        let unfilled = unsafe { EmptyCell::new(cell) };
        // SAFETY: the cell has the room and alignment for it.
        unsafe { cell.write(value()) };
        mem::forget(unfilled);
        Self(cell, PhantomData)
    }

    #[inline(always)]
    pub(super) fn cell(&self) -> NonNull<T> {
        self.0
    }

    /// Gives up the cell. If that has no other owner, it is left in `spare`, with a value in it that will
    /// not be dropped.
    #[inline(always)]
    pub fn leave_in(self, spare: &mut EmptyCell) -> Option<&mut T> {
        let mut this = ManuallyDrop::new(self);
        // SAFETY: the cell is filled, and is ours alone past the test. `spare` keeps it while that is borrowed.
        unsafe {
            Self::is_last(&this).then(|| {
                *spare = EmptyCell::new(this.0);
                this.0.as_mut()
            })
        }
    }

    /// Moves the value out, and leaves the cell in `spare`.
    ///
    /// # Safety
    ///
    /// The cell has no other owner.
    #[inline(always)]
    pub(super) unsafe fn empty_last(self, spare: &mut Spare) -> T {
        let cell = ManuallyDrop::new(self).0;
        // SAFETY: the cell is filled and ours. Its value is read once, before the cell is given up.
        unsafe {
            let value = cell.read();
            *spare = Some(Emptied::new(cell.cast(), Self::KIND, free));
            value
        }
    }
}

impl<T> Boxed<T> {
    /// Moves the value out, and leaves the cell in `spare`.
    #[inline]
    pub fn empty_into(self, spare: &mut Spare) -> T {
        // SAFETY: without a count it has one owner.
        unsafe { self.empty_last(spare) }
    }
}

impl<T, C: CountIn<T>> Deref for Boxed<T, C> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the cell is filled, and only an owner that is alone changes or frees it.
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

impl<T, C: CountIn<T>> Drop for Boxed<T, C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the cell is filled, and is ours alone past the test. It is freed last, even if the
        // value's `Drop` panics.
        unsafe {
            if Self::is_last(self) {
                let _cell = EmptyCell::new(self.0);
                self.0.drop_in_place();
            }
        }
    }
}

// SAFETY: it is its raw pointer, and a second one of those invalidates nothing.
unsafe impl<T, C: CountIn<T>> Pack for Boxed<T, C> {
    const SHAPE: Shape = Shape::pointer::<T>().word_aligned();

    #[inline]
    fn into_raw(self) -> Raw {
        let cell = ManuallyDrop::new(self).0;
        let address = Address::without(Self::SHAPE.zero_bits);
        // SAFETY: `allocate` or the nursery checked the high bits, and the layout gives the low ones.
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
unsafe impl<T, C: CountIn<T>> Points for Boxed<T, C> {}
