//! A right side that waits on its owner's stack, where another thread can run it.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;
use std::{panic, process, thread};

use super::chain::{self, Link};
use super::{catch, pool};

/// `link` comes first, so that a pointer to the frame is one to the link.
#[repr(C)]
struct Frame<F, R> {
    link: Link,
    side: ManuallyDrop<F>,
    outcome: MaybeUninit<thread::Result<R>>,
}

/// What became of a right side while it waited.
pub enum Right<F, R> {
    Unstarted(F),
    Ended(thread::Result<R>),
}

impl<F: FnOnce() -> R, R> Right<F, R> {
    #[inline(always)]
    pub fn finish(self) -> R {
        match self {
            Self::Unstarted(side) => side(),
            Self::Ended(outcome) => outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)),
        }
    }
}

/// Runs `meanwhile` with `side` on the chain. Afterwards no other thread can be running `side`.
#[inline(always)]
pub fn waiting<F, R, T>(side: F, meanwhile: impl FnOnce() -> T) -> (thread::Result<T>, Right<F, R>)
where
    F: FnOnce() -> R + Send,
    R: Send,
{
    let (link, side) = (Link::new(run::<F, R>), ManuallyDrop::new(side));
    let mut frame = Frame::<F, R> { link, side, outcome: MaybeUninit::uninit() };
    // From here on, the frame is used only through this pointer.
    let frame = NonNull::from(&mut frame);

    // SAFETY: the pointer covers a `Frame<F, R>` with its side, as `run` needs, and `F` and `R` are
    // `Send`. `run` catches panics. Nothing below unwinds or returns before `pop` has succeeded or
    // `settle` has returned, and the frame is a local that is not moved.
    unsafe { chain::push(frame.cast()) };
    let outcome = catch(meanwhile);
    let right = if chain::pop(frame.cast()) || !settle(frame.cast()) {
        // SAFETY: `run` was not called, and now cannot be, so the side is still there.
        Right::Unstarted(unsafe { ManuallyDrop::take(&mut (*frame.as_ptr()).side) })
    } else {
        // SAFETY: `run` has returned, so it has written the outcome.
        Right::Ended(unsafe { (*frame.as_ptr()).outcome.assume_init_read() })
    };
    (outcome, right)
}

/// # Safety
///
/// `link` points to a live `Frame<F, R>` that still has its side, and nothing else uses `side` or
/// `outcome` during the call.
unsafe fn run<F: FnOnce() -> R, R>(link: NonNull<Link>) {
    let frame = link.cast::<Frame<F, R>>().as_ptr();
    // SAFETY: the caller gives us these two fields. No reference covers `link`, which the owner may
    // be writing to.
    let (side, outcome) = unsafe { (ManuallyDrop::take(&mut (*frame).side), &mut (*frame).outcome) };
    outcome.write(catch(side));
}

/// Takes an aged link off the chain, and its job back or to its end. True if the job has run.
#[cold]
#[inline(never)]
fn settle(link: NonNull<Link>) -> bool {
    let settled = catch(|| {
        let Some(offer) = chain::remove_aged(link) else { return false };
        // A job that is only queued may never start, as in a pool whose only thread is this one.
        let has_started = offer.claim().is_none();
        if has_started {
            pool::wait_for(&offer);
        }
        has_started
    });
    // Unwinding would free a frame that is still in use.
    settled.unwrap_or_else(|_| process::abort())
}
