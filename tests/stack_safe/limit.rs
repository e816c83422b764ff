//! Runaway recursion, and the ways to bound it.

use std::cell::Cell;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};

use modcons::{Deep, StackLimit, check_stack, stack_safe, with_stack_limit};

use crate::deep_calls::count;
use crate::deep_data::nest;
use crate::support::on_stack;
use crate::{DEPTH, on_small_stack};

const FRAME: usize = 8 << 10;

/// Recurses for ever, and counts its frames of at least `FRAME` bytes.
#[stack_safe]
fn runaway(frames: &Cell<usize>) {
    let padding = [std::mem::MaybeUninit::<u8>::uninit(); FRAME];
    black_box(&padding);
    frames.set(frames.get() + 1);
    runaway(frames);
    black_box(&padding);
}

/// Asserts that a runaway is stopped by the panic for `limit`, at about that depth.
#[track_caller]
fn assert_stopped_at(limit: usize) {
    let frames = Cell::new(0);
    let payload = panic::catch_unwind(AssertUnwindSafe(|| runaway(&frames))).unwrap_err();
    let message = payload.downcast::<String>().unwrap();
    assert!(message.contains(&format!("stack limit of {limit} bytes")), "{message}");
    assert!(message.contains("with_stack_limit"), "{message}");
    let used = frames.get() * FRAME;
    assert!((limit * 3 / 4..=limit + FRAME).contains(&used), "{used} of {limit}");
}

#[test]
fn runaway_recursion_panics_at_the_default_limit() {
    on_stack(128, || {
        assert_stopped_at(if usize::BITS < 64 { 256 << 20 } else { 1 << 30 });
        assert_eq!(count(DEPTH), DEPTH);
    });
}

#[test]
fn a_limit_holds_for_its_scope_on_any_thread() {
    for kib in [128, 2 << 10, 64 << 10] {
        on_stack(kib, || {
            with_stack_limit(20 << 20, || {
                with_stack_limit(256 << 10, || assert_stopped_at(256 << 10));
                with_stack_limit(0, || assert_stopped_at(0));
                assert_stopped_at(20 << 20);
            });
        });
    }
}

#[test]
fn a_limit_ends_when_its_scope_panics() {
    assert!(panic::catch_unwind(|| with_stack_limit(1 << 20, || count(DEPTH))).is_err());
    assert_eq!(count(DEPTH), DEPTH);
}

#[test]
fn check_stack_fails_shortly_before_the_panic() {
    #[stack_safe]
    fn eval(frames: &mut usize) -> Result<(), StackLimit> {
        check_stack()?;
        let padding = [std::mem::MaybeUninit::<u8>::uninit(); FRAME];
        *frames += 1;
        eval(frames)?;
        black_box(&padding);
        Ok(())
    }

    for (kib, limit, least) in [(128, 16 << 20, 14 << 20), (2048, 256 << 10, 64 << 10)] {
        on_stack(kib, || {
            let mut frames = 0;
            assert_eq!(with_stack_limit(limit, || eval(&mut frames)), Err(StackLimit));
            assert!((least..limit).contains(&(frames * FRAME)), "{frames}");
            assert_eq!(check_stack(), Ok(()));
        });
    }
    assert_eq!(StackLimit.to_string(), "recursion reached the stack limit");
}

/// Calls a guarded function from its destructor.
struct Busy<'a>(&'a Cell<u32>);

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() + count(2) / 2);
    }
}

#[test]
fn dropping_is_never_refused() {
    #[stack_safe]
    enum Marked<'a> {
        End,
        Link(Busy<'a>, Box<Marked<'a>>),
    }

    #[expect(dead_code)]
    struct Wrapped<'a>(Busy<'a>, Option<Deep<Box<Wrapped<'a>>>>);

    on_small_stack(|| {
        let dropped = Cell::new(0);
        let marked = nest(Marked::End, |next| Marked::Link(Busy(&dropped), Box::new(next)));
        let wrapped = nest(None, |next| Some(Wrapped(Busy(&dropped), next).into()));
        with_stack_limit(0, || drop((marked, wrapped)));
        assert_eq!(dropped.get(), 2 * DEPTH);
    });
}

#[test]
fn destructors_may_call_guarded_code_while_the_refusal_unwinds() {
    #[stack_safe]
    fn dive(made: &Cell<u32>, dropped: &Cell<u32>) {
        let _busy = Busy(dropped);
        made.set(made.get() + 1);
        dive(made, dropped);
    }

    let (made, dropped) = (Cell::new(0), Cell::new(0));
    let limited = || with_stack_limit(1 << 20, || dive(&made, &dropped));
    assert!(panic::catch_unwind(AssertUnwindSafe(limited)).is_err());
    assert!(made.get() > 1_000);
    assert_eq!(dropped, made);
}

#[test]
fn a_frame_that_cannot_be_mapped_panics() {
    #[stack_safe(frame = usize::MAX)]
    fn greedy() {}

    let message = panic::catch_unwind(greedy).unwrap_err().downcast::<String>().unwrap();
    assert!(message.starts_with("could not map"), "{message}");
    assert_eq!(count(DEPTH), DEPTH);
}
