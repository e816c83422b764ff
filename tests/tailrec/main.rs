//! `#[tailrec_mod_constr]` against the same source without it.

// Test functions are written to have a shape, not to be good style.
#![allow(clippy::boxed_local, clippy::only_used_in_recursion, clippy::needless_return)]
#![allow(clippy::let_and_return, clippy::manual_map, clippy::borrowed_box)]
#![allow(clippy::new_ret_no_self, clippy::needless_late_init)]
#![allow(clippy::non_minimal_cfg, clippy::redundant_pattern_matching, clippy::question_mark)]
#![allow(clippy::borrow_deref_ref, clippy::redundant_closure)]
#![allow(dead_code, reason = "many fields are only printed")]

#[path = "../support/mod.rs"]
mod support;
#[macro_use]
mod compare;
mod data;
#[macro_use]
#[path = "../support/hostile.rs"]
mod hostile;

mod arenas;
mod arguments;
mod awaits;
mod constructors;
mod early_exit;
mod editions;
mod entangled;
mod failure;
#[cfg(all(target_arch = "x86_64", target_os = "linux", not(miri)))]
mod frames;
mod groups;
mod hostile_names;
mod indirect;
mod inference;
mod keeping;
mod large;
mod leftovers;
mod lifetimes;
mod lists;
mod look_alikes;
mod macros;
mod meaning;
mod methods;
mod million;
mod mistaken;
mod named;
mod nested_groups;
mod nesting;
mod order;
mod own_pointers;
mod partial_moves;
mod polling;
#[rustversion::since(1.88)]
mod recent_syntax {
    include!("recent_syntax.rs");
}
mod reuse;
mod signatures;
mod tail;
mod temporaries;
mod versions;
mod wrappers;

/// What every module of cases uses.
mod prelude {
    pub use std::cell::{Cell, RefCell};
    pub use std::rc::Rc;
    pub use std::sync::Arc;

    pub use modcons::tailrec_mod_constr;
    pub use oracle::twice;

    pub use crate::data::List::{Cons, Nil};
    pub use crate::data::*;
    pub use crate::support::*;
}
