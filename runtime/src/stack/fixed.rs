//! Targets that cannot switch stacks: every check passes, and there is no limit.

use super::{Purpose, StackLimit};

pub const GROWS_STACK: bool = false;

#[inline(always)]
pub fn has_room(_frame: usize) -> bool {
    true
}

#[inline(always)]
pub fn opaque_false() -> bool {
    false
}

pub fn has_room_after_all(_frame: usize) -> bool {
    true
}

#[expect(clippy::unnecessary_wraps, reason = "it can be unknown on other targets")]
pub fn bytes_left() -> Option<usize> {
    Some(usize::MAX)
}

#[cfg(all(feature = "serde", feature = "std"))]
pub fn standing() -> super::serde::Standing {
    super::serde::Standing { home: usize::MAX, used: 0 }
}

pub fn keeps_free(_bytes: usize) -> bool {
    true
}

pub fn with_room(_frame: usize, _purpose: Purpose, call: &mut dyn FnMut()) {
    call();
}

#[inline]
pub fn with_limit<R>(_bytes: usize, scope: impl FnOnce() -> R) -> R {
    scope()
}

#[inline]
#[expect(clippy::unnecessary_wraps, reason = "it can fail on other targets")]
pub fn check_limit() -> Result<(), StackLimit> {
    Ok(())
}

pub fn charge(_bytes: usize) {}

pub fn refund(_bytes: usize) {}

#[cfg(feature = "fork")]
#[derive(Clone, Copy)]
pub struct Allowance;

#[cfg(feature = "fork")]
impl Allowance {
    pub fn here() -> Self {
        Self
    }

    #[expect(clippy::unused_self, reason = "it holds a limit on other targets")]
    pub fn apply(self, work: impl FnOnce()) {
        work();
    }
}
