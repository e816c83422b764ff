//! A million elements on a 64 KiB stack, for the functions that other modules compare on less.

use std::iter::successors;

use bumpalo::Bump;

use crate::arenas::cases::marked::Environment;
use crate::groups::cases::marked::{Gap, Item, Parser, flatten};
use crate::named::named::marked::{add_digits, persistent_insert};
use crate::named::update::marked::{filter, merge, swap_pairs};
use crate::named::{Search, search_zigzag};
use crate::prelude::*;

const LENGTH: u32 = scaled(1_000_000, 40);

/// The limit shows that the stack does not grow under a guard either.
fn in_constant_stack(body: impl FnOnce() + Send) {
    on_stack(64, || modcons::with_stack_limit(512 << 10, body));
}

/// Takes the list apart, since dropping it would recurse.
fn values(mut link: Link) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let node = *link.take()?;
        link = node.next;
        Some(node.value.0)
    })
}

#[test]
fn field_update() {
    in_constant_stack(|| {
        let (even, odd) = (nodes((0..LENGTH).step_by(2)), nodes((1..LENGTH).step_by(2)));
        let (swapped, allocations) = counting_allocations(|| swap_pairs(merge(even, odd)));
        assert_eq!(allocations, 0);
        // It keeps a pointer to every third node, in a buffer that doubles.
        let (filtered, allocations) =
            counting_allocations(|| modcons::with_stack_limit(3 << 20, || filter(swapped)));
        assert!(allocations < 20, "{allocations}");
        assert!(values(filtered).eq((0..LENGTH).map(|n| n ^ 1).filter(|n| n % 3 != 0)));
    });
}

#[test]
fn adding_digits() {
    in_constant_stack(|| {
        let sum = add_digits(nodes((0..LENGTH).map(|_| 9)), nodes(1..2), 0);
        assert!(values(sum).eq((0..LENGTH).map(|_| 0).chain([1])));
    });
}

#[test]
fn a_persistent_insert_down_a_zigzag() {
    fn path(tree: &Search) -> impl Iterator<Item = &Search> {
        successors(Some(tree), |tree| match tree {
            Search::Leaf => None,
            Search::Fork(left, key, _) if LENGTH < *key => Some(left),
            Search::Fork(_, _, right) => Some(right),
        })
    }

    in_constant_stack(|| {
        let old = search_zigzag(LENGTH);
        let new = persistent_insert(&old, LENGTH);
        assert_eq!(path(&new).count(), LENGTH as usize + 2);
        assert_eq!(path(&old).count(), LENGTH as usize + 1);
        for mut tree in [new, old] {
            while let Search::Fork(left, key, right) = &*tree {
                tree = Rc::clone(if LENGTH < *key { left } else { right });
            }
        }
    });
}

#[test]
fn a_parser_of_two_methods() {
    in_constant_stack(|| {
        let text = "a,".repeat(LENGTH as usize / 2);
        let mut item = Parser { text: &text, position: 0 }.item().unwrap();
        let mut words = 0;
        while let Item::Word("a", gap) = item {
            let Gap::Comma(_, next) = *gap else { panic!("no comma after word {words}") };
            (item, words) = (*next, words + 1);
        }
        assert_eq!(words, LENGTH / 2);

        // An error of anyhow's may take a backtrace, which needs more stack than this.
        let text = text + "a";
        let fails =
            || failing_at(LENGTH as usize / 2 - 1, || Parser { text: &text, position: 0 }.item());
        assert_no_leak(|| assert!(fails().is_none()));
    });
}

#[test]
fn concat_map_as_a_pair() {
    in_constant_stack(|| {
        let mut list = flatten::concat_map(numbers(LENGTH / 2), |n| List::of(2 * n..2 * n + 2));
        for expected in 0..LENGTH {
            let Cons(n, rest) = list else { panic!("it ends at {expected}") };
            assert_eq!(n, expected);
            list = *rest;
        }
        assert_eq!(list, Nil);
    });
}

#[test]
fn an_environment_in_an_arena() {
    in_constant_stack(|| {
        let arena = Bump::new();
        let innermost = Environment { arena: &arena, made: 0 }.bind(LENGTH);
        let bindings = successors(innermost.as_deref(), |binding| binding.outer.as_deref());
        assert_eq!(bindings.count(), LENGTH as usize);
    });
}

pub struct Large {
    pub data: [u8; 4 << 20],
    pub next: Option<Box<Large>>,
}

#[tailrec_mod_constr]
fn first_bytes(link: Option<Box<Large>>) -> List<u8> {
    match link {
        None => Nil,
        Some(mut node) => Cons(node.data[0], Box::new(first_bytes(node.next.take()))),
    }
}

#[test]
fn a_node_that_is_larger_than_the_stack() {
    let large = on_stack(64 << 10, || Box::new(Large { data: [1; 4 << 20], next: None }));
    assert_eq!(on_stack(64, || first_bytes(Some(large))), Cons(1, Box::new(Nil)));
}
