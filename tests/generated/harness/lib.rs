//! What the generated programs link to: their data, their effects, and the comparison of two copies.

#![allow(clippy::arc_with_non_send_sync, reason = "one tree has every kind of pointer")]

mod data;
pub mod enums;
mod fields;
pub mod functions;
pub mod matches;
mod mimics;
mod parts;
mod probes;
mod rounds;
mod trace;
pub mod types;
mod values;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::time::Duration;

/// What every generated case uses.
pub mod prelude {
    pub use std::convert::identity;
    pub use std::marker::PhantomData;
    pub use std::num::NonZero;
    pub use std::rc::Rc;
    pub use std::sync::Arc;

    pub use bumpalo::Bump;
    pub use fastrand::Rng;
    pub use modcons::{
        Deep, as_written, inline_union, reuse_cells, stack_safe, tailrec_mod_constr,
    };
    pub use oracle::{twice, unchanged};

    pub use crate::data::*;
    pub use crate::enums::{Transcript, Value};
    pub use crate::fields::*;
    pub use crate::functions::{Buffers, Order, Show, Start};
    pub use crate::matches::{Both, is, read};
    pub use crate::mimics::*;
    pub use crate::probes::*;
    pub use crate::rounds::*;
    pub use crate::trace::Tracked;
    pub use crate::values::*;
    pub use crate::{Counts, Verdict, hold, leave_if, same};
}

/// What was compared, by name. A program prints these, and the generator adds them up.
#[derive(Default)]
pub struct Counts(pub BTreeMap<String, u64>);

impl Counts {
    pub fn add(&mut self, name: &str, count: u64) {
        *self.0.entry(name.to_owned()).or_default() += count;
    }
}

/// How two copies differ, if they do. The first line sums it up.
pub type Verdict = Result<(), String>;

/// A case's name, and the function that compares its two copies.
pub type Case = (&'static str, fn(&mut Counts) -> Verdict);

/// The `main` of a generated program. It runs the one case that its argument names, so that a crash
/// hides no other case.
pub fn run(cases: &[Case]) -> ExitCode {
    let wanted = std::env::args().nth(1).unwrap_or_default();
    let (_, compare) = cases.iter().find(|(name, _)| *name == wanted).expect("the name of a case");
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_secs(60));
        println!("it does not end");
        std::process::exit(1);
    });
    let mut counts = Counts::default();
    if let Err(difference) = compare(&mut counts) {
        println!("{difference}");
        return ExitCode::FAILURE;
    }
    counts.0.iter().for_each(|(name, count)| println!("{name}={count}"));
    ExitCode::SUCCESS
}

/// The body of a hostile method.
pub fn captured(method: &str) {
    panic!("the user's `{method}` is called");
}
