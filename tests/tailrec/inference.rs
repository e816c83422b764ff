//! Calls whose callee or types rustc has to work out, as it did without the attribute.

use std::fmt::{self, Debug, Display};
use std::marker::PhantomData;

use crate::prelude::*;

pub trait Has<T> {
    fn has(&self, wanted: T) -> bool;
}

pub trait Name {
    const ID: u32;
}

/// Each use makes a type of its own, and rustc prints them all alike.
macro_rules! player {
    ($id:literal) => {{
        struct Player;

        impl Name for Player {
            const ID: u32 = $id;
        }

        Player
    }};
}

pub struct Pair(pub u32, pub Box<List<u32>>);

impl From<Pair> for Box<List<u32>> {
    fn from(Pair(n, rest): Pair) -> Self {
        Box::new(Cons(effect(n), rest))
    }
}

#[derive(Debug)]
pub struct Bare(pub Option<Box<Bare>>);

pub struct Inner(pub u32);

impl Inner {
    fn merge(&mut self, other: &Self) -> u32 {
        self.0 + other.0
    }

    fn get(&self, key: u32) -> Option<u32> {
        self.0.checked_sub(key)
    }
}

#[twice]
mod traits {
    pub enum Nested {
        Text(Vec<String>),
        Wrap(Box<Nested>),
    }

    pub fn nested(depth: u32) -> Nested {
        let text = Nested::Text(vec!["a".into(), "b".into()]);
        (0..depth).fold(text, |inner, _| Nested::Wrap(Box::new(inner)))
    }

    impl Debug for Nested {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("debug")
        }
    }

    impl Display for Nested {
        #[tailrec_mod_constr(strict)]
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            match self {
                Self::Text(words) => Display::fmt(&words[0], f),
                Self::Wrap(inner) => {
                    f.write_str(">")?;
                    Display::fmt(&**inner, f)
                }
            }
        }
    }

    impl Has<char> for Nested {
        fn has(&self, _: char) -> bool {
            false
        }
    }

    impl Has<usize> for Nested {
        #[tailrec_mod_constr(strict)]
        fn has(&self, wanted: usize) -> bool {
            match self {
                Self::Text(words) => words.len() == wanted,
                Self::Wrap(inner) => inner.has(wanted),
            }
        }
    }

    impl PartialEq<u32> for Nested {
        fn eq(&self, _: &u32) -> bool {
            false
        }
    }

    impl PartialEq<str> for Nested {
        #[tailrec_mod_constr(strict)]
        fn eq(&self, other: &str) -> bool {
            match self {
                Self::Text(words) => words[0] == other,
                Self::Wrap(inner) => (**inner).eq(other),
            }
        }
    }

    impl AsRef<[u8]> for Nested {
        fn as_ref(&self) -> &[u8] {
            &[]
        }
    }

    impl AsRef<str> for Nested {
        #[tailrec_mod_constr(strict)]
        fn as_ref(&self) -> &str {
            match self {
                Self::Text(words) => &words[0],
                Self::Wrap(inner) => (**inner).as_ref(),
            }
        }
    }

    impl Nested {
        #[tailrec_mod_constr]
        pub fn retain<F: FnMut(&str) -> bool>(&mut self, mut keep: F) {
            match self {
                Self::Text(words) => words.retain(|word| keep(word.as_str())),
                Self::Wrap(inner) => inner.retain(keep),
            }
        }
    }

    pub struct Outer(pub RefCell<Inner>);

    impl Outer {
        #[tailrec_mod_constr]
        pub fn merge(&self, other: &Self) -> u32 {
            self.0.borrow_mut().merge(&other.0.borrow())
        }
    }
}

#[test]
fn two_traits_have_a_method_of_the_name() {
    loops!(traits, |n| nested(n).to_string());
}

#[test]
fn one_trait_has_several_impls() {
    loops!(traits, |n| nested(n).has(2_usize));
    loops!(traits, |n| nested(n) == *"a");
    loops!(traits, |n| AsRef::<str>::as_ref(&nested(n)).to_owned());
}

#[test]
fn the_arguments_of_a_look_alike_keep_their_expected_types() {
    loops!(traits, |n| {
        let mut text = nested(n);
        text.retain(|word| word == "b");
        text.to_string()
    });
    agrees!(traits, |n| Outer(Inner(n).into()).merge(&Outer(Inner(1).into())));
}

#[twice]
mod callees {
    pub struct Turn<A, B>(PhantomData<(A, B)>);

    impl<A: Name, B: Name> Turn<A, B> {
        #[tailrec_mod_constr]
        fn play(n: u32) {
            effect(A::ID);
            match n {
                0 => {}
                u32::MAX => Self::play(0),
                _ => Turn::<B, A>::play(n - 1),
            }
        }
    }

    pub fn play<A: Name, B: Name>(n: u32, _: A, _: B) {
        Turn::<A, B>::play(n);
    }

    #[tailrec_mod_constr]
    impl<A: Name, B: Name> Turn<A, B> {
        #[tailrec_mod_constr]
        fn swap_once(n: u32) {
            effect(A::ID);
            match n {
                0 => {}
                2 => Turn::<B, A>::swap_once(1),
                _ =>
                {
                    #[tailcall]
                    Turn::<A, B>::swap_once(n - 1)
                }
            }
        }
    }

    pub fn swap_once<A: Name, B: Name>(n: u32, _: A, _: B) {
        Turn::<A, B>::swap_once(n);
    }

    pub struct Leaf;

    pub trait Depth {
        fn depth(&mut self, n: u32) -> u32;
    }

    impl Depth for Leaf {
        fn depth(&mut self, _: u32) -> u32 {
            99
        }
    }

    impl Leaf {
        #[tailrec_mod_constr]
        pub fn depth(&self, n: u32) -> u32 {
            let next: &mut Leaf = Box::leak(Box::new(Leaf));
            if n > 2 { n } else { next.depth(n + 1) }
        }
    }

    fn even(_: u32) -> &'static str {
        "free"
    }

    pub struct Parity;

    impl Parity {
        #[tailrec_mod_constr]
        pub fn even(n: u32) -> &'static str {
            #[tailrec_mod_constr]
            fn odd(n: u32) -> &'static str {
                if n == 0 { "odd" } else { even(n - 1) }
            }

            if n == 0 { "associated" } else { odd(n - 1) }
        }
    }
}

#[test]
fn two_types_that_print_alike() {
    recurses!(callees, |n| play(n, player!(1), player!(2)));
}

#[test]
fn an_owner_with_its_own_arguments_loops_and_one_with_others_does_not() {
    loops!(callees, |n| swap_once(n, player!(1), player!(2)));
}

#[test]
fn a_trait_method_that_lookup_finds_first() {
    agrees!(callees, |n| Leaf::depth(&Leaf, n));
}

#[test]
fn a_nested_function_calls_the_free_function_of_its_methods_name() {
    agrees!(callees, |n| Parity::even(n));
}

#[twice]
mod conversions {
    #[tailrec_mod_constr]
    pub fn from_a_pair(n: u32) -> Box<List<u32>> {
        match n {
            0 => Box::new(Nil),
            u32::MAX => from_a_pair(0),
            _ => Pair(n, from_a_pair(n - 1)).into(),
        }
    }

    #[tailrec_mod_constr]
    pub fn box_into_option(n: u32) -> Bare {
        match n {
            0 => Bare(None),
            u32::MAX => box_into_option(0),
            _ => Bare(Box::new(box_into_option(n - 1)).into()),
        }
    }

    #[tailrec_mod_constr]
    pub fn box_into_rc(n: u32) -> Shared {
        match n {
            0 => Shared::End,
            u32::MAX => box_into_rc(0),
            _ => Shared::More(Tracked::new(n), Box::new(box_into_rc(n - 1)).into()),
        }
    }
}

#[test]
fn an_into_that_does_more_than_make_a_pointer() {
    recurses!(conversions, |n| from_a_pair(n));
    recurses!(conversions, |n| box_into_option(n));
    recurses!(conversions, |n| box_into_rc(n));
}

#[twice]
mod groups {
    #[tailrec_mod_constr]
    pub mod discarding {
        use super::*;

        #[tailrec_mod_constr]
        pub fn parse(n: u32) -> Option<List> {
            if n == 0 { Some(Nil) } else { Some(Cons(Tracked::new(n), Box::new(parse(n - 1)?))) }
        }

        #[tailrec_mod_constr]
        pub fn skip(n: u32) {
            if n > 3 {
                skip(n - 1);
            } else {
                parse(n);
            }
        }
    }

    pub struct Table(pub Inner, pub std::ops::Range<u32>);

    #[allow(deprecated, reason = "most of these calls only look recursive")]
    #[tailrec_mod_constr]
    impl Table {
        #[tailrec_mod_constr]
        pub fn get(&self, key: u32) -> Option<u8> {
            self.wide(key).map(|value| value as u8)
        }

        #[tailrec_mod_constr]
        fn wide(&self, key: u32) -> Option<u32> {
            self.0.get(key)
        }

        #[tailrec_mod_constr]
        pub fn emit(&self, n: u32) {
            if n > 0 {
                self.emit_counted(n - 1);
            }
        }

        #[tailrec_mod_constr]
        fn emit_counted(&self, n: u32) -> u32 {
            self.emit(n);
            effect(n)
        }

        #[tailrec_mod_constr]
        pub fn contains(&self, text: &str) -> bool {
            text.is_empty()
        }

        #[tailrec_mod_constr]
        pub fn has_start(&self, n: &u32) -> bool {
            self.1.contains(n)
        }

        #[tailrec_mod_constr]
        pub fn has_end(&self, n: &u32) -> bool {
            self.1.contains(n)
        }
    }
}

#[test]
fn a_last_statement_that_discards_a_value_stays_a_call() {
    loops!(groups, |n| discarding::skip(n));
    recurses!(groups, |n| Table(Inner(0), 0..0).emit(n));
}

#[test]
fn look_alikes_of_members_with_other_types() {
    agrees!(groups, |n| {
        let table = Table(Inner(3), 2..4);
        (table.get(n), table.has_start(&n), table.has_end(&n))
    });
}
