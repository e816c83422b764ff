//! Iterating under the guard.
//!
//! An iterator may override a method with one that has other effects than a loop over `next`, or
//! that ends where such a loop would not. So the stable methods that run it are passed on.

use core::cmp::Ordering;
use core::iter::{FusedIterator, Product, Sum};

use super::guarded::{FrameSize, Guarded};

/// Methods that call their namesakes. `$with` lends or gives the iterator, as `$receiver` does.
macro_rules! forward {
    ($with:ident($receiver:ty): $(
        fn $name:ident[$($generics:tt)*]($($argument:ident: $ty:ty),*) -> $output:ty
        $(where [$($bound:tt)*])?;
    )*) => {$(
        #[inline]
        fn $name<$($generics)*>(self: $receiver, $($argument: $ty),*) -> $output
        $(where $($bound)*)?
        {
            self.$with(move |iterator| iterator.$name($($argument),*))
        }
    )*};
}

// `Item` is a parameter so that rustc can match the bounds on it with those of `I`'s methods.
impl<Item, I: Iterator<Item = Item>, R: FrameSize> Iterator for Guarded<I, R> {
    type Item = Item;

    forward! { with_ref(&Self):
        fn size_hint[]() -> (usize, Option<usize>);
    }

    forward! { with_mut(&mut Self):
        fn next[]() -> Option<Item>;
        fn nth[](n: usize) -> Option<Item>;
        fn all[F: FnMut(Item) -> bool](test: F) -> bool;
        fn any[F: FnMut(Item) -> bool](test: F) -> bool;
        fn find[F: FnMut(&Item) -> bool](test: F) -> Option<Item>;
        fn find_map[B, F: FnMut(Item) -> Option<B>](test: F) -> Option<B>;
        fn position[F: FnMut(Item) -> bool](test: F) -> Option<usize>;
    }

    forward! { with_value(Self):
        fn count[]() -> usize;
        fn last[]() -> Option<Item>;
        fn fold[B, F: FnMut(B, Item) -> B](first: B, step: F) -> B;
        fn reduce[F: FnMut(Item, Item) -> Item](step: F) -> Option<Item>;
        fn for_each[F: FnMut(Item)](action: F) -> ();
        fn collect[B: FromIterator<Item>]() -> B;
        fn partition[B: Default + Extend<Item>, F: FnMut(&Item) -> bool](test: F) -> (B, B);
        fn sum[S: Sum<Item>]() -> S;
        fn product[P: Product<Item>]() -> P;
        fn max[]() -> Option<Item> where [Item: Ord];
        fn min[]() -> Option<Item> where [Item: Ord];
        fn max_by[F: FnMut(&Item, &Item) -> Ordering](compare: F) -> Option<Item>;
        fn min_by[F: FnMut(&Item, &Item) -> Ordering](compare: F) -> Option<Item>;
        fn max_by_key[B: Ord, F: FnMut(&Item) -> B](key: F) -> Option<Item>;
        fn min_by_key[B: Ord, F: FnMut(&Item) -> B](key: F) -> Option<Item>;
        fn is_sorted[]() -> bool where [Item: PartialOrd];
    }
}

impl<Item, I: DoubleEndedIterator<Item = Item>, R: FrameSize> DoubleEndedIterator
    for Guarded<I, R>
{
    forward! { with_mut(&mut Self):
        fn next_back[]() -> Option<Item>;
        fn nth_back[](n: usize) -> Option<Item>;
        fn rfind[F: FnMut(&Item) -> bool](test: F) -> Option<Item>;
    }

    forward! { with_value(Self):
        fn rfold[B, F: FnMut(B, Item) -> B](first: B, step: F) -> B;
    }
}

impl<I: ExactSizeIterator, R: FrameSize> ExactSizeIterator for Guarded<I, R> {
    forward! { with_ref(&Self):
        fn len[]() -> usize;
    }
}

impl<I: FusedIterator, R: FrameSize> FusedIterator for Guarded<I, R> {}
