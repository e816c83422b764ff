//! Questions about types. Generated code asks one as `IsBox(ty).__answer()`.
//!
//! Method lookup skips an inherent impl that does not fit, and then finds [`Otherwise`]. A trait of
//! the user's with that method's name would be ambiguous with it, and so cannot forge an answer.

#![expect(missing_docs, reason = "most questions say it all in their names")]

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::rc::Rc;
use alloc::string::String;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use alloc::vec::{self, Vec};
use core::cell::{Cell, RefCell};
use core::ops::Deref;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};

use super::Ty;
use super::inert::Inert;
use crate::Deep;

/// The answer to a question that none of its own impls fits.
pub trait Otherwise: Sized {
    type Answer: Default;

    fn __answer(self) -> Self::Answer {
        Self::Answer::default()
    }
}

/// A type whose `Drop` impl is one of ours, and so does nothing but drop its fields.
pub trait GeneratedDrop {}

/// Defines questions about the types `T`, with an answer for some, and one for all others.
macro_rules! questions {
    ($(
        $(#[$doc:meta])* $name:ident<$($T:ident),+> else $otherwise:ty {
            $($(#[$cfg:meta])* for[$($generics:tt)*] $($ty:ty),+ => $answer:ty;)+
        }
    )*) => {$(
        $(#[$doc])*
        pub struct $name<$($T: ?Sized),+>($(pub $crate::verdict::Ty<$T>),+);

        $($(#[$cfg])* impl<$($generics)*> $name<$($ty),+> {
            #[doc(hidden)]
            pub fn __answer(self) -> $answer {
                Default::default()
            }
        })+

        impl<$($T: ?Sized),+> $crate::verdict::Otherwise for $name<$($T),+> {
            type Answer = $otherwise;
        }
    )*};
}

/// Defines questions whose answer is yes for the listed types, and no for all others.
macro_rules! yes_or_no {
    ($(
        $(#[$doc:meta])* $name:ident<$($T:ident),+> {
            $($(#[$cfg:meta])* for[$($generics:tt)*] $($ty:ty),+;)+
        }
    )*) => {
        $crate::verdict::question::questions! {$(
            $(#[$doc])* $name<$($T),+> else $crate::verdict::No {
                $($(#[$cfg])* for[$($generics)*] $($ty),+ => $crate::verdict::Yes;)+
            }
        )*}
    };
}

pub(crate) use {questions, yes_or_no};

yes_or_no! {
    /// Are the two types one, lifetimes aside? If they can be made so, they are.
    Same<A, B> { for[T: ?Sized] T, T; }
    IsReference<T> { for[T: ?Sized] &T; for[T: ?Sized] &mut T; }
    IsMutReference<T> { for[T: ?Sized] &mut T; }
    IsOption<T> { for[T] Option<T>; }
    /// Has it a value that is free to make and to drop?
    IsRefillable<T> {
        for[] String;
        for[T] Option<T>;
        for[T] Vec<T>;
        for[T] VecDeque<T>;
        for[T] BTreeSet<T>;
        for[K, V] BTreeMap<K, V>;
        #[cfg(feature = "std")] for[T] HashSet<T>;
        #[cfg(feature = "std")] for[K, V] HashMap<K, V>;
    }
    IsResult<T> { for[T, E] Result<T, E>; }
    IsBox<T> { for[T: ?Sized] Box<T>; }
    IsDeepBox<T> { for[T] Deep<Box<T>>; }
    IsCopy<T> { for[T: Copy] T; }
    IsIterator<T> { for[T: Iterator] T; }
    IsIterable<T> { for[T: IntoIterator] T; }
    /// Is dropping it sure to do no more than free memory?
    IsInert<T> { for[T: Inert + ?Sized] T; }
    /// Has the type a `Drop` impl of its own, whatever its fields have?
    HasDropImpl<T> { #[expect(drop_bounds)] for[T: Drop + ?Sized] T; }
    HasGeneratedDrop<T> { for[T: GeneratedDrop] T; }
    /// Might a field access on this type run code?
    HasDerefImpl<T> { for[T: Deref + ?Sized] T; }
    /// Is it one of std's containers, whose methods are known by their names?
    IsContainer<T> {
        for[] String;
        for[T] Option<T>;
        for[T, E] Result<T, E>;
        for[T] Vec<T>;
        for[T] VecDeque<T>;
        for[T] BinaryHeap<T>;
        for[T] BTreeSet<T>;
        for[K, V] BTreeMap<K, V>;
        for[T, const N: usize] [T; N];
        for[T] Cell<T>;
        for[T] RefCell<T>;
        #[cfg(feature = "std")] for[T, S] HashSet<T, S>;
        #[cfg(feature = "std")] for[K, V, S] HashMap<K, V, S>;
    }
    /// Is it a pointer that no method of its target can move anything out of?
    IsCounted<T> {
        for[T: ?Sized] Rc<T>;
        #[cfg(target_has_atomic = "ptr")] for[T: ?Sized] Arc<T>;
    }
}

questions! {
    /// The target of a pointer that is known to run no code when it is followed.
    Pointee<T> else Ty<T> {
        for[T: ?Sized] &T => Ty<T>;
        for[T: ?Sized] &mut T => Ty<T>;
        for[T: ?Sized] Box<T> => Ty<T>;
        for[T: ?Sized] Rc<T> => Ty<T>;
        for[P] Deep<P> => Ty<P>;
        #[cfg(target_has_atomic = "ptr")] for[T: ?Sized] Arc<T> => Ty<T>;
    }
    /// The next type that method lookup tries.
    DerefTarget<T> else Ty<T> { for[P: Deref + ?Sized] P => Ty<P::Target>; }
    Unboxed<T> else Ty<T> { for[T: ?Sized] Box<T> => Ty<T>; }
    /// The type that `?` gives.
    Success<T> else Ty<T> { for[T] Option<T> => Ty<T>; for[T, E] Result<T, E> => Ty<T>; }
    /// The type that `?` returns early with.
    Failure<T> else Ty<T> { for[T] Option<T> => Ty<()>; for[T, E] Result<T, E> => Ty<E>; }
    /// All that a collection drops, besides its memory.
    Elements<T> else Ty<T> {
        for[T] Option<T> => Ty<T>;
        for[T: ?Sized] Box<T> => Ty<T>;
        for[T] Vec<T> => Ty<T>;
        for[T] vec::IntoIter<T> => Ty<T>;
        for[T] VecDeque<T> => Ty<T>;
        for[T] LinkedList<T> => Ty<T>;
        for[T] BinaryHeap<T> => Ty<T>;
        for[T] BTreeSet<T> => Ty<T>;
        for[K, V] BTreeMap<K, V> => Ty<(K, V)>;
        #[cfg(feature = "std")] for[T] HashSet<T> => Ty<T>;
        #[cfg(feature = "std")] for[K, V] HashMap<K, V> => Ty<(K, V)>;
    }
}

/// The verdict that nobody can tell when a value of the type is dropped.
#[doc(hidden)]
#[macro_export]
macro_rules! __is_harmless {
    ($ty:expr) => {{
        let __ty = $ty;
        let __inner = $crate::__private::tailrec::Elements(__ty).__answer();
        let __inner = $crate::__private::tailrec::Elements(__inner).__answer();
        let __is_inert = $crate::__private::tailrec::IsInert(__ty).__answer();
        __is_inert.or($crate::__private::tailrec::needs_no_drop(__inner))
    }};
}

/// The verdict that dropping a value of the type does no more than drop its fields.
#[doc(hidden)]
#[macro_export]
macro_rules! __drops_only_fields {
    ($ty:expr) => {{
        let __has_impl = $crate::__private::tailrec::HasDropImpl($ty).__answer();
        __has_impl.negated().or($crate::__private::tailrec::HasGeneratedDrop($ty).__answer())
    }};
}
