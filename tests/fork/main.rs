//! `fork`. The protocol's model is in `model.rs`, which is a test target of its own.

#[path = "../support/mod.rs"]
mod support;

#[cfg(target_os = "linux")]
mod coroutines;
mod deep;
mod hand_over;
mod handlers;
#[cfg(target_os = "linux")]
mod idle;
mod limit;
mod panics;
mod pools;
mod results;

use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use modcons::fork;
use rayon::{ThreadPool, ThreadPoolBuilder};

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Counts the leaves of a full tree, which are `1 << depth`.
fn leaves(depth: u32) -> u64 {
    let Some(below) = black_box(depth).checked_sub(1) else { return 1 };
    let (left, right) = fork(|| leaves(below), || leaves(below));
    left + right
}

/// Something that one thread waits for and another does.
#[derive(Default)]
struct Signal(AtomicBool);

impl Signal {
    fn give(&self) {
        self.0.store(true, SeqCst);
    }

    fn is_given(&self) -> bool {
        self.0.load(SeqCst)
    }

    /// Fails where it would otherwise hang.
    fn wait_doing(&self, mut meanwhile: impl FnMut()) {
        let start = Instant::now();
        while !self.is_given() {
            assert!(start.elapsed() < Duration::from_secs(60), "no signal came");
            meanwhile();
            thread::yield_now();
        }
    }

    fn wait(&self) {
        self.wait_doing(|| ());
    }

    /// Waits where a heartbeat can be noticed.
    fn wait_forking(&self) {
        self.wait_doing(|| assert_eq!(leaves(4), 16));
    }
}

/// A fork whose right side has started on another thread before `left` starts.
fn apart<A: Send, B: Send>(
    left: impl FnOnce() -> A + Send,
    right: impl FnOnce() -> B + Send,
) -> (A, B) {
    let started = Signal::default();
    fork(
        || {
            started.wait_forking();
            left()
        },
        || {
            started.give();
            right()
        },
    )
}

/// Runs `body` in a pool of one thread, which makes no offers after its first fork.
fn without_hand_overs<T: Send>(body: impl FnOnce() -> T + Send) -> T {
    pool(1).install(|| {
        leaves(8);
        body()
    })
}

/// Runs an ignored test in a process of its own.
#[cfg(target_os = "linux")]
fn run_alone(test: &str) -> std::process::Output {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--nocapture", "--exact", test]).output().unwrap()
}
