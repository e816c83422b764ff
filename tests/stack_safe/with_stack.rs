//! `with_stack`, for recursion that has no guard.

use std::cell::Cell;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use modcons::{check_stack, with_stack, with_stack_limit};
use serde::Deserialize;

use crate::deep_calls::count;
use crate::support::{effect, failing_at, on_stack};
use crate::{DEPTH, on_small_stack};

/// Goes `bytes` down the stack with no check, and runs `deepest` there.
pub fn unguarded<T>(bytes: usize, deepest: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn down_to<T>(address: usize, deepest: impl FnOnce() -> T) -> T {
        let padding = [MaybeUninit::<u8>::uninit(); 2 << 10];
        black_box(&padding);
        let value = if stack_address() <= address { deepest() } else { down_to(address, deepest) };
        black_box(&padding);
        value
    }

    down_to(stack_address() - bytes, deepest)
}

fn stack_address() -> usize {
    psm::stack_pointer().addr()
}

fn message_of(panics: impl FnOnce()) -> String {
    *panic::catch_unwind(AssertUnwindSafe(panics)).unwrap_err().downcast().unwrap()
}

#[test]
fn all_that_was_asked_for_is_there() {
    for kib in [128, 2 << 10, 16 << 10] {
        on_stack(kib, || {
            for bytes in [0, 1, 100 << 10, 1 << 20, (3 << 20) + 1, 15 << 20, 70 << 20] {
                assert_eq!(with_stack(bytes, || unguarded(bytes, || bytes)), bytes);
            }
        });
    }
}

#[test]
fn another_crates_parser_and_tree() {
    on_small_stack(|| {
        let text = "[".repeat(10_000) + &"]".repeat(10_000);
        let written = with_stack(128 << 20, || {
            let mut reader = serde_json::Deserializer::from_str(&text);
            reader.disable_recursion_limit();
            serde_json::Value::deserialize(&mut reader).unwrap().to_string()
        });
        assert!(written == text);
    });
}

#[test]
fn the_scope_stays_on_the_thread_and_its_frame_behind_the_check() {
    on_stack(128, || {
        let (shared, thread) = (Rc::new(Cell::new(0)), std::thread::current().id());
        with_stack(2 << 20, || {
            shared.set(black_box(&mut [7_u8; 1 << 20])[9]);
            assert_eq!(std::thread::current().id(), thread);
        });
        assert_eq!(shared.get(), 7);
    });
}

#[test]
fn each_nested_scope_has_its_own_amount() {
    fn nested(levels: u32) -> u32 {
        let Some(rest) = levels.checked_sub(1) else { return 0 };
        with_stack(5 << 20, || unguarded(5 << 20, || nested(rest))) + 1
    }

    assert_eq!(on_stack(128, || nested(8)), 8);
}

#[test]
fn guarded_code_inside_leaves_as_much_for_its_callees() {
    #[modcons::stack_safe]
    fn descend(levels: u32) -> u32 {
        let Some(rest) = levels.checked_sub(1) else { return 0 };
        unguarded(3 << 20, || ());
        unguarded(700 << 10, || descend(rest)) + 1
    }

    on_small_stack(|| {
        assert_eq!(with_stack(3 << 20, || descend(40)), 40);
        assert_eq!(with_stack(3 << 20, || count(DEPTH)), DEPTH);
    });
}

#[test]
fn that_holds_where_a_segment_had_room_for_the_scope_alone() {
    #[modcons::stack_safe]
    fn descend(levels: u32, bytes: usize, deepest: &dyn Fn()) {
        match levels.checked_sub(1) {
            Some(rest) => unguarded(bytes, || descend(rest, bytes, deepest)),
            None => deepest(),
        }
    }

    let scope = || with_stack(2 << 20, || descend(8, 1900 << 10, &|| ()));
    // A new thread each time, or the segment of an earlier scope would be reused.
    (0..24).for_each(|levels| on_small_stack(|| descend(levels, 128 << 10, &scope)));
}

#[test]
fn a_panic_passes_through() {
    on_small_stack(|| {
        let owned = Box::new(0);
        let scope = move || unguarded(4 << 20, move || effect(*owned));
        assert_eq!(failing_at(0, || with_stack(8 << 20, scope)), None);
        assert_eq!(count(DEPTH), DEPTH);
    });
}

#[test]
fn only_what_is_used_counts_towards_the_limit() {
    on_stack(128, || {
        with_stack_limit(2 << 20, || {
            with_stack(32 << 20, || {
                assert_eq!((check_stack(), count(100)), (Ok(()), 100));
                unguarded(3 << 20, || {
                    assert!(check_stack().is_err());
                    assert!(message_of(|| _ = count(1)).contains("stack limit"));
                });
            });
        });
    });
}

#[test]
fn runaway_recursion_through_it_reaches_the_limit() {
    fn runaway() {
        with_stack(20 << 20, runaway);
        black_box(());
    }

    let message = on_stack(128, || message_of(|| with_stack_limit(20 << 20, runaway)));
    assert!(message.contains("stack limit"), "{message}");
}

#[test]
fn an_absurd_size_panics_and_drops_the_scope() {
    for bytes in [usize::MAX, usize::MAX - (20 << 20), usize::MAX - (100 << 20)] {
        let shared = Rc::new(Cell::new(false));
        let captured = shared.clone();
        let message = message_of(|| with_stack(bytes, move || captured.set(true)));
        assert!(message.starts_with("could not map"), "{message}");
        assert_eq!((shared.get(), Rc::strong_count(&shared)), (false, 1));
    }
}
