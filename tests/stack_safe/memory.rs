//! What a thread keeps after a deep call, as `/proc/self/smaps` tells it.

use std::fs;
use std::hint::black_box;
use std::process::Command;

use modcons::{stack_safe, with_stack};

use crate::support::{counting_allocations, on_stack};

/// Touches `kib` KiB of stack, and runs `deepest` at the bottom.
#[stack_safe]
fn touch<T>(kib: usize, deepest: impl FnOnce() -> T) -> T {
    let mut padding = [1_u8; 4 << 10];
    black_box(&mut padding);
    let value = if kib <= 4 { deepest() } else { touch(kib - 4, deepest) };
    black_box(&padding);
    value
}

#[inline(never)]
fn long_step() {
    black_box(&mut [1_u8; 4 << 20]);
}

/// The sum of a field over all of the process's mappings, in KiB.
fn total(field: &str) -> usize {
    let maps = fs::read_to_string("/proc/self/smaps").unwrap();
    let values = maps.lines().filter_map(|line| line.strip_prefix(field)?.strip_suffix("kB"));
    values.map(|value| value.trim().parse::<usize>().unwrap()).sum()
}

fn unreclaimable() -> usize {
    total("Anonymous:") - total("LazyFree:")
}

/// The numbers are the whole process's, so no other test may run in it.
#[test]
fn memory_is_handed_back() {
    const ALONE: &str = "MODCONS_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut alone = Command::new(std::env::current_exe().unwrap());
        alone.args(["--exact", "memory::memory_is_handed_back"]).env(ALONE, "");
        let output = alone.output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    }

    const NOISE: usize = 1 << 10;
    // The C library keeps a thread's stack and heap for the next one.
    on_stack(128, unreclaimable);
    let (resident, mapped) = (unreclaimable(), total("Size:"));
    on_stack(128, || {
        for _ in 0..2 {
            assert!(touch(200 << 10, unreclaimable) > resident + (190 << 10));
            assert!(unreclaimable() <= resident + (16 << 10) + NOISE);
        }
    });
    on_stack(128, || {
        // Only what is touched takes memory, and so large a segment is not kept.
        assert!(with_stack(200 << 20, unreclaimable) <= resident + (2 << 10) + NOISE);
        with_stack(200 << 20, || touch(100 << 10, || ()));
        assert!(total("Size:") <= mapped + NOISE);
        with_stack(24 << 20, || touch(24 << 10, || ()));
        assert!(unreclaimable() <= resident + NOISE);
    });
    on_stack(128, || {
        // The slack of each segment is touched too.
        with_stack(4 << 20, || (0..10).for_each(|steps| touch(steps << 12, long_step)));
        assert!(unreclaimable() <= resident + (16 << 10) + NOISE);
    });
    assert!(total("Anonymous:") <= resident + NOISE);
    assert!(total("Size:") <= mapped + NOISE);
}

#[test]
fn segments_do_not_come_from_the_global_allocator() {
    assert_eq!(on_stack(128, || counting_allocations(|| touch(30 << 10, || 7))), (7, 0));
}

#[test]
fn crossing_an_edge_again_touches_no_new_page() {
    let faults = || {
        let stat = fs::read_to_string("/proc/thread-self/stat").unwrap();
        stat.rsplit(") ").next().unwrap().split(' ').nth(7).unwrap().parse::<u64>().unwrap()
    };
    on_stack(128, || {
        touch(6 << 10, faults);
        let before = faults();
        (0..100).for_each(|_| touch(6 << 10, || ()));
        assert!(faults() - before < 50);
    });
}
