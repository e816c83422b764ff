//! Facts about a type as constants, for generated code that names the type.
//!
//! An inherent constant hides the trait's where its bounds hold. A user's trait with a constant of
//! the same name could only make the other case ambiguous.

use alloc::boxed::Box;
use alloc::rc::{self, Rc};
use alloc::string::String;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::{self, Arc};
use alloc::vec::Vec;
use core::cell::RefCell;
use core::marker::PhantomData;
use core::mem::needs_drop;

/// Has the constants of [`Unproven`], which must be in scope.
pub struct Probe<T: ?Sized>(PhantomData<T>);

/// The answers where no inherent constant applies.
pub trait Unproven {
    /// Whether the type implements `Drop`.
    const __HAS_DROP_IMPL: bool = false;
    /// Whether dropping it is known to do no more than free memory.
    const __DROPS_QUIETLY: bool;
}

impl<T: ?Sized> Unproven for Probe<T> {
    const __DROPS_QUIETLY: bool = !needs_drop::<T>();
}

#[expect(drop_bounds, missing_docs, reason = "see `Unproven`")]
impl<T: Drop> Probe<T> {
    pub const __HAS_DROP_IMPL: bool = true;
}

#[expect(missing_docs, reason = "see `Unproven`")]
impl<T: Quiet + ?Sized> Probe<T> {
    pub const __DROPS_QUIETLY: bool = true;
}

/// A standard type that drops nothing of the user's.
pub trait Quiet {}

macro_rules! quiet {
    ($([$($generics:tt)*] $ty:ty),* $(,)?) => {$(impl<$($generics)*> Quiet for $ty {})*};
}

quiet! {
    [] bool, [] char, [] f32, [] f64, [] str, [] String,
    [] i8, [] i16, [] i32, [] i64, [] i128, [] isize,
    [] u8, [] u16, [] u32, [] u64, [] u128, [] usize,
    [T: ?Sized] &T, [T: ?Sized] rc::Weak<T>, [T: Quiet + ?Sized] Box<T>, [T: Quiet + ?Sized] Rc<T>,
    [T: Quiet] Option<T>, [T: Quiet] Vec<T>, [T: Quiet] [T], [T: Quiet] RefCell<T>,
    [A: Quiet, B: Quiet] (A, B),
}
#[cfg(target_has_atomic = "ptr")]
quiet! { [T: ?Sized] sync::Weak<T>, [T: Quiet + ?Sized] Arc<T> }
