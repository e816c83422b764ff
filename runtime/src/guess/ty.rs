//! Types as values, and code that is there only to have its types inferred.

use core::marker::PhantomData;

/// Stands for the type `T`, which generated code cannot name.
pub struct Ty<T: ?Sized>(PhantomData<fn() -> *const T>);

/// Two types that one question is about.
pub struct Pair<A: ?Sized, B: ?Sized>(Ty<A>, Ty<B>);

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

    /// This type and `other`, for a question about both.
    pub fn and<U: ?Sized>(self, _other: Ty<U>) -> Ty<Pair<T, U>> {
        Ty::NEW
    }
}

impl<T> Ty<T> {
    /// Evaluates `value` where a `T` is expected, with the coercions that this brings.
    #[inline]
    pub fn of(self, value: T) -> T {
        value
    }

    /// A type with room for a value of this one and of `other`.
    #[inline]
    pub fn beside<U>(self, _other: Ty<U>) -> Ty<(T, U)> {
        Ty::NEW
    }

    /// Gives back `value`, and settles `T` as its type. No expected type reaches it.
    #[inline]
    pub fn noted(self, value: T) -> <T as Itself>::Type {
        value
    }

    /// Settles `T` as the type of `value`.
    pub fn accept(self, _value: T) {}

    /// A `T`, for code under [`never!`](crate::__private::never).
    pub fn any(self) -> T {
        unreachable!("`Ty::any` is only written in code that never runs")
    }

    /// The type that `function` returns for a `T`.
    pub fn passed_to<R>(self, _function: impl FnOnce(T) -> R) -> Ty<R> {
        Ty::NEW
    }
}

/// Hides a type from inference until it is known.
pub trait Itself {
    /// `Self`.
    type Type;
}

impl<T> Itself for T {
    type Type = T;
}

/// The type of `place`.
pub fn type_of<T: ?Sized>(_place: &T) -> Ty<T> {
    Ty::NEW
}

/// Statements that are type-checked, but neither run nor borrow-checked.
///
/// They may therefore name moved values, and they keep no borrow alive.
#[doc(hidden)]
#[macro_export]
macro_rules! __never {
    ({ $($statement:tt)* }) => {
        #[allow(unreachable_code, unreachable_patterns, irrefutable_let_patterns)]
        #[allow(unused_must_use, unused_unsafe, unused_variables, deprecated)]
        #[allow(clippy::all, clippy::pedantic)]
        if false {
            loop {}
            $($statement)*
        }
    };
}

/// The value of an expression whose type says it all, computed without running it.
#[doc(hidden)]
#[macro_export]
macro_rules! __decide {
    ($question:expr) => {{
        let answer = $crate::__private::Ty::NEW;
        $crate::__private::never!({
            answer.accept($question);
        });
        answer.answer()
    }};
}

impl<T: Default> Ty<T> {
    /// The one value of a type that is an answer.
    #[inline]
    pub fn answer(self) -> T {
        T::default()
    }
}
