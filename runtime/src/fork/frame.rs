//! A right side that waits on its owner's stack, where another thread can run it.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::ptr::NonNull;
use std::{panic, process, thread};

use super::chain::{self, Link};
use super::{catch, pace, pool, resume_after};
use crate::stack::Allowance;

/// `link` comes first, so that a pointer to the frame is one to the link.
#[repr(C)]
struct Frame<F, R> {
    link: Link,
    /// Taken at the fork, since the left side may be under another limit by the hand-over.
    allowance: Allowance,
    side: ManuallyDrop<F>,
    outcome: MaybeUninit<thread::Result<R>>,
}

/// `fork`, with `right` on the chain for as long as `left` runs.
#[inline(never)]
pub fn recorded<A, B, RA, RB>(left: A, right: B) -> (RA, RB)
where
    A: FnOnce() -> RA,
    B: FnOnce() -> RB + Send,
    RB: Send,
{
    let allowance = Allowance::here();
    let (link, side) = (Link::new(run::<B, RB>), ManuallyDrop::new(right));
    let mut frame = Frame::<B, RB> { link, allowance, side, outcome: MaybeUninit::uninit() };
    // From here on, the frame is used only through this pointer.
    let frame = NonNull::from(&mut frame);

    // SAFETY: the pointer covers a whole frame with its side, as `run` needs; `B` and `RB` are
    // `Send`; and `run` catches panics. The frame is a local that is never moved. Each arm below
    // starts with a `pop` that succeeded or with `finish`, and nothing before them unwinds.
    unsafe { chain::push(frame.cast()) };
    let left = catch(move || {
        pace::poll();
        left()
    });
    match left {
        Ok(left) if chain::pop(frame.cast()) => {
            // SAFETY: the link was young, so it never had a job, and it has left the chain.
            (left, unsafe { run_here(frame) })
        }
        // SAFETY: the frame is still on the chain.
        Ok(left) => (left, unsafe { finish(frame) }),
        // SAFETY: likewise, and `resume_after` calls this before it does anything else.
        Err(payload) => resume_after(payload, move || unsafe { finish(frame) }),
    }
}

/// Takes the frame off the chain, and gets the result of its side from whichever thread runs it.
/// Even if this unwinds, nothing uses the frame afterwards.
///
/// # Safety
///
/// The frame is on this thread's chain.
#[cold]
#[inline(never)]
unsafe fn finish<F: FnOnce() -> R, R>(frame: NonNull<Frame<F, R>>) -> R {
    if chain::pop(frame.cast()) || !settle(frame.cast()) {
        // SAFETY: the frame has left the chain, and any job that it had was dropped unstarted.
        return unsafe { run_here(frame) };
    }
    // SAFETY: the job has run, so `run` has written the outcome and is done with the frame.
    let outcome = unsafe { (*frame.as_ptr()).outcome.assume_init_read() };
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// # Safety
///
/// The frame is alive and still has its side, which nothing else will use.
#[inline(always)]
unsafe fn run_here<F: FnOnce() -> R, R>(frame: NonNull<Frame<F, R>>) -> R {
    pace::record_if(chain::has_no_young());
    // SAFETY: the caller gives us the side.
    let side = unsafe { ManuallyDrop::take(&mut (*frame.as_ptr()).side) };
    pace::poll_between_sides();
    side()
}

/// # Safety
///
/// `link` points to a live `Frame<F, R>` that still has its side, and nothing else uses `side` or
/// `outcome` during the call.
unsafe fn run<F: FnOnce() -> R, R>(link: NonNull<Link>) {
    let frame = link.cast::<Frame<F, R>>().as_ptr();
    // SAFETY: the caller gives us `side` and `outcome`, and nothing writes to `allowance`. No
    // reference covers `link`, which the owner may be writing to.
    let (allowance, side, outcome) = unsafe {
        ((*frame).allowance, ManuallyDrop::take(&mut (*frame).side), &mut (*frame).outcome)
    };
    allowance.apply(|| _ = outcome.write(catch(side)));
}

/// Takes an aged link off the chain, and its job back or to its end. True if the job has run.
fn settle(link: NonNull<Link>) -> bool {
    pace::record_if(true);
    let settled = catch(|| {
        let offer = chain::remove_aged(link);
        // A job that is only queued may never start, as in a pool whose only thread is this one.
        let started = offer.filter(|offer| offer.claim().is_none());
        if let Some(offer) = &started {
            pool::wait_for(offer);
        }
        if chain::is_empty() {
            pool::clear_queue();
        }
        started.is_some()
    });
    // Unwinding would free a frame that is still in use.
    settled.unwrap_or_else(|_| process::abort())
}
