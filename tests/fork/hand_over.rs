//! Which side goes to the pool, and when.

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use modcons::fork;

use crate::{Signal, apart, leaves, pool};

#[test]
fn the_oldest_waiting_side_goes_first() {
    const LEVELS: u32 = 40;

    fn nest(level: u32, order: &Mutex<Vec<u32>>, all_ran: &Signal) {
        if level == LEVELS {
            return all_ran.wait_forking();
        }
        let right = || {
            order.lock().unwrap().push(level);
            if level + 1 == LEVELS {
                all_ran.give();
            }
        };
        fork(|| nest(level + 1, order, all_ran), right);
    }

    let pool = pool(2);
    for _ in 0..3 {
        let order = Mutex::default();
        pool.install(|| nest(0, &order, &Signal::default()));
        assert_eq!(order.into_inner().unwrap(), Vec::from_iter(0..LEVELS));
    }
}

#[test]
fn long_leaves_run_side_by_side_after_a_pause() {
    let arrivals = [(); 4].map(|()| Signal::default());
    let meet = |index: usize| {
        arrivals[index].give();
        arrivals.iter().for_each(Signal::wait);
        thread::current().id()
    };
    let ((a, b), (c, d)) = pool(4).install(|| {
        // A thread's first forks are eager too, so use those up.
        leaves(10);
        thread::sleep(Duration::from_millis(300));
        fork(|| fork(|| meet(0), || meet(1)), || fork(|| meet(2), || meet(3)))
    });
    assert_eq!(std::collections::HashSet::from([a, b, c, d]).len(), 4);
}

#[test]
fn sides_are_handed_over_on_the_way_up_a_list() {
    /// Every fork has begun before the first leaf does. Counts the leaves that ran elsewhere.
    fn list(length: u32) -> u32 {
        let Some(rest) = length.checked_sub(1) else { return 0 };
        let owner = thread::current().id();
        let leaf = move || {
            thread::sleep(Duration::from_millis(2));
            u32::from(thread::current().id() != owner)
        };
        let (rest, leaf) = fork(|| list(rest), leaf);
        rest + leaf
    }

    let elsewhere = pool(2).install(|| list(100));
    assert!(elsewhere >= 20, "{elsewhere}");
}

#[test]
fn a_side_goes_to_the_current_pool() {
    let name = || thread::current().name().map(String::from);
    let named = rayon::ThreadPoolBuilder::new().num_threads(2).thread_name(|n| format!("own {n}"));
    let (left, right) = named.build().unwrap().install(|| apart(name, name));
    let mut names = [left.unwrap(), right.unwrap()];
    names.sort();
    assert_eq!(names, ["own 0", "own 1"]);
}

#[test]
fn outside_a_pool_the_left_side_stays_and_the_right_goes_to_the_global_one() {
    let (left, right) = apart(|| thread::current().id(), rayon::current_thread_index);
    assert_eq!(left, thread::current().id());
    assert!(right.is_some());
}

#[test]
fn hand_overs_resume_when_a_busy_pool_is_free_again() {
    let (pool, busy, release) = (pool(2), Signal::default(), Signal::default());
    let id = || thread::current().id();
    pool.scope(|scope| {
        scope.spawn(|_| {
            busy.give();
            release.wait();
        });
        busy.wait();
        // This fills the queue with offers that are taken back, and the heart stops.
        assert_eq!(leaves(18), 1 << 18);
        thread::sleep(Duration::from_millis(10));
        assert_eq!(leaves(1), 2);
        release.give();
        let (left, right) = apart(id, id);
        assert_ne!(left, right);
    });
}

#[test]
fn a_long_fork_is_shared_just_after_a_run_of_small_ones() {
    let id = || thread::current().id();
    pool(2).install(|| {
        for _ in 0..20 {
            assert_eq!((0..5_000).map(|_| leaves(1)).sum::<u64>(), 10_000);
            let (left, right) = apart(id, id);
            assert_ne!(left, right);
        }
    });
}
