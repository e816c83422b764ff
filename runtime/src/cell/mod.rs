//! The memory behind a pointer, apart from the value in it.
//!
//! A [`Cell`] is that memory before it is filled or after it is emptied. A [`Link`] is a kind of
//! pointer that can lead to one, and a [`Spare`] is an emptied cell that waits to be reused.

// Only generated code calls these.
#![allow(clippy::must_use_candidate, clippy::missing_panics_doc)]

mod arena;
mod link;
mod owned;
pub mod question;
mod spare;

#[cfg(test)]
pub mod tests;

pub use arena::Arena;
pub use link::{Borrowed, Header, Heap, Link};
pub use owned::{Cell, NoCell, Unfilled};
pub use spare::{Maker, Spare, Spares, Whole};
