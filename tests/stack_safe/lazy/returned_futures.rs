//! Functions that return a future or a stream.

use std::pin::{Pin, pin};

use futures_util::future::{BoxFuture, LocalBoxFuture};
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, Stream, StreamExt};
use modcons::stack_safe;

use super::{
    DEPTH, Node, allocations, cancelling, finish, path, pause, poll, sendable, survives, t,
};
use crate::on_small_stack;
use crate::support::Tracked;

pub type Task<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// One level of a descent that suspends at the bottom.
pub async fn level<F: IntoFuture<Output = u32>>(n: u32, below: impl FnOnce(u32) -> F) -> u32 {
    let _held: Option<Tracked> = (n < 3).then(|| t(n));
    if n == 0 {
        pause().await;
        return 0;
    }
    let below = below(n - 1).into_future();
    below.await + 1
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    pub fn spelled(n: u32) -> Pin<Box<dyn Future<Output = u32> + Send + Sync>> {
        Box::pin(async move { level(n, spelled).await })
    }

    #[modcons::stack_safe]
    pub fn branching(n: u32) -> BoxFuture<'static, u32> {
        if n % 2 == 0 {
            return Box::pin(level(n, branching));
        }
        async move { level(n, branching).await }.boxed()
    }

    #[modcons::stack_safe]
    pub fn combined(n: u32) -> LocalBoxFuture<'static, u32> {
        level(n, combined).map(|sum| sum).boxed_local()
    }

    #[modcons::stack_safe]
    pub fn aliased(n: u32) -> Task<'static, u32> {
        level(n, aliased).boxed()
    }

    #[modcons::stack_safe]
    pub fn unpinned(n: u32) -> Box<dyn Future<Output = u32> + Unpin> {
        let boxed = Box::new(Box::pin(level(n, unpinned)));
        boxed
    }

    #[modcons::stack_safe]
    pub fn opaque(n: u32) -> impl Future<Output = u32> + Send + Unpin {
        Box::pin(level(n, |n| -> Task<u32> { Box::pin(opaque(n)) }))
    }

    #[modcons::stack_safe]
    pub fn converted(n: u32) -> impl IntoFuture<Output = u32> {
        let task: LocalBoxFuture<u32> = Box::pin(level(n, converted));
        task
    }

    macro_rules! leave {
        ($future:expr) => {
            return Ok(Box::pin($future))
        };
    }

    #[modcons::stack_safe]
    pub fn hidden_exit(n: u32) -> Result<BoxFuture<'static, u32>, ()> {
        if n > 0 {
            leave!(level(n, |n| hidden_exit(n).unwrap()));
        }
        Ok(Box::pin(level(0, std::future::ready)))
    }

    /// `T` need not outlive `'a`.
    #[modcons::stack_safe]
    pub fn outlived<'a, T: Default>(text: &'a str) -> Task<'a, T> {
        let task: Task<T> = Box::pin(async move { (text, T::default()).1 });
        task
    }

    #[modcons::stack_safe]
    pub fn own_result(n: u32, kept: Tracked, _unused: Tracked) -> impl Future<Output = u32> {
        if n > 0 {
            return own_result(n - 1, t(n), kept);
        }
        async move {
            pause().await;
            kept.id()
        }
    }

    pub mod look_alike {
        pub trait Future {
            fn wait(self) -> u32;
        }

        impl Future for u32 {
            fn wait(self) -> u32 {
                self
            }
        }

        pub struct BoxFuture(pub u32);

        #[modcons::stack_safe]
        pub fn opaque() -> impl Future {
            7
        }

        #[modcons::stack_safe]
        pub fn named() -> BoxFuture {
            BoxFuture(8)
        }
    }
}

agree! {
    boxed_futures {
        [
            cancelling(|| spelled(2)),
            cancelling(|| branching(2)),
            cancelling(|| combined(2)),
            cancelling(|| aliased(2)),
            cancelling(|| unpinned(2)),
            cancelling(|| hidden_exit(2).unwrap()),
            cancelling(|| outlived::<&str>("")),
        ]
    }
    opaque_futures {
        [
            cancelling(|| opaque(2)),
            cancelling(|| converted(2).into_future()),
            cancelling(|| own_result(2, t(8), t(9))),
        ]
    }
    look_alikes { (look_alike::Future::wait(look_alike::opaque()), look_alike::named().0) }
}

#[test]
fn each_spelling_at_any_depth() {
    use cases::marked::*;

    survives(|| spelled(DEPTH), DEPTH);
    survives(|| branching(DEPTH), DEPTH);
    survives(|| combined(DEPTH), DEPTH);
    survives(|| aliased(DEPTH), DEPTH);
    survives(|| unpinned(DEPTH), DEPTH);
    survives(|| opaque(DEPTH), DEPTH);
    survives(|| converted(DEPTH).into_future(), DEPTH);
    survives(|| hidden_exit(DEPTH).unwrap(), DEPTH);
}

#[test]
fn the_guard_shares_a_box_that_it_can_see() {
    use cases::marked::*;

    assert_eq!(allocations(|| finish(spelled(9))), 10);
    assert_eq!(allocations(|| finish(branching(9))), 10);
    assert_eq!(allocations(|| finish(aliased(9))), 20);
}

#[test]
fn a_chain_that_was_never_polled_is_dropped() {
    #[stack_safe]
    fn then(earlier: Task<'static, u32>) -> Task<'static, u32> {
        Box::pin(async move { earlier.await + 1 })
    }

    let chain = || (0..DEPTH).fold(level(0, std::future::ready).boxed(), |task, _| then(task));
    survives(chain, DEPTH);
    on_small_stack(|| drop(chain()));
}

#[test]
fn a_future_that_borrows_from_itself_is_returned_after_its_first_poll() {
    #[stack_safe]
    fn started() -> Task<'static, u32> {
        let mut task = level(2, cases::marked::spelled).boxed();
        assert!(poll(task.as_mut()).is_pending());
        task
    }

    assert_eq!(finish(started()), 2);
}

trait Total {
    fn total(&self) -> impl Future<Output = u32> + Send;
}

#[stack_safe]
impl Total for Node {
    fn total(&self) -> impl Future<Output = u32> + Send {
        async move {
            match self.children.first() {
                Some(child) => child.total().await + 1,
                None => pause().map(|()| 0).await,
            }
        }
    }
}

#[test]
fn a_returned_block_calls_its_function_with_no_box() {
    let tree = path(DEPTH);
    survives(|| sendable(tree.total()), DEPTH);
}

#[test]
fn streams() {
    #[stack_safe]
    fn boxed(node: &Node) -> BoxStream<'_, u32> {
        stream::iter(&node.children).flat_map(boxed).chain(stream::iter([node.id])).boxed()
    }

    #[stack_safe]
    fn opaque(node: &Node) -> impl Stream<Item = u32> + Send {
        let below = stream::iter(&node.children).flat_map(|child| opaque(child).boxed());
        below.chain(stream::iter([node.id]))
    }

    let tree = path(DEPTH);
    on_small_stack(|| {
        assert_eq!(finish(boxed(&tree).take(3).collect::<Vec<_>>()), [0, 1, 2]);
        let mut ids = pin!(opaque(&tree));
        assert_eq!(poll(pin!(ids.next())), Some(0).into());
        assert_eq!(ids.size_hint().0, 1);
    });
}
