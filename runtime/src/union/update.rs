//! Changes a union by way of the enum as it was written.

use core::mem::ManuallyDrop;
use core::ptr;

use super::scalar::MISFIT;
use crate::cell::{Release, Scope, Spare};
use crate::layout::Size;

/// An `#[inline_union]`.
///
/// # Safety
///
/// Each method does what it says, and none panics.
pub unsafe trait Union: From<Self::Owned> {
    /// The enum as it was written.
    type Owned;

    /// The [`Planned::SIZE`](super::storage::Planned::SIZE) of its layout.
    const STORAGE: Size;

    /// Fails the build if the user has implemented `Drop`.
    const HAS_NO_DROP_TO_SKIP: () = ();

    /// Whether a copy of its bits is a value too.
    fn is_copy(&self) -> bool;

    /// Makes each field fit its `#[bits]`. Gives whether any did not.
    fn clamp(owned: &mut Self::Owned) -> bool;
}

/// A union whose fields can be had by value. With a `#[shared]` variant, that takes `Clone`.
///
/// # Safety
///
/// Each method does what it says. `take_apart` does not panic after `unshare`.
pub unsafe trait Unpack: Union {
    /// Whether any variant has a cell.
    const HAS_CELL: bool;

    /// Copies its cell if that has another owner.
    fn unshare(&mut self);

    /// Moves or clones the fields out, and leaves a cell that it empties in `cell`.
    ///
    /// # Safety
    ///
    /// The union has no `Drop` of the user's, which this would skip.
    unsafe fn take_apart(self, cell: &mut Spare) -> Self::Owned;

    /// `take_apart`, checked. As this is generic, only a union that is unpacked has to pass.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unpack_keeping(self, cell: &mut Spare) -> Self::Owned {
        let () = Self::HAS_NO_DROP_TO_SKIP;
        // SAFETY: the constant has been evaluated.
        unsafe { self.take_apart(cell) }
    }

    /// `unpack_keeping`, with the cell passed on to the stock.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_owned(self) -> Self::Owned {
        let mut spare = None;
        let owned = self.unpack_keeping(&mut spare);
        spare.release();
        owned
    }
}

/// Aborts on a panic, which only an address that does not fit can cause.
#[inline]
pub(super) extern "C" fn without_unwinding<F: FnMut()>(body: &mut F) {
    body();
}

/// A union whose value is out. Dropping this packs it again.
struct Unpacked<'a, U: Union> {
    union: &'a mut ManuallyDrop<U>,
    owned: ManuallyDrop<U::Owned>,
    /// Whether the union still has its old value.
    is_intact: bool,
}

impl<U: Union> Unpacked<'_, U> {
    /// Gives whether the value fitted.
    ///
    /// # Safety
    ///
    /// It is called once.
    #[inline]
    unsafe fn pack(&mut self) -> bool {
        // SAFETY: `owned` is not used again.
        let mut owned = unsafe { ManuallyDrop::take(&mut self.owned) };
        let fits = !U::clamp(&mut owned);
        if !self.is_intact {
            let mut owned = Some(owned);
            without_unwinding(&mut || {
                if let Some(owned) = owned.take() {
                    *self.union = ManuallyDrop::new(owned.into());
                }
            });
        } else if fits {
            *self.union = ManuallyDrop::new(owned.into());
        }
        fits
    }
}

impl<U: Union> Drop for Unpacked<'_, U> {
    fn drop(&mut self) {
        // SAFETY: `update` forgets this before it packs.
        unsafe { self.pack() };
    }
}

/// Unpacks `union`, runs `change`, and packs the outcome, even if `change` panics.
#[inline]
#[track_caller]
pub fn update<U: Unpack, R>(union: &mut U, change: impl FnOnce(&mut U::Owned) -> R) -> R {
    let is_intact = union.is_copy();
    // The stock keeps the cell for the new value.
    let _scope = Scope::enter(U::HAS_CELL && !is_intact);
    union.unshare();
    // SAFETY: `ManuallyDrop` is transparent. Nothing unwinds until `unpacked` exists, and that puts a
    // value back before the borrow ends.
    let mut unpacked = unsafe {
        let union = &mut *ptr::from_mut(union).cast::<ManuallyDrop<U>>();
        let owned = ManuallyDrop::take(union).into_owned();
        Unpacked { union, owned: ManuallyDrop::new(owned), is_intact }
    };
    let result = change(&mut unpacked.owned);
    // SAFETY: its `Drop` will not run.
    let fits = unsafe { ManuallyDrop::new(unpacked).pack() };
    assert!(fits, "{MISFIT}");
    result
}
