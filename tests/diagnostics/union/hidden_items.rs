//! Safe code that reaches for what only generated code should use.
#![forbid(unsafe_code)]

use modcons::__private::union::{Codec, Fitted, Function, Optional};
use modcons::inline_union;

#[inline_union]
enum Shelf {
    Book(Box<String>),
    Label(Box<u8>),
    Gap(u8),
}

impl Clone for __ShelfUnpacked {
    fn clone(&self) -> Self {
        Self::Gap(0)
    }
}

fn clone_the_bits(shelf: &mut Shelf, other: &Shelf) {
    shelf.__storage = Clone::clone(&other.__storage);
}

#[inline_union]
enum Amount {
    Cents(#[spill] i64),
    Unknown,
}

impl Copy for __AmountUnpacked {}

impl Clone for __AmountUnpacked {
    fn clone(&self) -> Self {
        *self
    }
}

fn copy_the_bits(amount: &mut Amount, other: &Amount) {
    amount.__storage = other.__storage;
}

fn make_a_pointer_of_a_number() {
    let _ = <Optional<Function<u64>> as Codec>::into_raw(Some(0));
    let _ = Fitted::<Function<u64>>::new::<__ShelfPlan, 0>(0);
}

fn main() {}
