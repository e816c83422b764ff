//! `#[stack_safe]`, the guard and `Deep`.

#[path = "../support/mod.rs"]
mod support;
#[macro_use]
#[path = "../support/hostile.rs"]
mod hostile;

mod beside_macros;
mod deep_calls;
mod deep_data;
mod derives;
mod drop_order;
mod dropping;
mod editions;
mod functions;
mod large;
mod lazy;
mod limit;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod main_thread;
#[cfg(target_os = "linux")]
mod memory;
mod names;
#[cfg(target_os = "linux")]
mod other_stacks;
mod serde;
mod serde_adapter;
mod serde_depth;
mod serde_large;
mod serde_remote;
mod serde_self;
mod vouched;
mod with_stack;
mod wrapper;

/// Deep enough to overflow any default stack.
///
/// A 32-bit target has a quarter of the stack limit, and a sanitizer makes frames much larger.
const DEPTH: u32 = if usize::BITS < 64 || option_env!("MODCONS_TEST_SHALLOW").is_some() {
    100_000
} else {
    500_000
};

/// Runs `body` on a thread of 128 KiB, and asserts that it frees all that it allocates.
fn on_small_stack(body: impl FnOnce() + Send) {
    support::on_stack(128, || support::assert_no_leak(body));
}
