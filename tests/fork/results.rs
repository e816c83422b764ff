//! What a fork returns, borrows and allocates.

use std::cell::Cell;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use modcons::fork;

use crate::support::counting_allocations;
use crate::{apart, leaves, pool, without_hand_overs};

/// Calls `visit` on each item, splitting wherever `seed` says.
fn scatter<T: Send>(items: &mut [T], seed: u64, visit: &(impl Fn(&mut T) + Sync)) {
    if let [item] = items {
        return visit(item);
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let (low, high) = items.split_at_mut(random.usize(1..items.len()));
    let seeds = (random.u64(..), random.u64(..));
    fork(|| scatter(low, seeds.0, visit), || scatter(high, seeds.1, visit));
}

#[test]
fn every_side_of_any_shape_runs_once() {
    for threads in [1, 2, 3, 8] {
        let mut visits = vec![0; 20_000];
        pool(threads).install(|| (0..20).for_each(|seed| scatter(&mut visits, seed, &|n| *n += 1)));
        assert!(visits.iter().all(|&count| count == 20));
    }
}

#[test]
fn one_thread_runs_the_sides_in_order() {
    let (mut items, order) = (Vec::from_iter(0..10_000), Mutex::new(Vec::new()));
    pool(1).install(|| scatter(&mut items, 1, &|item| order.lock().unwrap().push(*item)));
    assert_eq!(order.into_inner().unwrap(), items);
}

#[test]
fn a_side_that_is_handed_over_borrows_and_returns_borrows() {
    let mut words = [String::from("left"), String::from("right")];
    let [first, second] = &mut words;
    let (first, second) = apart(
        || first,
        || {
            second.push('!');
            second
        },
    );
    std::mem::swap(first, second);
    assert_eq!(words, ["right!", "left"]);
}

#[test]
fn large_and_over_aligned_values_cross_threads() {
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(256))]
    struct Page([u8; 4096]);

    let page = Page([7; 4096]);
    assert_eq!(apart(move || page, move || page), (page, page));
}

#[test]
fn captures_and_results_are_dropped_once() {
    fn spread(depth: u32, token: Arc<()>) -> Arc<()> {
        let Some(below) = depth.checked_sub(1) else { return token };
        let copy = token.clone();
        fork(move || spread(below, token), move || spread(below, copy)).1
    }

    let token = Arc::new(());
    pool(3).install(|| apart(|| spread(15, token.clone()), || spread(15, token.clone())));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_fork_that_is_not_handed_over_allocates_nothing() {
    assert_eq!(without_hand_overs(|| counting_allocations(|| leaves(20))), (1 << 20, 0));
}

#[test]
fn a_thread_can_fork_while_it_exits() {
    struct Farewell(mpsc::Sender<u64>);
    impl Drop for Farewell {
        fn drop(&mut self) {
            self.0.send(leaves(16)).unwrap();
        }
    }
    thread_local! {
        static FAREWELL: Cell<Option<Farewell>> = const { Cell::new(None) };
    }

    // Destructors run in an order that depends on which thread-local was used first.
    for forks_first in [false, true] {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            leaves(u32::from(forks_first));
            FAREWELL.set(Some(Farewell(sender)));
            leaves(1);
        });
        assert_eq!(receiver.recv(), Ok(1 << 16));
    }
}
