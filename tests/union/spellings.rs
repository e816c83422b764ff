//! Field types and names that the macro could misread.

use std::cell::RefCell;
use std::error::Error;
use std::fmt;
use std::sync::Mutex;

use crate::prelude::*;

#[test]
fn an_object_in_a_box_stays_static() {
    trait Scoped<'a>: 'a {}

    impl<'a> Scoped<'a> for &'a u8 {}

    #[inline_union]
    enum Failure<'a> {
        Code(i32),
        Custom(Box<dyn Error + Send + Sync>),
        Cause(Option<Box<dyn Error>>),
        Bounded(Box<dyn Error + 'a>),
        Scoped(Box<dyn Scoped<'a>>),
    }

    fn source<'a>(failure: &'a Failure) -> Option<&'a (dyn Error + 'static)> {
        match failure.view() {
            FailureRef::Custom(error) => Some(error),
            FailureRef::Cause(error) => error,
            _ => None,
        }
    }

    let mut failure = Failure::Custom(Box::new(fmt::Error));
    assert!(source(&failure).is_some_and(<dyn Error>::is::<fmt::Error>));
    let FailureMut::Custom(error) = failure.view_mut() else { panic!() };
    assert!(error.downcast_mut::<fmt::Error>().is_some());
}

#[test]
fn a_lifetime_that_only_a_mutable_reference_has() {
    #[inline_union]
    #[derive(Debug, PartialEq)]
    enum Place<'a> {
        Borrowed(&'a mut u32),
        Own(u16),
    }

    let mut number = 1;
    match Place::Borrowed(&mut number).view_mut() {
        PlaceMut::Borrowed(number) => *number += 1,
        PlaceMut::Own(_) => {}
    }
    assert_eq!(Place::Borrowed(&mut number).view(), PlaceRef::Borrowed(&2));
}

#[test]
fn an_unsized_value_in_a_cell() {
    #[inline_union]
    enum Listener<T> {
        Callback(Rc<RefCell<dyn FnMut(T) -> T>>),
        Buffer(Arc<Mutex<[T]>>),
        Count(u8),
    }

    #[inline_union]
    #[allow(deprecated)]
    enum Shared<T: ?Sized> {
        Cell(Rc<RefCell<T>>),
        Absent,
    }

    has_size!(Listener<u8>, 16);
    let listener = Listener::Callback(Rc::new(RefCell::new(|number| number + 1)));
    assert_eq!(listener.as_callback().unwrap().borrow_mut()(1), 2);
    let listener = Listener::Buffer(Arc::new(Mutex::new([1, 2])));
    assert_eq!(*listener.as_buffer().unwrap().lock().unwrap(), [1, 2]);
    let shared = Shared::<[u8]>::Cell(Rc::new(RefCell::new([3])));
    assert_eq!(*shared.as_cell().unwrap().borrow(), [3]);
}

#[test]
fn an_option_of_a_generic_pointer() {
    #[derive(Clone, Debug, PartialEq, Pack)]
    struct Link<T>(Rc<T>);

    #[inline_union]
    #[derive(Clone, Debug, PartialEq)]
    enum Edge<T> {
        To(#[pack(pointer)] Option<Link<T>>),
        Weight(u16),
    }

    has_size!(Edge<u8>, 8);
    assert_no_leak(|| {
        for link in [None, Some(Link(Rc::new(1)))] {
            assert_eq!(Edge::To(link.clone()).clone().unpack(), EdgeOwned::To(link));
        }
    });
}

#[test]
fn a_generic_union_that_is_not_packed_has_the_auto_traits_of_its_fields() {
    #[inline_union]
    #[allow(deprecated)]
    #[derive(Clone, Debug, PartialEq)]
    enum Wide<T> {
        Shared(Arc<T>),
        Number(Option<u128>),
    }

    assert!(!Wide::<u8>::LAYOUT.is_packed());
    for wide in [Wide::Shared(Arc::new(1)), Wide::Number(Some(u128::MAX))] {
        assert_eq!(on_stack(256, || wide.clone()), wide);
    }
}

#[test]
fn a_boxed_field_may_be_more_private_than_the_union() {
    mod syntax {
        #[derive(Debug)]
        pub(super) struct Span(pub u32);

        #[modcons::inline_union]
        pub enum Spans {
            End,
            #[boxed]
            More(Span, Spans),
        }
    }

    #[modcons::tailrec_mod_constr(strict)]
    fn spans(count: u32) -> syntax::Spans {
        if count == 0 {
            return syntax::Spans::End;
        }
        syntax::Spans::More(syntax::Span(count), spans(count - 1))
    }

    assert_eq!(spans(3).as_more().unwrap().0.0, 3);
}

#[test]
fn a_variant_may_be_called_all() {
    #[inline_union]
    #[allow(clippy::upper_case_acronyms)]
    enum Quantifier {
        ALL,
        TOP(#[bits(15)] u16),
    }

    assert_eq!((Quantifier::ALL.tag().name(), Quantifier::TOP(3).as_top()), ("ALL", Some(3)));
}

#[test]
fn a_width_may_name_self() {
    #[inline_union]
    enum Slot {
        Used(#[bits(Self::WIDTH)] u32),
        Free,
    }

    impl Slot {
        const WIDTH: u32 = 7;
    }

    assert_eq!((size_of::<Slot>(), Slot::Used(127).as_used()), (1, Some(127)));
}

#[test]
fn a_newtype_of_a_function_that_takes_references() {
    #[derive(Clone, Copy, Pack)]
    struct Native(fn(&mut u8, &str) -> usize);

    #[derive(Pack)]
    struct Hook<T>(Option<fn(&T) -> &T>);

    #[inline_union]
    enum Callee {
        Native(#[pack] Native),
        Hook(#[pack(pointer)] Hook<u8>),
        Script(u16),
    }

    has_size!(Callee, 8);
    let native = Callee::Native(Native(|_, text| text.len()));
    assert_eq!(native.as_native().unwrap().0(&mut 0, "ab"), 2);
    assert_eq!(Callee::Hook(Hook(Some(|byte| byte))).as_hook().unwrap().0.unwrap()(&3), &3);
    assert!(Callee::Hook(Hook(None)).as_hook().unwrap().0.is_none());
}

#[test]
fn derives_are_stack_safe_through_a_slice_of_references() {
    #[inline_union]
    #[derive(Clone, Copy, PartialEq)]
    enum Term<'a> {
        Number(u32),
        Name(&'a str),
        Call(&'a [&'a Term<'a>]),
    }

    let arena = bumpalo::Bump::new();
    let call = |inner, _| &*arena.alloc(Term::Call(arena.alloc([inner])));
    let term = (0..scaled(100_000, 50)).fold(&*arena.alloc(Term::Number(1)), call);
    assert!(on_stack(128, || term.eq(term)));
}
