//! `#[stack_safe]`.

/// Names that generated code must not rely on.
#[allow(dead_code, non_camel_case_types, unused_macros)]
pub mod shadowed {
    use ::alloc::boxed;

    struct Option;
    struct Result;
    struct Some;
    struct None;
    struct Ok;
    struct Eq;
    struct Hash;
    struct bool;
    struct usize;
    struct isize;
    struct other;
    struct state;
    struct body;
    mod core {}
    mod modcons {}

    /// A list.
    #[::renamed::stack_safe(crate = ::renamed)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum List {
        /// The end.
        Nil,
        /// One more.
        Cons(boxed::Box<Self>),
    }

    /// Its length.
    #[::renamed::stack_safe(crate = ::renamed)]
    #[must_use]
    pub fn length(list: &List) -> u32 {
        if let List::Cons(rest) = list { length(rest) + 1 } else { 0 }
    }
}

use ::alloc::{boxed::Box, string::String, vec::Vec};
use ::core::cell::RefCell;
use ::core::default::Default;
// Only the derives use these two.
use ::core::fmt::Debug;
use ::core::hash::Hash;
use ::core::ops::{Drop, Fn};
use ::core::option::Option::{self, Some};
use ::renamed::stack_safe;
#[cfg(feature = "serde")]
use ::serde::{Deserialize, Serialize};

/// Dropped by leaving a unit variant.
#[stack_safe(crate = ::renamed)]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
#[repr(u8)]
pub enum Tree<T> {
    /// No value.
    Leaf = 7,
    /// A value and two subtrees.
    Node(T, Box<Self>, Box<Self>) = 3,
}

/// Dropped by emptying.
#[stack_safe(crate = ::renamed, frame = 1 << 20)]
#[derive(Clone, Debug, Default, PartialEq, PartialOrd)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
#[cfg_attr(feature = "serde", serde(default))]
pub struct Rose<T> {
    weight: f64,
    label: T,
    name: String,
    children: Vec<Self>,
}

/// Dropped by leaving a written value.
#[stack_safe(crate = ::renamed, leaf = Self::End(Tree::Leaf))]
#[derive(Clone, Hash)]
pub enum Chain {
    /// The end.
    End(Tree<u8>),
    /// One more.
    Link(Box<Self>),
}

#[deprecated]
struct Old;

type Next<'a, T> = Option<Box<Node<'a, T>>>;

/// Dropped as rustc finds that it can be.
#[stack_safe(crate = ::renamed)]
pub struct Node<'a, T> {
    #[flat]
    #[allow(deprecated)]
    old: Old,
    tree: Tree<T>,
    borrowed: &'a T,
    next: Next<'a, T>,
}

/// Owns nothing.
#[stack_safe(crate = ::renamed)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit;

#[stack_safe(crate = ::renamed)]
impl<T> Tree<T> {
    /// The rightmost value.
    pub fn last_mut(&mut self) -> Option<&mut T> {
        const fn is_leaf<T>(tree: &Tree<T>) -> bool {
            ::core::matches!(tree, Tree::Leaf)
        }

        let Self::Node(value, _, right) = self else { return Option::None };
        if is_leaf(right) { Some(value) } else { right.last_mut() }
    }

    /// Visits each value.
    pub fn visit(&self, _depth: u32, (visit, ()): (&impl Fn(&T), ())) {
        if let Self::Node(value, left, right) = self {
            left.visit(0, (visit, ()));
            visit(value);
            right.visit(0, (visit, ()));
        }
    }
}

/// Functions in a module.
#[stack_safe(crate = ::renamed, frame = 1 << 20)]
pub mod functions {
    /// Cuts `length` bytes off a text.
    pub fn cutter(length: usize) -> impl ::core::ops::Fn(&str) -> &str {
        move |text| &text[length..]
    }

    /// Does nothing, with as many parameters as clippy allows.
    pub fn nothing(_: u8, _: u8, _: u8, _: u8, _: u8, _: u8, _: u8) {}
}

struct Logged<'a>(u8, &'a RefCell<Vec<u8>>);

impl Drop for Logged<'_> {
    fn drop(&mut self) {
        self.1.borrow_mut().push(self.0);
    }
}

/// Logs whether a local or the tail's temporary is dropped first, which depends on the edition.
#[stack_safe(crate = ::renamed)]
pub fn guarded_tail(log: &RefCell<Vec<u8>>) -> u8 {
    let _local = Logged(1, log);
    Logged(2, log).0
}

/// A type to take apart.
#[stack_safe(crate = ::renamed)]
pub struct Nest(pub ::alloc::vec::Vec<Nest>);

/// With no other part on, this is the only `#[as_written]`.
#[::renamed::as_written(Nest, crate = ::renamed)]
#[must_use]
pub fn inside(nest: Nest) -> ::alloc::vec::Vec<Nest> {
    let Nest(inside) = nest;
    inside
}
