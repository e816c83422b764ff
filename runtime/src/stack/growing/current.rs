//! Which stack the thread is on, and how much of it guarded code may use.

use core::arch::asm;
use core::cell::Cell;
use core::ops::Range;

use super::size::{self, RESERVE};
use super::{DEFAULT_FRAME, os};

pub const DEFAULT_LIMIT: usize = if usize::BITS < 64 { 256 << 20 } else { 1 << 30 };

/// How far a stack's edge can move, and how far it does at each crossing.
const PLAY: usize = 32 << 10;
const STEP: usize = 512;

/// How much deeper the main thread may go before `RLIMIT_STACK` is read again.
const STAGE: usize = 256 << 10;

#[derive(Clone, Copy)]
pub enum Owner {
    Thread,
    /// A segment. It and those after it stay below `ceiling`.
    Guard {
        ceiling: usize,
    },
    /// Another library, such as stacker.
    Foreign,
}

/// A stack whose bounds are known. It grows down from `top`.
#[derive(Clone, Copy)]
pub struct Stack {
    pub bottom: usize,
    top: usize,
    /// What no frame that a check allows may reach into, above `bottom`.
    margin: usize,
    /// What is added to `margin`, so that the edge can move.
    play: usize,
    /// Checks fail beneath this, so that `survey` gets to run.
    horizon: usize,
    /// The slack of the segments that follow.
    pub slack: usize,
    /// The bytes on earlier stacks that count towards the limit.
    pub used_before: usize,
    pub owner: Owner,
    /// Whether the way here led over a foreign stack.
    pub beneath_foreign: bool,
}

impl Stack {
    /// It is the thread's until `reached` says otherwise, and `unused` bytes are held back.
    #[inline]
    pub const fn new(bounds: Range<usize>, unused: usize, slack: usize) -> Self {
        Self {
            bottom: bounds.start,
            top: bounds.end,
            margin: unused + RESERVE,
            play: PLAY,
            horizon: 0,
            slack,
            used_before: 0,
            owner: Owner::Thread,
            beneath_foreign: false,
        }
    }

    /// A stack that the guard did not make, and that has no slack beneath it.
    pub fn found(bounds: Range<usize>) -> Self {
        let bytes = bounds.len();
        Self::new(bounds, size::held_back(bytes), size::slack_for(bytes))
    }

    #[inline]
    pub fn reached(self, owner: Owner, used_before: usize, beneath_foreign: bool) -> Self {
        Self { used_before, owner, beneath_foreign, ..self }
    }

    /// The part beneath `top`, with `used_before` bytes counted for all that is above.
    pub fn beneath(self, top: usize, used_before: usize) -> Self {
        Self { top: if self.holds(top) { top } else { self.top }, used_before, ..self }
    }

    #[inline]
    pub fn holds(&self, pointer: usize) -> bool {
        (self.bottom..self.top).contains(&pointer)
    }

    #[inline]
    pub fn has_in_margin(&self, pointer: usize) -> bool {
        pointer < self.bottom + self.margin
    }

    #[inline]
    pub fn depth_of(&self, pointer: usize) -> usize {
        self.top - pointer
    }

    #[inline]
    fn floor(&self) -> usize {
        self.bottom + self.margin + self.play
    }

    /// The bytes that count towards the limit when the stack pointer is at `pointer`.
    #[inline]
    pub fn used_at(&self, pointer: usize) -> usize {
        let here = match self.owner {
            _ if self.holds(pointer) => self.depth_of(pointer),
            Owner::Thread => 0,
            // Another library has moved on, from a depth that nothing recorded.
            Owner::Guard { .. } | Owner::Foreign => self.top - self.bottom,
        };
        self.used_before.saturating_add(here)
    }
}

/// The stack pointers at which a default frame may start: `low..low + len`.
///
/// The upper bound matters, because another library's stack may lie at any address.
#[derive(Clone, Copy)]
struct Window {
    low: usize,
    len: usize,
}

// None of these has a destructor, so they stay usable while the thread's destructors run.
std::thread_local! {
    static WINDOW: Cell<Window> = const { Cell::new(Window { low: 0, len: 0 }) };
    static CURRENT: Cell<Stack> = const { Cell::new(Stack::new(0..0, 0, 0)) };
    static THREAD: Cell<Option<Stack>> = const { Cell::new(None) };
    /// The `RLIMIT_STACK` that `THREAD` was found under, if its bounds follow that.
    static RLIMIT: Cell<Option<usize>> = const { Cell::new(None) };
    static LIMIT: Cell<usize> = const { Cell::new(DEFAULT_LIMIT) };
}

/// Reads the register, because a sanitizer may keep a local off the stack.
#[inline(always)]
pub fn stack_pointer() -> usize {
    macro_rules! read {
        ($instruction:literal) => {{
            let pointer;
            // SAFETY: each instruction below copies the stack pointer to the output register. It
            // touches no memory and no flag.
            unsafe { asm!($instruction, out(reg) pointer, options(nomem, nostack, preserves_flags)) };
            pointer
        }};
    }
    cfg_if::cfg_if! {
        if #[cfg(target_arch = "x86_64")] {
            read!("mov {:r}, rsp")
        } else if #[cfg(target_arch = "x86")] {
            read!("mov {}, esp")
        } else if #[cfg(any(target_arch = "arm", target_arch = "aarch64"))] {
            read!("mov {}, sp")
        } else if #[cfg(target_arch = "loongarch64")] {
            read!("move {}, $sp")
        } else {
            read!("mv {}, sp")
        }
    }
}

#[inline(always)]
pub fn has_room(frame: usize) -> bool {
    let (pointer, Window { low, len }) = WINDOW.with(|window| (stack_pointer(), window.get()));
    pointer.wrapping_sub(low) < len
        && (frame <= DEFAULT_FRAME || pointer - CURRENT.get().floor() >= frame)
}

/// Whether each check that passes, on this stack or a later one, leaves room for a step of `bytes`.
#[inline]
pub fn keeps_free(bytes: usize) -> bool {
    let Stack { margin, slack, .. } = CURRENT.get();
    size::slack_for(bytes) <= (margin - RESERVE).min(slack) + DEFAULT_FRAME
}

/// The bytes of stack that count towards the limit.
#[inline]
pub fn used() -> usize {
    #[cold]
    #[inline(never)]
    fn used_elsewhere(pointer: usize) -> usize {
        locate_anew(pointer).used_at(pointer)
    }

    let (pointer, stack) = (stack_pointer(), CURRENT.get());
    if stack.holds(pointer) { stack.used_at(pointer) } else { used_elsewhere(pointer) }
}

#[inline]
pub fn limit() -> usize {
    LIMIT.get()
}

/// The stack that `pointer` is on or, if that is a foreign one, the last known stack.
#[inline]
pub fn locate(pointer: usize) -> Stack {
    let current = CURRENT.get();
    if current.holds(pointer) { current } else { locate_anew(pointer) }
}

#[cold]
fn locate_anew(pointer: usize) -> Stack {
    let thread = THREAD.get().unwrap_or_else(find_thread);
    if thread.holds(pointer) {
        set(thread);
    }
    CURRENT.get()
}

fn find_thread() -> Stack {
    RLIMIT.set(os::stack_rlimit());
    let mut thread = Stack::found(os::thread_stack().unwrap_or(0..0));
    if RLIMIT.get().is_some() {
        thread.horizon = thread.top.saturating_sub(STAGE);
    }
    THREAD.set(Some(thread));
    thread
}

#[inline]
pub fn slack_of_thread() -> usize {
    THREAD.get().map_or(0, |thread| thread.slack)
}

/// `locate`, after a check that failed. That check may pass now.
#[inline]
pub fn survey(pointer: usize) -> Stack {
    let stack = locate(pointer);
    if stack.horizon != 0 && stack.holds(pointer) { follow_rlimit(pointer) } else { stack }
}

/// `locate`, with the main thread's stack as large as `RLIMIT_STACK` now lets it be.
#[cold]
pub fn follow_rlimit(pointer: usize) -> Stack {
    let mut stack = CURRENT.get();
    let unchanged = THREAD.get().filter(|_| os::stack_rlimit() == RLIMIT.get());
    let thread = unchanged.unwrap_or_else(find_thread);
    if matches!(stack.owner, Owner::Thread) && stack.bottom != thread.bottom {
        stack = thread.beneath(stack.top, stack.used_before);
    }
    if stack.holds(pointer) {
        stack.horizon = stack.horizon.min(pointer.saturating_sub(STAGE));
    }
    set(stack);
    locate(pointer)
}

#[inline]
fn set(stack: Stack) {
    let allowed = limit().saturating_sub(stack.used_before);
    let low = (stack.floor() + DEFAULT_FRAME).max(stack.top.saturating_sub(allowed));
    let low = low.max(stack.horizon);
    CURRENT.set(stack);
    WINDOW.set(Window { low, len: stack.top.saturating_sub(low) });
}

/// Makes `stack` the current one until the result is dropped.
#[inline]
pub fn enter(stack: Stack) -> impl Drop {
    struct RestoreStack(Stack);
    impl Drop for RestoreStack {
        #[inline]
        fn drop(&mut self) {
            set(self.0);
        }
    }

    // A subtree that straddles the edge would cross it at every leaf. So each crossing moves the
    // edge down, out of the subtree's way, and at the end back up, where only its root crosses.
    let mut left = CURRENT.get();
    left.play = left.play.checked_sub(STEP).unwrap_or(PLAY);
    set(stack);
    RestoreStack(left)
}

pub fn with_limit<R>(bytes: usize, scope: impl FnOnce() -> R) -> R {
    struct RestoreLimit(usize);
    impl Drop for RestoreLimit {
        fn drop(&mut self) {
            LIMIT.set(self.0);
            set(CURRENT.get());
        }
    }

    let _restore = RestoreLimit(LIMIT.replace(bytes));
    set(CURRENT.get());
    scope()
}
