//! Facts about a type as constants, for generated code that names the type.
//!
//! An inherent item hides the trait's where its bounds hold. A user's trait with an item of the same
//! name could only make the other case ambiguous.

#![expect(missing_docs, reason = "the inherent items are those of `Unproven`")]

use core::marker::PhantomData;
use core::mem::needs_drop;

use crate::stack::private::{Empty, Emptying, Flat, Marked, Vouched, frame_holding};
use crate::verdict::{Inert, No, Yes};

/// Has the items of [`Unproven`], which must be in scope.
pub struct Probe<T: ?Sized>(PhantomData<T>);

/// The answers where no inherent item applies.
pub trait Unproven<T: ?Sized> {
    /// Whether the type implements `Drop`.
    const __HAS_DROP_IMPL: bool = false;
    /// Whether it implements `Eq`.
    const __IS_EQ: bool = false;
    /// Whether dropping it is known to do no more than free memory.
    const __IS_INERT: bool = !needs_drop::<T>();
    /// Whether dropping it is known to run none of the user's code.
    const __IS_QUIET: bool = !needs_drop::<T>();
    /// Whether it is a marked type that leaves nothing to drop in place.
    const __LEAVES_NO_DROP: bool = false;
    /// The stack that moving its parts takes, if that is known and much.
    const __MOVING_BYTES: usize = 0;
    /// Whether it is `Copy`.
    const __IS_COPY: No = No;
    /// Whether it is [`Vouched`] for.
    const __IS_VOUCHED: No = No;
    /// Whether it has an [`Empty`] value.
    const __HAS_EMPTY: No = No;

    /// That value. It is called only if there is one.
    #[must_use]
    fn __empty() -> T
    where
        T: Sized,
    {
        unreachable!()
    }

    /// Moves out what the field holds, if it can be emptied and its turn has come.
    #[inline]
    fn __take(_field: &mut T, emptying: &mut Emptying, is_inert: bool) -> Option<()> {
        emptying.leave(is_inert);
        None
    }
}

impl<T: ?Sized> Unproven<T> for Probe<T> {}

#[expect(drop_bounds)]
impl<T: Drop> Probe<T> {
    pub const __HAS_DROP_IMPL: bool = true;
}

impl<T: Eq + ?Sized> Probe<T> {
    pub const __IS_EQ: bool = true;
}

impl<T: Inert + ?Sized> Probe<T> {
    pub const __IS_INERT: bool = true;
}

impl<T: Flat + ?Sized> Probe<T> {
    pub const __IS_QUIET: bool = T::IS_QUIET;
}

impl<T: Marked + ?Sized> Probe<T> {
    pub const __LEAVES_NO_DROP: bool = T::LEAVES_NO_DROP;
}

impl<T> Probe<T> {
    pub const __MOVING_BYTES: usize = frame_holding::<T>(0);
}

impl<T: Copy> Probe<T> {
    pub const __IS_COPY: Yes = Yes;
}

impl<T: Vouched + ?Sized> Probe<T> {
    pub const __IS_VOUCHED: Yes = Yes;
}

impl<T: Empty> Probe<T> {
    pub const __HAS_EMPTY: Yes = Yes;

    #[inline]
    #[must_use]
    pub fn __empty() -> T {
        T::empty()
    }

    #[inline]
    pub fn __take(field: &mut T, emptying: &mut Emptying, is_inert: bool) -> Option<T> {
        if is_inert { None } else { emptying.take(field) }
    }
}
