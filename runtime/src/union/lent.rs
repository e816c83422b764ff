//! A borrow of a field that may be packed, and the traits that every stand-in for a field passes on.

use core::mem::MaybeUninit;
use core::ops::Deref;
use core::ptr;

use super::pointer::Points;

/// A union's field that is borrowed for `'a`. It dereferences to the field.
pub struct Lent<'a, T>(Result<MaybeUninit<T>, &'a T>);

impl<'a, T> Lent<'a, T> {
    /// # Safety
    ///
    /// `write` makes a copy that can be read through a shared reference during `'a`.
    #[inline]
    pub(super) unsafe fn copied(write: impl FnOnce(*mut T)) -> Self {
        let mut copy = MaybeUninit::uninit();
        write(copy.as_mut_ptr());
        Self(Ok(copy))
    }

    #[inline]
    pub(super) fn in_place(field: &'a T) -> Self {
        Self(Err(field))
    }

    /// The target of a standard pointer, for as long as the union is borrowed.
    ///
    /// ```
    /// type Name = Box<String>;
    ///
    /// #[modcons::inline_union]
    /// enum Key {
    ///     Number(u32),
    ///     Named(#[pack(pointer)] Name),
    /// }
    ///
    /// fn name(key: &Key) -> Option<&String> {
    ///     key.as_named().map(|lent| modcons::Lent::target(&lent))
    /// }
    ///
    /// assert_eq!(name(&Key::Named(Box::new("x".into()))).unwrap(), "x");
    /// ```
    #[inline]
    pub fn target(this: &Self) -> &'a T::Target
    where
        T: Points,
    {
        // SAFETY: the target of such a pointer lies outside the copy, and the union keeps it for `'a`.
        unsafe { &*ptr::from_ref(T::deref(this)) }
    }
}

impl<T> Deref for Lent<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match &self.0 {
            // SAFETY: `copied`'s caller allowed it.
            Ok(copy) => unsafe { copy.assume_init_ref() },
            Err(field) => field,
        }
    }
}

/// Gives a stand-in the traits of the pointer, which `$get` dereferences to.
macro_rules! like_the_pointer {
    ($ty:ty $(where P: $bound:path)?, |$this:ident| $get:expr) => {
        const _: () = {
            use core::cmp::Ordering;
            use core::fmt;
            use core::hash::{Hash, Hasher};

            #[inline]
            #[allow(clippy::elidable_lifetime_names, reason = "a `Lent` has another")]
            fn get<'a, P $(: $bound)?>($this: &'a $ty) -> impl Deref<Target = P> + 'a {
                $get
            }

            impl<P: fmt::Debug $(+ $bound)?> fmt::Debug for $ty {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    P::fmt(&get(self), f)
                }
            }

            impl<P: fmt::Display $(+ $bound)?> fmt::Display for $ty {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    P::fmt(&get(self), f)
                }
            }

            impl<P: PartialEq $(+ $bound)?> PartialEq for $ty {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    *get(self) == *get(other)
                }
            }

            impl<P: PartialEq $(+ $bound)?> PartialEq<P> for $ty {
                #[inline]
                fn eq(&self, other: &P) -> bool {
                    *get(self) == *other
                }
            }

            impl<P: Eq $(+ $bound)?> Eq for $ty {}

            impl<P: PartialOrd $(+ $bound)?> PartialOrd for $ty {
                #[inline]
                fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                    P::partial_cmp(&get(self), &get(other))
                }
            }

            impl<P: Ord $(+ $bound)?> Ord for $ty {
                #[inline]
                fn cmp(&self, other: &Self) -> Ordering {
                    P::cmp(&get(self), &get(other))
                }
            }

            impl<P: Hash $(+ $bound)?> Hash for $ty {
                #[inline]
                fn hash<H: Hasher>(&self, state: &mut H) {
                    P::hash(&get(self), state);
                }
            }
        };
    };
}

pub(super) use like_the_pointer;

like_the_pointer!(Lent<'_, P>, |lent| &**lent);
