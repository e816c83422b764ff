//! The user's ways to make a pointer, each with a spare cell in place of a new one.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::mem::{self, ManuallyDrop};

use super::{Cell, Heap, Spares};
use crate::Deep;
use crate::verdict::{Copies, No, Ty, Yes};

/// For std's pointers, whose allocation ends the process if it fails.
#[inline(always)]
fn pointer_to<P: Heap>(value: P::Target, spares: impl Spares) -> P {
    // A value that might have to be dropped is built on the stack, and is then slow to copy.
    let value = ManuallyDrop::new(value);
    let cell = Cell::obtain(spares);
    cell.fill(ManuallyDrop::into_inner(value))
}

/// `Box::new` or its like, from `T` to `P`, under the verdict `V` that it is std's own.
///
/// This has `T` and `P` settled before the argument is checked, so that the argument is coerced to
/// the expected type as it would have been.
pub struct Maker<V, F, T, P>(V, F, Ty<(T, P)>);

impl<V, F: FnOnce(T) -> P, T, P> Maker<V, F, T, P> {
    /// Wraps `function`, and settles `_load` as `N` copies of its argument.
    #[inline]
    pub fn new<const N: usize>(verdict: V, function: F, _load: Ty<Copies<T, N>>) -> Self {
        Self(verdict, function, Ty::NEW)
    }
}

impl<F, T, P: Heap<Target = T>> Maker<Yes, F, T, P> {
    /// Puts `value` in a spare cell if one fits, and in a new one if not.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn make(self, value: T, spares: impl Spares) -> P {
        pointer_to(value, spares)
    }

    /// The same as a function, which takes from the stock.
    #[inline]
    pub fn function(self) -> fn(T) -> P {
        |value| pointer_to(value, ())
    }
}

impl<F: FnOnce(T) -> P, T, P> Maker<No, F, T, P> {
    /// Calls the user's function.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn make(self, value: T, spares: impl Spares) -> P {
        drop(spares);
        self.1(value)
    }

    /// The user's function.
    #[inline]
    pub fn function(self) -> F {
        self.1
    }
}

/// The [`Maker`] for `$function`, which is spelled as the `new` of one of the `$owner`s. `$load` is so
/// many copies of its argument.
#[doc(hidden)]
#[macro_export]
macro_rules! __maker {
    ($function:expr, [$($owner:ident),+], $load:ident, $copies:literal) => {{
        use $crate::__private::tailrec as __rt;
        let __new = $function;
        let __is_std = __rt::decide!(
            __rt::No$(.or(__rt::spelled(__new, __rt::$owner::new).__answer()))+
        );
        __rt::Maker::new::<$copies>(__is_std, __new, $load)
    }};
}

/// Stands in for the pointer that `value.into()` makes, and holds what that would point to.
pub struct Pointerless<T>(T);

impl<T> From<T> for Pointerless<T> {
    #[inline(always)]
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T> Pointerless<T> {
    /// The type for a value of this type.
    pub fn of(_: Ty<T>) -> Ty<Self> {
        Ty::NEW
    }
}

impl Yes {
    /// `value.into()`, which both closures call. That call is never left out: rustc cannot be asked
    /// whether it is `Into::into`, or a generic method of the value's own.
    ///
    /// The type that it makes may be inferred too late for a verdict, so this asks of each instance.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_cell<T: Into<P>, P>(
        self,
        value: T,
        spares: impl Spares,
        as_written: impl FnOnce(T) -> P,
        unboxed: impl FnOnce(T) -> Pointerless<T>,
    ) -> P {
        macro_rules! pointers {
            ($($(#[$cfg:meta])* $pointer:ty),*) => {$(
                $(#[$cfg])*
                if typeid::of::<P>() == typeid::of::<$pointer>() {
                    let pointer = ManuallyDrop::new(pointer_to::<$pointer>(unboxed(value).0, spares));
                    // SAFETY: the two types differ in lifetimes at most. No impl can differ by those,
                    // so `T: Into<P>` is the library's `From<T>` for this pointer, and they are equal.
                    return unsafe { mem::transmute_copy::<$pointer, P>(&pointer) };
                }
            )*};
        }

        pointers!(Box<T>, Deep<Box<T>>, Rc<T>, #[cfg(target_has_atomic = "ptr")] Arc<T>);
        drop(spares);
        as_written(value)
    }
}

impl No {
    /// Calls the value's own `into`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn into_cell<T, P>(
        self,
        value: T,
        spares: impl Spares,
        as_written: impl FnOnce(T) -> P,
        _again: impl FnOnce(T) -> P,
    ) -> P {
        drop(spares);
        as_written(value)
    }
}

/// The verdict that `.into()` on `$value` is generic in its result, and moves it.
#[doc(hidden)]
#[macro_export]
macro_rules! __is_converted {
    ($value:expr) => {{
        use $crate::__private::tailrec as __rt;
        __rt::decide!({
            let __value = __rt::ty!($value);
            let __converted = __rt::type_of(&__value.any().into());
            __rt::Same(__converted, __rt::Pointerless::of(__value))
                .__answer()
                .and(__rt::IsReference(__value).__answer().negated())
        })
    }};
}
