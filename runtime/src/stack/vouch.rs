//! The fields whose drop cannot recurse with no guard on the way.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::ffi::CString;
use alloc::rc::{self, Rc};
use alloc::string::String;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::{self, Arc};
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};
use core::ffi::CStr;
use core::marker::PhantomData;
#[cfg(feature = "std")]
use std::{
    collections::{HashMap, HashSet},
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock, RwLock},
};

use super::Deep;
use crate::verdict::{No, Yes};
use crate::{InlineOption, Sentinel};

/// A standard type that reaches the user's values only through a [`Deep`], if at all.
pub trait Flat {
    /// Whether it reaches none.
    const IS_QUIET: bool;
}

/// A [`Flat`] type or a marked one, held by value.
///
/// A pointer to a marked type is not one, or a link would vouch for itself.
pub trait Vouched {
    /// Never called. A marked type has rustc check its fields here, where its parameters are vouched for.
    fn check_fields() {}
}

/// A marked type or a union, whatever its parameters are.
pub trait Marked {
    /// Whether those that its drop leaves in place need no drop. No bound can ask that.
    const LEAVES_NO_DROP: bool;
}

macro_rules! leaves {
    ($is_quiet:literal: $([$($generics:tt)*] $ty:ty),* $(,)?) => {$(
        impl<$($generics)*> Flat for $ty {
            const IS_QUIET: bool = $is_quiet;
        }

        impl<$($generics)*> Vouched for $ty {}
    )*};
}

/// Types that hold `$T`s, and are vouched for if those are `$Needed`.
macro_rules! holders {
    ($Needed:ident: $([$($T:ident $(+ ?$Sized:ident)?),+ $(; $($rest:tt)*)?] $ty:ty),* $(,)?) => {$(
        impl<$($T: Flat $(+ ?$Sized)?,)+ $($($rest)*)?> Flat for $ty {
            const IS_QUIET: bool = $($T::IS_QUIET)&&+;
        }

        impl<$($T: $Needed $(+ ?$Sized)?,)+ $($($rest)*)?> Vouched for $ty {}
    )*};
}

leaves! { false: [P] Deep<P> }
leaves! { true:
    [] (), [] bool, [] char, [] f32, [] f64, [] str, [] String, [] CStr, [] CString,
    [] i8, [] i16, [] i32, [] i64, [] i128, [] isize,
    [] u8, [] u16, [] u32, [] u64, [] u128, [] usize,
    [T: ?Sized] &T, [T: ?Sized] &mut T, [T: ?Sized] *const T, [T: ?Sized] *mut T,
    [T: ?Sized] PhantomData<T>, [T: ?Sized] rc::Weak<T>,
    [T: ToOwned<Owned: crate::verdict::Inert> + ?Sized] Cow<'_, T>,
}
holders! { Vouched:
    [T] Option<T>, [T; const N: usize] [T; N], [T] [T], [T, E] Result<T, E>,
    [T + ?Sized] Cell<T>, [T + ?Sized] RefCell<T>, [T] OnceCell<T>,
    [A] (A,), [A, B] (A, B), [A, B, C] (A, B, C), [A, B, C, D] (A, B, C, D),
    [A, B, C, D, E] (A, B, C, D, E), [A, B, C, D, E, F] (A, B, C, D, E, F),
}
holders! { Flat:
    [T + ?Sized] Box<T>, [T + ?Sized] Rc<T>, [T] Vec<T>, [T] VecDeque<T>, [T] LinkedList<T>,
    [T] BinaryHeap<T>, [T] BTreeSet<T>, [K, V] BTreeMap<K, V>,
}

#[cfg(target_has_atomic = "ptr")]
leaves! { true: [T: ?Sized] sync::Weak<T> }
#[cfg(target_has_atomic = "ptr")]
holders! { Flat: [T + ?Sized] Arc<T> }

#[cfg(feature = "std")]
leaves! { true: [] OsStr, [] OsString, [] Path, [] PathBuf }
#[cfg(feature = "std")]
holders! { Vouched: [T + ?Sized] Mutex<T>, [T + ?Sized] RwLock<T>, [T] OnceLock<T> }
#[cfg(feature = "std")]
holders! { Flat: [T] HashSet<T>, [K, V] HashMap<K, V> }

impl<T: Sentinel + Vouched> Vouched for InlineOption<T> {}

/// A verdict that is known before the generic parameters are, so that a lint can depend on it.
pub trait Decided {
    /// `A` for yes, and `B` for no.
    type Pick<A, B>;
}

impl Decided for Yes {
    type Pick<A, B> = A;
}

impl Decided for No {
    type Pick<A, B> = B;
}

/// For code that is never run.
pub fn pick<V: Decided, A, B>(_verdict: V) -> V::Pick<A, B> {
    unreachable!()
}

/// Has the verdict that `HOLDS` is.
pub struct Whether<const HOLDS: bool>;

impl Whether<true> {
    /// Yes.
    pub const VERDICT: Yes = Yes;
}

impl Whether<false> {
    /// No.
    pub const VERDICT: No = No;
}

/// The verdict that, in one of the lists, all verdicts hold.
#[doc(hidden)]
#[macro_export]
macro_rules! __any_of {
    ($([$($verdict:expr),*])*) => {
        $crate::__private::No$(.or($crate::__private::Yes$(.and($verdict))*))*
    };
}
