//! Runs futures by hand.

use std::fmt::Debug;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

pub fn poll<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

pub fn finish<F: IntoFuture>(future: F) -> F::Output {
    let mut future = pin!(future.into_future());
    loop {
        if let Poll::Ready(output) = poll(future.as_mut()) {
            return output;
        }
    }
}

/// Drops the future before its first poll, then at each suspension, and at last lets it finish.
pub fn cancelling<F: Future<Output: Debug>>(make: impl Fn() -> F) -> String {
    let attempt = |polls| {
        let mut future = pin!(make());
        let last = (0..polls).map(|_| poll(future.as_mut())).last();
        super::effect(1000);
        if let Some(Poll::Ready(output)) = last {
            Some(format!("{polls} {output:?}"))
        } else {
            None
        }
    };
    (0..).find_map(attempt).unwrap()
}

/// Suspends once.
pub async fn pause() {
    let mut has_paused = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
