//! The types that the cases build.

use std::rc::Rc;

use crate::support::Tracked;

#[derive(Debug, Clone, PartialEq)]
pub enum List<T = Tracked> {
    Nil,
    Cons(T, Box<List<T>>),
}

impl<T> List<T> {
    pub fn of(items: impl DoubleEndedIterator<Item = T>) -> Self {
        items.rfold(Self::Nil, |rest, item| Self::Cons(item, Box::new(rest)))
    }
}

/// `0..length`, as tracked values.
pub fn list(length: u32) -> List {
    List::of((0..length).map(Tracked::new))
}

pub fn numbers(length: u32) -> List<u32> {
    List::of(0..length)
}

#[derive(Debug, Clone)]
pub struct Node {
    pub value: Tracked,
    pub next: Link,
}

pub type Link = Option<Box<Node>>;

pub fn nodes(values: impl DoubleEndedIterator<Item = u32>) -> Link {
    values.rfold(None, |next, value| Some(Box::new(Node { value: Tracked::new(value), next })))
}

#[derive(Debug, Clone)]
pub enum Shared {
    End,
    More(Tracked, Rc<Shared>),
}

pub fn shared(length: u32) -> Rc<Shared> {
    (0..length)
        .rfold(Rc::new(Shared::End), |rest, value| Rc::new(Shared::More(Tracked::new(value), rest)))
}

#[derive(Debug, Clone)]
pub enum Tree {
    Leaf,
    Fork(Box<Tree>, Tracked, Box<Tree>),
}

/// A search tree that is one path, turning left and right by turns. `depth` belongs at its end.
pub fn zigzag(depth: u32) -> Tree {
    (0..depth).fold(Tree::Leaf, |below, level| {
        let (below, leaf) = (Box::new(below), Box::new(Tree::Leaf));
        if level % 2 == 0 {
            Tree::Fork(below, Tracked::new(depth + level + 1), leaf)
        } else {
            Tree::Fork(leaf, Tracked::new(depth - level), below)
        }
    })
}

/// A list whose element comes after its link.
#[derive(Debug)]
pub enum Backwards<T> {
    Start,
    Snoc(Box<Backwards<T>>, T),
}
