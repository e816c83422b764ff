//! A pool's handlers, which may run after the pool was dropped.

use std::sync::Arc;
use std::sync::mpsc;

use rayon::ThreadPoolBuilder;

use crate::{Signal, leaves};

#[test]
fn forks_work_in_a_pool_that_was_dropped_and_leave_nothing_in_it() {
    for threads in [1, 3] {
        let (on_start, counts) = mpsc::channel();
        let (on_exit, dropped) = (on_start.clone(), Arc::new(Signal::default()));
        let start = dropped.clone();
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(move |_| {
                start.wait();
                on_start.send(leaves(12)).unwrap();
            })
            .exit_handler(move |_| on_exit.send(leaves(12)).unwrap());
        drop(pool.build().unwrap());
        dropped.give();

        // The channel closes with the handlers, which a job that was left in a queue would keep.
        let patience = std::time::Duration::from_secs(60);
        for _ in 0..2 * threads {
            assert_eq!(counts.recv_timeout(patience), Ok(1 << 12));
        }
        assert_eq!(counts.recv_timeout(patience), Err(mpsc::RecvTimeoutError::Disconnected));
    }
}
