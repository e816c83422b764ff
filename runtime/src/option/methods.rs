//! The methods of `Option` that read or consume.

use core::ops::Deref;
use core::option::IntoIter;
use core::slice;

use super::{InlineOption, Sentinel};

impl<T: Sentinel> InlineOption<T> {
    /// The same as `option`, if it can be stored. `From` panics instead.
    ///
    /// # Errors
    ///
    /// Hands the value back if it is [reserved](Self::is_reserved).
    #[inline]
    pub fn try_from_option(option: Option<T>) -> Result<Self, T> {
        option.map_or(Ok(Self::NONE), Self::try_some)
    }

    /// Whether there is a value.
    #[inline]
    #[must_use]
    pub const fn is_some(&self) -> bool {
        !self.is_none()
    }

    /// Whether there is a value, and it passes `test`.
    #[inline]
    #[must_use]
    pub fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool {
        self.into_option().is_some_and(test)
    }

    /// Whether there is no value, or it passes `test`.
    #[inline]
    #[must_use]
    pub fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool {
        self.into_option().is_none_or(test)
    }

    /// Borrows what the value points to.
    #[inline]
    pub fn as_deref(&self) -> Option<&T::Target>
    where
        T: Deref,
    {
        self.as_ref().map(T::deref)
    }

    /// A slice of the value, or an empty one.
    #[inline]
    pub const fn as_slice(&self) -> &[T] {
        match self.as_ref() {
            Some(value) => slice::from_ref(value),
            None => &[],
        }
    }

    /// Yields a reference to the value, if there is one.
    #[inline]
    pub fn iter(&self) -> IntoIter<&T> {
        self.as_ref().into_iter()
    }

    /// The value.
    ///
    /// # Panics
    ///
    /// If there is none.
    #[inline]
    #[track_caller]
    pub const fn unwrap(self) -> T {
        self.expect("called `InlineOption::unwrap()` on a `NONE` value")
    }

    /// The value, or `default`.
    #[inline]
    pub fn unwrap_or(self, default: T) -> T {
        self.into_option().unwrap_or(default)
    }

    /// The value, or what `default` returns.
    #[inline]
    pub fn unwrap_or_else(self, default: impl FnOnce() -> T) -> T {
        self.into_option().unwrap_or_else(default)
    }

    /// The value, or the default of `T`.
    #[inline]
    pub fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.into_option().unwrap_or_default()
    }

    /// Applies `f` to the value. For a result that is no [`Sentinel`], use `into_option().map(f)`.
    ///
    /// # Panics
    ///
    /// If the result is [reserved](Self::is_reserved).
    #[inline]
    #[track_caller]
    pub fn map<U: Sentinel>(self, f: impl FnOnce(T) -> U) -> InlineOption<U> {
        self.into_option().map(f).into()
    }

    /// `f` of the value, or `default`.
    #[inline]
    pub fn map_or<U>(self, default: U, f: impl FnOnce(T) -> U) -> U {
        self.into_option().map_or(default, f)
    }

    /// `f` of the value, or what `default` returns.
    #[inline]
    pub fn map_or_else<U>(self, default: impl FnOnce() -> U, f: impl FnOnce(T) -> U) -> U {
        self.into_option().map_or_else(default, f)
    }

    /// Shows the value to `f`, and returns the option.
    #[inline]
    #[expect(clippy::return_self_not_must_use, reason = "it may be called only for `f`")]
    pub fn inspect(self, f: impl FnOnce(&T)) -> Self {
        if let Some(value) = self.as_ref() {
            f(value);
        }
        self
    }

    /// The value as an `Ok`.
    ///
    /// # Errors
    ///
    /// `error`, if there is no value.
    #[inline]
    pub fn ok_or<E>(self, error: E) -> Result<T, E> {
        self.into_option().ok_or(error)
    }

    /// The value as an `Ok`.
    ///
    /// # Errors
    ///
    /// What `error` returns, if there is no value.
    #[inline]
    pub fn ok_or_else<E>(self, error: impl FnOnce() -> E) -> Result<T, E> {
        self.into_option().ok_or_else(error)
    }

    /// `other` if there is a value, and otherwise `NONE`.
    #[inline]
    pub fn and<U: Sentinel>(self, other: InlineOption<U>) -> InlineOption<U> {
        self.and_then(|_| other)
    }

    /// `f` of the value, or `NONE`.
    #[inline]
    pub fn and_then<U: Sentinel>(self, f: impl FnOnce(T) -> InlineOption<U>) -> InlineOption<U> {
        self.map_or(InlineOption::NONE, f)
    }

    /// This option if its value passes `test`, and otherwise `NONE`.
    #[inline]
    #[must_use]
    pub fn filter(self, test: impl FnOnce(&T) -> bool) -> Self {
        if self.as_ref().is_some_and(test) { self } else { Self::NONE }
    }

    /// This option if it has a value, and otherwise `other`.
    #[inline]
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        if self.is_some() { self } else { other }
    }

    /// This option if it has a value, and otherwise what `other` returns.
    #[inline]
    #[must_use]
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_some() { self } else { other() }
    }

    /// The option that has a value, if exactly one does, and otherwise `NONE`.
    #[inline]
    #[must_use]
    pub fn xor(self, other: Self) -> Self {
        match (self.is_some(), other.is_some()) {
            (true, false) => self,
            (false, true) => other,
            _ => Self::NONE,
        }
    }

    /// Both values, if there are two. A pair is no [`Sentinel`], so this is an `Option`.
    #[inline]
    pub fn zip<U: Sentinel>(self, other: InlineOption<U>) -> Option<(T, U)> {
        self.into_option().zip(other.into_option())
    }
}

impl<T: Sentinel> InlineOption<InlineOption<T>> {
    /// Removes one level of nesting.
    #[inline]
    pub const fn flatten(self) -> InlineOption<T> {
        if self.is_some() {
            return self.unwrap();
        }
        // A `const fn` cannot drop, and there is nothing to drop.
        core::mem::forget(self);
        InlineOption::NONE
    }
}

macro_rules! through_reference {
    ($($reference:ty),*) => {$(
        impl<T: Sentinel> InlineOption<$reference> {
            /// An option of a copy of the value that is borrowed.
            ///
            /// # Panics
            ///
            /// If that value is [reserved](Self::is_reserved).
            #[inline]
            #[must_use]
            #[track_caller]
            pub const fn copied(self) -> InlineOption<T>
            where
                T: Copy,
            {
                match self.into_option() {
                    Some(value) => InlineOption::some(*value),
                    None => InlineOption::NONE,
                }
            }

            /// An option of a clone of the value that is borrowed.
            ///
            /// # Panics
            ///
            /// If the clone is [reserved](Self::is_reserved).
            #[inline]
            #[must_use]
            #[track_caller]
            pub fn cloned(self) -> InlineOption<T>
            where
                T: Clone,
            {
                self.into_option().cloned().into()
            }
        }
    )*};
}

through_reference!(&T, &mut T);
