//! The values that were alive at a call that looped, until the original would have dropped them.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::Cell;
use core::mem::{self, MaybeUninit};
use core::ptr::NonNull;
use core::slice;

use super::frame::with_room_to_drop;
use super::part::Afterwards;
use crate::stack::Charge;
use crate::stack::private::Empty;
use crate::verdict::{No, Verdict, Yes};

/// When a value was kept: after how many levels, and after how many parts of the next.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Position(u64);

impl Position {
    /// The macro gives no rank that needs more.
    const RANK_BITS: u32 = 16;

    /// Nothing is kept earlier.
    pub(super) const FIRST: Self = Self(0);

    #[inline]
    pub(super) fn new(level: usize, rank: usize) -> Self {
        Self((level as u64) << Self::RANK_BITS | rank as u64)
    }

    pub(super) fn level(self) -> usize {
        (self.0 >> Self::RANK_BITS) as usize
    }
}

/// Follows each value.
struct Footer {
    position: Position,
    /// Pops the value and drops it.
    drop: unsafe fn(&mut Kept),
}

/// What fits without an allocation.
pub(super) const INLINE_BYTES: usize = 768;
/// The same, in a frame that recursion repeats.
pub(super) const SMALL_BYTES: usize = 192;
/// What fits in the first allocation of a loop that has no room in its frame.
const BOXED_BYTES: usize = 256;
/// How much is kept between two looks at the stack limit.
const BYTES_PER_CHECK: usize = 16 << 10;

/// Where a [`Kept`] starts. A loop that keeps nothing never touches it.
#[repr(C)]
pub(super) struct Room<const BYTES: usize = 0> {
    kept: MaybeUninit<Kept>,
    /// `BYTES`, so that a thin pointer to a `Room<0>` can stand for any room.
    size: usize,
    bytes: MaybeUninit<[u8; BYTES]>,
}

impl<const BYTES: usize> Room<BYTES> {
    #[inline]
    pub(super) fn new() -> Self {
        Self { kept: MaybeUninit::uninit(), size: BYTES, bytes: MaybeUninit::uninit() }
    }
}

impl Room {
    /// An empty stack, which the caller has to empty again and [close](Kept::close).
    ///
    /// # Safety
    ///
    /// `room` is cast from a pointer to a room of any size. That is used only through the result, and
    /// outlives it.
    #[inline]
    pub(super) unsafe fn open(room: NonNull<Self>) -> NonNull<Kept> {
        // SAFETY: by `repr(C)` these are fields of the live room, whatever its size, so they are not
        // null and do not overlap. No reference narrows the pointer.
        unsafe {
            let start = NonNull::new_unchecked(&raw mut (*room.as_ptr()).bytes).cast();
            let kept = NonNull::new_unchecked(&raw mut (*room.as_ptr()).kept).cast();
            kept.write(Kept {
                start,
                len: 0,
                end: (*room.as_ptr()).size,
                uncharged: 0,
                heap: None,
                is_boxed: false,
            });
            kept
        }
    }
}

/// Declares `$room` for a new chain: a [`Room`] in this frame. If recursion repeats that, the room is
/// small, and is there only if the loop is known to keep something.
macro_rules! room {
    ($room:ident, $Calls:ty) => {
        use $crate::tailrec::kept::{INLINE_BYTES, Room, SMALL_BYTES};
        let (mut large, mut small);
        // rustc gives a branch that is not taken no part of the frame.
        let $room: Option<NonNull<Room>> = if const { <$Calls>::ALL_LOOP } {
            large = Room::<INLINE_BYTES>::new();
            Some(NonNull::from(&mut large).cast())
        } else if const { <$Calls>::ANY_KEEPS } {
            small = Room::<SMALL_BYTES>::new();
            Some(NonNull::from(&mut small).cast())
        } else {
            None
        };
    };
}
pub(super) use room;

/// A stack of values of any types, packed without alignment. Its owner empties it.
pub(super) struct Kept {
    /// In the room, or in `heap` once the stack has outgrown that.
    start: NonNull<MaybeUninit<u8>>,
    len: usize,
    /// How far `len` can grow before the next call of `make_room`. So many bytes lie at `start`.
    end: usize,
    /// The bytes that have not been charged to the stack limit yet.
    uncharged: usize,
    heap: Option<(Vec<MaybeUninit<u8>>, Charge)>,
    is_boxed: bool,
}

impl Kept {
    /// As [`Room::open`], in a room of its own.
    #[inline(never)]
    pub(super) fn boxed() -> NonNull<Self> {
        let room = NonNull::from(Box::leak(Box::new(Room::<BOXED_BYTES>::new()))).cast();
        // SAFETY: nothing else knows the room, and it lives until the stack is closed.
        unsafe {
            let mut kept = Room::open(room);
            kept.as_mut().is_boxed = true;
            kept
        }
    }

    /// # Safety
    ///
    /// `this` is from [`Room::open`] or [`Self::boxed`], and is not used again.
    #[inline]
    pub(super) unsafe fn close(this: NonNull<Self>) {
        // SAFETY: the stack is read once. It is the first field of its room, and its pointer was
        // made from the room's with no reference between.
        unsafe {
            if this.read().is_boxed {
                drop(Box::from_raw(this.cast::<Room<BOXED_BYTES>>().as_ptr()));
            }
        }
    }

    /// # Safety
    ///
    /// `offset` is at most `self.end`.
    #[inline]
    unsafe fn at<T>(&self, offset: usize) -> NonNull<T> {
        // SAFETY: `end` bytes lie at `start`.
        unsafe { self.start.add(offset).cast() }
    }

    /// # Panics
    ///
    /// At the stack limit.
    ///
    /// # Safety
    ///
    /// What `value` borrows stays valid until it is popped.
    #[inline]
    pub(super) unsafe fn push<T>(&mut self, position: Position, value: T) {
        let size = size_of::<T>() + size_of::<Footer>();
        self.uncharged += const { charged_bytes::<T>() };
        if self.end - self.len < size {
            self.make_room(size);
        }
        // SAFETY: `size` bytes are free at `len`. The footer pops a `T` from right before it.
        unsafe {
            let place = self.at::<T>(self.len);
            place.write_unaligned(value);
            let drop = |kept: &mut Self| with_room_to_drop::<T, _>(|| drop(kept.pop::<T>()));
            place.add(1).cast().write_unaligned(Footer { position, drop });
        }
        self.len += size;
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, size: usize) {
        let room = size.max(self.len.min(BYTES_PER_CHECK));
        let (bytes, charge) = self.heap.get_or_insert_with(|| {
            let mut bytes = Vec::with_capacity(self.len + room);
            // SAFETY: `len` bytes lie at `start`, and these are valid whatever they hold.
            bytes
                .extend_from_slice(unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) });
            (bytes, Charge::default())
        });
        // SAFETY: as above. The capacity is at least `end`, or was just made for `len`.
        unsafe { bytes.set_len(self.len) };
        bytes.reserve(room);
        // SAFETY: a vector's pointer is not null.
        self.start = unsafe { NonNull::new_unchecked(bytes.as_mut_ptr()) };
        self.end = self.len + room;
        charge.add(mem::take(&mut self.uncharged));
    }

    /// What it has charged to this thread's limit, if it has outgrown its room.
    #[inline]
    pub(super) fn charge(&mut self) -> Option<&mut Charge> {
        self.heap.as_mut().map(|(_, charge)| charge)
    }

    /// # Safety
    ///
    /// The last value is a `T`.
    #[inline]
    unsafe fn pop<T>(&mut self) -> T {
        self.len -= size_of::<T>() + size_of::<Footer>();
        // SAFETY: `push` wrote it there, and it is now outside the stack.
        unsafe { self.at::<T>(self.len).read_unaligned() }
    }

    /// As `pop`, for a value that only passed through and so does not count towards the limit.
    ///
    /// # Safety
    ///
    /// The last value is a `T`.
    #[inline]
    pub(super) unsafe fn take_back<T>(&mut self) -> T {
        self.uncharged = self.uncharged.saturating_sub(const { charged_bytes::<T>() });
        // SAFETY: the caller's promise.
        unsafe { self.pop() }
    }

    #[inline]
    fn last_footer(&self) -> Option<Footer> {
        let offset = self.len.checked_sub(size_of::<Footer>())?;
        // SAFETY: a stack that is not empty ends in a footer.
        Some(unsafe { self.at::<Footer>(offset).read_unaligned() })
    }

    /// Drops the values at `first` and after, youngest first. It stops if one of them panics, and
    /// then `current` is that one's position.
    #[inline]
    pub(super) fn drop_until_panic(&mut self, first: Position, current: &Cell<Position>) {
        while let Some(footer) = self.last_footer().filter(|footer| footer.position >= first) {
            current.set(footer.position);
            // SAFETY: it is the footer of the last value.
            unsafe { (footer.drop)(self) };
        }
    }

    /// Drops the values at `first` and after, youngest first, and goes on if one of them panics.
    pub(super) fn drop_from(&mut self, first: Position) {
        let mut this = NonNull::from(self);
        // SAFETY: the two uses of `this` follow one another.
        let mut drop_all =
            move || unsafe { this.as_mut() }.drop_until_panic(first, &Cell::new(first));
        let _after_a_panic = Afterwards(drop_all);
        drop_all();
    }
}

/// What a kept `T` counts towards the limit. At least a word, so that an endless loop reaches that.
const fn charged_bytes<T>() -> usize {
    if size_of::<T>() > size_of::<usize>() { size_of::<T>() } else { size_of::<usize>() }
}

/// Generic code cannot ask whether a type is a string, which need not be kept.
#[inline(always)]
pub(super) fn is_worth_keeping<V>() -> bool {
    typeid::of::<V>() != TypeId::of::<String>()
}

/// What becomes of a value that is alive at a call: it holds if the call can loop.
///
/// The first verdict is that nobody can tell when the value is dropped. The second is that it can be
/// moved, and so kept.
#[derive(Clone, Copy, Default)]
pub struct Fate<Harmless, Movable>(pub Harmless, pub Movable);

impl<Harmless: Verdict, Movable: Verdict> Verdict for Fate<Harmless, Movable> {
    const HOLDS: bool = Harmless::HOLDS || Movable::HOLDS;
    const KEEPS: bool = !Harmless::HOLDS && Movable::HOLDS;
    type Assumed = ();
    type Refuted = ();
    const ASSUMED: Option<()> = Some(());
    const REFUTED: Option<()> = Some(());
}

impl<Harmless: Verdict, Movable: Verdict> Fate<Harmless, Movable> {
    /// Whether the value has to be kept, and can be.
    #[inline(always)]
    pub fn is_kept(self) -> bool {
        Self::KEEPS
    }

    /// The second verdict.
    #[inline(always)]
    pub fn movable(self) -> Movable {
        self.1
    }
}

/// Runs `$keep` if the [`Fate`] says so. Gives the type of what it keeps.
#[doc(hidden)]
#[macro_export]
macro_rules! __if_kept {
    ($fate:expr, $keep:expr) => {
        match $crate::__private::tailrec::Fate::is_kept($fate) {
            #[allow(unreachable_code, unused_unsafe, clippy::used_underscore_binding)]
            true => {
                $crate::__private::tailrec::assume($crate::__private::tailrec::Fate::movable(
                    $fate,
                ));
                $keep
            }
            false => $crate::__private::tailrec::Ty::NEW,
        }
    };
}

/// The verdict that a field which was moved out, of type `T`, has an empty value.
pub trait Refills<T> {
    /// What makes the field's owner whole again.
    fn none(self) -> T;
}

impl<T: Empty> Refills<T> for Yes {
    #[inline]
    fn none(self) -> T {
        T::empty()
    }
}

impl<T> Refills<T> for No {
    fn none(self) -> T {
        self.unreachable()
    }
}
