//! The types that have patterns to reserve.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::raw::{InlineOption, OwnerSlot};
use super::rung::Rung;
#[cfg(feature = "__guard")]
use crate::Deep;

/// A type that an [`InlineOption`] can hold, because it reserves bit patterns to stand for `NONE`.
///
/// | Type | `NONE`, from the innermost option outwards | Levels |
/// |---|---|---|
/// | Unsigned integers | `MAX`, `MAX - 1`, … | 256 |
/// | Signed integers | `MIN`, `MIN + 1`, … | 256 |
/// | `f32`, `f64` | Signalling NaNs that no arithmetic makes | 256 |
/// | `char` | The numbers above `char::MAX` | 256 |
/// | `bool` | The bytes from 2 up | 254 |
/// | `&T`, `&mut T`, `Box`, `Rc`, `Arc`, `NonNull` | Null, then the highest addresses | 256 |
/// | [`Deep`] around a `Box`, `Rc` or `Arc` | The same | 256 |
/// | A `Copy` newtype with `#[derive(Sentinel)]` | Those of its field | As its field |
///
/// # Safety
///
/// Only the derive may implement this outside `modcons`. The hidden items are not public API.
#[diagnostic::on_unimplemented(
    message = "`{Self}` reserves no bit pattern for an `InlineOption`",
    label = "not a number, `bool`, `char`, pointer or newtype of one",
    note = "put `#[derive(Sentinel)]` on a `Copy` newtype, or use `Option`"
)]
pub unsafe trait Sentinel: Sized {
    /// The storage of an `InlineOption<Held>`, where `Held` is `Self` inside any number of
    /// `InlineOption`s. It has the size and alignment of `Self`, and keeps any initialised bytes
    /// with their provenance. It is an `OwnerSlot<_, Held>` if `Self` needs dropping.
    #[doc(hidden)]
    type Slot<Held: Sentinel>;

    /// `T`, if the rung is that of a `&T` inside any number of `InlineOption`s.
    #[doc(hidden)]
    type Referent: ?Sized;

    /// The `NONE` of an `InlineOption<Self>`. It fits `Self`.
    #[doc(hidden)]
    const RUNG: Rung;
}

/// A [`Sentinel`] whose `NONE` is none of its values, so an [`InlineOption`] can lend `&mut` to it.
///
/// These are `bool`, `char` and the pointers, options of `bool` and `char` at any depth, and
/// newtypes of them all.
///
/// # Safety
///
/// No valid `Self` is the reserved pattern. Only the derive may implement this outside `modcons`.
#[diagnostic::on_unimplemented(
    message = "a `&mut {Self}` could write the value that stands for `NONE`; use `update`"
)]
pub unsafe trait SpareSentinel: Sentinel {}

/// A [`SpareSentinel`] that stays one however deeply it is nested.
///
/// A pointer does not, since one to a zero-sized value may have any address but null.
///
/// # Safety
///
/// No valid `Self` is on its rung or a later one.
#[diagnostic::on_unimplemented(
    message = "a `&mut` to an option of `{Self}` could write the value that stands for `NONE`; use `update`"
)]
pub unsafe trait SpareLadder: SpareSentinel {}

/// The bound under which generic code can copy an [`InlineOption<T>`].
///
/// Every [`Sentinel`] that is `Copy` has it, but rustc cannot tell so from those two bounds.
pub trait CopySentinel: Sentinel<Slot<Self>: Copy> + Copy {}

impl<T: Sentinel<Slot<T>: Copy> + Copy> CopySentinel for T {}

/// Floats are stored as integers, because an x87 register would quieten a signalling NaN.
macro_rules! scalars {
    ($($scalar:ty as $bits:ty: $rung:expr,)*) => {$(
        // SAFETY: A scalar is `Copy`, has a size that a rung fits, and has no padding, pointer or
        // cell. The integer takes any bits, and the assertion gives it the scalar's layout.
        unsafe impl Sentinel for $scalar {
            type Slot<Held: Sentinel> = $bits;
            type Referent = ();
            const RUNG: Rung = {
                assert!(size_of::<Self>() == size_of::<$bits>());
                assert!(align_of::<Self>() == align_of::<$bits>());
                $rung
            };
        }
    )*};
}

macro_rules! integers {
    ($($unsigned:ident $signed:ident,)*) => {$(
        scalars! {
            $unsigned as $unsigned: Rung::down_from($unsigned::MAX as u128),
            $signed as $unsigned: Rung::up_from(1 << ($signed::BITS - 1)),
        }
    )*};
}

integers! { u8 i8, u16 i16, u32 i32, u64 i64, u128 i128, usize isize, }

// The NaNs have the quiet bit clear. Their payloads are far from those that mean something
// elsewhere: all zeros but one bit, all ones, and R's `NA`.
scalars! {
    f32 as u32: Rung::down_from(0xFFA5_C3FF),
    f64 as u64: Rung::down_from(0xFFF5_C3A5_FFA5_C3FF),
    bool as u8: Rung::BOOL,
    char as u32: Rung::up_from(char::MAX as u128 + 1),
}

// SAFETY: A `bool` is 0 or 1, and its ladder runs from 2 to 255.
unsafe impl SpareSentinel for bool {}
// SAFETY: As above.
unsafe impl SpareLadder for bool {}
// SAFETY: The ladder of `char` is the 256 numbers above `char::MAX`.
unsafe impl SpareSentinel for char {}
// SAFETY: As above.
unsafe impl SpareLadder for char {}

macro_rules! pointers {
    ($($pointer:ty: $slot:ty, $rung:ident;)*) => {$(
        // SAFETY: Each of these is an address, followed or preceded by a length or vtable if `T`
        // is unsized, with no padding; the assertions confirm the sizes. What it shares mutably is
        // behind it, not in it. `Deep` is transparent over its pointer, and both slots are over
        // `MaybeUninit<Self>`.
        unsafe impl<T: ?Sized> Sentinel for $pointer {
            type Slot<Held: Sentinel> = $slot;
            type Referent = T;
            const RUNG: Rung = {
                assert!(size_of::<Self>() == size_of::<*const T>());
                assert!(size_of::<Self>() == WORD || size_of::<Self>() == 2 * WORD);
                Rung::$rung
            };
        }

        // SAFETY: The first pattern has every word null, and the address is never null.
        unsafe impl<T: ?Sized> SpareSentinel for $pointer {}
    )*};
}

const WORD: usize = size_of::<*const ()>();

pointers! {
    &T: MaybeUninit<Self>, REFERENCE;
    &mut T: MaybeUninit<Self>, NULL;
    NonNull<T>: MaybeUninit<Self>, NULL;
    Box<T>: OwnerSlot<Self, Held>, NULL;
    Rc<T>: OwnerSlot<Self, Held>, NULL;
}
#[cfg(feature = "__guard")]
pointers! {
    Deep<Box<T>>: OwnerSlot<Self, Held>, NULL;
    Deep<Rc<T>>: OwnerSlot<Self, Held>, NULL;
}
#[cfg(target_has_atomic = "ptr")]
pointers! {
    Arc<T>: OwnerSlot<Self, Held>, NULL;
}
#[cfg(all(feature = "__guard", target_has_atomic = "ptr"))]
pointers! {
    Deep<Arc<T>>: OwnerSlot<Self, Held>, NULL;
}

// SAFETY: An option has the layout of `T`, and holds a `T` or a pattern, so what fits `T` fits it.
// It needs dropping only if `T` does, and is `Copy` if `T` is. `Held` is `T` inside options too.
unsafe impl<T: Sentinel> Sentinel for InlineOption<T> {
    type Slot<Held: Sentinel> = T::Slot<Held>;
    type Referent = T::Referent;
    const RUNG: Rung = T::RUNG.next();
}

// SAFETY: The option is a valid `T` or is on `T`'s rung, and neither is on a later rung.
unsafe impl<T: SpareLadder> SpareSentinel for InlineOption<T> {}
// SAFETY: As above.
unsafe impl<T: SpareLadder> SpareLadder for InlineOption<T> {}
