//! The crate in `tests/strict` compiles in each edition, and keeps that edition's rules.

use std::cell::RefCell;

use crate::support::on_stack;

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
#[cfg_attr(miri, ignore = "too long")]
fn each_edition_loops() {
    macro_rules! check {
        ($($edition:ident)*) => {$({
            use $edition::tailrec::*;

            let list = Countdown(200_000).drain();
            let mut list = nested(reused(list, |n| n + 1).append(in_a_macro(100_000)));
            assert_eq!(list.count(0), 100_000);
            while let List::Cons(_, rest) = list {
                list = *rest;
            }
        })*};
    }

    on_stack(64, || {
        check!(strict_2018 strict_2021 strict_2024);
    });
}
