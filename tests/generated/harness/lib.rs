//! What the generated programs link to: their data, their effects, and the comparison of two copies.

#![allow(clippy::arc_with_non_send_sync, reason = "one tree has every kind of pointer")]

mod data;
pub mod enums;
mod fields;
pub mod functions;
mod rounds;
#[path = "../../support/mod.rs"]
mod support;
mod values;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

/// What every generated case uses.
pub mod prelude {
    pub use std::marker::PhantomData;
    pub use std::num::NonZero;
    pub use std::rc::Rc;
    pub use std::sync::Arc;

    pub use bumpalo::Bump;
    pub use fastrand::Rng;
    pub use modcons::{Deep, inline_union, stack_safe, tailrec_mod_constr};
    pub use oracle::twice;

    pub use crate::data::*;
    pub use crate::enums::{Transcript, Value};
    pub use crate::fields::*;
    pub use crate::functions::Order;
    pub use crate::rounds::*;
    pub use crate::support::Tracked;
    pub use crate::values::*;
    pub use crate::{Counts, hold, same};
}

/// What was compared, by name. A program prints these, and the generator adds them up.
#[derive(Default)]
pub struct Counts(pub BTreeMap<String, u64>);

impl Counts {
    pub fn add(&mut self, name: &str, count: u64) {
        *self.0.entry(name.to_owned()).or_default() += count;
    }
}

/// A case's name, and the function that panics if its two copies differ.
pub type Case = (&'static str, fn(&mut Counts));

/// The `main` of a generated program.
pub fn run(cases: &[Case]) -> ExitCode {
    let (mut counts, mut code) = (Counts::default(), ExitCode::SUCCESS);
    for (name, compare) in cases {
        // If the case crashes, this is the last line.
        println!("{name}");
        if panic::catch_unwind(AssertUnwindSafe(|| compare(&mut counts))).is_err() {
            eprintln!("{name} failed");
            code = ExitCode::FAILURE;
        }
    }
    counts.0.iter().for_each(|(name, count)| println!("{name}={count}"));
    code
}
