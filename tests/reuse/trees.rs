//! Textbook structures in the functional style. An insertion allocates its own node and no other.

use crate::prelude::*;

#[twice]
mod cases {
    #[reuse_cells]
    pub mod red_black {
        use super::*;

        #[derive(Debug, Clone, Copy, PartialEq)]
        enum Colour {
            Red,
            Black,
        }

        use Colour::{Black, Red};

        #[derive(Debug)]
        pub struct Node(Colour, Set, Tracked, Set);

        pub type Set = Option<Box<Node>>;

        fn node(colour: Colour, left: Set, key: Tracked, right: Set) -> Set {
            Some(Box::new(Node(colour, left, key, right)))
        }

        fn is_red(set: &Set) -> bool {
            set.as_ref().is_some_and(|node| node.0 == Red)
        }

        fn parts(set: Set) -> (Set, Tracked, Set) {
            let Some(top) = set else { unreachable!() };
            (top.1, top.2, top.3)
        }

        fn balance(left: Set, key: Tracked, right: Set) -> Set {
            let has_red = |set: &Set, side: fn(&Node) -> &Set| {
                is_red(set) && set.as_deref().map(side).is_some_and(is_red)
            };
            let ((a, x, b), y, (c, z, d)) = if has_red(&left, |node| &node.1) {
                let (lower, y, c) = parts(left);
                (parts(lower), y, (c, key, right))
            } else if has_red(&left, |node| &node.3) {
                let (a, x, lower) = parts(left);
                let (b, y, c) = parts(lower);
                ((a, x, b), y, (c, key, right))
            } else if has_red(&right, |node| &node.1) {
                let (lower, z, d) = parts(right);
                let (b, y, c) = parts(lower);
                ((left, key, b), y, (c, z, d))
            } else if has_red(&right, |node| &node.3) {
                let (b, y, lower) = parts(right);
                ((left, key, b), y, parts(lower))
            } else {
                return node(Black, left, key, right);
            };
            node(Red, node(Black, a, x, b), y, node(Black, c, z, d))
        }

        #[tailrec_mod_constr]
        fn descend(set: Set, new: Tracked) -> Set {
            let Some(top) = set else { return node(Red, None, new, None) };
            let Node(colour, left, key, right) = *top;
            match (new.cmp(&key), colour) {
                (std::cmp::Ordering::Equal, _) => node(colour, left, key, right),
                (std::cmp::Ordering::Less, Black) => balance(descend(left, new), key, right),
                (_, Black) => balance(left, key, descend(right, new)),
                (std::cmp::Ordering::Less, _) => {
                    Some(Box::new(Node(Red, descend(left, new), key, right)))
                }
                _ => Some(Box::new(Node(Red, left, key, descend(right, new)))),
            }
        }

        pub fn insert(set: Set, new: Tracked) -> Set {
            let (left, key, right) = parts(descend(set, new));
            node(Black, left, key, right)
        }
    }

    #[reuse_cells]
    pub mod leftist {
        use super::*;

        #[derive(Debug)]
        pub struct Node {
            rank: u32,
            key: Tracked,
            left: Heap,
            right: Heap,
        }

        pub type Heap = Option<Box<Node>>;

        fn node(key: Tracked, a: Heap, b: Heap) -> Heap {
            let rank = |heap: &Heap| heap.as_ref().map_or(0, |top| top.rank);
            let (left, right) = if rank(&a) < rank(&b) { (b, a) } else { (a, b) };
            Some(Box::new(Node { rank: rank(&right) + 1, key, left, right }))
        }

        fn merge(a: Heap, b: Heap) -> Heap {
            match (a, b) {
                (None, only) | (only, None) => only,
                (Some(a), Some(b)) if a.key <= b.key => {
                    node(a.key, a.left, merge(a.right, Some(b)))
                }
                (a, Some(b)) => node(b.key, b.left, merge(a, b.right)),
            }
        }

        pub fn insert(heap: Heap, key: Tracked) -> Heap {
            merge(node(key, None, None), heap)
        }

        pub fn replace_least(heap: Heap, key: Tracked) -> Heap {
            let Node { left, right, .. } = *heap?;
            insert(merge(left, right), key)
        }
    }
}

/// Distinct keys in no order.
fn keys(count: u32) -> impl Iterator<Item = Tracked> {
    (0..count).map(|at| Tracked::new(at.wrapping_mul(0x9E37_79B9) >> 8))
}

const KEYS: u32 = scaled(2000, 20);

#[test]
fn a_red_black_tree() {
    agrees!(cases, |n| keys(2 * n).fold(None, red_black::insert));
    let (_set, allocations) =
        counting_allocations(|| keys(KEYS).fold(None, cases::marked::red_black::insert));
    assert_eq!(allocations, u64::from(KEYS));
}

#[test]
fn a_leftist_heap() {
    use cases::marked::leftist::{insert, replace_least};

    agrees!(cases, |n| keys(n).fold(keys(n).fold(None, leftist::insert), leftist::replace_least));
    let (heap, allocations) = counting_allocations(|| keys(KEYS).fold(None, insert));
    assert_eq!(allocations, u64::from(KEYS));
    assert_eq!(counting_allocations(|| keys(KEYS).fold(heap, replace_least)).1, 0);
}
