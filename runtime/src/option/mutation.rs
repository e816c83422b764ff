//! The methods that change an option in place.

use core::ops::DerefMut;
use core::option::IntoIter;
use core::{mem, slice};

use super::{InlineOption, Sentinel, SpareSentinel};

impl<T: Sentinel> InlineOption<T> {
    /// Moves the option out, and leaves `NONE`.
    #[inline]
    #[expect(clippy::return_self_not_must_use, reason = "it may be called only to clear")]
    pub const fn take(&mut self) -> Self {
        mem::replace(self, Self::NONE)
    }

    /// Moves the option out if its value passes `test`, which may change it.
    ///
    /// # Panics
    ///
    /// As [`update`](Self::update) does.
    #[inline]
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "it may be called only to clear")]
    pub fn take_if(&mut self, test: impl FnOnce(&mut T) -> bool) -> Self {
        if self.update(test) == Some(true) { self.take() } else { Self::NONE }
    }

    /// Stores `value`, and returns the option as it was.
    ///
    /// # Panics
    ///
    /// If `value` is [reserved](Self::is_reserved). The option is then unchanged.
    #[inline]
    #[track_caller]
    #[expect(clippy::return_self_not_must_use, reason = "it may be called only to store")]
    pub const fn replace(&mut self, value: T) -> Self {
        mem::replace(self, Self::some(value))
    }

    /// Lets `change` alter the value, if there is one, and returns what it returns.
    ///
    /// If `change` panics, what it has altered so far is kept.
    ///
    /// # Panics
    ///
    /// If the new value is [reserved](Self::is_reserved). A number then keeps its old value. A
    /// pointer, which `change` may have moved away, leaves `NONE`.
    #[inline]
    #[track_caller]
    pub fn update<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut loan = Loan { value: self.copy_or_take(), owner: self };
        let result = change(loan.value.as_mut()?);
        *loan.owner = loan.value.take().into();
        Some(result)
    }
}

/// A value that is out of its option, and goes back if the borrower panics.
struct Loan<'a, T: Sentinel> {
    value: Option<T>,
    owner: &'a mut InlineOption<T>,
}

impl<T: Sentinel> Drop for Loan<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(Ok(option)) = self.value.take().map(InlineOption::try_some) {
            *self.owner = option;
        }
    }
}

// The bound is on each method, because there rustc prints the trait's advice.
impl<T: Sentinel> InlineOption<T> {
    /// Mutably borrows what the value points to.
    #[inline]
    pub fn as_deref_mut(&mut self) -> Option<&mut T::Target>
    where
        T: SpareSentinel + DerefMut,
    {
        self.as_mut().map(T::deref_mut)
    }

    /// A mutable slice of the value, or an empty one.
    #[inline]
    pub const fn as_mut_slice(&mut self) -> &mut [T]
    where
        T: SpareSentinel,
    {
        match self.as_mut() {
            Some(value) => slice::from_mut(value),
            None => &mut [],
        }
    }

    /// Yields a mutable reference to the value, if there is one.
    #[inline]
    pub fn iter_mut(&mut self) -> IntoIter<&mut T>
    where
        T: SpareSentinel,
    {
        self.as_mut().into_iter()
    }

    /// Stores `value`, and borrows it. For numbers, use [`replace`](Self::replace).
    #[inline]
    pub fn insert(&mut self, value: T) -> &mut T
    where
        T: SpareSentinel,
    {
        *self = Self::some(value);
        self.as_mut().unwrap_or_else(|| unreachable!())
    }

    /// Borrows the value, after storing `value` if there is none.
    #[inline]
    pub fn get_or_insert(&mut self, value: T) -> &mut T
    where
        T: SpareSentinel,
    {
        self.get_or_insert_with(|| value)
    }

    /// Borrows the value, after storing the default of `T` if there is none.
    #[inline]
    pub fn get_or_insert_default(&mut self) -> &mut T
    where
        T: SpareSentinel + Default,
    {
        self.get_or_insert_with(T::default)
    }

    /// Borrows the value, after storing what `make` returns if there is none.
    #[inline]
    pub fn get_or_insert_with(&mut self, make: impl FnOnce() -> T) -> &mut T
    where
        T: SpareSentinel,
    {
        if self.is_none() {
            *self = Self::some(make());
        }
        self.as_mut().unwrap_or_else(|| unreachable!())
    }
}
