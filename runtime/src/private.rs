//! What generated code calls. Not public API.

// A crate can give the name `core` to anything.
pub use core;
pub use core::option::Option::Some;

#[cfg(feature = "union")]
pub use modcons_macros::inline_union;
#[cfg(feature = "stack-safe")]
pub use modcons_macros::{StackSafe, stack_safe};
#[cfg(feature = "__guard")]
pub use modcons_macros::{as_written, require_inert};
#[cfg(feature = "tailrec")]
pub use modcons_macros::{reuse_cells, tailrec_mod_constr};

pub use crate::option::private as sentinel;
#[cfg(feature = "__guard")]
pub use crate::{stack::private::*, verdict::GeneratedDrop};

/// False under `cargo modcons check`, which makes no program. It instantiates unused functions too, and so
/// would meet the errors that are meant only for their callers.
pub const MAY_RUN: bool = !cfg!(cargo_modcons_check);

/// What `#[tailrec_mod_constr]` and `#[reuse_cells]` call. `#[as_written]` uses its verdicts too.
#[cfg(feature = "__guard")]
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
        Given, Maker, Pointerless, Release, Scope, Temporary, Unfilled, has_drop,
    };
    pub use crate::verdict::question::*;
    pub use crate::verdict::*;
    pub use crate::{
        __all_hold as all_hold, __decide as decide, __drops_only_fields as drops_only_fields,
        __is_converted as is_converted, __is_harmless as is_harmless, __maker as maker,
        __never as never, __require as require, __ty as ty, __types as types, __unbox as unbox,
        __undecided as undecided, __when as when,
    };
    #[cfg(any(feature = "tailrec", feature = "union"))]
    pub use crate::{
        __applied as applied, __build as build, __field as field, __if_kept as if_kept,
        __instance as instance, __is_pointer as is_pointer, __load as load,
        __only_polls as only_polls, __own as own, __packer as packer, __return_from as return_from,
        __same_call as same_call, __signature as signature, __unreached as unreached,
        __with_room as with_room, __witnessed as witnessed,
        tailrec::*,
        union::private::{CountOf, IsUnion, Named, Variant},
    };

    /// Whether the cells of unions do without the stock.
    pub const HAS_NURSERY: bool = crate::nursery::serves(1, 1);
}

/// What `#[inline_union]` and `#[derive(Pack)]` call.
#[cfg(any(feature = "tailrec", feature = "union"))]
pub mod union {
    pub use crate::pack::*;
    pub use crate::union::private::*;
    pub use crate::{FieldMut, Handle, Layout, Lent, Pack};
}

/// What `#[as_written]` calls, and what a type gives it.
#[cfg(feature = "__guard")]
pub mod as_written {
    pub use crate::as_written::*;
}

/// What generated code asks about a type that it can name.
#[cfg(feature = "__guard")]
pub mod probe {
    pub use crate::probe::{Probe, Unproven};
}
