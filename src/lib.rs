//! Compiles and runs the examples in the README and the manual.

#[doc = include_str!("../docs/stack-safe.md")]
pub mod stack_safe {}
