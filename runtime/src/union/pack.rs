//! The types that can be packed.

use core::marker::PhantomData;
use core::mem::ManuallyDrop;

use super::Raw;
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
