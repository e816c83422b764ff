//! Matches on two values at once, written once for a union under `#[as_written]` and for the plain enum.

use std::hint::black_box;

use criterion::{BatchSize, BenchmarkId, Criterion};

macro_rules! values {
    ($module:ident: $label:literal, $(#[$written:meta] #[$union:meta] #[$nan:meta])?) => {
        $(#[$written])?
        mod $module {
            use std::cmp::Ordering;
            use std::rc::Rc;

            use super::*;

            $(#[$union])?
            #[derive(Clone, Debug)]
            enum Value {
                Nil,
                Bool(bool),
                Int(i32),
                Number($(#[$nan])? f64),
                Text(Rc<String>),
            }

            #[inline(never)]
            fn compare(a: &Value, b: &Value) -> Ordering {
                match (a, b) {
                    (Value::Int(a), Value::Int(b)) => a.cmp(b),
                    (Value::Int(a), Value::Number(b)) => f64::from(*a).total_cmp(b),
                    (Value::Number(a), Value::Int(b)) => a.total_cmp(&f64::from(*b)),
                    (Value::Number(a), Value::Number(b)) => a.total_cmp(b),
                    (Value::Text(a), Value::Text(b)) => a.as_str().cmp(b.as_str()),
                    (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
                    (Value::Nil, Value::Nil) => Ordering::Equal,
                    (Value::Nil, _) | (_, Value::Text(_)) => Ordering::Less,
                    (_, Value::Nil) | (Value::Text(_), _) => Ordering::Greater,
                    (Value::Bool(_), _) => Ordering::Less,
                    (_, Value::Bool(_)) => Ordering::Greater,
                }
            }

            #[inline(never)]
            fn add(a: Value, b: Value) -> Value {
                match (a, b) {
                    (Value::Int(a), Value::Int(b)) => Value::Int(a.wrapping_add(b)),
                    (Value::Int(a), Value::Number(b)) | (Value::Number(b), Value::Int(a)) => {
                        Value::Number(f64::from(a) + b)
                    }
                    (Value::Number(a), Value::Number(b)) => Value::Number(a + b),
                    (Value::Nil, other) | (other, _) => other,
                }
            }

            #[inline(never)]
            fn add_to(a: &mut Value, b: &Value) {
                match (a, b) {
                    (Value::Int(a), Value::Int(b)) => *a = a.wrapping_add(*b),
                    (Value::Number(a), Value::Int(b)) => *a += f64::from(*b),
                    (Value::Number(a), Value::Number(b)) => *a += b,
                    (Value::Bool(a), Value::Bool(b)) => *a ^= b,
                    _ => {}
                }
            }

            /// All are integers unless they `are_mixed`.
            fn values(size: usize, are_mixed: bool) -> Vec<Value> {
                let mut rng = fastrand::Rng::with_seed(1);
                let value = |_| match if are_mixed { rng.u8(..10) } else { 9 } {
                    0 => Value::Nil,
                    1 => Value::Bool(rng.bool()),
                    2 | 3 => Value::Text(Rc::new(rng.u16(..).to_string())),
                    4 | 5 => Value::Number(rng.f64() * 1e6),
                    _ => Value::Int(rng.i32(..1_000_000)),
                };
                (0..size).map(value).collect()
            }

            type Work = fn(&mut Vec<Value>, &[Value]);

            /// Gives the results as text.
            pub fn run(criterion: &mut Criterion, mix: &str, size: usize) -> Vec<String> {
                let values = values(size, mix == "mixed");
                let works: [(&str, Work); 3] = [
                    ("sort", |values, _| values.sort_by(compare)),
                    ("add", |values, others| {
                        let pairs = std::mem::take(values).into_iter().zip(others.iter().rev());
                        *values = pairs.map(|(a, b)| add(a, b.clone())).collect();
                    }),
                    ("add_to", |values, others| {
                        values.iter_mut().zip(others.iter().rev()).for_each(|(a, b)| add_to(a, b));
                    }),
                ];
                let time = |(name, work): (&str, Work)| {
                    let mut group = criterion.benchmark_group(format!("union/pair_{name}_{mix}"));
                    group.bench_function(BenchmarkId::new($label, size), |bencher| {
                        let work = |own: &mut _| work(own, black_box(&values));
                        bencher.iter_batched_ref(|| values.clone(), work, BatchSize::LargeInput);
                    });
                    let mut result = values.clone();
                    work(&mut result, &values);
                    format!("{result:?}")
                };
                works.map(time).into()
            }
        }
    };
}

values!(packed: "modcons", #[modcons::as_written(Value)] #[modcons::inline_union(size = 8)] #[canonical_nan]);
values!(plain: "plain",);

pub fn pairs(criterion: &mut Criterion) {
    for mix in ["integers", "mixed"] {
        for size in [1_000, 1_000_000] {
            assert!(packed::run(criterion, mix, size) == plain::run(criterion, mix, size));
        }
    }
}
