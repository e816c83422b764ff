//! How much stack stays free, and how large a segment is.
//!
//! Nothing tells the guard how far it is from one check to the next. But a step that works without
//! the guard fits in the stack that the code started on. So that stack is left when half of it is
//! used, and each segment has as much *slack* beneath it as the whole. A step of under half then fits
//! after any check. A longer one fits the first time, and ends in the half where the check fails.

use super::{DEFAULT_FRAME, Purpose};

/// What stays free beneath the largest frame, for unguarded callees, signals and the slow path.
pub const RESERVE: usize = 64 << 10;

pub const HUGE_PAGE: usize = 2 << 20;

/// Whether memory that is never touched still runs out: as addresses, or as Windows' commit charge.
const IS_SCARCE: bool = cfg!(windows) || usize::BITS < 64;

const MOST_SLACK: usize = if IS_SCARCE { 8 << 20 } else { 64 << 20 };

/// Stands for the size of another library's stack.
pub const FOREIGN_SLACK: usize = if IS_SCARCE { 1 << 20 } else { 8 << 20 };

/// The largest segment that a thread keeps for reuse, slack included.
pub const LARGEST_SPARE: usize = if IS_SCARCE { 24 << 20 } else { 96 << 20 };

/// The slack for code that was written for a stack of `bytes`.
#[inline]
pub fn slack_for(bytes: usize) -> usize {
    bytes.min(MOST_SLACK)
}

/// What stays free of a stack of `bytes` that has no slack, beyond a default frame and `RESERVE`.
pub fn held_back(bytes: usize) -> usize {
    slack_for(bytes / 2).saturating_sub(DEFAULT_FRAME)
}

/// What must be free for a frame of `frame` bytes to start.
#[inline]
pub fn room_for(frame: usize) -> usize {
    frame.max(DEFAULT_FRAME).saturating_add(RESERVE)
}

/// The two parts of a segment.
#[derive(Clone, Copy)]
pub struct SegmentSize {
    /// Where checks pass.
    pub working: usize,
    /// What lies beneath that, and is touched only by a long step.
    pub slack: usize,
}

impl SegmentSize {
    /// Many threads only ever touch the top of their first segment, so it takes no huge page.
    #[inline]
    pub fn first(slack: usize) -> Self {
        Self { working: HUGE_PAGE / 2, slack }
    }

    /// It grows with the slack, which would otherwise be most of what a deep recursion maps.
    #[inline]
    pub fn later(slack: usize) -> Self {
        Self { working: (2 * HUGE_PAGE).max(if IS_SCARCE { slack } else { slack / 4 }), slack }
    }

    /// Large enough that a call which asks for `frame` bytes again can stay on it, even after the
    /// copies that are made on the way there.
    #[inline]
    pub fn holding(self, frame: usize, purpose: Purpose) -> Self {
        let room = room_for(frame);
        let more = if purpose == Purpose::Scope { room.min(2 * HUGE_PAGE) } else { room };
        let working = room.saturating_add(more.saturating_mul(2));
        Self { working: self.working.max(working), slack: self.slack.max(slack_for(frame)) }
    }

    /// After a call went `depth` bytes down a segment and into its slack. All of that may have come
    /// before its check, and come again when the call starts over on this one.
    pub fn after_overshoot(self, depth: usize) -> Self {
        Self { working: self.working.max(room_for(0) + depth.min(self.slack) + HUGE_PAGE), ..self }
    }

    #[inline]
    pub fn total(self) -> usize {
        self.working.saturating_add(self.slack)
    }

    /// Whether it will do for `wanted`. One that is far larger would cost a system call at each return.
    #[inline]
    pub fn serves(self, wanted: Self) -> bool {
        self.working >= wanted.working
            && self.slack >= wanted.slack
            && self.total() / 4 <= wanted.total()
    }
}
