//! Runs a function of each copy of a `#[twice]` module.

use std::fmt::Debug;

use crate::support::{assert_no_leak, failing_at, logged};

/// Asserts that both give the same value and events, also with a panic in place of each effect.
#[track_caller]
pub fn same<P: Debug, M: Debug>(plain: impl Fn() -> P, marked: impl Fn() -> M) {
    print_the_same(&|| format!("{:?}", plain()), &|| format!("{:?}", marked()));
}

#[track_caller]
fn print_the_same(plain: &dyn Fn() -> String, marked: &dyn Fn() -> String) {
    fn run(position: usize, body: &dyn Fn() -> String) -> (Option<String>, String) {
        let mut text = None;
        let events = logged(|| text = failing_at(position, body));
        (text, format!("{events:?}"))
    }

    for position in 0.. {
        let expected = run(position, plain);
        assert_eq!(run(position, marked), expected, "with a panic at effect {position}");
        assert_no_leak(|| drop(failing_at(position, marked)));
        if expected.0.is_some() {
            break;
        }
    }
}

/// A test for each of these functions of the module `cases`.
macro_rules! compare {
    ($($test:ident),* $(,)?) => {$(
        #[test]
        fn $test() {
            crate::compare::same(cases::plain::$test, cases::marked::$test);
        }
    )*};
}
