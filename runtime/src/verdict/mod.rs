//! How generated code has rustc confirm what a macro guessed from spelling.
//!
//! A macro sees names, not types. So it carries each type that matters in a [`Ty`], asks a
//! [`question`] about it, and gets a [`Verdict`] that is a constant. Code that relies on a guess
//! runs only where its verdict holds.
//!
//! Generated code uses method syntax only for inherent methods that take `self` by value, which
//! come before any trait's, and for names that start with two underscores.

// Only generated code calls these.
#![allow(clippy::must_use_candidate, clippy::return_self_not_must_use)]

mod answer;
mod inert;
pub mod lend;
pub mod question;
mod ty;

pub use answer::{
    No, Verdict, Yes, assume, consumes, fills_cell, holds, needs_no_drop, refute, settle,
};
pub use inert::Inert;
pub use question::{GeneratedDrop, Otherwise};
pub use ty::{Copies, Ty, copies, type_at, type_of};
