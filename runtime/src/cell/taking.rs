//! The user's ways to move a value out of a pointer, each of which leaves the cell as a spare.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::ptr::NonNull;

use super::{Emptied, Heap, Holder, Kind, Spare};
use crate::Deep;
use crate::verdict::{No, Yes};

/// A pointer that gives up its whole value: by `*`, `into_value` or `unwrap_or_clone`.
pub trait Emptiable: Heap {
    /// The value. The cell goes to `holder` if nothing else points to it.
    fn take_value(self, holder: impl Holder<Spare>) -> Self::Target;
}

/// # Safety
///
/// `cell` is a filled cell of `P`, and nothing else points to it.
#[inline]
unsafe fn empty<P: Heap>(cell: *mut P::Target, holder: impl Holder<Spare>) -> P::Target {
    #[inline]
    unsafe extern "C" fn free<P: Heap>(cell: NonNull<u8>, _: Kind) {
        // SAFETY: a `Free` is only given an unused cell of its kind, which by `Heap`'s promise is `P`'s.
        unsafe { P::free(cell.cast()) }
    }

    // SAFETY: a cell is not null. Its value is read once, before the cell is given up.
    unsafe {
        let (value, cell) = (cell.read(), NonNull::new_unchecked(cell).cast());
        holder.hold(Some(Emptied::new(cell, const { Kind::of::<P>() }, free::<P>)));
        value
    }
}

impl<T> Emptiable for Box<T> {
    #[inline]
    fn take_value(self, holder: impl Holder<Spare>) -> T {
        // SAFETY: the box owned its filled cell.
        unsafe { empty::<Self>(Self::into_raw(self), holder) }
    }
}

impl<T> Emptiable for Deep<Box<T>> {
    #[inline]
    fn take_value(self, holder: impl Holder<Spare>) -> T {
        Self::into_inner(self).take_value(holder)
    }
}

macro_rules! counted {
    ($pointer:ident) => {
        impl<T: Clone> Emptiable for $pointer<T> {
            #[inline]
            fn take_value(mut self, holder: impl Holder<Spare>) -> T {
                if Self::get_mut(&mut self).is_none() {
                    return Self::unwrap_or_clone(self);
                }
                // SAFETY: `get_mut` found no other owner and no `Weak`, and none can be made
                // without one.
                unsafe { empty::<Self>(Self::into_raw(self).cast_mut(), holder) }
            }
        }
    };
}

counted!(Rc);
#[cfg(target_has_atomic = "ptr")]
counted!(Arc);

impl Yes {
    /// Moves the value out of `pointer`, and gives its cell to `holder`.
    #[inline]
    pub fn take<P: Emptiable>(self, pointer: P, holder: impl Holder<Spare>) -> P::Target {
        pointer.take_value(holder)
    }

    /// As [`take`](Self::take), for code that goes on to name fields or methods of the result.
    #[inline]
    pub fn open<T>(self, boxed: Box<T>, holder: impl Holder<Spare>) -> T {
        boxed.take_value(holder)
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn take<T>(self, _pointer: impl Sized, _holder: impl Holder<()>) -> T {
        self.unreachable()
    }

    /// Unlike the others, this is called.
    #[inline]
    pub fn open<P>(self, value: P, _holder: impl Holder<()>) -> P {
        value
    }
}

/// `*$pointer`, which gives its cell to `$holder` if it moves the value out of a box. `$load` is
/// so many copies of that value.
///
/// A box of a `Copy` value or of a reference has to stay if it may be used `$again`. If not, nothing is
/// asked of its target, which rustc may not have inferred yet.
#[doc(hidden)]
#[macro_export]
macro_rules! __unbox {
    (@stays false, $target:ident) => {
        $crate::__private::tailrec::No
    };
    (@stays true, $target:ident) => {{
        use $crate::__private::tailrec as __rt;
        __rt::IsCopy($target).__answer().or(__rt::IsReference($target).__answer())
    }};
    ($pointer:expr, $again:tt, $holder:expr, $load:ident, $copies:literal) => {{
        use $crate::__private::tailrec as __rt;
        let __gate = __rt::decide!({
            // The field of a packed struct cannot be borrowed.
            let __pointer = __rt::type_at(&raw const $pointer);
            let __target = __rt::Unboxed(__pointer).__answer();
            let __stays = __rt::unbox!(@stays $again, __target);
            let __gate = __rt::Links(__pointer, __target).__answer().and(__stays.negated());
            __rt::Ty::of($load, __rt::copies::<_, $copies>(__gate.only(__target).any()));
            __gate
        });
        __rt::when!(__gate, __gate.take($pointer, $holder), *$pointer)
    }};
}
