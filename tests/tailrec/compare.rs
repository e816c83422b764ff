//! Runs an expression against both copies of a `#[twice]` module, and compares what happens.

use std::fmt::Debug;

use crate::support::{
    Event, assert_no_leak, counting_allocations, failing_at, logged, on_stack, scaled,
};

/// The sizes at which the two copies are compared.
pub const SMALL: std::ops::Range<u32> = 0..scaled(7, 4);
const DEEP: u32 = scaled(20_000, 5);

/// What a run did. The events include those of dropping its value.
#[derive(Debug)]
struct Run {
    value: Option<String>,
    events: Vec<Event>,
    allocations: u64,
}

fn run<T: Debug>(panic_at: usize, body: impl FnOnce() -> T) -> Run {
    let (mut value, mut allocations) = (None, 0);
    let events = logged(|| {
        assert_no_leak(|| {
            let (outcome, count) = counting_allocations(|| failing_at(panic_at, body));
            allocations = count;
            allocation_counter::opt_out(|| {
                value = outcome.as_ref().map(|value| format!("{value:?}"))
            });
        });
    });
    Run { value, events, allocations }
}

/// The effects in order, and the drops in any order.
fn without_drop_order(events: &[Event]) -> (Vec<Event>, Vec<Event>) {
    let (mut drops, others): (Vec<_>, _) =
        events.iter().partition(|event| matches!(event, Event::Dropped(_)));
    drops.sort();
    (others, drops)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Drops {
    /// Every drop happens at the same point.
    InOrder,
    /// Inputs that are not passed on are dropped sooner.
    InAnyOrder,
}

/// Compares a run to the end, and one with a panic at each of its effects.
#[track_caller]
pub fn agree<T: Debug, U: Debug>(
    drops: Drops,
    plain: impl Fn(u32) -> T,
    marked: impl Fn(u32) -> U,
) {
    // The guard sets itself up on first use, which is not the function's allocation.
    drop(run(usize::MAX, || ()));
    // Miri runs 0 and 3. Some faults in the cleanup after a panic need three levels to show.
    for size in SMALL.step_by(scaled(1, 3)) {
        for panic_at in 0.. {
            let (expected, actual) =
                (run(panic_at, || plain(size)), run(panic_at, || marked(size)));
            let context = format!("size {size}, panic at effect {panic_at}");
            assert_eq!(actual.value, expected.value, "{context}");
            assert_eq!(
                without_drop_order(&actual.events),
                without_drop_order(&expected.events),
                "{context}"
            );
            if expected.value.is_some() {
                assert!(
                    drops == Drops::InAnyOrder || actual.events == expected.events,
                    "{context}: {actual:?}, not {expected:?}"
                );
                let fails =
                    expected.value.is_some_and(|value| value.starts_with("Err") || value == "None");
                assert!(
                    fails || actual.allocations <= expected.allocations,
                    "{context}: {actual:?}"
                );
                break;
            }
        }
    }
}

/// Whether a deep run stays within a small stack. Both ways it must give the plain copy's value.
pub fn runs_in_constant_stack<T: Debug, U: Debug>(
    plain: impl Fn(u32) -> T + Send,
    marked: impl Fn(u32) -> U + Send,
) -> bool {
    // Printing and dropping the values recurse, so the thread is large and the guard is the limit.
    on_stack(256 << 10, move || {
        assert!(
            format!("{:?}", marked(DEEP)) == format!("{:?}", plain(DEEP)),
            "the deep values differ"
        );
        let limited =
            std::panic::AssertUnwindSafe(|| modcons::with_stack_limit(512 << 10, || marked(DEEP)));
        std::panic::catch_unwind(limited).is_ok()
    })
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
    ($cases:ident, $order:ident, $($run:tt)*) => {
        both!(|plain, marked| $crate::compare::agree($crate::compare::Drops::$order, plain, marked), $cases, $($run)*)
    };
    ($cases:ident, $($run:tt)*) => { agrees!($cases, InOrder, $($run)*) };
}

/// Asserts that they agree, and that the marked copy is a loop.
macro_rules! loops {
    ($cases:ident, $($order:ident,)? |$size:pat_param| $body:expr) => {
        agrees!($cases, $($order,)? |$size| $body);
        assert!(both!($crate::compare::runs_in_constant_stack, $cases, |$size| $body), "it recursed");
    };
}

/// Asserts that they agree, and that the marked copy recurses under the guard.
macro_rules! recurses {
    ($cases:ident, $($order:ident,)? |$size:pat_param| $body:expr) => {
        agrees!($cases, $($order,)? |$size| $body);
        let is_flat = both!($crate::compare::runs_in_constant_stack, $cases, |$size| $body);
        // The optimiser turns some ordinary calls into loops of its own, and Miri has no limit.
        assert!(!is_flat || !cfg!(debug_assertions) || cfg!(miri), "it looped");
    };
}
