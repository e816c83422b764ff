//! The stand-in for a reference to a string or vector that is packed, and so is nowhere in memory.

use alloc::borrow::{Cow, ToOwned};
use alloc::string::String;
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::cmp::Ordering;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Deref;
use core::ptr::{self, NonNull};
use core::{fmt, slice};

use super::buffered::{Buffered, target_of};
use super::{Lent, Raw};
use crate::layout::Address;

/// A `String`, `Vec` or `Cow` in a union's view. A `&Buffer<B>` is used as a `&B` would be.
///
/// It dereferences to the `str` or slice for as long as the union is borrowed, and
/// [`clone`](Self::clone) gives the `B`.
#[repr(C)]
pub struct Buffer<B> {
    _owner: PhantomData<B>,
    /// Two words of a union, or the three or more of a `B`. So one type serves every layout.
    words: [MaybeUninit<usize>],
}

impl<B: Buffered> Buffer<B> {
    const PACKED_WORDS: usize = 2;

    /// # Safety
    ///
    /// A `B` is packed from `word` on, with all of its address in the lowest bits. Those two words do
    /// not change during `'a`.
    #[inline(always)]
    pub(super) unsafe fn packed<'a>(word: NonNull<u8>) -> &'a Self {
        // SAFETY: the caller's promise, passed on.
        unsafe { Self::new(word.cast(), Self::PACKED_WORDS) }
    }

    #[inline(always)]
    pub(super) fn in_place(owner: &B) -> &Self {
        const {
            assert!(size_of::<B>() > Self::PACKED_WORDS * size_of::<usize>());
            assert!(align_of::<B>() == align_of::<usize>());
        };
        // SAFETY: these are the words of `owner`, which by `Buffered` do not change while it is shared.
        unsafe { Self::new(NonNull::from(owner).cast(), size_of::<B>() / size_of::<usize>()) }
    }

    /// # Safety
    ///
    /// They are the words of a `B`, packed or in place, and can be borrowed for `'a`.
    #[inline(always)]
    unsafe fn new<'a>(first: NonNull<usize>, words: usize) -> &'a Self {
        // SAFETY: the caller can borrow these words for `'a`, and they are all that a `Buffer` has.
        unsafe { &*(ptr::slice_from_raw_parts(first.as_ptr(), words) as *const Self) }
    }

    /// The raw form if it is packed, and else the owner.
    #[inline(always)]
    fn unpack(&self) -> Result<Raw, &B> {
        let words = self.words.as_ptr();
        // SAFETY: `packed` or `in_place` made the buffer, as the length tells.
        unsafe {
            if self.words.len() != Self::PACKED_WORDS {
                return Err(&*words.cast());
            }
            let [first, metadata] = words.cast::<[*const (); 2]>().read();
            let address = first.map_addr(|bits| Address::without(0).expand_lowest(bits));
            Ok(Raw { bits: 0, address, metadata })
        }
    }

    /// The string, vector or `Cow` itself, for code that needs a `&B`: pass `&buffer.owner()`.
    #[inline]
    #[must_use]
    pub fn owner(&self) -> Lent<'_, B> {
        match self.unpack() {
            // SAFETY: the union keeps the value for as long as the buffer is borrowed.
            Ok(raw) => unsafe { Lent::copied(|copy| B::lend(raw, copy)) },
            Err(owner) => Lent::in_place(owner),
        }
    }

    /// A clone of the string, vector or `Cow`.
    #[inline]
    #[must_use]
    #[expect(clippy::should_implement_trait, reason = "it gives the owner, as for a `&String`")]
    pub fn clone(&self) -> B
    where
        B: Clone,
    {
        B::clone(&self.owner())
    }
}

impl Buffer<String> {
    /// As [`String::as_str`].
    #[inline]
    #[must_use]
    pub fn as_str(&self) -> &str {
        self
    }

    /// As [`String::capacity`].
    #[inline]
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.owner().capacity()
    }
}

impl<T> Buffer<Vec<T>> {
    /// As [`Vec::as_slice`].
    #[inline]
    #[must_use]
    pub fn as_slice(&self) -> &[T] {
        self
    }

    /// As [`Vec::capacity`].
    #[inline]
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.owner().capacity()
    }
}

impl<B: Buffered> Deref for Buffer<B> {
    type Target = B::Target;

    #[inline]
    fn deref(&self) -> &B::Target {
        match self.unpack() {
            // SAFETY: as in `owner`.
            Ok(raw) => unsafe { target_of::<B>(raw) },
            Err(owner) => owner,
        }
    }
}

impl<B: Buffered<Target: AsRef<U>>, U: ?Sized> AsRef<U> for Buffer<B> {
    #[inline]
    fn as_ref(&self) -> &U {
        (**self).as_ref()
    }
}

impl<B: Buffered<Target = str>> Borrow<str> for Buffer<B> {
    #[inline]
    fn borrow(&self) -> &str {
        self
    }
}

impl<B: Buffered<Target = [T]>, T> Borrow<[T]> for Buffer<B> {
    #[inline]
    fn borrow(&self) -> &[T] {
        self
    }
}

impl<B: Buffered + Clone + Borrow<Self>> ToOwned for Buffer<B> {
    type Owned = B;

    #[inline]
    fn to_owned(&self) -> B {
        self.clone()
    }
}

impl<'a, B: Buffered<Target = [T]>, T: 'a> IntoIterator for &'a Buffer<B> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> slice::Iter<'a, T> {
        self.iter()
    }
}

/// What an owner can do with a buffer, such as to be found by one in a map.
macro_rules! owners {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Borrow<Buffer<Self>> for $ty {
            #[inline]
            fn borrow(&self) -> &Buffer<Self> {
                Buffer::in_place(self)
            }
        }

        impl<$($generics)*> From<&Buffer<Self>> for $ty where Self: Clone {
            #[inline]
            fn from(buffer: &Buffer<Self>) -> Self {
                buffer.clone()
            }
        }
    )*};
}

owners! {
    [] String;
    [T] Vec<T>;
    [T: ToOwned<Owned: Buffered<Target = T>> + ?Sized] Cow<'_, T>;
}

/// `==` in both directions, with each type that is borrowed as the same target.
macro_rules! equal_to {
    ($([$($generics:tt)*] $target:ty: $other:ty;)*) => {$(
        impl<B: Buffered<Target = $target>, $($generics)*> PartialEq<$other> for Buffer<B> {
            #[inline]
            fn eq(&self, other: &$other) -> bool {
                **self == other[..]
            }
        }

        impl<B: Buffered<Target = $target>, $($generics)*> PartialEq<Buffer<B>> for $other {
            #[inline]
            fn eq(&self, other: &Buffer<B>) -> bool {
                self[..] == **other
            }
        }
    )*};
}

equal_to! {
    [] str: str;
    [] str: &str;
    [] str: String;
    [] str: Cow<'_, str>;
    [T: PartialEq] [T]: [T];
    [T: PartialEq] [T]: &[T];
    [T: PartialEq, const N: usize] [T]: [T; N];
    [T: PartialEq] [T]: Vec<T>;
    [T: PartialEq + Clone] [T]: Cow<'_, [T]>;
}

impl<B: Buffered<Target: PartialEq>> PartialEq for Buffer<B> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<B: Buffered<Target: Eq>> Eq for Buffer<B> {}

impl<B: Buffered<Target: PartialOrd>> PartialOrd for Buffer<B> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        B::Target::partial_cmp(self, other)
    }
}

impl<B: Buffered<Target: Ord>> Ord for Buffer<B> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        B::Target::cmp(self, other)
    }
}

impl<B: Buffered<Target: Hash>> Hash for Buffer<B> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        B::Target::hash(self, state);
    }
}

impl<B: Buffered<Target: fmt::Debug>> fmt::Debug for Buffer<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        B::Target::fmt(self, f)
    }
}

impl<B: Buffered<Target: fmt::Display>> fmt::Display for Buffer<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        B::Target::fmt(self, f)
    }
}

#[cfg(feature = "serde")]
impl<B: Buffered<Target: serde::Serialize>> serde::Serialize for Buffer<B> {
    #[inline]
    fn serialize<S: serde::Serializer>(&self, format: S) -> Result<S::Ok, S::Error> {
        B::Target::serialize(self, format)
    }
}
