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
            #[inline(always)]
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
    #[inline(always)]
    fn next(&self) -> Option<Next<'_, T>> {
        let next = L::next(self.as_ref()?)?;
        Some(Next { somes: next.somes + 1, ..next })
    }
}

impl<'a, T: ?Sized> Next<'a, T> {
    /// The node itself.
    #[inline(always)]
    pub fn at(node: &'a T) -> Self {
        Self { node, somes: 0, is_counted: false }
    }

    /// The same, for as long as the union whose field was lent.
    ///
    /// # Safety
    ///
    /// The link is a field of `union`, or a bitwise copy of one, and does not hold its node in place.
    #[inline(always)]
    pub unsafe fn beyond(next: Option<Next<'_, T>>, _union: &'a T) -> Option<Self> {
        let Next { node, somes, is_counted } = next?;
        // SAFETY: by `Leads` the node is kept as long as the field is, and that is borrowed for `'a`.
        Some(Self { node: unsafe { &*ptr::from_ref(node) }, somes, is_counted })
    }

    /// The node, if there is one.
    #[inline(always)]
    pub fn node(next: Option<Self>) -> Option<&'a T> {
        Some(next?.node)
    }

    /// The nodes that decide the order of two links.
    #[inline(always)]
    pub fn ordered(ours: Option<Self>, theirs: Option<Self>) -> Option<(&'a T, &'a T)> {
        Some((ours?.node, theirs?.node))
    }

    /// The nodes that decide whether two links are equal.
    ///
    /// std does not look into a cell that two counted pointers share, if its target is `Eq`. Where it
    /// may be, only std knows.
    #[inline(always)]
    pub fn equated(
        ours: Option<Self>,
        theirs: Option<Self>,
        may_be_eq: bool,
    ) -> Option<(&'a T, &'a T)> {
        let (ours, theirs) = (ours?, theirs?);
        if may_be_eq && ours.is_counted && ptr::addr_eq(ours.node, theirs.node) {
            return None;
        }
        Some((ours.node, theirs.node))
    }

    /// Hashes what comes before the node.
    #[inline(always)]
    pub fn hashed(next: Option<Self>, state: &mut impl Hasher) -> Option<&'a T> {
        let next = next?;
        for _ in 0..next.somes {
            mem::discriminant(&Some(())).hash(state);
        }
        Some(next.node)
    }
}

impl<F: Leads<T> + ?Sized, T: ?Sized> FieldOf<F, T> {
    /// See [`Leads::next`].
    #[inline(always)]
    pub fn __next(field: &F) -> Option<Next<'_, T>> {
        field.next()
    }
}

/// The answer for any other field.
pub trait LeadsNowhere<F: ?Sized, T: ?Sized> {
    /// Nothing.
    #[inline(always)]
    fn __next(_field: &F) -> Option<Next<'_, T>> {
        None
    }
}

impl<F: ?Sized, T: ?Sized> LeadsNowhere<F, T> for FieldOf<F, T> {}
