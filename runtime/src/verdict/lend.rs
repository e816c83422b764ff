//! A borrow of a place, which adds no `&` if the place holds a reference already.

/// `place.__lend()` is the place's value if that is a reference, and `&place` if not.
pub trait Lend: Sized {
    /// The reference that method lookup made.
    #[inline]
    fn __lend(self) -> Self {
        self
    }
}

/// As [`Lend`], for `&mut`.
pub trait LendMut: Sized {
    /// The reference that method lookup made.
    #[inline]
    fn __lend_mut(self) -> Self {
        self
    }
}

impl<T: ?Sized> Lend for &T {}
impl<T: ?Sized> Lend for &mut T {}
impl<T: ?Sized> LendMut for &mut T {}
