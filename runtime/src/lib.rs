#![doc = include_str!("guide.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod as_written;
mod cell;
#[cfg(feature = "fork")]
mod fork;
mod layout;
#[cfg_attr(not(feature = "nursery"), path = "no_nursery.rs")]
mod nursery;
mod option;
mod probe;
mod stack;
mod tailrec;
mod union;
mod universal;
mod verdict;

pub use cell::Arena;
#[cfg(feature = "fork")]
pub use fork::fork;
pub use layout::Layout;
pub use modcons_macros::{
    Pack, Sentinel, as_written, inline_union, reuse_cells, stack_safe, tailrec_mod_constr,
};
pub use option::{CopySentinel, InlineOption, Sentinel, SpareSentinel};
pub use stack::{
    Deep, GROWS_STACK, Guarded, StackLimit, check_stack, with_stack, with_stack_limit,
};
pub use union::{Buffer, BufferMut, FieldMut, Handle, HandleMut, Lent, Pack};
pub use universal::{Embedding, SyncUniversal, Universal};

/// What an impl of [`Pack`](trait@Pack) is written with.
pub mod pack {
    pub use crate::layout::Shape;
    pub use crate::union::Raw;
}

/// What generated code calls. Not public API.
#[doc(hidden)]
pub mod __private {
    // A crate can give the name `core` to anything.
    pub use core;
    pub use core::option::Option::Some;

    pub use crate::stack::private::*;

    /// What `#[tailrec_mod_constr]` and `#[reuse_cells]` call.
    pub mod tailrec {
        pub use alloc::boxed::Box;
        pub use alloc::rc::Rc;
        // Where there is no `Arc`, a path that is spelled so is compared with `Rc` twice.
        #[cfg(not(target_has_atomic = "ptr"))]
        pub use alloc::rc::Rc as Arc;
        #[cfg(target_has_atomic = "ptr")]
        pub use alloc::sync::Arc;
        pub use core;
        pub use core::option::Option::{None, Some};
        pub use core::result::Result::{Err, Ok};

        pub use crate::Deep;
        pub use crate::cell::question::*;
        pub use crate::cell::{
            Given, Maker, Release, Scope, Temporary, Unboxed, Unfilled, has_drop,
        };
        /// Whether the cells of unions do without the stock.
        pub const HAS_NURSERY: bool = crate::nursery::serves(1, 1);
        pub use crate::tailrec::*;
        pub use crate::union::private::{CountOf, IsUnion, Named, Variant};
        pub use crate::verdict::question::*;
        pub use crate::verdict::*;
        pub use crate::{
            __all_hold as all_hold, __applied as applied, __build as build, __decide as decide,
            __drops_only_fields as drops_only_fields, __field as field, __if_kept as if_kept,
            __instance as instance, __is_converted as is_converted, __is_harmless as is_harmless,
            __is_pointer as is_pointer, __load as load, __maker as maker, __never as never,
            __only_polls as only_polls, __own as own, __packer as packer, __require as require,
            __return_from as return_from, __same_call as same_call, __signature as signature,
            __ty as ty, __types as types, __unbox as unbox, __undecided as undecided,
            __unreached as unreached, __when as when, __with_room as with_room,
            __witnessed as witnessed,
        };
    }

    /// What `#[inline_union]` and `#[derive(Pack)]` call.
    pub mod union {
        pub use crate::pack::*;
        pub use crate::union::private::*;
        pub use crate::{FieldMut, Handle, Layout, Lent, Pack};
    }

    /// What `#[as_written]` calls, and what a type gives it.
    pub mod as_written {
        pub use crate::as_written::*;
    }

    /// What generated code asks about a type that it can name.
    pub mod probe {
        pub use crate::probe::{Probe, Unproven};
    }

    pub use crate::option::private as sentinel;
    pub use crate::verdict::GeneratedDrop;
    pub use modcons_macros::{as_written, inline_union, reuse_cells, tailrec_mod_constr};
}
