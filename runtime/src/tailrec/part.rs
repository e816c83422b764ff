//! Drops what an abandoned level holds, in the order that the original function would have.
//!
//! There the finished fields were operands and variables, which are dropped youngest first. The
//! macro numbers them by age: each *part* has a *rank*, and the oldest has rank 0.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::kept::{Kept, Position};
use crate::cell::{Cell, Link};
use crate::verdict::{No, Ty, Yes};

/// One thing that the original would drop.
pub trait Part {
    /// Runs `younger` and then, even if that unwinds, drops the part.
    ///
    /// # Safety
    ///
    /// It is called once, before any part of the level has been dropped.
    unsafe fn drop_after(&self, younger: &mut dyn FnMut());
}

/// The parts of a level. They are held as bits, so that none is moved until it is dropped.
pub trait Parts {
    /// One more than the highest rank.
    fn end(&self) -> usize {
        0
    }

    /// The part of this rank.
    fn find(&self, _rank: usize) -> Option<&dyn Part> {
        None
    }
}

impl Parts for () {}

impl<P: Link> Parts for Cell<P> {}

impl<A: Parts, B: Parts> Parts for (A, B) {
    fn end(&self) -> usize {
        self.0.end().max(self.1.end())
    }

    fn find(&self, rank: usize) -> Option<&dyn Part> {
        self.0.find(rank).or_else(|| self.1.find(rank))
    }
}

/// A part, or its address, with its rank.
pub struct Ranked<P>(pub(super) usize, pub(super) P);

impl<P: Part> Parts for Ranked<P> {
    fn end(&self) -> usize {
        self.0 + 1
    }

    fn find(&self, rank: usize) -> Option<&dyn Part> {
        (rank == self.0).then_some(&self.1)
    }
}

impl<T> Part for MaybeUninit<T> {
    unsafe fn drop_after(&self, younger: &mut dyn FnMut()) {
        // SAFETY: these are the bits of a value that the level gave up, and they are read once.
        let _drop = Afterwards(|| drop(unsafe { self.assume_init_read() }));
        younger();
    }
}

/// Runs its closure when it is dropped.
pub(super) struct Afterwards<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Afterwards<F> {
    #[inline]
    fn drop(&mut self) {
        self.0();
    }
}

/// Drops the parts of level number `level`, and among them the values that its round kept.
///
/// # Safety
///
/// `kept` is the chain's, and it is called once for `parts`.
pub(super) unsafe fn drop_in_order(parts: &dyn Parts, level: usize, kept: NonNull<Kept>) {
    unsafe fn from_rank(rank: usize, parts: &dyn Parts, level: usize, mut kept: NonNull<Kept>) {
        // SAFETY: the chain is being dropped, so nothing else refers to its kept values meanwhile.
        let _older =
            Afterwards(move || unsafe { kept.as_mut() }.drop_from(Position::new(level, rank)));
        // SAFETY: the caller's promise, for the next rank.
        let mut younger = || unsafe { from_rank(rank + 1, parts, level, kept) };
        match parts.find(rank) {
            // SAFETY: each rank comes once, and parts are dropped only on the way back.
            Some(part) => unsafe { part.drop_after(&mut younger) },
            None if rank < parts.end() => younger(),
            None => {}
        }
    }

    // SAFETY: the caller's promise.
    unsafe { from_rank(0, parts, level, kept) }
}

/// The finished fields of a `Node`: `()`, a [`part`], a [`together`](Yes::together), or a pair.
pub trait Fields<Node> {
    /// Their bits.
    type Parts: Parts;

    /// # Safety
    ///
    /// They are fields of the node at `node`, and are not used again.
    unsafe fn read(self, node: NonNull<Node>) -> Self::Parts;
}

/// Notes where a finished field is.
#[inline]
pub fn part<T>(rank: usize, field: &mut T) -> Ranked<NonNull<T>> {
    Ranked(rank, field.into())
}

impl<Node> Fields<Node> for () {
    type Parts = ();

    unsafe fn read(self, _node: NonNull<Node>) {}
}

impl<Node, T> Fields<Node> for Ranked<NonNull<T>> {
    type Parts = Ranked<MaybeUninit<T>>;

    unsafe fn read(self, _node: NonNull<Node>) -> Self::Parts {
        // SAFETY: the field is still there.
        Ranked(self.0, unsafe { self.1.cast().read() })
    }
}

impl<Node, A: Fields<Node>, B: Fields<Node>> Fields<Node> for (A, B) {
    type Parts = (A::Parts, B::Parts);

    unsafe fn read(self, node: NonNull<Node>) -> Self::Parts {
        // SAFETY: the caller's promise covers both.
        unsafe { (self.0.read(node), self.1.read(node)) }
    }
}

/// A node for [`together`](Yes::together) to take apart.
///
/// A node that was a function's argument would have to keep all its boxes until that returned.
pub struct Unread<Node>(MaybeUninit<Node>);

impl<Node> Unread<Node> {
    /// The node.
    pub fn read(self) -> Node {
        // SAFETY: only `Together` makes an `Unread`, of a valid node.
        unsafe { self.0.assume_init() }
    }
}

/// See [`Yes::together`].
pub struct Together<Held, Split>(Held, Split);

impl Yes {
    /// Stands for the fields that come from one variable, as those of a `..base` do, in a node with
    /// no `Drop` impl.
    ///
    /// They drop in the order of their declaration, which only rustc knows. So `split` forgets all
    /// other fields, runs its second argument, and leaves the rest for rustc to drop.
    #[inline]
    pub fn together<Node, Split: Fn(Unread<Node>, &mut dyn FnMut())>(
        self,
        _node: Ty<Node>,
        rank: usize,
        _one_by_one: impl Sized,
        split: Split,
    ) -> Ranked<Together<(), Split>> {
        Ranked(rank, Together((), split))
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    #[inline]
    pub fn together<Node, F>(
        self,
        _node: Ty<Node>,
        _rank: usize,
        one_by_one: F,
        _split: impl Fn(Unread<Node>, &mut dyn FnMut()),
    ) -> F {
        one_by_one
    }
}

impl<Node, Split: Fn(Unread<Node>, &mut dyn FnMut())> Fields<Node> for Ranked<Together<(), Split>> {
    type Parts = Ranked<Together<MaybeUninit<Node>, Split>>;

    unsafe fn read(self, node: NonNull<Node>) -> Self::Parts {
        // SAFETY: the node is still there.
        Ranked(self.0, Together(unsafe { node.cast().read() }, self.1.1))
    }
}

impl<Node, Split: Fn(Unread<Node>, &mut dyn FnMut())> Part for Together<MaybeUninit<Node>, Split> {
    unsafe fn drop_after(&self, younger: &mut dyn FnMut()) {
        // SAFETY: the node is valid: nothing of the level is dropped or freed yet, and a hole in it
        // holds its placeholder. `Split` forgets the fields that other parts also hold, before
        // those move them.
        self.1(Unread(unsafe { NonNull::from(&self.0).read() }), younger);
    }
}
