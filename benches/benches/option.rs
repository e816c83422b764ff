//! Building and scanning columns of optional numbers, beside `Option` and `nonmax`.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons::InlineOption;
use modcons_benches::SIZES;
use nonmax::{NonMaxU32, NonMaxU64};

/// A length at which no contender's column fits in a cache.
const PAST_THE_CACHE: u64 = 16_000_000;

/// One way to hold an optional `N`.
trait Contender<N>: Copy + PartialEq {
    const ABSENT: Self;
    /// Keeps the value or panics.
    fn present(value: N) -> Self;
    /// Reads data in which `MAX` already means absent.
    fn import(value: N) -> Self;
    fn get(self) -> Option<N>;
    /// Keeps every value or panics.
    fn extend(column: &mut Vec<Self>, options: impl Iterator<Item = Option<N>>);
}

macro_rules! contenders {
    ($($number:ident $nonmax:ident),*) => {$(
        impl Contender<$number> for InlineOption<$number> {
            const ABSENT: Self = Self::NONE;
            fn present(value: $number) -> Self {
                Self::some(value)
            }
            fn import(value: $number) -> Self {
                Self::try_some(value).unwrap_or(Self::NONE)
            }
            fn get(self) -> Option<$number> {
                self.into_option()
            }
            fn extend(column: &mut Vec<Self>, options: impl Iterator<Item = Option<$number>>) {
                Self::extend_vec(column, options);
            }
        }

        impl Contender<$number> for Option<$number> {
            const ABSENT: Self = None;
            fn present(value: $number) -> Self {
                Some(value)
            }
            fn import(value: $number) -> Self {
                (value != $number::MAX).then_some(value)
            }
            fn get(self) -> Self {
                self
            }
            fn extend(column: &mut Vec<Self>, options: impl Iterator<Item = Self>) {
                column.extend(options);
            }
        }

        impl Contender<$number> for Option<$nonmax> {
            const ABSENT: Self = None;
            fn present(value: $number) -> Self {
                Some($nonmax::new(value).unwrap())
            }
            fn import(value: $number) -> Self {
                $nonmax::new(value)
            }
            fn get(self) -> Option<$number> {
                self.map(|value| value.get())
            }
            // The crate has no bulk form, so this is the one that a careful user would write.
            fn extend(column: &mut Vec<Self>, options: impl Iterator<Item = Option<$number>>) {
                let mut any_lost = false;
                column.extend(options.map(|option| {
                    let stored = option.and_then($nonmax::new);
                    any_lost |= option.is_some() == stored.is_none();
                    stored
                }));
                assert!(!any_lost);
            }
        }
    )*};
}

contenders!(u32 NonMaxU32, u64 NonMaxU64);

/// The work is out of line, so that its assembly can be read.
macro_rules! integer_work {
    ($($module:ident $number:ident),*) => {$(
        mod $module {
            use super::*;

            /// The compiler can see that no value is reserved.
            #[inline(never)]
            fn build<C: Contender<$number>>(raw: &[$number], column: &mut Vec<C>) {
                let half = |&x: &$number| if x & 1 == 0 { C::present(x / 2) } else { C::ABSENT };
                column.clear();
                column.extend(raw.iter().map(half));
            }

            /// It cannot, so all but `Option` check each value.
            #[inline(never)]
            fn build_checked<C: Contender<$number>>(raw: &[$number], column: &mut Vec<C>) {
                let next = |&x: &$number| if x & 1 == 0 { C::present(x + 1) } else { C::ABSENT };
                column.clear();
                column.extend(raw.iter().map(next));
            }

            /// The same, with one check at the end.
            #[inline(never)]
            fn extend<C: Contender<$number>>(raw: &[$number], column: &mut Vec<C>) {
                column.clear();
                C::extend(column, raw.iter().map(|&x| (x & 1 == 0).then(|| x + 1)));
            }

            #[inline(never)]
            fn import<C: Contender<$number>>(raw: &[$number], column: &mut Vec<C>) {
                column.clear();
                column.extend(raw.iter().map(|&x| C::import(x)));
            }

            #[inline(never)]
            fn sum<C: Contender<$number>>(column: &[C]) -> $number {
                column.iter().map(|x| x.get().unwrap_or(0)).fold(0, $number::wrapping_add)
            }

            #[inline(never)]
            fn count<C: Contender<$number>>(column: &[C]) -> usize {
                column.iter().filter(|x| x.get().is_some()).count()
            }

            #[inline(never)]
            fn count_equal<C: Contender<$number>>(column: &[C], wanted: C) -> usize {
                column.iter().filter(|&&x| x == wanted).count()
            }

            fn measure<C: Contender<$number>>(criterion: &mut Criterion, name: &str, raw: &[$number]) {
                let mut time = |work: &str, run: &mut dyn FnMut()| {
                    let group = format!("{work}_{}", stringify!($number));
                    time(criterion, (&group, name, raw.len()), run);
                };
                let mut column = Vec::<C>::new();
                time("build", &mut || build(black_box(raw), &mut column));
                time("build_checked", &mut || build_checked(black_box(raw), &mut column));
                time("extend", &mut || extend(black_box(raw), &mut column));
                time("import", &mut || import(black_box(raw), &mut column));

                import(raw, &mut column);
                assert_eq!(count(&column), raw.iter().filter(|&&x| x != $number::MAX).count());
                time("sum", &mut || _ = black_box(sum(black_box(&column))));
                time("count", &mut || _ = black_box(count(black_box(&column))));
                let wanted = C::present(2);
                time("equal", &mut || _ = black_box(count_equal(&column, black_box(wanted))));
            }

            pub fn compare<NonMax: Contender<$number>>(criterion: &mut Criterion, size: u64) {
                let raw: Vec<_> = samples(size).map(|x| x.map_or($number::MAX, Into::into)).collect();
                measure::<InlineOption<$number>>(criterion, "modcons", &raw);
                measure::<Option<$number>>(criterion, "option", &raw);
                measure::<NonMax>(criterion, "nonmax", &raw);
            }
        }
    )*};
}

integer_work!(narrow u32, wide u64);

/// Eight running totals, since the compiler may not reorder one.
#[inline(never)]
fn sum_floats<C: Copy>(column: &[C], or_zero: impl Fn(C) -> f64) -> f64 {
    let (chunks, rest) = column.as_chunks::<8>();
    let mut totals = [0.0; 8];
    for chunk in chunks {
        for (total, &x) in totals.iter_mut().zip(chunk) {
            *total += or_zero(x);
        }
    }
    totals.into_iter().chain(rest.iter().map(|&x| or_zero(x))).sum()
}

fn compare_floats(criterion: &mut Criterion, size: u64) {
    let plain: Vec<_> = samples(size).map(|x| x.map(f64::from)).collect();
    let inline: Vec<InlineOption<f64>> = plain.iter().map(|&x| x.into()).collect();
    let sum_inline = || sum_floats(black_box(&inline), |x| x.unwrap_or(0.0));
    let sum_plain = || sum_floats(black_box(&plain), |x| x.unwrap_or(0.0));
    assert_eq!(sum_inline(), sum_plain());
    time(criterion, ("sum_f64", "modcons", plain.len()), &mut || _ = black_box(sum_inline()));
    time(criterion, ("sum_f64", "option", plain.len()), &mut || _ = black_box(sum_plain()));
}

/// Even numbers, with about one in four absent and no period.
fn samples(size: u64) -> impl Iterator<Item = Option<u32>> {
    let mut state = 1_u64;
    (0..size).map(move |_| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 62 != 0).then_some((state >> 32) as u32 & 0x3FFF_FFFE)
    })
}

fn time(
    criterion: &mut Criterion,
    (group, contender, size): (&str, &str, usize),
    run: &mut dyn FnMut(),
) {
    let id = BenchmarkId::new(contender, size);
    criterion.benchmark_group(group).bench_function(id, |bencher| bencher.iter(&mut *run));
}

fn columns(criterion: &mut Criterion) {
    for size in SIZES.into_iter().chain([PAST_THE_CACHE]) {
        narrow::compare::<Option<NonMaxU32>>(criterion, size);
        wide::compare::<Option<NonMaxU64>>(criterion, size);
        compare_floats(criterion, size);
    }
}

criterion_group!(benches, columns);
criterion_main!(benches);
