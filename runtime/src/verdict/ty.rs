//! Types as values, and code that is there only to have its types inferred.

use core::marker::PhantomData;

/// Stands for the type `T`, which generated code cannot name.
pub struct Ty<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Clone for Ty<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Ty<T> {}

impl<T: ?Sized> Default for Ty<T> {
    #[inline]
    fn default() -> Self {
        Self::NEW
    }
}

impl<T: ?Sized> Ty<T> {
    /// A type that later uses will settle.
    pub const NEW: Self = Self(PhantomData);

    /// Settles `T` as the type of `place`.
    pub fn is(self, _place: &T) {}

    /// Compiles only if the two are one type, with no coercion between them.
    pub fn equals(self, _other: Self) {}
}

impl<T> Ty<T> {
    /// Evaluates `value` where a `T` is expected, with the coercions that this brings.
    #[inline(always)]
    pub fn of(self, value: T) -> T {
        value
    }

    /// Gives back `value`, and settles `T` as its type.
    #[inline(always)]
    pub fn noted(self, value: T) -> Shielded<T> {
        Shielded(value)
    }

    /// A `T`, for code that never runs.
    pub fn any(self) -> T {
        unreachable!("`Ty::any` is only written in code that never runs")
    }

    /// The type that `function` returns for a `T`.
    pub fn passed_to<R>(self, _function: impl FnOnce(T) -> R) -> Ty<R> {
        Ty::NEW
    }

    /// The type of this iterator's items.
    pub fn item(self) -> Ty<T::Item>
    where
        T: Iterator,
    {
        Ty::NEW
    }
}

/// Keeps an expected type from the value in it.
pub struct Shielded<T>(pub T);

impl<T> Shielded<T> {
    /// The value, with nothing left behind.
    #[inline(always)]
    pub fn take(self) -> T {
        self.0
    }
}

/// Stands for `N` values of the type `T` in a frame.
pub struct Copies<T, const N: usize>(Ty<T>);

/// `N` copies of `_value`, for code that never runs.
pub fn copies<T, const N: usize>(_value: T) -> Copies<T, N> {
    Copies(Ty::NEW)
}

/// The type of `place`.
#[inline(always)]
pub fn type_of<T: ?Sized>(_place: &T) -> Ty<T> {
    Ty::NEW
}

/// The type of the place that `pointer` leads to.
pub fn type_at<T: ?Sized>(_pointer: *const T) -> Ty<T> {
    Ty::NEW
}

/// The type of a place.
#[doc(hidden)]
#[macro_export]
macro_rules! __ty {
    ($place:expr) => {
        $crate::__private::tailrec::type_of(&$place)
    };
}

/// Declares a [`Ty`] of each name.
#[doc(hidden)]
#[macro_export]
macro_rules! __types {
    ($($name:ident),*) => { $(let $name = $crate::__private::tailrec::Ty::NEW;)* };
}

/// Declares a variable of each name, with the default value of a type that later code settles.
#[doc(hidden)]
#[macro_export]
macro_rules! __undecided {
    ($($name:ident),*) => {
        $(let mut $name = $crate::__private::core::default::Default::default();)*
    };
}

/// Statements that are type-checked, but neither run nor borrow-checked.
///
/// They may therefore name moved values, and they keep no borrow alive. They may also name a place
/// that the user reached in an `unsafe` block. With `=>` this gives `$otherwise` the type of `$value`.
#[doc(hidden)]
#[macro_export]
macro_rules! __never {
    ($($code:expr),* $(=> $value:expr, $otherwise:expr)?) => {
        #[allow(
            unreachable_code, unreachable_patterns, irrefutable_let_patterns, unused_must_use,
            unused_unsafe, unused_variables, unused_mut, deprecated, clippy::all, clippy::pedantic
        )]
        if false {
            loop {}
            // SAFETY: it never runs.
            unsafe { $($code;)* $($value)? }
        } $(else { $otherwise })?
    };
}

/// The value of an expression whose type says it all, computed without running it.
#[doc(hidden)]
#[macro_export]
macro_rules! __decide {
    ($question:expr) => {{
        $crate::__never! { => $question, $crate::__private::core::default::Default::default() }
    }};
}
