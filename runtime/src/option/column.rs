//! Building many options at once.

use alloc::vec::Vec;

use super::raw::refuse_reserved;
use super::{InlineOption, Sentinel};

impl<T: Sentinel> InlineOption<T> {
    /// Appends `options` to `column`.
    ///
    /// A loop that may panic at each value cannot be vectorised. This one panics at the end.
    ///
    /// # Panics
    ///
    /// If any value is [reserved](Self::is_reserved). `column` then holds what it held before.
    #[inline]
    #[track_caller]
    pub fn extend_vec(column: &mut Vec<Self>, options: impl IntoIterator<Item = Option<T>>) {
        let batch = Batch { start: column.len(), column };
        let mut any_lost = false;
        batch.column.extend(options.into_iter().map(|option| {
            let had_value = option.is_some();
            let stored = Self::try_from_option(option).unwrap_or(Self::NONE);
            any_lost |= had_value == stored.is_none();
            stored
        }));
        if any_lost {
            refuse_reserved();
        }
        core::mem::forget(batch);
    }
}

/// Takes back what was appended, so that no panic shows a value as `NONE`.
struct Batch<'a, E> {
    column: &'a mut Vec<E>,
    start: usize,
}

impl<E> Drop for Batch<'_, E> {
    fn drop(&mut self) {
        self.column.truncate(self.start);
    }
}
