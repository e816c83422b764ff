//! Each place where a pattern can stand, and each thing that it can have in it.

use crate::prelude::*;

#[twice]
mod cases {
    #[inline_union]
    #[derive(Clone, Debug, PartialEq)]
    pub enum Expr {
        Num(i32),
        Var(char),
        Flag(bool),
        #[boxed]
        Name(&'static str, Tracked),
        #[boxed]
        Twin(Option<u8>, [u8; 2]),
    }

    #[derive(Debug)]
    pub struct Token {
        line: u8,
        value: Expr,
    }

    pub fn samples() -> Vec<Expr> {
        vec![
            Expr::Num(0),
            Expr::Num(7),
            Expr::Var('x'),
            Expr::Flag(true),
            Expr::Flag(false),
            Expr::Name("a", Tracked::new(1)),
            Expr::Twin(Some(1), [2, 3]),
            Expr::Twin(None, [5, 4]),
        ]
    }

    fn pairs<T>(each: impl Fn(Expr, Expr) -> T) -> Vec<T> {
        let count = samples().len();
        let pick =
            |at| if at == 5 { Expr::Name("b", Tracked(2)) } else { quietly().swap_remove(at) };
        (0..count * count).map(|at| each(pick(at / count), pick(at % count))).collect()
    }

    fn quietly() -> Vec<Expr> {
        let [one, two] = [Expr::Twin(Some(1), [2, 3]), Expr::Twin(None, [5, 4])];
        let [yes, no] = [true, false].map(Expr::Flag);
        vec![Expr::Num(0), Expr::Num(7), Expr::Var('x'), yes, no, Expr::Num(-1), one, two]
    }

    #[as_written(Expr)]
    pub fn alternatives_and_guards() -> Vec<String> {
        use Expr::*;
        pairs(|a, b| match (a, b) {
            (Num(a), Num(b)) if a > b => format!("{}", a - b),
            (Num(0), e) | (e, Num(0)) => format!("{e:?}"),
            (Twin(_, [n, _] | [_, n]), Flag(true)) if n % 2 == 1 => format!("odd {n}"),
            (Name(text, own), Var(_)) | (Var(_), Name(text, own)) if own.id() > 1 => {
                format!("{text}{own:?}")
            }
            (whole @ (Var(_) | Flag(false)), Num(n @ 1..=9)) => format!("{whole:?} {n}"),
            (Flag(a), Flag(mut b)) => {
                b ^= a;
                b.to_string()
            }
            (a, b) => format!("{a:?} {b:?}"),
        })
    }

    #[as_written(Expr)]
    pub fn a_guard_runs_for_each_alternative() -> u32 {
        match (Expr::Num(1), Expr::Num(2)) {
            (Expr::Num(n), _) | (_, Expr::Num(n)) if effect(n as u32) == 2 => n as u32,
            _ => 0,
        }
    }

    #[as_written(Expr)]
    pub fn a_guard_can_leave() -> Option<Vec<i32>> {
        let mut seen = Vec::new();
        for expr in samples() {
            match expr {
                Expr::Num(n) if n > 0 || continue => seen.push(n),
                Expr::Twin(first, _) if first? > 0 => seen.push(1),
                Expr::Name(text, own) if text == "a" && effect(own.id()) == 1 => seen.push(2),
                _ => seen.push(3),
            }
            effect(seen.len() as u32);
        }
        Some(seen)
    }

    #[as_written(Expr)]
    pub fn every_value_is_covered() -> Vec<u8> {
        use Expr::{Flag, Name, Num, Twin as Both, Var};
        let each = |value: Option<&Expr>| match value {
            None => 0,
            Some(Num(..=0)) => 1,
            Some(Num(1..) | Var(_)) => 2,
            Some(Flag(true)) => 3,
            Some(Flag(false) | Name("a", _)) => 4,
            Some(Name(..)) => 5,
            Some(Both(Some(n), _)) => *n,
            Some(Both(None, [.., n])) => *n,
        };
        samples().iter().map(Some).chain([None]).map(each).collect()
    }

    #[as_written(Expr)]
    pub fn inside_other_patterns() -> Vec<String> {
        let (all, mut seen) = (samples(), Vec::new());
        for at in 0..all.len() {
            seen.push(match &all[at..] {
                [Expr::Num(a), Expr::Num(b), ..] => format!("{}", a + b),
                [Expr::Var(name), rest @ .., Expr::Twin(..)] => format!("{name}{}", rest.len()),
                [.., whole @ Expr::Twin(None, [first, _])] => format!("{whole:?}{first}"),
                _ => String::new(),
            });
        }
        for value in all {
            let token: Result<Token, ()> = Ok(Token { line: 1, value });
            match token {
                Ok(Token { value: Expr::Name(_, own), line }) => {
                    seen.push(format!("{own:?}{line}"))
                }
                Ok(Token { value: Expr::Num(n), .. }) => seen.push(format!("{n}{token:?}")),
                Ok(Token { value: whole @ Expr::Twin(Some(n), _), .. }) => {
                    seen.push(format!("{whole:?}{n}"))
                }
                _ => seen.push(format!("{token:?}")),
            }
        }
        seen
    }

    #[as_written(Expr)]
    pub fn conditions_and_lets() -> Vec<String> {
        let (mut all, mut seen) = (samples(), Vec::new());
        while let Some(Expr::Twin(first, rest)) = all.pop() {
            seen.push(format!("{first:?}{rest:?}"));
        }
        for value in samples() {
            if let Expr::Num(n) = value {
                seen.push(n.to_string());
            } else if let Expr::Var(name @ 'a') | Expr::Var(name) = &value {
                seen.push(name.to_string());
            } else {
                let Expr::Name(text, own) = value else {
                    seen.push(format!("{value:?}"));
                    continue;
                };
                seen.push(format!("{text}{}", effect(own.id())));
            }
        }
        let Expr::Name(_, kept) = &Expr::Name("b", Tracked::new(8)) else { unreachable!() };
        let Expr::Name(ref text, _) = Expr::Name("c", Tracked::new(9)) else { unreachable!() };
        seen.push(format!("{text}{}", effect(kept.id())));
        seen
    }

    #[as_written(Expr)]
    pub fn in_macro_arguments() -> Vec<bool> {
        use Expr::*;
        let value = Num(3);
        assert!(matches!(value, Num(1..=3) | Var(_)));
        assert_eq!(if let Num(n) = value { n } else { 0 }, 3, "{}", matches!(value, Flag(_)));
        vec![matches!(&value, Num(n) if *n > 3), matches!(Some(Var('a')), Some(Var('a')),)]
    }

    #[as_written(Expr)]
    pub fn arms_under_cfg() -> u8 {
        match Expr::Num(1) {
            #[cfg(any())]
            Expr::Missing(_) => 0,
            #[cfg(test)]
            Expr::Num(_) | Expr::Var(_) => 1,
            Expr::Flag(_) | Expr::Name(..) | Expr::Twin(..) => 2,
        }
    }

    #[as_written(Expr)]
    pub fn failed_assertion() {
        assert!(matches!(Expr::Num(1), Expr::Var(_)));
    }
}

compare! {
    alternatives_and_guards,
    a_guard_runs_for_each_alternative,
    a_guard_can_leave,
    every_value_is_covered,
    inside_other_patterns,
    conditions_and_lets,
    in_macro_arguments,
    arms_under_cfg,
}

#[test]
#[should_panic = "(Expr::Num(1), Expr::Var(_))"]
fn an_assertion_quotes_what_was_written() {
    cases::marked::failed_assertion();
}

#[modcons::inline_union]
#[derive(Debug, PartialEq)]
enum Sum {
    Num(i32),
    Var(char),
    #[boxed]
    Add(Sum, Sum),
}

/// Plain Rust has no such pattern, so there is no oracle.
#[test]
#[as_written(Sum)]
fn patterns_nest_through_boxed_variants() {
    use Sum::*;

    fn add(a: Sum, b: Sum) -> Sum {
        match (a, b) {
            (Num(a), Num(b)) => Num(a + b),
            (Num(0), e) | (e, Num(0)) => e,
            (Num(a), Add(Num(b), e)) if !matches!(e, Add(..)) => add(Num(a + b), e),
            (a, b) => Add(a, b),
        }
    }

    assert_eq!(add(Num(1), Add(Num(-1), Var('x'))), Var('x'));
    let deep = || Add(Num(2), Add(Var('x'), Var('y')));
    assert_eq!(add(Num(1), deep()), Add(Num(1), deep()));
    let mut sum = deep();
    if let Add(Num(n), Add(_, Var(name))) = &mut sum {
        (*n, *name) = (*n + 1, 'z');
    }
    assert!(matches!(&sum, Add(Num(3), Add(Var('x'), Var(name))) if *name == 'z'));
}
