//! Decides, at compile time, which bits of a union hold what.
//!
//! A packed union is a *head* of 1, 2 or 4 bytes or one word, and after a word any number of *tail*
//! words. Each variant owns a range of the head's values, so a variant with a wide payload has a short
//! tag. The macro only lists the [`Shape`]s. From those [`fit`] places the fields of one variant,
//! [`tags`] shares out the head, [`plan`] finds the smallest size for which both succeed, and [`report`]
//! puts the outcome into words. A field that cannot be packed is set aside by [`whole`], and where the
//! tags do not fit, [`host`] lets one variant do without.

// Only generated code calls what is public here, apart from `Shape` and `Layout`.
#![allow(missing_docs, clippy::must_use_candidate)]

mod address;
mod block;
mod fit;
mod host;
mod place;
mod plan;
mod refusal;
mod report;
mod shape;
mod tags;
mod whole;

#[cfg(test)]
mod tests;

pub(crate) use address::{Address, refuse_address};
use block::Block;
pub use place::Place;
pub(crate) use place::{Spot, Stored};
pub use plan::{Declaration, DeclaredVariant, Plan, Size};
pub use refusal::Refusal;
pub use report::Layout;
pub use shape::Shape;
pub(crate) use shape::{Pointer, Slack, WORD, low_bits};
pub(crate) use tags::NAN_ROOM;
