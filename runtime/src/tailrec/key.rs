//! Tells the shapes of one loop apart by the variant of a node, so that the trail need not.

use core::hash::{Hash, Hasher};
use core::mem;
use core::ptr::NonNull;

use super::Path;

/// See [`key`].
pub struct Key<const READS: bool, Rest>(Rest);

/// Stays in place, at a node whose variant may tell the shapes of one loop apart.
///
/// The paths of all those shapes are the same up to here, so `Path::key` of any one of them can be
/// asked about a level of any other.
#[inline]
pub fn key<Rest>(rest: Rest) -> Key<true, Rest> {
    Key(rest)
}

/// The start of each path in a loop whose levels differ in type. It gives all the same key.
#[inline]
pub fn no_key<Rest>(rest: Rest) -> Key<false, Rest> {
    Key(rest)
}

/// Turns a discriminant into a number. Two may collide, which only costs a record of the path.
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |key, &byte| key.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

// SAFETY: the way is that of the rest, and a discriminant is hashed without the user's code.
unsafe impl<const READS: bool, T, Rest: Path<T>> Path<T> for Key<READS, Rest> {
    type Remains = Rest::Remains;
    const HAS_PLACEHOLDER: bool = Rest::HAS_PLACEHOLDER;

    #[inline]
    unsafe fn descend(self, at: NonNull<T>, key: &mut u64) -> NonNull<u8> {
        // SAFETY: `at` holds a node, which is all that `Self::key` needs.
        unsafe {
            *key = <Self as Path<T>>::key(at);
            self.0.descend(at, key)
        }
    }

    #[inline]
    unsafe fn key(at: NonNull<T>) -> u64 {
        let mut hasher = KeyHasher(0);
        if READS {
            // SAFETY: `at` holds a valid node, of which only the discriminant is read.
            mem::discriminant(unsafe { at.as_ref() }).hash(&mut hasher);
        }
        hasher.finish()
    }

    #[inline]
    unsafe fn hole(at: NonNull<T>) -> NonNull<u8> {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::hole(at) }
    }

    unsafe fn dismantle(at: NonNull<T>) -> Self::Remains {
        // SAFETY: the caller's promise, passed on.
        unsafe { Rest::dismantle(at) }
    }
}
