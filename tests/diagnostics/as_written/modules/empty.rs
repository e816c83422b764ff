//! The file of a module in `misuse.rs`.
