//! A thread's recorded forks, linked through their frames, wherever those lie.
//!
//! A link is *young* until the next beat and *aged* after it. Young links point only to their
//! elders, which is all that `push` and `pop` have time for. Ageing adds the way back, once for each
//! link, so finding the oldest takes constant amortised time at any depth.
//!
//! Every pointer in the chain is to a link that was pushed on this thread and not yet removed. By
//! the contract of `push`, such a link is alive and has not moved.

use alloc::sync::Arc;
use core::cell::Cell;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::offer::Offer;

type Pointer = Option<NonNull<Link>>;

/// The start of a frame.
pub struct Link {
    /// The next older link of the same age group.
    older: Cell<Pointer>,
    run: unsafe fn(NonNull<Link>),
    /// Initialised in aged links.
    newer: Cell<MaybeUninit<Pointer>>,
    /// Initialised in aged links.
    offer: Cell<MaybeUninit<Option<Arc<Offer<Job>>>>>,
}

impl Link {
    #[inline(always)]
    pub fn new(run: unsafe fn(NonNull<Link>)) -> Self {
        let (newer, offer) = (Cell::new(MaybeUninit::uninit()), Cell::new(MaybeUninit::uninit()));
        Self { older: Cell::new(None), run, newer, offer }
    }
}

struct Chain {
    /// The newest young link.
    young: Cell<Pointer>,
    /// The newest aged link.
    aged: Cell<Pointer>,
    /// The oldest aged link without an offer. All that are newer have none either.
    next_to_offer: Cell<Pointer>,
}

// It has no destructor, so it stays usable while the thread's destructors run.
std::thread_local! {
    static CHAIN: Chain = const {
        Chain { young: Cell::new(None), aged: Cell::new(None), next_to_offer: Cell::new(None) }
    };
}

/// The only right to run a link's side. It exists only inside that link's offer, or claimed from it.
pub struct Job {
    link: NonNull<Link>,
    run: unsafe fn(NonNull<Link>),
}

// SAFETY: all that a job does is call `run`, which the contract of `push` allows on any thread.
unsafe impl Send for Job {}

impl Job {
    pub fn run(self) {
        // SAFETY: a link gets one job, which this consumes. Its owner cannot have claimed the job,
        // so by the contract of `push` it keeps the link until this call has returned.
        unsafe { (self.run)(self.link) };
    }
}

/// Makes `link` the newest.
///
/// # Safety
///
/// - Its `run` may be called with `link` once, on any thread, and does not unwind.
/// - It stays alive and in place until `pop` succeeds or `remove_aged` returns, on this thread.
/// - If that returns an offer, it stays so until the caller has claimed and dropped the job, or the
///   offer `has_run`.
#[inline(always)]
pub unsafe fn push(link: NonNull<Link>) {
    CHAIN.with(|chain| {
        // SAFETY: the caller keeps the link alive.
        unsafe { link.as_ref() }.older.set(chain.young.replace(Some(link)));
    });
}

/// Removes `link` if it is the newest and still young.
#[inline(always)]
pub fn pop(link: NonNull<Link>) -> bool {
    CHAIN.with(|chain| {
        let is_young = chain.young.get() == Some(link);
        if is_young {
            // SAFETY: the link is in the chain.
            chain.young.set(unsafe { link.as_ref() }.older.get());
        }
        is_young
    })
}

/// Removes the link that `pop` would not, and returns its offer.
///
/// # Panics
///
/// If it is not the newest, which takes a coroutine that is suspended inside a fork.
pub fn remove_aged(link: NonNull<Link>) -> Option<Arc<Offer<Job>>> {
    CHAIN.with(|chain| {
        let is_newest = chain.young.get().is_none() && chain.aged.get() == Some(link);
        assert!(is_newest, "forks ended out of order; do not suspend a coroutine inside a fork");
        if chain.next_to_offer.get() == Some(link) {
            chain.next_to_offer.set(None);
        }
        // SAFETY: the link is in the chain, and so is its elder. It is aged, so `offer` is
        // initialised, and it leaves the chain here, so `offer` is not read again.
        unsafe {
            let link = link.as_ref();
            chain.aged.set(link.older.get());
            if let Some(older) = link.older.get() {
                older.as_ref().newer.set(MaybeUninit::new(None));
            }
            link.offer.replace(MaybeUninit::uninit()).assume_init()
        }
    })
}

#[inline(always)]
pub fn has_no_young() -> bool {
    CHAIN.with(|chain| chain.young.get().is_none())
}

pub fn is_empty() -> bool {
    CHAIN.with(|chain| chain.young.get().or(chain.aged.get()).is_none())
}

/// Whether any link has no offer yet.
pub fn has_waiting() -> bool {
    CHAIN.with(|chain| chain.young.get().or(chain.next_to_offer.get()).is_some())
}

/// Makes every young link an aged one.
pub fn age() {
    CHAIN.with(|chain| {
        let Some(newest) = chain.young.take() else { return };
        let (mut oldest, mut newer) = (newest, None);
        let elder = chain.aged.replace(Some(newest));
        loop {
            // SAFETY: this is `newest` or one of its elders, all of which are in the chain.
            let link = unsafe { oldest.as_ref() };
            link.newer.set(MaybeUninit::new(newer));
            link.offer.set(MaybeUninit::new(None));
            let Some(older) = link.older.get() else { break link.older.set(elder) };
            (oldest, newer) = (older, Some(oldest));
        }
        if let Some(elder) = elder {
            // SAFETY: it was the newest aged link, so it is in the chain.
            unsafe { elder.as_ref() }.newer.set(MaybeUninit::new(Some(oldest)));
        }
        chain.next_to_offer.set(chain.next_to_offer.get().or(Some(oldest)));
    });
}

/// Makes an offer of the oldest aged link that has none.
pub fn offer_oldest() -> Option<Arc<Offer<Job>>> {
    CHAIN.with(|chain| {
        let pointer = chain.next_to_offer.get()?;
        // SAFETY: the link is in the chain.
        let link = unsafe { pointer.as_ref() };
        // SAFETY: the link is aged, so `newer` is initialised.
        chain.next_to_offer.set(unsafe { link.newer.get().assume_init() });
        let offer = Arc::new(Offer::new(Job { link: pointer, run: link.run }));
        link.offer.set(MaybeUninit::new(Some(offer.clone())));
        Some(offer)
    })
}
