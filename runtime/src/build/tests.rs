//! The primitives, driven by hand as generated code drives them.

extern crate std;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Deref;
use std::panic::{self, AssertUnwindSafe};

use allocation_counter::{measure, opt_out};

use super::trail::Shape;
use super::*;
use crate::Deep;
use crate::guess::{Ty, Yes};

std::thread_local!(static DROPPED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

/// Notes its drop. The one with `BOMB` added then panics.
#[derive(Clone, Debug, PartialEq)]
struct Noted(usize);

const BOMB: usize = 1 << 20;

impl Drop for Noted {
    fn drop(&mut self) {
        opt_out(|| DROPPED.with_borrow_mut(|dropped| dropped.push(self.0 % BOMB)));
        if self.0 >= BOMB {
            panic::resume_unwind(Box::new(()));
        }
    }
}

/// Asserts that `body` frees all that it allocates. Gives how often it allocates, and its drops.
#[track_caller]
fn observed(body: impl FnOnce()) -> (u64, Vec<usize>) {
    drop(DROPPED.take());
    let counts = measure(body);
    assert_eq!((counts.count_current, counts.bytes_current), (0, 0), "(blocks, bytes) left");
    (counts.count_total, DROPPED.take())
}

fn up_to(count: usize) -> Vec<usize> {
    (0..count).collect()
}

#[test]
fn a_cell_frees_its_memory_and_a_filled_one_its_value() {
    fn check<P: Heap<Target = Noted>>(value: fn(&P) -> usize) {
        // The optimiser may remove an allocation that nothing sees.
        let cell = || core::hint::black_box(Cell::<P>::obtain(()));
        assert_eq!(observed(|| drop(cell())), (1, up_to(0)));
        let filled = || assert_eq!(value(&cell().fill(Noted(0))), 0);
        assert_eq!(observed(filled), (1, up_to(1)));
    }

    check::<Box<_>>(|pointer| pointer.0);
    check::<Rc<_>>(|pointer| pointer.0 + Rc::strong_count(pointer) - 1 + Rc::weak_count(pointer));
    check::<Arc<_>>(|pointer| pointer.0 + Arc::strong_count(pointer) - 1);
    check::<Deep<Box<_>>>(|pointer| pointer.deref().0);
    check::<Deep<Rc<_>>>(|pointer| pointer.deref().0);
}

#[test]
fn cells_of_unusual_layouts() {
    #[repr(align(256))]
    struct Aligned(u8);

    assert_eq!(observed(|| *Cell::<Box<()>>::obtain(()).fill(())).0, 0);
    observed(|| {
        let boxed = Cell::<Box<_>>::obtain(()).fill(Aligned(1));
        let counted = Cell::<Rc<_>>::obtain(()).fill(Aligned(2));
        assert!((&raw const *boxed).is_aligned() && Rc::as_ptr(&counted).is_aligned());
        assert_eq!((boxed.0, counted.0), (1, 2));
    });
}

#[test]
fn a_cell_fits_the_same_header_size_and_alignment() {
    assert!(Cell::<Box<u32>>::fits::<Box<char>>());
    assert!(Cell::<Box<u32>>::fits::<Deep<Box<f32>>>());
    assert!(Cell::<Rc<u32>>::fits::<Rc<i32>>());
    assert!(!Cell::<Box<u32>>::fits::<Box<[u32; 2]>>());
    assert!(!Cell::<Box<u32>>::fits::<Box<[u8; 4]>>());
    assert!(!Cell::<Box<u32>>::fits::<Rc<u32>>());
    assert!(!Cell::<Rc<u32>>::fits::<Arc<u32>>());
}

#[test]
fn an_emptied_cell_is_the_next_one() {
    fn check<P: Whole<Target = Noted>>(new: fn(Noted) -> P) {
        let reused = || {
            let (old, spare) = new(Noted(1)).take_value();
            drop((Cell::<P>::obtain(spare).fill(Noted(0)), old));
        };
        assert_eq!(observed(reused), (1, up_to(2)));
    }

    check(Box::new);
    check(Rc::new);
    check(Arc::new);
    check(|value| Deep::new(Box::new(value)));
}

#[test]
fn the_first_spare_that_fits_is_taken() {
    observed(|| {
        let mut other = Box::new(0_u8).take_value().1;
        let mut first = Box::new(0_u32).take_value().1;
        let mut second = Box::new(0_u32).take_value().1;
        let _cell = Cell::<Box<i32>>::obtain(((&mut other, &mut first), &mut second));
        assert_eq!([other.is_some(), first.is_some(), second.is_some()], [true, false, true]);
    });
}

#[test]
fn a_cell_that_others_point_to_is_no_spare() {
    observed(|| {
        let shared = Rc::new(1);
        assert!(matches!(Rc::clone(&shared).take_value(), (1, None)));
        let weak = Rc::downgrade(&shared);
        assert!(matches!(shared.take_value(), (1, None)));
        assert!(weak.upgrade().is_none());
    });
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
            let $pointer = unsafe { cell.pointer() };
            let node = Unfinished::new($node);
            let path = field(
                Ty::<Tree>::NEW,
                |node| if let $pattern = node { Some(($hole, $others)) } else { None },
                cell.enter(End),
            );
            // SAFETY: the pattern is the node's, each shape has one, and every hole is a `Tree`.
            unsafe { chain.link(shape, node, key(path)) };
        }};
    }

    match shape {
        0 => level!(|hole| Tree::Only(value, hole), Tree::Only(own, hole) => hole, finished(own)),
        1 => {
            level!(|hole| Tree::Counted(value, hole), Tree::Counted(own, hole) => hole, finished(own));
        }
        2 => level!(
            |hole| Tree::Fork(Some(hole), value, None),
            Tree::Fork(Some(hole), own, other) => hole, (finished(own), finished(other))
        ),
        _ => level!(
            |hole| Tree::Fork(None, value, Some(hole)),
            Tree::Fork(other, own, Some(hole)) => hole, (finished(other), finished(own))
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
    build::<Failing, Tr, _>(Ty::NEW, |chain| {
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
        assert_eq!(dropped, up_to(depth));
        extra = allocations - depth as u64;

        let panics = || built::<Tr>(depth, shape, || panic::resume_unwind(Box::new(())));
        let (_, dropped) =
            observed(|| assert!(panic::catch_unwind(AssertUnwindSafe(panics)).is_err()));
        assert_eq!(dropped, up_to(depth));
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
            build::<Failing, ManyShapes<4>, Option<Tree>>(Ty::NEW, |chain| {
                for level in 0..5 {
                    link(&chain, level % 4, Noted(level + usize::from(level == bomb) * BOMB));
                }
                None
            })
        };
        assert_eq!(observed(|| assert!(panic::catch_unwind(fails).is_err())).1, up_to(5));
    }
}

#[test]
fn a_trail_gives_back_each_shape_across_the_edges_of_its_words() {
    fn check<const N: usize>() {
        let shapes = [Shape::of::<u8, End>(), Shape::of::<[u64; 9], End>()];
        let id = |level: usize| (level * 7 + level / 5) % N;
        let mut trail = ManyShapes::<N>::default();
        for depth in DEPTHS {
            trail.push(id(depth), shapes[id(depth) % 2], 0);
            for level in 0..=depth {
                // SAFETY: the level was pushed, and `End` does not look at its node.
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
    build::<Failing, OneShape, _>(Ty::NEW, |chain: Builder<Option<Box<Node>>, _>| {
        for level in 0..depth {
            let cell = Yes.heap_cell(Ty::<Box<Node>>::NEW, ());
            // SAFETY: the pointer goes straight into a node whose path enters its cell.
            let top = Unfinished::new(Some(unsafe { cell.pointer() }));
            // SAFETY: the path ends at the copy.
            let node = Unfinished::new(Node(Noted(level), unsafe { top.placeholder() }));
            let inner = field(Ty::<Node>::NEW, |Node(own, hole)| Some((hole, finished(own))), End);
            let path = field(
                Ty::<Option<Box<Node>>>::NEW,
                |link| Some((link.as_mut()?, ())),
                cell.enter(put(node, inner)),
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
        assert_eq!(abandoned, (depth as u64, up_to(depth)));
    }
}
