//! From a union to its fields, in either layout.
//!
//! The parameter `A` is the access that was given: `&'a U` or `&'a mut U`.

use core::marker::PhantomData;
use core::mem;
use core::ptr::NonNull;

use super::boxed::Boxed;
use super::codec::Codec;
use super::draft::{Draft, Fitted};
use super::found::{Found, Location};
use super::seat::Seat;
use super::storage::Planned;
use super::words::{Source, place_of};
use super::{FieldMut, Pack, Raw};
use crate::layout::{Plan, Stored};

/// A borrowed union.
pub struct Opened<A, U>(NonNull<U>, PhantomData<A>);

impl<'a, U> Opened<&'a U, U> {
    /// Opens it for reading.
    #[inline]
    pub fn shared(union: &'a U) -> Self {
        Self(union.into(), PhantomData)
    }
}

impl<'a, U> Opened<&'a mut U, U> {
    /// Opens it for writing.
    #[inline]
    pub fn unique(union: &'a mut U) -> Self {
        Self(union.into(), PhantomData)
    }
}

impl<A, U> Opened<A, U> {
    /// The rank of its variant. If the last is open-ended, it may be higher.
    ///
    /// # Safety
    ///
    /// The union is packed, with the layout `P`, whose plan this is.
    #[inline(always)]
    pub unsafe fn rank<P: Planned, const VARIANTS: usize, const FIELDS: usize>(
        &self,
        plan: &Plan<VARIANTS, FIELDS>,
    ) -> usize {
        // SAFETY: the plan asks only for words that every variant has initialised.
        plan.rank(|index| unsafe { Source::<P>(self.0.cast(), PhantomData).word(index).addr() })
    }

    /// # Safety
    ///
    /// The union is not packed, and keeps an `Unpacked`.
    #[inline]
    pub unsafe fn unpacked<Unpacked>(&self) -> &Unpacked {
        // SAFETY: the storage holds one, and is borrowed.
        unsafe { self.0.cast().as_ref() }
    }

    /// # Safety
    ///
    /// The union is packed, with the layout `P`. Its variant has field number `FIELD`, whose codec is
    /// `C`. This is called once for that field.
    #[inline]
    pub unsafe fn packed_field<C, P, const FIELD: usize>(&self) -> Field<A, C, P, FIELD> {
        Field(self.0.cast(), PhantomData)
    }

    /// # Safety
    ///
    /// `field` lies in [`unpacked`](Self::unpacked). This is called once for it.
    #[inline]
    pub unsafe fn field_at<C: Codec, P, const FIELD: usize>(
        &self,
        field: *const C::Value,
    ) -> Field<A, C, P, FIELD> {
        // The access comes from the union's borrow. A reference to `field` would allow a user's
        // `Deref` to coerce it.
        // SAFETY: it lies in the union, so it is not null.
        let address = unsafe { NonNull::new_unchecked(field.cast_mut()) }.addr();
        Field(self.0.cast::<u8>().with_addr(address), PhantomData)
    }
}

/// One field of a borrowed union. It points to the union if that is packed, and else to the field.
pub struct Field<A, C, P, const FIELD: usize>(NonNull<u8>, PhantomData<(A, C, P)>);

impl<A, C: Codec, P: Planned, const FIELD: usize> Field<A, C, P, FIELD> {
    #[inline]
    fn source(&self) -> Source<P> {
        Source(self.0, PhantomData)
    }

    /// Whether it lies in the union as it is.
    const IS_IN_PLACE: bool = !P::SIZE.is_packed() || C::SHAPE.is_whole;

    /// Where it is, if it is in place.
    #[inline]
    fn address(&self) -> NonNull<C::Value> {
        match const { place_of::<C, P, FIELD>().stored } {
            // SAFETY: the planner put it within the union, and aligned it.
            Stored::Whole { offset } => unsafe { self.0.add(offset).cast() },
            _ => self.0.cast(),
        }
    }

    /// Looks the field up.
    #[inline]
    pub fn found(self) -> Found<A, C> {
        if Self::IS_IN_PLACE {
            return Found(Location::InPlace(self.address()), PhantomData);
        }
        let place = place_of::<C, P, FIELD>();
        // SAFETY: by `packed_field` this is a field of the union's variant, so its words are there.
        let state = unsafe {
            let word = self.0.add(place.pointer.word * size_of::<usize>());
            let seat = Seat { word, place: const { &P::PLACES[FIELD] } };
            Location::Packed(self.source().raw(&place), seat)
        };
        Found(state, PhantomData)
    }

    #[inline]
    fn spill(&self) -> Option<NonNull<u64>> {
        if Self::IS_IN_PLACE {
            return None;
        }
        // SAFETY: as in `found`.
        unsafe { self.source().spill(&place_of::<C, P, FIELD>()) }
    }

    /// Whether it is a number on the heap.
    #[inline]
    pub fn has_spilled(&self) -> bool {
        self.spill().is_some()
    }

    /// Whether dropping it does anything.
    #[inline]
    pub fn needs_drop(&self) -> bool {
        mem::needs_drop::<C::Value>() || self.has_spilled()
    }
}

/// # Safety
///
/// `cell` is one that a number spilled to, and is not used again.
#[inline]
unsafe fn free_spill(cell: Option<NonNull<u64>>) {
    if let Some(cell) = cell {
        // SAFETY: `Fitted` made it as a `Boxed`.
        drop(unsafe { Boxed::<u64>::from_raw(Raw::from_pointer(cell)) });
    }
}

impl<'a, U, C: Codec, P: Planned, const FIELD: usize> Field<&'a mut U, C, P, FIELD> {
    /// Moves the field out.
    ///
    /// # Safety
    ///
    /// The union is neither used nor dropped afterwards, except to take its other fields.
    #[inline]
    pub unsafe fn take(self) -> C::Value {
        let spill = self.spill();
        // SAFETY: the union gives up the value and its cell, which was read before it is freed.
        unsafe {
            let value = self.found().read();
            free_spill(spill);
            value
        }
    }

    /// A copy of the field, which is written back when it is dropped.
    #[inline]
    pub fn guard<const WORDS: usize>(self) -> FieldMut<'a, C::Value>
    where
        C::Value: Copy,
    {
        const { assert!(WORDS == P::SIZE.tail_words + 1) };
        // SAFETY: `write` is given what `self` points to, which stays borrowed.
        unsafe { FieldMut::new(self.0, self.found().copy(), Self::write::<WORDS>) }
    }

    /// # Safety
    ///
    /// `at` is what a `Self` points to, and no reference leads to the field's words.
    #[inline]
    unsafe fn write<const WORDS: usize>(at: NonNull<u8>, value: C::Value) {
        // A second panic would abort.
        #[cfg(feature = "std")]
        if !C::is_admissible(&value) && std::thread::panicking() {
            return;
        }
        let (this, value) = (Self(at, PhantomData), C::admit(value));
        if Self::IS_IN_PLACE {
            // SAFETY: the field is there, borrowed uniquely, and has nothing to drop.
            return unsafe { this.address().write(value) };
        }
        // SAFETY: the value is admitted, and `C` is the field's own codec. The other fields are put
        // back as they are, and the old spill is no longer in it.
        unsafe {
            let (field, old_spill) = (Fitted::<C>::new::<P, FIELD>(value), this.spill());
            let place = place_of::<C, P, FIELD>();
            let mut draft = Draft::<P, WORDS>::without(&this.source(), &place);
            draft.put(field);
            draft.write_back::<U>(&this.source(), &place);
            free_spill(old_spill);
        }
    }
}
