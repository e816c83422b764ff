//! Binds a pattern through a borrow of the value, where the plain pattern would have moved nothing.

use crate::verdict::{No, Ty, Yes};

/// From a binding under that borrow to the type `To` that the plain binding has, if `Gate` is `Yes`.
#[diagnostic::on_unimplemented(
    message = "`#[as_written]` cannot bind this `{To}` here, as it can only borrow what is matched",
    label = "this is not `Copy`",
    note = "it takes apart a variable of the same closure, or a temporary, and then with no `ref`; \
            put the value in such a variable first, and write its type if that is inferred later"
)]
pub trait Read<Gate, To> {
    fn read(this: Self) -> To;
}

impl<T> Read<Yes, T> for T {
    #[inline(always)]
    fn read(this: T) -> T {
        this
    }
}

macro_rules! copies {
    ($($ty:ty => |$this:ident| $copy:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Copy> Read<Yes, T> for $ty {
            #[inline(always)]
            fn read($this: Self) -> T {
                $copy
            }
        }
    )*};
}

copies! {
    &T => |this| *this;
    &mut T => |this| *this;
    &&T => |this| **this;
    &&mut T => |this| **this;
    &mut &T => |this| **this;
    &mut &mut T => |this| **this;
}

#[diagnostic::do_not_recommend]
impl<'a, T: ?Sized> Read<Yes, &'a T> for &'a mut T {
    #[inline(always)]
    fn read(this: Self) -> &'a T {
        this
    }
}

impl<From, To> Read<No, To> for From {
    fn read(_: From) -> To {
        No.unreachable()
    }
}

/// The binding, with the type that the plain pattern gives it.
#[inline(always)]
pub fn read<Gate, From: Read<Gate, To>, To>(_gate: Gate, _to: Ty<To>, binding: From) -> To {
    From::read(binding)
}

/// From a binding under that borrow to one with `ref`.
pub trait Share {
    /// Its type.
    type Shared;

    /// Gives up writing through it.
    fn share(this: Self) -> Self::Shared;
}

impl<T: ?Sized> Share for &T {
    type Shared = Self;

    #[inline(always)]
    fn share(this: Self) -> Self {
        this
    }
}

impl<'a, T: ?Sized> Share for &'a mut T {
    type Shared = &'a T;

    #[inline(always)]
    fn share(this: Self) -> &'a T {
        this
    }
}

/// The view of an optional pointer.
impl<T> Share for Option<T> {
    type Shared = Self;

    #[inline(always)]
    fn share(this: Self) -> Self {
        this
    }
}

/// `variable.__pass()` moves the variable, or reborrows it if it is a reference.
pub trait Pass: Sized {
    #[inline(always)]
    #[expect(missing_docs)]
    fn __pass(self) -> Self {
        self
    }
}

impl<T> Pass for T {}

/// A verdict that there is nothing to drop in a `T`.
pub trait Left<T>: Sized {
    /// `T`, unless it holds.
    type Left;

    /// What has to be kept of `value`.
    fn left(self, value: T) -> Self::Left;
}

impl<T> Left<T> for Yes {
    type Left = ();

    #[inline(always)]
    fn left(self, _: T) {}
}

impl<T> Left<T> for No {
    type Left = T;

    #[inline(always)]
    fn left(self, value: T) -> T {
        value
    }
}

/// Tells the loop that `$place` has moved, and gives `$witness` the type of what may still be there.
#[doc(hidden)]
#[macro_export]
macro_rules! __emptied {
    ($place:expr, $witness:ident, $is_empty:expr) => {
        $crate::__never!({
            use $crate::__private::as_written::{Left, Some, type_of};
            $witness = Some(Left::left($is_empty, type_of(&$place).any()));
        });
    };
}
