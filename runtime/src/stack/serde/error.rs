//! The error type of input that has been through the adapter.
//!
//! serde replays its buffers with the error type of the format that filled them. So this type marks
//! both the adapter and those replays, which must not be adapted either: serde hands a buffer from
//! one level to the next whole, and an adapter would have it rebuilt at each.

use alloc::boxed::Box;
use core::fmt;

use serde::de::{Error, Expected, StdError, Unexpected};

/// A format's error, in a layout that tells it from any other.
#[repr(C, align(16))]
pub struct Watched<E>(Box<E>);

/// Whether `E` is a `Watched`. A constant can learn nothing of a type but its layout.
///
/// Another error would have to be 16 bytes, aligned to 16, with a destructor. Its format would give
/// the same values, with a check at marked types alone.
pub const fn is_watched<E>() -> bool {
    size_of::<E>() == 16 && align_of::<E>() == 16 && core::mem::needs_drop::<E>()
}

impl<E> Watched<E> {
    #[cold]
    pub fn new(error: E) -> Self {
        Self(Box::new(error))
    }

    #[cold]
    pub fn into_inner(self) -> E {
        *self.0
    }
}

impl<E: fmt::Debug> fmt::Debug for Watched<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        E::fmt(&self.0, f)
    }
}

impl<E: fmt::Display> fmt::Display for Watched<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        E::fmt(&self.0, f)
    }
}

impl<E: StdError> StdError for Watched<E> {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        E::source(&self.0)
    }
}

/// A format may word each of these in its own way.
macro_rules! constructors {
    ($($name:ident($($argument:ident: $Type:ty),*);)*) => {$(
        #[cold]
        fn $name($($argument: $Type),*) -> Self {
            Self::new(E::$name($($argument),*))
        }
    )*};
}

impl<E: Error> Error for Watched<E> {
    #[cold]
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(E::custom(message))
    }

    constructors! {
        invalid_type(found: Unexpected<'_>, expected: &dyn Expected);
        invalid_value(found: Unexpected<'_>, expected: &dyn Expected);
        invalid_length(length: usize, expected: &dyn Expected);
        unknown_variant(variant: &str, expected: &'static [&'static str]);
        unknown_field(field: &str, expected: &'static [&'static str]);
        missing_field(field: &'static str);
        duplicate_field(field: &'static str);
    }
}
