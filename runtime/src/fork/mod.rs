//! `fork`: heartbeat scheduling on rayon's pool.
//!
//! A fork takes one of three ways, each much rarer than the one before:
//!
//! 1. It calls both sides, and nothing else knows of it.
//! 2. It is *recorded*: its right side waits in a `frame` on the thread's `chain`.
//! 3. It finds a new beat of the `heart`, and makes an `offer` of the oldest waiting side to the
//!    `pool`.
//!
//! `pace` says which forks are recorded: about *d*²/2 of a balanced tree of depth *d* and a few more
//! for each beat, but most of a small tree, and all of a chain. An owner whose left side returns
//! before the pool has started the right one takes it back.

mod chain;
mod frame;
mod heart;
mod offer;
mod pace;
mod pool;

use alloc::boxed::Box;
use core::any::Any;
use core::panic::AssertUnwindSafe;
// `heart` and `offer` reach these through `super`, so that the model tests can give them loom's.
use std::{panic, sync, thread};

/// Runs `left` and `right`, perhaps in parallel, and returns both results.
///
/// It stands in for `rayon::join`, and is cheap enough to call at every node of a recursion. Nearly
/// every call runs both sides in order on the calling thread. Now and then, a right side that has
/// waited long goes to rayon's current pool. Neither side may wait for the other.
///
/// ```
/// fn fibonacci(n: u32) -> u64 {
///     if n < 2 {
///         return n.into();
///     }
///     let (a, b) = modcons::fork(move || fibonacci(n - 1), move || fibonacci(n - 2));
///     a + b
/// }
///
/// assert_eq!(fibonacci(20), 6765);
/// ```
///
/// # Panics
///
/// Both sides always run to their end. If one of them panics, `fork` then resumes that panic. If
/// both do, it resumes that of `left`.
// The recursion then runs from `fork` to `fork`, with the caller inlined into both sides, so a base
// case costs no call. Inlined, `fork` would make every base case save registers for its landing pad.
#[inline(never)]
pub fn fork<A, B, RA, RB>(left: A, right: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    if pace::is_quiet() {
        match catch(left) {
            Ok(left) => (left, right()),
            Err(payload) => resume_after(payload, right),
        }
    } else if pool::lacks_scope() {
        pool::in_scope(|| frame::recorded(left, right))
    } else {
        frame::recorded(left, right)
    }
}

/// The panic is always resumed, so nobody sees what it left broken.
#[inline(always)]
fn catch<R>(side: impl FnOnce() -> R) -> thread::Result<R> {
    panic::catch_unwind(AssertUnwindSafe(side))
}

/// Resumes the left side's panic, whatever becomes of `right`.
#[cold]
#[inline(never)]
fn resume_after<R>(payload: Box<dyn Any + Send>, right: impl FnOnce() -> R) -> ! {
    let _outcome = catch(right);
    panic::resume_unwind(payload)
}
