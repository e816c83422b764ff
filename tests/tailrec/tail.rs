//! Calls whose result is the function's.

use crate::prelude::*;

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn every_branch(n: u32, sum: u64) -> u64 {
        let Some(m) = n.checked_sub(1) else { return sum };
        let sum = sum + u64::from(effect(n));
        if n % 7 == 0 {
            return every_branch(m, sum);
        }
        match n % 7 {
            1 => every_branch(m, sum),
            2 if sum > 0 => every_branch(m, sum + 1),
            3 => loop {
                if sum > 0 {
                    break every_branch(m, sum);
                }
            },
            4 => 'found: {
                for step in 0..3 {
                    if step == 2 {
                        break 'found every_branch(m, sum + step);
                    }
                }
                0
            }
            5 => {
                let Some(never) = n.checked_sub(u32::MAX) else { return every_branch(m, sum) };
                never.into()
            }
            _ => {
                if let Some(half) = m.checked_div(2) {
                    every_branch(m, sum + u64::from(half))
                } else {
                    every_branch(m, sum)
                }
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn all_small(list: &List, limit: u32) -> bool {
        match list {
            Nil => true,
            Cons(x, rest) => x.0 == u32::MAX || effect(x.0) < limit && all_small(rest, limit),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn visit(list: &List, seen: &mut u32) {
        if let Cons(x, rest) = list {
            *seen += 1;
            if effect(x.0) % 2 == 0 {
                visit(rest, seen);
                return;
            }
            visit(rest, seen);
        }
    }

    /// # Safety
    ///
    /// `start` is valid for `length` reads.
    #[tailrec_mod_constr(strict)]
    pub unsafe fn raw_sum(start: *const u32, length: u32, sum: u64) -> u64 {
        if length == 0 {
            return sum;
        }
        unsafe { raw_sum(start.add(1), length - 1, sum + u64::from(*start)) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn last_mut<'a>(
        list: &'a mut List,
        last: Option<&'a mut Tracked>,
    ) -> Option<&'a mut Tracked> {
        match list {
            Nil => last,
            Cons(x, rest) => last_mut(rest, Some(x)),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn swaps(n: u32, a: Tracked, b: Tracked) -> (Tracked, Tracked) {
        if n == 0 { (a, b) } else { swaps(n - 1, b, a) }
    }

    #[tailrec_mod_constr]
    pub fn ackermann(m: u32, n: u32) -> u32 {
        match (effect(m), n) {
            (0, _) => n + 1,
            (_, 0) => ackermann(m - 1, 1),
            _ => ackermann(m - 1, ackermann(m, n - 1)),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn words<'a>(text: &'a str, found: &mut Vec<&'a str>) {
        let Some(end) = text.find(' ') else { return };
        found.push(&text[..end]);
        words(text[end..].trim_start(), found);
    }
}

#[test]
fn in_every_kind_of_branch() {
    loops!(cases, |n| every_branch(n * 2, 0));
}

#[test]
fn right_of_a_lazy_operator() {
    loops!(cases, |n| all_small(&list(n), u32::MAX));
    agrees!(cases, |n| all_small(&list(n), 3));
}

#[test]
fn last_statement_of_a_unit_function() {
    loops!(cases, |n| {
        let mut seen = 0;
        visit(&list(n), &mut seen);
        seen
    });
}

#[test]
fn in_an_unsafe_block() {
    loops!(cases, |n| unsafe { raw_sum(Vec::from_iter(0..n).as_ptr(), n, 0) });
}

#[test]
fn borrows_that_go_on_to_the_result() {
    loops!(cases, |n| last_mut(&mut list(n), None).map(|last| last.0));
    loops!(cases, |n| {
        let (text, mut found) = ("ab ".repeat(n as usize), Vec::new());
        words(&text, &mut found);
        found.len()
    });
}

#[test]
fn arguments_are_passed_together() {
    loops!(cases, |n| swaps(n, Tracked::new(1), Tracked::new(2)));
}

#[test]
fn a_call_among_the_arguments_stays_a_call() {
    agrees!(cases, |n| ackermann(2, n % 3));
}
