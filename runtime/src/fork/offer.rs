//! The hand-over protocol: a job goes either to the pool or back to its owner, never to both.

use core::time::Duration;
use std::sync::PoisonError;

use super::sync::{Condvar, Mutex, MutexGuard};

/// What an owner and the pool share. It outlives the fork if the pool is slow to look at it.
pub struct Offer<Job> {
    state: Mutex<State<Job>>,
    ended: Condvar,
}

struct State<Job> {
    unclaimed: Option<Job>,
    has_run: bool,
}

impl<Job> Offer<Job> {
    pub fn new(job: Job) -> Self {
        let state = State { unclaimed: Some(job), has_run: false };
        Self { state: Mutex::new(state), ended: Condvar::new() }
    }

    /// The job, for the first to ask.
    pub fn claim(&self) -> Option<Job> {
        self.lock().unclaimed.take()
    }

    /// Runs the job unless its owner has claimed it. `run` must not unwind.
    pub fn accept(&self, run: impl FnOnce(Job)) {
        if let Some(job) = self.claim() {
            run(job);
            self.lock().has_run = true;
            self.ended.notify_one();
        }
    }

    /// Whether the `run` of `accept` has returned. If so, all that it did is visible.
    pub fn has_run(&self) -> bool {
        self.lock().has_run
    }

    /// Sleeps unless `has_run`. It wakes when that changes, at the timeout, or for no reason.
    pub fn sleep(&self, timeout: Option<Duration>) {
        let state = self.lock();
        match timeout {
            _ if state.has_run => {}
            Some(timeout) => drop(self.ended.wait_timeout(state, timeout)),
            None => drop(self.ended.wait(state)),
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<Job>> {
        // Nothing can panic under this lock.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
