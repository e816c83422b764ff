//! Puts a generated enum and its union through one script, and compares the transcripts.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use allocation_counter::opt_out;
use fastrand::Rng;

use crate::Counts;
use crate::support::{Event, assert_no_leak, counting_allocations, failing_at, logged};

#[derive(Default)]
pub struct Transcript(Vec<String>);

impl Transcript {
    pub fn see(&mut self, value: &dyn Debug) {
        opt_out(|| self.0.push(format!("{value:?}")));
    }

    pub fn see_hash(&mut self, value: &impl Hash) {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        self.see(&hasher.finish());
    }
}

/// What the plain enum does with patterns, and the union with its generated methods.
pub trait Value: Debug + Sized {
    /// `depth` is how many more levels of itself it may hold.
    fn make(variant: usize, rng: &mut Rng, depth: u32) -> Self;
    /// Shows the variant's name and the exact bits of its fields.
    fn show(&self, out: &mut Transcript);
    /// Assigns to the fields that `view_mut` lets one change.
    fn change(&mut self, rng: &mut Rng);
    fn derived(&self, other: &Self, out: &mut Transcript);

    fn round_trip(self) -> Self {
        self
    }

    fn replace(&mut self, other: Self) {
        *self = other;
    }
}

/// What is done with one of the two types.
#[derive(Clone, Copy)]
pub struct Subject {
    script: Script,
    allocations: fn(usize, u64) -> [u64; 2],
}

impl Subject {
    pub fn of<T: Value>() -> Self {
        Self { script: script::<T>, allocations: allocations::<T> }
    }
}

/// Those of making a value, and of viewing it.
fn allocations<T: Value>(variant: usize, seed: u64) -> [u64; 2] {
    let (value, making) = counting_allocations(|| T::make(variant, &mut Rng::with_seed(seed), 2));
    let mut out = Transcript::default();
    [making, counting_allocations(|| value.show(&mut out)).1]
}

type Script = fn([usize; 2], &mut Rng, &mut Transcript);

fn script<T: Value>([first, second]: [usize; 2], rng: &mut Rng, out: &mut Transcript) {
    // Equal pairs would otherwise be rare.
    let mut again = rng.clone();
    let mut value = T::make(first, rng, 2);
    value.show(out);
    let other = T::make(second, &mut again, 2);
    value.derived(&other, out);
    for _ in 0..2 {
        value.change(rng);
        value.show(out);
    }
    let Some(mut value) = std::hint::black_box(Some(value.round_trip())) else {
        panic!("a value is `None`")
    };
    value.show(out);
    value.replace(other);
    value.show(out);
    out.see(&value);
}

fn run(
    script: Script,
    variants: [usize; 2],
    seed: u64,
    panic_at: usize,
) -> (Transcript, Vec<Event>) {
    let (mut out, mut rng) = (Transcript::default(), Rng::with_seed(seed));
    let events = logged(|| {
        assert_no_leak(|| _ = failing_at(panic_at, || script(variants, &mut rng, &mut out)))
    });
    (out, events)
}

pub struct Pair {
    pub plain: Subject,
    pub marked: Subject,
    /// For each variant, how many more cells the union may allocate. `None` if it holds the enum.
    pub extra_cells: &'static [Option<u64>],
    pub layout: modcons::Layout,
    pub size: usize,
    /// The lesser of `size = N` and rustc's size, with the fields of boxed variants in a `Box`.
    pub largest_size: usize,
}

pub fn compare(counts: &mut Counts, pair: &Pair) {
    let Pair { plain, marked, extra_cells, layout, size, largest_size } = *pair;
    assert!(size <= largest_size, "larger than {largest_size} bytes\n{layout}");
    let count = extra_cells.len();
    for round in 0..60.max(3 * count) {
        let (seed, first) = (round as u64, round % count);
        let variants =
            [first, if round % 3 == 0 { first } else { Rng::with_seed(seed).usize(..count) }];
        for panic_at in [usize::MAX, round / count % 8] {
            let (expected, expected_events) = run(plain.script, variants, seed, panic_at);
            let (actual, events) = run(marked.script, variants, seed, panic_at);
            assert_eq!(actual.0, expected.0, "variants {variants:?}\n{layout}");
            assert_eq!(
                events, expected_events,
                "variants {variants:?}, a panic at {panic_at}\n{layout}"
            );
        }
        let [[least, _], [making, viewing]] =
            [plain, marked].map(|subject| (subject.allocations)(first, seed));
        let is_frugal = extra_cells[first].is_none_or(|extra| making <= least + extra);
        assert!(
            is_frugal && viewing == 0,
            "variant {first} allocates {making} and {viewing}\n{layout}"
        );
        counts.add("pairs of values", 1);
    }
    counts.add("variants", count as u64);
    counts.add("enums that were packed", layout.is_packed().into());
    counts.add("enums that became smaller", (size < layout.plain_size()).into());
}
