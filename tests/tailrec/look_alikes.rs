//! Names that seem to mean one thing and mean another.

use std::fmt::Debug;
use std::ops::Deref;

use crate::prelude::*;

fn halve(n: u32) -> u32 {
    effect(n) / 2
}

#[twice]
mod cases {
    pub enum Rope {
        Text(Vec<u8>),
        Boxed(Box<Rope>),
        Wrapped(Wrapper),
    }

    pub struct Wrapper(pub Box<Rope>);

    impl Deref for Wrapper {
        type Target = Rope;

        fn deref(&self) -> &Rope {
            &self.0
        }
    }

    impl Wrapper {
        fn len(&self) -> usize {
            777
        }

        fn strict_len(&self) -> usize {
            888
        }
    }

    struct Text<'a>(&'a [u8]);

    impl Text<'_> {
        fn strict_len(&self) -> usize {
            self.0.len()
        }
    }

    impl Rope {
        pub fn nest(self, n: u32) -> Self {
            (0..n).fold(self, |inner, _| Self::Boxed(Box::new(inner)))
        }

        #[tailrec_mod_constr(strict)]
        pub fn strict_len(&self) -> usize {
            match self {
                Self::Text(bytes) if bytes.len() > 9 => 1 + Text(bytes).strict_len(),
                Self::Text(bytes) => Text(bytes).strict_len(),
                Self::Boxed(inner) => inner.strict_len(),
                // `strict` cannot tell whether a method call stops at the wrapper.
                Self::Wrapped(inner) => Wrapper::strict_len(inner),
            }
        }

        #[tailrec_mod_constr]
        pub fn len(&self) -> usize {
            match self {
                Self::Text(bytes) if bytes.len() > 9 => 1 + bytes.len(),
                Self::Text(bytes) => bytes.len(),
                Self::Boxed(inner) => inner.len(),
                Self::Wrapped(inner) => inner.len(),
            }
        }

        /// The other `get` takes another type and borrows less.
        #[tailrec_mod_constr(strict)]
        pub fn get(&mut self, key: &str) -> Option<&u8> {
            match self {
                Self::Text(bytes) => {
                    let bytes = &*bytes;
                    bytes.get(key.len())
                }
                Self::Boxed(inner) => inner.get(key),
                Self::Wrapped(_) => None,
            }
        }

        /// The free function of the same name is what this calls.
        #[tailrec_mod_constr]
        pub fn halve(n: u32) -> u32 {
            if n < 4 { n } else { halve(n) }
        }
    }

    pub trait Show {
        fn show(&self, depth: u32) -> u32;
    }

    impl<T: Show> Show for Box<T> {
        fn show(&self, depth: u32) -> u32 {
            (**self).show(effect(depth) + 100)
        }
    }

    impl Show for Rope {
        #[tailrec_mod_constr]
        fn show(&self, depth: u32) -> u32 {
            if let Self::Boxed(inner) = self { inner.show(depth + 1) } else { depth }
        }
    }

    pub trait Weigh {
        fn weigh(&self, so_far: u32) -> u32;
    }

    impl Rope {
        fn weigh(&self, so_far: u32) -> u32 {
            so_far + 777
        }
    }

    impl Weigh for Rope {
        #[tailrec_mod_constr]
        fn weigh(&self, so_far: u32) -> u32 {
            match self {
                Self::Boxed(inner) if so_far == 0 => inner.weigh(so_far + 1),
                Self::Boxed(inner) => Self::weigh(inner, so_far + 1),
                _ => so_far,
            }
        }
    }

    #[tailrec_mod_constr]
    pub fn shadowed(n: u32) -> u32 {
        match n {
            0 => 0,
            1 => {
                let shadowed = |n: u32| n + 10;
                shadowed(n)
            }
            2 => {
                fn shadowed(n: u32) -> u32 {
                    n + 20
                }
                shadowed(n)
            }
            3 => {
                use super::super::halve as shadowed;
                shadowed(n)
            }
            _ => shadowed(n - 3),
        }
    }

    #[tailrec_mod_constr]
    pub fn instances<T: Debug + Default>(n: u32, value: T) -> String {
        match n {
            0 => format!("{value:?}"),
            1 => instances::<bool>(0, true),
            2 => instances(0, 'c'),
            3 => instances::<T>(0, T::default()),
            _ => instances(n - 4, value),
        }
    }

    pub mod own_pointer {
        use super::*;

        #[derive(Debug)]
        pub struct Box<T>(pub Vec<T>);

        impl<T> Box<T> {
            pub fn new(value: T) -> Self {
                effect(1);
                Self(vec![value])
            }
        }

        #[derive(Debug)]
        pub struct Nest(pub Option<Box<Nest>>);

        #[tailrec_mod_constr]
        pub fn nest(n: u32) -> Nest {
            Nest(if effect(n) == 0 { None } else { Some(Box::new(nest(n - 1))) })
        }

        pub struct Rc;

        impl Rc {
            pub fn new<T>(value: T) -> std::rc::Rc<T> {
                effect(2);
                std::rc::Rc::new(value)
            }

            pub fn unwrap_or_clone(pointer: std::rc::Rc<Shared>) -> Shared {
                effect(3);
                std::rc::Rc::unwrap_or_clone(pointer)
            }
        }

        #[tailrec_mod_constr]
        pub fn counted(list: std::rc::Rc<Shared>) -> std::rc::Rc<Shared> {
            match Rc::unwrap_or_clone(list) {
                Shared::End => Rc::new(Shared::End),
                Shared::More(x, rest) => Rc::new(Shared::More(x, counted(rest))),
            }
        }
    }

    pub mod renamed_pointer {
        use std::sync::Arc as Rc;

        #[allow(unused_imports)]
        use super::tailrec_mod_constr;

        #[derive(Debug)]
        pub struct Nest(pub Option<Rc<Nest>>);

        #[tailrec_mod_constr(strict)]
        pub fn nest(n: u32) -> Nest {
            Nest(if n == 0 { None } else { Some(Rc::new(nest(n - 1))) })
        }
    }

    #[derive(Debug)]
    pub struct Layer<T>(pub u32, pub T);

    #[tailrec_mod_constr]
    pub fn unsized_pointer(n: u32) -> Box<dyn Debug> {
        if n == 0 { Box::new(()) } else { Box::new(Layer(effect(n), unsized_pointer(n - 1))) }
    }

    #[derive(Debug)]
    pub struct Outer(pub Handle);

    #[derive(Debug)]
    pub struct Handle(pub Option<Box<Outer>>);

    impl From<Outer> for Handle {
        fn from(outer: Outer) -> Self {
            effect(4);
            Self(Some(Box::new(outer)))
        }
    }

    #[tailrec_mod_constr]
    pub fn conversion(n: u32) -> Outer {
        if effect(n) == 0 { Outer(Handle(None)) } else { Outer(conversion(n - 1).into()) }
    }
}

#[test]
fn a_method_of_another_type() {
    loops!(cases, |n| Rope::Text(vec![1, 2]).nest(n).len());
    loops!(cases, |n| Rope::Wrapped(Wrapper(Box::new(Rope::Text(vec![])))).nest(n).len());
    loops!(cases, |n| Rope::Text(vec![1; n as usize]).nest(n).strict_len());
    loops!(cases, |n| Rope::Wrapped(Wrapper(Box::new(Rope::Text(vec![])))).nest(n).strict_len());
    loops!(cases, |n| Rope::Text(vec![1, 2]).nest(n).get("k").copied());
}

#[test]
fn a_method_of_the_pointer() {
    recurses!(cases, |n| Rope::Text(vec![]).nest(n).show(0));
}

#[test]
fn an_inherent_method_that_hides_the_traits() {
    agrees!(cases, |n| Weigh::weigh(&Rope::Text(vec![]).nest(n), n % 2));
}

#[test]
fn another_function_of_the_same_name() {
    agrees!(cases, |n| Rope::halve(n * 5));
    loops!(cases, |n| shadowed(n));
}

#[test]
fn other_generic_arguments() {
    loops!(cases, |n| instances(n, 1.5));
}

#[test]
fn a_pointer_that_is_not_stds() {
    recurses!(cases, |n| own_pointer::nest(n));
    recurses!(cases, |n| own_pointer::counted(shared(n)));
    recurses!(cases, |n| unsized_pointer(n));
    recurses!(cases, |n| conversion(n));
    loops!(cases, |n| renamed_pointer::nest(n));
}

pub trait Parse: Sized {
    fn parse(n: u32) -> Option<Self>;
}

impl Parse for Tracked {
    fn parse(n: u32) -> Option<Self> {
        (effect(n) > 0).then(|| Self::new(n))
    }
}

#[twice]
mod told_by_the_field {
    #[derive(Debug)]
    pub struct Direct<T>(pub T);

    #[derive(Debug)]
    pub struct Boxed<T>(pub u32, pub Box<T>);

    impl<T: Parse> Parse for Direct<T> {
        #[tailrec_mod_constr]
        #[allow(deprecated, reason = "no call loops")]
        fn parse(n: u32) -> Option<Self> {
            Some(Direct(Parse::parse(n)?))
        }
    }

    impl<T: Parse> Parse for Boxed<T> {
        #[tailrec_mod_constr]
        fn parse(n: u32) -> Option<Self> {
            Some(Boxed(n, Box::new(Parse::parse(n)?)))
        }
    }
}

#[test]
fn another_impl_that_only_the_field_names() {
    agrees!(told_by_the_field, |n| Direct::<Boxed<Direct<Tracked>>>::parse(n));
}
