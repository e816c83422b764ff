//! A process that has stopped forking, as `/proc/self/task` tells it.

use std::time::Duration;
use std::{fs, thread};

use crate::{apart, leaves, run_alone};

/// The name of each other thread, and how often it has been switched out.
fn switches() -> Vec<String> {
    let own = fs::canonicalize("/proc/thread-self").unwrap();
    let tasks = fs::read_dir(own.parent().unwrap()).unwrap().map(|task| task.unwrap().path());
    let statuses = tasks.filter(|task| *task != own).map(|task| task.join("status"));
    let lines = |status: String| -> String {
        status.lines().filter(|line| line.contains("Name:") || line.contains("ctxt")).collect()
    };
    statuses.map(|status| lines(fs::read_to_string(status).unwrap())).collect()
}

#[test]
#[ignore = "needs a process of its own, which `no_thread_wakes_and_the_process_exits` gives it"]
fn alone() {
    for _ in 0..2 {
        assert_eq!(apart(|| leaves(18), || leaves(18)), (1 << 18, 1 << 18));
        // The threads take a moment to settle, and then none may wake for a whole second.
        let is_still = |_| {
            let before = switches();
            assert!(before.iter().any(|thread| thread.contains("modcons-beat")));
            thread::sleep(Duration::from_secs(1));
            switches() == before
        };
        assert!((0..10).any(is_still));
    }
}

#[test]
fn no_thread_wakes_and_the_process_exits() {
    let output = run_alone("idle::alone");
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}
