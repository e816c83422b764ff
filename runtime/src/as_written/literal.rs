//! Builds a variant with named fields, whose order the attribute does not know.

use core::marker::PhantomData;

/// A variant that waits for the values `V`, in the order in which they were written.
pub struct Literal<Fields, U, F, V> {
    /// Has an `Option` for each field.
    blank: Fields,
    fill: F,
    build: fn(Fields) -> U,
    values: PhantomData<V>,
}

impl<Fields, U, F: FnOnce(&mut Fields, V), V> Literal<Fields, U, F, V> {
    /// `fill` puts each value in its field, which settles `V` before the values are written.
    #[inline(always)]
    pub fn new(blank: Fields, fill: F, build: fn(Fields) -> U) -> Self {
        Self { blank, fill, build, values: PhantomData }
    }

    /// The variant.
    #[inline(always)]
    pub fn with(mut self, values: V) -> U {
        (self.fill)(&mut self.blank, values);
        (self.build)(self.blank)
    }
}

/// The hash of the names of some fields, in one order.
pub struct Order<const HASH: u64>;

/// The [`Order`] that a variant's fields are declared in.
#[diagnostic::on_unimplemented(
    message = "a recursive call can join the loop only if these fields are in the order of their declaration",
    label = "write all of them in that order, or put `#[tailcall(false)]` before the call"
)]
pub trait IsDeclared<const HASH: u64> {}

#[diagnostic::do_not_recommend]
impl<const HASH: u64> IsDeclared<HASH> for Order<HASH> {}
