//! What every attribute needs.

pub mod diagnostics;
pub mod options;
pub mod show;
