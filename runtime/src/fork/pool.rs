//! All dealings with rayon: queueing an offer, and working while a side runs elsewhere.

use alloc::sync::Arc;
use core::time::Duration;
use std::thread;
use std::time::Instant;

use rayon_core::Yield;

use super::chain::Job;
use super::offer::Offer;
use crate::stack::Purpose;
use crate::stack::private::guarded_for;

/// An offer stays queued even when its job is taken back, so a busy pool would collect them.
pub const MOST_QUEUED: usize = 4;

/// Other people's jobs expect a worker's stack, not the little that a guard leaves.
const STACK_FOR_JOBS: usize = 1 << 20;

/// How long a worker looks for jobs before it sleeps, and how long it sleeps at most.
const SEARCH: Duration = Duration::from_micros(200);
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

/// The right to have one offer in the pool's queue.
pub struct QueuePlace {
    _counted: Arc<()>,
}

impl QueuePlace {
    /// Fails if this thread has its share queued, or is exiting.
    pub fn reserve() -> Option<Self> {
        std::thread_local! {
            static PLACES: Arc<()> = Arc::new(());
        }
        let reserve = |places: &Arc<()>| {
            (Arc::strong_count(places) <= MOST_QUEUED).then(|| Self { _counted: places.clone() })
        };
        PLACES.try_with(reserve).ok().flatten()
    }

    /// Queues `offer` in the current pool, which calls `vacated` once this place is free again.
    pub fn submit(self, offer: Arc<Offer<Job>>, vacated: fn()) {
        rayon_core::spawn(move || {
            drop(self);
            vacated();
            offer.accept(Job::run);
        });
    }
}

/// Returns once `offer.has_run()`.
pub fn wait_for(offer: &Offer<Job>) {
    if rayon_core::current_thread_index().is_some() {
        // Like a drop, this must not be refused at the stack limit.
        guarded_for(STACK_FOR_JOBS, Purpose::Drop, || work_until_run(offer));
    }
    while !offer.has_run() {
        offer.sleep(None);
    }
}

/// A worker must go on with its pool's jobs, as they may be what the side is waiting for.
fn work_until_run(offer: &Offer<Job>) {
    let mut idle_since = Instant::now();
    while !offer.has_run() {
        if rayon_core::yield_now() == Some(Yield::Executed) {
            idle_since = Instant::now();
            continue;
        }
        match idle_since.elapsed() {
            idle if idle < SEARCH => thread::yield_now(),
            // rayon wakes only those who sleep inside it, so this one must look again.
            idle => offer.sleep(Some(LONGEST_SLEEP.min(idle / 8))),
        }
    }
}
