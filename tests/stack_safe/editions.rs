//! The crate in `tests/strict` compiles in each edition, and keeps that edition's rules.

use std::cell::RefCell;

#[test]
fn temporaries_of_the_tail_follow_the_users_edition() {
    let tails = [
        strict_2018::stack_safe::guarded_tail,
        strict_2021::stack_safe::guarded_tail,
        strict_2024::stack_safe::guarded_tail,
    ];
    let orders = tails.map(|tail| {
        let log = RefCell::default();
        tail(&log);
        log.into_inner()
    });
    assert_eq!(orders, [[1, 2], [1, 2], [2, 1]]);
}
