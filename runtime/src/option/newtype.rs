//! The checks and storage behind `#[derive(Sentinel)]`.

use core::mem::MaybeUninit;

use super::Sentinel;
use super::rung::Rung;

/// The slot of a newtype. It names no field type, which may be private.
///
/// As an array it is moved as bytes even when `N` is a float, so a signalling NaN stays as it is.
#[repr(transparent)]
pub struct NewtypeSlot<N>([MaybeUninit<N>; 1]);

impl<N: Copy> Copy for NewtypeSlot<N> {}

#[expect(clippy::expl_impl_clone_on_copy, reason = "the derive would ask only for `N: Clone`")]
impl<N: Copy> Clone for NewtypeSlot<N> {
    fn clone(&self) -> Self {
        *self
    }
}

/// `Copy`, with a message of its own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` derives `Sentinel` but is not `Copy`; derive `Clone` and `Copy` too",
    label = "not `Copy`"
)]
pub trait CopyNewtype {}

#[diagnostic::do_not_recommend]
impl<N: Copy> CopyNewtype for N {}

/// The rung of `N`, given a function that takes it apart into a field `F` and `PhantomData`s.
///
/// A field as large as its struct is all of the struct's bytes, so the rung fits `N`.
///
/// # Panics
///
/// At compile time, if the layouts differ.
pub const fn rung_of_field<N: CopyNewtype, F: Sentinel>(_take_apart: fn(N) -> (F,)) -> Rung {
    assert!(
        size_of::<N>() == size_of::<F>() && align_of::<N>() == align_of::<F>(),
        "a type that derives `Sentinel` must have the layout of its field; remove its `repr`"
    );
    F::RUNG.without_referent()
}

/// Stands in beside the derive's own error, so that no other follows.
///
/// # Panics
///
/// At compile time, should that error not have stopped the build.
#[must_use]
pub const fn refused() -> Rung {
    panic!("this type cannot derive `Sentinel`")
}
