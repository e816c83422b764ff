//! The guard beside stacker, which moves to stacks of its own.

use std::hint::black_box;

use modcons::stack_safe;

use crate::DEPTH;
use crate::support::on_stack;

type Next<'a> = &'a dyn Fn() -> u32;

#[stack_safe]
fn guarded(n: u32, next: Next) -> u32 {
    if n == 0 { next() } else { black_box(guarded(n - 1, next)) + 1 }
}

fn stacked(n: u32, next: Next) -> u32 {
    stacker::maybe_grow(64 << 10, 1 << 20, || {
        if n == 0 { next() } else { black_box(stacked(n - 1, next)) + 1 }
    })
}

const PART: u32 = DEPTH / 4;

#[test]
fn stacker_above_and_beneath_the_guard() {
    for kib in [128, 2048] {
        on_stack(kib, || {
            let guard_first = || guarded(PART, &|| stacked(PART, &|| 0));
            assert_eq!(guard_first(), 2 * PART);
            assert_eq!(stacked(PART, &|| guarded(PART, &|| 0)), 2 * PART);
            assert_eq!(stacked(PART, &guard_first), 3 * PART);
            assert_eq!(guarded(PART, &|| stacked(PART, &guard_first)), 4 * PART);
        });
    }
}

#[test]
fn stacker_sees_no_room_on_a_segment_when_there_is_space_above_the_thread() {
    #[stack_safe]
    fn beneath(frames: u32, next: Next) -> u32 {
        let padding = [std::mem::MaybeUninit::<u8>::uninit(); 128 << 10];
        let below = if frames == 0 { next() } else { beneath(frames - 1, next) };
        black_box(&padding);
        below
    }

    // Mapped before the thread's stack and then freed, it leaves a gap that the system would reuse.
    let gap = black_box(Vec::<u8>::with_capacity(256 << 20));
    // Too large for the small gaps that lie higher still.
    on_stack(70 << 10, || {
        drop(gap);
        let seen = || stacker::remaining_stack().unwrap().try_into().unwrap();
        assert_eq!(beneath(80 * 8, &seen), 0);
        assert_eq!(stacker::grow(64 << 10, || guarded(0, &seen)), 0);
    });
}

#[test]
fn recursion_that_alternates_with_stacker() {
    fn alternate(n: u32) -> u32 {
        if n == 0 { 0 } else { guarded(0, &|| stacked(0, &|| black_box(alternate(n - 1)) + 1)) }
    }

    for kib in [128, 2048] {
        assert_eq!(on_stack(kib, || alternate(PART)), PART);
    }
}

#[test]
fn runaway_recursion_that_alternates_with_stacker_reaches_the_limit() {
    fn alternate() -> u32 {
        guarded(0, &|| stacked(0, &|| black_box(alternate()) + 1))
    }

    let outcome = std::panic::catch_unwind(|| modcons::with_stack_limit(20 << 20, alternate));
    assert!(outcome.unwrap_err().downcast::<String>().unwrap().contains("stack limit"));
}
