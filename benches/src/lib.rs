//! What the benchmarks share.

pub mod json;
pub mod list;

use std::hint::black_box;
use std::thread;

use criterion::{BatchSize, BenchmarkId, Criterion};

/// The lengths that lists are measured at.
pub const SIZES: [u64; 5] = [3, 15, 1_000, 50_000, 1_000_000];

/// The stack of a spawned thread.
pub const USUAL_STACK: usize = 2 << 20;
/// Enough stack for any function here without an attribute.
pub const LARGE_STACK: usize = 1 << 30;

/// Runs `body` on a thread with `bytes` of stack. `Criterion` is not `Send`, so it makes its own.
pub fn on_thread(bytes: usize, body: impl FnOnce(&mut Criterion) + Send) {
    let body = || body(&mut Criterion::default().configure_from_args());
    thread::scope(|scope| {
        thread::Builder::new().stack_size(bytes).spawn_scoped(scope, body).unwrap();
    });
}

/// Times `work` on inputs of `size` cells. Making them and dropping the results are not timed.
pub fn time<I, O>(
    (group, contender, size): (&str, &str, u64),
    mut input: impl FnMut() -> I + Send,
    mut work: impl FnMut(I) -> O + Send,
) {
    let stack = if contender == "original" { LARGE_STACK } else { USUAL_STACK };
    on_thread(stack, |criterion| {
        // A batch is long enough to hide the clock, and short enough to stay in the cache.
        let batch = BatchSize::NumIterations((600 / size).max(1));
        let id = BenchmarkId::new(contender, size);
        criterion.benchmark_group(group).bench_function(id, |bencher| {
            // A large block makes malloc merge its free cells, so each contender finds a tidy heap.
            drop(black_box(Vec::<u8>::with_capacity(100 << 10)));
            bencher.iter_batched(&mut input, &mut work, batch);
        });
    });
}
