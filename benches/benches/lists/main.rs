//! `#[tailrec_mod_constr]` on boxed lists, beside no attribute, `recursive` and hand-written loops.

mod loops;
mod recursions;

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use modcons_benches::list::{Item, List, Owned, Record, list, push};
use modcons_benches::{SIZES, time};

use loops::{in_place, reversed, safe_loop, unsafe_loop};
use recursions::{modcons, original, recursive, unrolled};

/// Times `$function` from each module, after checking it against the original.
macro_rules! compare {
    ($size:ident, $input:expr, |$given:pat_param| $function:ident $arguments:tt, $($module:ident)*) => {
        let group = format!("{}/{}", stringify!($function), T::NAME);
        $({
            let work = |$given| Owned($module::$function $arguments);
            if $size <= 1_000 {
                let expected = Owned({ let $given = $input; original::$function $arguments });
                assert_eq!(work($input).keys(), expected.keys());
            }
            time((&group, stringify!($module), $size), || $input, work);
        })*
    };
}

/// Keys that rise by uneven steps.
fn rising(count: u64, step: u64) -> impl Iterator<Item = u64> {
    (0..count).map(move |at| at * 4 + at * step % 4)
}

fn lists<T: Item>(_: &mut Criterion) {
    for size in SIZES {
        let numbers = || list::<T>(0..size);
        let halves = || (list::<T>(rising(size.div_ceil(2), 1)), list::<T>(rising(size / 2, 7)));
        compare!(size, numbers(), |all| map(all, T::next),
            modcons original recursive safe_loop unsafe_loop unrolled);
        compare!(size, numbers(), |all| filter(all, |x: &T| x.key() % 16 != 15),
            modcons original recursive safe_loop in_place);
        compare!(size, halves(), |(left, right)| merge(left, right),
            modcons original recursive safe_loop in_place);

        let lent = Owned(numbers());
        compare!(size, (), |()| map_ref(black_box(&lent.0), |x| x.clone().next()),
            modcons original recursive safe_loop unsafe_loop reversed unrolled);
        compare!(size, (), |()| append_ref(black_box(&lent.0), black_box(List::Nil)),
            modcons original recursive safe_loop unsafe_loop reversed);
    }
}

/// Times a `filter` that rejects one in `step` of the elements that `new` makes.
fn keeping<T: Send>(name: &str, new: fn(u64) -> T, key: impl Fn(&T) -> u64 + Copy + Send + Sync) {
    for size in SIZES {
        let input = || {
            let mut all = List::Nil;
            (0..size).fold(&mut all, |end, key| push(end, new(key)));
            all
        };
        for step in [2, 8] {
            let (group, keep) =
                (format!("keeping_{name}/{step}"), move |x: &T| key(x) & (step - 1) != 1);
            time((&group, "modcons", size), input, |all| Owned(modcons::filter(all, keep)));
            time((&group, "original", size), input, |all| Owned(original::filter(all, keep)));
        }
    }
}

/// The loop knows that a `String` can be dropped at once. A record with one in it has to be kept.
fn strings(_: &mut Criterion) {
    keeping("string", |key| "x".repeat(1 + key as usize % 8), |text| text.len() as u64);
    keeping("record", |key| (key, key.to_string()), |(key, _)| *key);
}

criterion_group!(benches, lists::<u64>, lists::<Record>, strings);
criterion_main!(benches);
