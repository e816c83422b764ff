//! The user's ways to make a pointer, each with a spare cell in place of a new one.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::mem::{self, ManuallyDrop};

use super::{Cell, Heap, Spares};
use crate::Deep;
use crate::verdict::{No, Ty, Yes};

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
    /// Wraps `function`.
    #[inline]
    pub fn new(verdict: V, function: F) -> Self {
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
        __rt::applied!(__rt::Ty::NEW, __new, __target);
        __rt::load!($load = $copies * [__target]);
        let __is_std = __rt::decide!(
            __rt::No$(.or(__rt::spelled(__new, __rt::$owner::new).__answer()))+
        );
        __rt::Maker::new(__is_std, __new)
    }};
}

/// What `value.into()` can give only if that is `Into::into`.
pub struct IntoProbe<T>(Ty<T>);

impl<T> IntoProbe<T> {
    /// The probe for this value.
    pub fn of(_value: T) -> Self {
        Self(Ty::NEW)
    }
}

impl<T> From<T> for IntoProbe<T> {
    fn from(value: T) -> Self {
        Self::of(value)
    }
}

/// A value that is about to be converted, and the spares for the pointer that it may become.
pub struct Converting<T, S>(T, S);

impl<T, S: Spares> Converting<T, S> {
    /// `Into::into`. The type that it makes may be inferred too late for a verdict, so this asks of
    /// each instance.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn into<P>(self) -> P
    where
        T: Into<P>,
    {
        macro_rules! pointers {
            ($($(#[$cfg:meta])* $pointer:ty),*) => {$(
                $(#[$cfg])*
                if typeid::of::<P>() == typeid::of::<$pointer>() {
                    let pointer = ManuallyDrop::new(pointer_to::<$pointer>(self.0, self.1));
                    // SAFETY: the two types differ in lifetimes at most. No impl can differ by those,
                    // so `T: Into<P>` is the library's `From<T>` for this pointer, and they are equal.
                    return unsafe { mem::transmute_copy::<$pointer, P>(&pointer) };
                }
            )*};
        }

        pointers!(Box<T>, Deep<Box<T>>, Rc<T>, #[cfg(target_has_atomic = "ptr")] Arc<T>);
        drop(self.1);
        self.0.into()
    }
}

impl Yes {
    /// A receiver for `.into()` in place of `value`, whose own is `Into::into`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn converting<T, S: Spares>(self, value: T, spares: S) -> Converting<T, S> {
        Converting(value, spares)
    }
}

impl No {
    /// Gives back `value`, which has an `into` of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn converting<T>(self, value: T, _spares: impl Spares) -> T {
        value
    }
}

/// The verdict that `.into()` on `$value` is `Into::into`, and moves it.
#[doc(hidden)]
#[macro_export]
macro_rules! __is_converted {
    ($value:expr) => {{
        use $crate::__private::tailrec as __rt;
        __rt::decide!({
            let __value = __rt::ty!($value);
            let __converted = __rt::type_of(&__value.any().into());
            let __probe = __value.passed_to(__rt::IntoProbe::of);
            __rt::Same(__converted, __probe)
                .__answer()
                .and(__rt::IsReference(__value).__answer().negated())
        })
    }};
}
