//! Fields that can give up the child that they would drop last.
//!
//! A node that leaves that child in its own place can be dropped at once, with its destructors in
//! their usual order and no recursion into the child.
//!
//! The macro picks such fields by their spelling, and these traits check that guess.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::mem;
use core::ops::ControlFlow::{self, Break, Continue};
#[cfg(feature = "std")]
use std::sync::{LockResult, Mutex, PoisonError, RwLock};

/// A field's last child: `Break(None)` if something else can reach it, so that it has to stay, and
/// `Continue` if the field is empty.
pub type Last<T> = ControlFlow<Option<T>>;

/// A pointer to a `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard pointer of that name, so dropping cannot take a `{T}` from it",
    label = "give `#[stack_safe]` a cheap value with `leaf = EXPR`"
)]
pub trait Owns<T>: Sized {
    /// The target, unless something else can reach it.
    fn unique(&mut self) -> Option<&mut T>;

    /// The target, if this was its last owner.
    fn into_target(self) -> Option<T>;

    /// Swaps the target for `leaf()`.
    #[inline]
    fn exchange(&mut self, leaf: impl FnOnce() -> T) -> Last<T> {
        Break(self.unique().map(|target| mem::replace(target, leaf())))
    }
}

impl<T> Owns<T> for Box<T> {
    #[inline]
    fn unique(&mut self) -> Option<&mut T> {
        Some(self)
    }

    #[inline]
    fn into_target(self) -> Option<T> {
        Some(*self)
    }
}

/// A target that holds a `T` in place.
pub trait Holds<T> {
    /// The `T`.
    fn get(&mut self) -> &mut T;

    /// The `T`.
    fn into_held(self) -> T;
}

macro_rules! holders {
    ($($(#[$cfg:meta])* $Holder:ty: |$own:ident| $get:expr, $into:expr;)*) => {$(
        $(#[$cfg])*
        impl<T> Holds<T> for $Holder {
            #[inline]
            fn get(&mut self) -> &mut T {
                let $own = self;
                $get
            }

            #[inline]
            fn into_held(self) -> T {
                let $own = self;
                $into
            }
        }
    )*};
}

holders! {
    T: |value| value, value;
    RefCell<T>: |cell| cell.get_mut(), cell.into_inner();
    #[cfg(feature = "std")]
    Mutex<T>: |lock| unpoisoned(lock.get_mut()), unpoisoned(lock.into_inner());
    #[cfg(feature = "std")]
    RwLock<T>: |lock| unpoisoned(lock.get_mut()), unpoisoned(lock.into_inner());
}

#[cfg(feature = "std")]
fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

macro_rules! counted {
    ($Pointer:ident) => {
        impl<T, H: Holds<T>> Owns<T> for $Pointer<H> {
            #[inline]
            fn unique(&mut self) -> Option<&mut T> {
                Self::get_mut(self).map(H::get)
            }

            #[inline]
            fn into_target(self) -> Option<T> {
                Self::into_inner(self).map(H::into_held)
            }
        }
    };
}

counted!(Rc);
#[cfg(target_has_atomic = "ptr")]
counted!(Arc);

/// A field that owns any number of `T`s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard type of that name, so dropping cannot take a `{T}` from it",
    label = "give `#[stack_safe]` a cheap value with `leaf = EXPR`"
)]
pub trait Links<T> {
    /// Removes the last child.
    fn take_last(&mut self) -> Last<T>;
}

impl<T, P: Owns<T>> Links<T> for Option<P> {
    #[inline]
    fn take_last(&mut self) -> Last<T> {
        if self.is_none() {
            return Continue(());
        }
        Break(self.take_if(|child| child.unique().is_some()).and_then(P::into_target))
    }
}

impl<T> Links<T> for Vec<T> {
    #[inline]
    fn take_last(&mut self) -> Last<T> {
        self.pop().map_or(Continue(()), |child| Break(Some(child)))
    }
}

impl<T> Links<T> for Vec<Box<T>> {
    #[inline]
    fn take_last(&mut self) -> Last<T> {
        self.pop().take_last()
    }
}

impl<T, L: Links<T>, const N: usize> Links<T> for [L; N] {
    #[inline]
    fn take_last(&mut self) -> Last<T> {
        self.iter_mut().rev().try_for_each(L::take_last)
    }
}

/// Drops `node` and leaves its last child in its place, for as long as `last` gives one.
#[inline]
pub fn descend<T>(node: &mut T, last: impl Fn(&mut T) -> Last<T>) {
    while let Break(Some(child)) = last(node) {
        drop(mem::replace(node, child));
    }
}
