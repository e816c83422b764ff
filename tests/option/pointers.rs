//! Owners, unsized and zero-sized pointees, and recursive types.

use std::cell::Cell;
use std::fmt::Display;
use std::mem;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::Arc;

use modcons::{Deep, InlineOption, Sentinel};

use crate::support::Event::{Dropped, Made};
use crate::support::{Tracked, assert_no_leak, effect, failing_at, log, logged, on_stack, scaled};
use crate::{Twice, assert_refused};

/// Runs `body` with a panic at each of its effects in turn, and then with none.
fn assert_all_dropped_once(body: impl Fn()) {
    for position in 0.. {
        let mut finished = None;
        let mut events = logged(|| assert_no_leak(|| finished = failing_at(position, &body)));
        events.sort();
        let made = events.iter().filter_map(|event| match event {
            Made(id) => Some(Dropped(*id)),
            _ => None,
        });
        assert!(made.eq(events.iter().copied().filter(|event| matches!(event, Dropped(_)))));
        if finished.is_some() {
            return;
        }
    }
}

fn exercise<P: Sentinel + Clone>(own: impl Fn(Tracked) -> P) {
    assert_all_dropped_once(|| {
        let some = |id| InlineOption::some(own(Tracked::new(id)));
        let mut option = some(1).xor(InlineOption::NONE).or(some(2));
        option.replace(own(Tracked::new(3)));
        option.update(|old| (mem::replace(old, own(Tracked::new(4))), effect(0)));
        option.clone_from(&some(5));
        drop(option.clone().filter(|_| effect(0) > 0));
        drop(option.take_if(|_| effect(0) == 0).map(|_| some(6)).into_option());

        let owners = (10..12).map(|id| Some(own(Tracked::new(id))));
        InlineOption::extend_vec(&mut vec![some(9)], owners);

        let mut nested = [Twice::NONE, Twice::some(InlineOption::NONE), Twice::some(some(7))];
        drop(nested.clone().map(Twice::flatten));
        nested[1].update(|inner| *inner = some(8));
        nested[2].update(|inner| (inner.take(), effect(0)));
    });
}

#[test]
fn owners_are_dropped_once_wherever_a_panic_strikes() {
    exercise(Box::new);
    exercise(Rc::new);
    exercise(Arc::new);
    exercise(|value| Box::<[_]>::from([value]));
    exercise(|value| Rc::new(value) as Rc<dyn Send>);
}

#[test]
fn wide_pointers_keep_their_metadata() {
    let shown = Twice::<Box<dyn Display>>::some(InlineOption::some(Box::new(1.5)));
    assert_eq!(shown.flatten().unwrap().to_string(), "1.5");

    let mut numbers = [1, 2];
    InlineOption::some(&mut numbers[..]).as_deref_mut().unwrap().reverse();
    assert_eq!(numbers, [2, 1]);

    for length in [0, usize::MAX] {
        let units = &[(); usize::MAX][..length];
        assert_eq!(Twice::some(InlineOption::some(units)).flatten().unwrap().len(), length);
    }
}

#[test]
fn shared_pointees_can_change() {
    let cell = Cell::new(1);
    let option = InlineOption::some(&cell);
    let copy = option;
    option.unwrap().set(2);
    assert_eq!(copy.unwrap().get(), 2);
}

struct Unit;

impl Drop for Unit {
    fn drop(&mut self) {
        log(Dropped(0));
    }
}

fn unit_at(address: usize) -> Box<Unit> {
    // SAFETY: A box of a zero-sized value may have any aligned address but null.
    unsafe { Box::from_raw(ptr::without_provenance_mut(address)) }
}

#[test]
fn one_level_holds_any_address() {
    for address in [1, usize::MAX - 1, usize::MAX] {
        let events = logged(|| {
            let mut option = InlineOption::some(Box::new(Unit));
            *option.as_mut().unwrap() = unit_at(address);
            assert_eq!(ptr::from_ref(option.as_deref().unwrap()).addr(), address);
        });
        assert_eq!(events, [Dropped(0); 2]);
    }
}

#[test]
fn the_second_level_refuses_the_highest_address_and_drops_its_owner() {
    let highest = NonNull::<u8>::new(ptr::without_provenance_mut(usize::MAX)).unwrap();
    assert!(Twice::is_reserved(&InlineOption::some(highest)));

    let unit = || InlineOption::some(unit_at(usize::MAX));
    assert_eq!(logged(|| assert_refused(|| Twice::some(unit()))), [Dropped(0)]);

    let mut nested = Twice::some(InlineOption::some(Box::new(Unit)));
    assert_eq!(
        logged(|| assert_refused(|| nested.update(|inner| *inner = unit()))),
        [Dropped(0); 2]
    );
    assert!(nested.is_none());
}

#[test]
fn a_type_can_hold_itself() {
    #[derive(Clone, Debug, Default, PartialEq)]
    struct Node<T> {
        value: T,
        next: InlineOption<Box<Self>>,
    }

    let mut head = Node::default();
    let mut last = &mut head;
    for value in 1..3_usize {
        last = last.next.insert(Box::new(Node { value, next: InlineOption::NONE }));
    }
    let copy = on_stack(128, || head.clone());
    assert_eq!(copy, head);
    assert_eq!(copy.next.unwrap().next.unwrap().value, 2);
    assert_eq!(size_of_val(&head), 2 * size_of::<usize>());
}

#[test]
fn deep_links_are_stack_safe() {
    #[derive(Clone, PartialEq)]
    struct Node(InlineOption<Deep<Box<Node>>>);

    on_stack(128, || {
        assert_no_leak(|| {
            let link = |next, _| Node(InlineOption::some(Deep::from(next)));
            let list = (0..scaled(100_000, 20)).fold(Node(InlineOption::NONE), link);
            assert!(list.clone() == list);
        });
    });
}
