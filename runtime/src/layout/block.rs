//! A run of values that one shift and one comparison recognise.

/// The values from `start` on that differ from it only in their lowest `bits`.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub start: u128,
    pub bits: u32,
}

impl Block {
    /// The largest among the values from `first` up to `end`, of which there are fewer than 2⁶⁴.
    pub const fn within(first: u128, end: u128) -> Option<Self> {
        if first >= end {
            return None;
        }
        let mut bits = (end - first).ilog2();
        if first.next_multiple_of(1 << bits) + (1 << bits) > end {
            bits -= 1;
        }
        Some(Self { start: first.next_multiple_of(1 << bits), bits })
    }

    pub const fn last(self) -> u128 {
        self.start + (1 << self.bits) - 1
    }

    #[inline(always)]
    pub const fn contains(self, word: usize) -> bool {
        word >> self.bits == (self.start >> self.bits) as usize
    }
}
