//! Calls under `?`.

use crate::compare::{Growth, SEES_GROWTH, SMALL, growth};
use crate::prelude::*;

#[derive(Debug)]
pub struct Failure(pub Tracked);

impl From<u32> for Failure {
    fn from(code: u32) -> Self {
        Self(Tracked::new(code + 900))
    }
}

fn checked(n: u32, bad: u32) -> Result<Tracked, u32> {
    if n == bad { Err(n) } else { Ok(Tracked::new(n)) }
}

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn results(n: u32, bad: u32) -> Result<List, Failure> {
        match n % 4 {
            _ if n == 0 => Ok(Nil),
            0 => Ok(Cons(checked(n, bad)?, Box::new(results(n - 1, bad)?))),
            1 => results(n - 1, bad),
            2 => Ok(results(n - 1, bad)?),
            _ => {
                Ok(Cons(checked(n, bad)?, Box::new(if n > 3 { results(n - 1, bad)? } else { Nil })))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn options(list: List, bad: u32) -> Option<List> {
        let Cons(x, rest) = list else { return Some(Nil) };
        if effect(x.0) == bad {
            return None;
        }
        Some(Cons(x, Box::new(options(*rest, bad)?)))
    }

    #[tailrec_mod_constr(strict)]
    pub fn around(n: u32, bad: u32) -> Result<Rc<Shared>, u32> {
        Ok(Rc::new(if n == 0 {
            Shared::End
        } else {
            Shared::More(checked(n, bad)?, around(n - 1, bad)?)
        }))
    }

    #[tailrec_mod_constr(strict)]
    pub fn named(n: u32, bad: u32) -> Result<List, u32> {
        let out = match n {
            0 => Nil,
            _ if n % 2 == 0 => {
                let value = checked(n, bad)?;
                let rest = named(n - 1, bad)?;
                Cons(value, Box::new(rest))
            }
            _ => {
                let value = checked(n, bad)?;
                let rest = named(n - 1, bad);
                Cons(value, Box::new(rest?))
            }
        };
        Ok(out)
    }

    /// A `None` from below ends the list at the nearest call without `?`.
    #[tailrec_mod_constr]
    pub fn mixed(n: u32) -> Link {
        match n % 3 {
            _ if n == 0 => None,
            0 => Some(Box::new(Node { value: Tracked::new(n), next: mixed(n - 1) })),
            _ => Some(Box::new(Node { value: Tracked::new(n), next: Some(mixed(n - 1)?) })),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn with_anyhow(n: u32, bad: u32) -> anyhow::Result<List> {
        anyhow::ensure!(n != bad, "bad number");
        if n == 0 {
            return Ok(Nil);
        }
        Ok(Cons(Tracked::new(n), Box::new(with_anyhow(n - 1, bad)?)))
    }
}

#[test]
fn without_a_failure() {
    loops!(cases, |n| results(n, u32::MAX));
    loops!(cases, |n| options(list(n), u32::MAX));
    loops!(cases, |n| around(n, u32::MAX));
    loops!(cases, |n| named(n, u32::MAX));
    loops!(cases, |n| with_anyhow(n, u32::MAX).map_err(drop));
}

#[test]
fn with_a_failure_at_each_depth() {
    agrees!(cases, |bad| results(8, bad + 2));
    agrees!(cases, |bad| options(list(6), bad));
    agrees!(cases, |bad| around(6, bad));
    agrees!(cases, |bad| named(6, bad));
}

#[test]
fn with_a_failure_at_the_bottom() {
    loops!(cases, |n| results(n + 3, 3));
    assert_eq!(
        on_stack(64, || cases::marked::with_anyhow(scaled(1_000_000, 10), 0)
            .unwrap_err()
            .to_string()),
        "bad number"
    );
}

#[test]
#[cfg_attr(miri, ignore = "needs the stack limit")]
fn a_call_without_the_question_mark_stays_a_call() {
    for n in SMALL {
        assert_no_leak(|| {
            assert_eq!(
                format!("{:?}", cases::marked::mixed(n)),
                format!("{:?}", cases::plain::mixed(n))
            )
        });
    }
    assert!(growth(cases::plain::mixed, cases::marked::mixed) == Growth::Stack || !SEES_GROWTH);
}
