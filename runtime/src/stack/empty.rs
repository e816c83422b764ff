//! The values that a stack-safe drop leaves behind.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};
use core::marker::PhantomData;
use core::mem;
#[cfg(feature = "std")]
use std::collections::{HashMap, HashSet};
#[cfg(feature = "std")]
use std::sync::{Mutex, OnceLock, RwLock};

use super::Deep;
use crate::{InlineOption, Sentinel};

/// A type with a value that owns nothing and costs nothing to make.
///
/// A `Default` of the user's would not do: making and dropping its value are effects.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the standard type of that name, so dropping has nothing to leave in its place",
    label = "give `#[stack_safe]` a cheap value with `leaf = EXPR`"
)]
pub trait Empty {
    /// That value.
    fn empty() -> Self;
}

/// Goes through a node's fields in order, and takes out of them what can be taken.
pub struct Emptying {
    /// Whether to go on past a destructor that has to stay, and so to overtake it.
    may_overtake: bool,
    has_stopped: bool,
}

impl Emptying {
    /// Whether anything can be taken in order from fields that are inert or not, and can be emptied or not.
    #[must_use]
    pub const fn can_start(fields: &[(bool, bool)]) -> bool {
        let mut rest = fields;
        while let [(true, _), later @ ..] = rest {
            rest = later;
        }
        matches!(rest, [(_, true), ..])
    }

    /// Starts at the first field.
    #[inline]
    #[must_use]
    pub fn new(may_overtake: bool) -> Self {
        Self { may_overtake, has_stopped: false }
    }

    #[inline]
    pub(crate) fn take<T: Empty>(&self, field: &mut T) -> Option<T> {
        (!self.has_stopped).then(|| mem::replace(field, T::empty()))
    }

    #[inline]
    pub(crate) fn leave(&mut self, is_inert: bool) {
        self.has_stopped |= !is_inert && !self.may_overtake;
    }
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
