//! What tells two embeddings of one type apart.

use core::fmt;

cfg_if::cfg_if! {
    if #[cfg(target_has_atomic = "64")] {
        type Number = u64;
        use core::sync::atomic::AtomicU64 as Counter;
    } else {
        type Number = usize;
        #[cfg(target_has_atomic = "ptr")]
        use core::sync::atomic::AtomicUsize as Counter;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(Number);

impl Key {
    pub const SHARED: Self = Self(0);

    /// A key that differs from every other. The counter never wraps.
    #[cfg(target_has_atomic = "ptr")]
    #[inline]
    pub fn fresh() -> Self {
        use core::sync::atomic::Ordering::Relaxed;

        static NEXT: Counter = Counter::new(1);
        let next = NEXT.fetch_update(Relaxed, Relaxed, |next| next.checked_add(1));
        Self(next.expect("every fresh embedding has been used; make fewer, and keep them"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::SHARED { f.write_str("shared") } else { write!(f, "fresh {}", self.0) }
    }
}
