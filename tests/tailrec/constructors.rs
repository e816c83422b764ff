//! Calls under constructors and pointers.

use std::fmt::Debug;

use modcons::Deep;

use crate::prelude::*;

#[derive(Debug)]
pub enum Atomic {
    End,
    More(Tracked, Arc<Atomic>),
}

#[derive(Debug)]
pub struct Pair(pub Option<Box<(Tracked, Pair)>>);

#[derive(Debug)]
pub enum Twin {
    One(Tracked),
    Two(Box<[Twin; 2]>),
}

/// The variant of `Outer` is kept in the spare bit patterns of the hole.
#[derive(Debug)]
pub enum Inner {
    Stop,
    Halt,
    Go(Tracked, Box<Outer>),
}

#[derive(Debug)]
pub enum Outer {
    Empty,
    Full(Inner),
}

#[derive(Debug, Clone, Copy)]
#[repr(align(256))]
pub struct Aligned(pub u32);

#[derive(Debug)]
pub enum Expr {
    Number(u32),
    Negate(Box<Expr>),
    Add(Tracked, Box<Expr>),
    Scale { operand: Box<Expr>, factor: u32, note: Option<Tracked> },
}

#[derive(Debug)]
pub enum Guarded {
    End,
    More(Tracked, Deep<Box<Guarded>>),
    Counted(Tracked, Deep<Rc<Guarded>>),
}

#[derive(Debug)]
pub struct Record {
    pub name: Tracked,
    pub size: u32,
    pub next: Option<Box<Record>>,
}

#[derive(Debug)]
pub enum Dynamic {
    End,
    More(Box<dyn Debug>, &'static str, Box<Dynamic>),
}

pub enum Steps {
    End,
    More(Box<dyn Fn(&str) -> usize>, Box<Steps>),
}

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn count_down(n: u32) -> List {
        if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(count_down(effect(n - 1)))) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn of<T>(n: u32, make: fn(u32) -> T) -> List<T> {
        if n == 0 { Nil } else { List::<T>::Cons(make(effect(n)), of(n - 1, make).into()) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn pointer_around(n: u32) -> Link {
        if n == 0 {
            return None;
        }
        Some(std::boxed::Box::new(Node { value: Tracked::new(n), next: pointer_around(n - 1) }))
    }

    #[tailrec_mod_constr(strict)]
    pub fn rc_around(n: u32, end: Rc<Shared>) -> Rc<Shared> {
        if n == 0 { end } else { Rc::new(Shared::More(Tracked::new(n), rc_around(n - 1, end))) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn rc_by_into(n: u32) -> Rc<Shared> {
        if n == 0 {
            Shared::End.into()
        } else {
            Shared::More(Tracked::new(n), rc_by_into(n - 1)).into()
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn arc_inside(n: u32) -> Atomic {
        if n == 0 {
            Atomic::End
        } else {
            Atomic::More(Tracked::new(n), Arc::new(arc_inside(n - 1)))
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_tuple(n: u32) -> Pair {
        Pair(if n == 0 { None } else { Some(Box::new((Tracked::new(n), in_tuple(n - 1)))) })
    }

    #[tailrec_mod_constr(strict)]
    pub fn in_array(n: u32) -> Twin {
        let own = Twin::One(Tracked::new(n));
        if n == 0 { own } else { Twin::Two(Box::new([own, in_array(n - 1)])) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn niche(n: u32) -> Inner {
        match n {
            0 => Inner::Halt,
            _ => Inner::Go(Tracked::new(n), Box::new(Outer::Full(niche(n - 1)))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn stutter(n: u32) -> List {
        match n % 3 {
            _ if n == 0 => Nil,
            0 => Cons(
                Tracked::new(n),
                Box::new(Cons(Tracked::new(n + 100), Box::new(stutter(n - 1)))),
            ),
            1 => Cons(Tracked::new(n), Box::new(stutter(n - 1))),
            _ => stutter(n - 1),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn branch_inside(n: u32) -> List {
        Cons(
            Tracked::new(n),
            Box::new(match effect(n) {
                0 => Nil,
                1 => Cons(Tracked::new(50), Box::new(if n > 9 { branch_inside(0) } else { Nil })),
                _ if n % 2 == 0 => {
                    let half = n / 2;
                    Cons(Tracked::new(half), branch_inside(n - 1).into())
                }
                _ => branch_inside(n - 1),
            }),
        )
    }

    #[tailrec_mod_constr(strict)]
    pub fn expression(n: u32) -> Expr {
        use Expr::*;
        let factor = effect(n);
        match n.wrapping_mul(2_654_435_761) >> 30 {
            _ if n == 0 => Number(0),
            0 => Negate(Box::new(expression(n - 1))),
            1 => Add(Tracked::new(n), Box::new(expression(n - 1))),
            _ => Scale { operand: Box::new(expression(n - 1)), factor, note: None },
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn insert(tree: Tree, new: u32) -> Tree {
        match tree {
            Tree::Leaf => Tree::Fork(Box::new(Tree::Leaf), Tracked::new(new), Box::new(Tree::Leaf)),
            Tree::Fork(left, old, right) if new < effect(old.0) => {
                Tree::Fork(Box::new(insert(*left, new)), old, right)
            }
            Tree::Fork(left, old, right) => Tree::Fork(left, old, Box::new(insert(*right, new))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn deep(n: u32) -> Guarded {
        match n % 3 {
            _ if n == 0 => Guarded::End,
            0 => Guarded::More(Tracked::new(n), Deep::new(Box::new(deep(n - 1)))),
            1 => Guarded::More(Tracked::new(n), deep(n - 1).into()),
            _ => Guarded::Counted(Tracked::new(n), Deep::new(Rc::new(deep(n - 1)))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn resize(record: Option<Box<Record>>) -> Option<Box<Record>> {
        let record = *record?;
        Some(Box::new(Record {
            size: effect(record.size) + 1,
            next: resize(record.next),
            ..record
        }))
    }

    #[tailrec_mod_constr(strict)]
    pub fn coerced(n: u32, name: &'static String) -> Dynamic {
        if n == 0 {
            return Dynamic::End;
        }
        Dynamic::More(
            if n % 2 == 0 { Box::new(n) } else { Box::new(Tracked::new(n)) },
            name,
            Box::new(coerced(n - 1, name)),
        )
    }

    #[tailrec_mod_constr(strict)]
    pub fn closures(n: u32) -> Steps {
        if n == 0 {
            Steps::End
        } else {
            Steps::More(Box::new(move |text| text.len() + n as usize), Box::new(closures(n - 1)))
        }
    }

    pub fn nested(n: u32) -> List {
        #[tailrec_mod_constr(strict)]
        fn go(from: u32, to: u32) -> List {
            if from == to { Nil } else { Cons(Tracked::new(from), Box::new(go(from + 1, to))) }
        }
        go(0, n)
    }
}

#[test]
fn pointer_inside_the_node() {
    loops!(cases, |n| count_down(n));
    loops!(cases, |n| arc_inside(n));
    loops!(cases, |n| nested(n));
}

#[test]
fn pointer_around_the_node() {
    loops!(cases, |n| pointer_around(n));
    loops!(cases, |n| rc_around(n, shared(2)));
    loops!(cases, |n| rc_by_into(n));
}

#[test]
fn tuples_and_arrays() {
    loops!(cases, |n| in_tuple(n));
    loops!(cases, |n| in_array(n));
}

#[test]
fn unusual_layouts() {
    let _ = (Inner::Stop, Outer::Empty);
    loops!(cases, |n| niche(n));
    loops!(cases, |n| of(n, |_| ()));
    loops!(cases, |n| of(n, |n| n % 2 == 0));
    loops!(cases, |n| of(n, |n| [n; 40]));
    agrees!(cases, |n| of(n, Aligned));
    let mut list = &cases::marked::of(9, Aligned);
    while let Cons(x, rest) = list {
        assert_eq!(std::ptr::from_ref(x).addr() % 256, 0);
        list = rest;
    }
}

#[test]
fn several_constructors_and_sites() {
    loops!(cases, |n| stutter(n));
    loops!(cases, |n| branch_inside(n));
    loops!(cases, |n| expression(n));
    loops!(cases, |n| insert(zigzag(n), n));
}

#[test]
fn deep_pointers() {
    agrees!(cases, |n| deep(n));
}

#[test]
fn struct_with_a_base() {
    let records = |n| {
        (0..n).fold(None, |next, size| {
            Some(Box::new(Record { name: Tracked::new(size), size, next }))
        })
    };
    loops!(cases, |n| resize(records(n)));
}

#[test]
fn fields_are_coerced_as_before() {
    static NAME: String = String::new();
    loops!(cases, |n| coerced(n, &NAME));
    agrees!(
        cases,
        |n| matches!(closures(n), Steps::More(step, _) if step("four") == 4 + n as usize)
    );
}
