#![doc = include_str!("guide.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod build;
#[cfg(feature = "fork")]
mod fork;
mod guess;
mod layout;
mod option;
mod probe;
mod stack;
mod union;
mod universal;

pub use build::Arena;
#[cfg(feature = "fork")]
pub use fork::fork;
pub use layout::Layout;
pub use modcons_macros::{Pack, Sentinel, inline_union, stack_safe, tailrec_mod_constr};
pub use option::{CopySentinel, InlineOption, Sentinel, SpareSentinel};
pub use stack::{Deep, GROWS_STACK, StackLimit, check_stack, with_stack_limit};
pub use union::{FieldMut, Handle, Lent, Pack};
pub use universal::{Embedding, SyncUniversal, Universal};

/// What an impl of [`Pack`](trait@Pack) is written with.
pub mod pack {
    pub use crate::layout::Shape;
    pub use crate::union::Raw;
}

/// What generated code calls. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::stack::private::*;
    pub use alloc::boxed::Box;
    pub use alloc::rc::Rc;
    // Where there is no `Arc`, a path that is spelled so is compared with `Rc` twice.
    #[cfg(not(target_has_atomic = "ptr"))]
    pub use alloc::rc::Rc as Arc;
    #[cfg(target_has_atomic = "ptr")]
    pub use alloc::sync::Arc;
    // A crate can give the name `core` to anything.
    pub use core;
    pub use core::default::Default;
    pub use core::iter::IntoIterator;
    pub use core::option::Option::{None, Some};
    pub use core::result::Result::{Err, Ok};

    pub use crate::build::*;
    pub use crate::guess::*;

    /// What `#[inline_union]` and `#[derive(Pack)]` call.
    pub mod union {
        pub use crate::pack::*;
        pub use crate::union::private::*;
        pub use crate::{FieldMut, Handle, Layout, Lent, Pack};
    }

    /// What generated code asks about a type that it can name.
    pub mod probe {
        pub use crate::probe::{Probe, Unproven};
    }

    pub use crate::option::private as sentinel;
    pub use crate::{__decide as decide, __never as never, Deep, inline_union, tailrec_mod_constr};
}
