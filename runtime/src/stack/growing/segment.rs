//! A stack of the guard's own, mapped straight from the system.

use core::ffi::c_void;
use core::iter;
use core::ops::Range;
use core::ptr::NonNull;
use std::io;

use corosensei::stack::valgrind::ValgrindStackRegistration;
use corosensei::stack::{Stack, StackPointer};

use super::os;
use super::size::{HUGE_PAGE, SegmentSize};

/// A multiple of the page size, and of Windows' allocation granularity, on every target.
const GRANULE: usize = 64 << 10;

/// Address space that nothing else uses. It starts out inaccessible.
struct Reservation {
    start: NonNull<c_void>,
    len: usize,
}

impl Reservation {
    fn new(hint: usize, len: usize) -> io::Result<Self> {
        Ok(Self { start: os::reserve(hint, len)?, len })
    }

    /// Looks for a place that ends below `ceiling`, at ever greater distances.
    fn below(ceiling: usize, len: usize) -> Option<Self> {
        let distances = iter::successors(len.checked_mul(2), |far| far.checked_add(far / 2));
        let hints = distances.map_while(|distance| ceiling.checked_sub(distance));
        // With no hint, most systems choose such a place anyway.
        iter::once(0)
            .chain(hints)
            .filter_map(|hint| Self::new(hint - hint % GRANULE, len).ok())
            .find(|reservation| reservation.start.addr().get() + len <= ceiling)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: this is the whole of one reservation. Frames live in it only during
        // `corosensei::on_stack`, which borrows the segment that owns it.
        unsafe { os::release(self.start, self.len) };
    }
}

pub struct Segment {
    /// The lowest usable byte. At least one inaccessible granule lies beneath it.
    bottom: NonNull<c_void>,
    size: SegmentSize,
    /// The lowest ceiling that this segment serves.
    ceiling: usize,
    _valgrind: ValgrindStackRegistration,
    reservation: Reservation,
}

impl Segment {
    /// Maps at least `size`, below `ceiling` if there is any place there.
    pub fn new(size: SegmentSize, ceiling: usize) -> io::Result<Self> {
        let alignment = if size.working < HUGE_PAGE { GRANULE } else { HUGE_PAGE };
        let too_large = || io::Error::from(io::ErrorKind::OutOfMemory);
        let working = size.working.checked_next_multiple_of(alignment).ok_or_else(too_large)?;
        let slack = size.slack.next_multiple_of(GRANULE);
        let size = SegmentSize { working, slack };
        let len = size.total().checked_add(GRANULE + alignment).ok_or_else(too_large)?;
        let reservation = match Reservation::below(ceiling, len) {
            Some(reservation) => reservation,
            None => Reservation::new(0, len)?,
        };

        let start = reservation.start.addr().get();
        let offset = (start + GRANULE + slack).next_multiple_of(alignment) - slack - start;
        // SAFETY: `offset < GRANULE + alignment`, so `offset + size.total()` is less than `len`.
        let bottom = unsafe { reservation.start.byte_add(offset) };
        // SAFETY: as above, the range is part of a reservation that nothing uses yet. Its start and
        // both sizes are multiples of `GRANULE`.
        unsafe { os::commit(bottom, size) }?;
        Ok(Self {
            bottom,
            size,
            // If there was no place below the ceiling, looking again would not find one either.
            ceiling: ceiling.min(start + len),
            _valgrind: ValgrindStackRegistration::new(bottom.as_ptr().cast(), size.total()),
            reservation,
        })
    }

    #[inline]
    pub fn size(&self) -> SegmentSize {
        self.size
    }

    #[inline]
    pub fn bounds(&self) -> Range<usize> {
        let bottom = self.bottom.addr().get();
        bottom..bottom + self.size.total()
    }

    #[inline]
    pub fn serves(&self, size: SegmentSize, ceiling: usize) -> bool {
        self.size.serves(size) && self.ceiling <= ceiling
    }

    /// Lets the system take the pages back when it needs them. False if it cannot do that.
    pub fn make_reclaimable(&mut self) -> bool {
        // SAFETY: the range was committed in `new`. It holds no frame, because `on_stack` would
        // hold the `&mut` that we have.
        unsafe { os::make_reclaimable(self.bottom, self.size.total()) }
    }
}

// SAFETY: `base` and `limit` enclose the usable bytes, which are at least a granule, and the
// inaccessible pages beneath them. Both are page-aligned, and `self` owns all that lies between.
unsafe impl Stack for Segment {
    #[inline]
    fn base(&self) -> StackPointer {
        self.bottom.addr().saturating_add(self.size.total())
    }

    #[inline]
    fn limit(&self) -> StackPointer {
        self.reservation.start.addr()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        corosensei::stack::StackTebFields {
            StackBase: self.base().get(),
            StackLimit: self.bottom.addr().get(),
            DeallocationStack: self.limit().get(),
            GuaranteedStackBytes: 0,
        }
    }

    /// The whole segment is committed, so Windows has no limit to move.
    #[cfg(windows)]
    fn update_teb_fields(&mut self, _stack_limit: usize, _guaranteed_stack_bytes: usize) {}
}
