//! Clones a list from the top down.
//!
//! Each node but the last is made with a link to a *hole*, which the next node is then written to. If a
//! field's `clone` panics, the nodes so far are taken apart from the innermost out, which is the order
//! in which recursion would have dropped their fields.

use alloc::boxed::Box;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;

use super::FieldOf;
use crate::Deep;
use crate::stack::Purpose;
use crate::stack::guard::{guarded_holding, is_large};

/// Makes what a hole holds until it is written.
pub trait Filler<T>: FnOnce() -> MaybeUninit<T> {}

impl<T, F: FnOnce() -> MaybeUninit<T>> Filler<T> for F {}

/// A link whose clone is a new link of the same form, to a clone of its node.
///
/// # Safety
///
/// Each method does what it says, and neither panics nor uses the node. The provided ones are kept
/// only where `Self` is `T`.
pub unsafe trait Hollow<T>: Sized {
    /// Whether it holds the node in place.
    const IS_INLINE: bool = true;

    /// A clone with `filler()` in place of the node, which goes to `next`. A link with no node is cloned.
    ///
    /// # Safety
    ///
    /// If the link is inline, the filler is a valid value. Unless the filler is a node of its own, the
    /// clone is not dropped or followed before its hole is written.
    #[inline]
    unsafe fn hollowed<'a>(&'a self, next: &mut Option<&'a T>, filler: impl Filler<T>) -> Self {
        // SAFETY: `Self` is `T`, and the caller vouches for the value.
        unsafe {
            *next = Some(NonNull::from(self).cast().as_ref());
            mem::transmute_copy(&filler())
        }
    }

    /// The place of the node, which may be written for as long as the link stays where it is.
    ///
    /// # Safety
    ///
    /// `link` holds a value from `hollowed` that has a hole. It is valid for writes if the link is inline.
    #[inline]
    unsafe fn hole(link: NonNull<Self>) -> NonNull<T> {
        link.cast()
    }

    /// What is in the place of the node. The link's cell is freed.
    #[inline]
    fn into_filler(self) -> MaybeUninit<T> {
        // SAFETY: `Self` is `T`, and the original is not dropped.
        unsafe { mem::transmute_copy(&ManuallyDrop::new(self)) }
    }
}

// SAFETY: `MaybeUninit<T>` has the layout of `T`. As in the loop's `Link::from_cell`, the validity of a
// `Box` does not depend on the value behind it.
unsafe impl<T> Hollow<T> for Box<T> {
    const IS_INLINE: bool = false;

    #[inline]
    unsafe fn hollowed<'a>(&'a self, next: &mut Option<&'a T>, filler: impl Filler<T>) -> Self {
        *next = Some(self);
        // SAFETY: the cell has the layout of `T`, and the caller does not use what is in it.
        unsafe { Self::from_raw(Box::into_raw(Box::new(filler())).cast()) }
    }

    #[inline]
    unsafe fn hole(link: NonNull<Self>) -> NonNull<T> {
        // SAFETY: a `Box` of a sized type is documented to be laid out as a pointer. Reading it as one
        // keeps its right to write.
        unsafe { link.cast().read() }
    }

    #[inline]
    fn into_filler(self) -> MaybeUninit<T> {
        // SAFETY: the cell is ours, and has the layout of a `MaybeUninit<T>`.
        *unsafe { Box::from_raw(Self::into_raw(self).cast()) }
    }
}

// SAFETY: `Deep<L>` is a transparent wrapper, and each method is `L`'s.
unsafe impl<T, L: Hollow<T>> Hollow<T> for Deep<L> {
    const IS_INLINE: bool = L::IS_INLINE;

    #[inline]
    unsafe fn hollowed<'a>(&'a self, next: &mut Option<&'a T>, filler: impl Filler<T>) -> Self {
        // SAFETY: the caller's promise, passed on.
        Self::new(unsafe { L::hollowed(self, next, filler) })
    }

    #[inline]
    unsafe fn hole(link: NonNull<Self>) -> NonNull<T> {
        // SAFETY: the caller's promise, passed on for the `L` at the same address.
        unsafe { L::hole(link.cast()) }
    }

    #[inline]
    fn into_filler(self) -> MaybeUninit<T> {
        Self::into_inner(self).into_filler()
    }
}

// SAFETY: one with a hole is a `Some`, and each method is that of the `L` in it.
unsafe impl<T, L: Hollow<T>> Hollow<T> for Option<L> {
    const IS_INLINE: bool = L::IS_INLINE;

    #[inline]
    unsafe fn hollowed<'a>(&'a self, next: &mut Option<&'a T>, filler: impl Filler<T>) -> Self {
        // SAFETY: the caller's promise, passed on.
        self.as_ref().map(|link| unsafe { link.hollowed(next, filler) })
    }

    #[inline]
    unsafe fn hole(mut link: NonNull<Self>) -> NonNull<T> {
        // SAFETY: it is a `Some`, and is borrowed for writing only where the caller allows that.
        unsafe {
            L::hole(if L::IS_INLINE {
                link.as_mut().as_mut().unwrap_unchecked().into()
            } else {
                link.as_ref().as_ref().unwrap_unchecked().into()
            })
        }
    }

    #[inline]
    fn into_filler(self) -> MaybeUninit<T> {
        self.map_or(MaybeUninit::uninit(), L::into_filler)
    }
}

/// The unfinished nodes beneath one that is being taken apart.
pub struct Rest<T> {
    nodes: usize,
    take_apart: fn(T, Self),
}

impl<T> Rest<T> {
    /// # Safety
    ///
    /// If there are any nodes, `first` is the first of them.
    #[cold]
    unsafe fn abandon(self, first: &MaybeUninit<T>) {
        let Some(nodes) = self.nodes.checked_sub(1) else { return };
        guarded_holding::<T, _>(Purpose::Drop, || {
            // SAFETY: it is a node, and the `MaybeUninit` does not drop it again.
            let node = unsafe { first.assume_init_read() };
            (self.take_apart)(node, Self { nodes, ..self });
        });
    }
}

/// Takes the nodes apart if it is dropped.
struct PartialCopy<T> {
    first: NonNull<MaybeUninit<T>>,
    nodes: usize,
    take_apart: fn(T, Rest<T>),
}

impl<T> Drop for PartialCopy<T> {
    #[inline]
    fn drop(&mut self) {
        let rest = Rest { nodes: self.nodes, take_apart: self.take_apart };
        // SAFETY: `copy` counts each node once it is written, and writes the first to `first`.
        unsafe { rest.abandon(self.first.as_ref()) }
    }
}

/// Clones `source`.
///
/// # Safety
///
/// `clone` gives a finished node. Or it gives one whose last field has a hole, and has given its second
/// argument to the [`Hollow::hollowed`] that made it. For such a node, `hole` gives that field's
/// hole, and `take_apart` passes that field to `__abandon` and does not drop it.
#[inline]
pub unsafe fn copy<'a, T>(
    source: &'a T,
    clone: impl Fn(&'a T, &mut Option<&'a T>) -> T,
    hole: impl Fn(&mut T) -> NonNull<T>,
    take_apart: fn(T, Rest<T>),
) -> T {
    // The rest has a frame of its own, which a recursion into the first node's other fields does not pay for.
    let finish = |first: T, mut next: Option<&'a T>| {
        let mut first = MaybeUninit::new(first);
        let mut unfinished = PartialCopy { first: NonNull::from(&mut first), nodes: 0, take_apart };
        let mut place = unfinished.first.cast::<T>();
        while let Some(source) = next.take() {
            unfinished.nodes += 1;
            // SAFETY: the latest node is in `place`, and stays there. Its hole is written once.
            unsafe {
                place = hole(place.as_mut());
                place.write(clone(source, &mut next));
            }
        }
        mem::forget(unfinished);
        // SAFETY: the last node has filled the only hole that was left.
        unsafe { first.assume_init() }
    };
    let start = || {
        let mut next = None;
        let first = clone(source, &mut next);
        if next.is_none() { first } else { finish(first, next) }
    };
    if const { is_large::<T>() } { guarded_holding::<T, _>(Purpose::Call, start) } else { start() }
}

#[expect(missing_docs, clippy::missing_safety_doc, reason = "see `NotHollow`")]
impl<F: Hollow<T>, T> FieldOf<F, T> {
    pub const __IS_HOLLOW: bool = true;

    #[inline]
    pub unsafe fn __hollowed<'a>(
        link: &'a F,
        next: &mut Option<&'a T>,
        filler: impl Filler<T>,
    ) -> F {
        // SAFETY: the caller's promise, passed on.
        unsafe { link.hollowed(next, filler) }
    }

    #[inline]
    pub unsafe fn __hole(link: NonNull<F>) -> NonNull<T> {
        // SAFETY: the caller's promise, passed on.
        unsafe { F::hole(link) }
    }

    pub unsafe fn __abandon(link: F, rest: Rest<T>) {
        // SAFETY: the caller's promise, passed on.
        unsafe { rest.abandon(&link.into_filler()) }
    }
}

/// The answers for any other field, whose functions are never called.
pub trait NotHollow<F, T> {
    /// Whether the field is [`Hollow`].
    const __IS_HOLLOW: bool = false;

    /// # Safety
    ///
    /// As for [`Hollow::hollowed`].
    unsafe fn __hollowed<'a>(_: &'a F, _: &mut Option<&'a T>, _: impl Filler<T>) -> F {
        unreachable!()
    }

    /// # Safety
    ///
    /// As for [`Hollow::hole`].
    unsafe fn __hole(_link: NonNull<F>) -> NonNull<T> {
        unreachable!()
    }

    /// Frees an unfinished link, and takes apart the nodes beneath it.
    ///
    /// # Safety
    ///
    /// `link` is the last field of the node that `rest` was given with.
    unsafe fn __abandon(_link: F, _rest: Rest<T>) {
        unreachable!()
    }
}

impl<F, T> NotHollow<F, T> for FieldOf<F, T> {}
