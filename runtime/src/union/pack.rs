//! The types that can be packed.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ops::Deref;
use core::ptr::{self, NonNull};

use super::alignment::{Aligned, AlignedPointer};
use super::codec::{Codec, Optional, Packed};
use crate::layout::Shape;

/// A type that an [`inline_union`](crate::inline_union) can store in fewer bits than it has.
///
/// `#[derive(Pack)]` covers enums and structs of such types, and newtypes of pointers. An integer in one
/// may have `#[bits(N)]`. Mark the union's field with `#[pack]`, or with `#[pack(pointer)]` if the type is not `Copy`.
///
/// ```
/// use modcons::pack::{Raw, Shape};
///
/// /// From 0 to 100.
/// #[derive(Clone, Copy)]
/// pub struct Percent(u8);
///
/// // SAFETY: the number is below 101, and is all there is to a `Percent`.
/// unsafe impl modcons::Pack for Percent {
///     const SHAPE: Shape = Shape::values(101);
///
///     fn into_raw(self) -> Raw {
///         Raw::from_bits(self.0.into())
///     }
///
///     unsafe fn from_raw(raw: Raw) -> Self {
///         Self(raw.bits() as u8)
///     }
/// }
/// ```
///
/// # Safety
///
/// - `into_raw` gives what `SHAPE` says: a number in its range, or a pointer of its type.
/// - `from_raw` of that is the same value, and neither it nor `lend` panics.
/// - The type has no interior mutability outside of what it points to, and a shared reference to a
///   copy that `lend` made is as good as one to the value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed",
    note = "derive `Pack` for it, or mark the field `#[whole]` or the variant `#[boxed]`"
)]
pub unsafe trait Pack: Sized {
    /// The room that it needs.
    const SHAPE: Shape;

    /// The alignment of a pointer's address. A union with a `size` may use the bits that this frees,
    /// and then panics on an address that is less aligned.
    const ALIGN: usize = 1;

    /// Gives up the value.
    fn into_raw(self) -> Raw;

    /// Takes back the value.
    ///
    /// # Safety
    ///
    /// `raw` came from `into_raw`. Unless the type is `Copy`, it is not used again.
    unsafe fn from_raw(raw: Raw) -> Self;

    /// Writes a copy of the value to `copy`, which is only read through a shared reference.
    ///
    /// A type that holds a `Box` or a `&mut` has to write its bytes instead, as making a second one
    /// would invalidate the first.
    ///
    /// # Safety
    ///
    /// `raw` came from `into_raw`, and `copy` is valid for an unaligned write.
    #[inline(always)]
    unsafe fn lend(raw: Raw, copy: *mut Self) {
        // SAFETY: the copy is never dropped or changed, so the value stays `raw`'s.
        unsafe { copy.write_unaligned(Self::from_raw(raw)) }
    }

    /// Whether each field fits its `#[bits]`. If not, `into_raw` panics.
    #[doc(hidden)]
    #[inline(always)]
    fn __fits(_value: &Self) -> bool {
        true
    }

    /// Moves each field to the nearest value that fits. Gives whether any had to move.
    #[doc(hidden)]
    #[inline(always)]
    fn __clamp(_value: &mut Self) -> bool {
        false
    }
}

/// [`Pack::__fits`] for the field of a newtype, which may be unaligned.
///
/// # Safety
///
/// `field` is borrowed from a value.
#[inline(always)]
pub unsafe fn field_fits<T: Pack>(field: *const T) -> bool {
    // SAFETY: a copy of a value with no pointer claims nothing, and this one is not dropped.
    T::SHAPE.has_pointer() || T::__fits(&ManuallyDrop::new(unsafe { field.read_unaligned() }))
}

/// [`Pack::__clamp`] likewise.
///
/// # Safety
///
/// `field` is borrowed uniquely from a value.
#[inline(always)]
pub unsafe fn clamp_field<T: Pack>(field: *mut T) -> bool {
    // SAFETY: the value is moved out and back, and `__clamp` does not panic.
    unsafe {
        !field_fits(field) && {
            let mut value = field.read_unaligned();
            T::__clamp(&mut value);
            field.write_unaligned(value);
            true
        }
    }
}

/// A [`Pack`] value on its way into or out of a union: a number, or a pointer.
#[derive(Clone, Copy)]
pub struct Raw {
    pub(super) bits: u128,
    pub(super) address: *const (),
    /// The other half of a wide pointer.
    pub(super) metadata: *const (),
}

impl Raw {
    /// A number.
    #[inline(always)]
    #[must_use]
    pub const fn from_bits(bits: u128) -> Self {
        Self { bits, address: ptr::null(), metadata: ptr::null() }
    }

    /// The number.
    #[inline(always)]
    #[must_use]
    pub const fn bits(self) -> u128 {
        self.bits
    }

    /// A pointer, with its provenance.
    #[inline(always)]
    pub fn from_pointer<T: ?Sized>(pointer: NonNull<T>) -> Self {
        let pointer = pointer.as_ptr().cast_const();
        let [address, metadata] = halves(pointer);
        // Rust does not say which half is the address. The optimiser settles this check.
        let is_first = |probe| halves(pointer.with_addr(probe))[0].addr() == probe;
        assert!(
            is_first(1) && is_first(2),
            "wide pointers have a layout that modcons does not know"
        );
        Self { bits: 0, address, metadata }
    }

    /// The pointer.
    ///
    /// # Safety
    ///
    /// `self` came from `from_pointer` for this `T`.
    #[inline(always)]
    #[must_use]
    pub unsafe fn pointer<T: ?Sized>(self) -> NonNull<T> {
        // SAFETY: these are the words of that pointer, in their order, and it is not null.
        unsafe {
            // The optimiser cannot tell that of a masked word.
            core::hint::assert_unchecked(!self.address.is_null());
            mem::transmute_copy(&[self.address, self.metadata])
        }
    }
}

#[inline(always)]
fn halves<T: ?Sized>(pointer: *const T) -> [*const (); 2] {
    if const { size_of::<*const T>() == size_of::<usize>() } {
        return [pointer.cast(), ptr::null()];
    }
    // SAFETY: a wide pointer is two words, each a pointer or an integer. `transmute_copy` checks that
    // it is no shorter, and `Shape::pointer` keeps a longer one from being packed.
    unsafe { mem::transmute_copy(&pointer) }
}

/// A pointer of std's, whose raw form leads to its target.
///
/// # Safety
///
/// The pointer from `into_raw` can be borrowed as `deref` would, and as `deref_mut` would if there is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard pointer of that name",
    note = "mark the field `#[whole]`, or `#[pack(pointer)]` if it implements `Pack`"
)]
pub unsafe trait Points: Pack + Deref {}

/// A pointer whose `clone` only counts, and has the same raw form.
///
/// # Safety
///
/// That is so.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard pointer of that name",
    note = "mark the field `#[whole]`, or `#[pack(pointer)]` if it implements `Pack`"
)]
pub unsafe trait Counted: Points + Clone {
    /// Its own `get_mut`, which leaves the pointer as it is.
    fn get_mut(this: &mut Self) -> Option<&mut Self::Target>;
}

macro_rules! pointers {
    ($($(#[$cfg:meta])* $pointer:ty $(: $shape:ident)?, $into:expr, $from:expr $(, $lend:item)?;)*) => {$(
        $(#[$cfg])*
        // SAFETY: std documents each pair as inverses whose pointer is never null. None of these has
        // interior mutability in the pointer itself.
        unsafe impl<T: ?Sized> Pack for $pointer {
            const SHAPE: Shape = Shape::pointer::<T>()$(.$shape())?;

            #[inline(always)]
            fn into_raw(self) -> Raw {
                let pointer: *const T = $into(self);
                // SAFETY: it is not null.
                Raw::from_pointer(unsafe { NonNull::new_unchecked(pointer.cast_mut()) })
            }

            #[inline(always)]
            unsafe fn from_raw(raw: Raw) -> Self {
                // SAFETY: the pointer is the one that `into_raw` gave up.
                unsafe { $from(raw.pointer::<T>().as_ptr()) }
            }

            $($lend)?
        }

        $(#[$cfg])*
        impl<T: Aligned + ?Sized> AlignedPointer for $pointer {
            const ALIGN: usize = T::ALIGN;
        }

        $(#[$cfg])*
        // SAFETY: the raw pointer is the target's, with all the access that the pointer had.
        unsafe impl<T: ?Sized> Points for $pointer {}
    )*};
}

macro_rules! lend_as_raw_pointer {
    () => {
        #[inline(always)]
        unsafe fn lend(raw: Raw, copy: *mut Self) {
            const { assert!(size_of::<Self>() == size_of::<NonNull<T>>()) };
            // SAFETY: a reference is laid out as a pointer. So is a `Box`: std promises that for a
            // sized target, and we assume it for the others.
            unsafe { copy.cast::<NonNull<T>>().write_unaligned(raw.pointer()) }
        }
    };
}

pointers! {
    &T, ptr::from_ref, |raw: *mut T| &*raw;
    &mut T, ptr::from_mut, |raw: *mut T| &mut *raw, lend_as_raw_pointer!{};
    Box<T>, Box::into_raw, Box::from_raw, lend_as_raw_pointer!{};
    Rc<T>: word_aligned, Rc::into_raw, Rc::from_raw;
    #[cfg(target_has_atomic = "ptr")] Arc<T>: word_aligned, Arc::into_raw, Arc::from_raw;
}

// SAFETY: a clone points to the same allocation.
unsafe impl<T: ?Sized> Counted for Rc<T> {
    #[inline]
    fn get_mut(this: &mut Self) -> Option<&mut T> {
        Rc::get_mut(this)
    }
}

#[cfg(target_has_atomic = "ptr")]
// SAFETY: as for `Rc`.
unsafe impl<T: ?Sized> Counted for Arc<T> {
    #[inline]
    fn get_mut(this: &mut Self) -> Option<&mut T> {
        Arc::get_mut(this)
    }
}

// SAFETY: it is the raw pointer.
unsafe impl<T: ?Sized> Pack for NonNull<T> {
    const SHAPE: Shape = Shape::pointer::<T>();

    #[inline(always)]
    fn into_raw(self) -> Raw {
        Raw::from_pointer(self)
    }

    #[inline(always)]
    unsafe fn from_raw(raw: Raw) -> Self {
        // SAFETY: `into_raw` made it from such a pointer.
        unsafe { raw.pointer() }
    }
}

/// Implements `Pack` with the given codec.
macro_rules! by_codec {
    ($([$($generics:tt)*] $ty:ty: $codec:ty;)*) => {$(
        // SAFETY: a codec makes the same promises.
        unsafe impl<$($generics)*> Pack for $ty {
            const SHAPE: Shape = <$codec>::SHAPE;

            #[inline(always)]
            fn into_raw(self) -> Raw {
                // SAFETY: the value is admitted, and a `Function` is of a `fn` pointer.
                unsafe { <$codec>::into_raw(<$codec>::admit(self)) }
            }

            #[inline(always)]
            unsafe fn from_raw(raw: Raw) -> Self {
                // SAFETY: the caller's promise, passed on.
                unsafe { <$codec>::from_raw(raw) }
            }

            #[inline(always)]
            unsafe fn lend(raw: Raw, copy: *mut Self) {
                // SAFETY: the caller's promise, passed on.
                unsafe { <$codec>::lend(raw, copy) }
            }

            #[inline(always)]
            fn __fits(value: &Self) -> bool {
                <$codec>::is_admissible(value)
            }

            #[inline(always)]
            fn __clamp(value: &mut Self) -> bool {
                <$codec>::clamp(value)
            }
        }
    )*};
}

by_codec! {
    [T: Pack] Option<T>: Optional<Packed<T>>;
    [R] fn() -> R: super::codec::Function<Self>;
    [A, R] fn(A) -> R: super::codec::Function<Self>;
    [A, B, R] fn(A, B) -> R: super::codec::Function<Self>;
    [A, B, C, R] fn(A, B, C) -> R: super::codec::Function<Self>;
}

macro_rules! empty {
    ($([$($generics:tt)*] $ty:ty = $value:expr;)*) => {$(
        // SAFETY: the type has one value.
        unsafe impl<$($generics)*> Pack for $ty {
            const SHAPE: Shape = Shape::bits(0);

            #[inline(always)]
            fn into_raw(self) -> Raw {
                Raw::from_bits(0)
            }

            #[inline(always)]
            unsafe fn from_raw(_: Raw) -> Self {
                $value
            }
        }
    )*};
}

empty! {
    [] () = ();
    [T: ?Sized] PhantomData<T> = PhantomData;
}
