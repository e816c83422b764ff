//! Forks whose frames lie on the guard's segments.

use std::panic;

use modcons::{fork, stack_safe, with_stack_limit};

use crate::support::on_stack;
use crate::{apart, leaves, pool};

const DEPTH: u64 = if usize::BITS < 64 { 50_000 } else { 200_000 };

/// Goes down the side that `goes_left` picks, and counts a leaf on the other.
#[stack_safe]
fn spine(depth: u64, goes_left: fn(u64) -> bool, bottom: fn() -> u64) -> u64 {
    let Some(below) = depth.checked_sub(1) else { return bottom() };
    let rest = || spine(below, goes_left, bottom);
    let (left, right) = if goes_left(depth) { fork(rest, || 1) } else { fork(|| 1, rest) };
    left + right
}

#[test]
fn either_side_goes_to_any_depth() {
    let shapes: [fn(u64) -> bool; 3] = [|_| true, |_| false, |depth| depth % 3 == 0];
    for goes_left in shapes {
        let count = || assert_eq!(spine(DEPTH, goes_left, || leaves(16)), DEPTH + (1 << 16));
        on_stack(128, count);
        pool(1).install(count);
        pool(3).install(count);
    }
}

#[test]
fn a_frame_on_a_segment_is_handed_over() {
    let bottom = || apart(|| (), || spine(DEPTH, |_| true, || 0)).1;
    // Right sides do not wait, so nothing older stands in the way.
    assert_eq!(pool(2).install(|| spine(DEPTH, |_| false, bottom)), 2 * DEPTH);
}

#[test]
fn the_stack_limit_unwinds_through_waiting_frames() {
    let endless = || with_stack_limit(8 << 20, || spine(u64::MAX, |_| true, || 0));
    pool(2).install(|| {
        let payload = panic::catch_unwind(endless).unwrap_err();
        assert!(payload.downcast_ref::<String>().unwrap().contains("stack limit"));
        assert_eq!(leaves(16), 1 << 16);
    });
}

#[test]
fn waiting_is_not_refused_at_the_stack_limit() {
    let slow = || std::thread::sleep(std::time::Duration::from_millis(20));
    assert_eq!(pool(2).install(|| with_stack_limit(0, || apart(|| 1, slow))).0, 1);
}
