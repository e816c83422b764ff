//! Keeps the cell that a value is moved out of, for the next pointer that is made.

use alloc::boxed::Box;
use alloc::rc::Rc;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc;
use core::mem::{self, ManuallyDrop};
use core::ptr::NonNull;

use super::kind::Free;
use super::{Cell, Heap, Kind, stock};
use crate::Deep;
use crate::verdict::{No, Yes};

/// An emptied cell, until it is reused. Dropping it passes the cell to the stock.
///
/// It has forgotten its link's type, and so may outlive what that borrowed.
pub type Spare = Option<Emptied>;

/// Owns a heap cell, and none of its contents.
pub struct Emptied {
    cell: NonNull<u8>,
    kind: Kind,
    free: Free,
}

impl Emptied {
    /// # Safety
    ///
    /// `cell` is a live cell of this kind that nothing else will use, and `free` frees any such cell.
    #[inline]
    pub(crate) unsafe fn new(cell: NonNull<u8>, kind: Kind, free: Free) -> Self {
        Self { cell, kind, free }
    }
}

impl Drop for Emptied {
    /// This is only a call, so that it is inlined where a panic drops it. A spare would otherwise be
    /// kept in memory for that.
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        unsafe extern "C" fn put(cell: NonNull<u8>, kind: Kind, free: Free) {
            // SAFETY: the caller's promise.
            unsafe { stock::put(cell, kind, free) }
        }

        // SAFETY: this is what `new` was promised, and the cell is not used again.
        unsafe { put(self.cell, self.kind, self.free) }
    }
}

/// Spares that can go on to the stock: a [`Spare`], `()` where a pointer turned out to be no link, a
/// variable that has either, or a pair of these.
pub trait Release {
    /// Passes them on, faster than dropping them does.
    fn release(self);
}

impl Release for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {}
}

impl Release for Spare {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {
        if let Some(emptied) = self.map(ManuallyDrop::new) {
            // SAFETY: this is what `Emptied::new` was promised, and the cell is not used again.
            unsafe { stock::put(emptied.cell, emptied.kind, emptied.free) }
        }
    }
}

impl<S: Release + Default> Release for &mut S {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {
        mem::take(self).release();
    }
}

impl<A: Release, B: Release> Release for (A, B) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn release(self) {
        self.0.release();
        self.1.release();
    }
}

/// Where a spare `S` goes: to a variable, or with `()` to the stock.
pub trait Holder<S> {
    /// Takes it.
    fn hold(self, spare: S);
}

impl<S: Release> Holder<S> for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn hold(self, spare: S) {
        spare.release();
    }
}

impl<S> Holder<S> for &mut S {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn hold(self, spare: S) {
        *self = spare;
    }
}

/// Whether the value may own a cell.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn has_drop<T>(_value: &T) -> bool {
    const { mem::needs_drop::<T>() }
}

/// The spare cells in scope: `()`, a [`Spare`], or a pair of these.
pub trait Spares {
    /// Takes the first that is a cell of `Q`.
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>>;
}

impl Spares for () {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        None
    }
}

impl Spares for Spare {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        let emptied = self.take_if(|own| own.kind == const { Kind::of::<Q>() })?;
        // SAFETY: the cell was ours, and by `Heap`'s promise it is a cell of `Q` too.
        Some(unsafe { Cell::from_raw(ManuallyDrop::new(emptied).cell.cast()) })
    }
}

impl<S: Spares> Spares for &mut S {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        S::take_fitting(self)
    }
}

/// A variable's spare, which goes on to the stock if it is not taken.
pub struct Given<'a, S: Default>(pub &'a mut S);

impl<S: Spares + Default> Spares for Given<'_, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        self.0.take_fitting()
    }
}

impl<S: Default> Drop for Given<'_, S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        *self.0 = S::default();
    }
}

impl<A: Spares, B: Spares> Spares for (A, B) {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn take_fitting<Q: Heap>(&mut self) -> Option<Cell<Q>> {
        match self.0.take_fitting() {
            None => self.1.take_fitting(),
            cell => cell,
        }
    }
}

/// A pointer that gives up its whole value: by `*`, `into_value` or `unwrap_or_clone`.
pub trait Whole: Heap {
    /// The value. The cell goes to `holder` if nothing else points to it.
    fn take_value(self, holder: impl Holder<Spare>) -> Self::Target;
}

/// # Safety
///
/// `cell` is a filled cell of `P`, and nothing else points to it.
#[inline]
unsafe fn empty<P: Heap>(cell: *mut P::Target, holder: impl Holder<Spare>) -> P::Target {
    #[inline]
    unsafe extern "C" fn free<P: Heap>(cell: NonNull<u8>, _: Kind) {
        // SAFETY: a `Free` is only given an unused cell of its kind, which by `Heap`'s promise is `P`'s.
        unsafe { P::free(cell.cast()) }
    }

    // SAFETY: a cell is not null. Its value is read once, before the cell is given up.
    unsafe {
        let (value, cell) = (cell.read(), NonNull::new_unchecked(cell).cast());
        holder.hold(Some(Emptied::new(cell, const { Kind::of::<P>() }, free::<P>)));
        value
    }
}

impl<T> Whole for Box<T> {
    #[inline]
    fn take_value(self, holder: impl Holder<Spare>) -> T {
        // SAFETY: the box owned its filled cell.
        unsafe { empty::<Self>(Self::into_raw(self), holder) }
    }
}

impl<T> Whole for Deep<Box<T>> {
    #[inline]
    fn take_value(self, holder: impl Holder<Spare>) -> T {
        Self::into_inner(self).take_value(holder)
    }
}

macro_rules! counted {
    ($pointer:ident) => {
        impl<T: Clone> Whole for $pointer<T> {
            #[inline]
            fn take_value(mut self, holder: impl Holder<Spare>) -> T {
                if Self::get_mut(&mut self).is_none() {
                    return Self::unwrap_or_clone(self);
                }
                // SAFETY: `get_mut` found no other owner and no `Weak`, and none can be made
                // without one.
                unsafe { empty::<Self>(Self::into_raw(self).cast_mut(), holder) }
            }
        }
    };
}

counted!(Rc);
#[cfg(target_has_atomic = "ptr")]
counted!(Arc);

impl Yes {
    /// Moves the value out of `pointer`, and gives its cell to `holder`.
    #[inline]
    pub fn take<P: Whole>(self, pointer: P, holder: impl Holder<Spare>) -> P::Target {
        pointer.take_value(holder)
    }

    /// As [`take`](Self::take), for code that goes on to name fields or methods of the result.
    #[inline]
    pub fn open<T>(self, boxed: Box<T>, holder: impl Holder<Spare>) -> T {
        boxed.take_value(holder)
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn take<T>(self, _pointer: impl Sized, _holder: impl Holder<()>) -> T {
        self.unreachable()
    }

    /// Unlike the others, this is called.
    #[inline]
    pub fn open<P>(self, value: P, _holder: impl Holder<()>) -> P {
        value
    }
}

/// `*$pointer`, which gives its cell to `$holder` if it moves the value out of a box. `$load` is
/// so many copies of that value.
///
/// A box of a `Copy` value or of a reference has to stay if it may be used `$again`. If not, nothing is
/// asked of its target, which rustc may not have inferred yet.
#[doc(hidden)]
#[macro_export]
macro_rules! __unbox {
    (@stays false, $target:ident) => {
        $crate::__private::tailrec::No
    };
    (@stays true, $target:ident) => {{
        use $crate::__private::tailrec as __rt;
        __rt::IsCopy($target).__answer().or(__rt::IsReference($target).__answer())
    }};
    ($pointer:expr, $again:tt, $holder:expr, $load:ident, $copies:literal) => {{
        use $crate::__private::tailrec as __rt;
        let (__gate, __target) = __rt::decide!({
            // The field of a packed struct cannot be borrowed.
            let __pointer = __rt::type_at(&raw const $pointer);
            let __target = __rt::Unboxed(__pointer).__answer();
            let __stays = __rt::unbox!(@stays $again, __target);
            let __gate = __rt::Links(__pointer, __target).__answer().and(__stays.negated());
            (__gate, __gate.only(__target))
        });
        __rt::load!($load = $copies * [__target]);
        __rt::when!(__gate, __gate.take($pointer, $holder), *$pointer)
    }};
}
