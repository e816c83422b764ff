//! The standard derives give what rustc's own give.

use std::fmt::Debug;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use fastrand::Rng;

use self::cases::{marked, plain};
use crate::support::{Tracked, counting_allocations, effect, logged, on_stack};

/// Compares as a float does, and logs that it was asked.
#[derive(Clone, Debug)]
pub struct Loud(f32);

impl PartialEq for Loud {
    fn eq(&self, other: &Self) -> bool {
        effect(self.0.to_bits());
        self.0 == other.0
    }
}

impl PartialOrd for Loud {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        effect(self.0.to_bits());
        self.0.partial_cmp(&other.0)
    }
}

pub trait Family {
    type Member;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bytes;

impl Family for Bytes {
    type Member = u8;
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Tree {
        #[cfg(any())]
        Absent(Missing),
        #[default]
        Unit,
        NoFields(),
        NoNames {},
        One(Tracked),
        Pair(Box<Self>, u8, #[cfg(any())] Missing, Box<Tree>),
        r#Named {
            r#type: char,
            #[cfg(any())]
            absent: Missing,
            children: Vec<Tree>,
        },
        #[deprecated]
        #[allow(dead_code)]
        Old(bool),
    }

    pub fn tree(rng: &mut Rng) -> Tree {
        match rng.u8(..7) {
            0 => Tree::default(),
            1 => Tree::NoFields(),
            2 => Tree::NoNames {},
            3 | 4 => Tree::One(Tracked::new(rng.u32(..2))),
            5 => Tree::Pair(Box::new(tree(rng)), rng.u8(10..12), Box::new(tree(rng))),
            _ => Tree::Named {
                r#type: rng.char('a'..'c'),
                children: (0..rng.u8(..3)).map(|_| tree(rng)).collect(),
            },
        }
    }

    #[modcons::stack_safe]
    #[derive(Clone, core::fmt::Debug, ::std::cmp::PartialEq, Eq)]
    #[repr(i8)]
    #[cfg_attr(all(), derive(PartialOrd, Ord, std::hash::Hash))]
    pub enum Numbered {
        High(Box<Numbered>) = Self::TOP,
        Low(u8) = -3,
        Next,
        Middle { next: Option<Box<Numbered>> } = 1 << 2,
    }

    impl Numbered {
        const TOP: i8 = 100;
    }

    pub fn numbered(rng: &mut Rng) -> Numbered {
        match rng.u8(..4) {
            0 => Numbered::High(Box::new(numbered(rng))),
            1 => Numbered::Low(rng.u8(..2)),
            2 => Numbered::Next,
            _ => Numbered::Middle { next: rng.bool().then(|| Box::new(numbered(rng))) },
        }
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Single {
        Only(u8, Vec<Single>),
    }

    pub fn single(rng: &mut Rng) -> Single {
        Single::Only(rng.u8(..2), (0..rng.u8(..2)).map(|_| single(rng)).collect())
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Generic<'a, F: Family = Bytes, const N: usize = 2>
    where
        F::Member: 'a,
    {
        #[flat]
        members: [F::Member; N],
        name: &'a str,
        next: Option<Box<Self>>,
        family: PhantomData<F>,
    }

    pub fn generic(rng: &mut Rng) -> Generic<'static> {
        let next = rng.bool().then(|| Box::new(generic(rng)));
        Generic { members: [0, rng.u8(..2)], name: "a\n", next, family: PhantomData }
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, PartialOrd)]
    pub struct Partial(Loud, Option<Box<Partial>>, Loud, f64);

    pub fn partial(rng: &mut Rng) -> Partial {
        let mut float = || [0.0, -0.0, 1.25, f32::NAN][rng.usize(..4)];
        let (first, second, third) = (Loud(float()), Loud(float()), f64::from(float()));
        Partial(first, rng.bool().then(|| Box::new(partial(rng))), second, third)
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Unit;

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Never {}

    #[modcons::stack_safe]
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Unsized<T: ?Sized> {
        pub next: Option<Box<Unsized<[u8]>>>,
        pub tail: T,
    }
}

/// Keeps what it is fed, call by call.
#[derive(Default)]
struct Recorder(Vec<Vec<u8>>);

impl Hasher for Recorder {
    fn write(&mut self, bytes: &[u8]) {
        self.0.push(bytes.to_vec());
    }

    fn finish(&self) -> u64 {
        unimplemented!()
    }
}

pub fn hashed(value: &(impl Hash + ?Sized)) -> Vec<Vec<u8>> {
    let mut recorder = Recorder::default();
    value.hash(&mut recorder);
    recorder.0
}

pub fn printed(value: &(impl Debug + ?Sized)) -> String {
    format!("{value:?} {value:#?} {value:>+7.1?} {value:#06x?} {value:*<4X?}")
}

fn partial_results<T: Clone + Debug + PartialOrd>(a: &T, b: &T) -> String {
    let mut results = String::new();
    let events = logged(|| {
        let (copy, allocations) = counting_allocations(|| a.clone());
        let compared = (a == b, a != b, a < b, a >= b, a.partial_cmp(b), copy == *a);
        results = format!("{} {allocations} {compared:?}", printed(&copy));
    });
    // The drops have tests of their own.
    let events = events.iter().filter(|event| !matches!(event, crate::support::Event::Dropped(_)));
    format!("{results} {:?}", events.collect::<Vec<_>>())
}

fn total_results<T: Clone + Debug + Ord + Hash>(a: &T, b: &T) -> String {
    format!("{} {:?} {:?}", partial_results(a, b), a.cmp(b), hashed(a))
}

/// Compares `$results` on random pairs, on the thread's own stack and on a segment.
macro_rules! agree {
    ($($test:ident: $make:ident, $results:ident;)*) => {$(
        #[test]
        fn $test() {
            for (kib, seeds) in [(2048, 0..600), (128, 600..800)] {
                on_stack(kib, || for seed in seeds {
                    let [mut a, mut b] = [seed; 2].map(Rng::with_seed);
                    assert_eq!(
                        $results(&marked::$make(&mut a), &marked::$make(&mut a)),
                        $results(&plain::$make(&mut b), &plain::$make(&mut b)),
                        "seed {seed}",
                    );
                });
            }
        }
    )*};
}

agree! {
    every_kind_of_variant: tree, total_results;
    written_discriminants: numbered, total_results;
    a_single_variant: single, total_results;
    generics_and_associated_types: generic, total_results;
    partial_orders_and_the_order_of_comparisons: partial, partial_results;
}

#[test]
fn types_without_fields() {
    assert_eq!(
        total_results(&marked::Unit, &marked::Unit),
        total_results(&plain::Unit, &plain::Unit)
    );
    assert_eq!(
        total_results(&None::<marked::Never>, &None),
        total_results(&None::<plain::Never>, &None)
    );
}

#[test]
fn an_unsized_last_field() {
    let marked: &marked::Unsized<[u8]> = &marked::Unsized { next: None, tail: [1, 2] };
    let plain: &plain::Unsized<[u8]> = &plain::Unsized { next: None, tail: [1, 2] };
    assert_eq!((printed(marked), hashed(marked)), (printed(plain), hashed(plain)));
}

#[test]
fn the_layout_is_unchanged() {
    assert_eq!(size_of::<Option<marked::Tree>>(), size_of::<Option<plain::Tree>>());
}
