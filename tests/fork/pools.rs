//! Pools that are small, busy or shared, and rayon's own work in between forks.

use std::thread;

use modcons::fork;
use rayon::prelude::*;

use crate::{Signal, apart, leaves, pool};

#[test]
fn a_pool_of_one_thread_takes_its_jobs_back() {
    assert_eq!(pool(1).install(|| leaves(20)), 1 << 20);
}

#[test]
fn a_busy_pool_is_not_waited_for() {
    let (busy, release) = (Signal::default(), Signal::default());
    let block = || {
        busy.give();
        release.wait();
    };
    let count = || {
        busy.wait();
        let count = leaves(20);
        release.give();
        count
    };
    assert_eq!(pool(2).install(|| rayon::join(count, block)).0, 1 << 20);
}

#[test]
fn many_threads_fork_at_once() {
    let pool = pool(2);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(leaves(18), 1 << 18));
            scope.spawn(|| assert_eq!(pool.install(|| leaves(18)), 1 << 18));
        }
    });
}

/// Counts leaves, splitting at each level by `fork` or by one of rayon's ways.
fn mixed(depth: u32, seed: u64, other: &rayon::ThreadPool) -> u64 {
    let Some(below) = depth.checked_sub(1) else { return leaves(5) };
    let mut random = fastrand::Rng::with_seed(seed);
    let seeds = [random.u64(..), random.u64(..)];
    let [left, right] = seeds.map(|seed| move || mixed(below, seed, other));
    let (left, right) = match random.u8(..16) {
        0 | 1 => rayon::join(left, right),
        2 => return [left, right].into_par_iter().map(|side| side()).sum(),
        3 if depth > 8 => other.install(|| fork(left, right)),
        4 => {
            // This runs any queued job on top of the waiting frames, this thread's offers too.
            rayon::yield_now();
            fork(left, right)
        }
        _ => fork(left, right),
    };
    left + right
}

#[test]
fn forks_and_rayons_work_nest_in_each_other() {
    let roomy = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(64 << 20);
    let other = roomy(2).build().unwrap();
    for threads in [1, 2, 5] {
        let pool = roomy(threads).build().unwrap();
        for seed in 0..8 {
            assert_eq!(pool.install(|| mixed(11, seed, &other)), 1 << 16);
        }
    }
}

#[test]
fn a_thread_can_run_its_own_offer_inside_the_left_side() {
    let ran = Signal::default();
    let left = || ran.wait_doing(|| _ = rayon::yield_now());
    let right = || {
        ran.give();
        leaves(12)
    };
    assert_eq!(pool(1).install(|| fork(left, right)).1, 1 << 12);
}

#[test]
fn a_waiting_owner_does_work_that_only_it_can_do() {
    let right = || {
        // By now the owner sleeps.
        thread::sleep(std::time::Duration::from_millis(30));
        rayon::broadcast(|context| context.index())
    };
    assert_eq!(pool(2).install(|| apart(|| (), right)).1, [0, 1]);
}

#[test]
fn a_waiting_owner_takes_work_back_from_its_thief() {
    let id = || thread::current().id();
    let (owner, (_, helper)) = pool(2).install(|| apart(id, || apart(id, id)));
    assert_eq!(owner, helper);
}
