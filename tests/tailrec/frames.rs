//! A call that stays a call takes little more stack than it does under `#[stack_safe]`.
//!
//! Each case recurses down the left of a tree, in a function that has a loop for other calls.

use std::cell::Cell;
use std::hint::black_box;

use self::Expr::{Add, If, Neg, Num};
use self::Tree::{Leaf, Node};

thread_local!(static LOWEST: Cell<usize> = const { Cell::new(0) });

/// Notes how deep the stack is.
#[inline(never)]
fn bottom<T>(value: T) -> T {
    let local = 0_u8;
    LOWEST.set(LOWEST.get().min((&raw const *black_box(&local)).addr()));
    value
}

fn bytes_per_level(run: fn(u32)) -> usize {
    let lowest = |levels| {
        LOWEST.set(usize::MAX);
        black_box(run)(levels);
        LOWEST.get()
    };
    // A thread's first check takes another way in.
    lowest(1);
    (lowest(10) - lowest(20)) / 10
}

pub enum Tree<T> {
    Leaf,
    Node(Box<Tree<T>>, T, Box<Tree<T>>),
}

fn tree<T>(levels: u32, value: fn(u32) -> T) -> Tree<T> {
    black_box((0..levels).fold(Leaf, |left, n| Node(left.into(), value(n), Leaf.into())))
}

pub enum Expr {
    Num(i64),
    Neg(Box<Expr>),
    Add(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
}

fn expr(levels: u32) -> Expr {
    black_box((0..levels).fold(Num(1), |left, _| Add(left.into(), Num(2).into())))
}

/// Its `Box` is not std's, which only rustc can tell.
mod own {
    pub struct Box<T>(pub std::boxed::Box<T>);

    impl<T> Box<T> {
        pub fn new(value: T) -> Self {
            Self(value.into())
        }
    }

    pub enum Path {
        End,
        Step(u32, Box<Path>),
    }
}

/// A name, and what recurses so many levels.
type Case = (&'static str, fn(u32));

macro_rules! cases {
    ($($module:ident: #[$attribute:meta];)*) => {$(
        pub mod $module {
            use super::*;

            #[$attribute]
            fn sum(tree: &Tree<u32>, total: u32) -> u32 {
                match tree {
                    Leaf => bottom(total),
                    Node(left, value, right) => sum(right, sum(left, total) + value),
                }
            }

            #[$attribute]
            fn map_ref(tree: &Tree<u32>) -> Tree<u32> {
                match tree {
                    Leaf => bottom(Leaf),
                    Node(left, value, right) => {
                        let left = Box::new(map_ref(left));
                        Node(left, value + 1, Box::new(map_ref(right)))
                    }
                }
            }

            #[$attribute]
            fn map<A, B>(tree: Tree<A>, f: &impl Fn(A) -> B) -> Tree<B> {
                match tree {
                    Leaf => bottom(Leaf),
                    Node(left, value, right) => {
                        let left = Box::new(map(*left, f));
                        Node(left, f(value), Box::new(map(*right, f)))
                    }
                }
            }

            /// Its loop keeps each value.
            #[$attribute]
            fn weigh<A>(tree: Tree<A>, f: &impl Fn(&A) -> u32) -> Tree<u32> {
                match tree {
                    Leaf => bottom(Leaf),
                    Node(left, value, right) => {
                        let left = Box::new(weigh(*left, f));
                        Node(left, f(&value), Box::new(weigh(*right, f)))
                    }
                }
            }

            #[$attribute]
            fn eval(expr: &Expr) -> Result<i64, String> {
                match expr {
                    Num(n) => bottom(Ok(*n)),
                    Neg(a) => Ok(-eval(a)?),
                    Add(a, b) => eval(a)?.checked_add(eval(b)?).ok_or_else(|| "overflow".into()),
                    If(test, a, b) => if eval(test)? != 0 { eval(a) } else { eval(b) },
                }
            }

            pub struct Machine(u32);

            impl Machine {
                #[$attribute]
                fn eval(&mut self, expr: &Expr) -> Option<i64> {
                    self.0 += 1;
                    match expr {
                        Num(n) => bottom(Some(*n)),
                        Neg(a) => self.eval(a)?.checked_neg(),
                        Add(a, b) => self.eval(a)?.checked_add(self.eval(b)?),
                        If(test, a, b) => if self.eval(test)? != 0 { self.eval(a) } else { self.eval(b) },
                    }
                }
            }

            #[$attribute]
            fn rewrite(expr: Expr) -> Expr {
                match expr {
                    Num(n) => bottom(Num(n)),
                    Neg(a) => Neg(Box::new(rewrite(*a))),
                    Add(a, b) => {
                        let a = Box::new(rewrite(*a));
                        Add(a, Box::new(rewrite(*b)))
                    }
                    If(test, a, b) => {
                        let (test, a) = (Box::new(rewrite(*test)), Box::new(rewrite(*a)));
                        If(test, a, Box::new(rewrite(*b)))
                    }
                }
            }

            #[$attribute]
            fn checked(expr: &Expr) -> Result<Expr, String> {
                match expr {
                    Num(0) => Err("zero".into()),
                    Num(n) => bottom(Ok(Num(*n))),
                    Neg(a) => Ok(Neg(Box::new(checked(a)?))),
                    Add(a, b) => {
                        let a = Box::new(checked(a)?);
                        Ok(Add(a, Box::new(checked(b)?)))
                    }
                    If(_, a, _) => checked(a),
                }
            }

            /// A verdict turns its only site off.
            #[$attribute]
            fn path(tree: &Tree<u32>) -> own::Path {
                use own::{Box, Path};
                match tree {
                    Leaf => bottom(Path::End),
                    Node(left, value, _) => Path::Step(*value, Box::new(path(left))),
                }
            }

            #[$attribute]
            fn into_path(tree: Tree<u32>) -> own::Path {
                match tree {
                    Leaf => bottom(own::Path::End),
                    Node(left, value, _right) => own::Path::Step(value, own::Box::new(into_path(*left))),
                }
            }

            #[$attribute]
            mod pair {
                use super::*;

                #[$attribute]
                pub fn even(tree: &Tree<u32>, total: u32) -> u32 {
                    match tree {
                        Leaf => bottom(total),
                        Node(left, value, right) => odd(right, odd(left, total) + value),
                    }
                }

                #[$attribute]
                fn odd(tree: &Tree<u32>, total: u32) -> u32 {
                    match tree {
                        Leaf => bottom(total),
                        Node(left, value, right) => even(right, even(left, total) ^ value),
                    }
                }
            }

            pub const CASES: &[Case] = &[
                ("sum", |n| _ = black_box(sum(&tree(n, |n| n), 0))),
                ("map_ref", |n| _ = black_box(map_ref(&tree(n, |n| n)))),
                ("map", |n| _ = black_box(map(tree(n, |n| n), &|n| n + 1))),
                ("weigh", |n| _ = black_box(weigh(tree(n, std::rc::Rc::new), &|n| **n))),
                ("eval", |n| _ = black_box(eval(&expr(n)))),
                ("method", |n| _ = black_box(Machine(0).eval(&expr(n)))),
                ("rewrite", |n| _ = black_box(rewrite(expr(n)))),
                ("checked", |n| _ = black_box(checked(&expr(n)))),
                ("path", |n| _ = black_box(path(&tree(n, |n| n)))),
                ("into_path", |n| _ = black_box(into_path(tree(n, |n| n)))),
                ("pair", |n| _ = black_box(pair::even(&tree(n, |n| n), 0))),
            ];
        }
    )*};
}

cases! {
    guarded: #[modcons::stack_safe];
    looped: #[modcons::tailrec_mod_constr];
}

/// The most that a case may take, in percent of the guarded one: unoptimised, and optimised.
fn allowed(case: &str) -> (usize, usize) {
    match case {
        // The frame also holds the top level of the result, and the place of its hole.
        "map_ref" => (200, 225),
        "map" | "checked" => (240, 240),
        // And room for a few kept values.
        "weigh" => (310, 500),
        // Each site has copies of its own, and the chain records which one made a level.
        "rewrite" => (330, 425),
        // A saved register says whether this call opened the stock.
        "path" | "into_path" => (200, 150),
        // Two more saved registers.
        "method" => (230, 150),
        // Without optimisation, the loop's driver and steps are frames of their own.
        "pair" => (550, 125),
        _ => (200, 125),
    }
}

#[test]
fn a_level_of_recursion_takes_little_more_than_under_the_guard() {
    // The address sanitizer moves locals off the stack.
    if std::env::var_os("UNDER_LEAK_CHECKER").is_some() {
        return;
    }
    for (&(case, guarded), &(_, looped)) in guarded::CASES.iter().zip(looped::CASES) {
        let (guarded, looped) = (bytes_per_level(guarded), bytes_per_level(looped));
        let percent = if cfg!(debug_assertions) { allowed(case).0 } else { allowed(case).1 };
        assert!(guarded > 0, "`{case}` does not recurse");
        assert!(100 * looped <= percent * guarded, "`{case}`: {looped} bytes against {guarded}");
    }
}
