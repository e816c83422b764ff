//! One type for values of every type, and the embeddings that lead into it and out again.
//!
//! A projection compares the embedding, and then the address of the type's description. It compares
//! `TypeId`s, by an indirect call, only if the first matches and the second does not: when a shared
//! embedding meets a shared value of another type, or when the compiler gave the injecting and the
//! projecting code a copy of the description each.

mod erased;
mod key;

use alloc::boxed::Box;
use core::any::{self, Any};
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

use erased::Erased;
use key::Key;

/// A value of any `'static` type, which only the [`Embedding`] that injected it can get back.
///
/// A value of up to two words, aligned to at most 8 bytes, is held inline. Any other is boxed.
///
/// `Bounds` says what is known of the value: nothing by default, and `Send + Sync` in a
/// [`SyncUniversal`].
pub struct Universal<Bounds: ?Sized = dyn Any> {
    value: Erased,
    key: Key,
    bounds: PhantomData<Box<Bounds>>,
}

/// A [`Universal`] that is `Send` and `Sync`, made by [`Embedding::inject_sync`].
pub type SyncUniversal = Universal<dyn Any + Send + Sync>;

// SAFETY: only `inject_sync` makes this type, from a value that is `Send`. `project` hands back the
// flavour that it was given, and `project_mut` cannot change the value's type.
unsafe impl Send for SyncUniversal {}
// SAFETY: likewise the value is `Sync`, and `&self` gives no more than a shared reference to it.
unsafe impl Sync for SyncUniversal {}

impl<Bounds: ?Sized> Universal<Bounds> {
    #[inline]
    fn new(value: Erased, key: Key) -> Self {
        Self { value, key, bounds: PhantomData }
    }
}

impl From<SyncUniversal> for Universal {
    #[inline]
    fn from(universal: SyncUniversal) -> Self {
        Self::new(universal.value, universal.key)
    }
}

impl<Bounds: ?Sized> fmt::Debug for Universal<Bounds> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universal").finish_non_exhaustive()
    }
}

/// A way to put a `T` into a [`Universal`], and to get it back.
///
/// Copies of an embedding are the same embedding. Two are equal when each projects what the other
/// injects.
///
/// ```
/// use modcons::Embedding;
///
/// let (width, height) = (Embedding::<u32>::fresh(), Embedding::<u32>::fresh());
/// let value = width.inject(640);
/// let value = height.project(value).unwrap_err();
/// assert_eq!(width.project(value).unwrap(), 640);
/// ```
pub struct Embedding<T> {
    key: Key,
    /// A subtype has another `TypeId`, so a coerced embedding would refuse its own values.
    invariant: PhantomData<fn(T) -> T>,
}

impl<T: 'static> Embedding<T> {
    /// A new embedding, which projects only what it injected itself.
    ///
    /// # Panics
    ///
    /// After `usize::MAX` calls, on a target that has no 64-bit atomics.
    #[cfg(target_has_atomic = "ptr")]
    #[inline]
    #[must_use]
    pub fn fresh() -> Self {
        Self { key: Key::fresh(), invariant: PhantomData }
    }

    /// The embedding of `T` that everyone shares, in every thread and crate.
    #[inline]
    #[must_use]
    pub const fn shared() -> Self {
        Self { key: Key::SHARED, invariant: PhantomData }
    }

    /// Wraps `value`.
    #[inline]
    #[must_use]
    pub fn inject(self, value: T) -> Universal {
        Universal::new(Erased::new(value), self.key)
    }

    /// Wraps `value` so that other threads can have it.
    #[inline]
    #[must_use]
    pub fn inject_sync(self, value: T) -> SyncUniversal
    where
        T: Send + Sync,
    {
        Universal::new(Erased::new(value), self.key)
    }

    /// Unwraps a value that this embedding injected.
    ///
    /// # Errors
    ///
    /// Hands `universal` back unchanged if another embedding injected it.
    #[inline]
    pub fn project<B: ?Sized>(self, universal: Universal<B>) -> Result<T, Universal<B>> {
        let Universal { value, key, .. } = universal;
        let projected = if key == self.key { value.take() } else { Err(value) };
        projected.map_err(|value| Universal::new(value, key))
    }

    /// Borrows the value, if this embedding injected it.
    #[inline]
    #[must_use]
    pub fn project_ref<B: ?Sized>(self, universal: &Universal<B>) -> Option<&T> {
        if universal.key == self.key { universal.value.get() } else { None }
    }

    /// Borrows the value mutably, if this embedding injected it.
    #[inline]
    #[must_use]
    pub fn project_mut<B: ?Sized>(self, universal: &mut Universal<B>) -> Option<&mut T> {
        if universal.key == self.key { universal.value.get_mut() } else { None }
    }
}

// Derives would ask the same of `T`.
impl<T> Clone for Embedding<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Embedding<T> {}

impl<T> PartialEq for Embedding<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<T> Eq for Embedding<T> {}

impl<T> Hash for Embedding<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl<T> fmt::Debug for Embedding<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Embedding<{}>({})", any::type_name::<T>(), self.key)
    }
}
