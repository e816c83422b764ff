//! `*value`, where the pointer has no name, as in `*link?`.
//!
//! That is a place, so no verdict can choose between two expressions for it. It becomes
//! `Temporary(value).__follow(holder).0` instead: the field of a value that has left its box, or else
//! the same place as before, behind the same pointer.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};
use core::ptr;

use super::{Emptiable, Holder, Spare};

/// The pointer.
pub struct Temporary<P>(pub P);

/// Its target.
#[repr(transparent)]
pub struct Target<T: ?Sized>(pub T);

impl<T> Temporary<Box<T>> {
    /// Gives the cell to `holder`.
    #[inline]
    pub fn __follow(self, holder: impl Holder<Spare>) -> Target<T> {
        Target(self.0.take_value(holder))
    }
}

impl<'a, T: ?Sized> Temporary<&'a T> {
    /// The same reference.
    #[inline]
    pub fn __follow(self, _holder: impl Holder<()>) -> &'a Target<T> {
        // SAFETY: `Target` is transparent.
        unsafe { &*(ptr::from_ref(self.0) as *const Target<T>) }
    }
}

impl<'a, T: ?Sized> Temporary<&'a mut T> {
    /// The same reference.
    #[inline]
    pub fn __follow(self, _holder: impl Holder<()>) -> &'a mut Target<T> {
        // SAFETY: `Target` is transparent.
        unsafe { &mut *(ptr::from_mut(self.0) as *mut Target<T>) }
    }
}

/// What any other pointer does.
pub trait Follow: Sized {
    /// The same pointer.
    type Same;

    /// Wraps it.
    fn __follow(self, holder: impl Holder<()>) -> Self::Same;
}

impl<P> Follow for Temporary<P> {
    type Same = Followed<P>;

    #[inline]
    fn __follow(self, _holder: impl Holder<()>) -> Followed<P> {
        Followed { pointer: self.0 }
    }
}

/// Leads to what its pointer does, as a [`Target`].
pub struct Followed<P> {
    pointer: P,
}

impl<P: Deref> Deref for Followed<P> {
    type Target = Target<P::Target>;

    #[inline]
    #[track_caller]
    fn deref(&self) -> &Self::Target {
        Temporary::<&P::Target>(&self.pointer).__follow(())
    }
}

impl<P: DerefMut> DerefMut for Followed<P> {
    #[inline]
    #[track_caller]
    fn deref_mut(&mut self) -> &mut Self::Target {
        Temporary::<&mut P::Target>(&mut self.pointer).__follow(())
    }
}
