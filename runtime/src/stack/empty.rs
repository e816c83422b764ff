//! The values that a stack-safe drop leaves behind.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};
#[cfg(feature = "std")]
use std::sync::{Mutex, OnceLock, RwLock};

use super::Deep;
use crate::{InlineOption, Sentinel};

/// A type with a value that owns nothing and costs nothing to make.
///
/// The macro picks such fields by their spelling, and this trait checks that guess.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard type of that name, so dropping has nothing to leave in its place",
    label = "give `#[stack_safe]` a cheap value with `leaf = EXPR`"
)]
pub trait Empty {
    /// That value.
    fn empty() -> Self;
}

/// Moves the value out of `field`.
#[inline]
pub fn take<T: Empty>(field: &mut T) -> T {
    core::mem::replace(field, T::empty())
}

macro_rules! empty {
    ($value:expr => $([$($generics:tt)*] $Type:ty),* $(,)?) => {$(
        impl<$($generics)*> Empty for $Type {
            #[inline]
            fn empty() -> Self {
                $value
            }
        }
    )*};
}

empty! { PhantomData => [T: ?Sized] PhantomData<T> }
empty! { Self::NONE => [T: Sentinel] InlineOption<T> }
empty! { Self::default() =>
    [] bool, [] char, [] f32, [] f64, [] (),
    [] i8, [] i16, [] i32, [] i64, [] i128, [] isize,
    [] u8, [] u16, [] u32, [] u64, [] u128, [] usize,
    [] String, [] &str, [] Box<str>, [T] &[T], [T] Box<[T]>,
    [T] Option<T>, [T] OnceCell<T>, [T] alloc::rc::Weak<T>,
    [T] Vec<T>, [T] VecDeque<T>, [T] LinkedList<T>, [T: Ord] BinaryHeap<T>,
    [K, V] BTreeMap<K, V>, [T] BTreeSet<T>,
}
empty! { Self::new(T::empty()) => [T: Empty] Cell<T>, [T: Empty] RefCell<T>, [T: Empty] Deep<T> }
empty! { Self::Owned(T::Owned::empty()) => [T: ToOwned<Owned: Empty> + ?Sized] Cow<'_, T> }
empty! { core::array::from_fn(|_| T::empty()) => [T: Empty, const N: usize] [T; N] }
empty! { (A::empty(), B::empty()) => [A: Empty, B: Empty] (A, B) }
empty! { (A::empty(), B::empty(), C::empty()) => [A: Empty, B: Empty, C: Empty] (A, B, C) }

#[cfg(target_has_atomic = "ptr")]
empty! { Self::new() => [T] alloc::sync::Weak<T> }

#[cfg(feature = "std")]
empty! { Self::default() =>
    [K, V, S: Default] HashMap<K, V, S>, [T, S: Default] HashSet<T, S>, [T] OnceLock<T>,
}
#[cfg(feature = "std")]
empty! { Self::new(T::empty()) => [T: Empty] Mutex<T>, [T: Empty] RwLock<T> }
