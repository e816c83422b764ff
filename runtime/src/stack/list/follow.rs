//! Links that std's comparisons, hash and `Debug` see through.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::hash::{Hash, Hasher};
use core::{mem, ptr};

use super::FieldOf;
use crate::Deep;

/// A link that compares, hashes and prints as its node does, in as many `Some`s as it says.
///
/// # Safety
///
/// Unless `Self` holds the node in place, the node lies outside `Self`, and is kept for as long as the
/// value that `self` is or is a bitwise copy of.
pub unsafe trait Leads<T: ?Sized> {
    /// `None` at the end of the list.
    fn next(&self) -> Option<Next<'_, T>>;
}

/// The node that a link leads to, and what lies on the way.
pub struct Next<'a, T: ?Sized> {
    pub(super) node: &'a T,
    pub(super) somes: u8,
    is_counted: bool,
}

macro_rules! pointers {
    ($($(#[$cfg:meta])* $Pointer:ty, [$($bound:tt)*], $is_counted:literal;)*) => {$(
        $(#[$cfg])*
        // SAFETY: it keeps its target, which is `L`'s to vouch for. Only a `Deep` holds that in place.
        unsafe impl<T: ?Sized, L: Leads<T> $($bound)*> Leads<T> for $Pointer {
            #[inline]
            fn next(&self) -> Option<Next<'_, T>> {
                let next = L::next(self)?;
                Some(Next { is_counted: $is_counted || next.is_counted, ..next })
            }
        }
    )*};
}

pointers! {
    Deep<L>, [], false;
    &L, [+ ?Sized], false;
    Box<L>, [+ ?Sized], false;
    Rc<L>, [+ ?Sized], true;
    #[cfg(target_has_atomic = "ptr")] Arc<L>, [+ ?Sized], true;
}

// SAFETY: it holds an `L` in place.
unsafe impl<T: ?Sized, L: Leads<T>> Leads<T> for Option<L> {
    #[inline]
    fn next(&self) -> Option<Next<'_, T>> {
        let next = L::next(self.as_ref()?)?;
        Some(Next { somes: next.somes + 1, ..next })
    }
}

impl<'a, T: ?Sized> Next<'a, T> {
    /// The node itself.
    #[inline]
    pub fn at(node: &'a T) -> Self {
        Self { node, somes: 0, is_counted: false }
    }
}

/// How to get from a link to its node. It is `FieldOf::__next`.
///
/// The functions that take one move `node` on and say whether they did. That leaves no temporary in the
/// frame of an unoptimised derive, which has one set for each variant.
pub trait Way<'a, F: ?Sized + 'a, T: ?Sized + 'a>: Fn(&'a F) -> Option<Next<'a, T>> {}

impl<'a, F: ?Sized + 'a, T: ?Sized + 'a, W: Fn(&'a F) -> Option<Next<'a, T>>> Way<'a, F, T> for W {}

/// Goes on to the nodes that decide how two links compare.
///
/// For `==`, std does not look into a cell that two counted pointers share, if its target is `Eq`. Only
/// std knows whether it is, so such links stop here if they `may_be_skipped`.
#[inline]
pub fn follow_both<'a, F: ?Sized, T: ?Sized>(
    way: impl Way<'a, F, T>,
    ours: &'a F,
    theirs: &'a F,
    may_be_skipped: bool,
    node: &mut &'a T,
    other: &mut &'a T,
) -> bool {
    let (Some(ours), Some(theirs)) = (way(ours), way(theirs)) else { return false };
    if may_be_skipped && ours.is_counted && ptr::addr_eq(ours.node, theirs.node) {
        return false;
    }
    (*node, *other) = (ours.node, theirs.node);
    true
}

/// Goes on to the node that a link leads to, and hashes what comes before it.
#[inline]
pub fn follow_hashing<'a, F: ?Sized, T: ?Sized>(
    way: impl Way<'a, F, T>,
    link: &'a F,
    state: &mut impl Hasher,
    node: &mut &'a T,
) -> bool {
    let Some(next) = way(link) else { return false };
    for _ in 0..next.somes {
        mem::discriminant(&Some(())).hash(state);
    }
    *node = next.node;
    true
}

/// Lets what a union's link leads to be borrowed for as long as the union is.
///
/// # Safety
///
/// `link` is a field of `union`, or a bitwise copy of one, and does not hold its node in place. The
/// result is only followed, at once.
#[inline]
pub unsafe fn outlasting<'a, F, T>(link: &F, _union: &'a T) -> &'a F {
    // SAFETY: the link is there while it is followed. By `Leads` its node is kept as long as the field
    // is, and that is borrowed for `'a`.
    unsafe { &*ptr::from_ref(link) }
}

impl<F: Leads<T> + ?Sized, T: ?Sized> FieldOf<F, T> {
    /// See [`Leads::next`].
    #[inline]
    pub fn __next(field: &F) -> Option<Next<'_, T>> {
        field.next()
    }
}

/// The answer for any other field.
pub trait LeadsNowhere<F: ?Sized, T: ?Sized> {
    /// Nothing.
    #[inline]
    fn __next(_field: &F) -> Option<Next<'_, T>> {
        None
    }
}

impl<F: ?Sized, T: ?Sized> LeadsNowhere<F, T> for FieldOf<F, T> {}
