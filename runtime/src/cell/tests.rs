//! Cells, driven by hand as generated code drives them.

extern crate std;

use alloc::boxed::Box;
use alloc::rc::Rc;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Deref;
use std::panic;

use allocation_counter::{measure, opt_out};

use super::*;
use crate::Deep;

std::thread_local!(static DROPPED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) });

/// Notes its drop. The one with `BOMB` added then panics.
#[derive(Clone, Debug, PartialEq)]
pub struct Noted(pub usize);

pub const BOMB: usize = 1 << 20;

impl Drop for Noted {
    fn drop(&mut self) {
        opt_out(|| DROPPED.with_borrow_mut(|dropped| dropped.push(self.0 % BOMB)));
        if self.0 >= BOMB {
            panic::resume_unwind(Box::new(()));
        }
    }
}

/// Asserts that `body` frees all that it allocates. Gives how often it allocates, and its drops.
#[track_caller]
pub fn observed(body: impl FnOnce()) -> (u64, Vec<usize>) {
    drop(DROPPED.take());
    let counts = measure(body);
    assert_eq!((counts.count_current, counts.bytes_current), (0, 0), "(blocks, bytes) left");
    (counts.count_total, DROPPED.take())
}

fn emptied<P: Emptiable>(pointer: P) -> (P::Target, Spare) {
    let mut spare = None;
    (pointer.take_value(&mut spare), spare)
}

pub fn up_to(count: usize) -> Vec<usize> {
    (0..count).collect()
}

#[test]
fn a_cell_frees_its_memory_and_a_filled_one_its_value() {
    fn check<P: Heap<Target = Noted>>(value: fn(&P) -> usize) {
        // The optimiser may remove an allocation that nothing sees.
        let cell = || core::hint::black_box(Cell::<P>::obtain(()));
        assert_eq!(observed(|| drop(cell())), (1, up_to(0)));
        let filled = || assert_eq!(value(&cell().fill(Noted(0))), 0);
        assert_eq!(observed(filled), (1, up_to(1)));
    }

    check::<Box<_>>(|pointer| pointer.0);
    check::<Rc<_>>(|pointer| pointer.0 + Rc::strong_count(pointer) - 1 + Rc::weak_count(pointer));
    check::<Arc<_>>(|pointer| pointer.0 + Arc::strong_count(pointer) - 1);
    check::<Deep<Box<_>>>(|pointer| pointer.deref().0);
    check::<Deep<Rc<_>>>(|pointer| pointer.deref().0);
}

#[test]
fn cells_of_unusual_layouts() {
    #[repr(align(256))]
    struct Aligned(u8);

    assert_eq!(observed(|| *Cell::<Box<()>>::obtain(()).fill(())).0, 0);
    observed(|| {
        let boxed = Cell::<Box<_>>::obtain(()).fill(Aligned(1));
        let counted = Cell::<Rc<_>>::obtain(()).fill(Aligned(2));
        assert!((&raw const *boxed).is_aligned() && Rc::as_ptr(&counted).is_aligned());
        assert_eq!((boxed.0, counted.0), (1, 2));
    });
}

#[test]
fn a_cell_fits_the_same_header_size_and_alignment() {
    fn fits<P: Emptiable<Target = u32> + From<u32>, Q: Heap>() -> bool {
        emptied(P::from(0)).1.take_fitting::<Q>().is_some()
    }

    assert!(fits::<Box<u32>, Box<char>>());
    assert!(fits::<Box<u32>, Deep<Box<f32>>>());
    assert!(fits::<Rc<u32>, Rc<i32>>());
    assert!(!fits::<Box<u32>, Box<[u32; 2]>>());
    assert!(!fits::<Box<u32>, Box<[u8; 4]>>());
    assert!(!fits::<Box<u32>, Rc<u32>>());
    assert!(!fits::<Rc<u32>, Arc<u32>>());
}

#[test]
fn an_emptied_cell_is_the_next_one() {
    fn check<P: Emptiable<Target = Noted>>(new: fn(Noted) -> P) {
        let reused = || {
            let (old, spare) = emptied(new(Noted(1)));
            drop((Cell::<P>::obtain(spare).fill(Noted(0)), old));
        };
        assert_eq!(observed(reused), (1, up_to(2)));
    }

    check(Box::new);
    check(Rc::new);
    check(Arc::new);
    check(|value| Deep::new(Box::new(value)));
}

#[test]
fn the_first_spare_that_fits_is_taken() {
    observed(|| {
        let mut other = emptied(Box::new(0_u8)).1;
        let mut first = emptied(Box::new(0_u32)).1;
        let mut second = emptied(Box::new(0_u32)).1;
        let _cell = Cell::<Box<i32>>::obtain(((&mut other, &mut first), &mut second));
        assert_eq!([other.is_some(), first.is_some(), second.is_some()], [true, false, true]);
    });
}

#[test]
fn a_cell_that_others_point_to_is_no_spare() {
    observed(|| {
        let shared = Rc::new(1);
        assert!(matches!(emptied(Rc::clone(&shared)), (1, None)));
        let weak = Rc::downgrade(&shared);
        assert!(matches!(emptied(shared), (1, None)));
        assert!(weak.upgrade().is_none());
    });
}
