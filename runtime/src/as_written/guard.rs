//! Shows a guard its variables with the types that they will have, before anything is taken apart.

use core::ops::Deref;

use super::Field;
use crate::verdict::Ty;

/// The mode of a value that is no reference.
pub struct ByValue;

/// The mode of any other.
pub struct ByReference;

impl ByValue {
    /// Dereferences to what a guard's bindings are matched against.
    #[inline(always)]
    pub fn __show<'a, T>(&self, field: &'a T) -> &'a Field<T> {
        Field::of(field)
    }
}

impl ByReference {
    /// As [`ByValue::__show`].
    #[inline(always)]
    pub fn __show<'a, T>(&self, field: &'a T) -> Shown<&'a Field<T>> {
        Shown(Field::of(field))
    }
}

/// A part of a value, whose binding has the type `B` in the plain pattern.
pub trait Show<B> {
    /// Dereferences to what a guard sees: the part itself, or a shared reference to it.
    type Shown<'a>: Deref
    where
        Self: 'a;

    fn show(part: &Self) -> Self::Shown<'_>;
}

impl<T> Show<T> for T {
    type Shown<'a>
        = &'a T
    where
        T: 'a;

    #[inline(always)]
    fn show(part: &T) -> &T {
        part
    }
}

macro_rules! shown_by_reference {
    ($($binding:ty),*) => {$(
        impl<T: ?Sized> Show<$binding> for T {
            type Shown<'a> = Shown<&'a T> where T: 'a;

            #[inline(always)]
            fn show(part: &T) -> Shown<&T> {
                Shown(part)
            }
        }
    )*};
}

shown_by_reference!(&T, &mut T);

/// What a guard sees of `part`.
#[inline(always)]
pub fn shown<B, T: Show<B> + ?Sized>(_binding: Ty<B>, part: &T) -> T::Shown<'_> {
    T::show(part)
}

/// Dereferences to its value.
pub struct Shown<T>(T);

impl<T> Deref for Shown<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}
