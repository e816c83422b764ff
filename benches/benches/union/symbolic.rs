//! The `symbolic` example, beside the same program on a plain enum.

#[path = "../../../examples/symbolic/packed.rs"]
mod packed;
#[path = "../../../examples/symbolic/plain.rs"]
mod plain;

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};

pub fn symbolic(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("union/symbolic");
    for order in [1, 4, 8] {
        assert_eq!(packed::derivative(order).value_at(0.5), plain::derivative(order).value_at(0.5));
        group.bench_function(BenchmarkId::new("modcons", order), |bencher| {
            bencher.iter(|| packed::derivative(black_box(order)).value_at(0.5))
        });
        group.bench_function(BenchmarkId::new("plain", order), |bencher| {
            bencher.iter(|| plain::derivative(black_box(order)).value_at(0.5))
        });
    }
}
