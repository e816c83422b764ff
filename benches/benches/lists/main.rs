//! `#[tailrec_mod_constr]` on boxed lists, beside no attribute, `recursive` and hand-written loops.

mod loops;
mod recursions;

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use modcons_benches::list::{Item, List, Owned, Record, Text, list};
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

/// A generic `filter` cannot tell that dropping a `String` is harmless, so it keeps those that it rejects.
fn keeping(_: &mut Criterion) {
    type Filter = fn(List<Text>, u64) -> List<Text>;
    let contenders: [(_, Filter); 2] = [
        ("modcons", |all, step| modcons::filter(all, |text| text.key() % step != 1)),
        ("original", |all, step| original::filter(all, |text| text.key() % step != 1)),
    ];
    for size in SIZES {
        for (group, step) in [("keeping/half", 2), ("keeping/few", 16)] {
            for (name, filter) in contenders {
                time((group, name, size), || list(0..size), |all| Owned(filter(all, step)));
            }
        }
    }
}

criterion_group!(benches, lists::<u64>, lists::<Record>, keeping);
criterion_main!(benches);
