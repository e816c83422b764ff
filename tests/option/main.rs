//! `InlineOption` and `#[derive(Sentinel)]`.

// For the options that are nested 256 levels deep.
#![recursion_limit = "1024"]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod constants;
mod methods;
mod nesting;
mod newtypes;
mod pointers;
mod reserved;
mod serde;

use std::panic::{self, AssertUnwindSafe};

use modcons::InlineOption;

type Twice<T> = InlineOption<InlineOption<T>>;
type Thrice<T> = InlineOption<Twice<T>>;

/// The message that `body` panics with.
#[track_caller]
fn panic_of<T>(body: impl FnOnce() -> T) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(body)).err().expect("no panic");
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().unwrap().to_string(),
    }
}

#[track_caller]
fn assert_refused<T>(body: impl FnOnce() -> T) {
    assert!(panic_of(body).contains("stands for `InlineOption::NONE`"));
}
