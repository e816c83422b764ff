//! A one-word list, beside the same with `Box`.

use std::hint::black_box;

use criterion::Criterion;
use modcons::{inline_union, tailrec_mod_constr};
use modcons_benches::list::List::{Cons, Nil};
use modcons_benches::list::{Item, List, Owned};
use modcons_benches::{SIZES, time};

#[inline_union]
enum Word {
    Nil,
    #[boxed]
    Cons(u64, Word),
}

#[tailrec_mod_constr(strict)]
fn build_words(from: u64, to: u64) -> Word {
    if from == to { Word::Nil } else { Word::Cons(from, build_words(from + 1, to)) }
}

#[tailrec_mod_constr(strict)]
fn map_words(list: Word) -> Word {
    match list.unpack() {
        WordOwned::Nil => Word::Nil,
        WordOwned::Cons(x, rest) => Word::Cons(x.next(), map_words(rest)),
    }
}

#[tailrec_mod_constr(strict)]
fn walk_words(list: &Word, sum: u64) -> u64 {
    if let WordRef::Cons(x, rest) = list.view() { walk_words(rest, sum + x) } else { sum }
}

#[tailrec_mod_constr(strict)]
fn build_boxes(from: u64, to: u64) -> List<u64> {
    if from == to { Nil } else { Cons(from, Box::new(build_boxes(from + 1, to))) }
}

#[tailrec_mod_constr(strict)]
fn map_boxes(list: List<u64>) -> List<u64> {
    match list {
        Nil => Nil,
        Cons(x, rest) => Cons(x.next(), Box::new(map_boxes(*rest))),
    }
}

#[tailrec_mod_constr(strict)]
fn walk_boxes(list: &List<u64>, sum: u64) -> u64 {
    if let Cons(x, rest) = list { walk_boxes(rest, sum + x) } else { sum }
}

pub fn lists(_: &mut Criterion) {
    for size in SIZES {
        let (words, boxes) =
            (|| build_words(0, black_box(size)), || build_boxes(0, black_box(size)));
        time(("union/list_build", "modcons", size), || (), |()| words());
        time(("union/list_build", "boxes", size), || (), |()| Owned(boxes()));
        time(("union/list_map", "modcons", size), words, map_words);
        time(("union/list_map", "boxes", size), boxes, |list| Owned(map_boxes(list)));
        time(("union/list_drop", "modcons", size), words, drop);
        time(("union/list_drop", "boxes", size), || Owned(boxes()), drop);

        let (words, boxes) = (map_words(words()), Owned(map_boxes(boxes())));
        assert_eq!(walk_words(&words, 0), walk_boxes(&boxes.0, 0));
        time(("union/list_walk", "modcons", size), || (), |()| walk_words(black_box(&words), 0));
        time(("union/list_walk", "boxes", size), || (), |()| walk_boxes(black_box(&boxes.0), 0));
    }
}
