//! The example's list library, on random input and at a million elements.

#![allow(clippy::duplicate_mod, reason = "the library is compiled with and without the attribute")]

use crate::support::{assert_no_leak, counting_allocations, on_stack, scaled};

#[path = "../../examples/lists"]
mod plain {
    use oracle::unchanged as tailrec_mod_constr;
    pub mod list;
}

#[path = "../../examples/lists"]
mod marked {
    use modcons::tailrec_mod_constr;
    pub mod list;
}

/// Every function of the library on the same input, each result as a `Vec`.
macro_rules! results {
    ($copy:ident, $first:expr, $second:expr) => {{
        use $copy::list::*;

        fn in_order(tree: Tree<u32>) -> Vec<u32> {
            match tree {
                Tree::Leaf => vec![u32::MAX],
                Tree::Node(left, x, right) => [in_order(*left), vec![x], in_order(*right)].concat(),
            }
        }

        let from = |items: &[u32]| init(0, items.len(), |at| items[at]);
        let (first, second) = (|| from($first), || from($second));
        let lists = [
            map(first(), |x| x * 3),
            map2(&first(), &second(), |x, y| x * 100 + y),
            filter(first(), |x| x % 3 != 0),
            filter_map(first(), |x| x.checked_sub(20)),
            append(first(), second()),
            take_while(&first(), |&x| x < 45),
            merge(first(), second()),
        ];
        let push = |mut items: Vec<u32>, item| {
            items.push(item);
            items
        };
        (
            lists.map(|list| fold(list, Vec::new(), push)),
            in_order(fold(first(), Tree::Leaf, insert)),
        )
    }};
}

#[test]
fn agrees_on_random_input() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..scaled(300, 3) {
        let mut items =
            || (0..random.usize(..scaled(90, 15))).map(|_| random.u32(..50)).collect::<Vec<_>>();
        let (first, second) = (items(), items());
        assert_no_leak(|| {
            assert_eq!(results!(marked, &first, &second), results!(plain, &first, &second))
        });
    }
}

#[test]
fn a_million_elements_on_a_small_stack() {
    use marked::list::*;
    const LENGTH: usize = scaled(1_000_000, 40);

    on_stack(64, || {
        let sum = |list| fold(list, 0, |sum, x: u64| sum + x);
        let numbers = || init(0, LENGTH, |at| at as u64);
        let all = LENGTH as u64 * (LENGTH as u64 - 1) / 2;
        let even = (all - LENGTH as u64 / 2) / 2;

        let source = numbers();
        assert_eq!(sum(map2(&source, &source, |x, y| x + y)), 2 * all);
        let copy = take_while(&source, |_| true);
        let (total, allocations) = counting_allocations(|| {
            let merged = merge(map(source, |x| x * 2), filter(copy, |x| x % 2 == 0));
            sum(filter_map(append(merged, List::Nil), |x| Some(x / 2)))
        });
        assert_eq!((total, allocations), (all + even / 2, 0));

        let leaf = || Box::new(Tree::Leaf);
        let spine =
            (0..LENGTH).rfold(Tree::Leaf, |right, x| Tree::Node(leaf(), x, Box::new(right)));
        let (mut tree, allocations) = counting_allocations(|| insert(spine, LENGTH));
        assert_eq!(allocations, 2);
        for expected in 0..=LENGTH {
            let Tree::Node(_, x, right) = tree else { panic!("the spine ends at {expected}") };
            assert_eq!(x, expected);
            tree = *right;
        }
    });
}
