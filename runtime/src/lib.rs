#![doc = include_str!("overview.md")]
#![no_std]
// Each part uses some of what they share.
#![cfg_attr(not(all(feature = "tailrec", feature = "union")), allow(dead_code, unused_imports))]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "__guard")]
mod as_written;
#[cfg(feature = "__guard")]
mod cell;
#[cfg(feature = "fork")]
mod fork;
#[cfg(any(feature = "tailrec", feature = "union"))]
mod layout;
#[cfg(feature = "__guard")]
#[cfg_attr(not(feature = "nursery"), path = "no_nursery.rs")]
mod nursery;
mod option;
#[cfg(feature = "__guard")]
mod probe;
#[cfg(feature = "__guard")]
mod stack;
// The loop fills the cells of unions, so each of the two needs the other's runtime.
#[cfg(any(feature = "tailrec", feature = "union"))]
mod tailrec;
#[cfg(any(feature = "tailrec", feature = "union"))]
mod union;
mod universal;
#[cfg(feature = "__guard")]
mod verdict;

#[cfg(feature = "tailrec")]
pub use cell::Arena;
#[cfg(feature = "fork")]
pub use fork::fork;
#[cfg(any(feature = "tailrec", feature = "union"))]
pub use layout::Layout;
pub use modcons_macros::Sentinel;
#[cfg(feature = "__guard")]
pub use modcons_macros::as_written;
#[cfg(feature = "stack-safe")]
pub use modcons_macros::stack_safe;
#[cfg(feature = "union")]
pub use modcons_macros::{Pack, inline_union};
#[cfg(feature = "tailrec")]
pub use modcons_macros::{reuse_cells, tailrec_mod_constr};
pub use option::{CopySentinel, InlineOption, Sentinel, SpareSentinel};
#[cfg(feature = "__guard")]
pub use stack::{
    Deep, GROWS_STACK, Guarded, StackLimit, check_stack, with_stack, with_stack_limit,
};
#[cfg(any(feature = "tailrec", feature = "union"))]
pub use union::{Buffer, BufferMut, FieldMut, Handle, HandleMut, Lent, Pack};
pub use universal::{Embedding, SyncUniversal, Universal};

/// What an impl of [`Pack`](trait@Pack) is written with.
#[cfg(any(feature = "tailrec", feature = "union"))]
pub mod pack {
    pub use crate::layout::Shape;
    pub use crate::union::Raw;
}

/// The manual. Start with the [`guide`](manual::guide).
// Its examples need other crates, so the workspace's root package runs them.
#[cfg(all(doc, not(doctest)))]
pub mod manual {
    modcons_macros::manual!();
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
