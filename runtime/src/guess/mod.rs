//! How generated code has rustc check a macro's guesses.
//!
//! A macro sees names, not types. So it carries each type that matters in a [`Ty`], asks a
//! question about it, and gets a [`Verdict`] that is a constant. A call joins the loop only where
//! all its verdicts hold, and is otherwise made as written.

// Only generated code calls these.
#![allow(clippy::must_use_candidate, clippy::return_self_not_must_use)]

mod identity;
mod question;
mod receiver;
mod ty;
mod verdict;

pub use identity::{is_declared_in, is_written_in, spelled};
pub use question::{GeneratedDrop, Last, Otherwise};
pub use receiver::{Detour, Lend, LendMut, Lent, Moved};
pub use ty::{Pair, Ty, type_of};
pub use verdict::{FillsCell, NeedsNoDrop, No, Verdict, Yes};
