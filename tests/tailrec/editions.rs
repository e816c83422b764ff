//! The crate in `tests/strict` compiles in each edition, and keeps that edition's rules.

use std::cell::RefCell;

use crate::support::{on_stack, scaled};

#[test]
fn temporaries_of_the_tail_follow_the_users_edition() {
    let tails = [
        strict_2018::tailrec::looping_tail,
        strict_2021::tailrec::looping_tail,
        strict_2024::tailrec::looping_tail,
    ];
    let orders = tails.map(|tail| {
        let log = RefCell::default();
        tail(3, &log);
        log.into_inner()
    });
    assert_eq!(orders, [[1, 2], [1, 2], [2, 1]]);
}

#[test]
fn each_edition_loops() {
    const HALF: u32 = scaled(100_000, 10);

    macro_rules! check {
        ($($edition:ident)*) => {$({
            use $edition::tailrec::*;

            let list = Countdown(2 * HALF).drain();
            let mut list = nested(reused(list, |n| n + 1).append(in_a_macro(HALF)));
            assert_eq!(list.count(0), HALF);
            while let List::Cons(_, rest) = list {
                list = *rest;
            }
        })*};
    }

    on_stack(64, || {
        check!(strict_2018 strict_2021 strict_2024);
    });
}
