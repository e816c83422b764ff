//! A side that is handed over runs under the stack limit of its fork.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};

use modcons::{check_stack, fork, stack_safe, with_stack_limit};

use crate::{Signal, apart, pool};

const MIB: usize = 1 << 20;

/// Too large for the address sanitizer to move off the stack.
const FRAME: usize = 68 << 10;

/// Runs `deepest` beneath about `bytes` of stack.
#[stack_safe]
fn beneath<T>(bytes: usize, deepest: impl FnOnce() -> T) -> T {
    let padding = [MaybeUninit::<u8>::uninit(); FRAME];
    black_box(&padding);
    let value = if bytes < FRAME { deepest() } else { beneath(bytes - FRAME, deepest) };
    black_box(&padding);
    value
}

/// How much more stack may be used here, to the nearest MiB.
fn mib_left() -> usize {
    fn frames() -> usize {
        if check_stack().is_err() { 0 } else { beneath(0, frames) + 1 }
    }
    (frames() * FRAME + MIB * 3 / 4) / MIB
}

#[test]
fn a_side_has_what_its_caller_had_left() {
    let both = || with_stack_limit(8 * MIB, || beneath(3 * MIB, || apart(mib_left, mib_left)));
    assert_eq!(both(), (5, 5));
    assert_eq!(pool(2).install(both), (5, 5));
}

#[test]
fn a_side_is_refused_with_its_callers_limit() {
    let endless = || with_stack_limit(4 * MIB, || apart(|| (), || beneath(usize::MAX, || ())));
    let pool = pool(2);
    let payload = pool.install(|| panic::catch_unwind(endless)).unwrap_err();
    assert!(payload.downcast_ref::<String>().unwrap().contains("limit of 4194304 bytes"));
    assert_eq!(pool.broadcast(|_| beneath(8 * MIB, check_stack)), [Ok(()); 2]);
}

#[test]
fn the_limit_is_that_of_the_fork_and_not_of_the_hand_over() {
    let pool = pool(2);
    let started = Signal::default();
    let left = || with_stack_limit(2 * MIB, || started.wait_forking());
    let right = || {
        started.give();
        mib_left()
    };
    let sides = || {
        // These use up the hand-overs that would come at once.
        crate::leaves(8);
        with_stack_limit(6 * MIB, || fork(left, right))
    };
    assert_eq!(pool.install(sides).1, 6);
}

#[test]
fn the_frames_of_a_worker_that_waits_do_not_count() {
    // The only thread that can take the inner side is the one that waits, 6 MiB down.
    let inner = || with_stack_limit(10 * MIB, || apart(|| (), mib_left).1);
    let outer = || with_stack_limit(7 * MIB, || beneath(6 * MIB, || apart(|| (), inner).1));
    assert_eq!(pool(2).install(outer), 4);
}

#[test]
fn recursion_that_changes_threads_reaches_the_limit() {
    fn hop(hops: usize) {
        assert!(hops < 20, "the limit was passed");
        beneath(MIB, || apart(|| (), || hop(hops + 1)));
    }

    let hopping = || panic::catch_unwind(|| with_stack_limit(8 * MIB, || hop(0)));
    let payload = pool(2).install(hopping).unwrap_err();
    assert!(payload.downcast_ref::<String>().unwrap().contains("stack limit"));
}

#[test]
fn a_side_is_not_refused_while_its_caller_unwinds() {
    struct Forks<'a>(&'a mut bool);
    impl Drop for Forks<'_> {
        fn drop(&mut self) {
            *self.0 = apart(|| (), || beneath(4 * MIB, || true)).1;
        }
    }

    let mut has_run = false;
    let unwinds = AssertUnwindSafe(|| {
        let _forks = Forks(&mut has_run);
        panic::resume_unwind(Box::new(()));
    });
    assert!(pool(2).install(|| with_stack_limit(MIB, || panic::catch_unwind(unwinds))).is_err());
    assert!(has_run);
}
