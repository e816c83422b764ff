//! Functions that return an iterator.

use std::fmt::Debug;
use std::io;
use std::iter::{self, FusedIterator};

use modcons::stack_safe;

use super::{DEPTH, Node, allocations, finish, path, t};
use crate::on_small_stack;
use crate::support::{Tracked, effect};

pub type Ids<'a> = Box<dyn Iterator<Item = u32> + 'a>;

/// Logs which of its methods is called.
#[derive(Clone, Debug)]
pub struct Noisy(std::vec::IntoIter<Tracked>);

macro_rules! noisy {
    ($($id:literal $name:ident[$($generics:tt)*]($receiver:ty $(, $argument:ident: $ty:ty)*) -> $output:ty;)*) => {$(
        fn $name<$($generics)*>(self: $receiver $(, $argument: $ty)*) -> $output {
            effect($id);
            self.0.$name($($argument),*)
        }
    )*};
}

impl Iterator for Noisy {
    type Item = Tracked;

    noisy! {
        10 next[](&mut Self) -> Option<Tracked>;
        11 size_hint[](&Self) -> (usize, Option<usize>);
        12 nth[](&mut Self, n: usize) -> Option<Tracked>;
        13 count[](Self) -> usize;
        14 last[](Self) -> Option<Tracked>;
        15 fold[B, F: FnMut(B, Tracked) -> B](Self, first: B, step: F) -> B;
        16 for_each[F: FnMut(Tracked)](Self, action: F) -> ();
        17 collect[B: FromIterator<Tracked>](Self) -> B;
        18 max[](Self) -> Option<Tracked>;
        19 min[](Self) -> Option<Tracked>;
        20 any[F: FnMut(Tracked) -> bool](&mut Self, test: F) -> bool;
        21 all[F: FnMut(Tracked) -> bool](&mut Self, test: F) -> bool;
        22 find[F: FnMut(&Tracked) -> bool](&mut Self, test: F) -> Option<Tracked>;
        23 position[F: FnMut(Tracked) -> bool](&mut Self, test: F) -> Option<usize>;
    }
}

impl DoubleEndedIterator for Noisy {
    noisy! {
        30 next_back[](&mut Self) -> Option<Tracked>;
        31 nth_back[](&mut Self, n: usize) -> Option<Tracked>;
        32 rfold[B, F: FnMut(B, Tracked) -> B](Self, first: B, step: F) -> B;
        33 rfind[F: FnMut(&Tracked) -> bool](&mut Self, test: F) -> Option<Tracked>;
    }
}

impl ExactSizeIterator for Noisy {
    noisy!(40 len[](&Self) -> usize;);
}

impl FusedIterator for Noisy {}

impl Noisy {
    pub fn new() -> Self {
        Self(vec![t(1), t(2), t(3)].into_iter())
    }
}

pub struct Source;

impl IntoIterator for Source {
    type Item = Tracked;
    type IntoIter = Noisy;

    fn into_iter(self) -> Noisy {
        Noisy::new()
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    pub fn opaque()
    -> impl DoubleEndedIterator<Item = Tracked> + ExactSizeIterator + FusedIterator + Clone + Debug
    {
        Noisy::new()
    }

    #[modcons::stack_safe]
    pub fn in_place() -> Box<dyn DoubleEndedIterator<Item = Tracked> + Send> {
        Box::new(Noisy::new())
    }

    #[modcons::stack_safe]
    pub fn boxed_again() -> Box<dyn ExactSizeIterator<Item = Tracked> + Send + Sync> {
        let boxed = Box::new(Noisy::new());
        boxed
    }

    #[modcons::stack_safe]
    pub fn iterable() -> impl IntoIterator<Item = Tracked> {
        Source
    }

    #[modcons::stack_safe]
    pub fn wrapped(text: &str) -> io::Result<Option<(Tracked, impl Iterator<Item = Tracked>)>> {
        let n: u32 = text.parse().map_err(io::Error::other)?;
        Ok((n > 0).then(|| (t(n), Noisy::new())))
    }

    #[modcons::stack_safe]
    pub fn inferred(n: u32) -> Option<Box<dyn Iterator<Item = Box<dyn Debug>>>> {
        match n {
            0 => None,
            1 => Some(Box::new(iter::empty())),
            _ => Some(Box::new((0..n).map(|n| Box::new(n) as _))),
        }
    }

    #[modcons::stack_safe]
    pub fn own_result(n: u32) -> impl Iterator<Item = u32> {
        if n == 0 { 1..4 } else { own_result(n - 1) }
    }

    #[modcons::stack_safe]
    pub fn own_result_held(n: u32) -> Option<impl Iterator<Item = u32>> {
        if n == 0 {
            return Some(1..9);
        }
        let mut rest = own_result_held(n - 1)?;
        Iterator::next(&mut rest);
        Some(rest)
    }

    #[modcons::stack_safe]
    pub fn own_result_handed_on(n: u32) -> Option<impl Iterator<Item = u32>> {
        let Some(less) = n.checked_sub(1) else { return Some(1..9) };
        let below = own_result_handed_on(less);
        let chosen = below.or(None);
        let rest = match chosen {
            Some(found) => found,
            None => return None,
        };
        Some(rest)
    }

    #[modcons::stack_safe]
    pub fn own_result_chosen(n: u32) -> impl Iterator<Item = u32> {
        n.checked_sub(1).map_or(1..3, own_result_chosen)
    }

    #[modcons::stack_safe]
    #[modcons::tailrec_mod_constr]
    pub fn looped(n: u32) -> impl Iterator<Item = u32> {
        if n <= 2 { 0..n } else { looped(n - 1) }
    }

    pub struct Bag(pub Option<Vec<u32>>);

    #[modcons::stack_safe]
    impl Bag {
        pub fn iter(&self) -> impl Iterator<Item = &u32> + Clone {
            match &self.0 {
                Some(items) => items.iter(),
                None => [].iter(),
            }
        }

        pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut u32> {
            self.0.iter_mut().flatten()
        }

        pub fn lent<'a>(&self, items: &'a mut Ids<'static>) -> &'a mut dyn Iterator<Item = u32> {
            items
        }
    }
}

agree! {
    methods_that_borrow {
        let mut items = opaque();
        let sizes = (items.size_hint(), items.len(), format!("{items:?}"), items.clone().nth(1));
        let ends = (items.next(), items.next_back(), opaque().nth_back(1));
        let found = (opaque().find(|x| x.0 == 2), opaque().rfind(|x| x.0 == 2));
        let tests = (opaque().any(|x| x.0 == 2), opaque().all(|x| x.0 == 1));
        (sizes, ends, found, tests, opaque().position(|x| x.0 == 2))
    }
    methods_that_consume {
        let step = |sum: u32, x: Tracked| sum * 10 + effect(x.0);
        opaque().for_each(drop);
        let folds = (opaque().fold(0, step), opaque().rfold(0, step), opaque().count());
        (folds, opaque().last(), opaque().max(), opaque().min(), opaque().collect::<Vec<_>>())
    }
    methods_of_boxes {
        let (mut first, mut second) = (in_place(), boxed_again());
        let ends = (first.size_hint(), first.nth(1), first.next_back(), second.len(), second.nth(1));
        (ends, first.last(), second.count())
    }
    a_conversion_waits_for_its_caller {
        let (unused, used) = (iterable(), iterable());
        effect(0);
        drop(unused);
        used.into_iter().count()
    }
    inside_other_types {
        ["x", "0", "5"].map(|text| wrapped(text).map(|pair| pair.map(|(n, all)| (n, all.last()))))
    }
    items_are_inferred { [0, 1, 2].map(|n| inferred(n).map(Vec::from_iter)) }
    results_of_own_calls {
        let looped = Vec::from_iter(looped(5).chain(own_result_chosen(2)));
        (Vec::from_iter(own_result(2)), own_result_held(2).map(Vec::from_iter), looped)
    }
    a_result_that_goes_from_variable_to_variable { own_result_handed_on(2).map(Vec::from_iter) }
    ordinary_methods {
        let mut bag = Bag(Some(vec![1, 2]));
        bag.iter_mut().for_each(|n| *n += 1);
        let mut ids: Ids = Box::new(0..3);
        (bag.iter().clone().sum::<u32>(), ids.next(), bag.lent(&mut ids).count())
    }
}

#[stack_safe]
impl Node {
    fn spelled(&self) -> Box<dyn DoubleEndedIterator<Item = u32> + '_> {
        Box::new(self.children.iter().flat_map(Self::spelled).chain([self.id]))
    }

    fn aliased(&self) -> Ids<'_> {
        Box::new(self.children.iter().flat_map(Self::aliased).chain([self.id]))
    }

    fn opaque(&self) -> impl Iterator<Item = u32> {
        let below = self.children.iter().flat_map(|child| Box::new(child.opaque()) as Ids);
        below.chain([self.id])
    }

    fn iterable(&self) -> impl IntoIterator<Item = u32> {
        let below = self.children.iter();
        below.flat_map(|child| Box::new(child.iterable().into_iter()) as Ids).chain([self.id])
    }

    fn gathered(&self) -> impl Iterator<Item = u32> {
        let mut all: Ids = Box::new(iter::once(self.id));
        for child in &self.children {
            all = Box::new(child.gathered().chain(all));
        }
        all
    }

    fn iter(&self) -> impl Iterator<Item = u32> {
        let namesake = self.children.iter();
        let all: Ids = Box::new(namesake.flat_map(Self::iter).chain([self.id]));
        all
    }

    fn chosen(&self) -> impl Iterator<Item = u32> {
        let own = iter::once(self.id);
        let first = self.children.first();
        first.map_or(Box::new(own.clone()) as Ids, |child| Box::new(child.chosen().chain(own)))
    }

    fn fallible(&self) -> io::Result<Ids<'_>> {
        let Some(child) = self.children.first() else { return Ok(Box::new(iter::once(self.id))) };
        Ok(Box::new(child.fallible()?.chain([self.id])))
    }

    async fn awaited(&self) -> Ids<'_> {
        let Some(child) = self.children.first() else { return Box::new(iter::once(self.id)) };
        Box::new(child.awaited().await.chain([self.id]))
    }

    fn lowest(&self) -> Ids<'_> {
        match self.children.first() {
            Some(child) => child.lowest(),
            None => Box::new(0..9),
        }
    }
}

#[test]
fn each_spelling_at_any_depth() {
    fn check(mut ids: impl Iterator<Item = u32>) {
        assert_eq!((ids.next(), ids.nth(1)), (Some(0), Some(2)));
        assert!(ids.size_hint().0 > 0);
    }

    let tree = path(DEPTH);
    on_small_stack(|| {
        check(tree.spelled());
        check(tree.aliased());
        check(tree.opaque());
        check(tree.iterable().into_iter());
        check(tree.gathered());
        check(tree.iter());
        check(tree.chosen());
        check(tree.fallible().unwrap());
        check(finish(tree.awaited()));
        assert_eq!(tree.spelled().nth_back(9), Some(DEPTH - 9));
    });
}

#[test]
fn boxes_are_shared_and_a_result_that_is_handed_up_is_guarded_once() {
    let tree = path(100);
    assert_eq!(allocations(|| tree.spelled().count()), 101);
    assert_eq!(allocations(|| tree.opaque().count()), 100);
    assert_eq!(allocations(|| tree.lowest().count()), 2);
}

#[test]
fn large_frames() {
    #[stack_safe(frame = 1 << 20)]
    fn wide(n: u32) -> Ids<'static> {
        let mut below = n.checked_sub(1).map(wide);
        Box::new(iter::from_fn(move || {
            let buffer = [std::hint::black_box(1_u8); 900 << 10];
            let sum = below.as_mut().map_or(Some(0), Iterator::next)?;
            Some(sum + u32::from(std::hint::black_box(&buffer)[0]))
        }))
    }

    on_small_stack(|| assert_eq!(wide(30).next(), Some(31)));
}
