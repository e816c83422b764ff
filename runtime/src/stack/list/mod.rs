//! Follows the last link of a node in a loop, for the derives and the drop of marked types and unions.
//!
//! A *link* is a field that leads to a node of its owner's type. Generated code asks [`FieldOf`] about
//! each field that might be one. An inherent item answers if it is, however its type is spelt, and
//! hides the item of a trait in [`no_link`], which answers if it is not.
//!
//! | To | The link must be | See |
//! |---|---|---|
//! | Compare, hash or print | [`Leads`] | `follow.rs`, `print.rs` |
//! | Clone | [`Hollow`] | `copy.rs` |
//! | Drop | [`Holds`] | `holds.rs`, `descend.rs` |

// Only generated code calls these.
#![allow(clippy::must_use_candidate, clippy::return_self_not_must_use)]

mod copy;
mod descend;
mod follow;
mod holds;
mod print;

use core::marker::PhantomData;

pub use copy::{Hollow, copy};
pub use descend::{Heir, Slot, StackLeft, consume};
pub use follow::{Leads, Next, follow_both, follow_hashing, outlasting};
pub use holds::{Holds, Last};
pub use print::Closers;

pub use crate::{__node as node, __use_no_link as use_no_link};

/// A field of type `F` in a node of type `T`.
pub struct FieldOf<F: ?Sized, T: ?Sized>(PhantomData<F>, PhantomData<T>);

/// What has to be in scope for [`FieldOf`] and `Probe` to answer for every type.
pub mod no_link {
    pub use super::copy::NotHollow as _;
    pub use super::descend::{HoldsNothing as _, Unsized as _};
    pub use super::follow::LeadsNowhere as _;
    pub use crate::probe::Unproven as _;
}

/// Imports that. No lint sees into this crate's macros, so the user's crate may forbid unused imports.
#[doc(hidden)]
#[macro_export]
macro_rules! __use_no_link {
    () => {
        use $crate::__private::list::no_link::*;
    };
}

/// Makes a node a link to itself. Every other link wraps one.
///
/// The bound on `Sized` has a binder, so that rustc lets it be false.
#[doc(hidden)]
#[macro_export]
macro_rules! __node {
    ([$($parameters:tt)*] $Node:ty, [$($bounds:tt)*], |$node:ident| $may_go_on:expr) => {
        // SAFETY: it is the node, with nothing around it.
        #[doc(hidden)]
        unsafe impl $($parameters)* $crate::__private::list::Leads<Self> for $Node where $($bounds)* {
            #[inline]
            fn next(&self) -> $crate::__private::core::option::Option<$crate::__private::list::Next<'_, Self>> {
                $crate::__private::Some($crate::__private::list::Next::at(self))
            }
        }

        // SAFETY: the node is its own child, and giving it up runs no code.
        #[doc(hidden)]
        unsafe impl $($parameters)* $crate::__private::list::Holds<Self> for $Node
        where
            for<'__any> Self: $crate::__private::core::marker::Sized, $($bounds)*
        {
            #[inline]
            fn take_last(&mut self, __heir: &mut $crate::__private::list::Heir<Self>) -> $crate::__private::list::Last {
                let $node = &*self;
                $crate::__private::list::Heir::judge(__heir, $may_go_on)
            }

            #[inline]
            fn into_child(self) -> Self {
                self
            }
        }

        // SAFETY: the provided methods are those of a link that is its target.
        #[doc(hidden)]
        unsafe impl $($parameters)* $crate::__private::list::Hollow<Self> for $Node
        where
            for<'__any> Self: $crate::__private::core::marker::Sized, $($bounds)*
        {
        }
    };
}
