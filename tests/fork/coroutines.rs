//! A coroutine that is suspended inside a fork, as a wrapper that claims `Send` lets safe code do.

use std::os::unix::process::ExitStatusExt;

use corosensei::{Coroutine, Yielder};
use modcons::fork;

use crate::{leaves, pool, run_alone};

struct OnThisThread<T>(T);

// SAFETY: these tests use it only in left sides, which stay on their thread.
unsafe impl<T> Send for OnThisThread<T> {}

impl<T> OnThisThread<T> {
    fn into_inner(self) -> T {
        self.0
    }
}

fn suspended_in_a_fork() -> Coroutine<(), (), u64> {
    let mut coroutine = Coroutine::new(|yielder: &Yielder<(), ()>, ()| {
        let yielder = OnThisThread(yielder);
        fork(move || yielder.into_inner().suspend(()), || leaves(4)).1
    });
    assert!(coroutine.resume(()).as_yield().is_some());
    coroutine
}

#[test]
fn other_forks_can_run_meanwhile() {
    pool(2).install(|| {
        let mut coroutine = suspended_in_a_fork();
        assert_eq!(leaves(16), 1 << 16);
        assert_eq!(coroutine.resume(()).as_return(), Some(16));
    });
}

#[test]
#[ignore = "aborts, which `ending_out_of_order_aborts` expects"]
fn alone() {
    let mut coroutine = None;
    let place = OnThisThread(&mut coroutine);
    fork(move || *place.into_inner() = Some(suspended_in_a_fork()), || ());
}

#[test]
fn ending_out_of_order_aborts() {
    const SIGABRT: i32 = 6;
    let output = run_alone("coroutines::alone");
    assert_eq!(output.status.signal(), Some(SIGABRT));
    assert!(String::from_utf8_lossy(&output.stderr).contains("forks ended out of order"));
}
