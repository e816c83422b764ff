//! Chains, driven by hand as generated code drives them.

extern crate std;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use std::panic::{self, AssertUnwindSafe};

use super::trail::Shape;
use super::*;
use crate::cell::Unfilled;
use crate::cell::tests::{BOMB, Noted, observed};
use crate::verdict::{Ty, Yes};

fn down_from(count: usize) -> Vec<usize> {
    (0..count).rev().collect()
}

#[derive(Debug, PartialEq)]
enum Tree {
    Leaf,
    Only(Noted, Box<Tree>),
    Counted(Noted, Rc<Tree>),
    /// Two shapes with one key.
    Fork(Option<Arc<Tree>>, Noted, Option<Arc<Tree>>),
}

/// Links a level of shape number `shape`: `Only`, `Counted`, or the left or right of a `Fork`.
fn link<Tr: Trail>(chain: &Builder<Tree, Tr>, shape: usize, value: Noted) {
    macro_rules! level {
        (|$pointer:ident| $node:expr, $pattern:pat => $hole:ident, $others:expr) => {{
            let cell = Yes.heap_cell(Ty::NEW, ());
            // SAFETY: the pointer goes straight into a node whose path enters its cell.
            let $pointer = unsafe { Unfilled::pointer(&cell) };
            let node = Unfinished::new($node);
            let path = field(
                Ty::<Tree>::NEW,
                |node| if let $pattern = node { Some(($hole, $others)) } else { None },
                cell.enter(END),
            );
            // SAFETY: the pattern is the node's, each shape has one, and every hole is a `Tree`.
            unsafe { chain.link(shape, node, key(path)) };
        }};
    }

    match shape {
        0 => level!(|hole| Tree::Only(value, hole), Tree::Only(own, hole) => hole, part(0, own)),
        1 => {
            level!(|hole| Tree::Counted(value, hole), Tree::Counted(own, hole) => hole, part(0, own));
        }
        2 => level!(
            |hole| Tree::Fork(Some(hole), value, None),
            Tree::Fork(Some(hole), own, other) => hole, (part(0, own), part(1, other))
        ),
        _ => level!(
            |hole| Tree::Fork(None, value, Some(hole)),
            Tree::Fork(other, own, Some(hole)) => hole, (part(0, other), part(1, own))
        ),
    }
}

fn plain(depth: usize, shape: impl Fn(usize) -> usize) -> Tree {
    (0..depth).rfold(Tree::Leaf, |below, level| match shape(level) {
        0 => Tree::Only(Noted(level), below.into()),
        1 => Tree::Counted(Noted(level), below.into()),
        2 => Tree::Fork(Some(below.into()), Noted(level), None),
        _ => Tree::Fork(None, Noted(level), Some(below.into())),
    })
}

fn built<Tr: Trail>(
    depth: usize,
    shape: impl Fn(usize) -> usize,
    last: impl FnOnce() -> Option<Tree>,
) -> Option<Tree> {
    build::<Failing, Tr, _, _>(Ty::NEW, (Yes,), |chain| {
        (0..depth).for_each(|level| link(&chain, shape(level), Noted(level)));
        last()
    })
}

/// Past the second word of a trail with one bit for each level.
const DEPTHS: core::ops::Range<usize> = 0..if cfg!(miri) { 4 } else { 130 };

/// Completes and abandons a chain at each depth. Gives the deepest one's allocations beside cells.
fn check_each_depth<Tr: Trail>(shape: impl Fn(usize) -> usize + Copy) -> u64 {
    let mut extra = 0;
    for depth in DEPTHS {
        observed(|| {
            assert_eq!(built::<Tr>(depth, shape, || Some(Tree::Leaf)), Some(plain(depth, shape)));
        });
        let (allocations, dropped) =
            observed(|| assert!(built::<Tr>(depth, shape, || None).is_none()));
        assert_eq!(dropped, down_from(depth));
        extra = allocations - depth as u64;

        let panics = || built::<Tr>(depth, shape, || panic::resume_unwind(Box::new(())));
        let (_, dropped) =
            observed(|| assert!(panic::catch_unwind(AssertUnwindSafe(panics)).is_err()));
        assert_eq!(dropped, down_from(depth));
    }
    extra
}

fn scattered(level: usize) -> usize {
    (level * level + level / 3) % 4
}

#[test]
fn a_chain_of_one_shape() {
    assert_eq!(check_each_depth::<OneShape>(|_| 0), 0);
}

#[test]
fn shapes_that_their_keys_tell_apart_need_no_record() {
    assert_eq!(check_each_depth::<ManyShapes<2>>(|level| scattered(level) % 2), 0);
    assert_eq!(check_each_depth::<ManyShapes<4>>(|level| scattered(level) % 3), 0);
}

#[test]
#[cfg_attr(miri, ignore = "the chains are too short to fill a word")]
fn shapes_with_equal_keys_are_recorded() {
    assert!(check_each_depth::<ManyShapes<4>>(scattered) > 0);
    assert!(check_each_depth::<ManyShapes<9>>(scattered) > 0);
    // The first words are thrown away before two keys meet.
    assert!(check_each_depth::<ManyShapes<4>>(|level| level % if level < 70 { 3 } else { 4 }) > 0);
}

#[test]
fn a_panic_in_one_fields_drop_leaves_none_behind() {
    for bomb in 0..5 {
        let fails = || {
            build::<Failing, ManyShapes<4>, _, Option<Tree>>(Ty::NEW, (Yes,), |chain| {
                for level in 0..5 {
                    link(&chain, level % 4, Noted(level + usize::from(level == bomb) * BOMB));
                }
                None
            })
        };
        assert_eq!(observed(|| assert!(panic::catch_unwind(fails).is_err())).1, down_from(5));
    }
}

#[test]
fn a_trail_gives_back_each_shape_across_the_edges_of_its_words() {
    fn check<const N: usize>() {
        let shapes = [Shape::of::<u8, Hole<false>>(), Shape::of::<[u64; 9], Hole<false>>()];
        let id = |level: usize| (level * 7 + level / 5) % N;
        let mut trail = ManyShapes::<N>::default();
        for depth in DEPTHS {
            trail.push(id(depth), shapes[id(depth) % 2], 0);
            for level in 0..=depth {
                // SAFETY: the level was pushed, and `Hole` does not look at its node.
                let shape = unsafe { trail.shape(level, core::ptr::NonNull::dangling()) };
                assert!(
                    core::ptr::eq(shape, shapes[id(level) % 2]),
                    "{level} of {depth}, {N} shapes"
                );
            }
        }
    }

    check::<2>();
    check::<3>();
    check::<5>();
    check::<300>();
}

#[derive(Debug, PartialEq)]
struct Node(Noted, Option<Box<Node>>);

/// The node is behind its pointer, and the hole is one of its fields.
fn nodes(depth: usize, last: Result<Option<Box<Node>>, ()>) -> Result<Option<Box<Node>>, ()> {
    build::<Failing, OneShape, _, _>(Ty::NEW, (Yes,), |chain: Builder<Option<Box<Node>>, _>| {
        for level in 0..depth {
            let cell = Yes.heap_cell(Ty::<Box<Node>>::NEW, ());
            // SAFETY: the pointer goes straight into a node whose path enters its cell.
            let top = Unfinished::new(Some(unsafe { Unfilled::pointer(&cell) }));
            // SAFETY: the path ends at the copy.
            let node = Unfinished::new(Node(Noted(level), unsafe { top.placeholder() }));
            let inner =
                field(Ty::<Node>::NEW, |Node(own, hole)| Some((hole, part(0, own))), IN_NODE);
            let path = field(
                Ty::<Option<Box<Node>>>::NEW,
                |link| Some((link.as_mut()?, ())),
                cell.enter(put(&node, inner)),
            );
            // SAFETY: the path was made for `top`, and its hole has the same type.
            unsafe { chain.link(0, top, path) };
        }
        last
    })
}

#[test]
fn a_path_to_a_hole_inside_a_cell() {
    for depth in 0..5 {
        let expected =
            || (0..depth).rfold(None, |next, level| Some(Box::new(Node(Noted(level), next))));
        observed(|| assert_eq!(nodes(depth, Ok(None)), Ok(expected())));
        let abandoned = observed(|| assert_eq!(nodes(depth, Err(())), Err(())));
        assert_eq!(abandoned, (depth as u64, down_from(depth)));
    }
}

/// Each round keeps a value that is older than its level's part, and one that is younger.
fn keeping(depth: usize, bomb: Option<usize>, last: Option<Tree>) -> Option<Tree> {
    let noted = |number| Noted(number + usize::from(Some(number) == bomb) * BOMB);
    build::<Failing, ManyShapes<4>, _, _>(Ty::NEW, (Yes,), |chain| {
        for level in 0..depth {
            // SAFETY: they borrow nothing.
            unsafe {
                (chain.keep(0, noted(3 * level)), chain.keep(2, (1_u8, noted(3 * level + 2))))
            };
            link(&chain, level % 4, Noted(3 * level + 1));
        }
        last
    })
}

/// The last is past the room that needs no allocation.
const KEEPING_DEPTHS: [usize; 4] = [0, 1, 3, 40];

#[test]
fn kept_values_drop_last_first_once_the_value_is_whole() {
    for depth in KEEPING_DEPTHS {
        let dropped = observed(|| drop(keeping(depth, None, Some(Tree::Leaf)))).1;
        let kept = down_from(3 * depth).into_iter().filter(|number| number % 3 != 1);
        assert_eq!(dropped[..2 * depth], kept.collect::<Vec<_>>());
        assert_eq!(dropped.len(), 3 * depth);
    }
}

#[test]
fn kept_values_drop_among_the_parts_of_an_abandoned_chain() {
    for depth in KEEPING_DEPTHS {
        assert_eq!(observed(|| drop(keeping(depth, None, None))).1, down_from(3 * depth));
    }
}

#[test]
fn a_panic_in_a_kept_values_drop_leaves_none_behind() {
    for bomb in [0, 2, 3, 5, 6, 8] {
        for is_whole in [false, true] {
            let fails = || keeping(3, Some(bomb), is_whole.then_some(Tree::Leaf));
            let mut dropped = observed(|| assert!(panic::catch_unwind(fails).is_err())).1;
            dropped.sort_unstable_by(|first, second| second.cmp(first));
            assert_eq!(dropped, down_from(9));
        }
    }
}
