//! Attributes that make recursive Rust stack-safe and fast.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

/// What generated code calls. Not public API.
#[doc(hidden)]
pub mod __private {}
