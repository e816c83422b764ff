//! Lets one variant do without a tag, since a field of it has values that it never takes.
//!
//! That variant is the *host*, and the field is its *gate*: a `NonZero`, say, or another union. The other
//! variants are laid out as usual, in the values that the gate leaves vacant.

use super::fit::{Capacity, Effort, fit};
use super::{Block, Place, Shape, Spot, Stored, WORD};

/// How the host is told from the rest.
#[derive(Clone, Copy)]
pub(super) struct Host {
    pub variant: usize,
    /// The word that tells, and the values that it has in the other variants.
    pub word: usize,
    pub vacancy: Block,
    /// Its head when all its fields are zero.
    pub tag: usize,
    /// How many bits of the head its fields may use, besides the gate.
    pub width: u32,
    pub is_never_zero: bool,
}

/// A variant, and the field of it that may be a gate.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub variant: usize,
    pub first_field: usize,
    pub field_count: usize,
    pub gate: usize,
}

impl Host {
    /// Places the fields of `candidate`, which are among `shapes`.
    pub const fn fit<const FIELDS: usize>(
        candidate: Candidate,
        shapes: &[Shape; FIELDS],
        room: Capacity,
        effort: Effort,
        places: &mut [Place],
    ) -> Option<Self> {
        let Candidate { variant, first_field, field_count, gate } = candidate;
        let Shape { bits, spare, nested, .. } = shapes[gate];
        if let (Some(vacancy), 1) = (nested.vacancy, field_count) {
            if nested.room().head_bits != room.head_bits || nested.tail_words >= room.words {
                return None;
            }
            places[gate] = Place { stored: Stored::Whole { offset: 0 }, ..Place::NOWHERE };
            let is_never_zero = nested.has_niche;
            return Some(Self { variant, word: 0, vacancy, tag: 0, width: 0, is_never_zero });
        }

        let Some((first, last)) = spare else { return None };
        if shapes[gate].is_whole || shapes[gate].has_pointer() || bits > room.head_bits {
            return None;
        }
        // A word that is never zero tells best from the tail, which leaves all the head to the rest.
        let (spot, rest) = if bits == WORD && first == 0 && room.words > 1 {
            let word = room.words - 1;
            (Spot { word, offset: 0, width: bits }, Capacity { words: word, ..room })
        } else {
            let offset = room.head_bits - bits;
            (Spot { word: 0, offset, width: bits }, Capacity { head_bits: offset, ..room })
        };
        let mut others = *shapes;
        others[gate] = Shape::bits(0);
        let others = others.split_at(first_field).1.split_at(field_count).0;
        let (Some(need), Some(unused)) =
            (fit(others, first_field, rest, effort, places), Block::within(first, last + 1))
        else {
            return None;
        };
        if need.bits > rest.head_bits {
            return None;
        }
        places[gate].pieces[0] = spot;
        let mut field = first_field;
        while field < first_field + field_count {
            places[field].is_bare &= places[field].pointer.word != spot.word;
            field += 1;
        }

        // Each field is combined with the tag, so the values that the gate never has start at zero.
        let (spare, vacancy) = if spot.word == 0 {
            let start = spot.spread(unused.start as usize);
            (Some(start), Block { start: 0, bits: spot.offset + unused.bits })
        } else {
            (need.spare, Block { start: 0, bits: 0 })
        };
        let tag = if let Some(spare) = spare { spare } else { 0 };
        let (word, width, is_never_zero) = (spot.word, rest.head_bits, spare.is_some());
        Some(Self { variant, word, vacancy, tag, width, is_never_zero })
    }

    /// What is left of `room` for the other variants.
    pub const fn leaves(self, room: Capacity) -> Capacity {
        if self.word == 0 {
            Capacity { head_bits: self.vacancy.bits, ..room }
        } else {
            Capacity { words: self.word, ..room }
        }
    }
}
