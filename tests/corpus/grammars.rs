//! Passes over grammars and regular expressions.

use crate::prelude::*;

#[derive(Clone, Debug)]
pub enum Rule {
    Word(Tracked),
    Maybe(Box<Rule>),
    Times(Box<Rule>, u32),
    Then(Box<Rule>, Box<Rule>),
}

#[derive(Debug)]
pub enum Lowered {
    Word(Tracked),
    Repeat(Box<Lowered>, u32),
    Then(Box<Lowered>, Box<Lowered>),
}

/// To the left there are only sequences.
fn rule(rng: &mut Rng, depth: u32, side: Side) -> Rule {
    (0..depth).fold(Rule::Word(tracked(rng)), |below, _| match (side, rng.u8(..3)) {
        (Right, 0) => Rule::Maybe(Box::new(below)),
        (Right, 1) => Rule::Times(Box::new(below), rng.u32(..9)),
        _ => {
            let (first, second) = side.place(below, Rule::Word(tracked(rng)));
            Rule::Then(Box::new(first), Box::new(second))
        }
    })
}

/// Cloning one is shallow.
#[derive(Clone, Debug)]
pub enum Pattern {
    Byte(u32),
    Group(Rc<Pattern>),
    Row(Rc<[Pattern]>),
}

fn pattern(rng: &mut Rng, depth: u32, has_rows: bool) -> Pattern {
    (0..depth).fold(Pattern::Byte(rng.u32(..256)), |below, _| {
        if has_rows && rng.bool() {
            Pattern::Row([Pattern::Byte(rng.u32(..256)), below].into())
        } else {
            Pattern::Group(Rc::new(below))
        }
    })
}

#[twice]
mod cases {
    /// Shadows its input with a callback's result, and names each boxed call (pest's top-down map).
    #[tailrec_mod_constr]
    pub fn rewrite<F: FnMut(Rule) -> Rule>(rule: Rule, change: &mut F) -> Rule {
        let rule = change(rule);
        match rule {
            Rule::Maybe(inner) => {
                let inner = Box::new(rewrite(*inner, change));
                Rule::Maybe(inner)
            }
            Rule::Times(inner, count) => {
                let inner = Box::new(rewrite(*inner, change));
                Rule::Times(inner, count)
            }
            Rule::Then(first, second) => {
                let new_first = Box::new(rewrite(*first, change));
                let new_second = Box::new(rewrite(*second, change));
                Rule::Then(new_first, new_second)
            }
            word @ Rule::Word(_) => word,
        }
    }

    /// Turns one tree into another by value, with two calls in one constructor (pest's optimiser).
    #[tailrec_mod_constr]
    pub fn lower(rule: Rule) -> Lowered {
        match rule {
            Rule::Word(word) => Lowered::Word(word),
            Rule::Maybe(inner) => Lowered::Repeat(Box::new(lower(*inner)), 1),
            Rule::Times(inner, count) => Lowered::Repeat(Box::new(lower(*inner)), count),
            Rule::Then(first, second) => Lowered::Then(
                Box::new(lower(*first)),
                Box::new(
                    #[tailcall]
                    lower(*second),
                ),
            ),
        }
    }

    /// Unboxes a child into a local, and calls itself on a rotated tree (pest's optimiser).
    #[tailrec_mod_constr(strict)]
    pub fn lean_right(rule: Rule) -> Rule {
        match rule {
            Rule::Then(first, last) => {
                let first = *first;
                match first {
                    Rule::Then(a, b) => lean_right(Rule::Then(a, Box::new(Rule::Then(b, last)))),
                    first => Rule::Then(Box::new(first), last),
                }
            }
            other => other,
        }
    }

    /// Passes on `ref` bindings into a clone that is the scrutinee (pest's validator).
    #[tailrec_mod_constr]
    pub fn first_odd(pattern: &Pattern, seen: &mut Vec<u32>) -> Option<u32> {
        match pattern.clone() {
            Pattern::Byte(byte) => {
                seen.push(byte);
                (effect(byte) % 2 == 1).then_some(byte)
            }
            Pattern::Group(ref inner) => first_odd(inner, seen),
            Pattern::Row(ref row) => first_odd(&row[1], seen).or_else(|| first_odd(&row[0], seen)),
        }
    }

    pub struct Literals {
        pub is_reversed: bool,
    }

    impl Literals {
        /// A tail call, and a way back through an unmarked generic method (regex-syntax).
        ///
        /// The loop does not see that way back, so the guard has to be asked for.
        #[tailrec_mod_constr]
        #[modcons::stack_safe]
        pub fn of(&self, pattern: &Pattern) -> u32 {
            use Pattern::{Byte, Group, Row};
            match *pattern {
                Byte(byte) => effect(byte),
                Group(ref inner) => self.of(inner),
                Row(ref row) if self.is_reversed => self.of_each(row.iter().rev()),
                Row(ref row) => self.of_each(row.iter()),
            }
        }

        fn of_each<'a>(&self, row: impl Iterator<Item = &'a Pattern>) -> u32 {
            row.fold(0, |hash: u32, pattern| hash.rotate_left(5) ^ self.of(pattern))
        }
    }
}

fn bump(rule: Rule) -> Rule {
    match rule {
        Rule::Word(word) => Rule::Word(Tracked::new(word.0 + 1)),
        other => other,
    }
}

#[test]
fn rewriting() {
    seeded!(loops, cases, |rng, n| rewrite(rule(rng, n, Right), &mut bump));
    seeded!(recurses, cases, |rng, n| rewrite(rule(rng, n, Left), &mut bump));
}

#[test]
fn lowering() {
    seeded!(loops, cases, |rng, n| lower(rule(rng, n, Right)));
    seeded!(recurses, cases, |rng, n| lower(rule(rng, n, Left)));
}

#[test]
fn rotating() {
    seeded!(loops, cases, |rng, n| lean_right(rule(rng, n, Left)));
}

#[test]
fn validating() {
    seeded!(recurses, cases, |rng, n| {
        let (pattern, mut seen) = (pattern(rng, n, true), Vec::new());
        (first_odd(&pattern, &mut seen), seen, pattern)
    });
}

#[test]
fn extracting_literals() {
    seeded!(loops, cases, |rng, n| {
        let pattern = pattern(rng, n, false);
        (Literals { is_reversed: false }.of(&pattern), pattern)
    });
    seeded!(recurses, cases, |rng, n| {
        let pattern = pattern(rng, n, true);
        (Literals { is_reversed: rng.bool() }.of(&pattern), pattern)
    });
}
