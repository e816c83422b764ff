//! The derives and the drop of marked types and unions follow the last link in a loop.

// No bit of an address is free there, so the union gains nothing.
#![cfg_attr(target_pointer_width = "32", allow(deprecated))]

#[path = "../support/mod.rs"]
mod support;

mod item;
mod look_alikes;
mod shapes;
mod sharing;
