//! What tells two embeddings of one type apart.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
