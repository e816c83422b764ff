//! `#[derive(Sentinel)]`.

use std::marker::PhantomData;

use modcons::{InlineOption, Sentinel};
use serde::Serialize;

use crate::agreement::{assert_agrees, every};
use crate::{Twice, assert_refused};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Sentinel)]
struct Wrapper<T>(T);

#[test]
fn a_newtype_behaves_as_it_does_in_an_option() {
    assert_agrees(every(0..=u8::MAX - 3).into_iter().map(Wrapper));
    assert_agrees([-1, i128::MAX].map(Wrapper).map(Wrapper));
    assert_agrees(["", "a"].map(Wrapper));
    assert_agrees([InlineOption::NONE, InlineOption::some(1_u16)].map(Wrapper));
}

#[test]
fn it_reserves_what_its_field_does() {
    assert_refused(|| InlineOption::some(Wrapper(i16::MIN)));
    assert_refused(|| InlineOption::some(Wrapper(InlineOption::some(u8::MAX - 1))));
    assert!(Twice::<Wrapper<f64>>::some(InlineOption::NONE).flatten().is_none());
}

#[test]
fn it_lends_mutably_where_its_field_does() {
    #[derive(Clone, Copy, Debug, Sentinel)]
    struct Flag {
        is_set: bool,
    }

    let mut flag = Twice::some(InlineOption::some(Flag { is_set: false }));
    flag.as_mut().unwrap().as_mut().unwrap().is_set = true;
    assert!(flag.flatten().unwrap().is_set);
}

#[test]
fn its_own_traits_are_used_and_never_see_none() {
    #[derive(Clone, Copy, Debug, Sentinel)]
    struct LastDigit(u8);

    impl PartialEq for LastDigit {
        fn eq(&self, other: &Self) -> bool {
            assert!(self.0 < 100 && other.0 < 100);
            self.0 % 10 == other.0 % 10
        }
    }

    let [five, fifteen] = [5, 15].map(LastDigit).map(InlineOption::some);
    assert_eq!(five, fifteen);
    assert_ne!(five, InlineOption::NONE);
}

#[test]
fn a_typed_index_can_link_its_own_target() {
    #[derive(Sentinel)]
    struct Id<T>(PhantomData<fn() -> T>, u32);

    impl<T> Copy for Id<T> {}
    impl<T> Clone for Id<T> {
        fn clone(&self) -> Self {
            *self
        }
    }

    struct Node {
        parent: InlineOption<Id<Node>>,
    }

    #[derive(Clone, Copy, Sentinel)]
    struct Link<'a>(&'a InlineOption<Link<'a>>);

    let node = Node { parent: InlineOption::some(Id(PhantomData, 3)) };
    assert_eq!((node.parent.unwrap().1, size_of_val(&node)), (3, 4));
    let end = InlineOption::NONE;
    assert!(InlineOption::some(Link(&end)).unwrap().0.is_none());
}

#[test]
fn the_strict_crate_works_in_each_edition() {
    for stored in [
        strict_2018::sentinel::stored,
        strict_2021::sentinel::stored,
        strict_2024::sentinel::stored,
    ] {
        assert_eq!([0, u32::MAX].map(stored), [Some(0), None]);
    }
}
