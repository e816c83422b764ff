//! A pointer or collection that guards whatever recurses through it.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet, BinaryHeap, LinkedList, VecDeque};
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::future::Future;
use core::hash::{Hash, Hasher};
use core::mem::ManuallyDrop;
use core::ops::{Deref, DerefMut};
use core::pin::Pin;
use core::task::{Context, Poll};
use core::{fmt, slice};

use super::guard::guarded;
use super::lazy::{Guarded, Usual, drop_guarded, run};

/// A `Box`, `Rc`, `Arc` or collection under which dropping and plain derives are stack-safe.
///
/// It has the layout of `P`, and clones, compares, hashes, prints and serialises as `P` does. The
/// type that holds it needs no attribute and gets no `Drop` impl, so its fields can still be moved
/// out.
///
/// ```
/// use modcons::Deep;
///
/// #[derive(Clone, PartialEq)]
/// enum List {
///     Nil,
///     Cons(u32, Deep<Box<List>>),
/// }
///
/// let list = (0..100_000).fold(List::Nil, |rest, x| List::Cons(x, rest.into()));
/// assert!(list.clone() == list);
///
/// let List::Cons(_, rest) = list else { unreachable!() };
/// assert!(matches!(rest.into_value(), List::Cons(99_998, _)));
/// ```
///
/// It also guards a chain of futures or iterators that no marked function builds. It is a
/// [`Future`] if `P` is, and its `into_iter()` is [`Guarded`].
///
/// ```
/// use modcons::Deep;
///
/// let mut numbers: Box<dyn Iterator<Item = u32>> = Box::new(0..3);
/// for _ in 0..100_000 {
///     numbers = Box::new(Deep::new(numbers).into_iter().map(|n| n + 1));
/// }
/// assert_eq!(numbers.last(), Some(100_002));
/// ```
///
/// `into()` makes a `Deep<Box<T>>` from a `T`, and wraps any of std's collections.
#[repr(transparent)]
pub struct Deep<P>(ManuallyDrop<P>);

impl<P> Deep<P> {
    /// Wraps a pointer or collection.
    #[inline]
    pub const fn new(pointer: P) -> Self {
        Self(ManuallyDrop::new(pointer))
    }

    /// Unwraps the pointer or collection.
    ///
    /// Call it as `Deep::into_inner(deep)`, which cannot hide a method of the target.
    #[inline]
    pub fn into_inner(this: Self) -> P {
        let mut this = ManuallyDrop::new(this);
        // SAFETY: the field is live until `Deep::drop`, which the outer `ManuallyDrop` keeps from
        // running, and `this` is not used again.
        unsafe { ManuallyDrop::take(&mut this.0) }
    }
}

impl<T> Deep<Box<T>> {
    /// Moves the value out of its box, as `*boxed` does.
    #[inline]
    #[must_use]
    pub fn into_value(self) -> T {
        *Self::into_inner(self)
    }
}

impl<P> Drop for Deep<P> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the field is live until now, and nothing uses it after its owner's `drop`.
        unsafe { drop_guarded(&mut self.0, Usual) }
    }
}

impl<P> Deref for Deep<P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        &self.0
    }
}

impl<P> DerefMut for Deep<P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut P {
        &mut self.0
    }
}

impl<T> From<T> for Deep<Box<T>> {
    #[inline]
    fn from(value: T) -> Self {
        Self::new(Box::new(value))
    }
}

macro_rules! from_collections {
    ($($($segment:ident)::+ <$($Parameter:ident),*>),*) => {$(
        impl<$($Parameter),*> From<$($segment)::+<$($Parameter),*>>
            for Deep<$($segment)::+<$($Parameter),*>>
        {
            #[inline]
            fn from(collection: $($segment)::+<$($Parameter),*>) -> Self {
                Self::new(collection)
            }
        }
    )*};
}

from_collections!(Vec<T>, VecDeque<T>, LinkedList<T>, BinaryHeap<T>, BTreeSet<T>, BTreeMap<K, V>);
#[cfg(feature = "std")]
from_collections!(std::collections::HashSet<T, S>, std::collections::HashMap<K, V, S>);

impl<P: Future> Future for Deep<P> {
    type Output = P::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<P::Output> {
        // SAFETY: pinning a `Deep` pins `P`. It is `Unpin` only if `P` is, and the orphan rule lets
        // no other crate change that. `drop` drops `P` in place, without fail. `deref_mut`,
        // `into_inner` and all else that could move `P` need a `&mut Self` or a `Self`, which a
        // `Pin` gives only if `P` is `Unpin`.
        let future = unsafe { self.map_unchecked_mut(|this| &mut *this.0) };
        run::<P, _, _>(Usual, move || future.poll(context))
    }
}

impl<P: Default> Default for Deep<P> {
    #[inline]
    fn default() -> Self {
        Self::new(P::default())
    }
}

impl<P: FromIterator<T>, T> FromIterator<T> for Deep<P> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::new(P::from_iter(items))
    }
}

impl<P: IntoIterator> IntoIterator for Deep<P> {
    type Item = P::Item;
    type IntoIter = Guarded<P::IntoIter>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        Guarded::__new(Self::into_inner(self), Usual).map_value(P::into_iter)
    }
}

// For `Vec` alone: a bound on `&P` would send rustc round in circles in unrelated code.
impl<'a, T> IntoIterator for &'a Deep<Vec<T>> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Deep<Vec<T>> {
    type Item = &'a mut T;
    type IntoIter = slice::IterMut<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<P: Clone> Clone for Deep<P> {
    #[inline]
    fn clone(&self) -> Self {
        Self::new(guarded(move || P::clone(self)))
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        guarded(move || P::clone_from(self, source));
    }
}

impl<P: fmt::Debug> fmt::Debug for Deep<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        guarded(move || P::fmt(self, f))
    }
}

impl<P: fmt::Display> fmt::Display for Deep<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        guarded(move || P::fmt(self, f))
    }
}

impl<P: PartialEq> PartialEq for Deep<P> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        guarded(move || P::eq(self, other))
    }
}

impl<P: Eq> Eq for Deep<P> {}

impl<P: PartialOrd> PartialOrd for Deep<P> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        guarded(move || P::partial_cmp(self, other))
    }
}

impl<P: Ord> Ord for Deep<P> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        guarded(move || P::cmp(self, other))
    }
}

impl<P: Hash> Hash for Deep<P> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        guarded(move || P::hash(self, state));
    }
}
