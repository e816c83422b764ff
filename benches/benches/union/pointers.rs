//! An enum of pointers alone, which is all that `enum-ptr` packs.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};
use enum_ptr::{Compact, EnumPtr};
use modcons_benches::SIZES;

#[modcons::inline_union(size = 8)]
enum Union<'a> {
    Borrowed(&'a u64),
    Owned(Box<u64>),
    Pair(&'a (u64, u64)),
}

#[derive(EnumPtr)]
#[enum_ptr(borrow)]
#[repr(C, usize)]
enum Peer<'a> {
    Borrowed(&'a u64),
    Owned(Box<u64>),
    Pair(&'a (u64, u64)),
}

macro_rules! contender {
    ($criterion:ident, $size:ident, $label:literal, $ty:ident as $stored:ty, $view:ident by $method:ident) => {{
        let make = |at| match at % 3 {
            0 => $ty::Borrowed(&1),
            1 => $ty::Owned(Box::new(at)),
            _ => $ty::Pair(&(2, 3)),
        };
        let values: Vec<$stored> = (0..$size).map(|at| make(at).into()).collect();
        let read = |value: &$stored| match value.$method() {
            $view::Borrowed(number) => *number,
            $view::Owned(number) => number * 2,
            $view::Pair(pair) => pair.0 ^ pair.1,
        };
        let sum = || black_box(&values).iter().map(read).sum::<u64>();
        $criterion
            .benchmark_group("union/pointers")
            .bench_function(BenchmarkId::new($label, $size), |bencher| bencher.iter(sum));
        sum()
    }};
}

pub fn pointers(criterion: &mut Criterion) {
    for size in SIZES {
        let ours = contender!(criterion, size, "modcons", Union as Union, UnionRef by view);
        assert_eq!(
            ours,
            contender!(criterion, size, "enum_ptr", Peer as Compact<Peer>, PeerRef by borrow)
        );
    }
}
