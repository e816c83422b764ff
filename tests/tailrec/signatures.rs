//! Parameters, return types and surroundings of every kind.

use std::fmt::Debug;

use crate::prelude::*;

pub struct Point {
    pub x: u32,
    pub label: Tracked,
}

macro_rules! define {
    ($name:ident($n:ident) => $value:expr, $next:expr) => {
        #[tailrec_mod_constr(strict)]
        pub fn $name($n: u32) -> List<u32> {
            let n = 1000;
            if $n == 0 { Nil } else { Cons($value * 2 + n, Box::new($name($next))) }
        }
    };
}

define!(from_macro(n) => n + 1, n - 1);

macro_rules! operands {
    ($sum:expr, $negative:expr, $point:expr, $choice:pat, $object:ty) => {
        #[tailrec_mod_constr]
        pub fn fragments(n: u32, shown: &$object) -> Vec<i32> {
            match n {
                0 => vec![
                    $sum * 2,
                    10 - $sum,
                    -$sum,
                    $sum.pow(2),
                    $negative.abs(),
                    i32::from($sum as u8 == 3),
                ],
                all @ $choice
                    if match $point {
                        Point { x, .. } => x < all,
                    } =>
                {
                    fragments(0, shown)
                }
                _ => fragments(n - 1, shown),
            }
        }

        #[modcons::stack_safe]
        pub fn guarded_fragments() -> i32 {
            $sum * 2
        }
    };
}

operands!(1_i32 + 2, -4_i32, Point { x: 1, label: Tracked(0) }, 2 | 3, dyn Debug + Send);

#[test]
fn fragments_keep_their_precedence() {
    assert_eq!(fragments(5, &()), [6, 7, -3, 9, 4, 1]);
    assert_eq!(guarded_fragments(), 6);
}

macro_rules! with_guard {
    ($name:ident($n:ident, $held:ident) => $body:expr) => {
        #[tailrec_mod_constr]
        pub fn $name($n: u32, $held: Tracked) -> u32 {
            let held = Tracked::new($n + 100);
            if held.0 == 100 { 0 } else { $body }
        }
    };
}

with_guard!(hygienic(n, held) => hygienic(n - 1, held));

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn patterns(
        (n, _): (u32, Tracked),
        _: Tracked,
        Point { x, .. }: Point,
        mut total: u32,
        ref kept: Tracked,
    ) -> u32 {
        total += x + kept.0;
        if n == 0 {
            return total;
        }
        let point = Point { x, label: Tracked::new(3) };
        patterns((n - 1, Tracked::new(1)), Tracked::new(2), point, total % 99, Tracked::new(4))
    }

    #[tailrec_mod_constr(strict)]
    pub fn coerces(
        n: u32,
        text: &str,
        owner: &String,
        show: &dyn Debug,
        bytes: &mut [u8],
        step: fn(u32) -> u32,
    ) -> String {
        bytes[0] = bytes[0].wrapping_add(1);
        if n == 0 {
            format!("{text} {show:?} {bytes:?}")
        } else {
            coerces(step(n), owner, owner, owner, bytes, |n| n - 1)
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn constant<const STEP: u32, T>(n: u32) -> List<usize>
    where
        T: Sized,
    {
        if n < STEP { Nil } else { Cons(size_of::<T>(), Box::new(constant::<STEP, T>(n - STEP))) }
    }

    #[tailrec_mod_constr]
    pub fn opaque(n: u32, total: u64) -> impl Debug {
        if n == 0 { total } else { opaque(n - 1, total + 1) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn forever(n: u32) -> ! {
        if n == 0 {
            std::panic::resume_unwind(Box::new(()));
        }
        forever(n - 1)
    }

    #[tailrec_mod_constr(strict)]
    pub extern "C" fn foreign(n: u32) -> u32 {
        if n == 0 { 7 } else { foreign(n - 1) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn r#loop(r#in: u32, __arguments: u32, target: List<u32>, __node: u32) -> List<u32> {
        #![allow(clippy::just_underscores_and_digits)]
        let (__chain, __next) = (r#in + __arguments, __node);
        let Cons(_, target) = target else { return Nil };
        Cons(__chain + __next, Box::new(r#loop(r#in, __arguments, *target, __node)))
    }

    #[derive(Debug)]
    pub struct Configured {
        #[cfg(any())]
        pub absent: Missing,
        #[cfg(not(any()))]
        pub present: Tracked,
        pub next: Option<Box<Configured>>,
    }

    #[cfg_attr(all(), tailrec_mod_constr(strict))]
    pub fn configured(n: u32, #[cfg(any())] absent: Missing) -> Option<Box<Configured>> {
        #[cfg(any())]
        let _guard = Missing::new();
        match n {
            0 => None,
            #[cfg(any())]
            1 => Missing(Box::new(configured(0))),
            _ => Some(Box::new(Configured {
                #[cfg(any())]
                absent: Missing,
                #[cfg(not(any()))]
                present: Tracked::new(n),
                next: #[cfg_attr(any(), tailcall(false))]
                #[cfg_attr(all(), tailcall)]
                configured(n - 1),
            })),
        }
    }

    /// In edition 2024 the temporary is dropped before the variable, and before the `else`.
    #[tailrec_mod_constr(strict)]
    pub fn edition(n: u32) -> u32 {
        if n > 0 {
            return edition(n - 1);
        }
        let _local = Tracked::new(1);
        if let Some(7) = Some(Tracked::new(2).0) { 7 } else { Tracked::new(3).0 }
    }
}

#[test]
fn parameters_are_patterns_and_drop_in_order() {
    let point = || Point { x: 5, label: Tracked::new(3) };
    keeps!(cases, |n| patterns((n, Tracked::new(1)), Tracked::new(2), point(), 0, Tracked::new(4)));
    agrees!(cases, |_| patterns(
        (0, Tracked::new(1)),
        Tracked::new(2),
        point(),
        0,
        Tracked::new(4)
    ));
}

#[test]
fn arguments_are_coerced() {
    loops!(cases, |n| coerces(n, "text", &"owner".to_owned(), &1, &mut [0], |n| n - 1));
}

#[test]
fn generics_and_return_types() {
    loops!(cases, |n| constant::<1, u16>(n));
    loops!(cases, |n| opaque(n, 0));
    loops!(cases, |n| foreign(n));
    let depth = scaled(1_000_000, 10);
    assert!(on_stack(64, || std::panic::catch_unwind(|| cases::marked::forever(depth))).is_err());
}

#[test]
fn the_users_names_stay_the_users() {
    loops!(cases, |n| r#loop(1, 2, numbers(n), 3));
    assert_eq!(from_macro(2), List::of([1006, 1004].into_iter()));
    let events = logged(|| assert_eq!(hygienic(1, Tracked(5)), 0));
    let drops = events.into_iter().filter(|event| matches!(event, Event::Dropped(_)));
    assert!(drops.eq([100, 5, 101].map(Event::Dropped)));
}

#[test]
fn configured_out_code_is_not_there() {
    loops!(cases, |n| configured(n));
}

#[test]
fn the_edition_keeps_its_drop_order() {
    loops!(cases, |n| edition(n));
}
