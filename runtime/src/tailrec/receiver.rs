//! From the receiver of a method call to the `self` of the next round.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::ops::Deref;

use crate::Deep;
use crate::cell::{Spare, Whole};
use crate::verdict::question::{questions, yes_or_no};
use crate::verdict::{No, Otherwise, Ty, Yes};

/// `place.__lend()` is the place's value if that is a reference, and `&place` if not.
pub trait Lend: Sized {
    /// The reference that method lookup made.
    #[inline]
    fn __lend(self) -> Self {
        self
    }
}

/// As [`Lend`], for `&mut`.
pub trait LendMut: Sized {
    /// The reference that method lookup made.
    #[inline]
    fn __lend_mut(self) -> Self {
        self
    }
}

impl<T: ?Sized> Lend for &T {}
impl<T: ?Sized> Lend for &mut T {}
impl<T: ?Sized> LendMut for &mut T {}

/// The last type that method lookup tries before it reaches what a pointer leads to.
///
/// Generated code gives these types a method with the callee's name. If a call finds that one, no
/// method of the pointer itself stands in the way.
pub trait Detour {}

impl<T: ?Sized> Detour for Box<T> {}
impl<T: ?Sized> Detour for Rc<T> {}
#[cfg(target_has_atomic = "ptr")]
impl<T: ?Sized> Detour for Arc<T> {}
impl<T: ?Sized> Detour for &mut T {}
impl<T: ?Sized> Detour for &&T {}
impl<T: ?Sized> Detour for &&mut T {}

impl Detour for Direct {}

/// The route of a call that passes no pointer. It has no methods to stand in the way.
pub struct Direct;

/// A reference that leads to a receiver of type `Own` without running the user's code.
pub trait Leads<Own> {
    /// `Own`, with the lifetime that it really has.
    type Receiver;
    /// A type whose method lookup passes the same pointers.
    type Route;

    /// Follows the pointers.
    fn receiver(self) -> Self::Receiver;
}

macro_rules! lent {
    ($($(#[$cfg:meta])* $lent:ty => $own:ty as $receiver:ty, by $route:ty;)*) => {$(
        $(#[$cfg])*
        #[allow(clippy::extra_unused_lifetimes, clippy::mut_mut)]
        impl<'a, 'b, S: ?Sized> Leads<$own> for $lent {
            type Receiver = $receiver;
            type Route = $route;

            #[inline]
            fn receiver(self) -> $receiver {
                self
            }
        }
    )*};
}

lent! {
    &'a S => &'b S as &'a S, by Direct;
    &'a mut S => &'b S as &'a S, by &'a mut S;
    &'a mut S => &'b mut S as &'a mut S, by Direct;
    &'b &'a S => &S as &'a S, by &'b &'a S;
    &'b mut &'a S => &S as &'a S, by &'b &'a S;
    &'a &'b mut S => &S as &'a S, by &'a &'b mut S;
    &'a mut &'b mut S => &mut S as &'a mut S, by &'a &'b mut S;
    &'a Box<S> => &'b S as &'a S, by &'a Box<S>;
    &'a mut Box<S> => &'b S as &'a S, by &'a Box<S>;
    &'a mut Box<S> => &'b mut S as &'a mut S, by &'a Box<S>;
    &'a Rc<S> => &'b S as &'a S, by &'a Rc<S>;
    &'a mut Rc<S> => &'b S as &'a S, by &'a Rc<S>;
    #[cfg(target_has_atomic = "ptr")] &'a Arc<S> => &'b S as &'a S, by &'a Arc<S>;
    #[cfg(target_has_atomic = "ptr")] &'a mut Arc<S> => &'b S as &'a S, by &'a Arc<S>;
    &'a Deep<Box<S>> => &'b S as &'a S, by &'a Deep<Box<S>>;
    &'a mut Deep<Box<S>> => &'b mut S as &'a mut S, by &'a Deep<Box<S>>;
    &'a Deep<Rc<S>> => &'b S as &'a S, by &'a Deep<Rc<S>>;
    #[cfg(target_has_atomic = "ptr")] &'a Deep<Arc<S>> => &'b S as &'a S, by &'a Deep<Arc<S>>;
}

/// A value that is a receiver of type `Own`, or a box of one.
pub trait Moved<Own> {
    /// As [`Leads::Route`].
    type Route<'a>
    where
        Self: 'a;

    /// The receiver, and the cell that it came out of.
    fn receiver(self) -> (Own, Spare);
}

impl<S> Moved<S> for S {
    type Route<'a>
        = Direct
    where
        S: 'a;

    #[inline]
    fn receiver(self) -> (S, Spare) {
        (self, None)
    }
}

impl<S> Moved<S> for Box<S> {
    type Route<'a>
        = &'a Self
    where
        S: 'a;

    #[inline]
    fn receiver(self) -> (S, Spare) {
        self.take_value()
    }
}

impl Yes {
    /// The receiver that `lent` leads to.
    #[inline]
    pub fn lent<Own, L: Leads<Own>>(self, lent: L, _own: Ty<Own>) -> L::Receiver {
        lent.receiver()
    }

    /// The receiver in `moved`, and its cell.
    #[inline]
    pub fn moved<Own>(self, moved: impl Moved<Own>, _own: Ty<Own>) -> (Own, Spare) {
        moved.receiver()
    }

    /// See [`Leads::Route`].
    pub fn lent_route<Own, L: Leads<Own>>(self, _lent: Ty<L>, _own: Ty<Own>) -> Ty<L::Route> {
        Ty::NEW
    }

    /// `route`, if the call reaches its receiver at all.
    pub fn only<T: ?Sized>(self, route: Ty<T>) -> Ty<T> {
        route
    }

    /// See [`Moved::Route`].
    pub fn moved_route<'a, Own, M: Moved<Own>>(self, _: Ty<M>, _: Ty<Own>) -> Ty<M::Route<'a>> {
        Ty::NEW
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn lent<Own>(self, _lent: impl Sized, _own: Ty<Own>) -> Own {
        self.unreachable()
    }

    pub fn moved<Own>(self, _moved: impl Sized, _own: Ty<Own>) -> (Own, ()) {
        self.unreachable()
    }

    pub fn lent_route(self, _lent: impl Sized, _own: impl Sized) -> Ty<Direct> {
        Ty::NEW
    }

    pub fn only(self, _route: impl Sized) -> Ty<Direct> {
        Ty::NEW
    }

    pub fn moved_route(self, _moved: impl Sized, _own: impl Sized) -> Ty<Direct> {
        Ty::NEW
    }
}

yes_or_no! {
    /// Does a method call on the first type, borrowed, reach a receiver of the second?
    Lends<L, Own> { for[Own, L: Leads<Own>] L, Own; }
    /// Does a method call on the first type, moved, reach a receiver of the second?
    Gives<M, Own> { for[Own, M: Moved<Own>] M, Own; }
}

questions! {
    /// The type, if it can be passed by value.
    IfSized<T> else Ty<Direct> { for[T] T => Ty<T>; }
}

/// The type whose methods are tried by value before the first type is borrowed as the second.
pub struct PassedTarget<Written: ?Sized, Own>(pub Ty<Written>, pub Ty<Own>);

impl<T> PassedTarget<T, T> {
    /// None: the written receiver is the method's own.
    pub fn __answer(self) -> Ty<Direct> {
        Ty::NEW
    }
}

impl<Written: ?Sized, Own: Deref> Otherwise for PassedTarget<Written, Own> {
    type Answer = Ty<Own::Target>;
}

/// A `&T`, for code that never runs.
pub fn any_borrowed<'a, T: ?Sized>(_: Ty<T>) -> &'a T {
    Ty::NEW.any()
}
