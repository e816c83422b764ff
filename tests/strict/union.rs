//! `#[inline_union]` and `#[derive(Pack)]`.

use ::alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use ::core::marker::PhantomData;
use ::core::option::Option;
use ::renamed::{Pack, inline_union};
#[cfg(feature = "serde")]
use ::serde::{Deserialize, Serialize};

/// Names that generated code must not rely on.
#[allow(dead_code, non_camel_case_types)]
pub mod shadowed {
    struct Option;
    struct Result;
    struct Some;
    struct None;
    struct Ok;
    struct Packing;
    struct bool;
    struct usize;
    struct str;
    struct u32;
    mod core {}
    mod modcons {}

    /// Has fields with the names of generated variables.
    #[::renamed::inline_union(crate = ::renamed)]
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum r#Names {
        /// With "quotes", {braces} and a
        /** block comment. */
        r#Type {
            /// A field.
            #[bits(3)]
            r#type: u8,
            /// A field.
            #[bits(3)]
            draft: u8,
            /// A field.
            #[bits(3)]
            field0: u8,
        },
        /// The same name as the union.
        Names,
    }
}

/// A colour.
#[derive(Clone, Copy, Debug, PartialEq, Pack)]
#[pack(crate = ::renamed)]
pub enum Colour {
    /// None.
    Clear,
    /// A shade.
    Grey(u8),
}

/// A name.
#[derive(Clone, Debug, PartialEq, Pack)]
#[pack(crate = ::renamed)]
pub struct Name<T>(Rc<String>, PhantomData<T>);

/// Every kind of field.
#[inline_union(size = 16, crate = ::renamed)]
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value<'a, T> {
    /// Nothing.
    #[default]
    Nil,
    /// Numbers.
    Numbers(#[spill] i64, #[cfg_attr(all(), bits(4))] u8, #[cfg(any(miri, unix, windows))] bool),
    /// A float.
    Float(#[canonical_nan] f64),
    /// Pointers.
    Pointers(&'a T, Option<Box<T>>),
    /// A count and a flag.
    Shared(Rc<Vec<Self>>, bool),
    /// The user's own.
    Own(#[pack] Colour, #[pack(pointer)] Name<T>),
    /// Not to be used.
    #[deprecated]
    #[non_exhaustive]
    Old(char),
}

/// Keeps rustc's layout.
#[inline_union(size = 64, crate = ::renamed)]
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub enum Whole {
    /// A text.
    Text(#[whole] String),
    /// A list.
    List(#[whole] Vec<Self>),
}

/// Is only bits.
#[inline_union(size = 2, crate = ::renamed)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Small {
    /// A byte.
    Byte(u8),
    /// Nothing.
    Nil,
}

/// Owns memory, and leaves that to its storage.
#[inline_union(size = 16, crate = ::renamed)]
#[derive(Clone, Debug, PartialEq)]
pub enum Inner {
    /// A text.
    Text(String),
    /// Bits, and a field that is kept whole.
    Mixed(#[pack] Small, ::core::cell::Cell<u32>),
}

/// Holds other unions.
#[inline_union(size = 24, crate = ::renamed)]
#[derive(Clone, Debug, PartialEq)]
pub enum Outer {
    /// One that is viewed by reference.
    Inner(#[pack] Inner),
    /// One that is viewed by value.
    Small(#[pack] Small),
}

/// Owns buffers.
#[inline_union(size = 16, crate = ::renamed)]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
pub enum Buffers<'a> {
    /// A text.
    Text(Option<String>, bool),
    /// A name.
    Name(::alloc::borrow::Cow<'a, str>),
    /// A list.
    List(Vec<Self>),
}

macro_rules! list {
    ($name:ident of $item:ty) => {
        /// A list.
        #[cfg_attr(all(), inline_union(crate = ::renamed))]
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "serde", derive(Serialize, Deserialize))]
        pub enum $name {
            /// The end.
            Nil,
            /// One more.
            #[cfg_attr(all(), boxed)]
            Cons($item, $name),
        }
    };
}

list!(List of u32);

/// Halves each number, and leaves out the zeros.
#[cfg(feature = "tailrec")]
#[::renamed::tailrec_mod_constr(strict, crate = ::renamed)]
#[must_use]
pub fn halved(list: List) -> List {
    match list.unpack() {
        ListOwned::Nil => List::Nil,
        ListOwned::Cons(0, rest) => halved(rest),
        ListOwned::Cons(end, rest) if rest.is_nil() => List::Cons(end, rest),
        ListOwned::Cons(number, rest) => List::Cons(number / 2, halved(rest)),
    }
}

/// Takes the first number off. With no other part on, this is the only `#[as_written]`.
#[::renamed::as_written(List, crate = ::renamed)]
#[must_use]
pub fn rest(list: List) -> List {
    if let List::Cons(_, rest) = list { rest } else { List::Nil }
}

/// Whether it starts with a zero.
#[::renamed::as_written(List, crate = ::renamed)]
#[must_use]
pub fn starts_with_zero(list: &List) -> bool {
    ::core::matches!(list, List::Cons(0, _))
}

/// May gain fields.
#[inline_union(size = 16, crate = ::renamed)]
#[derive(Debug)]
pub enum Request {
    /// Has all its fields.
    Get(u8),
    /// A unit.
    #[non_exhaustive]
    Ping,
    /// A struct.
    #[non_exhaustive]
    Put {
        /// A field.
        key: u8,
    },
    /// A cell.
    #[non_exhaustive]
    #[boxed]
    Batch(u8, Request),
    #[doc(hidden)]
    Reserved(u8),
}

/// Has a destructor, and so is never unpacked.
#[inline_union(size = 4, crate = ::renamed)]
pub enum Descriptor {
    /// Open.
    Open(u16),
    /// Closed.
    Closed,
}

impl ::core::ops::Drop for Descriptor {
    fn drop(&mut self) {}
}

/// Has cells with several owners.
#[inline_union(crate = ::renamed)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rope<T> {
    /// A unit.
    Empty,
    /// On one thread.
    #[shared]
    Leaf(T),
    /// On any.
    #[shared(sync)]
    Join {
        /// A link.
        left: Rope<T>,
        /// The last link.
        right: Rope<T>,
    },
}
