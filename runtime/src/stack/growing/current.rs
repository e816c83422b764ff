//! Which stack the thread is on, and how much of it guarded code may use.

use core::arch::asm;
use core::cell::Cell;
use core::ops::Range;

use super::{DEFAULT_FRAME, RESERVE, os};

pub const DEFAULT_LIMIT: usize = if usize::BITS < 64 { 256 << 20 } else { 1 << 30 };

/// How far a stack's edge can move, and how far it does at each crossing.
const PLAY: usize = 32 << 10;
const STEP: usize = 512;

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
    /// What no frame may reach into, above `bottom`.
    margin: usize,
    /// The bytes on earlier stacks that count towards the limit.
    pub used_before: usize,
    pub owner: Owner,
    /// Whether the way here led over a foreign stack.
    pub beneath_foreign: bool,
}

impl Stack {
    #[inline]
    pub const fn new(
        bounds: Range<usize>,
        owner: Owner,
        used_before: usize,
        beneath_foreign: bool,
    ) -> Self {
        let (bottom, top) = (bounds.start, bounds.end);
        Self { bottom, top, margin: RESERVE + PLAY, used_before, owner, beneath_foreign }
    }

    const fn of_thread(bounds: Range<usize>) -> Self {
        Self::new(bounds, Owner::Thread, 0, false)
    }

    #[inline]
    pub fn holds(&self, pointer: usize) -> bool {
        (self.bottom..self.top).contains(&pointer)
    }

    #[inline]
    fn floor(&self) -> usize {
        self.bottom + self.margin
    }

    /// The bytes that count towards the limit when the stack pointer is at `pointer`.
    #[inline]
    pub fn used_at(&self, pointer: usize) -> usize {
        let here = match self.owner {
            _ if self.holds(pointer) => self.top - pointer,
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
    static CURRENT: Cell<Stack> = const { Cell::new(Stack::of_thread(0..0)) };
    static THREAD: Cell<Option<Stack>> = const { Cell::new(None) };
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
    let pointer = stack_pointer();
    let Window { low, len } = WINDOW.get();
    pointer.wrapping_sub(low) < len
        && (frame <= DEFAULT_FRAME || pointer - CURRENT.get().floor() >= frame)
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
    let thread =
        THREAD.get().unwrap_or_else(|| Stack::of_thread(os::thread_stack().unwrap_or(0..0)));
    THREAD.set(Some(thread));
    if thread.holds(pointer) {
        set(thread);
    }
    CURRENT.get()
}

#[inline]
fn set(stack: Stack) {
    let allowed = limit().saturating_sub(stack.used_before);
    let low = (stack.floor() + DEFAULT_FRAME).max(stack.top.saturating_sub(allowed));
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
    left.margin = if left.margin > RESERVE { left.margin - STEP } else { RESERVE + PLAY };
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
