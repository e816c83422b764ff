//! Values that do not fit, and panics at awkward moments.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::prelude::*;

#[inline_union]
#[allow(deprecated, reason = "it gains nothing on a 32-bit target")]
#[derive(Clone, Debug, PartialEq)]
enum Item {
    Small(#[bits(4)] i8),
    Counted(Box<Tracked>, #[bits(4)] u8),
    Pair(Box<Tracked>, &'static ()),
    #[boxed]
    Cell(Tracked, Tracked),
}

/// The message of the panic, and the ids that were dropped meanwhile.
fn panic_of<T>(body: impl FnOnce() -> T) -> (String, Vec<u32>) {
    let mut message = String::new();
    let events = logged(|| {
        let payload = catch_unwind(AssertUnwindSafe(body)).err().expect("no panic");
        message = payload.downcast_ref::<String>().cloned().unwrap_or_default();
    });
    (
        message,
        events
            .into_iter()
            .filter_map(|event| if let Event::Dropped(id) = event { Some(id) } else { None })
            .collect(),
    )
}

fn boxed(id: u32) -> Box<Tracked> {
    Box::new(Tracked::new(id))
}

#[test]
fn a_value_that_does_not_fit_its_bits_panics() {
    let expected = "a value for `Item::Counted` does not fit its `#[bits(4)]`";
    assert_eq!(panic_of(|| Item::Counted(boxed(1), 16)), (expected.into(), vec![1]));
    for (value, fits) in [(-9, false), (-8, true), (7, true), (8, false)] {
        assert_eq!(catch_unwind(|| Item::Small(value)).is_ok(), fits);
    }
}

#[test]
fn a_guard_that_does_not_fit_leaves_the_old_value() {
    let mut item = Item::Counted(boxed(1), 15);
    let (message, dropped) = panic_of(|| {
        let ItemMut::Counted(_, mut count) = item.view_mut() else { return };
        *count += 1;
    });
    assert!(message.contains("does not fit") && dropped.is_empty());
    assert_eq!(item, Item::Counted(boxed(1), 15));
}

#[test]
fn a_guard_that_does_not_fit_is_dropped_by_a_panic() {
    let mut item = Item::Small(1);
    let (message, _) = panic_of(|| {
        let ItemMut::Small(mut small) = item.view_mut() else { return };
        *small = 100;
        panic!("the user's own {}", *small);
    });
    assert_eq!((message, item), ("the user's own 100".into(), Item::Small(1)));
}

#[test]
fn an_update_that_does_not_fit_leaves_the_old_value_or_else_the_nearest() {
    let mut item = Item::Small(1);
    assert_eq!(panic_of(|| item.update(|owned| *owned = ItemOwned::Counted(boxed(1), 99))).1, [1]);
    assert_eq!(item, Item::Small(1));

    item = Item::Counted(boxed(2), 1);
    assert_eq!(panic_of(|| item.update(|owned| *owned = ItemOwned::Small(-99))).1, [2]);
    assert_eq!(item, Item::Small(-8));
}

#[test]
fn a_panic_in_update_keeps_the_changes_so_far() {
    let mut item = Item::Cell(Tracked::new(1), Tracked::new(2));
    let (_, dropped) = panic_of(|| {
        item.update(|owned| {
            *owned = ItemOwned::Counted(boxed(3), 3);
            panic!();
        })
    });
    assert_eq!((dropped, item), (vec![1, 2], Item::Counted(boxed(3), 3)));
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn an_address_that_does_not_fit_is_never_truncated() {
    #[inline_union]
    enum Far {
        Pair(Box<Tracked>, &'static ()),
        Other(u64, u32),
        Third(u64, u32),
        None,
    }

    // SAFETY: any address but zero is that of a `()`.
    let far = unsafe { &*std::ptr::without_provenance::<()>(1 << 60) };
    let (message, dropped) = panic_of(|| Far::Pair(boxed(1), far));
    assert!(message.starts_with("the address 0x1000000000000000 does not fit"), "{message}");
    assert_eq!(dropped, [1]);
}

#[test]
fn a_panic_in_clone_or_drop_leaks_nothing() {
    struct Fragile(Tracked);

    impl Drop for Fragile {
        fn drop(&mut self) {
            effect(0);
        }
    }

    #[inline_union]
    enum Chain {
        End,
        #[boxed]
        Link(Fragile, Tracked, Chain),
    }

    for position in 0..4 {
        assert_no_leak(|| {
            drop(failing_at(position, || Item::Cell(Tracked::new(1), Tracked::new(2)).clone()))
        });
        let events = logged(|| {
            assert_no_leak(|| {
                let chain = (0..4).fold(Chain::End, |rest, id| {
                    Chain::Link(Fragile(Tracked(id)), Tracked(id), rest)
                });
                assert!(failing_at(position, || drop(chain)).is_none());
            });
        });
        let drops: Vec<_> =
            events.into_iter().filter(|event| matches!(event, Event::Dropped(_))).collect();
        assert_eq!(drops, [3, 3, 2, 2, 1, 1, 0, 0].map(Event::Dropped));
    }
}
