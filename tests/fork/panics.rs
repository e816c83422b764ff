//! Panics, beside what `rayon::join` does with them.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use modcons::fork;

use crate::{Signal, apart, leaves, pool, without_hand_overs};

type Side<'a> = Box<dyn FnOnce() -> Arc<()> + Send + 'a>;

#[derive(Debug, PartialEq)]
struct Observed {
    panic: Option<&'static str>,
    sides_run: u32,
    values_left: usize,
}

fn observe(fails: [bool; 2], join: impl FnOnce(Side, Side)) -> Observed {
    let (sides_run, token) = (AtomicU32::new(0), Arc::new(()));
    let side = |name: &'static str, fails: bool| -> Side {
        let (sides_run, token) = (&sides_run, token.clone());
        Box::new(move || {
            sides_run.fetch_add(1, SeqCst);
            if fails { panic::resume_unwind(Box::new((name, token))) } else { token }
        })
    };
    let outcome = catch(|| join(side("left", fails[0]), side("right", fails[1])));
    let panic = outcome.err().map(|payload| payload.downcast::<(&str, Arc<()>)>().unwrap().0);
    Observed {
        panic,
        sides_run: sides_run.into_inner(),
        values_left: Arc::strong_count(&token) - 1,
    }
}

fn catch<T>(body: impl FnOnce() -> T) -> thread::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body))
}

fn assert_as_join(join: impl Fn(Side, Side)) {
    for fails in [[false, false], [true, false], [false, true], [true, true]] {
        let expected = observe(fails, |left, right| drop(rayon::join(left, right)));
        assert_eq!(observe(fails, &join), expected, "{fails:?}");
        assert_eq!(leaves(10), 1 << 10);
    }
}

#[test]
fn in_a_fork_that_is_not_recorded() {
    assert_as_join(|left, right| {
        // A fork that has ended beneath a waiting one stops the recording.
        without_hand_overs(|| fork(|| (leaves(1), fork(left, right)), || ()));
    });
}

#[test]
fn in_a_fork_that_is_recorded() {
    assert_as_join(|left, right| drop(without_hand_overs(|| fork(left, right))));
}

#[test]
fn in_a_fork_that_is_taken_back() {
    assert_as_join(|left, right| drop(pool(1).install(|| fork(left, right))));
}

#[test]
fn in_a_fork_that_is_handed_over() {
    assert_as_join(|left, right| drop(apart(left, right)));
    assert_as_join(|left, right| drop(pool(2).install(|| apart(left, right))));
}

#[test]
fn a_panic_waits_for_the_side_that_still_runs() {
    let check = || {
        let (failing, mut ended) = (Signal::default(), false);
        let left = || {
            failing.give();
            panic::resume_unwind(Box::new(()))
        };
        let right = || {
            failing.wait();
            thread::sleep(Duration::from_millis(20));
            ended = true;
        };
        assert!(catch(|| apart(left, right)).is_err());
        assert!(ended);
    };
    check();
    pool(2).install(check);
}

#[test]
fn the_leftmost_panic_of_a_tree_wins_and_every_leaf_runs() {
    fn visit(from: u32, to: u32, visited: &AtomicU32) {
        if to - from > 1 {
            let middle = from.midpoint(to);
            fork(|| visit(from, middle, visited), || visit(middle, to, visited));
        } else {
            visited.fetch_add(1, SeqCst);
            if from % 1_000 == 777 {
                panic::resume_unwind(Box::new(from));
            }
        }
    }

    let visited = AtomicU32::new(0);
    let payload = catch(|| pool(3).install(|| visit(0, 200_000, &visited))).unwrap_err();
    assert_eq!((payload.downcast_ref(), visited.into_inner()), (Some(&777_u32), 200_000));
}

#[test]
fn a_destructor_can_fork_during_a_panic() {
    struct Counts<'a>(&'a mut u64);
    impl Drop for Counts<'_> {
        fn drop(&mut self) {
            *self.0 = apart(|| leaves(10), || leaves(10)).1;
        }
    }

    let mut count = 0;
    let left = || {
        let _counts = Counts(&mut count);
        panic::resume_unwind(Box::new(()))
    };
    assert!(catch(|| pool(2).install(|| fork(left, || ()))).is_err());
    assert_eq!(count, 1 << 10);
}
