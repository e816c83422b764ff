//! Answers that are known at compile time.
//!
//! [`Yes`] and [`No`] have methods of the same names, here and in other modules. Those of `Yes` do
//! the work, under the bounds that its question proved. Those of `No` accept any types and are
//! never called. So one piece of generated code compiles whatever the answer is.
//!
//! The other verdicts are constants that, in generic code, differ between instances.

use core::convert::Infallible;
use core::marker::PhantomData;
use core::mem::needs_drop;

use super::Ty;

/// An answer.
pub trait Verdict: Copy + Default {
    /// Whether the answer is yes.
    const HOLDS: bool;
    /// Whether it is about a value that a loop keeps.
    const KEEPS: bool = false;
    /// What [`assume`] returns. It has no values if the answer is surely no.
    type Assumed: Copy;
    /// What [`refute`] returns. It has no values if the answer is surely yes.
    type Refuted;
    /// The value of `Assumed`.
    const ASSUMED: Option<Self::Assumed>;
    /// The value of `Refuted`.
    const REFUTED: Option<Self::Refuted>;
}

/// Whether the answer is yes.
#[inline(always)]
pub const fn holds<V: Verdict>(_verdict: V) -> bool {
    V::HOLDS
}

/// Goes on to code that relies on a yes. After a [`No`], rustc does not borrow-check that code.
#[inline(always)]
pub fn assume<V: Verdict>(_verdict: V) -> V::Assumed {
    V::ASSUMED.unwrap_or_else(|| untested())
}

/// Goes on to code that relies on a no. After a [`Yes`], rustc does not borrow-check that code.
#[inline(always)]
pub fn refute<V: Verdict>(_verdict: V) -> V::Refuted {
    V::REFUTED.unwrap_or_else(|| untested())
}

/// Gives a verdict that was declared earlier the type of `answer`.
pub fn settle<V>(_verdict: V, _answer: V) {}

fn untested() -> ! {
    unreachable!("generated code tests a verdict before it relies on it")
}

/// Whether all the verdicts, in nested pairs, hold. The code that depends on it may rely on them.
/// `$site` is settled as that answer.
#[doc(hidden)]
#[macro_export]
macro_rules! __all_hold {
    ($($site:ident =)? [$verdicts:expr]) => {
        $crate::__private::tailrec::holds($verdicts) && {
            $($crate::__never!($crate::__private::tailrec::settle($site, ($verdicts,)));)?
            #[allow(unreachable_code)]
            {
                $crate::__private::tailrec::assume($verdicts);
                true
            }
        }
    };
}

/// One of two expressions, by a verdict. rustc borrow-checks only the one that is chosen.
#[doc(hidden)]
#[macro_export]
macro_rules! __when {
    ($verdict:expr, $yes:expr, $no:expr) => {
        match $crate::__private::tailrec::holds($verdict) {
            #[allow(unreachable_code, unreachable_patterns, unused_mut, unused_assignments)]
            true => {
                $crate::__private::tailrec::assume($verdict);
                $yes
            }
            #[allow(unreachable_code, unreachable_patterns, unused_mut, unused_assignments)]
            false => {
                $crate::__private::tailrec::refute($verdict);
                $no
            }
        }
    };
}

/// The guess was right.
#[derive(Clone, Copy, Default)]
pub struct Yes;

/// The guess was wrong.
#[derive(Clone, Copy, Default)]
pub struct No;

impl Verdict for Yes {
    const HOLDS: bool = true;
    type Assumed = ();
    type Refuted = Infallible;
    const ASSUMED: Option<()> = Some(());
    const REFUTED: Option<Infallible> = None;
}

impl Verdict for No {
    const HOLDS: bool = false;
    type Assumed = Infallible;
    type Refuted = ();
    const ASSUMED: Option<Infallible> = None;
    const REFUTED: Option<()> = Some(());
}

/// Both answers.
impl<A: Verdict, B: Verdict> Verdict for (A, B) {
    const HOLDS: bool = A::HOLDS && B::HOLDS;
    const KEEPS: bool = A::KEEPS || B::KEEPS;
    type Assumed = (A::Assumed, B::Assumed);
    type Refuted = ();
    const ASSUMED: Option<Self::Assumed> = match (A::ASSUMED, B::ASSUMED) {
        (Some(a), Some(b)) => Some((a, b)),
        _ => None,
    };
    const REFUTED: Option<()> = Some(());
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

    /// Gives `value` the type that the question found it to have.
    #[inline(always)]
    pub fn convert<T>(self, value: T) -> T {
        value
    }

    /// As `convert`, where nothing else says what that type is.
    #[inline(always)]
    pub fn convert_to<T>(self, _ty: impl Sized, value: T) -> T {
        value
    }

    /// Does nothing: the question has settled what was open in `guess`.
    pub fn or_settle<G, F>(self, _guess: Ty<G>, _fallback: Ty<F>) -> Self {
        self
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

    pub fn convert<T, U>(self, _value: T) -> U {
        self.unreachable()
    }

    pub fn convert_to<T>(self, _ty: Ty<T>, _value: impl Sized) -> T {
        self.unreachable()
    }

    pub fn or_settle<T>(self, _guess: Ty<T>, _fallback: Ty<T>) -> Self {
        self
    }

    /// The body of a method that is never called.
    #[expect(clippy::unused_self)]
    pub(crate) fn unreachable(self) -> ! {
        untested()
    }
}

/// Defines verdicts that, in generic code, differ between instances.
macro_rules! per_instance {
    ($($(#[$doc:meta])* $name:ident<$($T:ident: [$($bound:tt)*]),*> = $holds:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<$($T: $($bound)*),*>(PhantomData<($(Ty<$T>,)*)>);

        impl<$($T: $($bound)*),*> Verdict for $name<$($T),*> {
            const HOLDS: bool = $holds;
            type Assumed = ();
            type Refuted = ();
            const ASSUMED: Option<()> = Some(());
            const REFUTED: Option<()> = Some(());
        }

        impl<$($T: $($bound)*),*> $name<$($T),*> {
            /// Either answer.
            pub fn or<V: Verdict>(self, _other: V) -> Either<Self, V> {
                Either::default()
            }

            /// Both answers.
            pub fn and<V: Verdict>(self, _other: V) -> Both<Self, V> {
                Both::default()
            }
        }

        #[allow(clippy::expl_impl_clone_on_copy, reason = "a derive would add bounds")]
        impl<$($T: $($bound)*),*> Clone for $name<$($T),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($T: $($bound)*),*> Copy for $name<$($T),*> {}

        impl<$($T: $($bound)*),*> Default for $name<$($T),*> {
            #[inline(always)]
            fn default() -> Self {
                Self(PhantomData)
            }
        }
    )*};
}

per_instance! {
    /// Holds if both do.
    Both<A: [Verdict], B: [Verdict]> = A::HOLDS && B::HOLDS;
    /// Holds if either does.
    Either<A: [Verdict], B: [Verdict]> = A::HOLDS || B::HOLDS;
    /// See [`needs_no_drop`].
    NeedsNoDrop<T: [?Sized]> = !needs_drop::<T>();
    /// See [`consumes`].
    Consumes<F: []> = needs_drop::<F>();
    /// See [`fills_cell`].
    FillsCell<T: []> = size_of::<T>() != 0 && is_inhabited::<T>();
}

/// Does dropping a `T` do nothing?
pub fn needs_no_drop<T: ?Sized>(_: Ty<T>) -> NeedsNoDrop<T> {
    NeedsNoDrop::default()
}

/// Does the method that `closure` calls move its receiver, which has a destructor?
///
/// A closure captures by value only what it moves, and needs dropping only for such a capture.
pub fn consumes<F: FnOnce()>(_closure: F) -> Consumes<F> {
    Consumes::default()
}

/// Has the type values, and do they take up memory?
pub fn fills_cell<T>(_: Ty<T>) -> FillsCell<T> {
    FillsCell::default()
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

/// Fails the build, with the message of the first verdict that is no, unless the excuse holds.
#[doc(hidden)]
#[macro_export]
macro_rules! __require {
    ($excuse:expr, $(($verdict:ident, $message:literal)),*) => {{
        #[allow(non_camel_case_types)]
        fn __require<__Excuse, $($verdict),*>(_: (__Excuse, $($verdict),*))
        where
            __Excuse: $crate::__private::tailrec::Verdict,
            $($verdict: $crate::__private::tailrec::Verdict),*
        {
            const {$(
                $crate::__private::core::assert!(
                    __Excuse::HOLDS || $verdict::HOLDS, "{}", $message
                );
            )*}
        }
        __require(($excuse, $($verdict),*));
    }};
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
