//! Moves raw fields into and out of the words of a packed union.

#![expect(clippy::cast_possible_truncation, reason = "numbers are cut into words on purpose")]

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

use super::boxed::Boxed;
use super::codec::Codec;
use super::scalar::extended;
use super::storage::Planned;
use super::{Pack, Raw};
use crate::layout::{NAN_ROOM, Place, Spot, Stored, WORD, low_bits};

/// The place of field number `FIELD`, which fails the build if it was planned for another shape.
#[inline(always)]
pub(super) const fn place_of<C: Codec, P: Planned, const FIELD: usize>() -> Place {
    const {
        assert!(
            !P::SIZE.is_packed() || C::SHAPE.is_like(P::SHAPES[FIELD]),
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
    /// place is that of a field of its variant.
    #[inline(always)]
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

    #[inline(always)]
    unsafe fn get(&self, place: &Place, spot: Spot) -> usize {
        // SAFETY: the caller's promise, passed on.
        let word = unsafe { self.word(spot.word) }.addr();
        spot.get(if spot.word == 0 { word ^ place.tag } else { word })
    }

    #[inline(always)]
    unsafe fn pointer(&self, place: &Place, number: usize) -> *const () {
        // SAFETY: the caller's promise, passed on.
        let word = unsafe { self.word(place.pointer.word) };
        if place.is_bare && (place.pointer.word > 0 || place.tag == 0) {
            return word;
        }
        // A mask is the same for all variants, so LLVM can merge their code.
        word.with_addr(place.address.expand(number))
    }

    /// The cell that a number has spilled to.
    #[inline(always)]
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
    #[inline(always)]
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
    #[inline(always)]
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
    #[inline(always)]
    pub unsafe fn store_checked(self, raw: Raw) {
        if !self.place.address.fits(raw.address.addr()) {
            refuse_address(raw.address.addr());
        }
        // SAFETY: it fits.
        unsafe { self.store(raw) }
    }
}

/// A field that is known to fit its place. It owns the value until it is put there.
pub struct Fitted<C: Codec> {
    raw: Raw,
    spill: Option<Boxed<u64>>,
    place: Place,
    _codec: PhantomData<C>,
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
    #[inline(always)]
    pub unsafe fn new<P: Planned, const FIELD: usize>(value: C::Value) -> Self {
        #[cold]
        #[inline(never)]
        fn spill(bits: u64) -> Boxed<u64> {
            Boxed::new(bits)
        }

        let place = place_of::<C, P, FIELD>();
        // SAFETY: the caller's promise, passed on.
        let raw = unsafe { C::into_raw(value) };
        let mut this = Self { raw, spill: None, place, _codec: PhantomData };
        let (bits, address) = (this.raw.bits, this.raw.address.addr());
        let spills = match place.stored {
            Stored::Spilling { is_signed } => {
                extended(bits, place.pointer.width - 1, is_signed) & low_bits(C::SHAPE.bits) != bits
            }
            Stored::InNanBox { spills } => {
                spills && ((bits >> (64 - WORD)) as usize).checked_add(NAN_ROOM).is_none()
            }
            Stored::Exactly if place.address.fits(address) => false,
            Stored::Exactly => refuse_address(address),
        };
        if spills {
            this.spill = Some(spill(bits as u64));
        }
        this
    }
}

#[cold]
#[inline(never)]
pub(super) fn refuse_address(address: usize) -> ! {
    panic!("the address {address:#x} does not fit the bits that this `#[inline_union]` has for it")
}

impl<C: Codec> Drop for Fitted<C> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the raw form came from a value, and was not put anywhere.
        drop(unsafe { C::from_raw(self.raw) });
    }
}

/// The words of a packed union while they are put together. Dropping it leaks the fields.
pub struct Draft<P, const WORDS: usize> {
    bits: [usize; WORDS],
    provenance: [*const (); WORDS],
    _plan: PhantomData<P>,
}

impl<P: Planned, const WORDS: usize> Draft<P, WORDS> {
    /// Starts a variant with its tag.
    #[inline(always)]
    pub const fn new(tag: usize) -> Self {
        let mut bits = [0; WORDS];
        bits[0] = tag;
        Self { bits, provenance: [ptr::null(); WORDS], _plan: PhantomData }
    }

    /// The union at `source`, without the field at `place`.
    ///
    /// # Safety
    ///
    /// As for the methods of `Source`.
    #[inline(always)]
    pub(super) unsafe fn without(source: &Source<P>, place: &Place) -> Self {
        // SAFETY: the caller's promise, passed on.
        let provenance: [_; WORDS] = core::array::from_fn(|index| unsafe { source.word(index) });
        let mut bits = provenance.map(<*const ()>::addr);
        bits[0] ^= place.tag;
        for spot in place.pieces.into_iter().chain([place.pointer]) {
            bits[spot.word] &= !spot.spread(usize::MAX);
        }
        bits[0] ^= place.tag;
        Self { bits, provenance, _plan: PhantomData }
    }

    /// Puts a number that needs no cell.
    #[inline(always)]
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

    #[inline(always)]
    fn put_pointer(&mut self, spot: Spot, number: usize, provenance: *const ()) {
        self.bits[spot.word] ^= spot.spread(number);
        self.provenance[spot.word] = provenance;
    }

    /// Puts any field.
    #[inline(always)]
    pub fn put<C: Codec>(&mut self, field: Fitted<C>) {
        let mut field = ManuallyDrop::new(field);
        let (raw, place) = (field.raw, field.place);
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
    #[inline(always)]
    pub unsafe fn finish<U>(mut self) -> U {
        for (word, bits) in self.provenance.iter_mut().zip(self.bits) {
            *word = word.with_addr(bits);
        }
        // SAFETY: the caller's promise, passed on.
        unsafe { self.assemble() }
    }

    /// As `finish`, where no field has a pointer.
    ///
    /// # Safety
    ///
    /// As for `finish`.
    #[inline(always)]
    pub const unsafe fn finish_bits<U>(mut self) -> U {
        let mut word = 0;
        while word < WORDS {
            self.provenance[word] = ptr::without_provenance(self.bits[word]);
            word += 1;
        }
        // SAFETY: the caller's promise, passed on.
        unsafe { self.assemble() }
    }

    #[inline(always)]
    const unsafe fn assemble<U>(&self) -> U {
        // SAFETY: the storage has this type. If its head is never zero, that is because no variant
        // with its fields put is.
        unsafe {
            match P::SIZE.head_bytes {
                bytes if bytes == size_of::<usize>() => mem::transmute_copy(&self.provenance),
                1 => mem::transmute_copy(&(self.bits[0] as u8)),
                2 => mem::transmute_copy(&(self.bits[0] as u16)),
                _ => mem::transmute_copy(&(self.bits[0] as u32)),
            }
        }
    }
}
