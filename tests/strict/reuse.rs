//! `#[reuse_cells]`.

use ::alloc::boxed::Box;
use ::alloc::rc::Rc;
use ::alloc::vec::Vec;
use ::core::convert::Into;
use ::core::iter::{IntoIterator, Iterator};
use ::core::option::Option::{self, None, Some};
use ::renamed::{Deep, reuse_cells, tailrec_mod_constr};

/// An expression.
pub enum Expr {
    /// A number.
    Num(u32),
    /// A negation.
    Neg(Deep<Box<Expr>>),
    /// A sum.
    Add(Box<Expr>, Box<Expr>),
    /// A call.
    Call(Vec<Expr>),
}

#[reuse_cells(crate = ::renamed)]
impl Expr {
    fn plus(self, other: Self) -> Self {
        Self::Add(Box::new(self), other.into())
    }

    /// Takes its children as receivers, by `*` and by `into_value`.
    #[must_use]
    pub fn mirror(self, depth: u32) -> Self {
        match self {
            Self::Add(a, b) if depth == 0 => Self::Add(Box::new(*b), a),
            Self::Add(a, b) => b.mirror(depth - 1).plus((*a).mirror(depth - 1)),
            Self::Neg(a) => Self::Neg(a.into_value().mirror(depth).into()),
            Self::Call(all) => Self::Call(all.into_iter().map(|own| own.mirror(depth)).collect()),
            Self::Num(n) => Self::Num(n + 1),
        }
    }
}

/// A node of a tree.
pub struct Node {
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
    /// A label.
    pub label: Vec<u8>,
}

/// Takes boxes apart by patterns, by fields and without a name.
#[must_use]
#[reuse_cells(crate = ::renamed)]
pub fn swap(tree: Option<Box<Node>>) -> Option<Box<Node>> {
    let Node { left, right, label } = *tree?;
    let left = left.and_then(|child| {
        let Node { left, .. } = *child;
        swap(left)
    });
    let right = match right {
        Some(child) => Some(Node {
            left: child.right.and_then(|own| swap(Some(own))),
            right: child.left,
            label: child.label,
        }),
        None => return None,
    };
    Some(Box::new(Node { left: right.map(Box::new), right: left, label }))
}

/// Reuses a counted cell.
#[must_use]
#[reuse_cells(crate = ::renamed)]
pub fn bump(counted: Rc<u32>) -> Rc<u32> {
    Rc::new(Rc::unwrap_or_clone(counted) + 1)
}

/// Has a shorthand field on each side of its call.
#[must_use]
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub fn rightmost(tree: Option<Box<Node>>) -> Option<Box<Node>> {
    let Node { left, right, label } = *tree?;
    Some(Box::new(Node { left, right: rightmost(right), label }))
}

/// The owners that are left after a closure has moved one field. Before 2021 it takes both.
#[must_use]
#[allow(rust_2021_incompatible_closure_captures)]
#[reuse_cells(crate = ::renamed)]
pub fn owners(counted: &Rc<u32>) -> usize {
    use ::core::clone::Clone as _;

    let pair = (Rc::clone(counted), Rc::clone(counted));
    let first = move || Box::new(pair.0);
    ::core::mem::drop(first());
    Rc::strong_count(counted)
}
