//! A guarded `async fn` accepts what the plain one accepts, and does the same.

#![allow(clippy::non_minimal_cfg, reason = "a condition that always holds is what is tested")]

use std::cell::RefCell;
use std::fmt::Debug;
use std::pin::Pin;
use std::rc::Rc;

use super::{allocations, cancelling, finish, pause, t};
use crate::functions::{Marker, Pair};
use crate::support::{Tracked, effect, failing_in_drop, logged};

/// A box that the attribute does not see, so that it adds its own.
macro_rules! hidden {
    ($call:expr) => {
        Box::pin($call)
    };
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    pub async fn patterns(
        _: Tracked,
        (a, _): (Tracked, Tracked),
        _unused: Tracked,
        Pair(ref b, mut c): Pair,
        [d, ..]: [Tracked; 2],
        &e: &u32,
        ref mut whole @ Pair(..): Pair,
        Marker: Marker,
        ref lent: Tracked,
        mut last: Pair,
    ) -> u32 {
        let _local = t(50);
        pause().await;
        (c.0, whole.0.0, last.1.0) = (100, 101, 102);
        drop(last.0);
        pause().await;
        effect(a.0 + b.0 + c.0 + d.0 + e + lent.0 + t(51).0)
    }

    #[modcons::stack_safe]
    pub async fn configured(
        #[cfg(any())] x: Missing,
        #[cfg(all())] x: u32,
        #[cfg(any())] (_, _): Missing,
        #[allow(unused_variables)] unused: Tracked,
    ) -> u32 {
        #![allow(unused_mut)]
        let mut y = x;
        y
    }

    #[modcons::stack_safe]
    pub async fn tail_temporary(cell: RefCell<Tracked>) -> u32 {
        let local = RefCell::new(t(1));
        pause().await;
        cell.borrow().0 + local.borrow().0 + t(2).0
    }

    #[modcons::stack_safe]
    pub async fn early(
        text: &str,
        kept: Tracked,
    ) -> Result<Box<dyn Debug>, Box<dyn std::error::Error>> {
        if effect(text.parse()?) == 0 {
            return Ok(Box::new("zero"));
        }
        pause().await;
        if text.len() > 1 { Ok(Box::new(7)) } else { Ok(Box::new(kept)) }
    }

    #[modcons::stack_safe]
    pub async fn coerced<'a>(a: &'a Vec<u8>, b: &'a [u8; 2]) -> &'a [u8] {
        if a.len() > 2 { a } else { b }
    }

    #[modcons::stack_safe]
    pub async fn last_mut<T>(items: &mut [T]) -> &mut T {
        match items {
            [only] => only,
            _ => Box::pin(last_mut(&mut items[1..])).await,
        }
    }

    #[modcons::stack_safe]
    pub async fn skipper(prefix: &str, _: impl Debug) -> impl Fn(&str) -> Option<&str> {
        move |text| text.strip_prefix(prefix)
    }

    #[modcons::stack_safe]
    pub async fn own_opaque(n: u32) -> impl Iterator<Item = u32> {
        if n == 0 { 1..3 } else { Box::pin(own_opaque(n - 1)).await }
    }

    #[modcons::stack_safe]
    pub async fn fails() -> ! {
        pause().await;
        std::panic::resume_unwind(Box::new(()))
    }

    #[modcons::stack_safe]
    pub async unsafe fn read(first: *const u32) -> u32 {
        unsafe { *first }
    }

    #[modcons::stack_safe]
    pub async fn visit(depth: u32, _: Tracked, _named: Tracked) -> u32 {
        let local = t(depth);
        pause().await;
        if depth == 0 {
            return effect(9);
        }
        let left = hidden!(visit(depth - 1, t(10), t(11))).await;
        left + t(12).0 + hidden!(visit(depth - 1, t(13), local)).await
    }

    #[derive(Debug)]
    pub struct Object(pub Tracked, pub Tracked);

    #[modcons::stack_safe]
    impl Object {
        pub async fn shared(&self) -> String {
            format!("{self:?}")
        }

        pub async fn field(&mut self, _: &str) -> &mut Tracked {
            &mut self.0
        }

        pub async fn part(self, _argument: Tracked) -> Tracked {
            pause().await;
            self.1
        }

        pub async fn ignored(self, _argument: Tracked) {
            let _local = t(7);
            pause().await;
        }

        pub async fn changed(mut self, _: Tracked) -> Self {
            self.0 = t(9);
            pause().await;
            self
        }

        pub async fn boxed(self: Box<Self>) -> Tracked {
            pause().await;
            self.0
        }

        pub async fn counted(self: Rc<Self>) -> usize {
            Rc::strong_count(&self)
        }

        pub async fn pinned(self: Pin<&mut Self>) -> &mut Tracked {
            &mut self.get_mut().1
        }
    }

    pub struct Outer(pub Object, pub Vec<u8>);

    /// Each method calls another of its name.
    #[modcons::stack_safe]
    impl Outer {
        pub async fn shared(&self) -> String {
            self.0.shared().await
        }

        pub async fn len(&self) -> usize {
            pause().await;
            self.1.len()
        }
    }

    #[modcons::stack_safe]
    pub trait Shape {
        async fn required(&self) -> u32;

        async fn doubled(&self, _: Tracked) -> u32 {
            async fn twice(n: u32) -> u32 {
                pause().await;
                n * 2
            }
            twice(self.required().await).await
        }
    }

    impl Shape for str {
        async fn required(&self) -> u32 {
            effect(3)
        }
    }

    among_hostile_names! {
        #[modcons::stack_safe]
        pub async fn listed(n: u32, _: ()) -> Box<dyn Iterator<Item = u32>> {
            if n == 0 { Box::new(0..effect(3)) } else { hidden!(listed(n - 1, ())).await }
        }
    }
}

fn object<T>(make: fn(Tracked, Tracked) -> T) -> T {
    make(t(1), t(2))
}

agree! {
    parameters_drop_in_order {
        cancelling(|| {
            let [pair, whole, last] = [4, 8, 12].map(|id| Pair(t(id), t(id + 1)));
            patterns(t(0), (t(1), t(2)), t(3), pair, [t(6), t(7)], &1, whole, Marker, t(10), last)
        })
    }
    attributes_on_parameters_and_in_the_body { cancelling(|| configured(1, t(2))) }
    temporaries_of_the_tail { cancelling(|| tail_temporary(RefCell::new(t(4)))) }
    returns_and_coercions { ["0", "1", "11", "x"].map(|text| cancelling(|| early(text, t(1)))) }
    borrowed_results {
        (*finish(last_mut(&mut [1, 2, 3])), finish(coerced(&vec![1], &[2, 3])).to_vec())
    }
    opaque_results { (finish(skipper("a", t(1)))("abc"), finish(own_opaque(2)).sum::<u32>()) }
    a_function_that_never_returns { std::panic::catch_unwind(|| -> u8 { finish(fails()) }).is_err() }
    an_unsafe_function { finish(unsafe { read(&7) }) }
    recursion_in_a_box { cancelling(|| visit(1, t(20), t(21))) }
    receivers_by_reference {
        let mut object = object(Object);
        finish(object.field("")).0 += 10;
        finish(Pin::new(&mut object).pinned()).0 += 20;
        (finish(object.shared()), finish(Rc::new(object).counted()))
    }
    receivers_by_value {
        [
            cancelling(|| object(Object).ignored(t(3))),
            cancelling(|| object(Object).part(t(4))),
            cancelling(|| object(Object).changed(t(5))),
            cancelling(|| Box::new(object(Object)).boxed()),
        ]
    }
    namesakes {
        let outer = Outer(object(Object), vec![1, 2]);
        (cancelling(|| outer.shared()), cancelling(|| outer.len()))
    }
    trait_defaults_and_nested_functions { cancelling(|| "".doubled(t(1))) }
    hostile_names {
        [
            finish(by_value::listed(2, ())),
            finish(by_reference::listed(2, ())),
            finish(by_mutable_reference::listed(2, ())),
        ]
        .map(Vec::from_iter)
    }
}

#[test]
fn a_destructor_panics_while_a_future_is_cancelled() {
    use cases::{marked, plain};

    fn events<F: Future>(
        position: usize,
        visit: fn(u32, Tracked, Tracked) -> F,
    ) -> impl Debug + Eq {
        let mut future = Box::pin(visit(2, t(20), t(21)));
        (0..3).for_each(|_| assert!(super::poll(future.as_mut()).is_pending()));
        logged(|| assert!(failing_in_drop(position, || drop(future)).is_none()))
    }
    for position in 0..9 {
        let [marked, plain]: [&dyn Debug; 2] =
            [&events(position, marked::visit), &events(position, plain::visit)];
        assert_eq!(format!("{marked:?}"), format!("{plain:?}"));
    }
}

#[test]
fn nothing_is_boxed_that_needs_no_box() {
    macro_rules! count {
        ($module:ident) => {{
            use cases::$module::*;
            [
                allocations(|| finish(object(Object).part(t(3)))),
                allocations(|| finish("".doubled(t(1)))),
                allocations(|| finish(configured(1, t(2)))),
                allocations(|| *finish(last_mut(&mut [1, 2, 3, 4]))),
            ]
        }};
    }
    assert_eq!([count!(marked), count!(plain)], [[0, 0, 0, 3]; 2]);
}

#[test]
fn auto_traits_are_kept() {
    use std::panic::{RefUnwindSafe, UnwindSafe};

    fn run<F: Future + Send + Sync + UnwindSafe + RefUnwindSafe>(future: F) -> F::Output {
        finish(future)
    }

    assert_eq!(run(cases::marked::configured(1, t(2))), 1);
}
