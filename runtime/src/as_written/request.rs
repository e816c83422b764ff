//! What is asked of a variant's hidden method, and which of its four ways answers.

use super::guard::{ByReference, ByValue};
use crate::cell::{Holder, Spare};
use crate::verdict::{No, Yes};

/// Asks whether the value, or what it refers to, is of the variant, and for a look at the fields.
pub struct Peek<'a, X>(pub &'a X);

/// Asks for the fields of a value that is of the variant, in the binding mode of its type.
///
/// After the value come two variables that last as long as the bindings: one for copies of packed fields
/// under `&`, and one for the `Lending` under `&mut`. The last part takes an emptied cell.
pub struct Open<'s, 'l, X, Copies, Lent, H>(
    pub X,
    pub &'s mut Option<Copies>,
    pub &'l mut Option<Lent>,
    pub H,
);

/// The last part of an [`Open`] that may empty a cell. The loop can put a variable in its place.
pub const TO_STOCK: () = ();

/// A [`Peek`] or an [`Open`], for a value of type `U`.
#[diagnostic::on_unimplemented(
    message = "this pattern is for a `{U}`, and the value is not one",
    label = "expected `{U}` or a reference to it"
)]
pub trait Request<'a, 's, 'l, U: 'a, Copies: 's, Lent: 'l> {
    /// One of the four.
    type Answer<Peeked, Seen, Changed, Taken>;

    /// `Yes` if it takes or changes the fields, so that those of a shared cell are cloned.
    type Writes;

    /// Calls the one that fits.
    fn answer<P, S, C, T>(
        self,
        peek: impl FnOnce(&'a U) -> Option<P>,
        see: impl FnOnce(&'a U, &'s mut Option<Copies>) -> S,
        change: impl FnOnce(&'a mut U, &'l mut Option<Lent>) -> C,
        take: impl FnOnce(U, &mut Spare) -> T,
    ) -> Self::Answer<P, S, C, T>;
}

/// Clones the fields `T` of a `#[shared]` variant, for a request that [writes](Request::Writes).
pub trait Cloning<T> {
    /// See the trait.
    fn clone(fields: &T) -> T;
}

impl<T: Clone> Cloning<T> for Yes {
    #[inline(always)]
    fn clone(fields: &T) -> T {
        fields.clone()
    }
}

impl<T> Cloning<T> for No {
    fn clone(_: &T) -> T {
        Self.unreachable()
    }
}

macro_rules! request {
    ([$($generics:tt)*] $ty:ty => $answer:ty, $writes:ty, |$this:ident, $ways:ident| $body:expr) => {
        #[diagnostic::do_not_recommend]
        impl<'a, 's, 'l, U: 'a, Copies: 's, Lent: 'l, $($generics)*> Request<'a, 's, 'l, U, Copies, Lent> for $ty {
            type Answer<P, S, C, T> = $answer;
            type Writes = $writes;

            #[cfg_attr(debug_assertions, inline)]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn answer<P, S, C, T>(
                self,
                peek: impl FnOnce(&'a U) -> Option<P>,
                see: impl FnOnce(&'a U, &'s mut Option<Copies>) -> S,
                change: impl FnOnce(&'a mut U, &'l mut Option<Lent>) -> C,
                take: impl FnOnce(U, &mut Spare) -> T,
            ) -> $answer {
                let ($this, $ways) = (self, (peek, see, change, take));
                $body
            }
        }
    };
}

macro_rules! peeks {
    ($mode:ident: $($ty:ty),*) => {$(
        request!([] Peek<'a, $ty> => Option<($mode, P)>, No, |this, ways| {
            Some(($mode, ways.0(this.0)?))
        });
    )*};
}

peeks!(ByValue: U);
peeks!(ByReference: &U, &mut U, &&U, &mut &U, &&mut U, &mut &mut U, &&&U);

request!([H: Holder<Spare>] Open<'s, 'l, U, (), (), H> => T, Yes, |this, ways| {
    let mut spare = None;
    let fields = ways.3(this.0, &mut spare);
    this.3.hold(spare);
    fields
});

/// Each type is a way to a `U` that a pattern would follow by itself. `'a` is the longest borrow it allows.
macro_rules! references {
    (shared: $($shared:ty),*; unique: $($unique:ty),*;) => {
        $(request!([H: Holder<()>] Open<'s, 'l, $shared, Copies, (), H> => S, No, |this, ways| {
            ways.1(this.0, this.1)
        });)*
        $(request!([H: Holder<()>] Open<'s, 'l, $unique, (), Lent, H> => C, Yes, |this, ways| {
            ways.2(this.0, this.2)
        });)*
    };
}

references! {
    shared: &'a U, &&'a U, &mut &'a U, &'a &mut U, &&&'a U, &&&&'a U, &mut &&'a U, &&'a &mut U;
    unique: &'a mut U, &'a mut &mut U;
}
