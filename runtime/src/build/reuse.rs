//! Keeps the cell that a value is moved out of, for the next pointer that is made.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::ptr::NonNull;

use super::{Cell, Heap};
use crate::Deep;
use crate::guess::{No, Ty, Yes};

/// An emptied cell, until it is reused. Dropping it frees the cell.
pub type Spare<P> = Option<Cell<P>>;

/// The spare cells in scope: `()`, a [`Spare`], or a pair of these.
pub trait Spares {
    /// Takes the first that is a cell of `Q`.
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>>;
}

impl Spares for () {
    #[inline]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        None
    }
}

impl<P: Heap> Spares for Spare<P> {
    #[inline]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        if const { !Cell::<P>::fits::<Q>() } {
            return None;
        }
        let cell = self.take()?.into_raw();
        // SAFETY: the cell was ours, and by `Heap`'s promise it is a cell of `Q` too.
        Some(unsafe { Cell::from_raw(cell.cast()) })
    }
}

impl<S: Spares> Spares for &mut S {
    #[inline]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        S::take_fitting(self)
    }
}

impl<A: Spares, B: Spares> Spares for (A, B) {
    #[inline]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        match self.0.take_fitting() {
            None => self.1.take_fitting(),
            cell => cell,
        }
    }
}

/// A pointer that gives up its whole value: by `*`, `into_value` or `unwrap_or_clone`.
pub trait Whole: Heap {
    /// The value, and the cell if nothing else points to it.
    fn take_value(self) -> (Self::Target, Spare<Self>);
}

/// # Safety
///
/// `cell` is a filled cell of `P`, and nothing else points to it.
#[inline]
unsafe fn empty<P: Heap>(cell: *mut P::Target) -> (P::Target, Spare<P>) {
    // SAFETY: a cell is not null. Its value is read once, and `Cell` never drops it.
    unsafe { (cell.read(), Some(Cell::from_raw(NonNull::new_unchecked(cell)))) }
}

impl<T> Whole for Box<T> {
    #[inline]
    fn take_value(self) -> (T, Spare<Self>) {
        // SAFETY: the box owned its filled cell.
        unsafe { empty(Self::into_raw(self)) }
    }
}

impl<T> Whole for Deep<Box<T>> {
    #[inline]
    fn take_value(self) -> (T, Spare<Self>) {
        // SAFETY: the box owned its filled cell, and a cell of `Deep<P>` is one of `P`.
        unsafe { empty(Box::into_raw(Self::into_inner(self))) }
    }
}

macro_rules! counted {
    ($pointer:ident) => {
        impl<T: Clone> Whole for $pointer<T> {
            #[inline]
            fn take_value(mut self) -> (T, Spare<Self>) {
                if Self::get_mut(&mut self).is_none() {
                    return (Self::unwrap_or_clone(self), None);
                }
                // SAFETY: `get_mut` found no other owner and no `Weak`, and none can be made
                // without one.
                unsafe { empty(Self::into_raw(self).cast_mut()) }
            }
        }
    };
}

counted!(Rc);
#[cfg(target_has_atomic = "ptr")]
counted!(Arc);

/// `Box::new` or its like, from `T` to `P`, under the verdict `V` that it is std's own.
///
/// This has `T` and `P` settled before the argument is checked, so that the argument is coerced to
/// the expected type as it would have been.
pub struct Maker<V, F, T, P>(V, F, Ty<(T, P)>);

impl<V, F: FnOnce(T) -> P, T, P> Maker<V, F, T, P> {
    /// Wraps `function`.
    #[inline]
    pub fn new(verdict: V, function: F) -> Self {
        Self(verdict, function, Ty::NEW)
    }
}

impl<F, T, P: Heap<Target = T>> Maker<Yes, F, T, P> {
    /// Puts `value` in a spare cell if one fits, and in a new one if not.
    #[inline]
    pub fn make(self, value: T, spares: impl Spares) -> P {
        Cell::obtain(spares).fill(value)
    }
}

impl<F: FnOnce(T) -> P, T, P> Maker<No, F, T, P> {
    /// Calls the user's function.
    #[inline]
    pub fn make(self, value: T, _spares: impl Spares) -> P {
        self.1(value)
    }
}

impl Yes {
    /// Moves the value out of `pointer`, and leaves its cell in `spare`.
    #[inline]
    pub fn take<P: Whole>(self, pointer: P, spare: &mut Spare<P>) -> P::Target {
        let (value, cell) = pointer.take_value();
        *spare = cell;
        value
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn take<T>(self, _pointer: impl Sized, _spare: &mut ()) -> T {
        self.pass()
    }
}
