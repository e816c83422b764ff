//! The types of std whose destructors only free memory.

use alloc::borrow::{Cow, ToOwned};
use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::ffi::CString;
use alloc::string::String;
use alloc::vec::{self, Vec};

use super::ty::Shielded;

/// Dropping it runs none of the user's code, and changes no count of owners.
pub trait Inert {}

macro_rules! inert {
    ($([$($generics:tt)*] $($ty:ty),+;)*) => {$(inert!(@each [$($generics)*] $($ty),+);)*};
    (@each $generics:tt $($ty:ty),+) => {$(inert!(@one $generics $ty);)+};
    (@one [$($generics:tt)*] $ty:ty) => { impl<$($generics)*> Inert for $ty {} };
}

inert! {
    [] (), bool, char, f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize;
    [] str, String, CString;
    [T: ?Sized] &T, &mut T;
    [T: Inert + ?Sized] Box<T>;
    [T: ToOwned<Owned: Inert> + ?Sized] Cow<'_, T>;
    [T: Inert] [T], (T,), Option<T>, Vec<T>, vec::IntoIter<T>, VecDeque<T>, LinkedList<T>;
    [T: Inert] BinaryHeap<T>, BTreeSet<T>, Shielded<T>;
    [T: Inert, const N: usize] [T; N];
    [A: Inert, B: Inert] (A, B), Result<A, B>, BTreeMap<A, B>;
    [A: Inert, B: Inert, C: Inert] (A, B, C);
    [A: Inert, B: Inert, C: Inert, D: Inert] (A, B, C, D);
}

#[cfg(feature = "std")]
inert! {
    [] std::ffi::OsString, std::path::PathBuf;
    [T: Inert] std::collections::HashSet<T>;
    [K: Inert, V: Inert] std::collections::HashMap<K, V>;
}
