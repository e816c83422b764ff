//! Takes a chain apart when its last hole is never filled: innermost first, as unwinding would.
//!
//! The levels only point inwards, and a record of the way back would take memory just when it may
//! have run out. So a stretch of levels is cut into a few shorter ones, which are done last to first.

use core::cell::Cell;
use core::ops::Range;
use core::ptr::NonNull;

use super::Trail;
use super::kept::{Kept, Position, Room};
use super::part::Afterwards;

/// Into how many pieces a stretch is cut. Each cut walks the stretch once, and takes one frame.
const PIECES: usize = 32;

/// Drops the first `count` levels, and all that is kept.
///
/// # Safety
///
/// The levels that `trail` describes start at `root`, and are not used again. The hole of level
/// `count - 1` holds nothing to drop. `kept` is the chain's.
pub(super) unsafe fn abandon(
    root: NonNull<u8>,
    count: usize,
    trail: &impl Trail,
    kept: Option<NonNull<Kept>>,
) {
    let mut room = Room::<0>::new();
    // SAFETY: the room outlives this stack, which stays empty and so has nothing to drop.
    let mut kept = kept.unwrap_or_else(|| unsafe { Room::open(NonNull::from(&mut room)) });
    // SAFETY: the levels are done with `kept` by then.
    let _before_any_level = Afterwards(move || unsafe { kept.as_mut() }.drop_from(Position::FIRST));
    // SAFETY: the caller's promise.
    unsafe { stretch(root, 0..count, trail, kept) }
}

/// # Safety
///
/// As for [`abandon`], with the first of `levels` at `first`.
unsafe fn stretch(
    first: NonNull<u8>,
    levels: Range<usize>,
    trail: &impl Trail,
    kept: NonNull<Kept>,
) {
    if levels.len() < 2 {
        // SAFETY: the level is at `first`, and those after it are gone.
        return levels
            .for_each(|level| unsafe { (trail.shape(level, first).abandon)(first, level, kept) });
    }
    let length = levels.len().div_ceil(PIECES);
    let piece = |number: usize| {
        let start = levels.start + number * length;
        start..levels.end.min(start + length)
    };
    let (mut starts, count) = ([first; PIECES], levels.len().div_ceil(length));
    for number in 1..count {
        // SAFETY: the levels of the piece before are all still there.
        starts[number] = unsafe { walk(starts[number - 1], piece(number - 1), trail) };
    }
    let left = Cell::new(count);
    let drop_all = || {
        while let Some(number) = left.get().checked_sub(1) {
            left.set(number);
            // SAFETY: each piece is done once, after those that follow it.
            unsafe { stretch(starts[number], piece(number), trail, kept) }
        }
    };
    let _after_a_panic = Afterwards(drop_all);
    drop_all();
}

/// The address of the level that follows `levels`.
///
/// # Safety
///
/// They are levels that `trail` describes, and the first is at `first`.
unsafe fn walk(first: NonNull<u8>, levels: Range<usize>, trail: &impl Trail) -> NonNull<u8> {
    // SAFETY: each level lies in the hole of the one before.
    levels.fold(first, |at, level| unsafe { (trail.shape(level, at).hole)(at) })
}

/// Drops what is kept, now that the last hole is filled.
///
/// If a destructor panics, the original has built the levels inside that value's round, and may not
/// have built the round's own. So the first are dropped as one value, and the others are abandoned.
///
/// # Safety
///
/// The `count` levels that `trail` describes start at `root`, and make a whole value, whose last hole
/// `drop_last` can drop. It is not used again if this unwinds. `kept` is the chain's, and holds nothing
/// from after the last level.
#[inline]
pub(super) unsafe fn release(
    root: NonNull<u8>,
    count: usize,
    drop_last: unsafe fn(NonNull<u8>),
    trail: &impl Trail,
    kept: NonNull<Kept>,
) {
    let current = Cell::new(Position::FIRST);
    let after_a_panic = Afterwards(|| {
        // SAFETY: nothing is kept from after the last level, so level number `current.level()`
        // exists. Once what is in its hole is dropped, it is the last of a chain to abandon.
        unsafe {
            let unbuilt = current.get().level() + 1;
            let built = walk(root, 0..unbuilt, trail);
            (if unbuilt == count { drop_last } else { trail.shape(unbuilt, built).drop })(built);
            abandon(root, unbuilt, trail, Some(kept));
        }
    });
    // SAFETY: the closure uses `kept` only after this has ended.
    unsafe { { kept }.as_mut() }.drop_until_panic(Position::FIRST, &current);
    core::mem::forget(after_a_panic);
}
