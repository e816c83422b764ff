//! The guard: a check of the stack pointer, and more stack when the check fails.

mod deep;
mod empty;
mod function;
mod guard;
mod lazy;
mod limit;
pub mod list;
#[cfg(feature = "serde")]
mod serde;
mod vouch;

cfg_if::cfg_if! {
    // `Cargo.toml` lists the same targets.
    if #[cfg(all(feature = "std", not(miri), any(
        all(
            any(target_os = "linux", target_os = "android", target_os = "macos"),
            any(
                target_arch = "x86", target_arch = "x86_64", target_arch = "arm",
                target_arch = "aarch64", target_arch = "riscv32", target_arch = "riscv64",
                target_arch = "loongarch64",
            ),
        ),
        all(windows, any(target_arch = "x86", target_arch = "x86_64")),
    )))] {
        mod growing;
        use growing as target;
    } else {
        mod fixed;
        use fixed as target;
    }
}

pub use deep::Deep;
pub use lazy::Guarded;
pub(crate) use limit::Charge;
pub use limit::{StackLimit, check_stack, with_stack, with_stack_limit};
#[cfg(feature = "fork")]
pub(crate) use target::Allowance;

/// What generated code calls.
pub mod private {
    pub use core::prelude::v1 as std_derives;

    #[cfg(feature = "serde")]
    pub use ::serde;

    pub use super::empty::{Empty, Emptying};
    pub use super::function::{enter, hold, untaken};
    pub use super::guard::*;
    pub use super::lazy::private as lazy;
    pub use super::list;
    #[cfg(feature = "serde")]
    pub use super::serde::{Buffer, Needs, Unguarded, deserialize, move_fields, serialize};
    pub use super::vouch::{Flat, Marked, Vouched, Whether, pick};
    pub use super::{DEFAULT_FRAME, Purpose};
    pub use crate::__any_of as any_of;
    pub use crate::verdict::{No, Yes, holds};
}

/// Whether the guard can move to another stack in this build.
///
/// It can with the `std` feature on Linux, Android and macOS (x86, x86-64, Arm, `AArch64`, RISC-V
/// and `LoongArch`), and on Windows (x86 and x86-64). Elsewhere, and under Miri, guarded code
/// recurses on the thread's own stack as if it had no attribute.
pub const GROWS_STACK: bool = target::GROWS_STACK;

/// The largest frame that is safe unless `frame =` asks for more.
pub const DEFAULT_FRAME: usize = 256 << 10;

/// Why more stack is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A call, which panics at the limit.
    Call,
    /// A call of `with_stack`. Its frame is the user's own bound, and is not checked again.
    Scope,
    /// A drop, which is never refused.
    Drop,
}
