//! Each type here builds with no warning, and so has to be dropped at any depth.

#![deny(deprecated)]
#![allow(dead_code)]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use modcons::Deep;

use self::cases::{marked, plain};
use crate::support::{Event, Tracked, assert_no_leak, logged, on_stack};

pub struct Span(u32, u32);

#[derive(Clone, Copy)]
pub struct Id<T>(u32, PhantomData<T>);

#[oracle::twice]
mod cases {
    type Link = Option<Box<Aliased>>;

    #[modcons::stack_safe]
    pub struct Aliased {
        value: Option<Tracked>,
        next: Link,
        last: Option<Tracked>,
        span: Span,
    }

    pub fn aliased(depth: u32) -> Link {
        (0..depth).fold(None, |next, n| {
            let [value, last] = [2 * n, 2 * n + 1].map(|n| Some(Tracked::new(n)));
            Some(Box::new(Aliased { value, next, last, span: Span(n, n) }))
        })
    }

    type Children<'a, T> = RefCell<BTreeMap<&'a str, Generic<'a, T>>>;

    #[modcons::stack_safe]
    pub struct Generic<'a, T: 'a>(Children<'a, T>, (T, u8), [T; 0], Id<&'a T>, fn(T), &'a Span);

    pub fn generic(depth: u32) -> Children<'static, Tracked> {
        (0..depth).fold(RefCell::default(), |children, n| {
            let node =
                Generic(children, (Tracked::new(n), 0), [], Id(n, PhantomData), drop, &Span(0, 0));
            RefCell::new([("child", node)].into())
        })
    }

    type Name = String;

    #[modcons::stack_safe]
    pub enum AliasedLeaf {
        Pair(Box<Self>, Tracked),
        Word(Tracked),
        Variable(Name),
    }

    pub fn aliased_leaf(depth: u32) -> AliasedLeaf {
        let link = |inner, n| AliasedLeaf::Pair(Box::new(inner), Tracked::new(n));
        (0..depth).fold(AliasedLeaf::Word(Tracked::new(depth)), link)
    }

    #[modcons::stack_safe]
    pub struct Expr<T> {
        kind: Kind<T>,
        span: Span,
        note: Option<T>,
    }

    #[modcons::stack_safe]
    enum Kind<T> {
        Literal(T),
        Negate(Option<Box<Expr<T>>>, T),
    }

    pub fn expr(depth: u32) -> Expr<Tracked> {
        let expr = |kind, n| Expr { kind, span: Span(n, n), note: Some(Tracked::new(2 * n)) };
        (1..depth).fold(expr(Kind::Literal(Tracked::new(1)), 0), |inner, n| {
            expr(Kind::Negate(Some(Box::new(inner)), Tracked::new(2 * n + 1)), n)
        })
    }

    #[modcons::stack_safe]
    pub struct Cell(Value, Option<Rc<Cell>>);

    #[modcons::inline_union]
    #[allow(deprecated)]
    enum Value {
        Nil,
        List(Rc<Cell>, Box<Tracked>),
    }

    pub fn cell(depth: u32) -> Cell {
        (0..depth).fold(Cell(Value::Nil, None), |car, n| {
            Cell(Value::List(Rc::new(car), Box::new(Tracked::new(n))), None)
        })
    }

    type Wrapped = Deep<Box<Variant>>;

    #[modcons::stack_safe]
    pub struct Record {
        #[flat]
        name: Tracked,
        variant: Wrapped,
        file: Arc<Path>,
        lines: (PathBuf, Box<[Rc<str>]>),
    }

    enum Variant {
        End,
        More(Record),
    }

    pub fn record(depth: u32) -> Record {
        let file: Arc<Path> = Path::new("file").into();
        let record = |variant: Variant, n| Record {
            name: Tracked::new(n),
            variant: variant.into(),
            file: file.clone(),
            lines: Default::default(),
        };
        (1..depth).fold(record(Variant::End, 0), |inner, n| record(Variant::More(inner), n))
    }

    #[modcons::stack_safe]
    #[allow(clippy::vec_box)]
    pub struct CountedLast(#[flat] Tracked, Vec<Box<Self>>, Rc<str>, String);

    #[allow(clippy::vec_box)]
    pub fn counted_last(depth: u32) -> Vec<Box<CountedLast>> {
        let link = |next, n| CountedLast(Tracked::new(n), next, "a".into(), "b".into());
        (0..depth).fold(Vec::new(), |next, n| vec![Box::new(link(next, n))])
    }

    #[modcons::stack_safe]
    pub struct Large(#[flat] Tracked, [u8; 1100], Option<Box<Self>>);

    pub fn large(depth: u32) -> Option<Box<Large>> {
        (0..depth).fold(None, |next, n| Some(Box::new(Large(Tracked::new(n), [1; 1100], next))))
    }
}

fn events<T>(kib: usize, build: fn(u32) -> T) -> Vec<Event> {
    on_stack(kib, || logged(|| assert_no_leak(|| drop(build(20_000)))))
}

macro_rules! same_order {
    ($($build:ident)*) => {$(
        #[test]
        fn $build() {
            let expected = events(256 << 10, plain::$build);
            for kib in [128, 600] {
                assert!(events(kib, marked::$build) == expected, "on {kib} KiB");
            }
        }
    )*};
}

same_order!(aliased generic aliased_leaf expr cell record counted_last large);

#[test]
fn a_flat_field_beside_deep_links_can_still_be_moved_out() {
    #[modcons::stack_safe]
    enum List {
        Nil,
        Cons(#[flat] Tracked, Deep<Box<List>>),
    }

    let List::Cons(head, _) = List::Cons(Tracked(7), List::Nil.into()) else { unreachable!() };
    assert_eq!(head.id(), 7);
}

#[test]
fn a_type_that_is_not_sized_behind_an_alias() {
    struct Bytes<T: ?Sized>(T);
    type Tail = Bytes<[u8]>;

    #[modcons::stack_safe]
    struct Fixed(Option<Box<Fixed>>, Tail);

    #[modcons::stack_safe]
    struct Packet<T: ?Sized>(Option<Box<Packet<[u8]>>>, T);

    crate::on_small_stack(|| {
        let link = |next| Some(Box::new(Packet(next, [0_u8; 3])) as Box<Packet<[u8]>>);
        drop(crate::deep_data::nest(None, link));
    });
}

/// That these build, with no warning, is the test.
mod held_by_value {
    use modcons::stack_safe;

    use super::{Span, Tracked};

    #[stack_safe]
    struct Tree<T>(T, Vec<Tree<T>>);

    #[stack_safe]
    struct Bag<T>(Vec<T>, Span);

    #[stack_safe]
    struct Holder<T>(Tree<T>, Tree<Span>, Tree<Bag<Self>>, Bag<Tracked>, Vec<Self>);

    macro_rules! text {
        ($lifetime:lifetime) => { &$lifetime str };
    }

    #[stack_safe]
    #[derive(PartialEq)]
    struct Named<'a>(text!('a), Option<std::rc::Rc<Named<'a>>>);

    impl Eq for Named<'static> {}

    mod own {
        #[derive(Clone, Copy, modcons::Pack)]
        pub struct String(pub u16);
    }

    #[modcons::inline_union]
    #[cfg_attr(target_pointer_width = "32", allow(deprecated, reason = "it gains nothing there"))]
    #[derive(Clone)]
    enum Word {
        Text(#[pack] own::String),
        Quoted(Box<Word>),
    }

    #[forbid(unused_imports, deprecated)]
    mod forbidding {
        #[super::stack_safe]
        #[derive(Clone, PartialEq)]
        enum List {
            Nil,
            #[deprecated]
            Cons(Box<List>),
        }
    }
}

#[test]
fn a_large_node_is_emptied_wherever_the_stack_runs_low() {
    const SLOTS: usize = 1 << 15;

    #[modcons::stack_safe]
    struct Trie(Span, [Option<Box<Trie>>; SLOTS]);

    #[modcons::stack_safe]
    struct Rows(Span, Vec<[Option<Box<Rows>>; SLOTS]>);

    let trie = || Box::new(Trie(Span(0, 0), [const { None }; SLOTS]));
    let rows = || Rows(Span(0, 0), vec![[const { None }; SLOTS]]);
    for kib in [128, 600, 1024] {
        let (mut root, rows) = on_stack(8192, || (trie(), rows()));
        root.1[7] = Some(on_stack(8192, trie));
        let freed = on_stack(kib, || allocation_counter::measure(|| drop((root, rows))));
        assert_eq!(freed.count_current, -3);
    }
}
