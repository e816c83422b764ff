//! The memory behind a pointer, apart from the value in it.
//!
//! A [`Cell`] is that memory before it is filled or after it is emptied. A [`Link`] is a kind of
//! pointer that can lead to one, and a [`Spare`] is an emptied cell that waits to be reused. A spare
//! that no variable holds goes to the thread's `stock`, and `making` takes from both.

// Only generated code calls these.
#![allow(clippy::must_use_candidate, clippy::missing_panics_doc)]

mod arena;
mod kind;
mod link;
mod making;
mod owned;
pub mod question;
mod spare;
#[cfg_attr(not(feature = "std"), path = "no_stock.rs")]
pub(crate) mod stock;
mod taking;
mod temporary;

#[cfg(test)]
pub mod tests;

pub use arena::Arena;
pub use kind::Kind;
pub use link::{Borrowed, Header, Heap, Link};
pub use making::{Maker, Pointerless};
pub use owned::{Cell, NoCell, Unfilled};
pub use spare::{Emptied, Given, Holder, Release, Spare, Spares, has_drop};
pub use stock::Scope;
pub use taking::Emptiable;
pub use temporary::{Follow, Temporary};
