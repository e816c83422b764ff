//! Changes a packed field, to which there can be no `&mut`.

use core::fmt;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};

/// A copy of a union's field that is written back when this is dropped.
///
/// Bind it with `mut`, and assign through `*`. If it is forgotten, the field keeps its old value.
///
/// # Panics
///
/// Dropping it panics if the new value does not fit the field's `#[bits]`. The old one then stays.
pub struct FieldMut<'a, T> {
    value: T,
    /// Also keeps this on one thread, since the guards of a variant may share a word.
    at: NonNull<u8>,
    write: unsafe fn(NonNull<u8>, T),
    _borrow: PhantomData<&'a mut T>,
}

impl<T: Copy> FieldMut<'_, T> {
    /// # Safety
    ///
    /// `write` can be called with `at` at any time in the guard's life.
    #[inline]
    pub(super) unsafe fn new(at: NonNull<u8>, value: T, write: unsafe fn(NonNull<u8>, T)) -> Self {
        Self { value, at, write, _borrow: PhantomData }
    }
}

impl<T> Deref for FieldMut<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for FieldMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T> Drop for FieldMut<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `new`'s caller allowed it, and `new` takes only a `T` that is `Copy`.
        unsafe { (self.write)(self.at, ptr::read(&raw const self.value)) }
    }
}

impl<T: fmt::Debug> fmt::Debug for FieldMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<T: fmt::Display> fmt::Display for FieldMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
