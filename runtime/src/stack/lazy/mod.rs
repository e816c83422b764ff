//! Futures, streams and iterators, which recurse when they run and not when they are made.
//!
//! `guarded` has the wrapper, and `future` and `iterator` its trait impls. `body` runs the body of
//! an `async fn` in it. `shape` puts it around what a function returns, and `boxed` does so where
//! that is a trait object, whose type has to stay. `exit` finds such an object behind an alias.

mod body;
mod boxed;
mod exit;
mod future;
mod guarded;
mod iterator;
mod shape;

pub use guarded::Guarded;
pub(super) use guarded::{Usual, drop_guarded, run};

/// What generated code calls.
pub mod private {
    pub use alloc::boxed::Box;

    pub use super::body::{in_box, in_slot};
    pub use super::exit::{Eager, Exit, Returns, exit, guard_output};
    pub use super::guarded::{Guarded, Usual};
    pub use super::shape::*;
}
