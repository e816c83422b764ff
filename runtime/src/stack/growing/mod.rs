//! Targets that can switch stacks: decides where a call runs when the check has failed.
//!
//! stacker keeps a private limit, the bottom of the last stack that it knows, and takes all that
//! lies above it for room. So a segment is placed below the stack that it is entered from. There
//! stacker sees no room at all, and grows for itself.

mod current;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod segment;
mod size;
mod spares;

use core::cell::Cell;

use super::{DEFAULT_FRAME, Purpose, StackLimit};
use current::{DEFAULT_LIMIT, Owner, Stack, stack_pointer};
use size::{FOREIGN_SLACK, RESERVE, SegmentSize};

pub use current::{has_room, keeps_free, with_limit};

pub const GROWS_STACK: bool = true;

std::thread_local! {
    /// The bytes that this thread's loops have been charged for.
    static KEPT: Cell<usize> = const { Cell::new(0) };
}

/// Unlike `black_box(false)`, this takes no slot in the frame.
#[inline(always)]
pub fn opaque_false() -> bool {
    stack_pointer() == 0
}

/// `has_room`, once the thread's own stack has been looked up.
pub fn has_room_after_all(frame: usize) -> bool {
    current::survey(stack_pointer());
    has_room(frame)
}

/// How far it is to the end of the stack, unless that is another library's.
#[inline]
pub fn bytes_left() -> Option<usize> {
    let pointer = stack_pointer();
    let left_of = |stack: Stack| stack.holds(pointer).then(|| pointer - stack.bottom);
    left_of(current::locate(pointer)).or_else(|| left_of(current::follow_rlimit(pointer)))
}

#[cfg(feature = "serde")]
#[inline]
pub fn standing() -> super::serde::Standing {
    let home = current::locate(stack_pointer()).slack;
    super::serde::Standing { home, used: used() }
}

/// Runs `call` where `has_room(frame)` holds, or panics at the limit.
pub fn with_room(frame: usize, purpose: Purpose, call: &mut dyn FnMut()) {
    let pointer = stack_pointer();
    let from = current::survey(pointer);
    if has_room(frame) && (purpose != Purpose::Scope || keeps_free(frame)) {
        // This was the thread's first check, or its first at such a depth.
        return call();
    }

    let mut used = from.used_at(pointer);
    let mut refused = used.saturating_add(KEPT.get()) >= current::limit();
    // A second panic from a destructor would abort the process.
    if purpose == Purpose::Drop || (refused && std::thread::panicking()) {
        // What the destructors call gets a whole allowance of its own.
        if current::limit() < DEFAULT_LIMIT {
            return with_limit(DEFAULT_LIMIT, || with_room(frame, Purpose::Drop, call));
        }
        (used, refused) = (0, false);
    }

    let foreign = !from.holds(pointer);
    if foreign && from.beneath_foreign && !refused {
        if let Some(stack) = adopt(pointer, size::room_for(frame), &from, used) {
            let _restore = current::enter(stack);
            return call();
        }
    }

    let (size, ceiling) = match from.owner {
        _ if foreign => (SegmentSize::first(from.slack.max(FOREIGN_SLACK)), pointer),
        Owner::Thread | Owner::Foreign => (SegmentSize::first(from.slack), from.bottom),
        Owner::Guard { ceiling } if purpose == Purpose::Call && from.has_in_margin(pointer) => {
            (SegmentSize::later(from.slack).after_overshoot(from.depth_of(pointer)), ceiling)
        }
        Owner::Guard { ceiling } => (SegmentSize::later(from.slack), ceiling),
    };
    // A refusal needs no more than a default frame.
    let size = size.holding(if refused { 0 } else { frame }, purpose);
    let mut segment = spares::lease(size, ceiling);
    let stack = Stack::new(segment.bounds(), segment.size().slack, size.slack);
    let (owner, beneath_foreign) = (Owner::Guard { ceiling }, foreign || from.beneath_foreign);
    let _restore = current::enter(stack.reached(owner, used, beneath_foreign));
    // The panic hook needs room too, so even a refusal switches first.
    corosensei::on_stack(&mut *segment, move || if refused { refuse() } else { call() });
}

/// The rest of the foreign stack that `pointer` is on, if that is well over `room`.
///
/// This is for recursion that alternates with stacker's, where each would otherwise move off the
/// other's stack at every level.
#[cold]
fn adopt(pointer: usize, room: usize, from: &Stack, mut used: usize) -> Option<Stack> {
    let bottom = os::bottom_of_stack_at(pointer)?;
    if let Owner::Guard { .. } = from.owner {
        // stacker leaves a segment at its first check, so next to nothing of it was used.
        used = used.min(from.used_before);
    }
    let bytes = pointer.saturating_sub(bottom);
    (bytes - size::held_back(bytes) > room.saturating_add(RESERVE))
        .then(|| Stack::found(bottom..pointer).reached(Owner::Foreign, used, true))
}

#[cold]
fn refuse() -> ! {
    panic!(
        "recursion reached the stack limit of {} bytes; if it does end, raise the limit with \
         `modcons::with_stack_limit`",
        current::limit()
    )
}

#[inline]
pub fn check_limit() -> Result<(), StackLimit> {
    let limit = current::limit();
    let margin = (DEFAULT_FRAME + RESERVE).min(limit / 2);
    if used() < limit - margin { Ok(()) } else { Err(StackLimit) }
}

#[inline]
fn used() -> usize {
    current::used().saturating_add(KEPT.get())
}

/// A thread's limit, and how much of it is used, for work that goes on in another thread.
#[cfg(feature = "fork")]
#[derive(Clone, Copy)]
pub struct Allowance {
    limit: usize,
    used: usize,
}

#[cfg(feature = "fork")]
impl Allowance {
    #[inline]
    pub fn here() -> Self {
        if std::thread::panicking() {
            // The other thread does not know that a refusal would abort the process.
            return Self { limit: current::limit().max(DEFAULT_LIMIT), used: 0 };
        }
        Self { limit: current::limit(), used: used() }
    }

    /// Runs `work` under this in place of the thread's own. It must not unwind.
    pub fn apply(self, work: impl FnOnce()) {
        let pointer = stack_pointer();
        let _restore = current::enter(current::locate(pointer).beneath(pointer + 1, self.used));
        let kept = KEPT.replace(0);
        with_limit(self.limit, work);
        KEPT.set(kept);
    }
}

pub fn charge(bytes: usize) {
    KEPT.set(KEPT.get() + bytes);
    // A second panic from a destructor would abort the process.
    assert!(
        used() < current::limit() || std::thread::panicking(),
        "a loop reached the stack limit of {} bytes with the values that it keeps; write \
         `#[tailcall]` to have them dropped before the call, or raise the limit with \
         `modcons::with_stack_limit`",
        current::limit()
    );
}

pub fn refund(bytes: usize) {
    KEPT.set(KEPT.get() - bytes);
}
