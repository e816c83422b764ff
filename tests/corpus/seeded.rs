//! Compares the two copies of a function on random inputs of a given depth.

use std::fmt::Debug;

use fastrand::Rng;

use crate::support::{Event, Tracked, logged, on_stack};

pub const SEEDS: u64 = 12;
const DEEP: u32 = 10_000;
const LARGE_STACK: usize = 256 << 20;

/// The child through which a generated tree is deep.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    /// The left and the right child.
    pub fn place<T>(self, deep: T, shallow: T) -> (T, T) {
        if self == Self::Left { (deep, shallow) } else { (shallow, deep) }
    }
}

pub fn tracked(rng: &mut Rng) -> Tracked {
    Tracked::new(rng.u32(..100))
}

/// The value and the events of a deep run. Only printing and dropping get a large stack.
fn deep_run<T: Debug>(body: impl Fn(u32) -> T) -> (String, Vec<Event>) {
    let mut text = String::new();
    let events = logged(|| {
        let value = body(DEEP);
        text = stacker::grow(LARGE_STACK, move || format!("{value:?}"));
    });
    (text, events)
}

/// Asserts that the marked copy does on 64 KiB of stack what the plain one does on a large one.
pub fn agree_on_a_small_stack<T: Debug, U: Debug>(
    plain: impl Fn(u32) -> T + Send,
    marked: impl Fn(u32) -> U + Send,
) {
    let expected = on_stack(LARGE_STACK >> 10, move || deep_run(plain));
    assert!(on_stack(64, move || deep_run(marked)) == expected, "the deep runs differ");
}

/// Runs `loops!`, `keeps!` or `recurses!`, and compares on more seeds and on a small stack.
///
/// The body must return every deep value that it makes, because dropping one recurses.
macro_rules! seeded {
    ($verdict:ident, $cases:ident, |$rng:ident, $depth:ident| $body:expr) => {
        for seed in 1..$crate::seeded::SEEDS {
            agrees!($cases, |$depth| seeded!(@with seed, $rng, $body));
        }
        $verdict!($cases, |$depth| seeded!(@with 0, $rng, $body));
        both!($crate::seeded::agree_on_a_small_stack, $cases, |$depth| {
            seeded!(@with 0, $rng, $body)
        });
    };
    (@with $seed:expr, $rng:ident, $body:expr) => {{
        let $rng = &mut fastrand::Rng::with_seed($seed);
        $body
    }};
}
