//! Reads raw fields from the words of a packed union.

#![expect(clippy::cast_possible_truncation, reason = "numbers are cut into words on purpose")]

use core::marker::PhantomData;
use core::ptr::{self, NonNull};

use super::Raw;
use super::codec::{Codec, planned_shape};
use super::scalar::extended;
use super::storage::Planned;
use crate::layout::{NAN_ROOM, Place, Size, Spot, Stored, WORD, low_bits};

/// The place of field number `FIELD`, which fails the build if it was planned for another shape.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) const fn place_of<C: Codec, P: Planned, const FIELD: usize>() -> Place {
    const {
        assert!(
            !P::SIZE.is_packed() || planned_shape::<C>(Size::UNPACKED).is_like(P::SHAPES[FIELD]),
            "this type argument changes the size of a field; make its variant `#[boxed]`"
        );
        P::PLACES[FIELD]
    }
}

/// The words of a packed union, to read from.
pub(super) struct Source<P>(pub NonNull<u8>, pub PhantomData<P>);

impl<P: Planned> Source<P> {
    /// # Safety
    ///
    /// For this and all other methods: `self` points to a packed union with the layout `P`, and any
    /// place is that of a packed field of its variant. Any word is one that no whole field has, or the head.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn word(&self, index: usize) -> *const () {
        // SAFETY: the storage has this type, and the planner uses no word beyond it.
        unsafe {
            match P::SIZE.head_bytes {
                bytes if bytes == size_of::<usize>() => self.0.cast().add(index).read(),
                1 => ptr::without_provenance(self.0.cast::<u8>().read().into()),
                2 => ptr::without_provenance(self.0.cast::<u16>().read().into()),
                _ => ptr::without_provenance(self.0.cast::<u32>().read() as usize),
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn get(&self, place: &Place, spot: Spot) -> usize {
        // SAFETY: the caller's promise, passed on.
        let word = unsafe { self.word(spot.word) }.addr();
        spot.get(if spot.word == 0 { word ^ place.tag } else { word })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn pointer(&self, place: &Place, number: usize) -> *const () {
        // SAFETY: the caller's promise, passed on.
        let word = unsafe { self.word(place.pointer.word) };
        if place.is_bare && (place.pointer.word > 0 || place.tag == 0) {
            return word;
        }
        // A mask is the same for all variants, so LLVM can merge their code. `with_addr` would have it
        // subtract the other bits, with a mask that it narrows for each tag.
        word.wrapping_byte_sub(word.addr()).wrapping_byte_add(place.address.expand(number))
    }

    /// The cell that a number has spilled to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn spill(&self, place: &Place) -> Option<NonNull<u64>> {
        // SAFETY: the caller's promise, passed on. The address of a cell is not null.
        unsafe {
            let number = match (place.stored, self.get(place, place.pointer)) {
                (Stored::Spilling { .. }, flagged) if flagged & 1 == 1 => flagged >> 1,
                (Stored::InNanBox { spills: true }, number)
                    if self.word(0).addr() >> place.payload_bits
                        == place.tag >> place.payload_bits =>
                {
                    number
                }
                _ => return None,
            };
            Some(NonNull::new_unchecked(self.pointer(place, number).cast_mut()).cast())
        }
    }

    /// The field at `place`, which stays there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn raw(&self, place: &Place) -> Raw {
        // SAFETY: the caller's promise, passed on. A spill's cell lives as long as the union.
        unsafe {
            if let Some(cell) = self.spill(place) {
                rarely();
                return Raw::from_bits(cell.read().into());
            }
            let number = self.get(place, place.pointer);
            if let Stored::Spilling { is_signed } = place.stored {
                let bits = extended(number as u128 >> 1, place.pointer.width - 1, is_signed);
                return Raw::from_bits(bits & low_bits(u64::BITS));
            }
            let mut raw = Raw::from_bits(0);
            let mut part = 0;
            while part < place.pieces.len() && place.pieces[part].width > 0 {
                let piece = match (place.stored, place.pieces[part]) {
                    (Stored::InNanBox { .. }, Spot { word: 0, .. }) => {
                        self.word(0).addr().wrapping_sub(NAN_ROOM)
                    }
                    (_, spot) => self.get(place, spot),
                };
                raw.bits |= (piece as u128) << (part as u32 * WORD);
                part += 1;
            }
            if let (Stored::Exactly, 1..) = (place.stored, place.pointer.width) {
                raw.address = self.pointer(place, number);
            }
            if place.is_wide {
                raw.metadata = self.word(place.pointer.word + 1);
            }
            raw
        }
    }
}

#[cold]
#[inline(always)]
pub(super) const fn rarely() {}
