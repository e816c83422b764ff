//! What a loop needs around each round: the next arguments, and room for opened boxes.

use core::mem::{self, ManuallyDrop};

use crate::guess::{Pair, Ty};
use crate::stack::private::{DEFAULT_FRAME, Purpose, guarded_for};

/// Gives arguments other lifetimes, as a call does.
///
/// A function is checked once, for any lifetimes that a caller picks. A loop has only the first
/// caller's, under which `match list.last_mut() { Some(x) => go(x), None => list.push(..) }` would
/// not compile.
///
/// # Safety
///
/// - `From` and `To` are one type, lifetimes aside.
/// - `arguments` borrows nothing from the round that ended, and rustc accepts a call that passes it.
/// - The result is used only to run the callee's body, under its declared lifetimes.
#[inline]
pub unsafe fn relive<From, To>(arguments: From, _to: Ty<To>) -> To {
    const { assert!(size_of::<From>() == size_of::<To>()) };
    // SAFETY: lifetimes have no bits, and the body was checked for those that the call picked.
    unsafe { mem::transmute_copy(&ManuallyDrop::new(arguments)) }
}

impl<A, B> Ty<Pair<A, B>> {
    /// A type for the arguments of either of two sites.
    pub fn one_of(self) -> Ty<Result<A, B>> {
        Ty::NEW
    }
}

/// Holds on to what some arguments borrow. rustc prints its name if that ends with their round.
pub struct WriteTailcallFalseBeforeThisCall<Arguments>(Ty<fn(Arguments) -> Arguments>);

impl<Arguments> WriteTailcallFalseBeforeThisCall<Arguments> {
    /// For arguments that are still to come.
    pub const NEW: Self = Self(Ty::NEW);

    /// Gives back `arguments`.
    #[inline(always)]
    pub fn of(&self, arguments: Arguments) -> Arguments {
        arguments
    }
}

impl<Arguments> Drop for WriteTailcallFalseBeforeThisCall<Arguments> {
    #[inline(always)]
    fn drop(&mut self) {}
}

/// Runs `rounds`, which move values of the types in `Opened` from their boxes to the stack.
///
/// The original left them in the heap, so large ones get the guard.
#[inline(always)]
pub fn with_room_for<Opened, R>(
    _opened: Ty<Opened>,
    _result: Ty<R>,
    rounds: impl FnOnce() -> R,
) -> R {
    /// How often an unoptimised build may hold one value.
    const COPIES: usize = 16;

    if const { size_of::<Opened>() <= 1024 } {
        return rounds();
    }
    let frame = DEFAULT_FRAME.saturating_add(size_of::<Opened>().saturating_mul(COPIES));
    guarded_for(frame, Purpose::Call, || apart(rounds))
}

/// Runs `body` in a frame of its own.
#[inline(never)]
pub fn apart<R>(body: impl FnOnce() -> R) -> R {
    body()
}
