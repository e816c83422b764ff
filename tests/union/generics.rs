//! Lifetimes, type parameters, variance and the auto traits.

use std::cell::Cell;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::prelude::*;

#[derive(Debug, PartialEq, Pack)]
struct Index<T>(u32, PhantomData<T>);

impl<T> Copy for Index<T> {}

impl<T> Clone for Index<T> {
    fn clone(&self) -> Self {
        *self
    }
}

#[inline_union]
#[derive(Clone, Debug, PartialEq)]
enum Source<'a, T: Debug, const N: usize = 2>
where
    T: 'a,
{
    Borrowed(&'a T),
    Owned(Option<Box<[T; N]>>),
    Shared(Arc<T>),
    Stored(#[pack] Index<T>),
    #[boxed]
    Inline(T, &'a str),
}

fn shorten<'short>(source: Source<'static, &'static str>) -> Source<'short, &'short str> {
    source
}

#[test]
fn parameters_behind_pointers() {
    has_size!(Source<String>, 8);
    has_size!(Source<()>, 8);
    assert_no_leak(|| {
        let sources = [
            Source::Borrowed(&"a"),
            Source::Owned(Some(Box::new(["b", "c"]))),
            Source::Shared(Arc::new("d")),
            Source::Stored(Index(5, PhantomData)),
            Source::Inline("e", "f"),
        ];
        let expected = r#"[Borrowed("a"), Owned(Some(["b", "c"])), Shared("d"), Stored(Index(5, PhantomData<&str>)), Inline("e", "f")]"#;
        assert_eq!(format!("{:?}", sources.clone().map(shorten)), expected);
    });
}

#[test]
fn a_cell_keeps_the_alignment_of_its_fields() {
    #[derive(Debug)]
    #[repr(align(128))]
    struct Aligned(u8);

    #[derive(Debug)]
    #[repr(align(64))]
    struct Empty;

    #[inline_union]
    enum Holder<T> {
        #[boxed]
        Full(T),
        Vacant,
    }

    assert_no_leak(|| {
        assert!(std::ptr::from_ref(Holder::Full(Aligned(1)).as_full().unwrap()).is_aligned());
        let (is_aligned, cells) = counting_allocations(|| {
            std::ptr::from_ref(Holder::Full(Empty).as_full().unwrap()).is_aligned()
        });
        assert_eq!((is_aligned, cells), (true, 0));
        assert_eq!(
            Holder::Full(Cell::new(1_u8)).as_full().map(|cell| cell.replace(2) + cell.get()),
            Some(3)
        );
    });
}

#[test]
fn parameters_in_place_keep_rustcs_layout() {
    #[inline_union]
    #[allow(deprecated)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Either<A, B> {
        Left(A),
        Right(B, #[bits(2)] u8),
    }

    #[inline_union]
    #[allow(deprecated)]
    enum Unsized<T: ?Sized> {
        Owned(Box<T>),
        Absent,
    }

    has_size!(Either<u8, u32>, 8);
    let events = logged(|| drop(Either::<Tracked, ()>::Left(Tracked::new(1))));
    assert_eq!(events.last(), Some(&Event::Dropped(1)));
    assert_eq!(Unsized::<str>::Owned("a".into()).as_owned().map(|text| text.len()), Some(1));
}

#[test]
fn a_generic_union_is_never_larger_than_rustcs() {
    #[inline_union]
    #[allow(deprecated)]
    #[derive(Debug)]
    enum Odd<T> {
        Bytes(u8, u8, PhantomData<T>),
        Nothing,
    }

    assert_eq!(
        (size_of::<Odd<String>>(), Odd::<String>::Bytes(1, 2, PhantomData).as_bytes()),
        (3, Some((1, 2, PhantomData)))
    );
}

#[test]
fn auto_traits_follow_the_fields() {
    fn round_trip<T: Send + Sync + UnwindSafe + RefUnwindSafe + Unpin>(value: T) -> T {
        std::thread::scope(|scope| scope.spawn(|| value).join().unwrap())
    }

    let source = Source::<u8>::Shared(Arc::new(1));
    assert_eq!(round_trip(source.view()), round_trip(source.clone()).view());
}
