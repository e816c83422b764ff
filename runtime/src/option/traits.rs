//! The std traits. Each goes through `Option`, and so gives what `Option` gives.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::iter::{Product, Sum};
use core::option::IntoIter;

use super::{InlineOption, Sentinel, SpareSentinel};

impl<T: Sentinel> Default for InlineOption<T> {
    #[inline]
    fn default() -> Self {
        Self::NONE
    }
}

#[expect(clippy::expl_impl_clone_on_copy, reason = "the slot of an owner is not `Clone`")]
impl<T: Sentinel + Clone> Clone for InlineOption<T> {
    #[inline]
    fn clone(&self) -> Self {
        self.as_ref().cloned().into()
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if source.as_ref().and_then(|new| self.update(|old| old.clone_from(new))).is_none() {
            *self = source.clone();
        }
    }
}

impl<T: Sentinel + fmt::Debug> fmt::Debug for InlineOption<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}

impl<T: Sentinel + PartialEq> PartialEq for InlineOption<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.as_ref() == other.as_ref()
    }
}

impl<T: Sentinel + Eq> Eq for InlineOption<T> {}

impl<T: Sentinel + PartialOrd> PartialOrd for InlineOption<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.as_ref().partial_cmp(&other.as_ref())
    }
}

impl<T: Sentinel + Ord> Ord for InlineOption<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_ref().cmp(&other.as_ref())
    }
}

impl<T: Sentinel + Hash> Hash for InlineOption<T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_ref().hash(state);
    }
}

/// Panics if the value is [reserved](InlineOption::is_reserved).
impl<T: Sentinel> From<T> for InlineOption<T> {
    #[inline]
    #[track_caller]
    fn from(value: T) -> Self {
        Self::some(value)
    }
}

/// Panics if the value is [reserved](InlineOption::is_reserved).
impl<T: Sentinel> From<Option<T>> for InlineOption<T> {
    #[inline]
    #[track_caller]
    fn from(option: Option<T>) -> Self {
        match option {
            Some(value) => Self::some(value),
            None => Self::NONE,
        }
    }
}

impl<T: Sentinel> From<InlineOption<T>> for Option<T> {
    #[inline]
    fn from(option: InlineOption<T>) -> Self {
        option.into_option()
    }
}

impl<'a, T: Sentinel> From<&'a InlineOption<T>> for Option<&'a T> {
    #[inline]
    fn from(option: &'a InlineOption<T>) -> Self {
        option.as_ref()
    }
}

impl<'a, T: SpareSentinel> From<&'a mut InlineOption<T>> for Option<&'a mut T> {
    #[inline]
    fn from(option: &'a mut InlineOption<T>) -> Self {
        option.as_mut()
    }
}

impl<T: Sentinel> IntoIterator for InlineOption<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.into_option().into_iter()
    }
}

impl<'a, T: Sentinel> IntoIterator for &'a InlineOption<T> {
    type Item = &'a T;
    type IntoIter = IntoIter<&'a T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T: SpareSentinel> IntoIterator for &'a mut InlineOption<T> {
    type Item = &'a mut T;
    type IntoIter = IntoIter<&'a mut T>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

/// Collects the values, or stops at the first `NONE`.
impl<T: Sentinel, C: FromIterator<T>> FromIterator<InlineOption<T>> for Option<C> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = InlineOption<T>>>(options: I) -> Self {
        options.into_iter().map(InlineOption::into_option).collect()
    }
}

/// Stops at the first `NONE`. Panics if the sum is [reserved](InlineOption::is_reserved).
impl<T: Sentinel + Sum<U>, U: Sentinel> Sum<InlineOption<U>> for InlineOption<T> {
    #[inline]
    fn sum<I: Iterator<Item = InlineOption<U>>>(options: I) -> Self {
        options.map(InlineOption::into_option).sum::<Option<T>>().into()
    }
}

/// Stops at the first `NONE`. Panics if the product is [reserved](InlineOption::is_reserved).
impl<T: Sentinel + Product<U>, U: Sentinel> Product<InlineOption<U>> for InlineOption<T> {
    #[inline]
    fn product<I: Iterator<Item = InlineOption<U>>>(options: I) -> Self {
        options.map(InlineOption::into_option).product::<Option<T>>().into()
    }
}
