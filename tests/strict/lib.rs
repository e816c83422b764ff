//! Every kind of expansion, in the least forgiving crate. It is built once for each edition.

#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, rust_2018_idioms, unused_qualifications, unused_results)]
#![deny(trivial_casts, trivial_numeric_casts, unreachable_pub, let_underscore_drop)]
#![deny(clippy::pedantic)]

#[cfg(any(feature = "stack-safe", feature = "union"))]
extern crate alloc;

#[cfg(all(feature = "stack-safe", feature = "union"))]
pub mod as_written;
#[cfg(feature = "tailrec")]
pub mod awaits;
#[cfg(feature = "stack-safe")]
pub mod lazy;
#[cfg(feature = "tailrec")]
pub mod reuse;
pub mod sentinel;
#[cfg(feature = "stack-safe")]
pub mod stack_safe;
#[cfg(feature = "tailrec")]
pub mod tailrec;
#[cfg(feature = "union")]
pub mod union;
