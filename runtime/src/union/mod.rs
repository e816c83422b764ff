//! The values of an `#[inline_union]`, in the layout that [`crate::layout`] planned.
//!
//! A [`Codec`] turns a field into a [`Raw`], and a [`Draft`] puts those in their places. To read,
//! generated code opens a union and gets a [`Field`] for each field of its variant. From there on the
//! code is the same whether the union is packed or keeps rustc's layout.

// Only generated code calls what is not exported at the root.
#![allow(clippy::must_use_candidate, clippy::return_self_not_must_use, clippy::missing_panics_doc)]

mod alignment;
mod boxed;
mod buffer;
mod buffered;
mod codec;
mod compound;
mod concatenation;
mod confirm;
mod count;
mod draft;
mod field;
mod found;
mod guard;
mod handle;
mod lending;
mod lent;
mod link;
mod nested;
mod pack;
mod pointer;
mod raw;
mod scalar;
mod seat;
mod shared;
mod storage;
mod update;
mod words;

// The loom model of `count.rs` has its own.
#[cfg(target_has_atomic = "32")]
use core::sync;

pub use buffer::Buffer;
pub use guard::FieldMut;
pub use handle::Handle;
pub use lending::{BufferMut, HandleMut};
pub use lent::Lent;
pub use pack::Pack;
pub use raw::Raw;
pub(crate) use scalar::MISFIT;

/// What generated code calls.
pub mod private {
    pub use alloc::borrow::Cow;
    pub use alloc::rc::Rc;
    pub use alloc::vec::Vec;
    pub use core::option::Option::{self, None, Some};

    pub use super::alignment::{Alignment, AnyAlignment};
    pub use super::boxed::Boxed;
    pub use super::buffered::Duplicate;
    pub use super::codec::*;
    pub use super::concatenation::Concatenation;
    pub use super::confirm::{Confirmed, is_codec, is_packed_unless, is_packed_value};
    #[cfg(target_has_atomic = "32")]
    pub use super::count::Atomic;
    pub use super::count::Local;
    pub use super::draft::{Draft, Fitted};
    pub use super::field::{Field, Opened};
    pub use super::found::Found;
    pub use super::link::{BoxedVariant, CountOf, FieldsOf, IsUnion, Itself, Named, Variant};
    pub use super::nested::{AsNumber, Choose, Condition, If, Nesting, NotNested, Seen};
    pub use super::pack::{clamp_field, field_fits};
    pub use super::scalar::{canonical, narrowed, no_bits, scalar_bits};
    pub use super::shared::{is_eq, make_mut};
    pub use super::storage::{
        Choice, DropsFields, Owning, Padded, Pick, Planned, Storage, from_unpacked,
    };
    pub use super::update::{Union, Unpack, update};
    pub use crate::cell::Spare;
    pub use crate::layout::{Declaration, DeclaredVariant, Place, Plan, Refusal, Size};
    pub use crate::tailrec::function_id;
}
