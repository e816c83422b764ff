//! Nodes and frames that are far larger than the default frame, with no `frame =`.

#![expect(clippy::large_stack_arrays, clippy::large_enum_variant)]

use std::hint::black_box;

use modcons::{Deep, inline_union, stack_safe};

use crate::support::on_stack;
use crate::with_stack::unguarded;

const KIB: usize = 1 << 10;

/// Enough to fill the thread's stack and several segments.
const LEVELS: u8 = 24;

/// Runs `body` on threads of `kib` KiB and more, so that the edge falls at many places in a level.
fn on_stacks_from(kib: usize, body: impl Fn() + Sync) {
    (4..8).for_each(|quarters| on_stack(kib * quarters / 4, &body));
}

/// Builds, clones, compares and drops a list whose nodes have `size` bytes.
fn check_list<T: Clone + PartialEq>(size: usize, end: fn() -> T, link: fn(T, u8) -> T) {
    on_stacks_from(12 * size / KIB, || {
        let list = (0..LEVELS).fold(end(), link);
        assert!(list.clone() == list);
        assert!(list != (1..=LEVELS).fold(end(), link));
    });
}

macro_rules! lists {
    ($($module:ident: $size:expr;)*) => {$(
        mod $module {
            use super::*;

            const SIZE: usize = $size;

            #[test]
            fn under_deep() {
                #[derive(Clone, PartialEq)]
                struct Page([u8; SIZE], Option<Deep<Box<Page>>>, u8);

                check_list(SIZE, || None, |next, n| Some(Page([n; SIZE], next, n).into()));
            }

            #[test]
            fn a_marked_struct() {
                #[stack_safe]
                #[derive(Clone, PartialEq)]
                struct Page([u8; SIZE], Option<Box<Page>>);

                check_list(SIZE, || None, |next, n| Some(Box::new(Page([n; SIZE], next))));
            }

            #[test]
            fn a_marked_enum_whose_link_comes_first() {
                #[stack_safe]
                #[derive(Clone, PartialEq)]
                enum Page {
                    End,
                    Link(Box<Page>, [u8; SIZE]),
                }

                let link = |next, n| Box::new(Page::Link(next, [n; SIZE]));
                check_list(SIZE, || Box::new(Page::End), link);
            }

            #[test]
            fn a_boxed_variant() {
                #[inline_union]
                #[derive(Clone, PartialEq)]
                enum Page {
                    End,
                    #[boxed]
                    Link(Page, [u8; SIZE]),
                }

                check_list(SIZE, || Page::End, |next, n| Page::Link(next, [n; SIZE]));
            }
        }
    )*};
}

lists! {
    of_256_kib: 256 * KIB;
    of_1_mib: 1024 * KIB;
}

/// Uses `step` bytes between one check and the next.
#[stack_safe]
fn stride(step: usize, levels: u8) -> u8 {
    levels.checked_sub(1).map_or(0, |rest| unguarded(step, || stride(step, rest)) + 1)
}

#[test]
fn any_step_that_fits_once_fits_at_any_depth() {
    for kib in [1000, 2048, 6000] {
        for tenths in 1..=9 {
            assert_eq!(on_stack(kib, || stride(kib * KIB * tenths / 10, LEVELS)), LEVELS);
        }
    }
}

#[test]
fn half_a_stack_is_free_after_any_check() {
    #[stack_safe]
    fn descend(levels: u32) -> u32 {
        unguarded(2000 * KIB, || ());
        levels.checked_sub(1).map_or(0, |rest| unguarded(50 * KIB, || descend(rest)) + 1)
    }

    assert_eq!(on_stack(4096, || descend(250)), 250);
}

#[test]
#[cfg(target_os = "linux")]
fn a_step_on_another_librarys_stack() {
    let strides = || stacker::grow(4 << 20, || stride(900 * KIB, LEVELS));
    assert_eq!(on_stack(128, strides), LEVELS);
}

#[test]
fn a_frame_before_the_check_that_is_larger_than_a_segment() {
    use modcons::__private::{DEFAULT_FRAME, Purpose, grow, has_room};

    /// As a derived method does, it starts over when its check fails.
    fn starting_over(levels: u8) -> u8 {
        let mut frame = [levels; 5 << 20];
        black_box(&mut frame);
        if !has_room(DEFAULT_FRAME) {
            return grow(DEFAULT_FRAME, Purpose::Call, || starting_over(levels));
        }
        levels.checked_sub(1).map_or(0, |rest| starting_over(rest) + frame[9] - rest)
    }

    assert_eq!(on_stack(16 << 10, || starting_over(6)), 6);
}

#[test]
fn locals_arguments_and_results() {
    type Block = [u8; 512 * KIB];

    #[stack_safe]
    fn local(levels: u8) -> u8 {
        let block: &mut Block = &mut [1; 512 * KIB];
        black_box(&mut *block);
        levels.checked_sub(1).map_or(0, local) + block[9]
    }

    #[stack_safe]
    fn argument(mut block: Block, levels: u8) -> u8 {
        block[9] += 1;
        if levels == 0 { block[9] } else { black_box(argument(block, levels - 1)) }
    }

    #[stack_safe]
    fn result(levels: u8) -> Block {
        let mut block = if levels == 0 { [0; 512 * KIB] } else { result(levels - 1) };
        block[9] += 1;
        block
    }

    on_stacks_from(600, || assert_eq!(local(LEVELS), LEVELS + 1));
    // The caller has two copies, and the way to the check two more.
    on_stacks_from(2200, || assert_eq!(argument([0; 512 * KIB], LEVELS), LEVELS + 1));
    on_stacks_from(1200, || assert_eq!(result(LEVELS)[9], LEVELS + 1));
}
