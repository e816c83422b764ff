//! What the thread holds, and for how long.

use std::hint::black_box;
use std::sync::mpsc;
use std::thread;

use crate::prelude::*;

/// Not `Copy`, so that it moves out of its box.
#[derive(Debug, PartialEq)]
struct Held<T>(T);

#[reuse_cells]
fn unboxed<T>(boxed: Box<Held<T>>) -> T {
    let held = *boxed;
    held.0
}

#[reuse_cells]
fn boxed<T>(value: T) -> Box<Held<T>> {
    black_box(Box::new(Held(value)))
}

#[reuse_cells]
fn marked<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// The allocations that a `B` takes after an `A` has left its cell.
fn allocations_after<A, B: PartialEq + Clone>(old: A, new: B) -> u64 {
    let mut count = 0;
    assert_no_leak(|| {
        marked(|| {
            unboxed(boxed(old));
            let (made, allocations) = counting_allocations(|| boxed(new.clone()));
            assert!(made.0 == new && (&raw const *made).is_aligned());
            count = allocations;
        });
    });
    count
}

#[derive(Clone, PartialEq)]
#[repr(align(64))]
struct Aligned([u8; 64]);

#[test]
fn a_cell_serves_any_type_of_its_layout_and_no_other() {
    assert_eq!(allocations_after(1_u64, 2.5_f64), 0);
    assert_eq!(allocations_after([1_u8; 9], [true; 9]), 0);
    assert_eq!(allocations_after(1_u8, true), 0);
    assert_eq!(allocations_after([0_u64; 700], [1_i64; 700]), 0);
    assert_eq!(allocations_after(Aligned([0; 64]), Aligned([1; 64])), 0);
    assert_eq!(allocations_after((), ()), 0);

    assert_eq!(allocations_after([1_u8; 64], Aligned([1; 64])), 1);
    assert_eq!(allocations_after(Aligned([1; 64]), [1_u8; 64]), 1);
    assert_eq!(allocations_after([1_u64; 2], [1_u64; 3]), 1);
    assert_eq!(allocations_after((), 1_u8), 1);
}

#[test]
fn a_cell_serves_only_its_own_kind_of_pointer() {
    #[reuse_cells]
    fn convert(boxed: Box<Tracked>) -> (Arc<Tracked>, u64) {
        let counted = marked(|| Rc::new(*boxed));
        let value = Rc::unwrap_or_clone(counted);
        counting_allocations(|| Arc::new(value))
    }

    assert_no_leak(|| {
        let (atomic, allocations) = convert(Box::new(Tracked(4)));
        assert_eq!((atomic.0, Arc::strong_count(&atomic), allocations), (4, 1, 1));
    });
}

/// Empties two cells of each of these lengths in words, and counts the allocations to make as many.
macro_rules! through_the_stock {
    ($($words:literal)*) => {
        marked(|| {
            $(let _ = [boxed([3_u64; $words]), boxed([4; $words])].map(unboxed);)*
            let refill = || {$(
                let pair = [boxed([1_u64; $words]), boxed([2; $words])];
                assert_eq!(pair.map(|cell| cell.0), [[1; $words], [2; $words]]);
            )*};
            counting_allocations(refill).1
        })
    };
}

#[test]
fn many_layouts_are_in_stock_at_once() {
    // Lengths that are 32 apart want the same shelf.
    assert_no_leak(|| assert_eq!(through_the_stock!(1 33 65 2 34 3 97), 0));
    assert_no_leak(|| assert_eq!(through_the_stock!(97 34 2 1), 0));
    assert_no_leak(|| {
        let allocations = through_the_stock!(
            1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34
        );
        assert_eq!(allocations, 4, "the last two layouts find no shelf");
    });
}

#[test]
fn cells_too_small_for_a_link_are_held_too() {
    assert_no_leak(|| {
        marked(|| {
            assert_eq!([1_u8, 2, 3].map(boxed).map(unboxed), [1, 2, 3]);
            let (cells, allocations) = counting_allocations(|| [4_u8, 5, 6, 7].map(boxed));
            assert_eq!((cells.map(|cell| cell.0), allocations), ([4, 5, 6, 7], 1));
        });
    });
}

#[test]
fn nothing_is_held_between_outermost_calls() {
    assert_no_leak(|| assert_eq!(unboxed(boxed(1_u64)), 1));
    assert_no_leak(|| assert_eq!(marked(|| marked(|| unboxed(boxed(1_u64)))), 1));
    assert_no_leak(|| {
        let failing = || marked(|| effect(unboxed(boxed((1, 0_u64))).0));
        assert_eq!(failing_at(0, failing), None);
    });
    assert_eq!(counting_allocations(|| boxed(1_u64)).1, 1);
}

#[test]
fn an_inner_call_leaves_its_cells_to_the_outer_one() {
    marked(|| {
        marked(|| unboxed(boxed(1_u64)));
        assert_eq!(counting_allocations(|| marked(|| boxed(2_u64))).1, 0);
    });
}

#[test]
fn the_stock_is_capped() {
    const BYTES: usize = scaled(64, 1 << 16);

    let cells: Vec<_> = (0..(8 << 20) / BYTES).map(|_| boxed([0_u8; BYTES])).collect();
    marked(|| {
        let emptying = allocation_counter::measure(|| {
            for cell in cells {
                unboxed(cell);
            }
        });
        let held = (8 << 20) + emptying.bytes_current;
        assert!(held <= 1 << 20, "{held} bytes are held");
        assert_eq!(counting_allocations(|| boxed([0_u8; BYTES])).1, 0);
    });
}

#[test]
fn cells_cross_threads() {
    let (to_worker, inbox) = mpsc::channel::<Box<Held<[u64; 2]>>>();
    let (to_main, replies) = mpsc::channel();
    thread::scope(|scope| {
        scope.spawn(move || {
            marked(|| {
                inbox
                    .iter()
                    .for_each(|cell| to_main.send(boxed(unboxed(cell).map(|n| n + 1))).unwrap())
            });
        });
        marked(move || {
            let mut cell = boxed([0, 10]);
            let address = (&raw const *cell).addr();
            for _ in 0..scaled(100, 3) {
                to_worker.send(cell).unwrap();
                cell = boxed(unboxed(replies.recv().unwrap()));
            }
            assert_eq!(
                (cell.0, (&raw const *cell).addr()),
                ([scaled(100, 3), scaled(110, 13)], address)
            );
        });
    });
}

#[test]
fn a_thread_locals_destructor_can_reuse_cells() {
    struct AtExit(mpsc::Sender<u64>);

    impl Drop for AtExit {
        fn drop(&mut self) {
            self.0.send(marked(|| boxed(unboxed(boxed(5_u64)) + 1)).0).unwrap();
        }
    }

    thread_local!(static LAST: std::cell::Cell<Option<AtExit>> = const { std::cell::Cell::new(None) });
    let (sender, receiver) = mpsc::channel();
    thread::spawn(|| LAST.set(Some(AtExit(sender)))).join().unwrap();
    assert_eq!(receiver.recv(), Ok(6));
}

/// The outermost call ends first, while a later one is still running.
#[test]
#[cfg_attr(miri, ignore = "switches stacks")]
fn coroutines_may_end_their_calls_in_any_order() {
    use corosensei::{Coroutine, Yielder};

    let mut first = Coroutine::new(|yielder: &Yielder<(), ()>, ()| marked(|| yielder.suspend(())));
    assert_no_leak(|| {
        first.resume(());
        marked(|| {
            unboxed(boxed(1_u64));
            first.resume(());
            assert_eq!(unboxed(boxed(2_u64)), 2);
        });
    });
}

#[test]
#[cfg_attr(miri, ignore = "needs the guard")]
fn recursion_with_no_call_in_sight_is_guarded() {
    #[reuse_cells]
    mod hidden {
        use modcons::Deep;

        pub struct Chain(pub Option<Deep<Box<Chain>>>, pub u32);

        pub struct Count<'a>(pub &'a Chain);

        impl std::ops::Deref for Chain {
            type Target = u32;

            fn deref(&self) -> &u32 {
                if let Some(rest) = &self.0 { rest } else { &self.1 }
            }
        }

        impl std::ops::Add<u32> for Count<'_> {
            type Output = u32;

            fn add(self, total: u32) -> u32 {
                if let Some(rest) = &self.0.0 { 1 + (Count(rest) + total) } else { total }
            }
        }

        impl Chain {
            pub fn even(&self) -> (bool, Option<&Self>) {
                if let Some(rest) = &self.0 {
                    (Self::odd(rest).0, Some(rest))
                } else {
                    (true, None)
                }
            }

            fn odd(&self) -> (bool, Option<&Self>) {
                if let Some(rest) = &self.0 {
                    (Self::even(rest).0, Some(rest))
                } else {
                    (false, None)
                }
            }
        }
    }

    use hidden::Chain;
    let chain = (0..100_000).fold(Chain(None, 7), |rest, _| Chain(Some(rest.into()), 0));
    on_stack(64, || {
        assert_eq!((*chain, hidden::Count(&chain) + 1, chain.even().0), (7, 100_001, true))
    });
}

#[test]
#[cfg_attr(miri, ignore = "needs the guard")]
fn it_includes_the_guard() {
    enum Chain {
        End,
        Link(Deep<Box<Chain>>),
    }

    #[reuse_cells]
    fn rebuild(chain: Chain) -> (Chain, u32) {
        let Chain::Link(rest) = chain else { return (chain, 0) };
        let (rest, length) = rebuild(rest.into_value());
        (Chain::Link(rest.into()), length + 1)
    }

    let chain = (0..300_000).fold(Chain::End, |rest, _| Chain::Link(rest.into()));
    assert_eq!(on_stack(64, || rebuild(chain).1), 300_000);
}
