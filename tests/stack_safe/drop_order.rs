//! Wherever the plain type has the stack to be dropped, the marked one keeps its order.

use std::collections::{HashMap, LinkedList};
use std::hint::black_box;
use std::rc::{Rc, Weak};

use self::cases::{marked, plain};
use crate::DEPTH;
use crate::support::{Event, Tracked, assert_no_leak, logged, on_stack};

/// Has a destructor, and the name of a type that has none to speak of.
pub struct String(#[expect(dead_code)] Tracked);

/// Has a destructor with a large frame.
pub struct Hungry;

impl Drop for Hungry {
    fn drop(&mut self) {
        black_box(&mut [0_u8; 48 << 10]);
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct Queue(#[flat] Tracked, LinkedList<Queue>);

    pub fn queue(depth: u32) -> Queue {
        let node = |n, children| Queue(Tracked::new(n), children);
        (1..depth).fold(node(0, [].into()), |next, n| node(n, [next].into()))
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct Scope {
        before: Option<Tracked>,
        #[flat]
        name: Tracked,
        inner: HashMap<u8, Scope>,
        after: Vec<Tracked>,
    }

    pub fn scope(depth: u32) -> Option<Scope> {
        (0..depth).fold(None, |next, n| {
            let [before, name, after] = [0, 1, 2].map(|at| Tracked::new(3 * n + at));
            let inner = next.into_iter().map(|next| (0, next)).collect();
            Some(Scope { before: Some(before), name, inner, after: vec![after] })
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct Watched(#[flat] Tracked, Option<Rc<Watched>>, Option<Weak<Watched>>);

    pub fn watched(depth: u32) -> Option<Rc<Watched>> {
        (0..depth).fold(None, |next, n| {
            let weak = next.as_ref().map(Rc::downgrade);
            Some(Rc::new(Watched(Tracked::new(n), next, weak)))
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub enum NamedLast {
        End,
        Link(Box<NamedLast>, String),
    }

    pub fn named_last(depth: u32) -> NamedLast {
        let link = |next, n| NamedLast::Link(Box::new(next), String(Tracked::new(n)));
        (0..depth).fold(NamedLast::End, link)
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct NamedFirst(#[flat] Box<String>, LinkedList<NamedFirst>);

    pub fn named_first(depth: u32) -> LinkedList<NamedFirst> {
        let link = |next, n| [NamedFirst(Box::new(String(Tracked::new(n))), next)].into();
        (0..depth).fold(LinkedList::new(), link)
    }
}

fn events<T>(kib: usize, depth: u32, build: fn(u32) -> T) -> Vec<Event> {
    on_stack(kib, || logged(|| assert_no_leak(|| drop(build(depth)))))
}

macro_rules! tests {
    ($($build:ident)*) => {$(
        #[test]
        fn $build() {
            let expected = events(2048, 20, plain::$build);
            for kib in [128, 300, 2048] {
                assert_eq!(events(kib, 20, marked::$build), expected, "on {kib} KiB");
            }
            if modcons::GROWS_STACK {
                events(128, 50_000, marked::$build);
            }
        }
    )*};
}

tests!(queue scope watched named_last named_first);

#[test]
#[cfg_attr(miri, ignore)]
fn a_written_frame_is_left_for_each_destructor() {
    #[modcons::stack_safe(frame = 64 << 10)]
    struct Node(#[flat] Hungry, LinkedList<Node>);

    let nest = |next, _| Node(Hungry, [next].into());
    on_stack(256, || drop((0..DEPTH / 10).fold(Node(Hungry, [].into()), nest)));
}
