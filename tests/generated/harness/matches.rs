//! Runs generated matches on the plain types and under `#[as_written]`, and compares the traces.

use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};

use allocation_counter::opt_out;
use fastrand::Rng;

use crate::trace::{Event, Trace, log};
use crate::{Counts, Verdict};

/// How many values each function is given.
const ROUNDS: u64 = 40;

#[derive(Debug)]
pub struct Both<A, B> {
    pub first: A,
    pub second: B,
}

/// Logs all of `value`. It is `true`, so that a guard can do so.
pub fn read(value: &dyn Debug) -> bool {
    let mut hasher = DefaultHasher::new();
    opt_out(|| format!("{value:?}").hash(&mut hasher));
    log(Event::Read(hasher.finish() as u32));
    true
}

pub trait Same<T> {}

impl<T> Same<T> for T {}

/// Compiles only for a `T`, with no coercion.
pub fn is<T>(_value: &impl Same<T>) {}

/// A function's name, and what draws its arguments and calls it.
pub type Function = (&'static str, fn(&mut Rng));

pub fn compare(counts: &mut Counts, plain: &[Function], marked: &[Function]) -> Verdict {
    for ((name, plain), (_, marked)) in plain.iter().zip(marked) {
        for seed in 0..ROUNDS {
            let both = |panic_at| {
                let [plain, marked] = [plain, marked].map(|function| {
                    Trace::record(panic_at, || function(&mut Rng::with_seed(seed)))
                });
                let what = match () {
                    () if marked.events.contains(&Event::OtherPanic) => "an unexpected panic",
                    () if !marked.follows(&plain) => "the values, effects or drops differ",
                    () if marked.has_leak && !plain.has_leak => "a leak",
                    () => return Ok(plain.events.len()),
                };
                let traces = plain.beside(&marked);
                Err(format!(
                    "{what} in {name}, with seed {seed} and a panic at {panic_at:?}\n{traces}"
                ))
            };
            let events = both(None)?;
            (0..events).try_for_each(|panic_at| both(Some(panic_at)).map(drop))?;
            counts.add("runs of matches with a panic", events as u64);
        }
        counts.add("functions with matches", 1);
    }
    Ok(())
}
