//! Runs an expression against both copies of a `#[twice]` module, and compares what happens.

use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};

use crate::support::{
    Event, counting_allocations, failing_at, failing_in_drop, logged, on_stack, scaled,
};

/// The sizes at which the two copies are compared.
pub const SMALL: std::ops::Range<u32> = 0..scaled(7, 4);
const DEEP: u32 = 20_000;

/// Whether [`growth`] can tell. Miri has no limit to tell by, and valgrind would take seconds for each run.
pub const SEES_GROWTH: bool = !cfg!(miri) && option_env!("MODCONS_TEST_SLOW").is_none();

/// With its type erased, the code here is compiled once and not for each case.
type Value<'a> = Box<dyn Debug + 'a>;

/// One copy's side of a case: it gives a value for a size.
type Side<'s, 'a> = &'s dyn Fn(u32) -> Value<'a>;

fn boxed<'a, T: Debug + 'a>(side: impl Fn(u32) -> T) -> impl Fn(u32) -> Value<'a> {
    move |size| Box::new(side(size))
}

/// What a run did. The events include those of dropping its value.
#[derive(Debug)]
struct Run {
    value: Option<String>,
    events: Vec<Event>,
    allocations: u64,
    /// The blocks and the bytes that it did not free.
    leaked: (i64, i64),
}

impl Run {
    fn of<'a>(body: impl FnOnce() -> Option<Value<'a>>) -> Self {
        let (mut value, mut allocations, mut leaked) = (None, 0, (0, 0));
        let events = logged(|| {
            let counts = allocation_counter::measure(|| {
                let (outcome, count) = counting_allocations(body);
                allocations = count;
                allocation_counter::opt_out(|| {
                    value = outcome.as_ref().map(|value| format!("{value:?}"))
                });
            });
            leaked = (counts.count_current, counts.bytes_current);
        });
        Self { value, events, allocations, leaked }
    }

    fn count(&self, event: Event) -> usize {
        self.events.iter().filter(|own| **own == event).count()
    }
}

/// Compares the copies at each small size. The marked one may not allocate more.
#[track_caller]
pub fn agree<T: Debug, U: Debug>(plain: impl Fn(u32) -> T, marked: impl Fn(u32) -> U) {
    agree_but_for::<0, T, U>(plain, marked);
}

/// As [`agree`], where the marked copy may allocate so many buffers for what it keeps.
#[track_caller]
pub fn agree_but_for<const BUFFERS: u64, T: Debug, U: Debug>(
    plain: impl Fn(u32) -> T,
    marked: impl Fn(u32) -> U,
) {
    compare_small(BUFFERS, &boxed(plain), &boxed(marked));
}

#[track_caller]
fn compare_small(buffers: u64, plain: Side, marked: Side) {
    // Miri runs only 3. Some faults in the cleanup after a panic need three levels to show.
    for size in SMALL.skip(scaled(0, 3)) {
        let extra = compare_at(size, plain, marked);
        assert!(extra <= buffers, "size {size}: {extra} more allocations than the original");
    }
}

/// Compares a run to the end, and one with a panic at each of its effects and drops.
///
/// Gives how many more allocations the marked copy needs to succeed.
#[track_caller]
pub fn agree_at<T: Debug, U: Debug>(
    size: u32,
    plain: impl Fn(u32) -> T,
    marked: impl Fn(u32) -> U,
) -> u64 {
    compare_at(size, &boxed(plain), &boxed(marked))
}

#[track_caller]
fn compare_at(size: u32, plain: Side, marked: Side) -> u64 {
    // The guard sets itself up on first use, which is not the function's allocation.
    drop(Run::of(|| None));
    let mut positions = 0..;
    let (expected, actual) = loop {
        let position = positions.next().unwrap();
        let context = format!("size {size}, panic at effect {position}");
        let actual = Run::of(|| failing_at(position, || marked(size)));
        assert_eq!(actual.leaked, (0, 0), "{context}: a leak");
        // Miri is slow, and is only there for the marked copy.
        if cfg!(miri) && actual.value.is_none() {
            continue;
        }
        let expected = Run::of(|| failing_at(position, || plain(size)));
        assert_eq!(actual.value, expected.value, "{context}");
        assert_eq!(actual.events, expected.events, "{context}");
        if expected.value.is_some() {
            break (expected, actual);
        }
    };
    // A leak checker would report what rustc leaks.
    if !cfg!(miri) && std::env::var_os("UNDER_LEAK_CHECKER").is_none() {
        agree_when_a_drop_panics(size, plain, marked, &expected);
    }
    let fails = expected.value.is_some_and(|value| value.starts_with("Err") || value == "None");
    if fails { 0 } else { actual.allocations.saturating_sub(expected.allocations) }
}

/// When a destructor panics, rustc leaks the value being returned. A loop may drop it, once.
#[track_caller]
fn agree_when_a_drop_panics(size: u32, plain: Side, marked: Side, complete: &Run) {
    for position in 0.. {
        let expected = Run::of(|| failing_in_drop(position, || plain(size)));
        let actual = Run::of(|| failing_in_drop(position, || marked(size)));
        let context = || format!("size {size}, panic in drop {position}\n{actual:?}\n{expected:?}");
        assert_eq!(actual.value, expected.value, "{}", context());
        if expected.value.is_some() {
            return;
        }
        let mut missing = expected.events.iter().peekable();
        for &event in actual.events.iter().filter(|event| missing.next_if_eq(event).is_none()) {
            let Event::Dropped(id) = event else { panic!("an extra {event:?}: {}", context()) };
            // A value that is written as `Tracked(id)` does not log its making.
            let made = actual.count(Event::Made(id));
            let unlogged = complete.count(event).saturating_sub(complete.count(Event::Made(id)));
            assert!(actual.count(event) <= made + unlogged, "an extra {event:?}: {}", context());
        }
        assert_eq!(missing.next(), None, "missing or out of order: {}", context());
        assert!((0..=expected.leaked.0).contains(&actual.leaked.0), "a leak: {}", context());
    }
}

/// What grows with the depth of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Growth {
    Nothing,
    KeptValues,
    Stack,
}

/// The message of the panic, if `body` reaches a stack limit of `kib` KiB.
pub fn limit_panic<T>(kib: usize, body: impl FnOnce() -> T) -> Option<String> {
    let limited = AssertUnwindSafe(|| modcons::with_stack_limit(kib << 10, body));
    let message = *panic::catch_unwind(limited).err()?.downcast::<String>().unwrap();
    assert!(message.contains("stack limit"), "{message}");
    Some(message)
}

/// What grows in a deep run of the marked copy, which must give the plain copy's value.
pub fn growth<T: Debug, U: Debug>(
    plain: impl Fn(u32) -> T + Send,
    marked: impl Fn(u32) -> U + Send,
) -> Growth {
    if !SEES_GROWTH {
        return Growth::Nothing;
    }
    // Printing and dropping the values recurse, so the thread is large and the guard is the limit.
    on_stack(256 << 10, move || growth_of(&boxed(plain), &boxed(marked)))
}

fn growth_of(plain: Side, marked: Side) -> Growth {
    assert!(
        format!("{:?}", marked(DEEP)) == format!("{:?}", plain(DEEP)),
        "the deep values differ"
    );
    // A kept value counts as a word at least, so one for each round is too much for this.
    if limit_panic(usize::BITS as usize, || marked(DEEP)).is_none() {
        return Growth::Nothing;
    }
    let mut kib = 512;
    loop {
        match limit_panic(kib, || marked(DEEP)) {
            None => return Growth::KeptValues,
            Some(message) if message.contains("#[tailcall]") => kib *= 2,
            Some(_) => return Growth::Stack,
        }
    }
}

macro_rules! both {
    ($check:expr, $cases:ident, |$size:pat_param| $body:expr) => {
        $check(
            |$size: u32| {
                use $cases::plain::*;
                $body
            },
            |$size: u32| {
                use $cases::marked::*;
                $body
            },
        )
    };
}

/// Asserts that the two copies agree on small inputs.
macro_rules! agrees {
    ($cases:ident, buffers = $buffers:literal, $($run:tt)*) => {
        both!($crate::compare::agree_but_for::<$buffers, _, _>, $cases, $($run)*)
    };
    // The optimiser removes so many boxes from the original, where it sees one made and freed.
    ($cases:ident, elided = $boxes:literal, $($run:tt)*) => {
        both!(
            $crate::compare::agree_but_for::<{ $boxes * !cfg!(debug_assertions) as u64 }, _, _>,
            $cases,
            $($run)*
        )
    };
    ($cases:ident, $($run:tt)*) => { both!($crate::compare::agree, $cases, $($run)*) };
}

/// Asserts that they agree, and that the marked copy is a loop that keeps nothing.
macro_rules! loops {
    ($cases:ident, |$size:pat_param| $body:expr) => {
        agrees!($cases, |$size| $body);
        let growth = both!($crate::compare::growth, $cases, |$size| $body);
        assert_eq!(growth, $crate::compare::Growth::Nothing);
    };
}

/// Asserts that they agree, and that the marked copy is a loop that keeps values.
macro_rules! keeps {
    ($cases:ident, $(buffers = $buffers:literal,)? |$size:pat_param| $body:expr) => {
        agrees!($cases, $(buffers = $buffers,)? |$size| $body);
        let growth = both!($crate::compare::growth, $cases, |$size| $body);
        let is_known = $crate::compare::SEES_GROWTH;
        assert!(growth == $crate::compare::Growth::KeptValues || !is_known, "{growth:?} grew");
    };
}

/// Asserts that they agree, and that the marked copy recurses under the guard.
macro_rules! recurses {
    ($cases:ident, |$size:pat_param| $body:expr) => {
        agrees!($cases, |$size| $body);
        let growth = both!($crate::compare::growth, $cases, |$size| $body);
        // The optimiser turns some ordinary calls into loops of its own.
        let is_known = cfg!(debug_assertions) && $crate::compare::SEES_GROWTH;
        assert!(growth == $crate::compare::Growth::Stack || !is_known, "{growth:?} grew");
    };
}
