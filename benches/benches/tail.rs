//! Plain tail calls and a mutual pair, beside a hand-written loop and `tailcall`.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use modcons_benches::SIZES;

/// `hash` folds over bytes. `outside` and `inside` hash only those between quotes.
#[modcons::tailrec_mod_constr(strict)]
mod with_modcons {
    use super::mix;

    #[modcons::tailrec_mod_constr]
    pub fn hash(bytes: &[u8], state: u64) -> u64 {
        match bytes {
            [] => state,
            [byte, rest @ ..] => hash(rest, mix(state, *byte)),
        }
    }

    #[modcons::tailrec_mod_constr]
    pub fn outside(bytes: &[u8], state: u64) -> u64 {
        match bytes {
            [] => state,
            [b'"', rest @ ..] => inside(rest, state),
            [_, rest @ ..] => outside(rest, state),
        }
    }

    #[modcons::tailrec_mod_constr]
    fn inside(bytes: &[u8], state: u64) -> u64 {
        match bytes {
            [] => !state,
            [b'"', rest @ ..] => outside(rest, state),
            [byte, rest @ ..] => inside(rest, mix(state, *byte)),
        }
    }
}

mod with_tailcall {
    use tailcall::tailcall;

    use super::mix;

    #[tailcall]
    pub fn hash(bytes: &[u8], state: u64) -> u64 {
        match bytes {
            [] => state,
            [byte, rest @ ..] => tailcall::call! { hash(rest, mix(state, *byte)) },
        }
    }

    #[tailcall]
    pub fn outside(bytes: &[u8], state: u64) -> u64 {
        match bytes {
            [] => state,
            [b'"', rest @ ..] => tailcall::call! { inside(rest, state) },
            [_, rest @ ..] => tailcall::call! { outside(rest, state) },
        }
    }

    #[tailcall]
    fn inside(bytes: &[u8], state: u64) -> u64 {
        match bytes {
            [] => !state,
            [b'"', rest @ ..] => tailcall::call! { outside(rest, state) },
            [byte, rest @ ..] => tailcall::call! { inside(rest, mix(state, *byte)) },
        }
    }
}

mod by_hand {
    use super::mix;

    pub fn hash(mut bytes: &[u8], mut state: u64) -> u64 {
        while let [byte, rest @ ..] = bytes {
            (bytes, state) = (rest, mix(state, *byte));
        }
        state
    }

    pub fn outside(bytes: &[u8], mut state: u64) -> u64 {
        let mut bytes = bytes.iter();
        while bytes.any(|&byte| byte == b'"') {
            loop {
                match bytes.next() {
                    None => return !state,
                    Some(b'"') => break,
                    Some(&byte) => state = mix(state, byte),
                }
            }
        }
        state
    }
}

fn mix(state: u64, byte: u8) -> u64 {
    state.rotate_left(5) ^ u64::from(byte)
}

macro_rules! compare {
    ($criterion:ident, $function:ident($text:ident), $($label:literal $module:ident),*) => {
        let mut group = $criterion.benchmark_group(stringify!($function));
        $(
            assert_eq!($module::$function(&$text, 1), by_hand::$function(&$text, 1));
            group.bench_function(BenchmarkId::new($label, $text.len()), |bencher| {
                bencher.iter(|| $module::$function(black_box(&$text), black_box(1)))
            });
        )*
        group.finish();
    };
}

fn tail_calls(criterion: &mut Criterion) {
    for size in SIZES {
        let text = br#"{"name": "tail", "calls": [1, 20, "mutual"]}"#.iter().copied().cycle();
        let text: Vec<_> = text.take(size as usize).collect();
        compare!(criterion, hash(text), "modcons" with_modcons, "by_hand" by_hand, "tailcall" with_tailcall);
        compare!(criterion, outside(text), "modcons" with_modcons, "by_hand" by_hand, "tailcall" with_tailcall);
    }
}

criterion_group!(benches, tail_calls);
criterion_main!(benches);
