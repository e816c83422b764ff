//! How a field is stored, given its type and its attributes.

#![expect(missing_docs, reason = "the methods are those of `Pack`")]

use core::marker::PhantomData;
use core::mem;
use core::ptr::NonNull;

use super::scalar::{Integer, MISFIT, Spills, canonical, clamp, extended, fits};
use super::{Pack, Raw};
use crate::layout::{Shape, Size, Slack, low_bits};

/// [`Pack`], for a type together with a way to store it.
///
/// # Safety
///
/// As for `Pack`, for each value that `admit` returns. The raw methods of a whole shape are not called.
///
/// Any code can name any codec. So the callers of `into_raw` promise that the value is admitted, and
/// that each [`Function`] in the codec is of a `fn` pointer, and each `AsNumber` of a union and its plan.
#[expect(clippy::missing_safety_doc)]
pub unsafe trait Codec {
    type Value;
    const SHAPE: Shape;

    /// The value that is stored in place of `value`. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    fn admit(value: Self::Value) -> Self::Value {
        assert!(Self::is_admissible(&value), "{MISFIT}");
        value
    }

    /// Whether `admit` would return.
    #[inline(always)]
    fn is_admissible(_value: &Self::Value) -> bool {
        true
    }

    /// Moves `value` to the nearest that is admissible. Gives whether it had to.
    #[inline(always)]
    fn clamp(_value: &mut Self::Value) -> bool {
        false
    }

    unsafe fn into_raw(value: Self::Value) -> Raw;

    unsafe fn from_raw(raw: Raw) -> Self::Value;

    #[inline(always)]
    unsafe fn lend(raw: Raw, copy: *mut Self::Value) {
        // SAFETY: as in `Pack::lend`.
        unsafe { copy.write_unaligned(Self::from_raw(raw)) }
    }
}

/// What the planner is told of a field. If its type is a union, `nested` may be that union's storage.
pub const fn planned_shape<C: Codec>(nested: Size) -> Shape {
    if C::SHAPE.is_whole { Shape { nested, ..Shape::whole::<C::Value>() } } else { C::SHAPE }
}

/// The methods of a codec whose raw form is that of `Pack`.
macro_rules! as_packed {
    ($ty:ty) => {
        type Value = $ty;

        #[inline(always)]
        unsafe fn into_raw(value: $ty) -> Raw {
            value.into_raw()
        }

        #[inline(always)]
        unsafe fn from_raw(raw: Raw) -> $ty {
            // SAFETY: the caller's promise, passed on.
            unsafe { <$ty>::from_raw(raw) }
        }

        #[inline(always)]
        unsafe fn lend(raw: Raw, copy: *mut $ty) {
            // SAFETY: the caller's promise, passed on.
            unsafe { <$ty>::lend(raw, copy) }
        }
    };
}

/// A field with no attribute, or with `#[pack]`.
pub struct Packed<T>(PhantomData<T>);

// SAFETY: all is `T`'s.
unsafe impl<T: Pack> Codec for Packed<T> {
    const SHAPE: Shape = T::SHAPE;

    #[inline(always)]
    fn is_admissible(value: &T) -> bool {
        T::__fits(value)
    }

    #[inline(always)]
    fn clamp(value: &mut T) -> bool {
        T::__clamp(value)
    }

    as_packed!(T);
}

/// A number with `#[spill]`.
pub struct Spill<T>(PhantomData<T>);

// SAFETY: the raw form is `T`'s, and fits the `u64` of a spill. Slack is the business of the place.
unsafe impl<T: Spills> Codec for Spill<T> {
    const SHAPE: Shape = T::SPILLING;

    as_packed!(T);
}

/// An `f64` with `#[canonical_nan]`.
pub struct Canonical;

// SAFETY: the raw form is the float's, and `admit` leaves no NaN that would need a spill.
unsafe impl Codec for Canonical {
    const SHAPE: Shape = Shape { slack: Slack::Float { spills: false }, ..f64::SHAPE };

    #[inline(always)]
    fn admit(value: f64) -> f64 {
        canonical(value)
    }

    as_packed!(f64);
}

/// An integer with `#[bits(WIDTH)]`.
pub struct Narrow<T, const WIDTH: u32>(PhantomData<T>);

// SAFETY: a value that fits is its low bits, extended.
unsafe impl<T: Integer, const WIDTH: u32> Codec for Narrow<T, WIDTH> {
    type Value = T;
    const SHAPE: Shape = {
        assert!(
            0 < WIDTH && WIDTH <= T::SHAPE.bits,
            "`#[bits]` takes from 1 to all of the integer's bits"
        );
        Shape::bits(WIDTH)
    };

    #[inline(always)]
    fn clamp(value: &mut T) -> bool {
        clamp::<T, WIDTH>(value)
    }

    #[inline(always)]
    fn is_admissible(value: &T) -> bool {
        fits::<T, WIDTH>(value)
    }

    #[inline(always)]
    unsafe fn into_raw(value: T) -> Raw {
        Raw::from_bits(value.into_raw().bits & low_bits(WIDTH))
    }

    #[inline(always)]
    unsafe fn from_raw(raw: Raw) -> T {
        let bits = extended(raw.bits, WIDTH, T::IS_SIGNED) & low_bits(T::SHAPE.bits);
        // SAFETY: any bits are those of an integer.
        unsafe { T::from_raw(Raw::from_bits(bits)) }
    }
}

/// A field that is written as a `fn` pointer. No impl can cover those that take references.
pub struct Function<F>(PhantomData<F>);

// SAFETY: `into_raw` is only given `fn` pointers, which are never null and survive the way through a
// raw pointer of their size.
unsafe impl<F: Copy> Codec for Function<F> {
    type Value = F;
    const SHAPE: Shape = {
        assert!(size_of::<F>() == size_of::<NonNull<()>>());
        Shape::pointer::<()>()
    };

    #[inline(always)]
    unsafe fn into_raw(function: F) -> Raw {
        // SAFETY: by the caller's promise it is a `fn` pointer.
        Raw::from_pointer::<()>(unsafe { mem::transmute_copy(&function) })
    }

    #[inline(always)]
    unsafe fn from_raw(raw: Raw) -> F {
        // SAFETY: the address is the `F` that `into_raw` was given.
        unsafe { mem::transmute_copy(&raw.address) }
    }
}

/// An `Option` of a field.
pub struct Optional<C>(PhantomData<C>);

impl<C: Codec> Optional<C> {
    #[inline(always)]
    pub(super) fn is_none(raw: Raw) -> bool {
        match const { C::SHAPE.none() } {
            Some(bits) => raw.bits == bits,
            None => raw.address.is_null(),
        }
    }
}

// SAFETY: `None` is a raw form that no value of `C` has, and a `Some` is that of its value.
unsafe impl<C: Codec> Codec for Optional<C> {
    type Value = Option<C::Value>;
    const SHAPE: Shape =
        if C::SHAPE.has_pointer() && size_of::<Self::Value>() > size_of::<C::Value>() {
            Shape::whole::<Self::Value>()
        } else {
            C::SHAPE.optional()
        };

    #[inline(always)]
    fn is_admissible(value: &Self::Value) -> bool {
        value.as_ref().is_none_or(C::is_admissible)
    }

    #[inline(always)]
    fn clamp(value: &mut Self::Value) -> bool {
        value.as_mut().is_some_and(C::clamp)
    }

    #[inline(always)]
    unsafe fn into_raw(value: Self::Value) -> Raw {
        match value {
            // SAFETY: the caller's promise, passed on.
            Some(value) => unsafe { C::into_raw(value) },
            None => Raw::from_bits(const { C::SHAPE.none() }.unwrap_or(0)),
        }
    }

    #[inline(always)]
    unsafe fn from_raw(raw: Raw) -> Self::Value {
        // SAFETY: `into_raw` made it from a value.
        if Self::is_none(raw) { None } else { Some(unsafe { C::from_raw(raw) }) }
    }

    #[inline(always)]
    unsafe fn lend(raw: Raw, copy: *mut Self::Value) {
        // SAFETY: `copy` is valid for the write. A value with no pointer owns nothing and can be made
        // again. An option of a pointer is packed only if it is no larger than the pointer, and then
        // a `Some` has no bytes but the pointer's.
        unsafe {
            if C::SHAPE.has_pointer() && !Self::is_none(raw) {
                C::lend(raw, copy.cast());
            } else {
                copy.write_unaligned(Self::from_raw(raw));
            }
        }
    }
}

/// A field that is stored as it is.
pub struct Whole<T>(PhantomData<T>);

// SAFETY: the shape is whole.
unsafe impl<T> Codec for Whole<T> {
    type Value = T;
    const SHAPE: Shape = Shape::whole::<T>();

    unsafe fn into_raw(_: T) -> Raw {
        unreachable!("a whole field is never packed")
    }

    unsafe fn from_raw(_: Raw) -> T {
        unreachable!("a whole field is never packed")
    }
}
