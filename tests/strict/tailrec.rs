//! `#[tailrec_mod_constr]`.

#![allow(clippy::must_use_candidate, clippy::missing_errors_doc, missing_docs)]

use ::alloc::{boxed::Box, rc::Rc, sync::Arc, vec::Vec};
#[cfg(feature = "bumpalo")]
use ::bumpalo::Bump;
use ::core::cell::RefCell;
use ::core::clone::Clone;
use ::core::convert::Into;
use ::core::ops::{Deref, DerefMut, Drop, Fn};
use ::core::option::Option::{self, Some};
use ::core::pin::Pin;
use ::core::result::Result::{self, Err, Ok};
use ::core::task::{Poll, ready};
use ::renamed::{Deep, tailrec_mod_constr};

use self::List::{Cons, Nil};

pub enum List<T> {
    Nil,
    Cons(T, Box<Self>),
}

pub struct Node {
    pub value: u32,
    pub next: Link,
}

pub type Link = Option<Box<Node>>;

#[derive(Clone)]
pub enum Shape {
    End,
    Counted(u32, Rc<Self>),
    Atomic(Arc<Self>, u32),
    Guarded(Deep<Box<Self>>),
    Tuple(Box<(u32, Self)>),
    Array([Box<Self>; 1]),
    Fork(Box<Self>, Box<Self>),
}

/// Names that generated code must not rely on.
#[allow(dead_code, non_camel_case_types, unused_macros)]
pub mod shadowed {
    use ::alloc::boxed;

    struct Option;
    struct Result;
    struct Box;
    struct Some;
    struct None;
    struct Ok;
    struct Err;
    struct Sized;
    struct bool;
    struct usize;
    struct node;
    struct next;
    mod core {}
    mod modcons {}

    pub enum List {
        Nil,
        Cons(boxed::Box<Self>),
    }

    #[::renamed::tailrec_mod_constr(crate = ::renamed, strict)]
    impl List {
        #[::renamed::tailrec_mod_constr]
        #[must_use]
        pub fn copy(&self) -> Self {
            match self {
                Self::Nil => Self::Nil,
                Self::Cons(rest) => Self::Cons(boxed::Box::new(rest.copy_again())),
            }
        }

        #[::renamed::tailrec_mod_constr]
        fn copy_again(&self) -> Self {
            self.copy()
        }
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn tail(n: u32, (step, _): (u32, u8)) -> bool {
    let Some(less) = n.checked_sub(step) else { return false };
    if less == 7 {
        return tail(0, (1, 0));
    }
    less == 0 || tail(less, (step, 0))
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn unit(link: &mut Link) {
    if let Some(node) = link {
        node.value += 1;
        unit(&mut node.next);
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn broken_out(mut n: u32) -> u32 {
    loop {
        n /= 2;
        match n {
            0 => break 0,
            1..=9 => break broken_out(n),
            _ => {}
        }
    }
}

// `tests/diagnostics/map.expanded.rs` is the expansion of this.
#[tailrec_mod_constr(crate = ::renamed)]
pub fn map<A, B>(list: List<A>, f: &impl Fn(A) -> B) -> List<B> {
    match list {
        Nil => Nil,
        Cons(x, rest) => Cons(f(x), Box::new(map(*rest, f))),
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn reused<A, B>(list: List<A>, f: impl Fn(A) -> B) -> List<B> {
    match list {
        Nil => Nil,
        Cons(x, rest) => Cons(f(x), Box::new(reused(*rest, f))),
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn opened(link: Link) -> Link {
    let node = link?;
    Some(Box::new(Node { value: node.value + 1, next: opened(node.next) }))
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn with_a_base(link: Link) -> Link {
    let node = *link?;
    Some(Box::new(Node { next: with_a_base(node.next), ..node }))
}

#[tailrec_mod_constr(crate = ::renamed)]
pub fn every_pointer(shape: Shape) -> Shape {
    match shape {
        Shape::End => Shape::End,
        Shape::Counted(n, rest) => {
            Shape::Counted(n, Rc::new(every_pointer(Rc::unwrap_or_clone(rest))))
        }
        Shape::Atomic(rest, n) => {
            Shape::Atomic(every_pointer(Arc::unwrap_or_clone(rest)).into(), n)
        }
        Shape::Guarded(rest) => {
            Shape::Guarded(Deep::new(Box::new(every_pointer(rest.into_value()))))
        }
        Shape::Tuple(pair) => Shape::Tuple(Box::new((pair.0, every_pointer(pair.1)))),
        Shape::Array([rest]) => Shape::Array([Box::new(every_pointer(*rest))]),
        Shape::Fork(left, right) => Shape::Fork(
            Box::new(every_pointer(*left)),
            Box::new(
                #[cfg_attr(not(any()), tailcall)]
                every_pointer(*right),
            ),
        ),
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn failing(n: u32) -> Result<List<u32>, u32> {
    match n {
        0 => Ok(Nil),
        13 => Err(n),
        _ => Ok(Cons(n, Box::new(failing(n - 1)?))),
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn named_first(n: u32) -> Link {
    let value = n.checked_sub(1)?;
    let next = named_first(value);
    let node = Node { value, next };
    Some(Box::new(node))
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn updated(link: Link) -> Link {
    let mut node = link?;
    node.next = updated(node.next.take());
    Some(node)
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn mapped(link: Link) -> Link {
    link.map(|node| Box::new(Node { value: node.value, next: mapped(node.next) }))
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn found(link: Option<&Node>) -> Option<u32> {
    link.and_then(
        |node| if node.value > 9 { Some(node.value) } else { found(node.next.as_deref()) },
    )
}

#[tailrec_mod_constr(crate = ::renamed)]
pub fn run_last(n: u32, log: &mut Vec<u32>) -> List<u32> {
    if n == 0 {
        return Nil;
    }
    let rest = #[tailcall]
    run_last(n - 1, log);
    log.push(n);
    Cons(n, Box::new(rest))
}

pub struct Linked<'a>(pub Option<&'a Linked<'a>>);

#[cfg(feature = "bumpalo")]
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn in_an_arena(n: u32, arena: &Bump) -> Linked<'_> {
    if n == 0 { Linked(Option::None) } else { Linked(Some(arena.alloc(in_an_arena(n - 1, arena)))) }
}

#[cfg_attr(not(any()), tailrec_mod_constr(crate = ::renamed))]
pub fn configured(n: u32, #[cfg(any())] absent: u8) -> u32 {
    match n {
        0 => 0,
        #[cfg(any())]
        1 => missing(configured(0)),
        #[cfg(not(any()))]
        1 =>
        {
            #[cfg_attr(not(any()), tailcall(false))]
            configured(0)
        }
        _ =>
        {
            #[cfg_attr(any(), tailcall(false))]
            configured(n - 2)
        }
    }
}

macro_rules! counting {
    ($name:ident, $n:ident, $element:expr) => {
        #[tailrec_mod_constr(crate = ::renamed, strict)]
        pub fn $name($n: u32) -> List<u32> {
            if $n == 0 { Nil } else { Cons($element * 2, Box::new($name($n - 1))) }
        }
    };
}

counting!(in_a_macro, n, n + 1);

impl<T> List<T> {
    #[tailrec_mod_constr(crate = ::renamed, strict)]
    pub fn count(&self, so_far: u32) -> u32 {
        if let Cons(_, rest) = self { rest.count(so_far + 1) } else { so_far }
    }

    #[tailrec_mod_constr(crate = ::renamed, strict)]
    pub fn push(&mut self, item: T) {
        match self {
            Nil => *self = Cons(item, Box::new(Nil)),
            Cons(_, rest) => rest.push(item),
        }
    }

    #[tailrec_mod_constr(crate = ::renamed, strict)]
    #[must_use]
    pub fn append(self, other: Self) -> Self {
        match self {
            Nil => other,
            Cons(x, rest) => Cons(x, Box::new(rest.append(other))),
        }
    }
}

impl<T: Clone> Clone for List<T> {
    #[tailrec_mod_constr(crate = ::renamed, strict)]
    fn clone(&self) -> Self {
        match self {
            Nil => Nil,
            Cons(x, rest) => Cons(x.clone(), Box::new(Self::clone(rest))),
        }
    }
}

pub trait Source {
    fn pull(&mut self) -> Option<u32>;
    fn skip(&mut self, n: u32) -> Option<u32>;

    #[tailrec_mod_constr(crate = ::renamed, strict)]
    fn drain(&mut self) -> List<u32> {
        let Some(n) = self.pull() else { return Nil };
        Cons(n, Box::new(self.drain()))
    }
}

pub struct Countdown(pub u32);

#[tailrec_mod_constr(crate = ::renamed, strict)]
impl Source for Countdown {
    #[tailrec_mod_constr]
    fn pull(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        if self.0 & 1 == 0 { Some(self.0) } else { self.skip(0) }
    }

    #[tailrec_mod_constr]
    fn skip(&mut self, n: u32) -> Option<u32> {
        self.0 = self.0.checked_sub(n)?;
        self.pull()
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub mod group {
    use super::{Box, Cons, Fn, List, Nil, Option, Some};

    #[tailrec_mod_constr]
    pub fn concat_map<A, B>(list: List<A>, f: impl Fn(A) -> Option<List<B>>) -> Option<List<B>> {
        match list {
            Nil => Some(Nil),
            Cons(x, rest) => prepend(f(x)?, f, *rest),
        }
    }

    #[cfg_attr(not(any()), tailrec_mod_constr)]
    fn prepend<A, B>(
        front: List<B>,
        f: impl Fn(A) -> Option<List<B>>,
        rest: List<A>,
    ) -> Option<List<B>> {
        match front {
            Nil => concat_map(rest, f),
            Cons(y, ys) => Some(Cons(y, Box::new(prepend(*ys, f, rest)?))),
        }
    }
}

#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn nested<T>(list: List<T>) -> List<T> {
    #[tailrec_mod_constr]
    fn skipping<T>(list: List<T>) -> List<T> {
        if let Cons(_, rest) = list { nested(*rest) } else { Nil }
    }

    match list {
        Nil => Nil,
        Cons(x, rest) => Cons(x, Box::new(skipping(*rest))),
    }
}

struct Logged<'a>(u8, &'a RefCell<Vec<u8>>);

impl Drop for Logged<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

/// Logs whether a local or the tail's temporary is dropped first, which depends on the edition.
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn looping_tail(n: u32, log: &RefCell<Vec<u8>>) -> u8 {
    if n > 0 {
        return looping_tail(n - 1, log);
    }
    let _local = Logged(1, log);
    Logged(2, log).0
}

// rustc calls braces unused only when they are on one line.
#[cfg_attr(any(), rustfmt::skip)]
#[tailrec_mod_constr(crate = ::renamed)]
pub fn on_one_line(n: u32) -> u32 { if n == 0 { 0 } else { on_one_line(n - 1) } }

#[cfg_attr(any(), rustfmt::skip)]
#[::renamed::stack_safe(crate = ::renamed)]
pub fn guarded_on_one_line(n: u32) -> u32 { n }

#[cfg_attr(any(), rustfmt::skip)]
#[tailrec_mod_constr(crate = ::renamed)]
pub fn arm_on_one_line(list: List<u8>) -> List<u8> { match list { Nil => Nil, Cons(x, rest) => { Cons(x, Box::new(arm_on_one_line(*rest))) } } }

/// It keeps a parameter, a shadowed local and what a pattern leaves.
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn keeping<T>(list: List<T>, make: fn() -> T, _previous: Option<T>) -> List<T> {
    let value = make();
    let _ = &value;
    let value = make();
    match list {
        Nil => Nil,
        Cons(_, rest) => Cons(value, Box::new(keeping(*rest, make, Some(make())))),
    }
}

pub struct Owner<T> {
    pub value: T,
    pub next: Option<Box<Self>>,
}

/// It keeps a box that lacks its link.
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn keeping_a_node<T>(link: Option<Box<Owner<T>>>, count: u32) -> u32 {
    let Some(owner) = link else { return count };
    keeping_a_node(owner.next, count + 1)
}

#[tailrec_mod_constr(crate = ::renamed)]
pub fn keeping_without_a_result<T>(stack: &mut Vec<T>) {
    if let Some(_top) = stack.pop() {
        keeping_without_a_result(stack);
    }
}

pub struct Pointing<P>(pub u32, pub fn(&Self) -> &P, pub fn(&mut Self) -> &mut P);

impl<P: Deref<Target = Self> + DerefMut> Pointing<P> {
    #[tailrec_mod_constr(crate = ::renamed, strict)]
    pub fn behind_a_pointer(&self, n: u32) -> u32 {
        if n == 0 { self.0 } else { self.1(self).behind_a_pointer(n - 1) }
    }

    #[tailrec_mod_constr(crate = ::renamed, strict)]
    pub fn behind_a_unique_pointer(&mut self, n: u32) -> u32 {
        if n == 0 { self.0 } else { self.2(self).behind_a_unique_pointer(n - 1) }
    }
}

pub struct Polled(pub fn() -> Poll<u32>);

impl Polled {
    #[tailrec_mod_constr(crate = ::renamed, strict)]
    pub fn again(mut self: Pin<&mut Self>) -> Poll<()> {
        match ready!(self.as_mut().0()) {
            0 => Poll::Ready(()),
            1 => self.as_mut().again(),
            _ => Pin::new(&mut *self).again(),
        }
    }
}
