//! The views of a field that has been looked up.

use core::marker::PhantomData;
use core::mem;
use core::ops::DerefMut;
use core::ptr::NonNull;

use super::buffered::Buffered;
use super::codec::{Codec, Optional, Packed};
use super::lending::Lendable;
use super::pointer::{Counted, Points};
use super::seat::Seat;
use super::{Buffer, BufferMut, Handle, HandleMut, Lent, Raw};

pub(super) enum Location<T> {
    /// With the seat of its pointer, if it has one.
    Packed(Raw, Seat),
    InPlace(NonNull<T>),
}

/// A field, or the value in an optional one. `A` is the borrow of its union.
pub struct Found<A, C: Codec>(pub(super) Location<C::Value>, pub(super) PhantomData<A>);

impl<A, C: Codec> Found<A, C> {
    /// # Safety
    ///
    /// The value is `Copy`, or the union gives it up.
    #[inline]
    pub(super) unsafe fn read(self) -> C::Value {
        // SAFETY: the union holds a value there.
        unsafe {
            match self.0 {
                Location::Packed(raw, _) => C::from_raw(raw),
                Location::InPlace(value) => value.read(),
            }
        }
    }

    /// The value.
    #[inline]
    pub fn copy(self) -> C::Value
    where
        C::Value: Copy,
    {
        // SAFETY: it is `Copy`.
        unsafe { self.read() }
    }
}

impl<'a, U, C: Codec> Found<&'a U, C> {
    /// Something that dereferences to the value.
    #[inline]
    pub fn lent(self) -> Lent<'a, C::Value> {
        // SAFETY: the value stays in the union, unchanged, for `'a`.
        unsafe {
            match self.0 {
                Location::Packed(raw, _) => Lent::copied(|copy| C::lend(raw, copy)),
                Location::InPlace(value) => Lent::in_place(value.as_ref()),
            }
        }
    }

    /// A reference to a value that is whole.
    #[inline]
    pub fn reference(self) -> &'a C::Value {
        let Location::InPlace(value) = self.0 else {
            unreachable!("a whole field is never packed")
        };
        // SAFETY: it is in place for `'a`, under the borrow of the union.
        unsafe { value.as_ref() }
    }
}

impl<'a, U, C: Codec<Value: 'a>> Found<&'a U, Optional<C>> {
    /// The value in the option.
    #[inline]
    pub fn optional(self) -> Option<Found<&'a U, C>> {
        match self.0 {
            Location::Packed(raw, seat) => (!Optional::<C>::is_none(raw))
                .then_some(Found(Location::Packed(raw, seat), PhantomData)),
            Location::InPlace(option) => {
                // SAFETY: it is in place for `'a`.
                let value = unsafe { option.as_ref() }.as_ref()?;
                Some(Found(Location::InPlace(value.into()), PhantomData))
            }
        }
    }
}

impl<'a, U, T: Points + 'a> Found<&'a U, Packed<T>> {
    /// What the pointer leads to.
    #[inline]
    pub fn target(self) -> &'a T::Target {
        // SAFETY: the union keeps the pointer for `'a`, and by `Points` its raw form can be followed.
        unsafe {
            match self.0 {
                Location::Packed(raw, _) => raw.pointer().as_ref(),
                Location::InPlace(pointer) => pointer.as_ref(),
            }
        }
    }

    /// A reference that stands for a reference to the pointer.
    #[inline]
    pub fn handle(self) -> &'a Handle<T>
    where
        T: Counted,
    {
        // SAFETY: the pointer's words stay as they are for `'a`.
        unsafe {
            match self.0 {
                Location::Packed(raw, seat) => Handle::packed(seat.word, raw),
                Location::InPlace(pointer) => Handle::in_place(pointer),
            }
        }
    }

    /// Counts one more owner, for a copy of the union's bits.
    #[inline]
    pub fn retain(self)
    where
        T: Counted,
    {
        mem::forget(T::clone(&self.lent()));
    }
}

impl<'a, U, B: Buffered + 'a> Found<&'a U, Packed<B>> {
    /// A reference that stands for a reference to the string or vector.
    #[inline]
    pub fn buffer(self) -> &'a Buffer<B> {
        // SAFETY: the field's words stay as they are for `'a`. The optimiser settles the assertion.
        unsafe {
            match self.0 {
                Location::Packed(_, seat) => {
                    assert!(seat.place.has_address_lowest());
                    Buffer::packed(seat.word)
                }
                Location::InPlace(owner) => Buffer::in_place(owner.as_ref()),
            }
        }
    }
}

impl<'a, U, C: Codec> Found<&'a mut U, C> {
    /// The same, for reading.
    ///
    /// # Safety
    ///
    /// No [`handle`](Found::handle) or [`buffer`](Found::buffer) is made of it, since the guard of
    /// another field may write to the same words.
    #[inline]
    pub unsafe fn shared(self) -> Found<&'a U, C> {
        Found(self.0, PhantomData)
    }

    /// As [`Found::reference`].
    #[inline]
    pub fn reference_mut(self) -> &'a mut C::Value {
        let Location::InPlace(mut value) = self.0 else {
            unreachable!("a whole field is never packed")
        };
        // SAFETY: it is in place for `'a`, under the borrow of the union.
        unsafe { value.as_mut() }
    }
}

impl<'a, U, C: Codec<Value: 'a>> Found<&'a mut U, Optional<C>> {
    /// The value in the option.
    #[inline]
    pub fn optional_mut(self) -> Option<Found<&'a mut U, C>> {
        match self.0 {
            Location::Packed(raw, seat) => (!Optional::<C>::is_none(raw))
                .then_some(Found(Location::Packed(raw, seat), PhantomData)),
            Location::InPlace(mut option) => {
                // SAFETY: it is in place for `'a`, and nothing else leads to it.
                let value = unsafe { option.as_mut() }.as_mut()?;
                Some(Found(Location::InPlace(value.into()), PhantomData))
            }
        }
    }
}

impl<'a, U, T: Points + DerefMut + 'a> Found<&'a mut U, Packed<T>> {
    /// What the pointer leads to.
    #[inline]
    pub fn target_mut(self) -> &'a mut T::Target {
        // SAFETY: as in `target`, and nothing else leads to this field.
        unsafe {
            match self.0 {
                Location::Packed(raw, _) => raw.pointer().as_mut(),
                Location::InPlace(mut pointer) => pointer.as_mut(),
            }
        }
    }
}

impl<'a, U, P: Counted + 'a> Found<&'a mut U, Packed<P>> {
    /// The pointer, to replace or to write through.
    #[inline]
    pub fn handle_mut(self) -> HandleMut<'a, P> {
        // SAFETY: the field is there for `'a`, and nothing else leads to it.
        unsafe {
            match self.0 {
                Location::Packed(raw, seat) => HandleMut::packed(raw, seat),
                Location::InPlace(mut pointer) => HandleMut::in_place(pointer.as_mut()),
            }
        }
    }
}

impl<'a, U, C: Codec<Value: Lendable + 'a>> Found<&'a mut U, C> {
    /// The string or vector, on loan.
    ///
    /// # Safety
    ///
    /// The codec's raw form is that of the value's `Pack`.
    #[inline]
    pub unsafe fn buffer_mut(self) -> BufferMut<'a, C::Value> {
        // SAFETY: the field is there for `'a`, and nothing else leads to it.
        unsafe {
            match self.0 {
                Location::Packed(raw, seat) => BufferMut::packed(raw, seat),
                Location::InPlace(mut owner) => BufferMut::in_place(owner.as_mut()),
            }
        }
    }
}
