//! An `async fn` calls itself with no box, to any depth.

use std::cell::Cell;
use std::fmt::Debug;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::pin::pin;
use std::rc::Rc;

use futures_util::future::{join, join_all};
use futures_util::{FutureExt, StreamExt, stream};
use modcons::{StackLimit, check_stack, stack_safe, with_stack_limit};

use super::{DEPTH, Node, allocations, finish, path, pause, poll, sendable, survives};
use crate::on_small_stack;
use crate::support::on_stack;

#[stack_safe]
pub async fn count<T: Debug>(n: u32, value: &T) -> u32 {
    if n == 0 {
        pause().await;
        return 0;
    }
    1 + count::<T>(n - 1, value).await
}

#[test]
fn a_free_function_is_send_when_its_arguments_allow() {
    survives(|| sendable(count(DEPTH, &"sync")), DEPTH);
    assert_eq!(finish(count(9, &Rc::new(1))), 9);
}

#[test]
fn each_call_takes_one_box() {
    #[stack_safe]
    async fn pinned(n: u32) -> u32 {
        if n == 0 {
            count(0, &()).now_or_never().unwrap_or(0)
        } else {
            1 + Box::pin(pinned(n - 1)).await
        }
    }

    #[stack_safe]
    async fn held(n: u32) -> u32 {
        let Some(less) = n.checked_sub(1) else { return 0 };
        let call = Box::pin(held(less));
        1 + call.await
    }

    assert_eq!(allocations(|| finish(count(100, &()))), 101);
    assert_eq!(allocations(|| finish(pinned(100))), 101);
    assert_eq!(allocations(|| finish(held(100))), 100);
    on_small_stack(|| assert_eq!(finish(pinned(DEPTH)) + finish(held(DEPTH)), 2 * DEPTH));
}

#[stack_safe]
impl Node {
    async fn size(&self) -> u32 {
        if self.children.is_empty() {
            pause().await;
        }
        let mut size = 1;
        for child in &self.children {
            size += child.size().await;
        }
        size
    }

    async fn height(node: &Self) -> u32 {
        Self::of_first(&node.children).await + 1
    }

    async fn of_first(nodes: &[Self]) -> u32 {
        match nodes {
            [] => pause().map(|()| 0).await,
            [first, ..] => Self::height(first).await,
        }
    }

    async fn joined(&self) -> u32 {
        let sizes = join_all(self.children.iter().map(Self::joined)).await;
        if sizes.is_empty() {
            pause().await;
        }
        1 + sizes.iter().sum::<u32>()
    }
}

// rustc does not let a default method call itself, with a box or without.
#[stack_safe]
trait Countdown {
    async fn down(&mut self, n: u32) -> u32 {
        if n == 0 { pause().map(|()| 0).await } else { self.again(n).await + 1 }
    }

    async fn again(&mut self, n: u32) -> u32 {
        self.down(n - 1).await
    }
}

impl Countdown for () {}

#[test]
fn methods() {
    let tree = path(DEPTH);
    survives(|| sendable(tree.size()), DEPTH + 1);
    survives(|| sendable(Node::height(&tree)), DEPTH + 1);
    survives(|| sendable(tree.joined()), DEPTH + 1);
    survives(|| sendable(async { ().down(DEPTH).await }), DEPTH);
}

#[stack_safe]
mod ring {
    pub async fn first(n: u32) -> u32 {
        if n == 0 { super::count(0, &()).await } else { inner::second(n - 1).await + 1 }
    }

    mod inner {
        pub async fn second(n: u32) -> u32 {
            third(n).await
        }

        async fn third(n: u32) -> u32 {
            super::first(n).await
        }
    }
}

#[test]
fn a_cycle_in_one_item_takes_one_box() {
    survives(|| sendable(ring::first(DEPTH)), DEPTH);
    assert_eq!(allocations(|| finish(ring::first(100))), 101);
}

#[test]
fn a_long_chain_of_methods_stays_within_the_recursion_limit() {
    macro_rules! chain {
        ($($caller:ident $callee:ident,)*) => {
            #[stack_safe]
            impl Service {
                $(async fn $caller(&self) -> u32 { self.$callee().await + 1 })*

                async fn last(&self) -> u32 {
                    0
                }
            }
        };
    }

    struct Service;
    chain!(a b, b c, c d, d e, e f, f g, g h, h i, i j, j k, k l, l m, m n, n o, o p, p q,
        q r, r s, s t, t u, u v, v w, w x, x y, y z, z aa, aa ab, ab ac, ac ad, ad last,);

    assert_eq!(allocations(|| assert_eq!(finish(Service.a()), 30)), 4);
    assert_eq!(allocations(|| finish(sendable(Service.p()))), 2);
    assert_eq!(allocations(|| finish(Service.y())), 0);
}

#[test]
fn a_box_around_a_result_is_not_a_box_around_the_call() {
    #[stack_safe]
    async fn ids(n: u32) -> stream::BoxStream<'static, u32> {
        if n == 0 {
            return Box::pin(stream::empty());
        }
        Box::pin(ids(n - 1).await.chain(stream::iter([n])))
    }

    on_small_stack(|| assert_eq!(finish(finish(ids(DEPTH)).next()), Some(1)));
}

#[test]
fn a_cycle_with_one_marked_function() {
    #[stack_safe]
    async fn marked(n: u32) -> u32 {
        if n == 0 { count(0, &()).await } else { unmarked(n).await }
    }

    async fn unmarked(n: u32) -> u32 {
        marked(n - 1).await + 1
    }

    survives(|| sendable(marked(DEPTH)), DEPTH);
}

#[test]
fn calls_that_are_handed_to_others() {
    #[stack_safe]
    async fn mixed(n: u32) -> u32 {
        let Some(less) = n.checked_sub(1) else { return count(0, &()).await };
        1 + match n % 4 {
            0 => join(mixed(less), async {}).await.0,
            1 => futures_util::join!(async {}, mixed(less)).1,
            2 => stream::iter([less]).then(mixed).collect::<Vec<_>>().await[0],
            _ => async { mixed(less).await }.await,
        }
    }

    survives(|| sendable(mixed(DEPTH)), DEPTH);
}

#[test]
fn the_limit_stops_a_poll_and_nothing_leaks() {
    #[stack_safe]
    async fn endless(_owned: Box<u8>) {
        endless(Box::new(0)).await;
    }

    fn assert_refused(body: impl FnOnce()) {
        let limited = || with_stack_limit(1 << 20, body);
        let payload = panic::catch_unwind(AssertUnwindSafe(limited)).unwrap_err();
        assert!(payload.downcast::<String>().unwrap().contains("stack limit"));
    }

    let token = Rc::new(());
    let owned = token.clone();
    assert_refused(|| finish(endless(Box::new(0))));
    // This one is already far deeper than the limit, and is dropped while the panic unwinds.
    let mut deep = pin!(holding(DEPTH, owned));
    assert!(poll(deep.as_mut()).is_pending());
    assert_refused(|| assert!(poll(deep.as_mut()).is_ready()));
    assert_eq!(Rc::strong_count(&token), 1);
}

#[stack_safe]
async fn holding(n: u32, token: Rc<()>) {
    if n == 0 { pause().await } else { holding(n - 1, token.clone()).await }
}

#[test]
fn a_future_can_stop_before_the_limit() {
    #[stack_safe]
    async fn checked(levels: &Cell<u32>) -> Result<(), StackLimit> {
        check_stack()?;
        levels.set(levels.get() + 1);
        checked(levels).await
    }

    let levels = Cell::new(0);
    assert_eq!(with_stack_limit(4 << 20, || finish(checked(&levels))), Err(StackLimit));
    assert!(levels.get() > 1000);
}

#[test]
fn large_futures() {
    const SIZE: usize = 300 << 10;

    #[stack_safe]
    async fn unboxed(n: u32) -> u32 {
        let buffer = [1_u8; SIZE];
        let below = if n == 0 { count(0, &()).await } else { unboxed(n - 1).await };
        below + u32::from(black_box(&buffer)[0])
    }

    #[stack_safe]
    async fn boxed(n: u32) -> u32 {
        let buffer = [1_u8; SIZE];
        let below = if n == 0 { count(0, &()).await } else { Box::pin(boxed(n - 1)).await };
        below + u32::from(black_box(&buffer)[0])
    }

    survives(|| unboxed(50), 51);
    // The caller holds this one, as it would the plain function's.
    let mut future = on_stack(8192, || Box::pin(boxed(50)));
    assert_eq!(on_stack(128, || finish(future.as_mut())), 51);
}

#[test]
fn a_large_argument_is_not_copied_about_before_the_check() {
    const SIZE: usize = 256 << 10;

    #[stack_safe]
    async fn first(bytes: [u8; SIZE]) -> u8 {
        pause().await;
        black_box(&bytes)[0]
    }

    let mut future = on_stack(8192, || Box::pin(first([7; SIZE])));
    assert_eq!(on_stack(1536, || finish(future.as_mut())), 7);
}

#[test]
fn large_frames() {
    #[stack_safe(frame = 1 << 20)]
    async fn wide(n: u32) -> u32 {
        let byte = black_box(&[black_box(1_u8); 900 << 10])[0];
        u32::from(byte) + if n == 0 { count(0, &()).await } else { wide(n - 1).await }
    }

    survives(|| wide(30), 31);
}
