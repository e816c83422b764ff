//! Decides which forks are recorded, and when a waiting side is handed over.
//!
//! Only old sides are handed over, so only those that may grow old are recorded. Recording starts
//! whenever the chain has no young frame, and stops when a left side returns with young frames still
//! above it. That takes in the whole way down from a root, where the large right sides are. A side
//! that is missed runs on its own thread, and the forks inside it are recorded in their turn.

use core::cell::Cell;
use core::sync::atomic::{AtomicBool, AtomicUsize};
use core::time::Duration;
use std::sync::OnceLock;
use std::thread::{self, Thread};
use std::time::Instant;

use super::heart::{FIRST_BEAT, Heart, NO_BEAT};
use super::{chain, pool};

/// Long enough to hide what a hand-over and the ticker's wake-up cost.
const PERIOD: Duration = Duration::from_micros(100);

/// After a pause of this length, `EAGER_FORKS` forks hand over without waiting for a beat.
const PAUSE: Duration = Duration::from_millis(100);
const EAGER_FORKS: usize = pool::MOST_QUEUED;

static HEART: Heart = Heart { beat: AtomicUsize::new(FIRST_BEAT), wanted: AtomicBool::new(false) };

struct Pace {
    /// `answered`, or `NO_BEAT` while recording. So one comparison tests for both slower ways.
    quiet_at: Cell<usize>,
    /// The last beat that this thread has dealt with.
    answered: Cell<usize>,
    answered_at: Cell<Option<Instant>>,
    eager_forks: Cell<usize>,
}

std::thread_local! {
    static PACE: Pace = const {
        Pace {
            quiet_at: Cell::new(NO_BEAT),
            answered: Cell::new(NO_BEAT),
            answered_at: Cell::new(None),
            eager_forks: Cell::new(0),
        }
    };
}

/// Whether a fork has nothing to do but call its sides.
#[inline(always)]
pub fn is_quiet() -> bool {
    HEART.glance() == PACE.with(|pace| pace.quiet_at.get())
}

#[inline(always)]
pub fn record_if(record: bool) {
    PACE.with(|pace| pace.quiet_at.set(if record { NO_BEAT } else { pace.answered.get() }));
}

/// Hands over the oldest waiting side, if there has been a beat.
#[inline(always)]
pub fn poll() {
    if is_due() {
        PACE.with(Pace::answer);
    }
}

/// The same, on the way up from a left side, where there may never be another fork.
///
/// With no side waiting, the beat is left for the next fork, which has one.
#[inline(always)]
pub fn poll_between_sides() {
    #[cold]
    #[inline(never)]
    fn answer() {
        if chain::has_waiting() {
            PACE.with(Pace::answer);
        }
    }

    if is_due() {
        answer();
    }
}

#[inline(always)]
fn is_due() -> bool {
    HEART.glance() != PACE.with(|pace| pace.answered.get())
}

impl Pace {
    #[cold]
    #[inline(never)]
    fn answer(&self) {
        self.answered.set(HEART.read());
        self.quiet_at.set(NO_BEAT);
        chain::age();
        // A full queue needs no beats. The pool asks for one when it gets to an offer.
        let Some(place) = pool::QueuePlace::reserve() else { return };
        // A target without threads may have no clock either.
        if ticker().is_none() {
            return;
        }

        let now = Instant::now();
        let paused = self.answered_at.replace(Some(now)).is_none_or(|then| now - then >= PAUSE);
        let eager_forks = if paused { EAGER_FORKS } else { self.eager_forks.get() };
        self.eager_forks.set(eager_forks.saturating_sub(1));
        if eager_forks > 1 {
            self.answered.set(NO_BEAT);
        }

        ask_for_beat();
        if let Some(offer) = chain::offer_oldest() {
            place.submit(offer, ask_for_beat);
        }
    }
}

/// Beats early, for a worker that would otherwise be idle until the next beat.
pub fn hurry() {
    HEART.beat_now();
}

fn ask_for_beat() {
    if let Some(ticker) = ticker() {
        HEART.ask(ticker);
    }
}

/// The thread that makes the beats, unless the system refuses to start it.
fn ticker() -> Option<&'static Thread> {
    static TICKER: OnceLock<Option<Thread>> = OnceLock::new();
    let start = || {
        let ticker = thread::Builder::new().name("modcons-beat".into()).spawn(|| {
            loop {
                thread::sleep(PERIOD);
                HEART.tick();
            }
        });
        Some(ticker.ok()?.thread().clone())
    };
    TICKER.get_or_init(start).as_ref()
}
