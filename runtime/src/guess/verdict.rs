//! Answers that are known at compile time.
//!
//! [`Yes`] and [`No`] have methods of the same names, here and in other modules. Those of `Yes` do
//! the work, under the bounds that its question proved. Those of `No` accept any types and are
//! never called. So one piece of generated code compiles whatever the answer is.

use core::mem::needs_drop;

use super::Ty;

/// An answer.
pub trait Verdict: Copy + Default {
    /// Whether the answer is yes.
    const HOLDS: bool;

    /// [`Self::HOLDS`], for a type that cannot be named.
    #[inline]
    fn holds(self) -> bool {
        Self::HOLDS
    }
}

/// The guess was right.
#[derive(Clone, Copy, Default)]
pub struct Yes;

/// The guess was wrong.
#[derive(Clone, Copy, Default)]
pub struct No;

impl Verdict for Yes {
    const HOLDS: bool = true;
}

impl Verdict for No {
    const HOLDS: bool = false;
}

/// Defines verdicts that, in generic code, differ between instances.
macro_rules! per_instance {
    ($($(#[$doc:meta])* $name:ident<T $(: ?$sized:ident)?> = $holds:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<T $(: ?$sized)?>(Ty<T>);

        impl<T $(: ?$sized)?> Verdict for $name<T> {
            const HOLDS: bool = $holds;
        }

        impl<T $(: ?$sized)?> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T $(: ?$sized)?> Copy for $name<T> {}

        impl<T $(: ?$sized)?> Default for $name<T> {
            #[inline]
            fn default() -> Self {
                Self(Ty::NEW)
            }
        }
    )*};
}

per_instance! {
    /// Holds if dropping a `T` does nothing.
    NeedsNoDrop<T: ?Sized> = !needs_drop::<T>();
    /// Holds if a `T` can exist, and is at least one byte.
    FillsCell<T> = size_of::<T>() != 0 && is_inhabited::<T>();
}

/// Whether rustc's layout allows for values of `T`. A pointer to any other type is invalid.
///
/// An enum's tag has no use for the number of an impossible variant, so 15 spare numbers become 31.
const fn is_inhabited<T>() -> bool {
    #[expect(dead_code)]
    #[rustfmt::skip]
    #[repr(u8)]
    enum Tagged<T> {
        A = 0x00, B = 0x10, C = 0x20, D = 0x30, E = 0x40, F = 0x50, G = 0x60, H = 0x70,
        I = 0x80, J = 0x90, K = 0xA0, L = 0xB0, M = 0xC0, N = 0xD0, O = 0xE0, Value(T) = 0xF0,
    }
    type Four<T> = Option<Option<Option<Option<T>>>>;

    size_of::<Four<Four<Four<Four<Tagged<T>>>>>>() > size_of::<Tagged<T>>()
}

impl Yes {
    /// Either answer.
    pub fn or(self, _other: impl Verdict) -> Self {
        self
    }

    /// Both answers.
    pub fn and<V>(self, other: V) -> V {
        other
    }

    /// The opposite answer.
    pub fn negated(self) -> No {
        No
    }

    /// Goes on to code that relies on the answer.
    #[inline]
    pub fn pass(self) {}

    /// Gives `value` the type that the question found it to have.
    #[inline]
    pub fn convert<T>(self, value: T) -> T {
        value
    }
}

#[expect(missing_docs, reason = "see `Yes`")]
impl No {
    pub fn or<V>(self, other: V) -> V {
        other
    }

    pub fn and(self, _other: impl Verdict) -> Self {
        self
    }

    pub fn negated(self) -> Yes {
        Yes
    }

    /// Diverges, so that rustc does not borrow-check the code that follows.
    pub fn pass(self) -> ! {
        unreachable!("generated code tests a verdict before it relies on it")
    }

    pub fn convert<T, U>(self, _value: T) -> U {
        self.pass()
    }
}

#[cfg(test)]
mod tests {
    use alloc::boxed::Box;
    use alloc::string::String;
    use core::convert::Infallible as Never;
    use core::mem::MaybeUninit;

    use super::{FillsCell, Verdict, is_inhabited};

    #[repr(align(64))]
    struct Aligned<T>(T);

    #[test]
    fn types_with_values_are_inhabited_whatever_their_niches() {
        macro_rules! check {
            ($($ty:ty),*) => { $(assert!(is_inhabited::<$ty>(), stringify!($ty));)* };
        }

        check!((), u8, bool, char, u128, String, Option<char>, [u8; 999], Aligned<bool>);
        check!(Option<Never>, Result<u8, Never>, [Never; 0], Box<Never>, MaybeUninit<Never>);
    }

    #[test]
    fn types_without_values_are_not_whatever_their_size() {
        macro_rules! check {
            ($($ty:ty),*) => { $(assert!(!is_inhabited::<$ty>(), stringify!($ty));)* };
        }

        check!(Never, (u64, Never), (char, Never), (String, Never), [(u8, Never); 3]);
        check!(Result<(u8, Never), Never>, Aligned<(bool, Never)>);
    }

    #[test]
    fn a_cell_needs_a_value_with_a_size() {
        let verdicts =
            [FillsCell::<u8>::HOLDS, FillsCell::<()>::HOLDS, FillsCell::<(u8, Never)>::HOLDS];
        assert_eq!(verdicts, [true, false, false]);
    }
}
