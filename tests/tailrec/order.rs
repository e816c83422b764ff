//! Effects, reads and drops that looping could move past one another.

use std::ops::Deref;

use crate::data::Backwards::{Snoc, Start};
use crate::prelude::*;

pub struct Scope;

impl Drop for Scope {
    fn drop(&mut self) {
        log(Event::Dropped(77));
    }
}

const SCOPE: Scope = Scope;

/// Following it is an effect.
pub struct Noisy<T>(pub T);

impl<T> Deref for Noisy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        effect(5);
        &self.0
    }
}

pub struct Linked<'a> {
    pub link: Option<&'a Noisy<Linked<'a>>>,
}

pub struct Reader<'a> {
    pub text: &'a str,
}

fn advance(reader: &mut Reader) -> u32 {
    reader.text = &reader.text[1..];
    0
}

pub struct Context<'a> {
    pub depth: &'a mut u32,
}

#[twice]
mod receivers {
    #[derive(Clone, Copy)]
    pub struct Random(pub u32);

    impl Random {
        fn next(&mut self) -> u32 {
            self.0 += 1;
            self.0
        }

        #[tailrec_mod_constr]
        pub fn changed_by_argument(mut self, n: u32, sum: u32) -> u32 {
            match n {
                0 => sum,
                u32::MAX => self.changed_by_argument(0, 0),
                _ => self.changed_by_argument(n - 1, sum + self.next()),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn read_by_argument(mut self, n: u32, sum: u32) -> u32 {
            self.next();
            if n == 0 { sum } else { self.read_by_argument(n - 1, sum + self.0) }
        }

        #[tailrec_mod_constr]
        pub fn replaced_by_argument(&self, n: u32, other: &Self) -> u32 {
            let mut current = self;
            match n {
                0 => current.0,
                u32::MAX => self.replaced_by_argument(0, other),
                _ => current.replaced_by_argument(n - 1, {
                    current = other;
                    current
                }),
            }
        }

        #[tailrec_mod_constr]
        pub fn shadowed_afterwards<'a>(&'a self, n: u32, short: &Self) -> List<&'a u32> {
            if n == 0 {
                return Cons(&self.0, Box::new(Nil));
            }
            let next = self;
            let rest = #[tailcall]
            next.shadowed_afterwards(n - 1, short);
            let next = short;
            let _ = next;
            Cons(&0, Box::new(rest))
        }
    }
}

#[test]
fn a_receiver_is_evaluated_before_the_arguments() {
    recurses!(receivers, |n| Random(0).changed_by_argument(n, 0));
    recurses!(receivers, |n| Random(1).replaced_by_argument(n, &Random(2)));
    loops!(receivers, |n| Random(0).read_by_argument(n, 0));
}

#[test]
fn a_receiver_is_not_shadowed_by_what_follows_the_call() {
    loops!(receivers, |n| format!("{:?}", Random(1).shadowed_afterwards(n, &Random(2))));
}

#[twice]
mod drops {
    #[tailrec_mod_constr]
    pub fn kept(n: u32, way: u32) {
        if n == 0 {
            return;
        }
        match way {
            0 => {
                let guard = Tracked::new(n);
                _ = guard;
                kept(n - 1, way);
            }
            1 => {
                let guard = Tracked::new(n);
                (_, _) = (0, guard.0);
                kept(n - 1, way);
            }
            2 => {
                let pair = (Tracked::new(n), n);
                let less;
                (_, less) = pair;
                kept(less - 1, way);
            }
            3 => {
                let _scope = &Scope;
                kept(effect(n) - 1, way);
            }
            _ => {
                let _scope = &SCOPE;
                kept(effect(n) - 1, way);
            }
        }
    }

    /// Only the first few variables get a question each.
    #[tailrec_mod_constr]
    pub fn last_of_many<T>(n: u32, make: fn(u32) -> T) -> u32 {
        let [a, b, c, d, e, f, g, h, i, j] = [n; 10].map(|n| n / 2);
        let _last = make(a + b + c + d + e + f + g + h + i + j);
        if n == 0 { 0 } else { last_of_many(n - 1, make) }
    }

    #[tailrec_mod_constr]
    pub fn ignored_target(n: u32, owned: Box<Tracked>) -> List<u32> {
        _ = *owned;
        effect(n);
        if n == 0 { Nil } else { Cons(n, Box::new(ignored_target(n - 1, owned))) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn beside_a_base(link: Link) -> Link {
        let node = *link?;
        effect(node.value.0);
        Some(Box::new(Node { next: beside_a_base(node.next), ..node }))
    }

    #[tailrec_mod_constr]
    pub fn moved_into_a_closure(link: Link) -> Link {
        let first = Tracked::new(100);
        let _second = Tracked::new(200);
        link.map(move |node| {
            let _ = &first;
            Box::new(Node { value: node.value, next: moved_into_a_closure(node.next) })
        })
    }
}

#[test]
fn a_value_that_only_seems_to_be_gone_is_live() {
    for way in 0..2 {
        keeps!(drops, |n| kept(n, way));
    }
    for way in 2..5 {
        recurses!(drops, |n| kept(n, way));
    }
}

#[test]
fn a_destructor_among_many_variables() {
    loops!(drops, |n| last_of_many(n, effect));
    keeps!(drops, |n| last_of_many(n, Tracked::new));
}

#[test]
fn assigning_to_a_wildcard_moves_nothing() {
    loops!(drops, |n| ignored_target(n, Box::new(Tracked::new(9))));
}

#[test]
fn a_hole_beside_a_base_is_abandoned_at_each_depth() {
    loops!(drops, |n| beside_a_base(nodes(0..n)));
}

#[test]
fn what_moves_into_a_closure_is_dropped_at_its_end() {
    keeps!(drops, |n| moved_into_a_closure(nodes(0..n)));
}

#[twice]
mod reads {
    #[tailrec_mod_constr]
    pub fn changed_by_the_next_argument(seen: &str, _: u32, reader: &mut Reader) -> Backwards<u32> {
        effect(seen.len() as u32);
        if reader.text.is_empty() {
            return Start;
        }
        let rest = #[tailcall]
        changed_by_the_next_argument(&*reader.text, advance(reader), reader);
        Snoc(Box::new(rest), 7)
    }

    #[tailrec_mod_constr]
    pub fn coerced(n: u32, noisy: &Noisy<u32>) -> Backwards<&u32> {
        if effect(n) == 0 { Start } else { Snoc::<&u32>(Box::new(coerced(n - 1, noisy)), noisy) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn not_coerced(n: u32, plain: &u32) -> Backwards<&u32> {
        if effect(n) == 0 { Start } else { Snoc(Box::new(not_coerced(n - 1, plain)), plain) }
    }

    pub static mut N: u32 = 0;

    /// # Safety
    ///
    /// No other thread uses `N`.
    #[allow(deprecated, reason = "no call loops")]
    #[tailrec_mod_constr]
    pub unsafe fn mutable_static(n: u32) -> Backwards<u32> {
        unsafe {
            N = n;
            if n == 0 { Start } else { Snoc(Box::new(mutable_static(n - 1)), N) }
        }
    }

    #[tailrec_mod_constr]
    pub fn behind_a_unique_field(context: Context) -> Backwards<u32> {
        if *context.depth == 0 {
            return Start;
        }
        *context.depth -= 1;
        Snoc(Box::new(behind_a_unique_field(Context { depth: context.depth })), *context.depth)
    }

    #[tailrec_mod_constr]
    pub fn option_behind_deref(noisy: &Noisy<Linked>) -> Link {
        noisy.link.map(|next| Box::new(Node { value: Tracked(0), next: option_behind_deref(next) }))
    }

    #[tailrec_mod_constr]
    pub fn compares_addresses(link: Link, wanted: *const Tracked) -> List<bool> {
        match link {
            None => Nil,
            Some(node) => Cons(
                std::ptr::eq(&node.value, wanted),
                Box::new(compares_addresses(node.next, wanted)),
            ),
        }
    }
}

#[test]
fn arguments_are_evaluated_in_order() {
    loops!(reads, |n| {
        changed_by_the_next_argument("", 0, &mut Reader { text: &"a".repeat(n as usize) })
    });
}

#[test]
fn a_coercion_after_the_call_is_an_effect() {
    recurses!(reads, |n| format!("{:?}", coerced(n, &Noisy(1))));
    loops!(reads, |n| not_coerced(n, &1));
}

#[test]
fn a_place_that_the_call_reaches_unseen() {
    // SAFETY: only this test uses `N`, on one thread at a time.
    recurses!(reads, |n| unsafe { mutable_static(n) });
    recurses!(reads, |n| behind_a_unique_field(Context { depth: &mut { n } }));
}

#[test]
fn the_option_of_a_closure_is_reached_once() {
    let last = Noisy(Linked { link: None });
    let middle = Noisy(Linked { link: Some(&last) });
    agrees!(reads, |_| option_behind_deref(&Noisy(Linked { link: Some(&middle) })));
}

#[test]
fn an_input_stays_at_its_address() {
    keeps!(reads, |n| {
        let link = nodes(0..n + 1);
        let wanted = &raw const link.as_ref().unwrap().value;
        compares_addresses(link, wanted)
    });
}

#[twice]
mod matched_in_a_closure {
    #[tailrec_mod_constr]
    pub fn copy(link: Link, extra: Box<List>) -> Link {
        let _scope = Tracked::new(100);
        link.map(|node| match *extra {
            Nil => node,
            Cons(_, rest) => Box::new(Node { value: node.value, next: copy(node.next, rest) }),
        })
    }
}

#[test]
fn what_a_pattern_leaves_of_a_capture_is_dropped_with_the_closure() {
    agrees!(matched_in_a_closure, |n| copy(nodes(0..n), Box::new(list(3))));
}
