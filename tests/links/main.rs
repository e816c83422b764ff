//! The derives and the drop of marked types and unions follow the last link in a loop.

#[path = "../support/mod.rs"]
mod support;

mod item;
mod look_alikes;
mod shapes;
mod sharing;
