//! What every attribute needs.

pub mod attributes;
pub mod cfg;
pub mod depth;
pub mod diagnostics;
pub mod fragments;
pub mod inert;
pub mod options;
pub mod show;
pub mod spelling;
pub mod visit_mut;
