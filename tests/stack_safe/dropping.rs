//! A stack-safe drop runs the destructors that the ordinary one runs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use modcons::stack_safe;

use self::cases::{marked, plain};
use crate::support::{Event, Tracked, assert_no_leak, effect, failing_at, logged, on_stack};
use crate::{DEPTH, on_small_stack};

/// Panics when dropped, if `failing_at` says so.
pub struct Fragile;

impl Drop for Fragile {
    fn drop(&mut self) {
        effect(0);
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub enum WithUnit {
        End,
        Link(Tracked, Box<WithUnit>, Tracked),
    }

    pub fn with_unit(depth: u32) -> WithUnit {
        (0..depth).fold(WithUnit::End, |next, n| {
            WithUnit::Link(Tracked::new(2 * n), Box::new(next), Tracked::new(2 * n + 1))
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub enum WithCheapVariant<T> {
        #[cfg(any())]
        Absent,
        Link(T, Box<Self>),
        Named {
            name: String,
            at: (u32, u32),
            attributes: HashMap<String, T>,
        },
    }

    pub fn with_cheap_variant(depth: u32) -> WithCheapVariant<Tracked> {
        let attributes = [(String::new(), Tracked::new(u32::MAX))].into();
        let end = WithCheapVariant::Named { name: "end".into(), at: (1, 2), attributes };
        (0..depth).fold(end, |next, n| WithCheapVariant::Link(Tracked::new(n), Box::new(next)))
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct AllCheap(Option<Tracked>, Vec<AllCheap>, Vec<Tracked>);

    pub fn all_cheap(depth: u32) -> AllCheap {
        (0..depth).fold(AllCheap(None, vec![], vec![]), |next, n| {
            AllCheap(Some(Tracked::new(2 * n)), vec![next], vec![Tracked::new(2 * n + 1)])
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct LinkFirst {
        next: Option<Box<LinkFirst>>,
        #[flat]
        value: Tracked,
    }

    pub fn link_first(depth: u32) -> Option<Box<LinkFirst>> {
        (0..depth).fold(None, |next, n| Some(Box::new(LinkFirst { next, value: Tracked::new(n) })))
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub enum LinkLast {
        End(#[flat] Tracked),
        Link(#[flat] Tracked, Vec<LinkLast>),
    }

    pub fn link_last(depth: u32) -> LinkLast {
        (1..=depth).fold(LinkLast::End(Tracked::new(0)), |next, n| {
            LinkLast::Link(Tracked::new(n), vec![next])
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct Forked<T> {
        value: T,
        left: [Option<Box<Self>>; 2],
        right: Option<Rc<Forked<T>>>,
        height: u32,
    }

    pub fn forked(depth: u32) -> Forked<Tracked> {
        let node =
            |n| Forked { value: Tracked::new(n), left: [None, None], right: None, height: n };
        (1..=depth).fold(node(0), |deep, n| {
            let mut children = [Some(deep), (n % 2 == 0).then(|| node(depth + n)), None];
            children.rotate_left(n as usize % 3);
            let ([first, second, third], mut parent) = (children, node(n));
            parent.left = [first.map(Box::new), second.map(Box::new)];
            parent.right = third.map(Rc::new);
            parent
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub enum Cons {
        Nil,
        Boxed(Tracked, Box<Cons>),
        Shared(Tracked, Rc<Cons>, Option<Rc<Cons>>),
    }

    /// In every third cell, the last link is shared with a node beneath the first.
    pub fn cons(depth: u32) -> Cons {
        (0..depth).fold(Cons::Nil, |next, n| match (Tracked::new(n), n % 3) {
            (value, 0) => {
                let shared = Rc::new(Cons::Boxed(Tracked::new(depth + n), Box::new(Cons::Nil)));
                let first =
                    Cons::Shared(Tracked::new(2 * depth + n), shared.clone(), Some(Rc::new(next)));
                Cons::Shared(value, Rc::new(first), Some(shared))
            }
            (value, 1) => Cons::Shared(value, Rc::new(next), None),
            (value, _) => Cons::Boxed(value, Box::new(next)),
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct InCells(#[flat] Tracked, Option<Rc<RefCell<InCells>>>, Option<Arc<Mutex<InCells>>>);

    #[allow(clippy::arc_with_non_send_sync)]
    pub fn in_cells(depth: u32) -> InCells {
        (1..=depth).fold(InCells(Tracked::new(0), None, None), |next, n| match n % 2 {
            0 => InCells(Tracked::new(n), Some(Rc::new(next.into())), None),
            _ => InCells(Tracked::new(n), None, Some(Arc::new(next.into()))),
        })
    }

    #[modcons::stack_safe]
    #[allow(dead_code)]
    pub struct LinkBetween(#[flat] Tracked, Option<Box<LinkBetween>>, #[flat] Tracked);

    pub fn link_between(depth: u32) -> Option<Box<LinkBetween>> {
        (0..depth).fold(None, |next, n| {
            Some(Box::new(LinkBetween(Tracked::new(2 * n), next, Tracked::new(2 * n + 1))))
        })
    }
}

/// What building and dropping a value logs, on a thread with `kib` KiB of stack.
fn events<T>(kib: usize, depth: u32, build: fn(u32) -> T) -> Vec<Event> {
    on_stack(kib, || logged(|| assert_no_leak(|| drop(build(depth)))))
}

const AMPLE_KIB: usize = 128 << 10;

macro_rules! same_order {
    ($($build:ident)*) => {$(
        #[test]
        fn $build() {
            for depth in [0, 1, 3, 30_000] {
                let expected = events(AMPLE_KIB, depth, plain::$build);
                for kib in [128, 600] {
                    assert!(events(kib, depth, marked::$build) == expected, "{depth} on {kib} KiB");
                }
            }
        }
    )*};
}

same_order!(with_unit with_cheap_variant all_cheap link_first link_last forked cons in_cells);

#[test]
fn emptying_keeps_the_order_while_there_is_room_and_always_drops_each_value_once() {
    assert_eq!(events(2048, 100, marked::link_between), events(2048, 100, plain::link_between));

    let mut emptied = events(128, 30_000, marked::link_between);
    let mut expected = events(AMPLE_KIB, 30_000, plain::link_between);
    emptied.sort();
    expected.sort();
    assert!(emptied == expected);
}

#[test]
fn a_panicking_destructor_leaks_nothing() {
    #[stack_safe]
    enum Replaced {
        End,
        Link(Fragile, Box<Replaced>),
    }

    #[stack_safe]
    struct Emptied(#[flat] Fragile, Option<Box<Emptied>>);

    for position in [0, 1, 30_000, 59_999] {
        on_small_stack(|| {
            let replaced =
                (0..60_000).fold(Replaced::End, |next, _| Replaced::Link(Fragile, Box::new(next)));
            assert_eq!(failing_at(position, || drop(replaced)), None);
            let emptied = (0..60_000).fold(None, |next, _| Some(Box::new(Emptied(Fragile, next))));
            assert_eq!(failing_at(position, || drop(emptied)), None);
        });
    }
}

#[test]
fn a_written_leaf_keeps_the_order_and_is_made_only_when_needed() {
    #[stack_safe(leaf = Self::End(Tracked(u32::MAX)))]
    enum List {
        End(Tracked),
        Link(Tracked, Box<List>),
    }

    let build = |depth| {
        (1..=depth)
            .fold(List::End(Tracked::new(0)), |next, n| List::Link(Tracked::new(n), Box::new(next)))
    };
    assert_eq!(events(2048, 100, build), events(2048, 100, plain::link_last));

    let mut deep = events(128, 30_000, build);
    deep.retain(|event| *event != Event::Dropped(u32::MAX));
    assert!(deep == events(AMPLE_KIB, 30_000, plain::link_last));
}

#[test]
fn no_drop_allows_moves_and_a_drop_of_ones_own() {
    #[stack_safe(no_drop)]
    #[derive(Clone, PartialEq)]
    struct Link(Option<Box<Link>>);

    #[stack_safe(no_drop)]
    #[derive(Clone)]
    struct Own(Option<Box<Own>>);

    #[stack_safe]
    impl Drop for Own {
        fn drop(&mut self) {
            drop(self.0.take());
        }
    }

    on_small_stack(|| {
        let link = crate::deep_data::nest(Link(None), |next| Link(Some(Box::new(next))));
        let copy = link.clone();
        assert!(copy == link);
        for mut link in [link, copy] {
            let mut length = 0;
            while let Link(Some(next)) = link {
                (link, length) = (*next, length + 1);
            }
            assert_eq!(length, DEPTH);
        }
        let own = crate::deep_data::nest(Own(None), |next| Own(Some(Box::new(next))));
        modcons::with_stack_limit(0, || drop(own));
    });
}

#[test]
fn a_type_whose_links_are_all_deep_gets_no_drop_impl() {
    #[stack_safe]
    struct Link<T>(T, Option<modcons::Deep<Box<Link<T>>>>);

    let Link(value, next) = Link(String::from("moved"), None);
    assert_eq!((value.as_str(), next.is_none()), ("moved", true));
}
