//! serde under the guard: input that is too deep gives the format's error.
//!
//! A check at each marked type is not enough for reading, because serde recurses on its own to skip
//! or buffer input. So the outermost marked type reads through an `adapter`, which has `room` check
//! every level. `error` is how the types beneath know that they need no second adapter.

#[cfg(feature = "std")]
mod adapter;
#[cfg(feature = "std")]
mod error;
#[cfg(feature = "std")]
mod room;

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

#[cfg(feature = "std")]
pub use self::room::Standing;
use super::guard::{grow, has_room};
use super::{DEFAULT_FRAME, Deep, Purpose, StackLimit, check_stack};

/// What a type asks of the stack while it is read.
pub struct Needs {
    /// The largest frame, in bytes.
    pub frame: usize,
    /// What serde does with the input.
    pub buffer: Buffer,
}

impl Needs {
    const USUAL: Self = Self { frame: DEFAULT_FRAME, buffer: Buffer::None };
}

/// Whether serde may read a type's input into a buffer first.
pub enum Buffer {
    /// It does not.
    None,
    /// It does, and a nested type takes its part of the buffer.
    Moved,
    /// It does, and a nested type copies its part.
    Copied,
}

/// The unguarded way to read a `T`. It is a trait because a closure cannot be generic.
#[doc(hidden)]
pub trait Unguarded<'de, T> {
    const NEEDS: &'static Needs;

    fn read<D: Deserializer<'de>>(format: D) -> Result<T, D::Error>;
}

/// Runs `U::read` under the guard.
///
/// # Errors
///
/// Those of `U::read`, and the format's custom error if the input is too deep.
#[inline(always)]
pub fn deserialize<'de, U: Unguarded<'de, T>, T, D: Deserializer<'de>>(
    format: D,
) -> Result<T, D::Error> {
    // Adapters around adapters would be instantiated without end. rustc instantiates both sides of
    // an `if`, but of a constant only the function that it turns out to be.
    let read: fn(D) -> Result<T, D::Error> = const {
        match super::GROWS_STACK {
            #[cfg(feature = "std")]
            true if error::is_watched::<D::Error>() => adapter::read_within::<U, T, D>,
            #[cfg(feature = "std")]
            true => adapter::read_outermost::<U, T, D>,
            _ => U::read,
        }
    };
    read(format)
}

/// `check_stack`, except that nothing is refused while a panic unwinds, as with any guarded call.
#[inline]
fn check_limit() -> Result<(), StackLimit> {
    match check_stack() {
        #[cfg(feature = "std")]
        Err(StackLimit) if std::thread::panicking() => Ok(()),
        outcome => outcome,
    }
}

/// Runs `write` under the guard.
///
/// # Errors
///
/// Those of `write`, and the format's custom error at the stack limit.
#[inline(always)]
pub fn serialize<T, E: ser::Error>(
    frame: usize,
    write: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    #[cold]
    #[inline(never)]
    fn elsewhere<T, E: ser::Error>(
        frame: usize,
        write: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        check_limit().map_err(E::custom)?;
        grow(frame, Purpose::Call, write)
    }

    if has_room(frame) {
        write()
    } else {
        // A second closure, so that only this branch has to put the captures in memory.
        #[expect(clippy::redundant_closure)]
        elsewhere(frame, move || write())
    }
}

/// Moves the fields of a struct whose `Drop` was generated into a struct with the same fields.
///
/// That `Drop` only chooses a stack, so nothing is lost by skipping it.
#[doc(hidden)]
#[macro_export]
macro_rules! __move_fields {
    ($value:expr, $From:path => $To:path { $($member:tt: $binding:ident),* }) => {{
        let __value = $crate::__private::core::mem::ManuallyDrop::<$From>::new($value);
        let $From { $($member: $binding),* } = &*__value;
        // SAFETY: `__value` is the struct itself, so each binding refers to a field of it, and a pattern
        // cannot name a field twice. `__value` is never dropped or used again, so each is moved once.
        $To { $($member: unsafe { $crate::__private::core::ptr::read($binding) }),* }
    }};
}
pub use __move_fields as move_fields;

impl<P: Serialize> Serialize for Deep<P> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(DEFAULT_FRAME, move || P::serialize(self, serializer))
    }
}

impl<'de, P: Deserialize<'de>> Unguarded<'de, Self> for Deep<P> {
    const NEEDS: &'static Needs = &Needs::USUAL;

    #[inline]
    fn read<D: Deserializer<'de>>(format: D) -> Result<Self, D::Error> {
        P::deserialize(format).map(Self::new)
    }
}

impl<'de, P: Deserialize<'de>> Deserialize<'de> for Deep<P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize::<Self, Self, D>(deserializer)
    }
}
