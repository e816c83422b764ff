//! References, std's owning pointers and `NonNull`, each as its raw pointer.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::ops::Deref;
use core::ptr::{self, NonNull};

use super::alignment::{Aligned, AlignedPointer};
use super::{Pack, Raw};
use crate::layout::Shape;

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
