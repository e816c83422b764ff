//! The fields of an opened variant.

use core::mem::{self, ManuallyDrop};
use core::ptr;

use super::mismatch;
use crate::verdict::Inert;

/// A field. The pattern `Field(p)` matches `p` in the binding mode that the variant's pattern would have.
#[repr(transparent)]
pub struct Field<T: ?Sized>(pub T);

impl<T: ?Sized> Field<T> {
    #[inline(always)]
    pub(super) fn of(field: &T) -> &Self {
        // SAFETY: `Field` is transparent, and the borrow is the same.
        unsafe { &*(ptr::from_ref(field) as *const Self) }
    }
}

/// A [`Field`] or a reference to one, until a pattern takes it.
pub struct Held<T>(Slot<T>);

/// An `Option` whose tag is apart. The optimiser loses track of one that is hidden in the field.
#[repr(u8)]
enum Slot<T> {
    Taken,
    Full(T),
}

impl<T> Held<T> {
    #[inline(always)]
    fn new(field: T) -> Self {
        Self(Slot::Full(field))
    }

    /// Moves it out. Each is taken once.
    #[inline(always)]
    pub fn take(this: &mut Self) -> T {
        match mem::replace(&mut this.0, Slot::Taken) {
            Slot::Full(field) => field,
            Slot::Taken => mismatch(),
        }
    }
}

impl<T> Held<Field<T>> {
    /// Holds the value.
    #[inline(always)]
    pub fn owned(field: T) -> Self {
        Self::new(Field(field))
    }
}

impl<'a, T: ?Sized> Held<&'a Field<T>> {
    /// Holds the reference.
    #[inline(always)]
    pub fn shared(field: &'a T) -> Self {
        Self::new(Field::of(field))
    }
}

impl<'a, T: ?Sized> Held<&'a mut Field<T>> {
    /// Holds the reference.
    #[inline(always)]
    pub fn unique(field: &'a mut T) -> Self {
        // SAFETY: as in `Field::of`.
        Self::new(unsafe { &mut *(ptr::from_mut(field) as *mut Field<T>) })
    }
}

impl<T: Inert> Inert for Held<Field<T>> {}

/// The hidden struct of a variant with `N` named fields.
#[diagnostic::on_unimplemented(
    message = "this pattern does not mention all the fields; add the others, or `..`",
    label = "it mentions {N}"
)]
pub trait HasFields<const N: usize> {}

impl HasFields<0> for () {}

/// Compiles only if there are `N` fields.
#[inline(always)]
pub fn lists_all<const N: usize>(_fields: &impl HasFields<N>) {}

/// A `#[stack_safe]` type, whose fields can be moved out unless the user has implemented `Drop`.
pub trait Dismantle {
    /// Fails the build if the user has.
    const HAS_NO_DROP_TO_SKIP: () = ();
}

/// `value`, to read the fields out of. As this is generic, only a type that is taken apart has to pass.
#[inline(always)]
pub fn dismantled<T: Dismantle>(value: T) -> ManuallyDrop<T> {
    let () = T::HAS_NO_DROP_TO_SKIP;
    ManuallyDrop::new(value)
}
