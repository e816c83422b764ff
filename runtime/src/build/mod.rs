//! Builds a recursive value from the top down.
//!
//! Each round of a loop makes one *level*: some nodes, with a *hole* where the next level belongs.
//! The pointers in a level lead to [`Cell`]s that are filled afterwards. A [`Path`] goes from the
//! top of a level to its hole. The chain owns the levels, and takes them apart along the same paths
//! if the last hole is never filled.

// Only generated code calls these.
#![allow(clippy::must_use_candidate, clippy::return_self_not_must_use)]
#![allow(clippy::missing_errors_doc, clippy::missing_panics_doc)]

mod arena;
mod cell;
mod chain;
mod group;
mod link;
mod open;
mod option;
mod outcome;
mod path;
mod reuse;
mod round;
mod trail;

#[cfg(test)]
mod tests;

pub use arena::Arena;
pub use cell::{Cell, NoCell};
pub use chain::{Builder, build};
pub use group::{Call, Round, Slot, Stepped, Turn, drive, enter_loop, run_round, suspend};
pub use link::{Borrowed, Header, Heap, Link};
pub use open::{Opener, Target};
pub use outcome::{Failing, Outcome, Plain, same_failure};
pub use path::{End, Path, Unfinished, field, finished, key, no_key, put};
pub use reuse::{Maker, Spare, Spares, Whole};
pub use round::{WriteTailcallFalseBeforeThisCall, apart, relive, with_room_for};
pub use trail::{ManyShapes, OneShape, Trail};
