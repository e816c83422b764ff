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

#[test]
fn so_do_those_of_an_async_fn() {
    macro_rules! orders {
        ($($edition:ident)*) => {[$({
            let (guarded, plain) = (RefCell::default(), RefCell::default());
            let made = |log| $edition::lazy::Logged(3, log);
            crate::lazy::finish($edition::lazy::guarded_tail(&guarded, made(&guarded)));
            crate::lazy::finish($edition::lazy::plain_tail(&plain, made(&plain)));
            assert_eq!(guarded, plain);
            guarded.into_inner()
        }),*]};
    }
    assert_eq!(orders!(strict_2018 strict_2021 strict_2024), [[1, 2, 3], [1, 2, 3], [2, 1, 3]]);
}
