//! A guarded function accepts what the plain one accepts, and does the same.

#![allow(clippy::style, clippy::complexity, clippy::perf, reason = "odd code is what is tested")]

use std::cell::RefCell;
use std::fmt::Debug;
use std::hint::black_box;
use std::pin::Pin;
use std::rc::Rc;

use self::cases::{marked, plain};
use crate::support::{Tracked, counting_allocations, effect, failing_at, logged, on_stack};

#[derive(Debug)]
pub struct Pair(pub Tracked, pub Tracked);

pub struct Marker;

impl Drop for Marker {
    fn drop(&mut self) {
        effect(99);
    }
}

fn t(id: u32) -> Tracked {
    Tracked::new(id)
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    pub fn patterns(
        _: Tracked,
        (a, _): (Tracked, Tracked),
        _unused: Tracked,
        Pair(ref b, mut c): Pair,
        [d, ..]: [Tracked; 2],
        &e: &u32,
        ref whole @ Pair(..): Pair,
        Marker: Marker,
    ) -> u32 {
        let _local = t(50);
        c.0 += 100;
        effect(a.0 + b.0 + c.0 + d.0 + e + whole.0.0 + t(51).0)
    }

    #[modcons::stack_safe]
    pub fn many(
        a: u32,
        _: Tracked,
        c: u32,
        d: u32,
        e: u32,
        f: u32,
        g: u32,
        h: u32,
        i: u32,
        j: u32,
        _k: Tracked,
        (l, _): (Tracked, Tracked),
        _: Tracked,
        #[cfg(any())] absent: Missing,
        mut n: Tracked,
    ) -> u32 {
        n.0 += 100;
        effect(a + c + d + e + f + g + h + i + j + l.0 + n.0)
    }

    #[modcons::stack_safe]
    pub fn configured(
        #[cfg(any())] x: Missing,
        #[cfg(all())] x: u32,
        #[allow(unused_variables)] unused: u32,
    ) -> u32 {
        #![allow(unused_mut)]
        let mut y = x;
        y
    }

    #[modcons::stack_safe]
    pub fn tail_temporary(cell: RefCell<u32>) -> u32 {
        let local = RefCell::new(t(1));
        *cell.borrow() + local.borrow().0 + t(2).0
    }

    #[modcons::stack_safe]
    pub fn early(text: &str, kept: Tracked) -> Result<Box<dyn Debug>, Box<dyn std::error::Error>> {
        if effect(text.parse()?) == 0 {
            return Ok(Box::new("zero"));
        }
        Ok(Box::new(kept))
    }

    #[modcons::stack_safe]
    pub fn last_mut<T>(items: &mut [T]) -> &mut T {
        match items {
            [only] => only,
            _ => last_mut(&mut items[1..]),
        }
    }

    #[modcons::stack_safe]
    pub fn longer<'a, 'b: 'a, T, const N: usize>(a: &'a Vec<T>, b: &'b [T; N]) -> &'a [T]
    where
        T: Copy,
    {
        if a.len() > N { a } else { b }
    }

    #[modcons::stack_safe]
    pub fn opaque(
        n: u32,
        step: impl Fn(u32) -> u32,
    ) -> Option<(impl Iterator<Item = u32>, &'static (impl Debug + Sync))> {
        Some(((0..n.checked_sub(1)?).map(step), &1_u8))
    }

    #[modcons::stack_safe]
    pub fn skipper(prefix: &str) -> impl Fn(&str) -> Option<&str> + '_ {
        let prefix = prefix.trim();
        move |text| text.strip_prefix(prefix)
    }

    #[modcons::stack_safe]
    pub fn counter(total: &mut usize) -> impl FnMut(&str) {
        effect(0);
        return |text| *total += text.len();
    }

    #[modcons::stack_safe]
    pub fn fails(id: u32) -> ! {
        loop {
            effect(id);
        }
    }

    #[modcons::stack_safe]
    pub extern "C" fn foreign(n: u32) -> u32 {
        if n == 0 { 1 } else { n * foreign(n - 1) }
    }

    #[modcons::stack_safe]
    /// # Safety
    ///
    /// `count` values start at `first`.
    pub unsafe fn total(first: *const u32, count: usize) -> u32 {
        if count == 0 { 0 } else { unsafe { *first + total(first.add(1), count - 1) } }
    }

    #[derive(Debug)]
    pub struct Object(pub Tracked, pub Tracked);

    #[modcons::stack_safe]
    impl Object {
        pub fn shared(&self) -> String {
            format!("{self:?}")
        }

        pub fn field(&mut self, _: &str) -> &mut Tracked {
            &mut self.0
        }

        pub fn part(self, _argument: Tracked) -> Tracked {
            effect(0);
            self.1
        }

        pub fn ignored(self, _argument: Tracked) {
            effect(0);
        }

        pub fn changed(mut self) -> Self {
            self.0 = t(9);
            self
        }

        pub fn boxed(self: Box<Self>) -> Tracked {
            self.0
        }

        pub fn counted(self: &Rc<Self>) -> usize {
            Rc::strong_count(self)
        }

        pub fn pinned(self: Pin<&mut Self>) -> &mut Tracked {
            &mut self.get_mut().1
        }
    }

    #[modcons::stack_safe]
    pub trait Shape {
        type Output: Default;

        fn required(&self) -> u32;

        fn sides(&self) -> impl Iterator<Item = u32> {
            0..self.required()
        }

        fn output() -> Self::Output {
            Default::default()
        }
    }

    impl Shape for str {
        type Output = u8;

        fn required(&self) -> u32 {
            3
        }
    }
}

/// Each body gives the same value, events and allocations with either module's functions, on the
/// thread's own stack and on a segment, and with a panic in place of each effect.
macro_rules! agree {
    ($($test:ident $body:block)*) => {$(
        #[test]
        fn $test() {
            let marked = || { use marked::*; format!("{:?}", $body) };
            let plain = || { use plain::*; format!("{:?}", $body) };
            for kib in [2048, 128] {
                on_stack(kib, || assert_eq!(behaviour(&marked), behaviour(&plain)));
            }
        }
    )*};
}

fn behaviour(body: &dyn Fn() -> String) -> impl Debug + PartialEq + use<> {
    let outcomes = (0..20).map(|position| {
        let mut outcome = None;
        let events = logged(|| {
            let (value, allocations) = counting_allocations(|| failing_at(position, body));
            // A panic allocates again at each segment's edge.
            outcome = value.map(|value| (value, allocations));
        });
        (outcome, events)
    });
    outcomes.collect::<Vec<_>>()
}

fn object<T>(make: fn(Tracked, Tracked) -> T) -> T {
    make(t(1), t(2))
}

agree! {
    parameters_drop_in_order {
        let (pair, whole) = (Pair(t(4), t(5)), Pair(t(8), t(9)));
        patterns(t(0), (t(1), t(2)), t(3), pair, [t(6), t(7)], &1, whole, Marker)
    }
    more_parameters_than_registers {
        many(1, t(0), 2, 3, 4, 5, 6, 7, 8, 9, t(1), (t(2), t(3)), t(4), t(5))
    }
    attributes_on_parameters_and_in_the_body { configured(1, 2) }
    temporaries_of_the_tail { tail_temporary(RefCell::new(4)) }
    returns_and_coercions { ["0", "1", "x"].map(|text| early(text, t(1))) }
    borrowed_results { (*last_mut(&mut [1, 2, 3]), longer(&black_box(vec![1]), &[2, 3]).to_vec()) }
    opaque_results { [0, 3].map(|n| opaque(n, |x| x * 2).map(|(all, one)| (all.sum::<u32>(), one))) }
    returned_closures {
        let mut total = 1;
        counter(&mut total)("ab");
        (total, skipper(" a ")("abc"))
    }
    a_function_that_never_returns { (|| -> u8 { fails(1) })() }
    an_unsafe_function { unsafe { total([1, 2, 3].as_ptr(), 3) } }
    another_abi { foreign(5) }
    receivers_by_reference {
        let mut object = object(Object);
        object.field("").0 += 10;
        Pin::new(&mut object).pinned().0 += 20;
        (object.shared(), black_box(Rc::new(object)).counted())
    }
    receivers_by_value {
        object(Object).ignored(t(3));
        (object(Object).part(t(4)), object(Object).changed(), black_box(Box::new(object(Object))).boxed())
    }
    trait_defaults { ("".sides().count(), <str as Shape>::output()) }
}

#[test]
fn names_from_a_macro_keep_their_hygiene() {
    macro_rules! adder {
        ($name:ident($theirs:ident: $ty:ty) $body:block) => {
            #[cfg_attr(all(), modcons::stack_safe)]
            fn $name($theirs: $ty, x: $ty) -> $ty {
                x * 10 + $body
            }
        };
    }
    adder!(add(x: u32) { x + 1 });
    assert_eq!(add(1, 2), 22);
}
