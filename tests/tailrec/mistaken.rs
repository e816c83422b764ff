//! Calls that the loop could take for what they are not.

use std::ops::Deref;
use std::panic;

use self::twin::pick;
use crate::prelude::*;

pub mod twin {
    pub fn pick(_: u32) -> &'static str {
        "the module's"
    }
}

#[derive(Debug)]
pub struct Ping;
pub struct Pong;

impl Deref for Ping {
    type Target = Pong;

    fn deref(&self) -> &Pong {
        effect(1);
        &Pong
    }
}

impl Deref for Pong {
    type Target = Ping;

    fn deref(&self) -> &Ping {
        effect(2);
        &Ping
    }
}

#[twice]
mod cases {
    #[tailrec_mod_constr]
    pub fn coerced_and_back(n: u32) -> &'static Ping {
        if n == 0 {
            return &Ping;
        }
        let other: &Pong = coerced_and_back(n - 1);
        other
    }

    #[tailrec_mod_constr]
    pub fn failure_after_the_let(n: u32) -> Result<List, u32> {
        let (older, _younger) = (Tracked::new(n), Tracked::new(n + 100));
        let rest = failure_after_the_let(n.checked_sub(1).ok_or(n)?);
        Ok(Cons(older, Box::new(rest?)))
    }

    #[tailrec_mod_constr]
    pub fn temporary_between_arguments(n: u32, _held: Tracked, _id: u32) -> u32 {
        if n == 0 {
            return 0;
        }
        temporary_between_arguments(n - 1, Tracked::new(n), effect(Tracked::new(n + 100).id()))
    }

    #[tailrec_mod_constr]
    pub mod errors {
        use super::*;

        #[tailrec_mod_constr]
        pub fn wide(n: u32) -> Result<List, u64> {
            Ok(Cons(Tracked::new(n), Box::new(narrow(n)?)))
        }

        #[tailrec_mod_constr]
        fn narrow(n: u32) -> Result<List, u8> {
            if n == 0 { Err(7) } else { narrow(n - 1) }
        }
    }

    pub struct Bytes(pub Vec<u8>);

    #[allow(deprecated, reason = "no call loops")]
    impl Bytes {
        #[tailrec_mod_constr]
        pub fn iter(&self) -> impl Iterator<Item = &u8> {
            self.0.iter()
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn last_two(bytes: &[u8]) -> impl Iterator<Item = &u8> {
        if bytes.len() <= 2 { bytes.iter() } else { last_two(&bytes[1..]) }
    }

    pub struct Link(pub Tracked);

    impl Link {
        #[tailrec_mod_constr]
        pub fn on_a_temporary(&self, n: u32) -> (u32, Option<Box<Self>>) {
            let _local = Tracked::new(n + 100);
            if n == 0 { (self.0.0, None) } else { Self(Tracked::new(n)).on_a_temporary(n - 1) }
        }
    }
}

#[test]
fn what_happens_around_the_call_still_happens() {
    agrees!(cases, |n| coerced_and_back(n));
    agrees!(cases, |n| failure_after_the_let(n));
    agrees!(cases, |n| temporary_between_arguments(n, Tracked::new(50), 0));
    agrees!(cases, |n| errors::wide(n));
    agrees!(cases, |n| Bytes(std::hint::black_box(vec![1; n as usize])).iter().count());
    agrees!(cases, |n| Link(Tracked::new(50)).on_a_temporary(n).0);
}

#[test]
fn a_function_whose_opaque_result_borrows_loops() {
    loops!(cases, |n| last_two(&std::hint::black_box(vec![1; n as usize])).count());
}

/// Its `pick` is printed as the one in the module of this name.
fn twin() -> &'static str {
    #[tailrec_mod_constr]
    fn pick(n: u32) -> &'static str {
        if n == 0 { "the function's" } else { self::pick(n - 1) }
    }

    pick(1)
}

#[test]
fn a_function_that_is_printed_alike_is_called() {
    assert_eq!(twin(), "the module's");
}

#[test]
fn a_bounds_method_that_is_printed_alike_is_called() {
    trait Measure {
        fn size(&self, _depth: u32) -> &'static str {
            "the bound's"
        }
    }
    use Measure as Older;
    impl Older for u8 {}

    {
        trait Measure {
            fn size(&self, depth: u32) -> &'static str;
        }

        impl<T: Older> Measure for T {
            #[tailrec_mod_constr]
            fn size(&self, depth: u32) -> &'static str {
                if depth == 0 { "its own" } else { self.size(depth - 1) }
            }
        }

        assert_eq!(Measure::size(&0_u8, 1), "the bound's");
    }
}

/// Without the attribute this does not compile. With it, a round is an `async` block.
#[test]
fn an_await_that_a_macro_hides_panics() {
    macro_rules! wait {
        () => {
            std::future::pending::<()>().await
        };
    }

    #[tailrec_mod_constr]
    fn outer(n: u32, held: Tracked) -> u32 {
        #[tailrec_mod_constr]
        fn inner(n: u32, held: Tracked) -> u32 {
            outer(n - 1, held)
        }

        if n == 0 {
            wait!();
        }
        inner(n, held)
    }

    let events = logged(|| assert!(panic::catch_unwind(|| outer(2, Tracked(0))).is_err()));
    assert_eq!(events, [Event::Dropped(0)]);
}
