//! Attributes that make recursive Rust stack-safe and fast.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod stack;

pub use modcons_macros::stack_safe;
pub use stack::{Deep, GROWS_STACK, StackLimit, check_stack, with_stack_limit};

/// What generated code calls. Not public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::stack::private::*;
}
