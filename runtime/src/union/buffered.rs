//! Strings, vectors and `Cow`s as wide pointers, whose second word has both length and capacity.
//!
//! One that is too large for that *spills*: it moves to a cell as it is, and the pointer is the cell's.

use alloc::borrow::{Cow, ToOwned};
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::ManuallyDrop;
use core::ops::Deref;
use core::ptr::{self, NonNull};
use core::{hint, slice, str};

use super::boxed::{Boxed, EmptyCell};
use super::{Pack, Raw};
use crate::layout::{Address, Shape, WORD};

/// A length in the low half of a word, and a capacity in the high half.
#[derive(Clone, Copy)]
pub struct Extent(usize);

impl Extent {
    const HALF: u32 = WORD / 2;
    /// No length or capacity is this large. As a capacity it marks a borrow, and as a length a spill.
    const BEYOND: usize = usize::MAX >> Self::HALF;
    const SPILLED: Self = Self(usize::MAX);

    #[inline(always)]
    fn owned(length: usize, capacity: usize) -> Option<Self> {
        (capacity < Self::BEYOND).then_some(Self(capacity << Self::HALF | length))
    }

    #[inline(always)]
    fn borrowed(length: usize) -> Option<Self> {
        (length < Self::BEYOND).then_some(Self(Self::BEYOND << Self::HALF | length))
    }

    #[inline(always)]
    fn length(self) -> usize {
        self.0 & Self::BEYOND
    }

    #[inline(always)]
    fn capacity(self) -> usize {
        self.0 >> Self::HALF
    }
}

/// A `String`, a `Vec`, or a `Cow` of a `str` or slice.
///
/// # Safety
///
/// Each method does what it says, and none panics. The type has no interior mutability in place, is
/// more than two words, and is aligned as a word is. Its `Pack` is the one that this file gives it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard type of that name",
    note = "mark the field `#[whole]`"
)]
pub unsafe trait Buffered: Pack + Deref + Default {
    /// How many items a target has.
    fn count(target: &Self::Target) -> usize;

    /// The address of its items, with all the access that it has, and its extent if that fits.
    fn parts(&mut self) -> (*const (), Option<Extent>);

    /// # Safety
    ///
    /// These are the parts of a value that is not dropped otherwise.
    unsafe fn assemble(address: *const (), extent: Extent) -> Self;

    /// # Safety
    ///
    /// These are the address and length of a value that can be borrowed for `'a`.
    unsafe fn target<'a>(address: *const (), length: usize) -> &'a Self::Target;
}

// SAFETY: `from_raw_parts` gets back the address, length and capacity of a vector.
unsafe impl<T> Buffered for Vec<T> {
    #[inline(always)]
    fn count(items: &[T]) -> usize {
        items.len()
    }

    #[inline(always)]
    fn parts(&mut self) -> (*const (), Option<Extent>) {
        // Items of no size have an endless capacity, which need not be stored.
        let capacity = if size_of::<T>() == 0 { self.len() } else { self.capacity() };
        (self.as_mut_ptr().cast(), Extent::owned(self.len(), capacity))
    }

    #[inline(always)]
    unsafe fn assemble(address: *const (), extent: Extent) -> Self {
        let capacity = if size_of::<T>() == 0 { usize::MAX } else { extent.capacity() };
        // SAFETY: the caller's promise, passed on.
        unsafe { Self::from_raw_parts(address.cast_mut().cast(), extent.length(), capacity) }
    }

    #[inline(always)]
    unsafe fn target<'a>(address: *const (), length: usize) -> &'a Self::Target {
        // SAFETY: the caller's promise, passed on.
        unsafe { slice::from_raw_parts(address.cast(), length) }
    }
}

// SAFETY: it is its vector of bytes, which nothing here changes.
unsafe impl Buffered for String {
    #[inline(always)]
    fn count(text: &str) -> usize {
        text.len()
    }

    #[inline(always)]
    fn parts(&mut self) -> (*const (), Option<Extent>) {
        // SAFETY: no byte is written.
        unsafe { self.as_mut_vec() }.parts()
    }

    #[inline(always)]
    unsafe fn assemble(address: *const (), extent: Extent) -> Self {
        // SAFETY: the bytes are those of a string.
        unsafe { Self::from_utf8_unchecked(Vec::assemble(address, extent)) }
    }

    #[inline(always)]
    unsafe fn target<'a>(address: *const (), length: usize) -> &'a str {
        // SAFETY: the bytes are those of a string.
        unsafe { str::from_utf8_unchecked(Vec::<u8>::target(address, length)) }
    }
}

// SAFETY: an owned one is its string or vector, whose capacity is never the mark of a borrow.
unsafe impl<T: ToOwned<Owned: Buffered<Target = T>> + ?Sized> Buffered for Cow<'_, T> {
    #[inline(always)]
    fn count(target: &T) -> usize {
        T::Owned::count(target)
    }

    #[inline(always)]
    fn parts(&mut self) -> (*const (), Option<Extent>) {
        match self {
            Cow::Borrowed(target) => {
                (ptr::from_ref::<T>(target).cast(), Extent::borrowed(Self::count(target)))
            }
            Cow::Owned(owned) => owned.parts(),
        }
    }

    #[inline(always)]
    unsafe fn assemble(address: *const (), extent: Extent) -> Self {
        // SAFETY: the parts are those of a `Cow` of this lifetime, and the mark says of which kind.
        unsafe {
            if extent.capacity() == Extent::BEYOND {
                Cow::Borrowed(T::Owned::target(address, extent.length()))
            } else {
                Cow::Owned(T::Owned::assemble(address, extent))
            }
        }
    }

    #[inline(always)]
    unsafe fn target<'a>(address: *const (), length: usize) -> &'a Self::Target {
        // SAFETY: the caller's promise, passed on.
        unsafe { T::Owned::target(address, length) }
    }
}

/// `Clone`, in a form that is inlined. Then neither the original nor the clone has to be in memory.
pub trait Duplicate {
    /// A clone.
    fn duplicate(this: &Self) -> Self;
}

impl Duplicate for String {
    #[inline(always)]
    fn duplicate(this: &Self) -> Self {
        str::to_owned(this)
    }
}

impl<T: Clone> Duplicate for Vec<T> {
    #[inline(always)]
    fn duplicate(this: &Self) -> Self {
        <[T]>::to_vec(this)
    }
}

impl<T: ToOwned + ?Sized> Duplicate for Cow<'_, T> {
    #[inline(always)]
    fn duplicate(this: &Self) -> Self {
        this.clone()
    }
}

/// The cell that `raw`, which is that of a `B`, has spilled to.
#[inline(always)]
pub(super) fn cell_of<B>(raw: Raw) -> Option<*mut B> {
    let has_spilled = Extent(raw.metadata.addr()).length() == Extent::SPILLED.length();
    has_spilled.then(|| {
        super::words::rarely();
        raw.address.cast_mut().cast()
    })
}

#[cold]
#[inline(never)]
fn spill<B>(value: B) -> *const () {
    Boxed::<_>::new(value).into_raw().address
}

/// The raw form of `value` in a cell, whatever its size.
#[inline(always)]
pub(super) fn spilled<B: Buffered>(value: B) -> Raw {
    raw_of(spill(value), Extent::SPILLED)
}

#[inline(always)]
fn raw_of(address: *const (), extent: Extent) -> Raw {
    Raw { bits: 0, address, metadata: ptr::without_provenance(extent.0) }
}

/// # Safety
///
/// `raw` is that of a `B` that can be borrowed for `'a`.
#[inline(always)]
pub(super) unsafe fn target_of<'a, B: Buffered + 'a>(raw: Raw) -> &'a B::Target {
    // SAFETY: the value is in the cell if there is one, and these are its parts if not.
    unsafe {
        match cell_of::<B>(raw) {
            Some(cell) => &*cell,
            None => B::target(raw.address, Extent(raw.metadata.addr()).length()),
        }
    }
}

macro_rules! packed_as_buffers {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        // SAFETY: the address of the items or the cell is not null, and `from_raw` undoes either way. A
        // second vector of the same parts invalidates nothing while it is only read.
        unsafe impl<$($generics)*> Pack for $ty {
            const SHAPE: Shape = Shape::pointer::<[u8]>();

            #[inline(always)]
            fn into_raw(self) -> Raw {
                let (mut this, any) = (ManuallyDrop::new(self), Address::without(0));
                let raw = match this.parts() {
                    (address, Some(extent)) if any.fits(address.addr()) => raw_of(address, extent),
                    _ => spilled(ManuallyDrop::into_inner(this)),
                };
                // SAFETY: this was just checked, as it is for every cell.
                unsafe { hint::assert_unchecked(any.fits(raw.address.addr())) };
                raw
            }

            #[inline(always)]
            unsafe fn from_raw(raw: Raw) -> Self {
                // SAFETY: `into_raw` gave up these parts, or the cell, which is read before it is freed.
                unsafe {
                    let Some(cell) = cell_of::<Self>(raw) else {
                        return Buffered::assemble(raw.address, Extent(raw.metadata.addr()));
                    };
                    let _emptied = EmptyCell::new(NonNull::new_unchecked(cell));
                    cell.read()
                }
            }

            #[inline(always)]
            unsafe fn lend(raw: Raw, copy: *mut Self) {
                // SAFETY: as in `from_raw`, and the copy is never dropped or changed.
                unsafe {
                    copy.write_unaligned(match cell_of::<Self>(raw) {
                        Some(cell) => cell.read(),
                        None => Buffered::assemble(raw.address, Extent(raw.metadata.addr())),
                    });
                }
            }
        }
    )*};
}

packed_as_buffers! {
    [] String;
    [T] Vec<T>;
    [T: ToOwned<Owned: Buffered<Target = T>> + ?Sized] Cow<'_, T>;
}
