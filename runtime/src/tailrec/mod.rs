//! What `#[tailrec_mod_constr]` calls: builds a recursive value from the top down.
//!
//! Each *round* of a loop makes one *level*: some nodes, with a *hole* where the next level belongs.
//! The pointers in a level lead to cells that are filled afterwards, and a [`Path`] goes from its top
//! to its hole. The [`chain`] owns the levels and the values that rounds have [`kept`]. If the last
//! hole is never filled it has to [`abandon`] them: the [`trail`] knows each level's path, and that
//! gives each [`part`](mod@part) to drop.
//!
//! A function with a loop to itself runs in [`build`]. Several that share one are each a [`step`].
//! An `async fn` [`awaits`] its rounds. Large values need a larger [`frame`] than the guard allows for.

// Only generated code calls these.
#![allow(clippy::must_use_candidate, clippy::return_self_not_must_use)]
#![allow(clippy::missing_errors_doc, clippy::missing_panics_doc)]

mod abandon;
mod awaits;
mod calls;
mod chain;
mod frame;
mod identity;
mod kept;
mod key;
mod option;
mod outcome;
mod part;
mod path;
mod receiver;
mod relay;
mod round;
mod scaffold;
mod shared;
mod step;
mod trail;
mod update;

#[cfg(test)]
mod tests;

pub use awaits::{Keeper, awaited, output_of};
pub use chain::{Builder, build};
pub use frame::{Unsettled, copied, with_room_for};
pub use identity::{
    Signature, is_in_inherent_impl, is_named_uniquely, is_written_in, may_be_hidden, spelled,
};
pub use kept::{Fate, Refills};
pub use key::{key, no_key};
pub use outcome::{Failing, Outcome, Plain};
pub use part::part;
pub use path::{END, Hole, IN_NODE, Path, Unfinished, field, put};
pub use receiver::{
    AreSilent, DerefMutTarget, Direct, Found, Gives, IfSized, IfUnique, IsPinned, Route, Unique,
    Unless, follow, follow_mut,
};
pub use relay::{first_step, function_id, next_step, relay};
pub use round::{WriteTailcallFalseBeforeThisCall, relive, rematched};
pub use shared::{Entry, Inbox, drive, enter_loop, one_of};
pub use step::{Round, Stepped, Turn, run_round, stray_await, suspend};
pub use trail::{ManyShapes, OneShape, Trail};

/// The traits whose methods generated code calls.
pub mod methods {
    pub use crate::cell::Follow as _;
    pub use crate::verdict::Otherwise as _;
    pub use crate::verdict::lend::{Lend as _, LendMut as _};
}

/// The macros of std that the analysis trusts by name.
///
/// With these imported, rustc refuses a call of any other macro of the same name as ambiguous.
pub mod std_macros {
    pub use alloc::{format, vec};
    pub use core::{assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use core::{cfg, concat, line, stringify};
    pub use core::{matches, todo, unimplemented, unreachable, write, writeln};
    #[cfg(feature = "std")]
    pub use std::{dbg, eprint, eprintln, print, println};
}
