//! Mutual recursion.

use anyhow::{bail, ensure};

use crate::prelude::*;

#[derive(Debug)]
pub enum Statement {
    Stop(Tracked),
    Evaluate(Tracked, Box<Expression>),
}

#[derive(Debug)]
pub enum Expression {
    Number([u32; 9]),
    Block(Rc<Statement>, Tracked),
    Inline(Box<(u32, Statement)>),
}

macro_rules! give {
    ($value:expr) => {
        return $value
    };
}

#[twice]
pub mod cases {
    #[tailrec_mod_constr(strict)]
    pub mod parity {
        use super::*;

        #[tailrec_mod_constr]
        pub fn is_even(n: u32) -> bool {
            effect(n) == 0 || is_odd(u64::from(n) - 1, "odd")
        }

        #[tailrec_mod_constr]
        pub fn is_odd(n: u64, name: &str) -> bool {
            if n == 0 {
                give!(name.is_empty())
            }
            self::is_even(n as u32 - 1)
        }
    }

    #[tailrec_mod_constr]
    pub mod syntax {
        use super::*;

        #[tailrec_mod_constr(strict)]
        pub fn statement(n: u32, inline: bool) -> Statement {
            if n == 0 {
                give!(Statement::Stop(Tracked::new(0)));
            }
            Statement::Evaluate(Tracked::new(n), Box::new(expression(&[0, 1], n, inline)))
        }

        #[tailrec_mod_constr]
        pub fn expression(steps: &[u32], n: u32, inline: bool) -> Expression {
            match steps {
                [] => Expression::Number([n; 9]),
                [0, rest @ ..] => expression(rest, n, inline),
                [step, ..] if inline => {
                    Expression::Inline(Box::new((effect(n), statement(n - step, inline))))
                }
                [step, ..] => {
                    let own = Tracked::new(n + 100);
                    Expression::Block(Rc::new(statement(n - step, inline)), own)
                }
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub mod flatten {
        use super::*;

        #[tailrec_mod_constr]
        pub fn concat_map<A, B>(list: List<A>, f: impl Fn(A) -> List<B>) -> List<B> {
            match list {
                Nil => Nil,
                Cons(x, rest) => prepend(f(x), f, *rest),
            }
        }

        #[tailrec_mod_constr]
        fn prepend<A, B>(front: List<B>, f: impl Fn(A) -> List<B>, rest: List<A>) -> List<B> {
            match front {
                Nil => concat_map(rest, f),
                Cons(y, ys) => Cons(y, Box::new(prepend(*ys, f, rest))),
            }
        }
    }

    #[derive(Debug)]
    pub enum Item<'s> {
        End,
        Word(&'s str, Box<Gap<'s>>),
    }

    #[derive(Debug)]
    pub enum Gap<'s> {
        End,
        Comma(Tracked, Box<Item<'s>>),
    }

    pub struct Parser<'s> {
        pub text: &'s str,
        pub position: usize,
    }

    #[tailrec_mod_constr(strict)]
    impl<'s> Parser<'s> {
        fn take(&mut self) -> Option<&'s str> {
            let token = self.text.get(self.position..=self.position)?;
            self.position += 1;
            Some(token)
        }

        #[tailrec_mod_constr]
        pub fn item(&mut self) -> anyhow::Result<Item<'s>> {
            let Some(word) = self.take() else { return Ok(Item::End) };
            if word == " " {
                return self.item();
            }
            ensure!(word != ",", "two commas");
            Ok(Item::Word(word, Box::new(self.gap(1)?)))
        }

        #[tailrec_mod_constr]
        fn gap(&mut self, weight: u32) -> anyhow::Result<Gap<'s>> {
            match self.take() {
                None => Ok(Gap::End),
                Some(",") => Ok(Gap::Comma(Tracked::new(weight), Box::new(Self::item(self)?))),
                Some(other) => bail!("unexpected {other}"),
            }
        }
    }

    pub trait Machine {
        type Output;

        fn ping(&mut self, n: u32) -> Self::Output;
        fn pong(&self, n: u32) -> Self::Output;
    }

    pub struct Player<T>(pub T);

    #[tailrec_mod_constr]
    impl<T: Clone> Machine for Player<T> {
        type Output = List<T>;

        #[tailrec_mod_constr]
        fn ping(&mut self, n: u32) -> Self::Output {
            if n == 0 { Nil } else { self.pong(n) }
        }

        #[tailrec_mod_constr]
        fn pong(&self, n: u32) -> Self::Output {
            if n == 0 { Nil } else { Cons(self.0.clone(), Box::new(self.pong(n - 1))) }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn evens(list: List) -> List {
        const NOTHING: List = Nil;

        #[tailrec_mod_constr]
        fn odds(list: List) -> List {
            match list {
                Nil => NOTHING,
                Cons(_, rest) => evens(*rest),
            }
        }

        match list {
            Nil => NOTHING,
            Cons(x, rest) => Cons(x, Box::new(odds(*rest))),
        }
    }

    pub struct Counter(pub u32);

    impl Counter {
        #[tailrec_mod_constr]
        pub fn count(&self, rounds: u32) -> u32 {
            #[tailrec_mod_constr(strict)]
            fn up(n: u32, total: u32) -> u32 {
                if n == 0 { total } else { down(n - 1, total + 2) }
            }

            #[tailrec_mod_constr(strict)]
            fn down(n: u32, total: u32) -> u32 {
                if n == 0 { total } else { up(n - 1, total - 1) }
            }

            if rounds == 0 { up(self.0, 0) } else { self.count(rounds - 1) }
        }
    }

    #[tailrec_mod_constr]
    pub mod partly {
        use super::*;

        #[tailrec_mod_constr]
        pub fn marked(n: u32) -> u32 {
            match n {
                0 => 0,
                u32::MAX => marked(0),
                _ =>
                {
                    #[tailcall(false)]
                    unmarked(effect(n))
                }
            }
        }

        fn unmarked(n: u32) -> u32 {
            marked(n - 1)
        }
    }
}

#[test]
fn tail_calls_with_other_parameters() {
    loops!(cases, |n| parity::is_even(n));
    loops!(cases, |n| parity::is_odd(n.into(), ""));
}

#[test]
fn other_return_types() {
    loops!(cases, |n| syntax::statement(n, false));
    loops!(cases, |n| syntax::expression(&[0, 0, 1], n + 1, false));
    agrees!(cases, |n| syntax::expression(&[0], n, false));
}

#[test]
fn a_hole_of_another_type_inside_a_node_stays_a_call() {
    recurses!(cases, |n| syntax::statement(n, true));
}

#[test]
fn generic_functions() {
    loops!(cases, |n| flatten::concat_map(list(n), |x| list(x.0 % 3)));
}

#[test]
fn methods_that_fail() {
    let text = |n: u32, end: &str| " a,".repeat(n as usize) + end;
    let show = |result: anyhow::Result<String>| result.map_err(|error| error.to_string());
    loops!(cases, |n| show(
        Parser { text: &text(n, "a"), position: 0 }.item().map(|item| format!("{item:?}"))
    ));
    for end in [",", "ab"] {
        loops!(cases, |n| show(
            Parser { text: &text(n, end), position: 0 }.item().map(|_| String::new())
        ));
    }
}

#[test]
fn a_trait_impl() {
    loops!(cases, |n| Player(Tracked::new(1)).ping(n));
}

#[test]
fn nested_functions() {
    keeps!(cases, |n| evens(list(n)));
    loops!(cases, |n| Counter(n).count(n));
}

#[test]
fn an_unmarked_function_is_called_under_the_guard() {
    recurses!(cases, |n| partly::marked(n));
}
