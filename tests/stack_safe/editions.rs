//! The crate in `strict/` compiles in each edition, and keeps that edition's rules.

use std::cell::RefCell;

#[test]
fn temporaries_of_the_tail_follow_the_users_edition() {
    let tails = [
        stack_safe_2018::guarded_tail,
        stack_safe_2021::guarded_tail,
        stack_safe_2024::guarded_tail,
    ];
    let orders = tails.map(|tail| {
        let log = RefCell::default();
        tail(&log);
        log.into_inner()
    });
    assert_eq!(orders, [[1, 2], [1, 2], [2, 1]]);
}
