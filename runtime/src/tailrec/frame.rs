//! Stack for the values that a loop copies.
//!
//! Without optimisation each move has a slot of its own, so generated code holds many copies of what
//! the plain function held once or twice, or left in the heap. Each piece of it therefore notes the
//! types that it handles, and how often. Their sum is the code's *load*, a constant of each instance.

use crate::stack::private::{DEFAULT_FRAME, Purpose, apart, guarded_for};
use crate::verdict::{Copies, Ty};

/// The load that is left to the function's own guard: half of the frame that this allows for.
const LIGHT: usize = DEFAULT_FRAME / 2;

/// How many copies of one value the runtime's own frames hold while they move or drop it.
const IN_PASSING: usize = 10;

/// Values in a frame: `()`, [`Copies`], a pair of loads, or the [`Ty`] of one.
pub trait Load {
    /// The size of all of them.
    const TOTAL: usize;
    /// The size of the largest.
    const LARGEST: usize;
    /// The stack that the frame needs for them, with the runtime's frames beneath it.
    const BYTES: usize = Self::TOTAL.saturating_add(Self::LARGEST.saturating_mul(IN_PASSING));
}

impl Load for () {
    const TOTAL: usize = 0;
    const LARGEST: usize = 0;
}

impl<T, const N: usize> Load for Copies<T, N> {
    const TOTAL: usize = size_of::<T>().saturating_mul(N);
    const LARGEST: usize = size_of::<T>();
}

impl<L: Load> Load for Ty<L> {
    const TOTAL: usize = L::TOTAL;
    const LARGEST: usize = L::LARGEST;
}

impl<A: Load, B: Load> Load for (A, B) {
    const TOTAL: usize = A::TOTAL.saturating_add(B::TOTAL);
    const LARGEST: usize = if A::LARGEST > B::LARGEST { A::LARGEST } else { B::LARGEST };
}

/// The [`Ty`]s of loads, in nested pairs. Unlike `Default`, a constant leaves no code to compile.
pub trait Unsettled {
    /// The value.
    const NEW: Self;
}

impl Unsettled for () {
    const NEW: Self = ();
}

impl<L> Unsettled for Ty<L> {
    const NEW: Self = Ty::NEW;
}

impl<A: Unsettled, B: Unsettled> Unsettled for (A, B) {
    const NEW: Self = (A::NEW, B::NEW);
}

/// Gives back `value`, and settles `_load` as `N` copies of it.
#[inline(always)]
pub fn copied<T, const N: usize>(_load: Ty<Copies<T, N>>, value: T) -> T {
    value
}

/// Settles `$load` as so many copies of each of the types.
#[doc(hidden)]
#[macro_export]
macro_rules! __load {
    ($load:ident = $($copies:literal * [$($ty:expr),*] $(+)?)*) => {
        $crate::__never!({
            let __sum = ();
            $(let __sum = (__sum, $crate::__private::tailrec::copies::<_, $copies>(($($ty.any(),)*)));)*
            $crate::__private::tailrec::Ty::of($load, __sum)
        });
    };
}

/// Runs `$code` in [`with_room_for`] the `$loads` that it settles, which are names in nested pairs.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_room {
    ($loads:tt, $code:block) => {{
        let $loads = <_ as $crate::__private::tailrec::Unsettled>::NEW;
        $crate::__private::tailrec::with_room_for(
            $loads,
            #[inline(always)]
            move || $code,
        )
    }};
}

/// Runs `code` where its load fits beside a default frame. A light one costs nothing.
#[inline(always)]
pub fn with_room_for<L: Load, R>(_load: L, code: impl FnOnce() -> R) -> R {
    // rustc gives the branch that is not taken no part of the frame.
    if const { L::BYTES <= LIGHT } {
        code()
    } else {
        heavy(L::BYTES, Purpose::Call, &mut Some(code))
    }
}

/// Runs `code`, which takes a `T` apart or drops it, where the copies that this makes fit.
///
/// The step that knew the type may have returned by then, and its room with it.
#[inline(always)]
pub(super) fn with_room_to_drop<T, R>(code: impl FnOnce() -> R) -> R {
    if const { Copies::<T, 0>::BYTES <= LIGHT } {
        code()
    } else {
        heavy(Copies::<T, 0>::BYTES, Purpose::Drop, &mut Some(code))
    }
}

/// `code` is lent, since each function that was given it would hold a copy before the check.
#[inline]
fn heavy<R>(load: usize, purpose: Purpose, code: &mut Option<impl FnOnce() -> R>) -> R {
    let run = || code.take().expect("the guard runs its closure once")();
    guarded_for(DEFAULT_FRAME.saturating_add(load), purpose, || apart(run))
}
