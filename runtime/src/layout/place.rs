//! Where one field lies in the words of a packed union.

use super::address::mask;
use super::{Address, WORD};

/// The most words that the bits of one field take.
pub(super) const PIECES_PER_FIELD: usize = (u128::BITS / WORD) as usize;

/// Some adjacent bits of one word. Word 0 is the head.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub word: usize,
    pub offset: u32,
    pub width: u32,
}

impl Spot {
    const NOWHERE: Self = Self { word: 0, offset: 0, width: 0 };

    #[inline(always)]
    pub const fn get(self, word: usize) -> usize {
        (word >> self.offset) & mask(self.width)
    }

    #[inline(always)]
    pub const fn spread(self, value: usize) -> usize {
        (value & mask(self.width)) << self.offset
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Stored {
    /// Its pointer and its bits are each in their spot.
    Exactly,
    /// The pointer's spot holds twice the integer, or one more than twice the address of its cell.
    Spilling { is_signed: bool },
    /// Its top piece is the whole head, plus [`NAN_ROOM`](super::NAN_ROOM). For a NaN that would wrap
    /// around, the head has the variant's tag and the pointer's spot the address of a cell.
    InNanBox { spills: bool },
    /// As it is, this many bytes into the union.
    Whole { offset: usize },
}

/// Where one field is.
#[derive(Clone, Copy)]
pub struct Place {
    pub(crate) stored: Stored,
    pub(crate) pointer: Spot,
    pub(crate) address: Address,
    pub(crate) is_wide: bool,
    /// A word's worth of its bits in each, lowest first.
    pub(crate) pieces: [Spot; PIECES_PER_FIELD],
    /// The head of its variant when all fields are zero. Fields are combined with it by `^`.
    pub(crate) tag: usize,
    /// How many low bits of the head its variant may use.
    pub(crate) payload_bits: u32,
    /// Whether its pointer is all that its word holds besides the tag, and is not compressed.
    pub(crate) is_bare: bool,
}

impl Place {
    pub(super) const NOWHERE: Self = Self {
        stored: Stored::Exactly,
        pointer: Spot::NOWHERE,
        address: Address::without(0),
        is_wide: false,
        pieces: [Spot::NOWHERE; PIECES_PER_FIELD],
        tag: 0,
        payload_bits: 0,
        is_bare: false,
    };

    /// Whether it has any bits of that word.
    #[inline(always)]
    pub(crate) const fn touches(&self, word: usize) -> bool {
        let mut part = 0;
        while part < PIECES_PER_FIELD {
            if self.pieces[part].width > 0 && self.pieces[part].word == word {
                return true;
            }
            part += 1;
        }
        let first = self.pointer.word;
        self.pointer.width > 0 && (word == first || self.is_wide && word == first + 1)
    }

    /// Whether all of its address is in the lowest bits of a word, where no plan is needed to find it.
    pub(crate) const fn has_address_lowest(&self) -> bool {
        let Spot { word, offset, width } = self.pointer;
        let is_clear_of_tag = word > 0 || self.pointer.get(self.tag) == 0;
        offset == 0 && width == Address::without(0).width() && is_clear_of_tag
    }
}
