//! From the receiver of a method call to the `self` of the next round.
//!
//! Method lookup takes *hops*: the receiver's type, its `Deref` target, and so on. Generated code
//! lists those that come before the callee's own type, and has [`Direct`] for the rest.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::ops::{Deref, DerefMut};
use core::pin::Pin;

use crate::Deep;
use crate::cell::{Emptiable, Spare};
use crate::verdict::question::{questions, yes_or_no};
use crate::verdict::{No, Otherwise, Ty, Yes};

/// No hop: it has no methods to stand in the way. As a route, it passes no pointer.
pub struct Direct;

/// A route that dereferences a pointer, and goes on by `R`.
pub struct Through<R: ?Sized>(Ty<R>);

/// A route that copies a shared reference, whose target outlives its place, and goes on by `R`.
pub struct Copied<R>(Ty<R>);

/// A route from the reference `L`, by the calls that rustc makes for a method's receiver.
pub trait Reaches<L> {
    /// The reference at its end.
    type Receiver;

    /// Follows the pointers.
    fn lead(lent: L) -> Self::Receiver;
}

impl<L> Reaches<L> for Direct {
    type Receiver = L;

    #[inline]
    fn lead(lent: L) -> L {
        lent
    }
}

impl<'a, P: Deref + ?Sized, R: Reaches<&'a P::Target>> Reaches<&'a P> for Through<R> {
    type Receiver = R::Receiver;

    #[inline]
    fn lead(lent: &'a P) -> R::Receiver {
        R::lead(&**lent)
    }
}

impl<'a, P: DerefMut + ?Sized, R: Reaches<&'a mut P::Target>> Reaches<&'a mut P> for Through<R> {
    type Receiver = R::Receiver;

    #[inline]
    fn lead(lent: &'a mut P) -> R::Receiver {
        R::lead(&mut **lent)
    }
}

impl<'a, T: ?Sized, R: Reaches<&'a T>> Reaches<&&'a T> for Copied<R> {
    type Receiver = R::Receiver;

    #[inline]
    fn lead(lent: &&'a T) -> R::Receiver {
        R::lead(*lent)
    }
}

/// The `&self` that the route leads to.
#[inline]
pub fn follow<'a, P: ?Sized, R: Reaches<&'a P>>(_route: Ty<R>, lent: &'a P) -> R::Receiver {
    R::lead(lent)
}

/// The `&mut self` that the route leads to.
#[inline]
pub fn follow_mut<L, R: Reaches<L>>(_route: Ty<R>, lent: L) -> R::Receiver {
    R::lead(lent)
}

/// A value that is a receiver of type `Own`, or a box of one.
pub trait Moved<Own> {
    /// The receiver, and the cell that it came out of.
    fn receiver(self) -> (Own, Spare);
}

impl<S> Moved<S> for S {
    #[inline]
    fn receiver(self) -> (S, Spare) {
        (self, None)
    }
}

impl<S> Moved<S> for Box<S> {
    #[inline]
    fn receiver(self) -> (S, Spare) {
        let mut cell = None;
        (self.take_value(&mut cell), cell)
    }
}

impl Yes {
    /// The receiver in `moved`, and its cell.
    #[inline]
    pub fn moved<Own>(self, moved: impl Moved<Own>, _own: Ty<Own>) -> (Own, Spare) {
        moved.receiver()
    }

    /// `hop`, if lookup gets that far.
    pub fn only<T: ?Sized>(self, hop: Ty<T>) -> Ty<T> {
        hop
    }

    /// A value of that hop, for code that never runs.
    pub fn lent<'a, T: ?Sized>(self, _hop: Ty<T>) -> &'a mut T {
        Ty::NEW.any()
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn moved<Own>(self, _moved: impl Sized, _own: Ty<Own>) -> (Own, ()) {
        self.unreachable()
    }

    pub fn only(self, _hop: impl Sized) -> Ty<Direct> {
        Ty::NEW
    }

    pub fn lent<'a>(self, _hop: impl Sized) -> &'a mut Direct {
        Ty::NEW.any()
    }
}

/// A `&mut`, or no hop.
pub trait Unique {}

impl<T: ?Sized> Unique for &mut T {}
impl Unique for Direct {}

/// Steps through std's pointers and [`Deep`].
pub trait Silent {}

impl Silent for Ty<Direct> {}
impl<T: ?Sized> Silent for Ty<&T> {}
impl<T: ?Sized> Silent for Ty<&mut T> {}
impl<T: ?Sized> Silent for Ty<Box<T>> {}
impl<T: ?Sized> Silent for Ty<Rc<T>> {}
#[cfg(target_has_atomic = "ptr")]
impl<T: ?Sized> Silent for Ty<Arc<T>> {}
impl<P> Silent for Ty<Deep<P>> {}
impl<A: Silent, B: Silent> Silent for (A, B) {}

/// Does the verdict hold, and is the value what generated code's own method returns?
///
/// [`Direct`] has no traits, so a generic result cannot be inferred to be one.
pub struct Found<V, R>(pub V, pub R);

impl Found<Yes, Direct> {
    /// Yes.
    pub fn __answer(self) -> Yes {
        self.0
    }
}

impl<V, R> Otherwise for Found<V, R> {
    type Answer = No;
}

yes_or_no! {
    /// Does a method call on the first type, moved, reach a receiver of the second?
    Gives<M, Own> { for[Own, M: Moved<Own>] M, Own; }
    /// Are the hops known to run no code of the user's?
    AreSilent<T> { for[T: Silent] T; }
    /// Is it a `Pin<&mut _>`?
    IsPinned<T> { for[T: ?Sized] Pin<&mut T>; }
}

questions! {
    /// The first type, unless it is the second.
    Unless<T, U> else Ty<T> { for[T: ?Sized] T, T => Ty<Direct>; }
    /// The next hop that can be borrowed mutably.
    DerefMutTarget<T> else Ty<T> { for[P: DerefMut + ?Sized] P => Ty<P::Target>; }
    /// The route that takes this hop, and goes on by `R`.
    Route<T, R> else Ty<Through<R>> {
        for[R] Direct, R => Ty<R>;
        for[T: ?Sized, R] &T, R => Ty<Copied<R>>;
    }
    /// The type, if it can be passed by value.
    IfSized<T> else Ty<Direct> { for[T] T => Ty<T>; }
    /// The type, if it is a `&mut`.
    IfUnique<T> else Ty<Direct> { for[T: Unique] T => Ty<T>; }
}
