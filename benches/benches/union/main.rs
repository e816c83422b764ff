//! `#[inline_union]`, beside the plain enum, a NaN box written by hand, and `enum-ptr`.

mod json;
mod list;
mod machine;
mod pairs;
mod pointers;
mod values;

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};

use values::{NanBox, Peek, Plain, Spilling, Union, Value};

/// A number for a value, by which the representations are checked against each other.
fn summary(value: &impl Value) -> f64 {
    match value.peek() {
        Peek::Int(int) => int.into(),
        Peek::Number(number) => number,
        Peek::Text(text) => text.len() as f64,
        Peek::Other => 0.0,
    }
}

fn interpret<V: Value>(criterion: &mut Criterion) -> Vec<f64> {
    let mut results = Vec::new();
    for (name, program) in machine::PROGRAMS {
        let run = || {
            let mut registers = machine::registers::<V>(black_box(1_000));
            machine::run(black_box(program), &mut registers).unwrap();
            registers
        };
        results.extend(run().iter().map(summary));
        let id = BenchmarkId::new(V::NAME, 1_000);
        criterion
            .benchmark_group(format!("union/interpret_{name}"))
            .bench_function(id, |bencher| bencher.iter(run));
    }
    results
}

fn scan<V: Value>(criterion: &mut Criterion) -> Vec<f64> {
    let mut results = Vec::new();
    // The last is far past any cache.
    for size in [15, 1_000, 1_000_000, 32_000_000] {
        let make = |at: i32| if at % 8 == 7 { V::number(at.into()) } else { V::int(at) };
        let values: Vec<_> = (0..size).map(make).collect();
        let int =
            |value: &V| if let Peek::Int(int) = value.peek() { Some(i64::from(int)) } else { None };
        let sum = || black_box(&values).iter().filter_map(int).sum::<i64>();
        let count = || {
            black_box(&values)
                .iter()
                .filter(|value| matches!(value.peek(), Peek::Number(_)))
                .count()
        };
        results.extend([sum() as f64, count() as f64]);
        let id = || BenchmarkId::new(V::NAME, size);
        criterion
            .benchmark_group("union/scan_sum")
            .bench_function(id(), |bencher| bencher.iter(sum));
        criterion
            .benchmark_group("union/scan_count")
            .bench_function(id(), |bencher| bencher.iter(count));
    }
    results
}

fn values(criterion: &mut Criterion) {
    let interpreters =
        [interpret::<Union>, interpret::<Spilling>, interpret::<Plain>, interpret::<NanBox>];
    for contenders in
        [interpreters, [scan::<Union>, scan::<Spilling>, scan::<Plain>, scan::<NanBox>]]
    {
        let results = contenders.map(|contender| contender(criterion));
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

criterion_group!(benches, values, pairs::pairs, pointers::pointers, list::lists, json::json);
criterion_main!(benches);
