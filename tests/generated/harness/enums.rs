//! Puts a generated enum and its union through one script, and compares the transcripts.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use allocation_counter::opt_out;
use fastrand::Rng;

use crate::trace::{Event, Trace};
use crate::{Counts, Verdict};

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
    let (mut value, mut out) = (None, Transcript::default());
    let making =
        Trace::record(None, || value = Some(T::make(variant, &mut Rng::with_seed(seed), 2)));
    let viewing = Trace::record(None, || value.iter().for_each(|value| value.show(&mut out)));
    // Or its drops would begin the next trace.
    Trace::record(None, || drop(value));
    [making.allocations, viewing.allocations]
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

/// Compares two scripts on values of `count` variants.
pub fn compare_scripts(counts: &mut Counts, subjects: [Subject; 2], count: usize) -> Verdict {
    for round in 0..60.max(3 * count) {
        let (mut rng, first) = (Rng::with_seed(round as u64), round % count);
        let variants = [first, if round % 3 == 0 { first } else { rng.usize(..count) }];
        let both = |panic_at| {
            let [(expected, plain), (actual, marked)] =
                subjects.map(|Subject { script, .. }| {
                    let (mut out, mut rng) = (Transcript::default(), Rng::with_seed(round as u64));
                    let trace = Trace::record(panic_at, || script(variants, &mut rng, &mut out));
                    (out.0, trace)
                });
            let what = match () {
                () if marked.events.contains(&Event::OtherPanic) => "an unexpected panic",
                () if actual != expected => "the values differ",
                () if !marked.follows(&plain) => "the effects and drops differ",
                () if marked.has_leak && !plain.has_leak => "a leak",
                () => return Ok(plain.events.len()),
            };
            Err(format!(
                "{what}, with variants {variants:?} and a panic at {panic_at:?}\n\
                 {}plain:  {expected:?}\nmarked: {actual:?}",
                plain.beside(&marked)
            ))
        };
        let events = both(None)?;
        for panic_at in rng.choose_multiple(0..events, 4) {
            both(Some(panic_at))?;
        }
        counts.add("pairs of values", 1);
    }
    Ok(())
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

pub fn compare(counts: &mut Counts, pair: &Pair) -> Verdict {
    let Pair { plain, marked, extra_cells, layout, size, largest_size } = *pair;
    if size > largest_size {
        return Err(format!("larger than {largest_size} bytes\n{layout}"));
    }
    let count = extra_cells.len();
    compare_scripts(counts, [plain, marked], count).map_err(|what| format!("{what}\n{layout}"))?;
    for round in 0..60.max(3 * count) {
        let variant = round % count;
        let [[least, _], [making, viewing]] =
            [plain, marked].map(|subject| (subject.allocations)(variant, round as u64));
        if viewing > 0 || extra_cells[variant].is_some_and(|extra| making > least + extra) {
            return Err(format!("variant {variant} allocates {making} and {viewing}\n{layout}"));
        }
    }
    counts.add("variants", count as u64);
    counts.add("enums that were packed", layout.is_packed().into());
    for (what, words) in [
        ("enums with a variant that has no tag", "no tag"),
        ("enums packed around a field", "as it is"),
    ] {
        counts.add(what, layout.to_string().contains(words).into());
    }
    counts.add("enums that became smaller", (size < layout.plain_size()).into());
    Ok(())
}
