//! The heartbeat: a number that changes soon after someone asks or runs out of work, and otherwise rests.

use super::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use super::sync::atomic::{AtomicBool, AtomicUsize};
use super::thread::{self, Thread};

/// Beats are odd, so this is never one.
pub const NO_BEAT: usize = 0;
pub const FIRST_BEAT: usize = 1;

/// Every fork reads this, so it shares its cache line with nothing else.
#[repr(align(128))]
pub struct Heart {
    pub beat: AtomicUsize,
    pub wanted: AtomicBool,
}

impl Heart {
    /// The latest beat, or one not long before it.
    #[inline(always)]
    pub fn glance(&self) -> usize {
        self.beat.load(Relaxed)
    }

    /// The same, along with all that was done before it was asked for.
    pub fn read(&self) -> usize {
        self.beat.load(Acquire)
    }

    /// Makes sure of one more beat. `ticker` is the thread that calls `tick`.
    pub fn ask(&self, ticker: &Thread) {
        // A swap, so that the ticker acquires from everyone who asked and not only from the last.
        if !self.wanted.swap(true, Release) {
            ticker.unpark();
        }
    }

    /// Beats if that was asked for, and otherwise sleeps until it is.
    pub fn tick(&self) {
        if self.wanted.swap(false, Acquire) {
            self.beat_now();
        } else {
            thread::park();
        }
    }

    /// Beats, whether or not that was asked for.
    pub fn beat_now(&self) {
        self.beat.fetch_add(2, Release);
    }
}
