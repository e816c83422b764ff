//! How deep a reading may go.
//!
//! A marked type can move to another stack. What lies between two of them cannot, because nothing
//! guards its drop: it gets the stack that it is on, and an error where that ends. The exception is
//! a `bulky` value, of which the adapter's frames hold copies that the plain type did not need.
//!
//! An *untyped* value is one that is read with `deserialize_any`, as serde's buffer and
//! `serde_json::Value` are. It may later be cloned, replayed or dropped with no check at all. Its
//! *cost* stands for the stack that this takes: what reading it took, and `SURCHARGE` for each level.

use core::cell::Cell;
use core::fmt;
use core::mem::MaybeUninit;

use serde::de::Error;

use super::{Buffer, Needs, check_limit};
use crate::stack::guard::{apart, frame_moving, guarded_for, has_room};
use crate::stack::{DEFAULT_FRAME, Purpose, StackLimit, target};

/// What a level of a replay may take beyond a level of reading.
const SURCHARGE: usize = 512;

/// The cost of a value over the stack that its drop takes. `Value`'s maps in debug come closest.
const COST_PER_DROP: usize = 4;

/// So little stack that any frame has it to spare.
const TRIFLE: usize = 32 << 10;

/// What stays free beneath the deepest level, for a trifle, its leaves and making the error.
const SPARE: usize = 128 << 10;

/// A buffer is replayed where it was asked for, so its room cannot wait until it is known to be deep.
/// A main thread has this much, and any smaller one gets a segment that is as large as a main thread's.
const FOR_BUFFERS: usize = 2 << 20;

/// Copies of a buffer at each of this many levels take about half a GiB, and that is quadratic.
/// A larger `frame` allows as many times more.
const MOST_COPIED: usize = 4096;

/// How many copies of a value an unoptimised format, adapter and derive hold while it is read.
const COPIES: usize = 32;

/// Where a thread stands, in bytes of stack.
pub struct Standing {
    /// The size of the stack that the code was written for. Every guard leaves half as much free.
    pub home: usize,
    pub used: usize,
}

#[derive(Clone, Copy)]
pub enum Refusal {
    Limit,
    Nesting,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limit => StackLimit.fmt(f),
            Self::Nesting => f.write_str("the input is nested too deeply"),
        }
    }
}

std::thread_local! {
    /// The size of the stack that the reading began on, or zero if there is no reading.
    static HOME: Cell<usize> = const { Cell::new(0) };
    /// `untagged` takes any error for a mismatch and tries on, so a refusal has to be remembered.
    static REFUSED: Cell<Option<Refusal>> = const { Cell::new(None) };
    /// Those of the innermost marked type.
    static NEEDS: Cell<&'static Needs> = const { Cell::new(&Needs::USUAL) };
    /// The greatest cost of an untyped value that the enclosing marked types may still hold.
    static OWED: Cell<usize> = const { Cell::new(0) };
    /// The `position` of the last check, if it also serves the usual types just beneath it.
    static CLEARED: Cell<usize> = const { Cell::new(0) };
    /// The size of the largest `bulky` value that is open beneath the innermost marked type.
    static LARGEST: Cell<usize> = const { Cell::new(0) };
    /// The open levels of an untyped value beneath the innermost marked type.
    static LEVELS: Cell<usize> = const { Cell::new(0) };
    /// The bytes of stack that were left at the first of those levels.
    static START: Cell<usize> = const { Cell::new(0) };
}

/// Defines a guard that puts a value back in each of these variables.
macro_rules! restorer {
    ($Name:ident { $($field:ident: $Type:ty => $KEY:ident),* }) => {
        pub struct $Name { $($field: $Type),* }

        impl Drop for $Name {
            #[inline]
            fn drop(&mut self) {
                $($KEY.set(self.$field);)*
            }
        }
    };
}

restorer!(Reading { home: usize => HOME, refused: Option<Refusal> => REFUSED });
restorer!(Marked {
    needs: &'static Needs => NEEDS,
    owed: usize => OWED,
    levels: usize => LEVELS,
    largest: usize => LARGEST,
    cleared: usize => CLEARED
});
restorer!(Bulky { largest: usize => LARGEST, cleared: usize => CLEARED });
restorer!(Level { levels: usize => LEVELS, start: usize => START });

impl Reading {
    /// Starts a reading with a verdict of its own.
    #[inline]
    pub fn start() -> Self {
        let home = HOME.get();
        if home == 0 {
            HOME.set(target::standing().home.max(1));
        }
        Self { home, refused: REFUSED.take() }
    }

    /// What was refused in this reading, whatever became of the error.
    #[inline]
    pub fn refusal() -> Option<Refusal> {
        REFUSED.get()
    }
}

#[cold]
fn refuse<E: Error>(refusal: Refusal) -> E {
    let first = REFUSED.get().unwrap_or(refusal);
    REFUSED.set(Some(first));
    E::custom(first)
}

/// Whether the last check also serves a marked type with these needs.
#[inline]
pub fn is_checked<T>(needs: &Needs) -> bool {
    is_usual::<T>(needs) && is_cleared()
}

/// Runs the `read` of a marked type, on another stack if this one has too little room.
#[inline(never)]
pub fn checked<T, E: Error>(
    needs: &'static Needs,
    read: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    // This stops short of the limit, since a field may call guarded code, which would panic there.
    if REFUSED.get().is_some() || check_limit().is_err() {
        return Err(refuse(Refusal::Limit));
    }
    let frame = frame_moving::<T>(needs.frame);
    let room = match needs.buffer {
        // The second frame is for what is unmarked: over the 128 levels that JSON usually may have.
        Buffer::None => frame.saturating_mul(2),
        Buffer::Moved | Buffer::Copied => frame.saturating_mul(COST_PER_DROP).max(FOR_BUFFERS),
    };
    guarded_for(room.saturating_add(OWED.get()), Purpose::Call, move || {
        let _restore = Marked {
            needs: NEEDS.replace(needs),
            owed: OWED.get(),
            levels: LEVELS.replace(0),
            largest: LARGEST.replace(0),
            cleared: CLEARED.replace(if is_usual::<T>(needs) { position() } else { 0 }),
        };
        read()
    })
}

/// Whether the copies of a `T` are too much for what every level has to spare.
pub const fn is_bulky<T>() -> bool {
    size_of::<T>() > SPARE / COPIES
}

/// Runs the `read` of a bulky value, on another stack if its copies do not fit on this one.
///
/// Only a larger type beneath it may move again, so unmarked recursion still ends with its stack.
#[inline(always)]
pub fn bulky<T, E: Error>(read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    // The cost of an untyped value is measured on one stack.
    let may_move = size_of::<T>() > LARGEST.get() && LEVELS.get() == 0 && check_limit().is_ok();
    let largest = LARGEST.replace(LARGEST.get().max(size_of::<T>()));
    let _restore = Bulky { largest, cleared: CLEARED.replace(0) };
    if may_move {
        let room = size_of::<T>().saturating_mul(COPIES).saturating_add(DEFAULT_FRAME + OWED.get());
        guarded_for(room, Purpose::Call, || apart(read))
    } else {
        read()
    }
}

#[inline(always)]
fn is_usual<T>(needs: &Needs) -> bool {
    matches!(needs.buffer, Buffer::None) && frame_moving::<T>(needs.frame) == DEFAULT_FRAME
}

/// Whether the last check was for a usual type, is only a trifle above, and still holds.
#[inline]
fn is_cleared() -> bool {
    CLEARED.get().wrapping_sub(position()) < TRIFLE && LEVELS.get() == 0 && REFUSED.get().is_none()
}

/// An address in the current frame.
#[inline(always)]
fn position() -> usize {
    let local = MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

/// The check at a level whose type is known.
#[inline]
pub fn typed<E: Error>() -> Result<(), E> {
    if has_room(0) { Ok(()) } else { check_room(0).map_err(refuse) }
}

/// The check at a level of an untyped value, which is open until the result is dropped.
#[inline]
pub fn untyped<E: Error>() -> Result<Level, E> {
    let outer = Level { levels: LEVELS.get(), start: START.get() };
    // Where the end of the stack is unknown, the surcharge alone is counted.
    let left = target::bytes_left();
    let start = if outer.levels == 0 { left.unwrap_or(0) } else { outer.start };
    let levels = outer.levels + 1;
    let cost = start.saturating_sub(left.unwrap_or(start)) + levels * SURCHARGE;
    if cost > TRIFLE {
        admit(cost, levels).map_err(refuse)?;
    }
    LEVELS.set(levels);
    START.set(start);
    Ok(outer)
}

#[cold]
fn check_room(more: usize) -> Result<(), Refusal> {
    check_limit().map_err(|StackLimit| Refusal::Limit)?;
    let fits = target::bytes_left().is_none_or(|left| left > SPARE + more);
    if fits { Ok(()) } else { Err(Refusal::Nesting) }
}

/// Whether an untyped value may be this deep. If so, the marked types beneath will make room for it.
#[cold]
fn admit(cost: usize, levels: usize) -> Result<(), Refusal> {
    check_room(levels * SURCHARGE)?;
    let (needs, home, standing) = (NEEDS.get(), HOME.get(), target::standing());
    // The value may end up in a field, which is dropped with whatever room a guard leaves. A stack
    // with no room for a frame is left at once, so near the root that is most of a new segment.
    let is_near_root = standing.used < cost.saturating_add(needs.frame);
    let frames = if home <= needs.frame && is_near_root { 3 } else { 1 };
    let room_to_drop = needs.frame.saturating_mul(frames).max(home / 2);
    let most_copied = MOST_COPIED.saturating_mul(needs.frame.div_ceil(DEFAULT_FRAME));
    if cost / COST_PER_DROP > room_to_drop
        || (matches!(needs.buffer, Buffer::Copied) && levels > most_copied)
    {
        return Err(Refusal::Nesting);
    }
    OWED.set(OWED.get().max(cost));
    CLEARED.set(0);
    Ok(())
}
