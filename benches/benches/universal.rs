//! Injecting and projecting, beside `Box<dyn Any>` and `smallbox`.

use std::any::Any;
use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons::{Embedding, Universal};
use modcons_benches::SIZES;
use smallbox::space::S2;
use smallbox::{SmallBox, smallbox};

/// A way to hide a `T` and to get it back.
trait Channel<T>: Copy {
    type Hidden;
    fn inject(self, value: T) -> Self::Hidden;
    fn project(self, hidden: Self::Hidden) -> Option<T>;
}

impl<T: 'static> Channel<T> for Embedding<T> {
    type Hidden = Universal;

    fn inject(self, value: T) -> Universal {
        self.inject(value)
    }

    fn project(self, hidden: Universal) -> Option<T> {
        self.project(hidden).ok()
    }
}

#[derive(Clone, Copy)]
struct Boxed;

impl<T: 'static> Channel<T> for Boxed {
    type Hidden = Box<dyn Any>;

    fn inject(self, value: T) -> Self::Hidden {
        Box::new(value)
    }

    fn project(self, hidden: Self::Hidden) -> Option<T> {
        hidden.downcast().ok().map(|value| *value)
    }
}

#[derive(Clone, Copy)]
struct Small;

impl<T: 'static> Channel<T> for Small {
    type Hidden = SmallBox<dyn Any, S2>;

    fn inject(self, value: T) -> Self::Hidden {
        smallbox!(value)
    }

    fn project(self, hidden: Self::Hidden) -> Option<T> {
        hidden.downcast().ok().map(SmallBox::into_inner)
    }
}

fn measure<const WORDS: usize>(
    criterion: &mut Criterion,
    label: &str,
    channel: impl Channel<[u64; WORDS]>,
) {
    let inject = move |seed| channel.inject([seed; WORDS]);
    let fold = |sum: u64, words: [u64; WORDS]| words.into_iter().fold(sum, u64::wrapping_add);

    let id = BenchmarkId::new(label, WORDS);
    criterion.benchmark_group("round_trip").bench_function(id, |bencher| {
        let seed = black_box(7);
        bencher.iter(|| {
            let mut hidden = inject(seed);
            // The optimiser must forget what is inside.
            black_box(&mut hidden);
            fold(0, channel.project(hidden).unwrap())
        });
    });

    for size in SIZES {
        let mut queue = Vec::with_capacity(size as usize);
        let id = BenchmarkId::new(label, size);
        criterion.benchmark_group(format!("queue_of_{WORDS}")).bench_function(id, |bencher| {
            bencher.iter(|| {
                queue.extend((0..black_box(size)).map(inject));
                let queue = black_box(&mut queue).drain(..);
                queue.filter_map(|hidden| channel.project(hidden)).fold(0, fold)
            });
        });
    }
}

fn universal(criterion: &mut Criterion) {
    macro_rules! compare {
        ($($words:literal),*) => {$(
            measure::<$words>(criterion, "modcons", black_box(Embedding::fresh()));
            measure::<$words>(criterion, "box", Boxed);
            measure::<$words>(criterion, "smallbox", Small);
        )*};
    }
    // Four words are boxed by all three.
    compare!(1, 2, 4);
}

criterion_group!(benches, universal);
criterion_main!(benches);
