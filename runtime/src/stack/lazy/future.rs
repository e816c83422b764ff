//! Polling under the guard.
//!
//! A poll returns before its future is suspended, so nothing of the guard outlives it, and the next
//! poll may come from any thread.

use core::future::Future;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::guarded::{FrameSize, Guarded};

impl<F: Future, R: FrameSize> Future for Guarded<F, R> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        self.with_pinned(|future| future.poll(context))
    }
}

#[cfg(feature = "stream")]
impl<S: futures_core::Stream, R: FrameSize> futures_core::Stream for Guarded<S, R> {
    type Item = S::Item;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<S::Item>> {
        self.with_pinned(|stream| stream.poll_next(context))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.with_ref(S::size_hint)
    }
}
