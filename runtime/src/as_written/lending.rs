//! Lends the fields of a packed variant under `&mut`, which are nowhere in memory.

use core::mem::{self, ManuallyDrop};
use core::ptr;

use crate::union::MISFIT;
use crate::union::private::Union;

/// A union whose value is out. Dropping this packs it again.
///
/// The union holds a value all the while, as a future that has one of these can be forgotten.
pub struct Lending<'a, U: Union> {
    union: &'a mut U,
    owned: ManuallyDrop<U::Owned>,
}

impl<'a, U: Union> Lending<'a, U> {
    /// Unpacks `union` into `slot`. If it owns anything, a `placeholder` that does not takes its place.
    #[inline(always)]
    pub fn start<'l>(
        union: &'a mut U,
        slot: &'l mut Option<Self>,
        placeholder: impl FnOnce(&U) -> U,
    ) -> &'l mut U::Owned {
        let value = if union.is_copy() {
            // SAFETY: by `Union`, a copy of its bits is a value too.
            unsafe { ptr::read(union) }
        } else {
            let placeholder = placeholder(union);
            mem::replace(union, placeholder)
        };
        &mut slot.insert(Self { union, owned: ManuallyDrop::new(value.into_owned()) }).owned
    }
}

impl<U: Union> Drop for Lending<'_, U> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        let mut owned = unsafe { ManuallyDrop::take(&mut self.owned) };
        let fits = !U::clamp(&mut owned);
        *self.union = owned.into();
        // A second panic would abort.
        #[cfg(feature = "std")]
        let fits = fits || std::thread::panicking();
        assert!(fits, "{MISFIT}");
    }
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

/// Moves an emptied slot away, so that rustc sees that it borrows nothing.
#[inline(always)]
pub fn end<T>(_slot: Option<T>) {}

/// `value`, which was evaluated before the other.
#[inline(always)]
pub fn first<T>(value: T, (): ()) -> T {
    value
}
