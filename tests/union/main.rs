//! `#[inline_union]` against the same enum without it.

#![allow(dead_code, reason = "many fields are only printed")]
#![allow(clippy::box_collection, clippy::redundant_allocation, clippy::borrowed_box)]
// No bit of an address is free there, so some of the enums gain nothing.
#![cfg_attr(target_pointer_width = "32", allow(deprecated))]

#[path = "../support/mod.rs"]
mod support;
#[macro_use]
#[path = "../support/hostile.rs"]
mod hostile;
#[macro_use]
mod compare;
mod samples;

mod api;
mod buffers;
mod compounds;
mod counted;
mod derives;
mod fields;
mod generics;
mod loops;
mod names;
mod nested;
mod niches;
mod own_drop;
mod panics;
mod recursive;
mod serde_attributes;
mod serde_depth;
mod serde_functions;
mod sizes;
mod spellings;
mod whole;

/// What every module of cases uses.
mod prelude {
    pub use std::collections::BTreeMap;
    pub use std::marker::PhantomData;
    pub use std::num::NonZero;
    pub use std::rc::Rc;
    pub use std::sync::Arc;

    pub use fastrand::Rng;
    pub use modcons::{Pack, inline_union};
    pub use oracle::twice;
    pub use serde::{Deserialize, Serialize};

    pub use crate::samples::*;
    pub use crate::support::*;
}
