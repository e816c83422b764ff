//! Links that something else can reach.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use self::cases::{marked, plain};
use crate::item::Item;
use crate::support::{Event, assert_no_leak, effect, logged, on_stack, scaled};

/// Logs how many owners a cell has when this is dropped.
pub struct Census(Weak<str>);

impl Drop for Census {
    fn drop(&mut self) {
        effect(self.0.strong_count().try_into().unwrap());
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Clone, PartialEq, Eq)]
    pub struct Total(Option<Item>, Option<Rc<Total>>);

    #[modcons::stack_safe]
    #[derive(Clone, PartialEq)]
    pub struct Partial(Option<Item>, f32, Option<Rc<Partial>>);

    #[modcons::stack_safe]
    #[derive(Clone, PartialEq)]
    pub struct ByHand(Option<Item>, Option<Rc<ByHand>>);

    impl Eq for ByHand {}

    #[modcons::stack_safe]
    #[derive(Clone, PartialEq)]
    pub struct Generic<T>(T, Option<Rc<Generic<T>>>);

    impl<T: Eq> Eq for Generic<T> {}

    fn equals_its_clone<T: Clone + PartialEq>(
        links: u32,
        node: fn(u32, Option<Rc<T>>) -> T,
    ) -> bool {
        let list = (1..links).fold(node(0, None), |rest, n| node(n, Some(Rc::new(rest))));
        list.clone() == list
    }

    pub fn partial(links: u32) -> bool {
        equals_its_clone(links, |n, rest| Partial(Some(Item::new(n)), 0.5, rest))
    }

    pub fn shared_tails() -> [bool; 6] {
        [
            partial(4),
            equals_its_clone(4, |n, rest| Total(Some(Item::new(n)), rest)),
            equals_its_clone(4, |n, rest| ByHand(Some(Item::new(n)), rest)),
            equals_its_clone(4, |n, rest| Generic(Item::new(n), rest)),
            equals_its_clone(4, |n, rest| Generic(if n == 0 { f32::NAN } else { 0.0 }, rest)),
            equals_its_clone(4, |n, rest| Partial(None, if n == 0 { f32::NAN } else { 0.0 }, rest)),
        ]
    }

    pub fn a_tail_outlives_its_head() {
        let link = |rest, n| Some(Rc::new(Total(Some(Item::new(n)), rest)));
        let tail = (0..3).fold(None, link);
        drop((3..6).fold(tail.clone(), link));
        effect(99);
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    struct Named(#[flat] Census, Option<Box<Named>>, Rc<str>);

    pub fn a_later_field_is_counted() {
        let name: Rc<str> = "name".into();
        let link =
            |rest, _| Some(Box::new(Named(Census(Rc::downgrade(&name)), rest, name.clone())));
        drop((0..4).fold(None, link));
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    enum Ended {
        Nil,
        Cons(Census, Box<Ended>, Rc<str>),
    }

    pub fn a_later_field_is_counted_on_a_low_stack() -> Vec<Event> {
        let events = || {
            let name: Rc<str> = "name".into();
            let link =
                |rest, _| Ended::Cons(Census(Rc::downgrade(&name)), Box::new(rest), name.clone());
            drop((0..4).fold(Ended::Nil, link));
            a_later_field_is_counted();
        };
        on_stack(128, || logged(events))
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    struct Double<T>(T, Weak<RefCell<Double<T>>>, Option<Rc<RefCell<Double<T>>>>);

    pub fn a_list_that_points_back() {
        let node = |n, next| Rc::new(RefCell::new(Double(Item::new(n), Weak::new(), next)));
        drop((1..4).fold(node(0, None), |next, n| {
            let previous = node(n, Some(next.clone()));
            next.borrow_mut().1 = Rc::downgrade(&previous);
            previous
        }));
    }
}

macro_rules! agree {
    ($($case:ident)*) => {$(
        #[test]
        fn $case() {
            let (mut seen, mut expected) = (None, None);
            let events = logged(|| assert_no_leak(|| seen = Some(marked::$case())));
            assert_eq!(events, logged(|| expected = Some(plain::$case())));
            assert_eq!(seen, expected);
        }
    )*};
}

agree!(shared_tails a_tail_outlives_its_head a_later_field_is_counted a_list_that_points_back);

#[test]
fn a_shared_tail_that_std_would_look_into_is_compared_in_a_loop() {
    let links = scaled(100_000, 9);
    assert!(on_stack(2048, || modcons::with_stack_limit(1 << 20, || marked::partial(links))));
}

#[test]
fn a_later_field_is_counted_on_a_low_stack() {
    assert_eq!(
        marked::a_later_field_is_counted_on_a_low_stack(),
        plain::a_later_field_is_counted_on_a_low_stack()
    );
}
