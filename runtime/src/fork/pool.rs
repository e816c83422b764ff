//! All dealings with rayon: queueing an offer, and working while a side runs elsewhere.
//!
//! A pool's start and exit handlers may fork after the pool was dropped, and rayon has no way to ask
//! whether it was. So every worker forks as if it had been.

use alloc::sync::Arc;
use core::cell::Cell;
use core::ptr::NonNull;
use core::time::Duration;
use std::time::Instant;
use std::{panic, thread};

use rayon_core::{Scope, Yield};

use super::chain::Job;
use super::offer::Offer;
use super::{catch, pace};
use crate::stack::private::guarded_for;
use crate::stack::{DEFAULT_FRAME, Purpose};

/// An offer stays queued even when its job is taken back, so a busy pool would collect them.
pub const MOST_QUEUED: usize = 4;

/// A side that takes this long is likely to have parts, or neighbours, that repay a hand-over.
const WORTH_SHARING: Duration = Duration::from_micros(10);

/// How long a worker looks for jobs before it sleeps, and how long it sleeps at most.
const SEARCH: Duration = Duration::from_micros(200);
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// The right to have one offer in the pool's queue.
pub struct QueuePlace {
    _counted: Arc<()>,
}

std::thread_local! {
    /// Has one more owner for each of this thread's places.
    static PLACES: Arc<()> = Arc::new(());
    static SCOPE: Cell<Option<NonNull<Scope<'static>>>> = const { Cell::new(None) };
    /// Whether this is known to be the only thread of its pool.
    static IS_ALONE: Cell<bool> = const { Cell::new(false) };
}

impl QueuePlace {
    /// Fails if this thread has its share queued, is alone, or is exiting.
    pub fn reserve() -> Option<Self> {
        let reserve = |places: &Arc<()>| {
            let has_place = Arc::strong_count(places) <= MOST_QUEUED && !IS_ALONE.get();
            has_place.then(|| Self { _counted: places.clone() })
        };
        PLACES.try_with(reserve).ok().flatten()
    }

    /// Queues `offer` in the current pool, which calls `vacated` once this place is free again.
    pub fn submit(self, offer: Arc<Offer<Job>>, vacated: fn()) {
        let job = move || {
            drop(self);
            vacated();
            offer.accept(|job| {
                let start = Instant::now();
                job.run();
                if start.elapsed() >= WORTH_SHARING {
                    pace::hurry();
                }
            });
        };
        match SCOPE.get() {
            // SAFETY: `in_scope` clears the pointer before its scope ends, and is on this thread.
            Some(scope) => unsafe { scope.as_ref() }.spawn(|_| job()),
            None => rayon_core::spawn(job),
        }
    }
}

/// Whether a fork has to start with [`in_scope`].
///
/// In a debug build `rayon_core::spawn` aborts if the pool was dropped, and a scope's does not. A scope
/// costs as much as many forks, so other builds go without.
#[inline(always)]
pub fn lacks_scope() -> bool {
    cfg!(debug_assertions) && SCOPE.get().is_none() && rayon_core::current_thread_index().is_some()
}

/// Runs `forks` with a scope for their offers.
pub fn in_scope<R>(forks: impl FnOnce() -> R) -> R {
    let outcome = rayon_core::in_place_scope(|scope| {
        SCOPE.set(Some(scope.into()));
        let outcome = catch(forks);
        SCOPE.set(None);
        outcome
    });
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

/// Takes a worker's old offers off its queue, which it never looks at again if its pool was dropped.
pub fn clear_queue() {
    if rayon_core::current_thread_index().is_none() {
        return;
    }
    let has_queued = || PLACES.try_with(Arc::strong_count).is_ok_and(|count| count > 1);
    while has_queued() && with_room_for_jobs(rayon_core::yield_local) == Some(Yield::Executed) {}
    // With its queue clear, the only thread of a pool would go on making offers to itself.
    IS_ALONE.set(rayon_core::current_num_threads() == 1);
}

/// Returns once `offer.has_run()`.
pub fn wait_for(offer: &Offer<Job>) {
    if rayon_core::current_thread_index().is_some() {
        with_room_for_jobs(|| work_until_run(offer));
    }
    while !offer.has_run() {
        offer.sleep(None);
    }
}

/// After a check, other people's jobs have half of a worker's stack or more. Like a drop, this must
/// not be refused at the stack limit.
fn with_room_for_jobs<R>(jobs: impl FnOnce() -> R) -> R {
    guarded_for(DEFAULT_FRAME, Purpose::Drop, jobs)
}

/// A worker must go on with its pool's jobs, as they may be what the side is waiting for.
fn work_until_run(offer: &Offer<Job>) {
    let (mut idle_since, mut has_hurried) = (Instant::now(), false);
    while !offer.has_run() {
        if rayon_core::yield_now() == Some(Yield::Executed) {
            (idle_since, has_hurried) = (Instant::now(), false);
            continue;
        }
        match idle_since.elapsed() {
            idle if idle >= WORTH_SHARING && !has_hurried => {
                has_hurried = true;
                pace::hurry();
            }
            idle if idle < SEARCH => thread::yield_now(),
            // rayon wakes only those who sleep inside it, so this one must look again.
            idle => offer.sleep(Some(LONGEST_SLEEP.min(idle / 8))),
        }
    }
}
