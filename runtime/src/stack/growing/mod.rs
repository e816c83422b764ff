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

use core::ops::Range;

use super::{DEFAULT_FRAME, Purpose, StackLimit};
use current::{DEFAULT_LIMIT, Owner, Stack, stack_pointer};
use segment::{HUGE_PAGE, Segment};

pub use current::{has_room, with_limit};

pub const GROWS_STACK: bool = true;

/// What stays free beneath the largest frame, for unguarded callees, signals and the slow path.
const RESERVE: usize = 64 << 10;

/// Many threads only ever touch the top of their first segment, so it takes no huge page.
const FIRST_SEGMENT: usize = HUGE_PAGE / 2;
const LATER_SEGMENT: usize = HUGE_PAGE * 2;

/// `has_room`, once the thread's own stack has been looked up.
pub fn has_room_after_all(frame: usize) -> bool {
    current::locate(stack_pointer());
    has_room(frame)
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
    let mut refused = used >= current::limit();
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
        // The recursion alternates with stacker's. Each would move away from the other's stack at
        // every level, so stay on this one.
        if let Some(bounds) = foreign_bounds(pointer, room) {
            // stacker leaves a segment at its first check, so next to nothing of that was used.
            let used = if let Owner::Guard { .. } = from.owner {
                used.min(from.used_before)
            } else {
                used
            };
            let _restore = current::enter(Stack::new(bounds, Owner::Foreign, used, true));
            return call();
        }
    }

    let (size, ceiling) = match from.owner {
        Owner::Guard { ceiling } if !foreign => (LATER_SEGMENT, ceiling),
        _ => (FIRST_SEGMENT, pointer),
    };
    let mut lease = spares::lease(size.max(room.saturating_mul(3)), ceiling);
    let segment: &mut Segment = &mut lease;
    let beneath_foreign = foreign || from.beneath_foreign;
    let _restore = current::enter(Stack::new(
        segment.bounds(),
        Owner::Guard { ceiling },
        used,
        beneath_foreign,
    ));
    // The panic hook needs room too, so even a refusal switches first.
    corosensei::on_stack(segment, move || if refused { refuse() } else { call() });
}

/// What is left of the foreign stack that `pointer` is on, if that is well over `room`.
#[cold]
fn foreign_bounds(pointer: usize, room: usize) -> Option<Range<usize>> {
    let bottom = os::bottom_of_stack_at(pointer)?;
    (pointer.saturating_sub(bottom) > room.saturating_add(RESERVE)).then_some(bottom..pointer)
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
    let pointer = stack_pointer();
    let used = current::locate(pointer).used_at(pointer);
    let limit = current::limit();
    let margin = (DEFAULT_FRAME + RESERVE).min(limit / 2);
    if used < limit - margin { Ok(()) } else { Err(StackLimit) }
}
