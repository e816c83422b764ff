//! Stack-safe drop and derives: beside rustc's own on shallow data, and beside loops on deep data.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;

use criterion::{BatchSize, BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons::{Deep, inline_union, stack_safe};

macro_rules! shallow_types {
    ($($module:ident: $(#[$attribute:meta])? $Boxed:ty, $Many:ty, $wrap:expr;)*) => {$(
        mod $module {
            use super::*;

            $(#[$attribute])?
            #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum Tree {
                Leaf(u64),
                Node($Boxed, $Boxed),
            }

            pub fn tree(nodes: u64) -> Tree {
                let (left, child) = ((nodes / 2) | 1, |nodes| $wrap(Box::new(tree(nodes))));
                if nodes < 3 { Tree::Leaf(nodes) } else { Tree::Node(child(left), child(nodes - 1 - left)) }
            }

            $(#[$attribute])?
            #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct Rose {
                name: String,
                children: $Many,
            }

            pub fn rose(nodes: u64) -> Rose {
                let sizes = (0..4).map(|child| (nodes - 1 + child) / 4).filter(|&size| size > 0);
                Rose { name: nodes.to_string(), children: $wrap(sizes.map(rose).collect::<Vec<_>>()) }
            }
        }
    )*};
}

shallow_types! {
    derived: Box<Tree>, Vec<Rose>, std::convert::identity;
    marked: #[stack_safe] Box<Tree>, Vec<Rose>, std::convert::identity;
    wrapped: Deep<Box<Tree>>, Deep<Vec<Rose>>, Deep::new;
}

type Bench<'a> = (&'static str, Box<dyn Fn(&mut criterion::Bencher) + 'a>);

/// One benchmark for dropping and for each derive.
fn operations<'a, T: Clone + Ord + Hash + std::fmt::Debug>(a: &'a T, b: &'a T) -> [Bench<'a>; 6] {
    [
        ("drop", Box::new(|run| run.iter_batched(|| a.clone(), drop, BatchSize::LargeInput))),
        ("clone", Box::new(|run| run.iter_batched(|| a, T::clone, BatchSize::LargeInput))),
        ("eq", Box::new(move |run| run.iter(|| black_box(a) == black_box(b)))),
        ("cmp", Box::new(move |run| run.iter(|| black_box(a).cmp(black_box(b))))),
        (
            "hash",
            Box::new(move |run| {
                run.iter(|| {
                    let mut hasher = DefaultHasher::new();
                    black_box(a).hash(&mut hasher);
                    hasher.finish()
                });
            }),
        ),
        (
            "debug",
            Box::new(move |run| {
                let mut text = String::new();
                run.iter(|| {
                    text.clear();
                    write!(text, "{:?}", black_box(a))
                });
            }),
        ),
    ]
}

/// Runs each operation for all contenders in turn, so that they meet the same heap.
fn compare(criterion: &mut Criterion, shape: &str, size: u64, all: &[(&str, &[Bench])]) {
    for operation in 0..all[0].1.len() {
        for (label, benches) in all {
            let (name, bench) = &benches[operation];
            let mut group = criterion.benchmark_group(format!("{shape}_{name}"));
            group.bench_function(BenchmarkId::new(*label, size), bench);
        }
    }
}

fn shallow(criterion: &mut Criterion) {
    macro_rules! shape {
        ($build:ident, $size:expr) => {{
            let derived = [$size; 2].map(derived::$build);
            let marked = [$size; 2].map(marked::$build);
            let wrapped = [$size; 2].map(wrapped::$build);
            let all: [(_, &[_]); 3] = [
                ("rustc", &operations(&derived[0], &derived[1])),
                ("stack_safe", &operations(&marked[0], &marked[1])),
                ("Deep", &operations(&wrapped[0], &wrapped[1])),
            ];
            compare(criterion, stringify!($build), $size, &all);
        }};
    }
    for size in [3, 15, 1_001, 50_001] {
        shape!(tree, size);
        shape!(rose, size);
    }
}

#[stack_safe]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Marked(u64, Option<Box<Marked>>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Wrapped(u64, Option<Deep<Box<Wrapped>>>);

#[stack_safe]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Both(u64, Option<Deep<Box<Both>>>);

#[inline_union]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Packed {
    Nil,
    #[boxed]
    Cons(u64, Packed),
}

/// The same list, with a loop for each trait.
struct Looped(u64, Option<Box<Looped>>);

impl Looped {
    fn values(&self) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(self), |link| link.1.as_deref()).map(|link| link.0)
    }
}

impl Drop for Looped {
    fn drop(&mut self) {
        let mut next = self.1.take();
        while let Some(mut link) = next {
            next = link.1.take();
        }
    }
}

impl Clone for Looped {
    fn clone(&self) -> Self {
        let mut first = Self(self.0, None);
        let mut last = &mut first;
        for value in self.values().skip(1) {
            last = last.1.insert(Box::new(Self(value, None)));
        }
        first
    }
}

impl PartialEq for Looped {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl Eq for Looped {}

impl PartialOrd for Looped {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Looped {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.values().cmp(other.values())
    }
}

impl Hash for Looped {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for link in std::iter::successors(Some(self), |link| link.1.as_deref()) {
            (link.0, isize::from(link.1.is_some())).hash(state);
        }
    }
}

impl std::fmt::Debug for Looped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut links = 0;
        for value in self.values() {
            f.write_str(if links == 0 { "Looped(" } else { ", Some(Looped(" })?;
            value.fmt(f)?;
            links += 1;
        }
        f.write_str(", None)")?;
        (1..links).try_for_each(|_| f.write_str("))"))
    }
}

fn deep(criterion: &mut Criterion) {
    fn lists<T>(size: u64, link: fn(u64, Option<T>) -> T) -> [T; 2] {
        [(); 2].map(|()| (1..size).fold(link(0, None), |next, value| link(value, Some(next))))
    }

    for size in [50_000, 1_000_000] {
        let looped = lists(size, |value, next| Looped(value, next.map(Box::new)));
        let marked = lists(size, |value, next| Marked(value, next.map(Box::new)));
        let wrapped = lists(size, |value, next| Wrapped(value, next.map(Deep::from)));
        let both = lists(size, |value, next| Both(value, next.map(Deep::from)));
        let packed = lists(size, |value, next| Packed::Cons(value, next.unwrap_or(Packed::Nil)));
        assert!(
            format!("{:?}", looped[0]).replace("Looped", "Marked") == format!("{:?}", marked[0])
        );
        let all: [(_, &[_]); 5] = [
            ("loop", &operations(&looped[0], &looped[1])),
            ("stack_safe", &operations(&marked[0], &marked[1])),
            ("both", &operations(&both[0], &both[1])),
            ("union", &operations(&packed[0], &packed[1])),
            ("Deep", &operations(&wrapped[0], &wrapped[1])),
        ];
        compare(criterion, "list", size, &all);
    }
}

criterion_group!(benches, deep, shallow);
criterion_main!(benches);
