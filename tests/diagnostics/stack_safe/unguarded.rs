//! Fields that may lead back with no guard on the way.

#![deny(deprecated)]
#![allow(dead_code)]

use std::rc::Rc;

use modcons::{Deep, stack_safe};

enum Kind {
    Zero,
    Negate(Box<Expr>),
}

#[stack_safe]
struct Expr {
    kind: Kind,
    notes: Vec<Kind>,
}

// A pointer to a marked type may lead back with no guard, and so may one to a parameter.
#[stack_safe]
struct Pointers<T>(Rc<Expr>, Box<T>, Option<Box<Self>>);

#[stack_safe]
struct Spanned<T>(T, Vec<Kind>);

// `Spanned` leaves its parameter in place.
#[stack_safe]
struct Holder<T>(Spanned<T>, Spanned<String>, Spanned<Kind>, Vec<Self>);

type Link = Option<Box<Wrapped>>;

// With no `Drop` impl, nothing is emptied.
#[stack_safe]
struct Wrapped(Link, Option<Deep<Box<Self>>>);

#[stack_safe(no_drop)]
struct Unguarded(Option<Box<HoldsUnguarded>>);

#[stack_safe]
struct HoldsUnguarded(Unguarded, Vec<Kind>);

trait Family {
    type Link<T>;
}

#[stack_safe]
struct Projected<F: Family>(F::Link<u8>, Vec<Self>);

// A `Copy` union has no guard of its own.
#[modcons::inline_union]
#[derive(Clone, Copy)]
#[allow(deprecated)]
enum Maybe<T> {
    No,
    Yes(T),
}

#[stack_safe]
struct InUnion(Maybe<Kind>, Vec<Self>);

mod look_alike {
    pub struct String(Option<Box<Named>>);

    #[super::stack_safe]
    pub struct Named(String, fn());
}

#[stack_safe]
#[allow(deprecated)]
struct Allowed(Kind, Vec<Self>);

fn main() {}
