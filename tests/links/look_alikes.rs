//! Fields that are written like links and are none.

use self::cases::{marked, plain};
use crate::item::{Item, when_short};
use crate::support::effect;

mod own {
    use super::effect;

    /// Has an effect each time that it is cloned or dropped.
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Box<T>(pub std::boxed::Box<T>);

    impl<T: Clone> Clone for Box<T> {
        fn clone(&self) -> Self {
            effect(77);
            Self(self.0.clone())
        }
    }

    impl<T> Drop for Box<T> {
        fn drop(&mut self) {
            crate::support::log(crate::support::Event::Dropped(77));
        }
    }
}

#[oracle::twice]
mod cases {
    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Pointer {
        End(u32),
        Cons(Item, own::Box<Pointer>),
    }

    pub fn pointer(links: u32, end: u32) -> Pointer {
        let link = |rest, n| Pointer::Cons(Item::new(n), own::Box(Box::new(rest)));
        (0..links).fold(Pointer::End(end), link)
    }

    type Lasting = Lifetimes<'static>;

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Lifetimes<'a> {
        End(&'a str, u32),
        Spelt(Item, Box<Lifetimes<'static>>),
        Aliased(Item, Box<Lasting>),
    }

    pub fn lifetimes(links: u32, end: u32) -> Lifetimes<'static> {
        (0..links).fold(Lifetimes::End("end", end), |rest, n| match n % 2 {
            0 => Lifetimes::Spelt(Item::new(n), Box::new(rest)),
            _ => Lifetimes::Aliased(Item::new(n), Box::new(rest)),
        })
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Swapped<A, B> {
        End(u32),
        Cons(A, Box<Swapped<B, A>>),
    }

    pub fn swapped(links: u32, end: u32) -> Swapped<Item, u32> {
        let pair =
            |rest, n| Swapped::Cons(Item::new(n), Box::new(Swapped::Cons(n, Box::new(rest))));
        (0..links).fold(Swapped::End(end), pair)
    }

    #[modcons::stack_safe]
    #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub enum Inside<T> {
        End(u32),
        Node(T, Box<Option<Inside<T>>>, Vec<Self>),
    }

    pub fn inside(links: u32, end: u32) -> Inside<Item> {
        (0..links).fold(Inside::End(end), |rest, n| match n % 2 {
            0 => Inside::Node(Item::new(n), Box::new(Some(rest)), vec![]),
            _ => Inside::Node(Item::new(n), Box::new(None), vec![inside(1, n), rest]),
        })
    }
}

macro_rules! agree {
    ($($build:ident)*) => {$(
        #[test]
        fn $build() {
            assert_eq!(when_short(marked::$build), when_short(plain::$build));
        }
    )*};
}

agree!(pointer lifetimes swapped inside);
