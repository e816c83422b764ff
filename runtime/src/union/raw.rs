//! The one form that every packed value passes through.

use core::mem;
use core::ptr::{self, NonNull};

/// A [`Pack`](super::Pack) value on its way into or out of a union: a number, or a pointer.
#[derive(Clone, Copy)]
pub struct Raw {
    pub(super) bits: u128,
    pub(super) address: *const (),
    /// The other half of a wide pointer.
    pub(super) metadata: *const (),
}

impl Raw {
    /// A number.
    #[inline(always)]
    #[must_use]
    pub const fn from_bits(bits: u128) -> Self {
        Self { bits, address: ptr::null(), metadata: ptr::null() }
    }

    /// The number.
    #[inline(always)]
    #[must_use]
    pub const fn bits(self) -> u128 {
        self.bits
    }

    /// A pointer, with its provenance.
    #[inline(always)]
    pub fn from_pointer<T: ?Sized>(pointer: NonNull<T>) -> Self {
        let pointer = pointer.as_ptr().cast_const();
        let [address, metadata] = halves(pointer);
        // Rust does not say which half is the address. The optimiser settles this check.
        let is_first = |probe| halves(pointer.with_addr(probe))[0].addr() == probe;
        assert!(
            is_first(1) && is_first(2),
            "wide pointers have a layout that modcons does not know"
        );
        Self { bits: 0, address, metadata }
    }

    /// The pointer.
    ///
    /// # Safety
    ///
    /// `self` came from `from_pointer` for this `T`.
    #[inline(always)]
    #[must_use]
    pub unsafe fn pointer<T: ?Sized>(self) -> NonNull<T> {
        // SAFETY: these are the words of that pointer, in their order, and it is not null.
        unsafe {
            // The optimiser cannot tell that of a masked word.
            core::hint::assert_unchecked(!self.address.is_null());
            mem::transmute_copy(&[self.address, self.metadata])
        }
    }
}

#[inline(always)]
fn halves<T: ?Sized>(pointer: *const T) -> [*const (); 2] {
    if const { size_of::<*const T>() == size_of::<usize>() } {
        return [pointer.cast(), ptr::null()];
    }
    // SAFETY: a wide pointer is two words, each a pointer or an integer. `transmute_copy` checks that
    // it is no shorter, and `Shape::pointer` keeps a longer one from being packed.
    unsafe { mem::transmute_copy(&pointer) }
}
