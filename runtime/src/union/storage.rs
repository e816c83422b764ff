//! The type of a union's one field.

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::num::NonZero;
use core::ptr::NonNull;

use crate::layout::{Place, Shape, Size};

/// The layout of one union.
///
/// # Safety
///
/// The constants are what the planner made of the union's fields, and its storage is what [`Pick`]
/// makes of `SIZE`.
pub unsafe trait Planned {
    /// Its storage.
    const SIZE: Size;
    /// The shapes that were planned for, which have no type parameters.
    const SHAPES: &'static [Shape];
    /// Where each field is, if it is packed.
    const PLACES: &'static [Place];
}

/// Keeps safe code beside the union from making, changing or copying its bits.
///
/// That code can implement any safe trait for `Owner`, so only `IS_COPY` says that the union is `Copy`.
#[repr(transparent)]
pub struct Storage<Bits, Owner, const IS_COPY: bool>(Bits, PhantomData<Owner>);

impl<Bits: Copy, Owner: Copy> Copy for Storage<Bits, Owner, true> {}

#[expect(clippy::expl_impl_clone_on_copy, reason = "the derive would ask only for `Clone`")]
impl<Bits: Copy, Owner: Copy> Clone for Storage<Bits, Owner, true> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A head of one word, and the tail.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Words<Head, const TAIL: usize>(Head, [*const (); TAIL]);

// SAFETY: they are only bits. The union has a `PhantomData` of the fields that they stand for.
unsafe impl<Head, const TAIL: usize> Send for Words<Head, TAIL> {}
// SAFETY: as for `Send`.
unsafe impl<Head, const TAIL: usize> Sync for Words<Head, TAIL> {}

/// Room for an enum that has the size and alignment of `Erased`, though perhaps not its padding.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padded<Erased, const BYTES: usize>([Erased; 0], [MaybeUninit<u8>; BYTES]);

// SAFETY: it holds no `Erased`. The union has a `PhantomData` of what it does hold.
unsafe impl<Erased, const BYTES: usize> Send for Padded<Erased, BYTES> {}
// SAFETY: as for `Send`.
unsafe impl<Erased, const BYTES: usize> Sync for Padded<Erased, BYTES> {}

/// A [`Size`], as a type.
pub struct Choice<const HEAD_BYTES: usize, const TAIL: usize, const HAS_NICHE: bool>;

/// The storage for a [`Choice`].
pub trait Pick {
    /// `Unpacked` if the union is not packed.
    type Bits<Unpacked>;
}

macro_rules! picks {
    ($($(#[$cfg:meta])* $bytes:block => $any:ty, $never_zero:ty;)*) => {$(
        $(#[$cfg])*
        impl<const TAIL: usize> Pick for Choice<$bytes, TAIL, false> {
            type Bits<Unpacked> = $any;
        }

        $(#[$cfg])*
        impl<const TAIL: usize> Pick for Choice<$bytes, TAIL, true> {
            type Bits<Unpacked> = $never_zero;
        }
    )*};
}

picks! {
    { 0 } => Unpacked, Unpacked;
    { 1 } => u8, NonZero<u8>;
    { 2 } => u16, NonZero<u16>;
    #[cfg(target_pointer_width = "64")] { 4 } => u32, NonZero<u32>;
    { size_of::<usize>() } => Words<*const (), TAIL>, Words<NonNull<()>, TAIL>;
}

/// The union that holds `unpacked`.
///
/// # Safety
///
/// `U` is a union whose layout `P` is not packed, and `Unpacked` is the enum that it keeps.
#[inline(always)]
pub const unsafe fn from_unpacked<P: Planned, Unpacked, U>(unpacked: Unpacked) -> U {
    const {
        let fits =
            size_of::<U>() == size_of::<Unpacked>() && align_of::<U>() == align_of::<Unpacked>();
        assert!(
            P::SIZE.is_packed() || fits,
            "this type argument changes the size of a field; make its variant `#[boxed]`"
        );
    }
    // SAFETY: the storage has room for the enum, and is only ever read as one.
    unsafe { mem::transmute_copy(&ManuallyDrop::new(unpacked)) }
}
