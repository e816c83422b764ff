//! With `async-recursion`, `async-trait`, tokio and tracing.

use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use async_recursion::async_recursion;
use async_trait::async_trait;
use futures_util::stream::{self, BoxStream, StreamExt};
use modcons::stack_safe;
use tokio::runtime::{Builder, Runtime};
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber, instrument};

use super::iterators::Ids;
use super::recursion::count;
use super::{DEPTH, allocations, cancelling, finish, pause, poll, sendable, survives, t};
use crate::support::{Tracked, effect, on_stack};

#[oracle::twice]
mod cases {
    macro_rules! descend {
        ($n:ident, $call:expr) => {
            if $n == 0 {
                pause().await;
                effect(0)
            } else {
                $call.await + 1
            }
        };
    }

    #[modcons::stack_safe]
    #[async_recursion]
    pub async fn above(n: u32, _unused: Option<Tracked>) -> u32 {
        descend!(n, above(n - 1, (n < 3).then(|| t(n))))
    }

    #[async_recursion(?Send)]
    #[modcons::stack_safe]
    pub async fn below(n: u32, _unused: Option<Tracked>) -> u32 {
        descend!(n, below(n - 1, (n < 3).then(|| t(n))))
    }

    #[modcons::stack_safe]
    #[async_trait]
    pub trait Walk: Sync {
        async fn walk(&self, n: u32, _: Option<Tracked>) -> u32 {
            descend!(n, self.walk(n - 1, (n < 3).then(|| t(n))))
        }
    }

    impl Walk for () {}

    #[modcons::stack_safe]
    #[async_trait]
    impl Walk for u8 {
        async fn walk(&self, n: u32, _: Option<Tracked>) -> u32 {
            descend!(n, self.walk(n - 1, (n < 3).then(|| t(n))))
        }
    }

    #[async_trait]
    #[modcons::stack_safe]
    impl Walk for u16 {
        async fn walk(&self, n: u32, _: Option<Tracked>) -> u32 {
            descend!(n, self.walk(n - 1, (n < 3).then(|| t(n))))
        }
    }

    #[async_trait]
    impl Walk for u32 {
        #[modcons::stack_safe]
        async fn walk(&self, n: u32, _: Option<Tracked>) -> u32 {
            descend!(n, self.walk(n - 1, (n < 3).then(|| t(n))))
        }
    }

    #[modcons::stack_safe]
    mod inner {
        use super::*;

        #[async_trait]
        impl Walk for u64 {
            async fn walk(&self, n: u32, _: Option<Tracked>) -> u32 {
                descend!(n, self.walk(n - 1, (n < 3).then(|| t(n))))
            }
        }
    }

    pub trait Defaulted: Sync {
        #[modcons::stack_safe]
        #[async_recursion]
        async fn defaulted(&self, n: u32) -> u32 {
            descend!(n, self.defaulted(n - 1))
        }
    }

    impl Defaulted for () {}

    pub const WALKERS: [&dyn Walk; 5] = [&(), &0_u8, &0_u16, &0_u32, &0_u64];
}

agree! {
    async_recursion_on_either_side {
        [cancelling(|| ().defaulted(2)), cancelling(|| above(2, Some(t(9)))), cancelling(|| below(2, Some(t(9))))]
    }
    async_trait_on_either_side { WALKERS.map(|walker| cancelling(|| walker.walk(2, Some(t(9))))) }
}

#[test]
fn their_boxes_are_guarded_and_no_more_are_made() {
    use cases::marked::{Defaulted, WALKERS, above, below};

    survives(|| ().defaulted(DEPTH), DEPTH);
    survives(|| above(DEPTH, None), DEPTH);
    survives(|| below(DEPTH, None), DEPTH);
    assert_eq!(allocations(|| (finish(above(9, None)), finish(below(9, None)))), 20);
    for walker in WALKERS {
        survives(|| walker.walk(DEPTH, None), DEPTH);
        assert_eq!(allocations(|| finish(walker.walk(9, None))), 10);
    }
}

#[test]
fn what_their_futures_give_is_guarded_too() {
    #[async_trait]
    trait Source {
        async fn ids(&self, n: u32) -> Result<BoxStream<'static, u32>, ()>;
    }

    #[stack_safe]
    #[async_trait]
    impl Source for () {
        async fn ids(&self, n: u32) -> Result<BoxStream<'static, u32>, ()> {
            let below = if n == 0 { stream::empty().boxed() } else { self.ids(n - 1).await? };
            Ok(below.chain(stream::iter([n])).boxed())
        }
    }

    #[stack_safe]
    #[async_recursion(?Send)]
    async fn aliased<'a>(n: u32, last: &'a u32) -> Ids<'a> {
        if n == 0 {
            return Box::new(std::iter::once(last).copied()) as Ids;
        }
        Box::new(aliased(n - 1, last).await.chain([n]))
    }

    crate::on_small_stack(|| {
        assert_eq!(finish(finish(().ids(DEPTH)).unwrap().next()), Some(0));
        assert_eq!(finish(aliased(DEPTH, &7)).next(), Some(7));
    });
}

fn workers() -> Runtime {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(4).thread_stack_size(256 << 10).enable_time().build().unwrap()
}

#[test]
fn tasks_on_many_threads() {
    #[stack_safe]
    async fn yielding(n: u32) -> u32 {
        if n % (DEPTH / 4) == 0 {
            tokio::task::yield_now().await;
        }
        if n == 0 { 0 } else { yielding(n - 1).await + 1 }
    }

    let runtime = workers();
    let tasks: Vec<_> = (0..6).map(|_| runtime.spawn(yielding(DEPTH))).collect();
    for task in tasks {
        assert_eq!(runtime.block_on(task).unwrap(), DEPTH);
    }
}

#[test]
fn a_future_outlives_the_thread_that_polled_it() {
    let [mut finished, mut dropped] = [(); 2].map(|()| Box::pin(sendable(count(DEPTH, &()))));
    on_stack(128, || assert!(poll(finished.as_mut()).is_pending()));
    on_stack(128, || assert!(poll(dropped.as_mut()).is_pending()));
    assert_eq!(on_stack(2048, || finish(finished)), DEPTH);
    on_stack(128, || drop(dropped));
}

#[test]
fn timeouts_and_aborts_cancel_deep_futures() {
    #[stack_safe]
    async fn stuck(n: u32, reached: &std::sync::mpsc::SyncSender<()>) {
        if n == 0 {
            reached.send(()).unwrap();
            return std::future::pending().await;
        }
        tokio::time::timeout(Duration::MAX, stuck(n - 1, reached)).await.unwrap();
    }

    let (runtime, (sender, reached)) = (workers(), std::sync::mpsc::sync_channel(2));
    let other = sender.clone();
    let aborted = runtime.spawn(async move { stuck(DEPTH, &other).await });
    reached.recv().unwrap();
    aborted.abort();
    assert!(runtime.block_on(aborted).unwrap_err().is_cancelled());

    let timed = async move { tokio::time::timeout(Duration::ZERO, stuck(DEPTH, &sender)).await };
    assert!(runtime.block_on(runtime.spawn(timed)).unwrap().is_err());
    reached.recv().unwrap();
}

#[test]
fn a_function_that_spawns_itself_says_that_it_is_send() {
    #[stack_safe]
    fn spawning(n: u32) -> impl Future<Output = u32> + Send {
        async move {
            match n {
                0 => 0,
                _ if n % 1000 == 0 => tokio::spawn(spawning(n - 1)).await.unwrap() + 1,
                _ => spawning(n - 1).await + 1,
            }
        }
    }

    assert_eq!(workers().block_on(spawning(DEPTH)), DEPTH);
}

/// Writes a bracket when a span is entered or left, and a dot for an event.
#[derive(Default)]
struct Brackets(Mutex<String>);

impl Subscriber for Brackets {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {
        self.0.lock().unwrap().push('.');
    }
    fn enter(&self, _: &Id) {
        self.0.lock().unwrap().push('(');
    }
    fn exit(&self, _: &Id) {
        self.0.lock().unwrap().push(')');
    }
}

#[oracle::twice]
mod traced {
    #[async_trait]
    pub trait Traced {
        async fn method(&self);
    }

    #[modcons::stack_safe]
    #[async_trait]
    impl Traced for () {
        #[instrument]
        async fn method(&self) {
            function(1).await;
            Self::patterns((), (1, 2), ()).await;
        }
    }

    trait Handler {
        async fn patterns(_context: (), pair: (u32, u32), _: ());
    }

    #[modcons::stack_safe]
    impl Handler for () {
        #[instrument(skip(_context, right), fields(sum = left + right))]
        async fn patterns(_context: (), (left, right): (u32, u32), _: ()) {}
    }

    #[modcons::stack_safe]
    #[instrument]
    async fn function(n: u32) {
        tracing::info!("event");
        if n > 0 {
            Box::pin(function(n - 1)).await;
        }
    }
}

#[test]
fn spans_cover_the_polls() {
    let trace = |body: fn()| {
        let brackets = std::sync::Arc::new(Brackets::default());
        let subscriber = brackets.clone();
        thread::spawn(move || tracing::subscriber::with_default(subscriber, body)).join().unwrap();
        brackets.0.lock().unwrap().clone()
    };
    let expected = trace(|| finish(traced::plain::Traced::method(&())));
    assert!(expected.starts_with("((.(."), "{expected}");
    assert_eq!(trace(|| finish(traced::marked::Traced::method(&()))), expected);
}
