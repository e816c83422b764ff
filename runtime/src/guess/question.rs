//! Questions about a type.
//!
//! Method lookup skips an inherent impl that does not fit, and tries the `Deref` target next. So a
//! question is answered by [`Ty`] if that fits, else by [`Otherwise`], else by [`Last`].

#![expect(missing_docs, reason = "a question is documented where it is first asked")]

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Deref;

use super::{FillsCell, Lent, Moved, NeedsNoDrop, No, Pair, Ty, Yes};
use crate::Deep;
use crate::build::{Arena, Borrowed, Heap};

/// A type whose `Drop` impl is one of ours, and so does nothing but drop its fields.
pub trait GeneratedDrop {}

/// The second to be asked.
pub struct Otherwise<T: ?Sized>(Ty<T>);

/// The last to be asked.
pub struct Last<T: ?Sized>(Ty<T>);

impl<T: ?Sized> Deref for Ty<T> {
    type Target = Otherwise<T>;

    fn deref(&self) -> &Otherwise<T> {
        &Otherwise(Ty::NEW)
    }
}

impl<T: ?Sized> Deref for Otherwise<T> {
    type Target = Last<T>;

    fn deref(&self) -> &Last<T> {
        &Last(Ty::NEW)
    }
}

/// Defines questions whose answer is yes for the listed types, and no for all others.
macro_rules! questions {
    ($($(#[$doc:meta])* $name:ident: $($(#[$cfg:meta])* for[$($generics:tt)*] $ty:ty),+;)*) => {$(
        $($(#[$cfg])* impl<$($generics)*> Ty<$ty> {
            pub fn $name(&self) -> Yes {
                Yes
            }
        })+

        impl<T: ?Sized> Otherwise<T> {
            $(#[$doc])*
            pub fn $name(&self) -> No {
                No
            }
        }
    )*};
}

questions! {
    /// Are the two types one, lifetimes aside?
    same: for[T: ?Sized] Pair<T, T>;
    is_yes: for[] Yes;
    is_reference: for[T: ?Sized] &T, for[T: ?Sized] &mut T;
    is_mut_reference: for[T: ?Sized] &mut T;
    is_option: for[T] Option<T>;
    is_result: for[T, E] Result<T, E>;
    is_box: for[T: ?Sized] Box<T>;
    is_deep_box: for[T] Deep<Box<T>>;
    /// Is this one of std's types whose `into_*` methods all take `self`?
    is_buffer: for[] String, for[T] Vec<T>, for[T: ?Sized] Box<T>;
    is_copy: for[T: Copy] T;
    is_iterator: for[T: Iterator] T;
    is_iterable: for[T: IntoIterator] T;
    /// Has the type a `Drop` impl of its own, whatever its fields have?
    has_drop_impl: #[expect(drop_bounds)] for[T: Drop + ?Sized] T;
    has_generated_drop: for[T: GeneratedDrop] T;
    /// Might a field access on this type run code?
    has_deref_impl: for[T: Deref + ?Sized] T;
    is_heap_link: for[P: Heap] P;
    /// Is the first type a heap pointer to the second?
    links: for[T, P: Heap<Target = T>] Pair<P, T>;
    /// Is the first type a reference to the second?
    refers: for['a, T, P: Borrowed<'a, Target = T>] Pair<P, T>;
    is_arena: for[A: Arena + ?Sized] &A;
    /// Does a method call on the first type, borrowed, reach a receiver of the second?
    lends: for[Own, L: Lent<Own>] Pair<L, Own>;
    /// Does a method call on the first type, moved, reach a receiver of the second?
    gives: for[Own, M: Moved<Own>] Pair<M, Own>;
}

/// Defines questions that give the type `$part` of the listed types, and any other type itself.
macro_rules! parts {
    ($($(#[$doc:meta])* $name:ident: $($(#[$cfg:meta])* for[$($generics:tt)*] $ty:ty => $part:ty),+;)*) => {$(
        $($(#[$cfg])* impl<$($generics)*> Ty<$ty> {
            pub fn $name(&self) -> Ty<$part> {
                Ty::NEW
            }
        })+

        impl<T: ?Sized> Otherwise<T> {
            $(#[$doc])*
            pub fn $name(&self) -> Ty<T> {
                Ty::NEW
            }
        }
    )*};
}

parts! {
    /// The target of a pointer that is known to run no code when it is followed.
    pointee: for[T: ?Sized] &T => T, for[T: ?Sized] &mut T => T, for[T: ?Sized] Box<T> => T,
        for[T: ?Sized] Rc<T> => T, for[P] Deep<P> => P,
        #[cfg(target_has_atomic = "ptr")] for[T: ?Sized] alloc::sync::Arc<T> => T;
    /// The next type that method lookup tries.
    deref_target: for[P: Deref + ?Sized] P => P::Target;
    unboxed: for[T: ?Sized] Box<T> => T;
    /// The type that `?` gives.
    success: for[T] Option<T> => T, for[T, E] Result<T, E> => T;
    /// The type that `?` returns early with.
    failure: for[T] Option<T> => (), for[T, E] Result<T, E> => E;
    /// What a value can own once it has failed to match `Err(_)`.
    unless_error: for[T, E] Result<T, E> => T;
    /// The type of the cell that a link leads to.
    target: for[P: Heap] P => P::Target;
}

impl<P: Heap<Target: Clone>> Ty<P> {
    pub fn cloneable_target(&self) -> Ty<P::Target> {
        Ty::NEW
    }
}

impl<T: ?Sized> Otherwise<T> {
    /// The type that `unwrap_or_clone` gives, or a type that it could give.
    pub fn cloneable_target(&self) -> Ty<()> {
        Ty::NEW
    }
}

impl<T: ?Sized> Ty<T> {
    /// Does dropping the type do nothing?
    pub fn needs_no_drop(&self) -> NeedsNoDrop<T> {
        NeedsNoDrop::default()
    }
}

impl<T> Ty<T> {
    /// Has the type values, and do they take up memory?
    pub fn fills_cell(&self) -> FillsCell<T> {
        FillsCell::default()
    }
}
