//! Every kind of expansion, in the least forgiving crate. It is built once for each edition.

#![no_std]
#![no_implicit_prelude]
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, rust_2018_idioms, unused_qualifications, unused_results)]
#![deny(trivial_casts, trivial_numeric_casts, unreachable_pub, let_underscore_drop)]
#![deny(clippy::pedantic)]

extern crate alloc;

pub mod as_written;
pub mod awaits;
pub mod lazy;
pub mod reuse;
pub mod sentinel;
pub mod stack_safe;
pub mod tailrec;
pub mod union;
