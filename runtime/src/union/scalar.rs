//! Numbers, `bool` and `char`. What constructors need of them is `const`.

use core::num::NonZero;
use core::ptr;

use super::{Pack, Raw};
use crate::layout::{NAN_ROOM, Shape, Slack, WORD, low_bits};

/// A type whose raw form is its bytes, read as an unsigned number.
///
/// # Safety
///
/// That is so, and it has no padding.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the primitive type of that name",
    note = "mark the field `#[whole]`, or `#[pack]` if it implements `Pack`"
)]
pub unsafe trait Scalar: Pack + Copy {}

/// A scalar for which every pattern of bits is a value.
///
/// # Safety
///
/// That is so.
#[diagnostic::on_unimplemented(
    message = "`#[bits]` is for an integer, and `{Self}` is not one",
    note = "derive `Pack` for it and mark the field `#[pack]`, or remove the attribute"
)]
pub unsafe trait Integer: Scalar {
    const IS_SIGNED: bool;
}

/// A number that `#[spill]` can move to the heap.
///
/// # Safety
///
/// `SPILLING` is its shape with the slack of its kind, and has at most 64 bits.
#[diagnostic::on_unimplemented(
    message = "`#[spill]` is for `i64`, `u64`, `isize`, `usize` and `f64`, and not for `{Self}`",
    note = "make the variant `#[boxed]` instead"
)]
pub unsafe trait Spills: Scalar {
    const SPILLING: Shape;
}

macro_rules! spills {
    ($($ty:ty: $slack:expr;)*) => {$(
        // SAFETY: each has 64 bits or is a word, and its slack says what it is.
        unsafe impl Spills for $ty {
            const SPILLING: Shape = Shape { slack: $slack, ..Self::SHAPE };
        }
    )*};
}

spills! {
    i64: Slack::Integer { is_signed: true };
    isize: Slack::Integer { is_signed: true };
    u64: Slack::Integer { is_signed: false };
    usize: Slack::Integer { is_signed: false };
    f64: Slack::Float { spills: true };
}

/// The raw form of `value`.
#[inline(always)]
pub const fn scalar_bits<T: Scalar>(value: T) -> u128 {
    let bytes = ptr::from_ref(&value);
    // SAFETY: each read has the size of the value, all of whose bytes are initialised.
    unsafe {
        match size_of::<T>() {
            1 => bytes.cast::<u8>().read() as u128,
            2 => bytes.cast::<u16>().read_unaligned() as u128,
            4 => bytes.cast::<u32>().read_unaligned() as u128,
            8 => bytes.cast::<u64>().read_unaligned() as u128,
            _ => bytes.cast::<u128>().read_unaligned(),
        }
    }
}

/// The raw form of `()` or a `PhantomData`.
#[inline(always)]
pub const fn no_bits<T: Pack + Copy>(_: T) -> u128 {
    const { assert!(size_of::<T>() == 0) };
    0
}

macro_rules! scalars {
    ($($ty:ty: $shape:expr, |$bits:ident| $value:expr;)*) => {$(
        // SAFETY: each is a primitive with no padding, and `into_raw` is `scalar_bits`.
        unsafe impl Scalar for $ty {}

        // SAFETY: the shape covers the type's values, and `from_raw` reads the same bits back.
        #[allow(clippy::cast_possible_truncation, clippy::cast_possible_wrap, unused_unsafe)]
        unsafe impl Pack for $ty {
            const SHAPE: Shape = $shape;

            #[inline(always)]
            fn into_raw(self) -> Raw {
                Raw::from_bits(scalar_bits(self))
            }

            #[inline(always)]
            unsafe fn from_raw(Raw { bits: $bits, .. }: Raw) -> Self {
                // SAFETY: they are the bits of a value of this type.
                unsafe { $value }
            }
        }
    )*};
}

scalars! {
    bool: Shape::bits(1), |bits| bits != 0;
    char: Shape::values(char::MAX as u128 + 1), |bits| char::from_u32_unchecked(bits as u32);
    f32: Shape::bits(32), |bits| f32::from_bits(bits as u32);
    f64: Shape::bits(64), |bits| f64::from_bits(bits as u64);
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        scalars! {
            $ty: Shape::bits(<$ty>::BITS), |bits| bits as $ty;
            NonZero<$ty>: Shape { spare: Some((0, 0)), ..<$ty>::SHAPE },
                |bits| NonZero::new_unchecked(bits as $ty);
        }

        // SAFETY: it is an integer.
        unsafe impl Integer for $ty {
            const IS_SIGNED: bool = <$ty>::MIN != 0;
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// The number in the low `width` bits of `bits`, sign-extended or not.
#[inline(always)]
#[expect(clippy::cast_possible_wrap, clippy::cast_sign_loss, clippy::cast_possible_truncation)]
pub(super) const fn extended(bits: u128, width: u32, is_signed: bool) -> u128 {
    if !is_signed {
        bits & low_bits(width)
    } else if width <= 64 {
        (((bits as i64) << (64 - width)) >> (64 - width)) as u128
    } else {
        (((bits as i128) << (128 - width)) >> (128 - width)) as u128
    }
}

/// Whether `value` can be stored in `WIDTH` bits.
#[inline(always)]
pub(super) const fn fits<T: Integer, const WIDTH: u32>(value: &T) -> bool {
    let bits = scalar_bits(*value);
    extended(bits, WIDTH, T::IS_SIGNED) & low_bits(T::SHAPE.bits) == bits
}

pub(crate) const MISFIT: &str = "a value does not fit the `#[bits]` of its field";

/// `value`, or a panic with `message` if it does not fit.
#[inline(always)]
#[track_caller]
pub const fn narrowed<T: Integer, const WIDTH: u32>(value: T, message: &'static str) -> T {
    #[cold]
    #[inline(never)]
    #[track_caller]
    const fn refuse(message: &'static str) -> ! {
        panic!("{}", message)
    }

    if fits::<T, WIDTH>(&value) { value } else { refuse(message) }
}

/// Moves `value` to the nearest that fits. Gives whether it had to.
#[inline]
pub(super) fn clamp<T: Integer, const WIDTH: u32>(value: &mut T) -> bool {
    let is_misfit = !fits::<T, WIDTH>(value);
    if is_misfit {
        let most = low_bits(WIDTH - u32::from(T::IS_SIGNED));
        let is_negative = T::IS_SIGNED && scalar_bits(*value) >> (T::SHAPE.bits - 1) == 1;
        let bits = if is_negative { !most & low_bits(T::SHAPE.bits) } else { most };
        // SAFETY: any bits are those of an integer.
        *value = unsafe { T::from_raw(Raw::from_bits(bits)) };
    }
    is_misfit
}

/// `value`, unless it is a NaN that a NaN box has no room for. Those are all negative.
#[inline(always)]
pub const fn canonical(value: f64) -> f64 {
    const FIRST_LOST: u64 = ((NAN_ROOM as u64) << (64 - WORD)).wrapping_neg();
    const QUIET: u64 = 0xFFF8 << 48;
    if value.to_bits() < FIRST_LOST { value } else { f64::from_bits(QUIET) }
}
