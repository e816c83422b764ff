//! The alignment of what a packed pointer leads to.

use core::marker::PhantomData;

use super::pack::Pack;

/// A pointee whose alignment is known without a value.
pub trait Aligned {
    const ALIGN: usize;
}

impl<T> Aligned for T {
    const ALIGN: usize = align_of::<T>();
}

impl<T> Aligned for [T] {
    const ALIGN: usize = align_of::<T>();
}

pub trait AlignedPointer {
    const ALIGN: usize;
}

impl<P: AlignedPointer> AlignedPointer for Option<P> {
    const ALIGN: usize = P::ALIGN;
}

/// `Alignment::<P>::__ALIGN` is that of `P`'s address. The inherent constant hides the trait's, and
/// has a name that no trait of the user's has.
pub struct Alignment<P>(PhantomData<P>);

impl<P: AlignedPointer> Alignment<P> {
    /// The pointee's.
    pub const __ALIGN: usize = P::ALIGN;
}

/// See [`Alignment`].
pub trait AnyAlignment {
    /// What the type declares.
    const __ALIGN: usize;
}

impl<P: Pack> AnyAlignment for Alignment<P> {
    const __ALIGN: usize = P::ALIGN;
}
