//! The type of a union's one field.

use core::marker::PhantomData;
use core::mem::{self, ManuallyDrop, MaybeUninit};
use core::num::NonZero;
use core::ptr::{self, NonNull};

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

/// Drops the fields of one union.
///
/// # Safety
///
/// It does only that.
pub unsafe trait DropsFields {
    /// # Safety
    ///
    /// `storage` is that of the union, and is not used again.
    unsafe fn drop_fields(storage: *mut ());
}

/// Bits that drop their fields themselves, which leaves `Drop` for the user to implement on the union.
#[repr(transparent)]
pub struct Owning<Bits, P: DropsFields>(Bits, PhantomData<P>);

impl<Bits, P: DropsFields> Drop for Owning<Bits, P> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: one is only ever made as the storage of the union of `P`.
        unsafe { P::drop_fields(ptr::from_mut(self).cast()) }
    }
}

/// Takes no room, and has interior mutability if a `T` has.
#[repr(C, packed)]
struct Like<T>(ManuallyDrop<[T; 0]>);

/// Bytes that may hold any field of the enum `Erased`.
///
/// rustc lets all of a `union` be written through a shared reference if any of its fields has an
/// `UnsafeCell` in its type, and none of it if not. It has no `repr(C)`, which would keep it out of registers.
#[allow(dead_code, reason = "it is only reached through pointers")]
union Room<Bytes: Copy, Erased> {
    bytes: Bytes,
    like: ManuallyDrop<Like<Erased>>,
}

/// A head of one word, and the tail.
#[repr(C)]
pub struct Words<Head, Tail: Copy, Erased>(Head, Room<Tail, Erased>);

// SAFETY: they are only bits. The union has a `PhantomData` of the fields that they stand for.
unsafe impl<Head, Tail: Copy, Erased> Send for Words<Head, Tail, Erased> {}
// SAFETY: as for `Send`.
unsafe impl<Head, Tail: Copy, Erased> Sync for Words<Head, Tail, Erased> {}

/// Room for an enum that has the size and alignment of `Erased`, though perhaps not its padding.
#[repr(C)]
pub struct Padded<Erased, const BYTES: usize>(
    ManuallyDrop<[Erased; 0]>,
    Room<[MaybeUninit<u8>; BYTES], Erased>,
);

// SAFETY: it holds no `Erased`. The union has a `PhantomData` of what it does hold.
unsafe impl<Erased, const BYTES: usize> Send for Padded<Erased, BYTES> {}
// SAFETY: as for `Send`.
unsafe impl<Erased, const BYTES: usize> Sync for Padded<Erased, BYTES> {}

macro_rules! copy {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> Copy for $ty {}

        #[allow(clippy::expl_impl_clone_on_copy, reason = "the derive would ask only for `Clone`")]
        impl<$($generics)*> Clone for $ty {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

copy! {
    [Bits: Copy, Owner: Copy] Storage<Bits, Owner, true>;
    [T: Copy] Like<T>;
    [Bytes: Copy, Erased: Copy] Room<Bytes, Erased>;
    [Head: Copy, Tail: Copy, Erased: Copy] Words<Head, Tail, Erased>;
    [Erased: Copy, const BYTES: usize] Padded<Erased, BYTES>;
}

/// A [`Size`], as a type. A pair of words is passed in registers, unless one of them is in an array.
pub struct Choice<
    const HEAD_BYTES: usize,
    const TAIL: usize,
    const IS_PAIR: bool,
    const HAS_NICHE: bool,
>;

/// The storage for a [`Choice`].
pub trait Pick {
    /// `Unpacked` if the union is not packed.
    type Bits<Unpacked>;
}

macro_rules! picks {
    ($($(#[$cfg:meta])* $bytes:block, $is_pair:literal => $any:ty, $never_zero:ty;)*) => {$(
        $(#[$cfg])*
        impl<const TAIL: usize> Pick for Choice<$bytes, TAIL, $is_pair, false> {
            type Bits<Unpacked> = $any;
        }

        $(#[$cfg])*
        impl<const TAIL: usize> Pick for Choice<$bytes, TAIL, $is_pair, true> {
            type Bits<Unpacked> = $never_zero;
        }
    )*};
}

type Word = MaybeUninit<*const ()>;

picks! {
    { 0 }, false => Unpacked, Unpacked;
    { 1 }, false => u8, NonZero<u8>;
    { 2 }, false => u16, NonZero<u16>;
    #[cfg(target_pointer_width = "64")] { 4 }, false => u32, NonZero<u32>;
    { size_of::<usize>() }, true => Words<*const (), Word, Unpacked>, Words<NonNull<()>, Word, Unpacked>;
    { size_of::<usize>() }, false
        => Words<*const (), [Word; TAIL], Unpacked>, Words<NonNull<()>, [Word; TAIL], Unpacked>;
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
