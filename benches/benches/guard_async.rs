//! Recursive futures beside `async-recursion`, and recursive iterators beside plain ones.

use std::future::poll_fn;
use std::hint::black_box;
use std::iter;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons_benches::{LARGE_STACK, USUAL_STACK, on_thread};

struct Node {
    value: u64,
    children: Vec<Node>,
}

/// A balanced binary tree of `size` nodes.
fn tree(size: u64) -> Node {
    let sizes = [size / 2, (size - 1) / 2];
    Node { value: size, children: sizes.into_iter().filter(|&size| size > 0).map(tree).collect() }
}

/// Suspends once, if `pauses`.
fn pause(mut pauses: bool) -> impl Future<Output = ()> {
    poll_fn(move |_| if std::mem::take(&mut pauses) { Poll::Pending } else { Poll::Ready(()) })
}

fn finish<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

fn cancel<F: Future>(future: F) -> u64 {
    pin!(future).poll(&mut Context::from_waker(Waker::noop())).is_pending().into()
}

macro_rules! futures {
    ($($module:ident: #[$attribute:meta],)*) => {$(
        mod $module {
            use super::{Node, pause};

            /// With `pauses`, it suspends at each leaf.
            #[$attribute]
            pub async fn sum(node: &Node, pauses: bool) -> u64 {
                if node.children.is_empty() {
                    pause(pauses).await;
                }
                let mut total = node.value;
                for child in &node.children {
                    total += sum(child, pauses).await;
                }
                total
            }

            /// With `pauses`, it suspends at the bottom.
            #[$attribute]
            pub async fn count(left: u64, pauses: bool) -> u64 {
                if left == 1 {
                    pause(pauses).await;
                    return 1;
                }
                count(left - 1, pauses).await + 1
            }
        }
    )*};
}

futures! {
    guarded: #[modcons::stack_safe],
    boxed: #[async_recursion::async_recursion],
}

macro_rules! tail_calls {
    ($($module:ident: #[$attribute:meta],)*) => {$(
        mod $module {
            use super::{black_box, pause};

            /// Follows pages to the last. With `pauses`, it suspends for each.
            #[$attribute]
            pub async fn follow(pages: &[u64], total: u64, pauses: bool) -> u64 {
                let Some((page, rest)) = pages.split_first() else { return total };
                pause(pauses).await;
                follow(rest, total + black_box(page), pauses).await
            }
        }
    )*};
}

tail_calls! {
    looping: #[modcons::tailrec_mod_constr(strict)],
    nesting: #[async_recursion::async_recursion],
}

type Values<'a> = Box<dyn Iterator<Item = u64> + 'a>;

macro_rules! iterators {
    ($($module:ident: #[$attribute:meta],)*) => {$(
        mod $module {
            use super::{Node, Values, iter};

            #[$attribute]
            pub fn spelled(node: &Node) -> Box<dyn Iterator<Item = u64> + '_> {
                Box::new(iter::once(node.value).chain(node.children.iter().flat_map(spelled)))
            }

            #[$attribute]
            pub fn aliased(node: &Node) -> Values<'_> {
                Box::new(iter::once(node.value).chain(node.children.iter().flat_map(aliased)))
            }
        }
    )*};
}

iterators! {
    lazy: #[modcons::stack_safe],
    original: #[inline],
}

/// The peer gets a stack that is large enough.
fn compare(
    (group, peer, size): (&str, &str, u64),
    ours: impl Fn() -> u64 + Sync,
    theirs: impl Fn() -> u64 + Sync,
) {
    let time = |contender, stack, work: &(dyn Fn() -> u64 + Sync)| {
        on_thread(stack, |criterion| {
            let id = BenchmarkId::new(contender, size);
            criterion.benchmark_group(group).bench_function(id, |bencher| bencher.iter(work));
        });
    };
    time("modcons", USUAL_STACK, &ours);
    time(peer, LARGE_STACK, &theirs);
}

fn futures(_: &mut Criterion) {
    const PEER: &str = "async_recursion";
    for (suffix, pauses) in [("", false), ("_pausing", true)] {
        for size in [15, 1_000, 50_000] {
            let tree = tree(size);
            compare(
                (&format!("async_tree{suffix}"), PEER, size),
                || finish(guarded::sum(black_box(&tree), black_box(pauses))),
                || finish(boxed::sum(black_box(&tree), black_box(pauses))),
            );
        }
        for size in [15, 1_000, 1_000_000] {
            compare(
                (&format!("async_list{suffix}"), PEER, size),
                || finish(guarded::count(black_box(size), black_box(pauses))),
                || finish(boxed::count(black_box(size), black_box(pauses))),
            );
        }
    }
    // The peer takes quadratic time to wait at each level.
    for (suffix, pauses, sizes) in
        [("", false, &[15, 1_000, 1_000_000][..]), ("_pausing", true, &[15, 1_000])]
    {
        for &size in sizes {
            let pages: Vec<_> = (0..size).collect();
            compare(
                (&format!("async_tail{suffix}"), PEER, size),
                || finish(looping::follow(black_box(&pages), 0, black_box(pauses))),
                || finish(nesting::follow(black_box(&pages), 0, black_box(pauses))),
            );
        }
    }
    for size in [15, 1_000, 1_000_000] {
        compare(
            ("async_list_cancelled", PEER, size),
            || cancel(guarded::count(black_box(size), true)),
            || cancel(boxed::count(black_box(size), true)),
        );
    }
}

fn iterators(_: &mut Criterion) {
    for size in [15, 1_000, 50_000] {
        let tree = tree(size);
        compare(
            ("iterator_spelled", "original", size),
            || lazy::spelled(black_box(&tree)).sum(),
            || original::spelled(black_box(&tree)).sum(),
        );
        compare(
            ("iterator_aliased", "original", size),
            || lazy::aliased(black_box(&tree)).sum(),
            || original::aliased(black_box(&tree)).sum(),
        );
    }
}

criterion_group!(benches, futures, iterators);
criterion_main!(benches);
