//! A JSON value in two words, beside the plain enum's four.

use std::hint::black_box;

use criterion::{BatchSize, BenchmarkId, Criterion};
use modcons_benches::json::{documents, packed, plain};

pub fn json(criterion: &mut Criterion) {
    for (name, text) in documents::all() {
        assert_eq!(format!("{:?}", packed::parse(&text)), format!("{:?}", plain::parse(&text)));
        macro_rules! contender {
            ($label:literal, $module:ident) => {
                let (value, id) = ($module::parse(&text), || BenchmarkId::new($label, text.len()));
                criterion
                    .benchmark_group(format!("union/json_parse_{name}"))
                    .bench_function(id(), |bencher| {
                        bencher.iter_with_large_drop(|| $module::parse(black_box(&text)))
                    });
                criterion
                    .benchmark_group(format!("union/json_clone_{name}"))
                    .bench_function(id(), |bencher| {
                        bencher.iter_with_large_drop(|| $module::copy(black_box(&value)))
                    });
                criterion.benchmark_group(format!("union/json_drop_{name}")).bench_function(
                    id(),
                    |bencher| {
                        bencher.iter_batched(
                            || value.clone(),
                            $module::discard,
                            BatchSize::LargeInput,
                        )
                    },
                );
            };
        }
        contender!("modcons", packed);
        contender!("plain", plain);
    }
}
