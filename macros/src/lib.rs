//! The attribute macros of `modcons`, which re-exports and documents them.

mod common;
