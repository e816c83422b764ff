//! The main thread, whose stack follows `RLIMIT_STACK`.
//!
//! The test harness runs nothing there. So each test starts the binary again, and runs before `main`.

use std::collections::LinkedList;
use std::process::{self, Command};
use std::{env, ptr};

use modcons::stack_safe;

use crate::support::{Event, Tracked, logged};
use crate::with_stack::unguarded;

const CHOSEN: &str = "MODCONS_TEST_ON_MAIN";
const PASSED: i32 = 42;
const MIB: usize = 1 << 20;

/// Uses at least `bytes` of stack, with a check at every few KiB.
#[stack_safe]
fn guarded(bytes: usize) {
    if let Some(rest) = bytes.checked_sub(4 << 10) {
        unguarded(4 << 10, || guarded(rest));
    }
}

/// The hard limit may be lower.
fn set_limit(bytes: usize) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointers are to a live local.
    unsafe {
        assert_eq!(libc::getrlimit(libc::RLIMIT_STACK, &raw mut limit), 0);
        limit.rlim_cur = limit.rlim_max.min(bytes as _);
        assert_eq!(libc::setrlimit(libc::RLIMIT_STACK, &raw const limit), 0);
    }
}

/// Maps a page `bytes` beneath the stack pointer, where a library might lie.
fn put_obstacle(bytes: usize) {
    let address = (psm::stack_pointer().addr() - bytes) & !0xFFFF;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED_NOREPLACE;
    let wanted = ptr::without_provenance_mut(address);
    // SAFETY: with this flag, `mmap` replaces no mapping.
    assert_eq!(unsafe { libc::mmap(wanted, 1, libc::PROT_READ, flags, -1, 0) }, wanted);
}

/// Drops a type that goes on to the very end of a stack, and tells whether the order was kept.
fn drops_in_order(depth: u32) -> bool {
    #[stack_safe]
    #[allow(dead_code)]
    struct Queue(#[flat] Tracked, LinkedList<Queue>);

    let queue =
        (0..depth).fold(LinkedList::new(), |rest, id| [Queue(Tracked::new(id), rest)].into());
    let events = logged(|| drop(queue));
    assert_eq!(events.len(), depth as usize);
    events.into_iter().eq((0..depth).rev().map(Event::Dropped))
}

macro_rules! on_main {
    ($(fn $name:ident() $body:block)*) => {
        $(
            #[test]
            fn $name() {
                let mut again = Command::new(env::current_exe().unwrap());
                let output = again.arg("--list").env(CHOSEN, stringify!($name)).output().unwrap();
                let errors = String::from_utf8_lossy(&output.stderr);
                assert_eq!(output.status.code(), Some(PASSED), "{}: {errors}", output.status);
            }
        )*

        extern "C" fn before_main() {
            let Ok(chosen) = env::var(CHOSEN) else { return };
            set_limit(8 * MIB);
            $(if chosen == stringify!($name) {
                $body
                process::exit(PASSED);
            })*
        }
    };
}

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = before_main;

on_main! {
    fn raised_up_to_a_mapping() {
        set_limit(512 * MIB);
        put_obstacle(32 * MIB);
        guarded(64 * MIB);
        drops_in_order(1_000_000);
    }

    fn raised_to_just_short_of_a_mapping() {
        set_limit(16 * MIB);
        put_obstacle(16 * MIB + MIB / 2);
        drops_in_order(1_000_000);
    }

    fn a_mapping_leaves_less_than_twice_the_gap() {
        put_obstacle(MIB + MIB / 2);
        guarded(16 * MIB);
    }

    fn unlimited() {
        set_limit(usize::MAX);
        guarded(64 * MIB);
        drops_in_order(1_000_000);
    }

    fn raised_after_the_first_check() {
        guarded(0);
        set_limit(64 * MIB);
        put_obstacle(48 * MIB);
        unguarded(12 * MIB, || assert!(drops_in_order(100)));
        guarded(100 * MIB);
    }

    fn raised_after_a_deep_call() {
        guarded(16 * MIB);
        set_limit(64 * MIB);
        assert!(drops_in_order(100_000));
    }

    fn lowered() {
        set_limit(MIB / 4);
        guarded(16 * MIB);
        drops_in_order(100_000);
    }

    fn lowered_after_the_first_check() {
        guarded(0);
        set_limit(MIB);
        guarded(16 * MIB);
        drops_in_order(100_000);
    }

    fn lowered_between_deeper_and_deeper_calls() {
        guarded(MIB / 2);
        set_limit(2 * MIB);
        drops_in_order(100_000);
        guarded(16 * MIB);
    }
}
