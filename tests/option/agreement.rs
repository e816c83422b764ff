//! At three levels of nesting, an `InlineOption` compares, hashes, prints and serialises as an
//! `Option` does.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use modcons::{InlineOption, Sentinel};
use serde::Serialize;

use crate::support::scaled;
use crate::{Thrice, Twice};

const SAMPLES: usize = scaled(2_000, 2);

type Plain<T> = Option<Option<Option<T>>>;

fn inline<T: Sentinel>(plain: Plain<T>) -> Thrice<T> {
    plain.map(|middle| Twice::from(middle.map(InlineOption::<T>::from))).into()
}

fn plain<T: Sentinel>(inline: Thrice<T>) -> Plain<T> {
    inline.into_option().map(|middle| middle.into_option().map(InlineOption::into_option))
}

/// Keeps each write apart, so that equal logs mean equal hashes under any hasher.
#[derive(Debug, Default, PartialEq)]
struct Writes(Vec<Vec<u8>>);

impl Hasher for Writes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.push(bytes.to_vec());
    }

    fn finish(&self) -> u64 {
        unreachable!()
    }
}

fn writes(value: &impl Hash) -> Writes {
    let mut log = Writes::default();
    value.hash(&mut log);
    log
}

/// Runs `check` on each value and each kind of `None`, beside each `None`, itself and another.
fn for_pairs<T: Sentinel + Clone + Debug + Serialize>(
    values: impl IntoIterator<Item = T>,
    check: impl Fn([&Thrice<T>; 2], [&Plain<T>; 2]),
) {
    assert_eq!(
        (size_of::<Thrice<T>>(), align_of::<Thrice<T>>()),
        (size_of::<T>(), align_of::<T>())
    );
    let nones = [None, Some(None), Some(Some(None))];
    let values = values.into_iter().map(|value| Some(Some(Some(value))));
    let expected: Vec<Plain<T>> = nones.into_iter().chain(values).collect();
    let actual: Vec<_> = expected.iter().cloned().map(inline).collect();
    let mut rng = Rng::with_seed(1);
    for (at, (ours, theirs)) in actual.iter().zip(&expected).enumerate() {
        let printed = format!("{theirs:?}");
        assert_eq!(format!("{ours:?}"), printed);
        assert_eq!(format!("{:?}", plain(ours.clone())), printed);
        assert_eq!(serde_json::to_string(ours).unwrap(), serde_json::to_string(theirs).unwrap());
        for other in [0, 1, 2, at, rng.usize(..actual.len())] {
            check([ours, &actual[other]], [theirs, &expected[other]]);
        }
    }
}

fn assert_same_comparisons<A: PartialOrd, B: PartialOrd>([a, b]: [&A; 2], [c, d]: [&B; 2]) {
    assert_eq!([a == b, a < b, a <= b, a > b, a >= b], [c == d, c < d, c <= d, c > d, c >= d]);
    assert_eq!((a.partial_cmp(b), b.partial_cmp(a)), (c.partial_cmp(d), d.partial_cmp(c)));
}

pub fn assert_agrees<T>(values: impl IntoIterator<Item = T>)
where
    T: Sentinel + Clone + Debug + Serialize + Ord + Hash,
{
    for_pairs(values, |ours, theirs| {
        assert_same_comparisons(ours, theirs);
        assert_eq!(ours[0].cmp(ours[1]), theirs[0].cmp(theirs[1]));
        if std::ptr::eq(ours[0], ours[1]) {
            assert_eq!(writes(ours[0]), writes(theirs[0]));
        }
    });
}

/// Every value, or under Miri the two at each end, where the reserved values are nearest.
pub fn every<T>(mut values: impl DoubleEndedIterator<Item = T>) -> Vec<T> {
    let mut chosen: Vec<_> = values.by_ref().take(scaled(usize::MAX, 2)).collect();
    chosen.extend(values.rev().take(2));
    chosen
}

#[test]
fn every_8_bit_value() {
    assert_agrees(every(0..=u8::MAX - 3));
    assert_agrees(every(i8::MIN + 3..=i8::MAX));
    assert_agrees([false, true]);
}

#[test]
fn every_16_bit_value() {
    assert_agrees(every(0..=u16::MAX - 3));
    assert_agrees(every(i16::MIN + 3..=i16::MAX));
}

#[test]
fn wider_integers() {
    let mut rng = Rng::with_seed(2);
    macro_rules! check {
        ($($unsigned:ident $signed:ident),*) => {$(
            // Among these are values that share all but one bit with a reserved one.
            let near = every(2..$unsigned::BITS).into_iter().map(|bit| !(1 << bit));
            let random = (0..SAMPLES).map(|_| rng.$unsigned(..$unsigned::MAX - 3));
            assert_agrees(random.chain(near).chain([0, $unsigned::MAX - 3]));
            let near = every(2..$signed::BITS).into_iter().map(|bit| $signed::MIN ^ (1 << bit));
            let random = (0..SAMPLES).map(|_| rng.$signed($signed::MIN + 3..));
            assert_agrees(random.chain(near).chain([-1, $signed::MIN + 3, $signed::MAX]));
        )*};
    }
    check!(u32 i32, u64 i64, u128 i128, usize isize);
}

#[test]
fn characters() {
    let mut rng = Rng::with_seed(3);
    assert_agrees((0..SAMPLES).map(|_| rng.char(..)).chain(['\0', char::MAX]));
}

#[test]
fn floats() {
    let mut rng = Rng::with_seed(4);
    macro_rules! check {
        ($($float:ident $bits:ident),*) => {$(
            let edges = [0.0, $float::NAN, $float::INFINITY, $float::MAX, $float::from_bits(1)];
            let random = (0..SAMPLES).map(|_| $float::from_bits(rng.$bits(..)));
            let values = random.chain(edges).chain(edges.map(|edge| -edge));
            for_pairs(values, |ours, theirs| assert_same_comparisons(ours, theirs));
        )*};
    }
    check!(f32 u32, f64 u64);
}

#[test]
fn pointers() {
    let words = ["", "a", "b", "ab"];
    assert_agrees(words);
    assert_agrees(words.each_ref());
    assert_agrees(words.map(Box::new));
    assert_agrees(words.map(Box::<str>::from));
    assert_agrees(words.map(Rc::<str>::from));
    assert_agrees(words.map(|word| Arc::<[u8]>::from(word.as_bytes())));
    assert_agrees([Box::new(())]);
    assert_agrees([&[(); 0][..], &[(); 2]]);
}

#[test]
fn formatter_flags_reach_the_value() {
    let (ours, theirs) = (inline(Some(Some(Some(171_u8)))), Some(Some(Some(171_u8))));
    assert_eq!(format!("{ours:#06x?} {ours:>9?}"), format!("{theirs:#06x?} {theirs:>9?}"));
}
