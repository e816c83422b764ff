//! A fork at every node, beside sequential code, `rayon::join` and chili, on one thread and on two.

use std::hint::black_box;
use std::num::NonZero;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons_benches::SIZES;

struct Node {
    value: u64,
    left: Option<Box<Node>>,
    right: Option<Box<Node>>,
}

/// A balanced tree. It lies in memory in the order of the walk, and chili walks from the right.
fn tree(size: u64, from_the_right: bool) -> Option<Box<Node>> {
    let below = size.checked_sub(1)?;
    let mut node = Box::new(Node { value: size, left: None, right: None });
    let (first, second) =
        (tree(below - below / 2, from_the_right), tree(below / 2, from_the_right));
    (node.left, node.right) = if from_the_right { (second, first) } else { (first, second) };
    Some(node)
}

/// Splits around the middle element, without branches. Every contender calls the same copy.
#[inline(never)]
fn partition(items: &mut [u32]) -> (&mut [u32], &mut [u32]) {
    let last = items.len() - 1;
    items.swap(last / 2, last);
    let (pivot, mut below) = (items[last], 0);
    for index in 0..last {
        let is_below = items[index] < pivot;
        items.swap(index, below);
        below += usize::from(is_below);
    }
    items.swap(below, last);
    let (low, rest) = items.split_at_mut(below);
    (low, &mut rest[1..])
}

mod sequential {
    use super::{Node, partition};

    pub fn fibonacci(n: u64) -> u64 {
        if n < 2 { n } else { fibonacci(n - 1) + fibonacci(n - 2) }
    }

    pub fn sum(node: &Node) -> u64 {
        let mut total = node.value;
        if let Some(left) = &node.left {
            total += sum(left);
        }
        if let Some(right) = &node.right {
            total += sum(right);
        }
        total
    }

    pub fn quicksort(items: &mut [u32]) {
        if items.len() > 1 {
            let (low, high) = partition(items);
            quicksort(low);
            quicksort(high);
        }
    }
}

/// `rayon::join` as its users tune it: only in the top `LEVELS`. It shows what the cores can give.
mod cut_off {
    use super::{Node, partition, sequential};

    pub const LEVELS: u32 = 6;

    pub fn fibonacci(levels: u32, n: u64) -> u64 {
        if levels == 0 || n < 2 {
            return sequential::fibonacci(n);
        }
        let (a, b) = rayon::join(|| fibonacci(levels - 1, n - 1), || fibonacci(levels - 1, n - 2));
        a + b
    }

    pub fn sum(levels: u32, node: &Node) -> u64 {
        let (Some(left), Some(right), 1..) = (&node.left, &node.right, levels) else {
            return sequential::sum(node);
        };
        let (left, right) = rayon::join(|| sum(levels - 1, left), || sum(levels - 1, right));
        node.value + left + right
    }

    pub fn quicksort(levels: u32, items: &mut [u32]) {
        if levels == 0 || items.len() < 2 {
            return sequential::quicksort(items);
        }
        let (low, high) = partition(items);
        rayon::join(|| quicksort(levels - 1, low), || quicksort(levels - 1, high));
    }
}

/// The same source for each contender. Only chili has a scope to pass along.
macro_rules! workloads {
    ($module:ident, $join:path $(, $scope:ident)?) => {
        mod $module {
            use super::*;

            pub fn fibonacci($($scope: &mut chili::Scope,)? n: u64) -> u64 {
                if n < 2 {
                    return n;
                }
                let (a, b) = $join(
                    $($scope,)?
                    move |$($scope)?| fibonacci($($scope,)? n - 1),
                    move |$($scope)?| fibonacci($($scope,)? n - 2),
                );
                a + b
            }

            pub fn sum($($scope: &mut chili::Scope,)? node: &Node) -> u64 {
                let (left, right) = $join(
                    $($scope,)?
                    |$($scope)?| node.left.as_deref().map_or(0, |left| sum($($scope,)? left)),
                    |$($scope)?| node.right.as_deref().map_or(0, |right| sum($($scope,)? right)),
                );
                node.value + left + right
            }

            pub fn quicksort($($scope: &mut chili::Scope,)? items: &mut [u32]) {
                if items.len() > 1 {
                    let (low, high) = partition(items);
                    $join(
                        $($scope,)?
                        |$($scope)?| quicksort($($scope,)? low),
                        |$($scope)?| quicksort($($scope,)? high),
                    );
                }
            }
        }
    };
}

workloads!(with_modcons, modcons::fork);
workloads!(with_rayon, rayon::join);
workloads!(with_chili, chili::Scope::join, scope);

fn repeat<R>(rounds: u64, mut work: impl FnMut() -> R) -> Duration {
    let start = Instant::now();
    for _ in 0..rounds {
        black_box(work());
    }
    start.elapsed()
}

/// Times each contender from inside its pool, so that none pays for getting there.
macro_rules! compare {
    ($criterion:ident, $threads:ident, $size:ident, $function:ident($input:expr), $for_chili:expr) => {
        let name = format!("{}_on_{}", stringify!($function), $threads);
        let mut group = $criterion.benchmark_group(name);
        let pool = rayon::ThreadPoolBuilder::new().num_threads($threads).build().unwrap();
        compare!(@in pool, group, "modcons", $size, with_modcons::$function($input));
        compare!(@in pool, group, "sequential", $size, sequential::$function($input));
        compare!(@in pool, group, "rayon", $size, with_rayon::$function($input));
        compare!(@in pool, group, "cut_off", $size, cut_off::$function(cut_off::LEVELS, $input));
        let thread_count = NonZero::new($threads);
        let pool = chili::ThreadPool::with_config(chili::Config { thread_count, ..<_>::default() });
        group.bench_function(BenchmarkId::new("chili", $size), |bencher| {
            let scope = &mut pool.scope();
            bencher.iter_custom(|rounds| repeat(rounds, || with_chili::$function(scope, $for_chili)));
        });
        group.finish();
    };
    (@in $pool:ident, $group:ident, $label:literal, $size:ident, $work:expr) => {
        $group.bench_function(BenchmarkId::new($label, $size), |bencher| {
            bencher.iter_custom(|rounds| $pool.install(|| repeat(rounds, || $work)));
        });
    };
}

/// Refills `items`. The copy is timed, and is small beside the sort.
fn unsorted<'a>(items: &'a mut [u32], shuffled: &[u32]) -> &'a mut [u32] {
    items.copy_from_slice(shuffled);
    black_box(items)
}

fn forks(criterion: &mut Criterion) {
    for threads in [1, 2] {
        // From about 3 forks to about 15 million.
        for n in [4, 7, 16, 24, 30, 35] {
            compare!(criterion, threads, n, fibonacci(black_box(n)), black_box(n));
        }
        for size in SIZES.into_iter().chain([8_000_000]) {
            let (root, mirrored) = (tree(size, false).unwrap(), tree(size, true).unwrap());
            compare!(criterion, threads, size, sum(black_box(&root)), black_box(&mirrored));
        }
        for size in SIZES {
            let mut random = fastrand::Rng::with_seed(size);
            let shuffled: Vec<_> = (0..size).map(|_| random.u32(..)).collect();
            let items = &mut shuffled.clone();
            compare!(
                criterion,
                threads,
                size,
                quicksort(unsorted(items, &shuffled)),
                unsorted(items, &shuffled)
            );
        }
    }
}

criterion_group!(benches, forks);
criterion_main!(benches);
