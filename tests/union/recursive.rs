//! Unions that hold themselves are one word, and safe at any depth.

use std::hash::{BuildHasher, RandomState};

use crate::prelude::*;

const DEPTH: u32 = scaled(if usize::BITS < 64 { 50_000 } else { 200_000 }, 12);

#[inline_union]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Tree<T> {
    Leaf,
    #[boxed]
    Fork(Self, T, Tree<T>),
}

#[inline_union]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Expr {
    Number(i32),
    #[boxed]
    Add(Expr, Expr),
    Negate(Box<Expr>),
    Shared(Rc<Expr>),
    #[boxed]
    Call(Vec<Expr>),
    #[boxed]
    Block(Statement),
}

#[inline_union]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Statement {
    Skip,
    #[boxed]
    Let(String, Expr),
}

#[inline_union]
#[allow(deprecated, reason = "it is meant to keep rustc's layout")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Unpacked {
    Text(#[whole] String),
    List(#[whole] Vec<Unpacked>),
}

#[inline_union(size = 16)]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Nested {
    Text(String),
    List(Vec<Self>),
    Maybe(Option<Vec<Self>>),
}

fn survives<T>(build: fn() -> T)
where
    T: Clone + std::fmt::Debug + Ord + std::hash::Hash + Serialize + serde::de::DeserializeOwned,
{
    on_stack(128, || {
        assert_no_leak(|| {
            let (value, hasher) = (build(), RandomState::new());
            let copy: T =
                postcard::from_bytes(&postcard::to_allocvec(&value.clone()).unwrap()).unwrap();
            assert!(copy == value && copy.cmp(&value).is_eq());
            assert_eq!(hasher.hash_one(&copy), hasher.hash_one(&value));
            assert!(format!("{value:?}").len() > DEPTH as usize);
        });
    });
}

#[test]
fn a_tree_down_either_side() {
    has_size!(Tree<String>, 8);
    survives(|| {
        (0..DEPTH).fold(Tree::Leaf, |deep, n| {
            if n % 3 == 0 {
                Tree::Fork(deep, n, Tree::Leaf)
            } else {
                Tree::Fork(Tree::Leaf, n, deep)
            }
        })
    });
}

#[test]
fn two_unions_through_every_kind_of_link() {
    has_size!(Expr, 8);
    has_size!(Statement, 8);
    survives(|| {
        (0..DEPTH).fold(Expr::Number(0), |deep, n| match n % 5 {
            0 => Expr::Add(deep, Expr::Number(1)),
            1 => Expr::Negate(Box::new(deep)),
            2 => Expr::Shared(Rc::new(deep)),
            3 => Expr::Call(vec![deep]),
            _ => Expr::Block(Statement::Let("x".into(), deep)),
        })
    });
}

#[test]
fn a_union_that_keeps_rustcs_layout() {
    survives(|| {
        (0..DEPTH).fold(Unpacked::Text("end".into()), |deep, _| Unpacked::List(vec![deep]))
    });
}

#[test]
fn a_union_in_its_own_vectors() {
    survives(|| {
        (0..DEPTH).fold(Nested::Text("end".into()), |deep, n| match n % 3 {
            0 => Nested::List(vec![deep]),
            1 => Nested::List(vec![deep, Nested::Maybe(None)]),
            _ => Nested::Maybe(Some(vec![deep])),
        })
    });
}

#[test]
fn fields_drop_in_the_order_of_boxes() {
    #[allow(dead_code)]
    enum Plain {
        Leaf,
        Fork(Box<(Plain, Tracked, Plain)>),
    }

    fn build<T>(ids: std::ops::Range<u32>, leaf: fn() -> T, fork: fn(T, Tracked, T) -> T) -> T {
        let middle = ids.start + ids.len() as u32 / 3;
        if ids.is_empty() {
            leaf()
        } else {
            fork(
                build(ids.start..middle, leaf, fork),
                Tracked(middle),
                build(middle + 1..ids.end, leaf, fork),
            )
        }
    }

    let expected =
        logged(|| drop(build(0..50, || Plain::Leaf, |l, x, r| Plain::Fork(Box::new((l, x, r))))));
    assert_eq!(logged(|| drop(build(0..50, || Tree::Leaf, Tree::Fork))), expected);
}
