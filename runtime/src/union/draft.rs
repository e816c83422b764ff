//! Puts the words of a packed union together.

#![expect(clippy::cast_possible_truncation, reason = "numbers are cut into words on purpose")]

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::ptr;

use super::boxed::Boxed;
use super::codec::Codec;
use super::scalar::extended;
use super::storage::Planned;
use super::words::{Source, place_of};
use super::{Pack, Raw};
use crate::layout::{NAN_ROOM, Place, Spot, Stored, WORD, low_bits, refuse_address};

/// A field that is known to fit its place. It owns the value until it is put there.
pub struct Fitted<C: Codec> {
    raw: Raw,
    /// The value, in place of `raw`, if its shape is whole.
    whole: MaybeUninit<C::Value>,
    spill: Option<Boxed<u64>>,
    place: Place,
}

impl<C: Codec> Fitted<C> {
    /// Prepares a value for field number `FIELD`.
    ///
    /// # Safety
    ///
    /// As for [`Codec::into_raw`].
    ///
    /// # Panics
    ///
    /// If it has an address that does not fit. The value is then dropped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn new<P: Planned, const FIELD: usize>(value: C::Value) -> Self {
        #[cold]
        #[inline(never)]
        fn spill(bits: u64) -> Boxed<u64> {
            Boxed::<_>::new(bits)
        }

        let place = place_of::<C, P, FIELD>();
        let (raw, whole) = if const { C::SHAPE.is_whole } {
            (Raw::from_bits(0), MaybeUninit::new(value))
        } else {
            // SAFETY: the caller's promise, passed on.
            (unsafe { C::into_raw(value) }, MaybeUninit::uninit())
        };
        let mut this = Self { raw, whole, spill: None, place };
        if spills(this.raw, C::SHAPE.bits, &place) {
            this.spill = Some(spill(this.raw.bits as u64));
        }
        this
    }
}

/// Whether a field of this `width` has to go to a cell. It panics at an address that does not fit.
#[cfg_attr(not(debug_assertions), inline(always))]
fn spills(Raw { bits, address, .. }: Raw, width: u32, place: &Place) -> bool {
    match place.stored {
        Stored::Spilling { is_signed } => {
            extended(bits, place.pointer.width - 1, is_signed) & low_bits(width) != bits
        }
        Stored::InNanBox { spills } => {
            spills && ((bits >> (64 - WORD)) as usize).checked_add(NAN_ROOM).is_none()
        }
        Stored::Whole { .. } => false,
        Stored::Exactly if place.address.fits(address.addr()) => false,
        Stored::Exactly => refuse_address(address.addr()),
    }
}

impl<C: Codec> Drop for Fitted<C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `new` kept the value in this way, and it was not put anywhere.
        unsafe {
            if const { C::SHAPE.is_whole } {
                self.whole.assume_init_drop();
            } else {
                drop(C::from_raw(self.raw));
            }
        }
    }
}

/// The words of a packed union while they are put together. Dropping it leaks the fields.
pub struct Draft<P, const WORDS: usize> {
    bits: [usize; WORDS],
    provenance: [*const (); WORDS],
    /// The whole fields, each at its offset.
    words: [MaybeUninit<*const ()>; WORDS],
    /// A bit for each of those words that a whole field has.
    whole: u64,
    _plan: PhantomData<P>,
}

impl<P: Planned, const WORDS: usize> Draft<P, WORDS> {
    /// Starts a variant with its tag.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn new(tag: usize) -> Self {
        let mut bits = [0; WORDS];
        bits[0] = tag;
        let (provenance, words) = ([ptr::null(); WORDS], [MaybeUninit::uninit(); WORDS]);
        Self { bits, provenance, words, whole: 0, _plan: PhantomData }
    }

    /// Those words of the union at `source` that the field at `place` touches, without that field.
    ///
    /// # Safety
    ///
    /// As for the methods of `Source`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn without(source: &Source<P>, place: &Place) -> Self {
        let provenance: [_; WORDS] = core::array::from_fn(|index| {
            // SAFETY: the caller's promise, passed on. No whole field shares a word with this one.
            if place.touches(index) { unsafe { source.word(index) } } else { ptr::null() }
        });
        let mut bits = provenance.map(<*const ()>::addr);
        bits[0] ^= place.tag;
        for spot in place.pieces.into_iter().chain([place.pointer]) {
            bits[spot.word] &= !spot.spread(usize::MAX);
        }
        bits[0] ^= place.tag;
        Self { bits, provenance, ..Self::new(0) }
    }

    /// Undoes `without`, once the field has been put. The other words may be borrowed meanwhile.
    ///
    /// # Safety
    ///
    /// As for `without`, and the union is a `U` that may be written.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn write_back<U>(self, target: &Source<P>, place: &Place) {
        let (step, mut word) = (P::SIZE.head_bytes, 0);
        // SAFETY: both are storage of this layout, each of whose words has the size of its head.
        unsafe {
            let new = self.finish::<MaybeUninit<U>>();
            while word < WORDS {
                if place.touches(word) {
                    let from = new.as_ptr().cast::<u8>().add(word * step);
                    target.0.add(word * step).as_ptr().copy_from_nonoverlapping(from, step);
                }
                word += 1;
            }
        }
    }

    /// Puts a number that needs no cell.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const fn put_bits(&mut self, place: &Place, bits: u128) {
        let mut part = 0;
        while part < place.pieces.len() && place.pieces[part].width > 0 {
            let (spot, piece) = (place.pieces[part], (bits >> (part as u32 * WORD)) as usize);
            match (place.stored, spot.word) {
                (Stored::InNanBox { .. }, 0) => self.bits[0] = piece.wrapping_add(NAN_ROOM),
                _ => self.bits[spot.word] ^= spot.spread(piece),
            }
            part += 1;
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_pointer(&mut self, spot: Spot, number: usize, provenance: *const ()) {
        self.bits[spot.word] ^= spot.spread(number);
        self.provenance[spot.word] = provenance;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn put_whole<T>(&mut self, offset: usize, value: T) {
        let (first, end) =
            (offset / size_of::<usize>(), (offset + size_of::<T>()).div_ceil(size_of::<usize>()));
        assert!(end <= WORDS);
        self.whole |= (1 << end) - (1 << first);
        // SAFETY: it lies within the words.
        unsafe { self.words.as_mut_ptr().byte_add(offset).cast::<T>().write_unaligned(value) };
    }

    /// Puts any field.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn put<C: Codec>(&mut self, field: Fitted<C>) {
        let mut field = ManuallyDrop::new(field);
        let (raw, place) = (field.raw, field.place);
        if let Stored::Whole { offset } = place.stored {
            // SAFETY: only a whole shape gets such a place, and `place_of` has checked that `C`'s is the
            // planned one. So `Fitted::new` put the value in `whole`, and `field` is not dropped.
            return self.put_whole(offset, unsafe { field.whole.assume_init_read() });
        }
        let number = |address: *const ()| place.address.compress(address.addr());
        match (place.stored, field.spill.take().map(|cell| cell.into_raw().address)) {
            (Stored::Spilling { .. }, Some(cell)) => {
                self.put_pointer(place.pointer, number(cell) << 1 | 1, cell);
            }
            (Stored::Spilling { .. }, None) => {
                self.put_pointer(place.pointer, (raw.bits as usize) << 1, ptr::null());
            }
            (_, Some(cell)) => self.put_pointer(place.pointer, number(cell), cell),
            (_, None) => self.put_bits(&place, raw.bits),
        }
        if C::SHAPE.has_pointer() {
            self.put_pointer(place.pointer, number(raw.address), raw.address);
        }
        if place.is_wide {
            let word = place.pointer.word + 1;
            (self.bits[word], self.provenance[word]) = (raw.metadata.addr(), raw.metadata);
        }
    }

    /// # Safety
    ///
    /// `U` is the packed union with this layout, or its storage. Each field of the variant has been put.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn finish<U>(mut self) -> U {
        let mut word = 0;
        while word < WORDS {
            if self.whole >> word & 1 == 0 {
                self.words[word].write(self.provenance[word].with_addr(self.bits[word]));
            }
            word += 1;
        }
        // SAFETY: the caller's promise, passed on.
        unsafe { self.assemble() }
    }

    /// As `finish`, where no field has a pointer or is whole.
    ///
    /// # Safety
    ///
    /// As for `finish`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub const unsafe fn finish_bits<U>(mut self) -> U {
        let mut word = 0;
        while word < WORDS {
            self.words[word] = MaybeUninit::new(ptr::without_provenance(self.bits[word]));
            word += 1;
        }
        // SAFETY: the caller's promise, passed on.
        unsafe { self.assemble() }
    }

    /// # Safety
    ///
    /// As for `finish`, and `words` has been given the `bits`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    const unsafe fn assemble<U>(&self) -> U {
        // SAFETY: the storage has this type. If its head is never zero, that is because no variant
        // with its fields put is.
        unsafe {
            match P::SIZE.head_bytes {
                // A smaller head is all bits, unless it is another union.
                bytes if bytes == size_of::<usize>() || self.whole != 0 => {
                    mem::transmute_copy(&self.words)
                }
                1 => mem::transmute_copy(&(self.bits[0] as u8)),
                2 => mem::transmute_copy(&(self.bits[0] as u16)),
                _ => mem::transmute_copy(&(self.bits[0] as u32)),
            }
        }
    }
}
