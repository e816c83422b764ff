//! Where a value is kept, and that it is dropped once.

use std::cell::Cell;
use std::fmt::Debug;
use std::rc::Rc;

use modcons::{Embedding, Universal};

use crate::support::Event::{Dropped, Effect, Made};
use crate::support::{Tracked, assert_no_leak, counting_allocations, effect, failing_at, logged};

/// Takes `value` in and out by every way, and counts the allocations.
fn round_trip<T: Clone + Debug + PartialEq + 'static>(value: &T) -> u64 {
    let (embedding, copy) = (Embedding::<T>::fresh(), value.clone());
    let (universal, allocations) = counting_allocations(|| embedding.inject(copy));
    // Moving to the heap shows that nothing points into the old place.
    let mut moved = Box::new(Embedding::<T>::shared().project(universal).unwrap_err());
    assert!(std::ptr::from_ref(embedding.project_ref(&moved).unwrap()).is_aligned());
    assert_eq!(embedding.project_ref(&moved), Some(value));
    *embedding.project_mut(&mut moved).unwrap() = value.clone();
    assert_eq!(&embedding.project(*moved).unwrap(), value);
    allocations
}

#[derive(Clone, Debug, PartialEq)]
#[repr(align(64))]
struct Aligned<T>(T);

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(16))]
struct SmallButAligned(u8);

#[test]
fn up_to_two_words_are_inline() {
    assert_no_leak(|| {
        assert_eq!(round_trip(&()), 0);
        assert_eq!(round_trip(&7_u8), 0);
        assert_eq!(round_trip(&u64::MAX), 0);
        assert_eq!(round_trip(&(1_u8, 2_usize)), 0);
        assert_eq!(round_trip(&[9_u8; 2 * size_of::<usize>()]), 0);
        assert_eq!(round_trip(&"borrowed"), 0);
        assert_eq!(round_trip(&Box::new(5)), 0);
        assert_eq!(round_trip(&Rc::<str>::from("counted")), 0);
    });
}

#[test]
fn larger_and_over_aligned_values_are_boxed() {
    assert_no_leak(|| {
        assert_eq!(round_trip(&[9_u8; 2 * size_of::<usize>() + 1]), 1);
        assert_eq!(round_trip(&String::from("three words")), 1);
        assert_eq!(round_trip(&SmallButAligned(1)), 1);
        assert_eq!(round_trip(&Aligned(1)), 1);
        assert_eq!(round_trip(&Aligned(())), 0);
    });
}

#[test]
fn an_option_of_it_is_no_larger() {
    assert_eq!(size_of::<Option<Universal>>(), size_of::<Universal>());
    assert!(size_of::<Universal>() <= 32);
}

#[test]
fn an_inline_cell_can_be_written_through_a_shared_borrow() {
    let cell = Embedding::<Cell<u32>>::fresh();
    let value = cell.inject(Cell::new(1));
    let (first, second) = (cell.project_ref(&value).unwrap(), cell.project_ref(&value).unwrap());
    first.set(2);
    assert_eq!(second.get(), 2);
    assert_eq!(cell.project(value).unwrap().get(), 2);
}

fn assert_dropped_once<T: 'static>(wrap: fn(Tracked) -> T) {
    let (owner, stranger) = (Embedding::<T>::fresh(), Embedding::<T>::fresh());
    let ends: [&dyn Fn(Universal) -> Box<dyn std::any::Any>; 4] = [
        &|value| Box::new(value),
        &|value| Box::new(owner.project(value).unwrap()),
        &|value| Box::new(stranger.project(value).err().unwrap()),
        &|value| Box::new(Embedding::shared().inject(value)),
    ];
    for end in ends {
        let events = logged(|| {
            assert_no_leak(|| {
                let _kept = end(owner.inject(wrap(Tracked::new(1))));
                effect(2);
            });
        });
        assert_eq!(events, [Effect(1), Made(1), Effect(2), Dropped(1)]);
    }
}

#[test]
fn a_value_is_dropped_once_by_its_last_owner() {
    assert_dropped_once(|tracked| tracked);
    assert_dropped_once(|tracked| (tracked, [0_u64; 8]));
    assert_dropped_once(Aligned);
}

#[test]
fn a_box_without_a_destructor_inside_is_freed() {
    assert_no_leak(|| drop(Embedding::shared().inject([0_u64; 8])));
}

#[test]
fn a_panicking_destructor_runs_once_and_frees_the_box() {
    /// Its size is that of `Padding`.
    struct Fails<Padding>(Padding);
    impl<Padding> Drop for Fails<Padding> {
        fn drop(&mut self) {
            effect(0);
        }
    }

    fn fail<Padding: 'static>(padding: Padding) {
        let value = Embedding::shared().inject((Fails(padding), Tracked(1)));
        assert_eq!(failing_at(0, || drop(value)), None);
    }
    assert_eq!(logged(|| assert_no_leak(|| fail(()))), [Dropped(1)]);
    assert_eq!(logged(|| assert_no_leak(|| fail([0_u64; 8]))), [Dropped(1)]);
}
