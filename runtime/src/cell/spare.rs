//! Keeps the cell that a value is moved out of, for the next pointer that is made.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::alloc::Layout;
use core::mem::ManuallyDrop;
use core::ptr::NonNull;

use super::{Cell, Header, Heap};
use crate::Deep;
use crate::verdict::{No, Ty, Yes};

/// An emptied cell, until it is reused. Dropping it frees the cell.
///
/// It has forgotten its link's type, and so may outlive what that borrowed.
pub type Spare = Option<Emptied>;

/// Owns a heap cell, and none of its contents.
pub struct Emptied {
    cell: NonNull<u8>,
    /// Links with the same header and layout have the same cells.
    kind: (Header, Layout),
    free: unsafe fn(NonNull<u8>),
}

impl Drop for Emptied {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the cell is ours, and `free` is its link's, which does not touch the target.
        unsafe { (self.free)(self.cell) }
    }
}

/// The spare cells in scope: `()`, a [`Spare`], or a pair of these.
pub trait Spares {
    /// Takes the first that is a cell of `Q`.
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>>;
}

impl Spares for () {
    #[inline(always)]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        None
    }
}

impl Spares for Spare {
    #[inline(always)]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        let emptied = self.take_if(|own| own.kind == (Q::HEADER, Layout::new::<Q::Target>()))?;
        // SAFETY: the cell was ours, and by `Heap`'s promise it is a cell of `Q` too.
        Some(unsafe { Cell::from_raw(ManuallyDrop::new(emptied).cell.cast()) })
    }
}

impl<S: Spares> Spares for &mut S {
    #[inline(always)]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        S::take_fitting(self)
    }
}

impl<A: Spares, B: Spares> Spares for (A, B) {
    #[inline(always)]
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
    fn take_value(self) -> (Self::Target, Spare);
}

/// # Safety
///
/// `cell` is a filled cell of `P`, and nothing else points to it.
#[inline]
unsafe fn empty<P: Heap>(cell: *mut P::Target) -> (P::Target, Spare) {
    // SAFETY: a cell is not null. Its value is read once, and `Emptied` never drops it.
    let (value, cell) = unsafe { (cell.read(), NonNull::new_unchecked(cell).cast()) };
    // SAFETY: `Emptied` calls this once, with that cell.
    let free = |cell: NonNull<u8>| unsafe { P::free(cell.cast()) };
    (value, Some(Emptied { cell, kind: (P::HEADER, Layout::new::<P::Target>()), free }))
}

impl<T> Whole for Box<T> {
    #[inline]
    fn take_value(self) -> (T, Spare) {
        // SAFETY: the box owned its filled cell.
        unsafe { empty::<Self>(Self::into_raw(self)) }
    }
}

impl<T> Whole for Deep<Box<T>> {
    #[inline]
    fn take_value(self) -> (T, Spare) {
        // SAFETY: the box owned its filled cell, and a cell of `Deep<P>` is one of `P`.
        unsafe { empty::<Self>(Box::into_raw(Self::into_inner(self))) }
    }
}

macro_rules! counted {
    ($pointer:ident) => {
        impl<T: Clone> Whole for $pointer<T> {
            #[inline]
            fn take_value(mut self) -> (T, Spare) {
                if Self::get_mut(&mut self).is_none() {
                    return (Self::unwrap_or_clone(self), None);
                }
                // SAFETY: `get_mut` found no other owner and no `Weak`, and none can be made
                // without one.
                unsafe { empty::<Self>(Self::into_raw(self).cast_mut()) }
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
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn make(self, value: T, spares: impl Spares) -> P {
        Cell::obtain(spares).fill(value)
    }
}

impl<F: FnOnce(T) -> P, T, P> Maker<No, F, T, P> {
    /// Calls the user's function.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn make(self, value: T, _spares: impl Spares) -> P {
        self.1(value)
    }
}

impl Yes {
    /// Moves the value out of `pointer`, and leaves its cell in `spare`.
    #[inline]
    pub fn take<P: Whole>(self, pointer: P, spare: &mut Spare) -> P::Target {
        let (value, cell) = pointer.take_value();
        *spare = cell;
        value
    }

    /// As [`take`](Self::take), for code that goes on to name fields of the result.
    #[inline]
    pub fn open<T>(self, boxed: Box<T>, spare: &mut Spare) -> T {
        self.take(boxed, spare)
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn take<T>(self, _pointer: impl Sized, _spare: &mut ()) -> T {
        self.unreachable()
    }

    pub fn open<P>(self, _value: P, _spare: &mut ()) -> P {
        self.unreachable()
    }
}

/// `*$pointer`, which leaves its cell in `$spare` if it moves the value out of a box. `$load` is
/// so many copies of that value.
#[doc(hidden)]
#[macro_export]
macro_rules! __unbox {
    ($pointer:expr, $spare:ident, $load:ident, $copies:literal) => {{
        use $crate::__private::tailrec as __rt;
        // A box of a `Copy` value or a reference may be used again.
        let __gate = __rt::decide!({
            let __pointer = __rt::type_of(&$pointer);
            let __target = __rt::Unboxed(__pointer).__answer();
            let __stays =
                __rt::IsCopy(__target).__answer().or(__rt::IsReference(__target).__answer());
            __rt::Links(__pointer, __target).__answer().and(__stays.negated())
        });
        __rt::when!(
            __gate,
            __rt::copied::<_, $copies>($load, __gate.take($pointer, &mut $spare)),
            *$pointer
        )
    }};
}
