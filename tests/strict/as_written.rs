//! `#[as_written]`.

use ::alloc::boxed::Box;
use ::alloc::string::String;
use ::core::option::Option::{self, None};
// For `debug_assert!` in edition 2018, on Rust 1.85.
#[allow(unused_imports)]
use ::core::panic;
use ::renamed::{as_written, inline_union, stack_safe};

/// A union.
#[inline_union(crate = ::renamed)]
pub enum Value {
    /// Nothing.
    Nil,
    /// Packed numbers.
    Range {
        /// The first.
        from: u8,
        /// The last.
        to: u8,
    },
    /// A packed string.
    Text(String),
    /// A cell.
    #[boxed]
    Pair(Value, Value),
}

struct Secret;

/// A marked struct, with a field whose type is private.
#[stack_safe(crate = ::renamed)]
pub struct Node<T> {
    /// Its value.
    pub value: T,
    #[flat]
    secret: Secret,
    next: Option<Box<Node<T>>>,
}

/// One that is not sized.
#[stack_safe(crate = ::renamed)]
pub struct Tail(pub Option<Box<Tail>>, pub [u8]);

#[as_written(Value, crate = ::renamed)]
impl Value {
    /// By `&`.
    #[must_use]
    pub fn width(&self) -> usize {
        match self {
            Self::Nil => 0,
            Self::Range { from, to } if from > to => 1,
            &Self::Range { to, .. } => to as usize,
            Self::Text(text) | Self::Pair(Self::Text(text), _) => text.len(),
            Self::Pair(..) => 2,
        }
    }

    /// By `&mut`.
    pub fn grow(&mut self) {
        let Self::Range { to, .. } = self else { return };
        *to += 1;
        if *to > 9 {
            *self = Self::Range { to: 9, from: 0 };
        }
    }

    /// By value.
    #[must_use]
    pub fn last(mut self, mut limit: Option<u8>) -> Self {
        while let Self::Pair(_, second) = self {
            self = second;
            limit = limit.and_then(|left| left.checked_sub(1));
        }
        match self {
            Self::Range { from, .. } if limit.is_some() => Self::Range { from, to: from },
            _ => self,
        }
    }
}

/// Imports, a temporary, and a macro.
#[as_written(Value, crate = ::renamed)]
#[must_use]
pub fn join(first: Value, second: Value) -> Value {
    use Value::{Nil, Pair, Text};

    ::core::debug_assert!(!::core::matches!(first, Pair(Nil, Nil)));
    match (first, second) {
        (Nil, other) | (other, Nil) => other,
        (Text(mut first), Pair(Text(second), _)) => {
            first.push_str(&second);
            Text(first)
        }
        (first, second) => Pair(first, second),
    }
}

/// A `let` that cannot fail.
#[as_written(Node, crate = ::renamed)]
pub fn split<T>(node: Node<T>) -> (T, Option<Node<T>>) {
    let Node { value, next, secret: Secret } = node;
    (value, next.map(|next| *next))
}

/// Makes a node.
pub fn single<T>(value: T) -> Node<T> {
    Node { value, secret: Secret, next: None }
}
