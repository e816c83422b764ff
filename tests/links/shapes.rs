//! Each way to write a list does what the plain one does, in constant stack.

use std::rc::Rc;
use std::sync::Arc;

use modcons::Deep;

use self::cases::{marked, plain};
use crate::item::{Item, when_long, when_short};
use crate::support::counting_allocations;

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Cons {
        Nil(u32),
        Cons(Item, Item, Box<Self>),
    }

    pub fn cons(links: u32, end: u32) -> Cons {
        let link = |rest, n| Cons::Cons(Item::new(2 * n), Item::new(2 * n + 1), Box::new(rest));
        (0..links).fold(Cons::Nil(end), link)
    }

    type Link<'a, T> = Option<Box<Aliased<'a, T>>>;

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Aliased<'a, T> {
        name: &'a str,
        value: T,
        next: Link<'a, T>,
    }

    pub fn aliased(links: u32, end: u32) -> Aliased<'static, Item> {
        let node = |n, next| Aliased { name: "a", value: Item::new(n), next };
        (0..links).fold(node(end, None), |rest, n| node(n, Some(Box::new(rest))))
    }

    #[modcons::stack_safe(leaf = Self::End(Item::new(u32::MAX)))]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum NeverEmpty {
        End(Item),
        More(Item, Box<NeverEmpty>),
    }

    pub fn never_empty(links: u32, end: u32) -> NeverEmpty {
        let link = |rest, n| NeverEmpty::More(Item::new(n), Box::new(rest));
        (0..links).fold(NeverEmpty::End(Item::new(end)), link)
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Mixed {
        End(u32),
        Wrapped(Item, Deep<Box<Mixed>>),
        Named { value: Item, next: Option<Deep<Box<Mixed>>> },
        Outside(Deep<Option<Box<Mixed>>>),
        Fork(Box<Mixed>, Item, Box<Mixed>),
    }

    pub fn mixed(links: u32, end: u32) -> Mixed {
        (0..links).fold(Mixed::End(end), |rest, n| match n % 5 {
            0 | 1 => Mixed::Wrapped(Item::new(n), rest.into()),
            2 => Mixed::Named { value: Item::new(n), next: Some(rest.into()) },
            3 => Mixed::Outside(Deep::new(Some(Box::new(rest)))),
            _ => {
                let twig = Mixed::Wrapped(Item::new(n + 1), Mixed::End(n).into());
                Mixed::Fork(Box::new(twig), Item::new(n), Box::new(rest))
            }
        })
    }

    pub fn sum(links: u32, end: u32) -> Mixed {
        let add = |left, n| Mixed::Fork(Box::new(left), Item::new(n), Box::new(Mixed::End(n)));
        (0..links).fold(Mixed::End(end), add)
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Counted {
        End(u32),
        Local(Item, Rc<Counted>),
        Atomic(Item, Option<Arc<Counted>>),
    }

    #[allow(clippy::arc_with_non_send_sync)]
    pub fn counted(links: u32, end: u32) -> Counted {
        (0..links).fold(Counted::End(end), |rest, n| match n % 3 {
            0 => Counted::Atomic(Item::new(n), Some(Arc::new(rest))),
            _ => Counted::Local(Item::new(n), Rc::new(rest)),
        })
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct AllDeep(#[flat] Item, Option<Deep<Box<AllDeep>>>);

    pub fn all_deep(links: u32, end: u32) -> AllDeep {
        let link = |rest: AllDeep, n| AllDeep(Item::new(n), Some(rest.into()));
        (0..links).fold(AllDeep(Item::new(end), None), link)
    }

    #[modcons::inline_union]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Cells<T> {
        #[boxed]
        End(T),
        #[boxed]
        Cons(T, T, Box<Cells<T>>),
        #[boxed]
        Maybe(T, Option<Box<Self>>),
    }

    pub fn cells(links: u32, end: u32) -> Cells<Item> {
        (0..links).fold(Cells::End(Item::new(end)), |rest, n| match n % 3 {
            0 => Cells::Maybe(Item::new(n), Some(Box::new(rest))),
            _ => Cells::Cons(Item::new(2 * n), Item::new(2 * n + 1), Box::new(rest)),
        })
    }

    #[modcons::inline_union]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Packed {
        End(u32),
        Cons(Box<Item>, Box<Packed>),
        Maybe(Box<Item>, Option<Box<Packed>>),
    }

    pub fn packed(links: u32, end: u32) -> Packed {
        (0..links).fold(Packed::End(end), |rest, n| match (Box::new(Item::new(n)), n % 3) {
            (value, 0) => Packed::Maybe(value, Some(Box::new(rest))),
            (value, _) => Packed::Cons(value, Box::new(rest)),
        })
    }

    #[modcons::inline_union]
    #[allow(deprecated)]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Unpacked {
        End(u32),
        Cons(Item, Item, Box<Unpacked>),
        #[boxed]
        Cell(Item, Box<Unpacked>),
    }

    pub fn unpacked(links: u32, end: u32) -> Unpacked {
        (0..links).fold(Unpacked::End(end), |rest, n| match n % 3 {
            0 => Unpacked::Cell(Item::new(n), Box::new(rest)),
            _ => Unpacked::Cons(Item::new(2 * n), Item::new(2 * n + 1), Box::new(rest)),
        })
    }
}

/// A union that holds itself, which no plain enum can, beside one with a `Box` there.
macro_rules! in_place {
    ($(#[$union:meta])? [$(#[$boxed:meta])?] $Link:ty, $wrap:expr) => {
        use super::Item;

        $(#[$union])?
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum List {
            End(Box<Item>),
            $(#[$boxed])? Cons(Item, Item, $Link),
            $(#[$boxed])? Maybe(Item, Option<$Link>),
        }

        pub fn list(links: u32, end: u32) -> List {
            (0..links).fold(List::End(Box::new(Item::new(end))), |rest, n| match n % 3 {
                0 => List::Maybe(Item::new(n), Some($wrap(rest))),
                _ => List::Cons(Item::new(2 * n), Item::new(2 * n + 1), $wrap(rest)),
            })
        }
    };
}

mod in_a_cell {
    in_place!(#[modcons::inline_union] [#[boxed]] Self, std::convert::identity);
}

mod in_a_box {
    in_place!([] Box<Self>, Box::new);
}

/// The address sanitizer keeps locals off the stack.
const CAN_MEASURE: bool = modcons::GROWS_STACK && option_env!("UNDER_LEAK_CHECKER").is_none();

/// Far less than a frame for each link, and more than a few frames.
const CONSTANT: usize = 16 << 10;

/// `$loops` says whether the derives, and the drop, take constant stack.
macro_rules! agree {
    ($($test:ident: $marked:path, $plain:path, $loops:expr;)*) => {$(
        #[test]
        fn $test() {
            assert_eq!(when_short($marked), when_short($plain));
            if CAN_MEASURE {
                let (expected, _) = when_long($plain, 256 << 10);
                let (seen, stack) = when_long($marked, 8 << 10);
                assert!(seen == expected);
                assert_eq!(stack.map(|bytes| bytes < CONSTANT), $loops, "{stack:?}");
            }
        }
    )*};
}

agree! {
    a_box: marked::cons, plain::cons, [true, true];
    an_alias_in_a_generic_struct: marked::aliased, plain::aliased, [true, true];
    a_list_with_no_cheap_value: marked::never_empty, plain::never_empty, [true, true];
    several_kinds_of_link: marked::mixed, plain::mixed, [true, true];
    counted_links: marked::counted, plain::counted, [true, true];
    deep_links_alone: marked::all_deep, plain::all_deep, [true, false];
    a_union_in_its_own_cell: in_a_cell::list, in_a_box::list, [true, true];
    a_box_in_a_cell: marked::cells, plain::cells, [true, true];
    a_packed_box: marked::packed, plain::packed, [true, true];
    a_union_that_is_not_packed: marked::unpacked, plain::unpacked, [true, true];
}

#[test]
fn a_clone_allocates_only_its_cells() {
    let (list, cells) = (marked::cons(9, 0), in_a_cell::list(9, 0));
    assert_eq!(counting_allocations(|| list.clone()).1, 9);
    assert_eq!(counting_allocations(|| cells.clone()).1, 10);
}

#[test]
fn a_chain_of_first_links_is_dropped_in_about_the_plain_stack() {
    // Optimised, the plain frame is so small that a few saved registers double it.
    if !CAN_MEASURE || !cfg!(debug_assertions) {
        return;
    }
    let [plain, marked] = [when_long(plain::sum, 256 << 10), when_long(marked::sum, 256 << 10)];
    assert!(marked.0 == plain.0);
    let ([_, dropping], [_, expected]) = (marked.1, plain.1);
    assert!(dropping < 2 * expected, "{dropping} beside {expected}");
}
