//! The library's own hand-over and heartbeat, under every schedule that loom can find.

#[path = "../../runtime/src/fork/heart.rs"]
mod heart;
#[path = "../../runtime/src/fork/offer.rs"]
mod offer;

use loom::cell::Cell;
use loom::sync::Arc;
use loom::sync::atomic::Ordering::{Relaxed, Release};
use loom::sync::atomic::{AtomicBool, AtomicUsize};
use loom::{sync, thread};

use heart::{FIRST_BEAT, Heart, NO_BEAT};
use offer::Offer;

/// Stands for a frame. loom fails on two uses that are not ordered.
type Frame = Arc<Cell<u32>>;

/// What an owner does once its left side has returned.
fn settle(offer: &Offer<Frame>, frame: &Frame) {
    match offer.claim() {
        Some(job) => run(job),
        None => {
            while !offer.has_run() {
                offer.sleep(None);
            }
        }
    }
    // The result is read, and the stack is used for something else.
    assert_eq!(frame.replace(0), 2);
}

#[expect(clippy::needless_pass_by_value, reason = "running consumes a job")]
fn run(job: Frame) {
    job.set(job.get() + 1);
}

fn offered() -> (Arc<Offer<Frame>>, Frame) {
    let frame = Arc::new(Cell::new(1));
    (Arc::new(Offer::new(frame.clone())), frame)
}

#[test]
fn a_job_runs_once_and_never_after_its_fork_returns() {
    loom::model(|| {
        let (offer, frame) = offered();
        let queued = offer.clone();
        let worker = thread::spawn(move || queued.accept(run));
        settle(&offer, &frame);
        worker.join().unwrap();
        assert_eq!(frame.get(), 0);
    });
}

#[test]
fn nested_offers_settle_in_any_order_of_acceptance() {
    loom::model(|| {
        let forks = [offered(), offered()];
        let workers = forks.clone().map(|(offer, _)| thread::spawn(move || offer.accept(run)));
        forks.iter().rev().for_each(|(offer, frame)| settle(offer, frame));
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        assert!(forks.iter().all(|(_, frame)| frame.get() == 0));
    });
}

#[test]
fn a_job_that_is_only_queued_is_not_waited_for() {
    loom::model(|| {
        let (offer, frame) = offered();
        settle(&offer, &frame);
        offer.accept(run);
        assert_eq!(frame.get(), 0);
    });
}

fn heart() -> Arc<Heart> {
    Arc::new(Heart { beat: AtomicUsize::new(FIRST_BEAT), wanted: AtomicBool::new(false) })
}

/// If a request were lost, the ticker would sleep for good, and loom would report a deadlock.
#[test]
fn each_request_is_followed_by_a_beat() {
    loom::model(|| {
        let (heart, ticker) = (heart(), thread::current());
        let asking = heart.clone();
        let asker = thread::spawn(move || {
            asking.ask(&ticker);
            while asking.glance() == FIRST_BEAT {
                thread::yield_now();
            }
            asking.ask(&ticker);
        });
        while heart.glance() != FIRST_BEAT + 4 {
            heart.tick();
            assert_ne!(heart.glance(), NO_BEAT);
        }
        asker.join().unwrap();
    });
}

/// A thread that finds its queue full asks for no beat, and relies on the worker who makes room.
#[test]
fn a_thread_sees_the_free_place_or_gets_another_beat() {
    loom::model(|| {
        let (heart, is_free) = (heart(), Arc::new(AtomicBool::new(false)));
        let (for_worker, for_owner) = ((heart.clone(), is_free.clone()), (heart.clone(), is_free));
        let ticker = thread::current();
        let worker = thread::spawn(move || {
            for_worker.1.store(true, Release);
            for_worker.0.ask(&ticker);
        });
        let owner = thread::spawn(move || (for_owner.0.read(), for_owner.1.load(Relaxed)));
        while heart.glance() == FIRST_BEAT {
            heart.tick();
        }
        worker.join().unwrap();
        let (answered, saw_place) = owner.join().unwrap();
        assert!(saw_place || heart.glance() != answered);
    });
}
