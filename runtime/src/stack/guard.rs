//! What generated code calls: the inlined check, and the typed way into the slow path.

use core::mem::MaybeUninit;

use super::{DEFAULT_FRAME, Purpose, target};

/// Whether a frame of `frame` bytes fits on the current stack, within the limit.
#[inline(always)]
#[must_use]
pub fn has_room(frame: usize) -> bool {
    target::has_room(frame)
}

/// Runs `call` where `has_room(frame)` holds.
///
/// # Panics
///
/// At the stack limit, unless this is a drop, and when the system has no more stack to give.
#[cold]
#[inline(never)]
pub fn grow<R>(frame: usize, purpose: Purpose, call: impl FnOnce() -> R) -> R {
    let mut call = Some(call);
    let mut result = MaybeUninit::<R>::uninit();
    target::with_room(frame, purpose, &mut || {
        if let Some(call) = call.take() {
            // SAFETY: the pointer is to a live local. Unlike `MaybeUninit::write`, this makes no
            // further copies of a large result in an unoptimised build.
            unsafe { result.as_mut_ptr().write(call()) };
        }
    });
    assert!(call.is_none());
    // SAFETY: `call` was taken, and `with_room` passes on any panic from it. So it returned, and
    // its value was written. `result` is not used again.
    unsafe { result.assume_init_read() }
}

/// `frame`, plus room for the copies of `Moved` that the way to another stack makes.
#[inline(always)]
#[must_use]
pub const fn frame_moving<Moved>(frame: usize) -> usize {
    if is_large::<Moved>() {
        frame.saturating_add(size_of::<Moved>().saturating_mul(4))
    } else {
        frame
    }
}

/// Whether a few copies of a `T` are more than what every stack keeps in reserve.
#[inline(always)]
#[must_use]
pub const fn is_large<T>() -> bool {
    size_of::<T>() > 1024
}

/// Moves out a value that was left in `slot` so that no closure had to copy it.
///
/// # Panics
///
/// The second time.
#[inline]
pub fn taken<T>(slot: &mut Option<T>) -> T {
    slot.take().expect("a value that was not yet taken")
}

/// Runs `body` in a frame of its own.
#[inline(never)]
pub fn apart<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// `frame`, plus room for the copies of a node that unoptimised code makes to clone or drop it.
#[must_use]
pub const fn frame_holding<T>(frame: usize) -> usize {
    frame_moving::<[T; 4]>(frame)
}

/// Runs `call`, whose frames hold several `T`s, only after a check that they fit.
pub(super) fn guarded_holding<T, R>(purpose: Purpose, call: impl FnOnce() -> R) -> R {
    guarded_for(frame_holding::<T>(DEFAULT_FRAME), purpose, || apart(call))
}

/// Runs `call`, on another stack if this one is nearly full.
#[inline(always)]
pub fn guarded<R>(call: impl FnOnce() -> R) -> R {
    guarded_for(DEFAULT_FRAME, Purpose::Call, call)
}

/// `guarded`, for any size of frame and either purpose.
#[inline(always)]
pub fn guarded_for<R, F: FnOnce() -> R>(frame: usize, purpose: Purpose, call: F) -> R {
    let frame = frame_moving::<(F, R)>(frame);
    if has_room(frame) {
        call()
    } else {
        // A second closure, so that only this branch has to put the captures in memory.
        #[expect(clippy::redundant_closure)]
        grow(frame, purpose, move || call())
    }
}

/// The body of a stack-safe `drop`. If the stack is low, `vacate` moves to another one whatever in
/// `value` may recurse.
#[inline(always)]
pub fn before_drop<T: ?Sized>(frame: usize, value: &mut T, vacate: impl FnOnce(&mut T)) {
    #[cold]
    #[inline(never)]
    fn if_low<T: ?Sized>(frame: usize, value: &mut T, vacate: impl FnOnce(&mut T)) {
        // `vacate` may have effects, so a thread's first check must not be taken for a low stack.
        if !target::has_room_after_all(frame) {
            vacate(value);
        }
    }

    if !has_room(frame) {
        if_low(frame, value, vacate);
    }
}

/// Whether the stack may end within 32 KiB of a frame of `frame` bytes, so that a drop has to leave
/// it even at the cost of the order.
#[must_use]
pub fn is_nearly_out(frame: usize) -> bool {
    target::bytes_left().is_none_or(|left| left < frame.saturating_add(32 << 10))
}
