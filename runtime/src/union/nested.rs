//! A union as the field of another.
//!
//! It lies there as it is, so a view of it is a plain reference. The planner is told which heads it
//! never has. Only a small one that is `Copy` is taken for a number instead.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::codec::{Codec, Packed, Whole};
use super::draft::Draft;
use super::field::Field;
use super::storage::Planned;
use super::update::Union;
use super::words::Source;
use super::{FieldMut, Pack, Raw};
use crate::layout::{Shape, Size};

/// What a field's type is. An inherent constant hides that of [`NotNested`], which must be in scope.
pub struct Nesting<T>(PhantomData<T>);

impl<U: Union> Nesting<U> {
    /// Whether it is a union.
    pub const __IS_UNION: bool = true;
    /// Its storage.
    pub const __STORAGE: Size = U::STORAGE;
}

impl<T: Pack> Nesting<T> {
    /// Whether it implements `Pack`.
    pub const __IS_PACK: bool = true;
}

/// The answers of [`Nesting`] for any other type.
#[expect(missing_docs, reason = "they are those of `Nesting`")]
pub trait NotNested {
    const __IS_UNION: bool = false;
    const __STORAGE: Size = Size::UNPACKED;
    const __IS_PACK: bool = false;
}

impl<T> NotNested for Nesting<T> {}

/// A `bool` as a type.
pub struct Condition<const HOLDS: bool>;

/// See [`If`].
pub trait Choose {
    /// One of the two.
    type Of<Then, Else>;

    /// A reference to a field, from its view: a copy that is kept somewhere, or else a reference.
    fn refer<'kept, 'a, T>(view: &'kept Self::Of<T, &'a T>) -> Self::Of<&'kept T, &'a T>;
}

impl Choose for Condition<true> {
    type Of<Then, Else> = Then;

    #[inline(always)]
    fn refer<'kept, 'a, T>(view: &'kept Self::Of<T, &'a T>) -> Self::Of<&'kept T, &'a T> {
        view
    }
}

impl Choose for Condition<false> {
    type Of<Then, Else> = Else;

    #[inline(always)]
    fn refer<'kept, 'a, T>(view: &'kept Self::Of<T, &'a T>) -> Self::Of<&'kept T, &'a T> {
        view
    }
}

/// One of two types.
pub type If<const HOLDS: bool, Then, Else> = <Condition<HOLDS> as Choose>::Of<Then, Else>;

/// The view of a `#[pack]` field, which is `Packed` if its type is `Pack`, and `Whole` if it is a union.
pub trait Seen<const WORDS: usize> {
    /// A copy or a reference.
    type View;

    /// Looks the field up.
    fn seen(self) -> Self::View;
}

macro_rules! seen {
    ($($access:ty, $Codec:ident $(: $($bound:path),*)? => $view:ty, |$field:ident| $value:expr;)*) => {$(
        impl<'a, U, T: 'a $($(+ $bound)*)?, P: Planned, const FIELD: usize, const WORDS: usize>
            Seen<WORDS> for Field<$access, $Codec<T>, P, FIELD>
        {
            type View = $view;

            #[inline]
            fn seen(self) -> $view {
                let $field = self;
                $value
            }
        }
    )*};
}

seen! {
    &'a U, Packed: Pack, Copy => T, |field| field.found().copy();
    &'a mut U, Packed: Pack, Copy => FieldMut<'a, T>, |field| field.guard::<WORDS>();
    &'a U, Whole => &'a T, |field| field.found().reference();
    &'a mut U, Whole => &'a mut T, |field| field.found().reference_mut();
}

/// The `Pack` of a union that is `Copy`, and has the layout `P`.
pub struct AsNumber<U, P>(PhantomData<(U, P)>);

// SAFETY: a union that is a head with no pointer in it is that number, which is never in its vacancy.
// Any other is whole.
unsafe impl<U: Copy, P: Planned> Codec for AsNumber<U, P> {
    type Value = U;
    const SHAPE: Shape = match Shape::of_head(P::SIZE, P::SHAPES) {
        Some(shape) => shape,
        None => Shape::whole::<U>(),
    };

    #[inline(always)]
    unsafe fn into_raw(union: U) -> Raw {
        // Safe code can call this through `Pack`.
        assert!(!Self::SHAPE.is_whole, "this union is stored as it is, and has no raw form");
        let source = Source::<P>(NonNull::from(&union).cast(), PhantomData);
        // SAFETY: the caller promises that `U` is the union of `P`, which is packed as it is not whole.
        Raw::from_bits(unsafe { source.word(0) }.addr() as u128)
    }

    #[inline(always)]
    unsafe fn from_raw(raw: Raw) -> U {
        // SAFETY: it is the head of such a union, and that is all of it.
        unsafe { Draft::<P, 1>::new(raw.bits as usize).finish_bits() }
    }
}
