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
mod spares;

use core::cell::Cell;

use super::{DEFAULT_FRAME, Purpose, StackLimit};
use current::{DEFAULT_LIMIT, Owner, Stack, stack_pointer};
use segment::HUGE_PAGE;

pub use current::{has_room, with_limit};

pub const GROWS_STACK: bool = true;

/// What stays free beneath the largest frame, for unguarded callees, signals and the slow path.
const RESERVE: usize = 64 << 10;

/// Many threads only ever touch the top of their first segment, so it takes no huge page.
const FIRST_SEGMENT: usize = HUGE_PAGE / 2;
const LATER_SEGMENT: usize = HUGE_PAGE * 2;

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
    current::locate(stack_pointer());
    has_room(frame)
}

/// How far it is to the end of the stack, unless that is another library's.
pub fn bytes_left() -> Option<usize> {
    let pointer = stack_pointer();
    let stack = current::locate(pointer);
    stack.holds(pointer).then(|| pointer - stack.bottom)
}

/// Runs `call` where `has_room(frame)` holds, or panics at the limit.
pub fn with_room(frame: usize, purpose: Purpose, call: &mut dyn FnMut()) {
    let pointer = stack_pointer();
    let from = current::locate(pointer);
    if has_room(frame) {
        // This was the thread's first check.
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
    let room = frame.max(DEFAULT_FRAME).saturating_add(RESERVE);
    if foreign && from.beneath_foreign && !refused {
        if let Some(stack) = adopt(pointer, room, &from, used) {
            let _restore = current::enter(stack);
            return call();
        }
    }

    let (size, ceiling) = match from.owner {
        _ if foreign => (FIRST_SEGMENT, pointer),
        Owner::Thread | Owner::Foreign => (FIRST_SEGMENT, from.bottom),
        Owner::Guard { ceiling } => (LATER_SEGMENT, ceiling),
    };
    let mut segment = spares::lease(size.max(room.saturating_mul(3)), ceiling);
    let (owner, beneath_foreign) = (Owner::Guard { ceiling }, foreign || from.beneath_foreign);
    let _restore = current::enter(Stack::new(segment.bounds(), owner, used, beneath_foreign));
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
    (pointer.saturating_sub(bottom) > room.saturating_add(RESERVE))
        .then(|| Stack::new(bottom..pointer, Owner::Foreign, used, true))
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
    let pointer = stack_pointer();
    current::locate(pointer).used_at(pointer).saturating_add(KEPT.get())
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
