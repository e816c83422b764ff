//! How much stack a scope gets, and the bound on runaway recursion.

use core::error::Error;
use core::fmt;

use super::guard::{apart, frame_moving, grow, has_room};
use super::{Purpose, target};

/// Runs `scope` on this thread, with at least `bytes` of stack.
///
/// This is for recursion that cannot be marked, such as another crate's parser or the drop of its
/// tree. Only the part of the stack that is touched takes memory and counts towards the
/// [limit](with_stack_limit). Where [`GROWS_STACK`](crate::GROWS_STACK) is false, it only calls `scope`.
///
/// ```
/// fn depth(text: &[u8]) -> usize {
///     text.strip_prefix(b"(").map_or(0, |rest| depth(rest) + 1)
/// }
///
/// let text = "(".repeat(100_000);
/// assert_eq!(modcons::with_stack(text.len() * 512, || depth(text.as_bytes())), 100_000);
/// ```
///
/// # Panics
///
/// If the thread has already reached its limit, or the system cannot map that much. `scope` is then
/// dropped without being called.
#[inline]
pub fn with_stack<R>(bytes: usize, scope: impl FnOnce() -> R) -> R {
    #[inline(always)]
    fn enter<R, F: FnOnce() -> R>(bytes: usize, scope: F) -> R {
        let bytes = frame_moving::<(F, R)>(bytes);
        if has_room(bytes) && target::keeps_free(bytes) {
            apart(scope)
        } else {
            grow(bytes, Purpose::Scope, || apart(scope))
        }
    }

    enter(bytes, scope)
}

/// Runs `scope` with this thread's stack limited to `bytes`.
///
/// A guarded call panics once the thread's frames, those outside `scope` included, take more than
/// the limit. The values that a loop keeps count as frames. The default is 1 GiB, or 256 MiB on
/// 32-bit targets. Dropping is never refused, and there is no limit where
/// [`GROWS_STACK`](crate::GROWS_STACK) is false.
pub fn with_stack_limit<R>(bytes: usize, scope: impl FnOnce() -> R) -> R {
    target::with_limit(bytes, scope)
}

/// Tells guarded code that it is about to reach the stack limit, so that it can stop without a
/// panic.
///
/// # Errors
///
/// Fails within 320 KiB of the limit, or past half of a limit that is under 640 KiB. Never fails
/// where [`GROWS_STACK`](crate::GROWS_STACK) is false.
#[inline]
pub fn check_stack() -> Result<(), StackLimit> {
    target::check_limit()
}

/// Memory that a loop holds in place of frames. It counts towards the limit until this is dropped.
#[derive(Default)]
pub(crate) struct Charge(usize);

impl Charge {
    /// # Panics
    ///
    /// At the limit.
    pub fn add(&mut self, bytes: usize) {
        self.0 += bytes;
        target::charge(bytes);
    }

    /// Takes it off this thread's count. Gives how much it was.
    pub fn lift(&mut self) -> usize {
        core::mem::take(self).0
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        target::refund(self.0);
    }
}

/// The error of [`check_stack`]: the thread has nearly used up its stack limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StackLimit;

impl fmt::Display for StackLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("recursion reached the stack limit")
    }
}

impl Error for StackLimit {}
