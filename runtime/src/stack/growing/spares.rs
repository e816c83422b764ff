//! The segments that a thread keeps between uses, so that a crossing makes no system call.

use core::cell::RefCell;
use core::ops::{Deref, DerefMut};

use super::current;
use super::segment::Segment;
use super::size::{LARGEST_SPARE, SegmentSize};

/// The most that an idle thread keeps where the system cannot take it back, beside the slack of one
/// segment. Slack counts, since nothing tells whether it was touched.
const RESIDENT_BYTES: usize = 16 << 20;

/// Fixed, so that the guard never calls the global allocator.
const CAPACITY: usize = if usize::BITS < 64 { 4 } else { 32 };

/// Idle segments in `slots[..len]`, from the least to the most recently used.
struct IdleSegments {
    slots: [Option<Segment>; CAPACITY],
    len: usize,
    /// How many of the first slots the system may reclaim.
    reclaimable: usize,
    /// The total size of the others.
    resident_bytes: usize,
}

std::thread_local! {
    static SPARES: RefCell<IdleSegments> = const {
        let slots = [const { None }; CAPACITY];
        RefCell::new(IdleSegments { slots, len: 0, reclaimable: 0, resident_bytes: 0 })
    };
}

/// `None` once the thread has destroyed its spares, or in a signal handler that interrupted them.
#[inline]
fn with_spares<R>(action: impl FnOnce(&mut IdleSegments) -> R) -> Option<R> {
    SPARES.try_with(|spares| Some(action(&mut *spares.try_borrow_mut().ok()?))).ok()?
}

impl IdleSegments {
    #[inline]
    fn take(&mut self, size: SegmentSize, ceiling: usize) -> Option<Segment> {
        let serves =
            |slot: &Option<Segment>| slot.as_ref().is_some_and(|s| s.serves(size, ceiling));
        let index = self.slots[..self.len].iter().rposition(serves)?;
        self.remove(index)
    }

    #[inline]
    fn remove(&mut self, index: usize) -> Option<Segment> {
        let segment = self.slots[index].take()?;
        if index + 1 < self.len {
            self.slots[index..self.len].rotate_left(1);
        }
        self.len -= 1;
        if index < self.reclaimable {
            self.reclaimable -= 1;
        } else {
            self.resident_bytes -= segment.size().total();
        }
        Some(segment)
    }

    #[inline]
    fn put(&mut self, segment: Segment) {
        if self.len == CAPACITY {
            self.remove(0);
        }
        self.resident_bytes += segment.size().total();
        self.slots[self.len] = Some(segment);
        self.len += 1;
        while self.resident_bytes > RESIDENT_BYTES + current::slack_of_thread() {
            self.give_up_oldest_resident();
        }
    }

    #[cold]
    fn give_up_oldest_resident(&mut self) {
        let oldest = self.slots[self.reclaimable].as_mut().expect("a resident segment");
        if oldest.make_reclaimable() {
            self.resident_bytes -= oldest.size().total();
            self.reclaimable += 1;
        } else {
            self.remove(self.reclaimable);
        }
    }
}

/// A segment in use. It joins the spares when dropped, unless it is very large.
pub struct Lease(Option<Segment>);

/// A segment of at least `size`, below `ceiling` if there is any place there.
#[inline]
pub fn lease(size: SegmentSize, ceiling: usize) -> Lease {
    let spare = with_spares(|spares| spares.take(size, ceiling)).flatten();
    Lease(Some(spare.unwrap_or_else(|| map(size, ceiling))))
}

#[cold]
fn map(size: SegmentSize, ceiling: usize) -> Segment {
    let bytes = size.total();
    Segment::new(size, ceiling)
        .unwrap_or_else(|error| panic!("could not map {bytes} more bytes of stack: {error}"))
}

impl Deref for Lease {
    type Target = Segment;

    #[inline]
    fn deref(&self) -> &Segment {
        self.0.as_ref().expect("a segment until the lease is dropped")
    }
}

impl DerefMut for Lease {
    #[inline]
    fn deref_mut(&mut self) -> &mut Segment {
        self.0.as_mut().expect("a segment until the lease is dropped")
    }
}

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        if let Some(segment) = self.0.take().filter(|it| it.size().total() <= LARGEST_SPARE) {
            with_spares(|spares| spares.put(segment));
        }
    }
}
