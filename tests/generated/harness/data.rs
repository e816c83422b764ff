//! The types that generated functions take and build. Each can be reached from every other.

use std::rc::Rc;
use std::sync::Arc;

use modcons::{Deep, inline_union};

use crate::trace::{Event, Tracked, log};

#[derive(Clone, Debug)]
pub enum Tree {
    Nil,
    Leaf(Tracked),
    Cons(Tracked, Box<Tree>),
    Snoc(Box<Tree>, Tracked),
    Counted(Box<Tree>, u32),
    Fork(Box<Tree>, Tracked, Box<Tree>),
    Named { first: Tracked, rest: Box<Tree>, last: u32 },
    Shared(Tracked, Rc<Tree>),
    Atomic(Arc<Tree>, Tracked),
    Deep(Tracked, Deep<Box<Tree>>),
    Pooled(Tracked, Deep<Rc<Tree>>),
    Maybe(Option<Box<Tree>>),
    Pair(Box<(Tracked, Tree)>),
    Array(Box<[Tree; 2]>),
    Nodes(Link),
    Noisy(Option<Box<Noisy>>),
    Word(Word),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Tracked,
    pub next: Link,
    pub side: Tree,
}

pub type Link = Option<Box<Node>>;

/// A node with a `Drop` impl, which reads its link.
#[derive(Clone, Debug)]
pub struct Noisy {
    pub value: Tracked,
    pub next: Option<Box<Noisy>>,
    pub side: Tree,
}

impl Drop for Noisy {
    fn drop(&mut self) {
        std::hint::black_box(self.next.as_ref().map(|next| next.value.0));
        log(Event::Closed(self.value.0));
    }
}

#[inline_union]
#[derive(Clone, Debug)]
pub enum Word {
    Nil,
    Small(u32),
    #[boxed]
    Cons(Tracked, Word),
    #[boxed]
    Fork(Word, Tracked, Word),
    #[boxed]
    Tree(u32, Tree),
}

#[derive(Debug)]
pub enum Scope<'a> {
    End,
    Leaf(Tracked),
    Bind(Tracked, &'a Scope<'a>),
    Unique(&'a mut Scope<'a>, Tracked),
    Maybe(u32, Option<&'a Scope<'a>>),
}

#[derive(Debug)]
pub struct Failure(pub Tracked);

/// Another error type, with another layout.
#[derive(Debug)]
pub struct Lapse(pub u64, pub Failure);

pub fn nil() -> &'static Tree {
    const { &Tree::Nil }
}
