//! `InlineOption<T>`: an option that is a `T`, or a bit pattern that `T` reserves.
//!
//! `rung` names the patterns, `sentinel` and `newtype` give them to types, and `raw` is the only
//! file that sees inside an option. The rest of the API is safe code on top of it.

mod column;
mod methods;
mod mutation;
mod newtype;
mod raw;
mod rung;
mod sentinel;
#[cfg(feature = "serde")]
mod serde;
mod traits;

pub use raw::InlineOption;
pub use sentinel::{CopySentinel, Sentinel, SpareSentinel};

/// What `#[derive(Sentinel)]` calls.
pub mod private {
    pub use core::marker::{Copy, PhantomData};

    pub use super::newtype::{NewtypeSlot, refused, rung_of_field};
    pub use super::rung::Rung;
    pub use super::sentinel::{Sentinel, SpareLadder, SpareSentinel};
}
