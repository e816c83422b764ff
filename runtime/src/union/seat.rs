//! Replaces the pointer of a packed field where it lies.

use core::ptr::NonNull;

use super::Raw;
use crate::layout::{Place, refuse_address};

/// Where the pointer of a packed field is.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    /// The word that has its address.
    pub word: NonNull<u8>,
    pub place: &'static Place,
}

impl Seat {
    /// Replaces the pointer, and leaves the other bits of its word as they are.
    ///
    /// # Safety
    ///
    /// The union is borrowed uniquely, and no reference leads to these words. `raw` is a value of the
    /// field whose address fits, and that has the same bits beside its pointer as the old one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn store(self, raw: Raw) {
        let Place { pointer: spot, address, is_wide, tag, .. } = *self.place;
        let (word, all) = (self.word.cast::<*const ()>(), spot.spread(usize::MAX));
        let tag = if spot.word == 0 { tag & all } else { 0 };
        let own = spot.spread(address.compress(raw.address.addr())) ^ tag;
        // SAFETY: the words are the field's. No other pointer needs the provenance of the first.
        unsafe {
            word.write(raw.address.with_addr(word.read().addr() & !all | own));
            if is_wide {
                word.add(1).write(raw.metadata);
            }
        }
    }

    /// As `store`, but panics if the address does not fit.
    ///
    /// # Safety
    ///
    /// As for `store`, but for that.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn store_checked(self, raw: Raw) {
        if !self.place.address.fits(raw.address.addr()) {
            refuse_address(raw.address.addr());
        }
        // SAFETY: it fits.
        unsafe { self.store(raw) }
    }
}
