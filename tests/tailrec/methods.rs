//! Methods, with each kind of receiver and in each kind of impl.

use std::fmt;

use crate::prelude::*;

pub trait Walk {
    fn walk(&self, total: u32) -> u32;
}

#[twice]
mod cases {
    #[derive(Debug)]
    pub enum Seq<T> {
        End,
        Item(T, Box<Seq<T>>),
    }

    impl<T> Seq<T> {
        #[tailrec_mod_constr(strict)]
        pub fn tabulate(from: u32, to: u32, f: impl Fn(u32) -> T) -> Self {
            if from == to {
                Self::End
            } else {
                Self::Item(f(from), Box::new(Self::tabulate(from + 1, to, f)))
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn repeat(n: u32, f: fn(u32) -> T) -> Seq<T> {
            if n == 0 { Seq::End } else { Seq::Item(f(n), Box::new(Seq::repeat(n - 1, f))) }
        }

        #[tailrec_mod_constr(strict)]
        pub fn length(&self, so_far: u32) -> u32 {
            match self {
                Self::End => so_far,
                Self::Item(_, rest) if so_far % 2 == 0 => rest.length(so_far + 1),
                Self::Item(_, rest) => Self::length(rest, so_far + 1),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn push(&mut self, item: T) {
            match self {
                Self::End => *self = Self::Item(item, Box::new(Self::End)),
                Self::Item(_, rest) => rest.push(item),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> Seq<U> {
            match self {
                Self::End => Seq::End,
                Self::Item(x, rest) => Seq::Item(f(x), Box::new(rest.map(f))),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn rebox(self: Box<Self>) -> Box<Self> {
            match *self {
                Self::End => self,
                Self::Item(x, rest) => Box::new(Self::Item(x, rest.rebox())),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn last(&self) -> Option<&T> {
            match self {
                Self::End => None,
                Self::Item(x, rest) if matches!(**rest, Self::End) => Some(x),
                Self::Item(_, rest) => rest.last(),
            }
        }
    }

    impl<T: Clone + fmt::Debug> Seq<T> {
        #[tailrec_mod_constr(strict)]
        pub fn interleave(&self, other: &Self) -> Self {
            match self {
                Self::End => Self::End,
                Self::Item(x, rest) => Self::Item(x.clone(), Box::new(other.interleave(rest))),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn describe(&self, skip: u32) -> String {
            match self {
                Self::Item(_, rest) if skip > 0 => rest.describe(skip - 1),
                _ => format!("{self:?}"),
            }
        }
    }

    impl<T: Clone> Clone for Seq<T> {
        #[tailrec_mod_constr(strict)]
        fn clone(&self) -> Self {
            match self {
                Self::End => Self::End,
                Self::Item(x, rest) => Self::Item(x.clone(), Box::new((**rest).clone())),
            }
        }
    }

    impl fmt::Display for Seq<u32> {
        #[tailrec_mod_constr(strict)]
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let Self::Item(x, rest) = self else { return Ok(()) };
            write!(f, "{x},")?;
            fmt::Display::fmt(&**rest, f)
        }
    }

    pub mod distant {
        use super::*;

        impl Walk for Seq<u32> {
            #[tailrec_mod_constr(strict)]
            fn walk(&self, total: u32) -> u32 {
                match self {
                    Self::End => total,
                    Self::Item(x, rest) => rest.walk(total ^ x),
                }
            }
        }
    }

    pub trait Source {
        fn pull(&mut self) -> Option<Tracked>;

        #[tailrec_mod_constr(strict)]
        fn drain(&mut self) -> List {
            match self.pull() {
                None => Nil,
                Some(x) => Cons(x, Box::new(self.drain())),
            }
        }
    }

    impl Source for std::ops::Range<u32> {
        fn pull(&mut self) -> Option<Tracked> {
            self.next().map(Tracked::new)
        }
    }

    #[derive(Debug)]
    pub struct Scope {
        pub depth: u32,
        pub parent: Option<Rc<Scope>>,
    }

    impl Scope {
        pub fn nest(n: u32) -> Rc<Self> {
            (1..=n).fold(Rc::new(Self { depth: 0, parent: None }), |parent, depth| {
                Rc::new(Self { depth, parent: Some(parent) })
            })
        }

        #[tailrec_mod_constr(strict)]
        pub fn root(self: Rc<Self>) -> Rc<Self> {
            match &self.parent {
                None => self,
                Some(parent) => Rc::clone(parent).root(),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn root_of(self: &Rc<Self>) -> &Rc<Self> {
            if let Some(parent) = &self.parent { parent.root_of() } else { self }
        }

        #[tailrec_mod_constr(strict)]
        pub fn lookup(&self, depth: u32) -> Option<u32> {
            if effect(self.depth) == depth {
                Some(depth)
            } else {
                self.parent.as_ref()?.lookup(depth)
            }
        }
    }

    #[derive(Debug, Default)]
    pub struct Trie {
        pub children: Vec<Trie>,
    }

    impl Trie {
        #[tailrec_mod_constr(strict)]
        pub fn insert(&mut self, key: &[u8]) {
            let Some(&first) = key.first() else { return };
            self.children.resize_with(usize::from(first) + 1, Self::default);
            self.children[effect(first.into()) as usize].insert(&key[effect(1) as usize..]);
        }
    }

    pub struct Lexer {
        pub position: u32,
        pub end: u32,
    }

    #[derive(Debug)]
    pub enum Spans {
        End,
        Before(u32, Box<Spans>),
        After(Box<Spans>, u32),
    }

    impl Lexer {
        #[tailrec_mod_constr]
        pub fn spans(&mut self, reads_after: bool) -> Spans {
            self.position += 1;
            match reads_after {
                _ if self.position > self.end => Spans::End,
                true => Spans::After(Box::new(self.spans(reads_after)), self.position),
                false => Spans::Before(self.position, Box::new(self.spans(reads_after))),
            }
        }
    }

    /// Its `self` is dropped last, and in each round.
    pub struct Countdown(pub Tracked);

    impl Countdown {
        #[tailrec_mod_constr(strict)]
        pub fn finish(self, other: Tracked) -> u32 {
            match self.0.0 {
                0 => other.0,
                n => Self(Tracked::new(n - 1)).finish(other),
            }
        }
    }
}

#[test]
fn associated_functions() {
    loops!(cases, |n| Seq::tabulate(0, n, Tracked::new));
    loops!(cases, |n| Seq::repeat(n, Tracked::new));
}

#[test]
fn shared_receivers() {
    loops!(cases, |n| Seq::repeat(n, effect).length(0));
    loops!(cases, |n| Seq::repeat(n, effect).last().copied());
    loops!(cases, |n| Seq::repeat(n, effect).describe(n.saturating_sub(2)));
    loops!(cases, |n| Scope::nest(n).lookup(1));
}

#[test]
fn a_receiver_of_another_lifetime() {
    loops!(cases, |n| Seq::repeat(n, Tracked::new).interleave(&Seq::repeat(n + 1, Tracked::new)));
}

#[test]
fn unique_receivers() {
    loops!(cases, |n| {
        let mut seq = Seq::repeat(n, Tracked::new);
        seq.push(Tracked::new(99));
        seq
    });
    loops!(cases, |n| {
        let mut trie = Trie::default();
        trie.insert(&vec![1; n as usize]);
        trie
    });
}

#[test]
fn owned_receivers() {
    loops!(cases, |n| Seq::repeat(n, Tracked::new).map(|x| Tracked::new(x.0 + 100)));
    loops!(cases, |n| Box::new(Seq::repeat(n, Tracked::new)).rebox());
    keeps!(cases, |n| Scope::nest(n).root());
    loops!(cases, |n| Scope::nest(n).root_of().depth);
    keeps!(cases, |n| Countdown(Tracked::new(n)).finish(Tracked::new(99)));
    agrees!(cases, |_| Countdown(Tracked::new(0)).finish(Tracked::new(99)));
    let input = Box::new(cases::marked::Seq::repeat(500, effect));
    assert_eq!(counting_allocations(|| input.rebox().map(|x| x + 1)).1, 0);
}

#[test]
fn trait_impls_and_defaults() {
    loops!(cases, |n| Seq::repeat(n, Tracked::new).clone());
    loops!(cases, |n| Seq::repeat(n, effect).to_string());
    loops!(cases, |n| Seq::repeat(n, effect).walk(0));
    loops!(cases, |n| (&mut (0..n) as &mut dyn Source).drain());
}

#[test]
fn a_field_of_self_that_is_read_after_the_call() {
    loops!(cases, |n| Lexer { position: 0, end: n }.spans(false));
    recurses!(cases, |n| Lexer { position: 0, end: n }.spans(true));
}

#[test]
#[deny(unused_parens)]
fn the_parentheses_of_a_moved_receiver_bring_no_warning() {
    struct Nest(Option<Box<Nest>>);

    impl Nest {
        #[tailrec_mod_constr(strict)]
        fn depth(self, above: u32) -> u32 {
            let Self(Some(inner)) = self else { return above };
            (*inner).depth(above + 1)
        }
    }

    assert_eq!(Nest(Some(Box::new(Nest(None)))).depth(0), 1);
}
