//! Lends the fields of a packed variant under `&mut`, which are nowhere in memory.

use core::mem::{self, ManuallyDrop};
use core::ptr;

use crate::union::MISFIT;
use crate::union::private::Union;

/// A union whose variant's fields `F` are out. Dropping this packs them again.
///
/// The union holds a value all the while, as a future that has one of these can be forgotten.
pub struct Lending<'a, U, F> {
    union: &'a mut U,
    fields: ManuallyDrop<F>,
    /// [`repack`], for this variant alone, which keeps the destructor small enough to be inlined.
    pack: fn(&mut U, F),
}

impl<'a, U, F> Lending<'a, U, F> {
    /// Keeps the `fields` that came out of `union` in `slot`.
    #[inline(always)]
    pub fn start<'l>(
        slot: &'l mut Option<Self>,
        union: &'a mut U,
        fields: F,
        pack: fn(&mut U, F),
    ) -> &'l mut F {
        &mut slot.insert(Self { union, fields: ManuallyDrop::new(fields), pack }).fields
    }
}

impl<U, F> Drop for Lending<'_, U, F> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: they are not used again.
        (self.pack)(self.union, unsafe { ManuallyDrop::take(&mut self.fields) });
    }
}

/// The value of `union`. If that owns anything, a `placeholder` that does not takes its place.
#[inline(always)]
pub fn vacate<U: Union>(union: &mut U, placeholder: impl FnOnce(&U) -> U) -> U {
    if union.is_copy() {
        // SAFETY: by `Union`, a copy of its bits is a value too.
        return unsafe { ptr::read(union) };
    }
    let placeholder = placeholder(union);
    mem::replace(union, placeholder)
}

/// Packs `owned` in place of what [`vacate`] left, which has nothing to drop.
#[inline(always)]
pub fn repack<U: Union>(union: &mut U, mut owned: U::Owned, pack: impl FnOnce(U::Owned) -> U) {
    let fits = !U::clamp(&mut owned);
    mem::forget(mem::replace(union, pack(owned)));
    // A second panic would abort.
    #[cfg(feature = "std")]
    let fits = fits || std::thread::panicking();
    assert!(fits, "{MISFIT}");
}

/// `union`, to move the fields out of. As this is generic, only a union that is taken apart has to pass.
#[inline(always)]
pub fn unpacked<U: Union>(union: U) -> ManuallyDrop<U> {
    let () = U::HAS_NO_DROP_TO_SKIP;
    ManuallyDrop::new(union)
}

/// Stands for the placeholder of a union that has none. `R` keeps the error until it is asked for.
///
/// It is never called if each variant `IS_COPY`.
pub fn refuse_lending<R, U, const IS_COPY: bool>(_union: &U) -> U {
    const {
        assert!(
            IS_COPY,
            "a packed field of this union cannot be bound under `&mut`, as no variant could stand in \
             for it meanwhile; add one without fields, or match on `view_mut()`"
        );
    }
    super::mismatch()
}
