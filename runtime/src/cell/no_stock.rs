//! Without thread-locals there is no stock, and a spare that no variable holds is freed.

use core::ptr::NonNull;

use super::kind::{Free, Kind};

/// Does nothing.
pub struct Scope;

impl Scope {
    /// Does nothing.
    #[inline]
    pub fn enter(_is_wanted: bool) -> Self {
        Self
    }
}

/// # Safety
///
/// `cell` is a live cell of this kind that nothing else will use, and `free` frees any such cell.
#[inline]
pub unsafe fn put(cell: NonNull<u8>, kind: Kind, free: Free) {
    // SAFETY: the caller's promise.
    unsafe { free(cell, kind) }
}

#[inline]
pub fn take(_kind: Kind) -> Option<NonNull<u8>> {
    None
}
