//! Marked functions inside marked functions.

use std::fmt::Debug;

use crate::prelude::*;

pub type Width = u64;

#[derive(Debug)]
pub struct Fault(pub Tracked);

#[derive(Debug)]
pub struct Code(pub u32);

impl From<Code> for Fault {
    fn from(code: Code) -> Self {
        Self(Tracked::new(code.0 + 900))
    }
}

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn top(n: u32) -> List {
        #[tailrec_mod_constr]
        fn middle(n: u32) -> List {
            #[tailrec_mod_constr]
            fn bottom(n: u32) -> List {
                match n % 3 {
                    _ if n == 0 => Nil,
                    0 => top(n - 1),
                    1 => Cons(Tracked::new(n + 200), Box::new(middle(n - 1))),
                    _ => bottom(n - 1),
                }
            }

            Cons(Tracked::new(n + 100), Box::new(bottom(n)))
        }

        if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(middle(n))) }
    }

    /// Two functions of one name, each in its own branch and beside an item that it uses.
    #[tailrec_mod_constr(strict)]
    pub fn in_branches(n: u32) -> List {
        if n == 0 {
            Nil
        } else if n % 2 == 0 {
            const OFFSET: u32 = 100;

            #[tailrec_mod_constr]
            fn step(n: u32) -> List {
                Cons(Tracked::new(n + OFFSET), Box::new(in_branches(n - 1)))
            }

            step(n)
        } else {
            struct Local(u32);

            #[tailrec_mod_constr]
            fn step(local: Local) -> List {
                in_branches(effect(local.0) - 1)
            }

            Cons(Tracked::new(n), Box::new(step(Local(n))))
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn siblings(n: u32) -> Result<List, Fault> {
        #[tailrec_mod_constr]
        fn even(n: u32) -> Result<List, Fault> {
            Ok(Cons(Tracked::new(n), Box::new(odd(n)?)))
        }

        #[tailrec_mod_constr]
        fn odd(n: u32) -> Result<List, Fault> {
            match n {
                0 => Ok(Nil),
                3 => Err(Code(n))?,
                _ if n % 2 == 0 => siblings(n - 1),
                _ => even(n - 1),
            }
        }

        even(n)
    }

    #[tailrec_mod_constr(strict)]
    pub fn generic<T: Clone>(n: u32, value: &T) -> List<T> {
        #[tailrec_mod_constr]
        fn again<T: Clone>(n: u32, value: &T) -> List<T> {
            Cons(value.clone(), Box::new(generic(n - 1, value)))
        }

        if n == 0 { Nil } else { again(n, value) }
    }

    #[allow(deprecated, reason = "only the inner function loops")]
    #[tailrec_mod_constr(strict)]
    pub fn other_generics<T: Debug>(n: u32, value: T) -> List<String> {
        #[tailrec_mod_constr]
        fn repeat<S: AsRef<str>>(n: u32, text: S) -> List<String> {
            if n == 0 { Nil } else { Cons(text.as_ref().to_owned(), Box::new(repeat(n - 1, text))) }
        }

        let text = format!("{value:?}");
        #[tailcall(false)]
        repeat(n, text)
    }

    #[allow(deprecated, reason = "only the inner function loops")]
    #[tailrec_mod_constr]
    pub fn opaque(n: u32, make: impl Fn(u32) -> Tracked) -> impl Debug {
        #[tailrec_mod_constr(strict)]
        fn build(n: u32, make: impl Fn(u32) -> Tracked) -> List {
            if n == 0 { Nil } else { Cons(make(n), Box::new(build(n - 1, make))) }
        }

        build(n, make)
    }

    pub struct Source<T>(pub T);

    impl<T: Clone> Source<T> {
        #[tailrec_mod_constr]
        pub fn copies(&self, n: u32) -> List<T> {
            #[tailrec_mod_constr(strict)]
            fn fill<U: Clone>(n: u32, value: &U) -> List<U> {
                #[tailrec_mod_constr]
                fn one_more<U: Clone>(n: u32, value: &U) -> List<U> {
                    Cons(value.clone(), Box::new(fill(n - 1, value)))
                }

                if n == 0 { Nil } else { one_more(n, value) }
            }

            if n % 2 == 1 { self.copies(n - 1) } else { fill(n, &self.0) }
        }

        /// Nothing in its signature says that it is in an impl, but for `T`.
        #[allow(deprecated, reason = "only the inner function loops")]
        #[tailrec_mod_constr]
        pub fn tagged(tag: T, n: u32) -> (T, List) {
            #[tailrec_mod_constr(strict)]
            fn items(n: u32) -> List {
                if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(items(n - 1))) }
            }

            (tag, items(n))
        }
    }

    pub struct Plain;

    #[allow(deprecated, reason = "no call of `detour` loops")]
    #[tailrec_mod_constr]
    impl Plain {
        #[tailrec_mod_constr]
        pub fn walk(&self, n: u32) -> List {
            #[tailrec_mod_constr]
            fn detour(own: &Plain, n: u32) -> List {
                Cons(Tracked::new(n), Box::new(own.walk(n - 1)))
            }

            match n % 2 {
                _ if n == 0 => Nil,
                0 => self.walk(n - 1),
                _ => detour(self, n),
            }
        }
    }

    /// `Width` is another type in the body than in the signature.
    #[tailrec_mod_constr(strict)]
    pub fn parameter_type(n: u32, wide: Width) -> List<u64> {
        type Width = u8;

        #[tailrec_mod_constr]
        fn narrow(n: u32, low: Width) -> List<u64> {
            parameter_type(n - 1, u64::from(low) << 32 | u64::from(n))
        }

        if n == 0 { Nil } else { Cons(wide, Box::new(narrow(n, wide as Width))) }
    }

    /// And here `Fault` is, so that `?` converts.
    #[tailrec_mod_constr]
    pub fn return_type(n: u32, bad: u32) -> Result<List, Fault> {
        type Fault = Code;

        #[tailrec_mod_constr(strict)]
        fn checked(n: u32, bad: u32) -> Result<List, Fault> {
            match n {
                _ if n == bad => Err(Code(n)),
                0 => Ok(Nil),
                _ => Ok(Cons(Tracked::new(n), Box::new(checked(n - 1, bad)?))),
            }
        }

        Ok(Cons(Tracked::new(100), Box::new(checked(n, bad)?)))
    }
}

#[test]
fn three_deep() {
    loops!(cases, |n| top(n));
}

#[test]
fn in_inner_blocks() {
    loops!(cases, |n| in_branches(n));
}

#[test]
fn siblings_that_fail() {
    loops!(cases, |n| siblings(n));
}

#[test]
fn with_generics() {
    loops!(cases, |n| generic(n, &Tracked::new(50)));
    loops!(cases, |n| other_generics(n, Tracked::new(50)));
    loops!(cases, |n| opaque(n, Tracked::new));
}

#[test]
fn in_methods() {
    loops!(cases, |n| Source(Tracked::new(50)).copies(n));
    loops!(cases, |n| Source::tagged('a', n));
}

#[test]
fn calling_back_into_a_method() {
    recurses!(cases, |n| Plain.walk(n));
}

#[test]
fn a_signature_keeps_the_names_of_its_own_scope() {
    loops!(cases, |n| parameter_type(n, u64::MAX));
    loops!(cases, |n| return_type(n, u32::MAX));
    agrees!(cases, |bad| return_type(4, bad));
}
