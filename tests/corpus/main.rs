//! `#[tailrec_mod_constr]` on functions with the shapes of recursive functions in public crates.
//!
//! The comment on each function gives its shape and the crate that has it. The code is our own.
//! Where no call can loop, `#[allow(deprecated)]` silences the macro's warning.

// Test functions are written to have a shape, not to be good style.
#![allow(clippy::boxed_local, clippy::only_used_in_recursion)]
#![allow(dead_code, reason = "many fields are only printed")]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;
#[macro_use]
#[path = "../tailrec/compare.rs"]
mod compare;
#[macro_use]
mod seeded;

mod collections;
mod documents;
mod grammars;
mod interpreters;
mod parsers;
mod planners;
mod types;

/// What every module of cases uses.
mod prelude {
    pub use std::cell::RefCell;
    pub use std::cmp::Ordering;
    pub use std::collections::BTreeMap;
    pub use std::rc::Rc;
    pub use std::sync::Arc;

    pub use fastrand::Rng;
    pub use modcons::tailrec_mod_constr;
    pub use oracle::twice;

    pub use crate::seeded::Side::{self, Left, Right};
    pub use crate::seeded::tracked;
    pub use crate::support::*;
}
