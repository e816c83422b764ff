//! Which cells can stand in for each other.

use core::num::NonZeroU64;
use core::ptr::NonNull;

use super::{Header, Heap};
use crate::nursery;

/// A header, a size and an alignment, in one number that is cheap to compare.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Kind(NonZeroU64);

/// Frees a cell of the given kind, and does not touch its contents.
///
/// The ABI tells the optimiser that it cannot unwind, so the value that has left the cell can stay in
/// registers. An allocator must not unwind in any case.
pub type Free = unsafe extern "C" fn(NonNull<u8>, Kind);

/// From the lowest bit: a one, the header, the logarithm of the alignment, and the size.
const HEADER: u32 = 1;
const ALIGNMENT: u32 = 3;
const SIZE: u32 = 9;

impl Kind {
    /// That of the cells of `P`.
    pub const fn of<P: Heap>() -> Self {
        Self::new::<P::Target>(P::HEADER)
    }

    /// That of a cell with a `T` after `header`.
    ///
    /// Sizes from 2^55 on are not told apart, as no address space holds such a cell.
    pub const fn new<T>(header: Header) -> Self {
        let size = (size_of::<T>() as u64).saturating_mul(1 << SIZE);
        let alignment = (align_of::<T>().ilog2() as u64) << ALIGNMENT;
        Self(NonZeroU64::new(size | alignment | (header as u64) << HEADER | 1).unwrap())
    }

    /// The size of what the cell holds.
    #[inline]
    pub const fn size(self) -> usize {
        (self.0.get() >> SIZE) as usize
    }

    /// The alignment of what the cell holds.
    #[inline]
    pub const fn alignment(self) -> usize {
        1 << (self.without_size() >> ALIGNMENT)
    }

    /// Whether such cells come from the nursery, which is as quick as the stock.
    #[inline(always)]
    pub const fn is_in_nursery(self) -> bool {
        let header = (self.without_size() % (1 << ALIGNMENT)) >> HEADER;
        header == Header::WordAligned as usize && nursery::serves(self.size(), self.alignment())
    }

    /// A small number that is consecutive for nodes whose sizes are consecutive words.
    #[cfg(feature = "std")]
    #[inline]
    pub const fn hash(self) -> usize {
        self.size() / size_of::<usize>() + (self.without_size() >> HEADER) * 11
    }

    #[inline]
    const fn without_size(self) -> usize {
        (self.0.get() % (1 << SIZE)) as usize
    }
}
