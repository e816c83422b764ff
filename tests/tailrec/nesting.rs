//! `#[tailrec_mod_constr]` and `#[stack_safe]` on the same code.

use modcons::stack_safe;

use crate::prelude::*;

#[twice]
mod cases {
    #[stack_safe]
    #[tailrec_mod_constr(strict)]
    pub fn guard_first(n: u32) -> List {
        if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(guard_first(n - 1))) }
    }

    #[tailrec_mod_constr(strict)]
    #[stack_safe]
    pub fn guard_last(n: u32) -> List {
        if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(guard_last(n - 1))) }
    }

    #[stack_safe]
    #[tailrec_mod_constr]
    pub fn first_with_a_call(n: u32, adds: bool) -> u32 {
        match n {
            0 => 0,
            _ if adds => first_with_a_call(n - 1, adds) + effect(n),
            _ => first_with_a_call(n - 1, adds),
        }
    }

    #[tailrec_mod_constr]
    #[stack_safe(frame = 300 << 10)]
    pub fn last_with_a_call(n: u32, adds: bool) -> u32 {
        match n {
            0 => 0,
            _ if adds => last_with_a_call(n - 1, adds) + effect(n),
            _ => last_with_a_call(n - 1, adds),
        }
    }

    pub struct Single;

    #[stack_safe]
    impl Single {
        #[tailrec_mod_constr(strict)]
        pub fn count(&self, n: u32, detours: bool) -> u32 {
            match n {
                0 => 0,
                _ if detours => self.detour(n - 1),
                _ => self.count(n - 1, detours),
            }
        }

        fn detour(&self, n: u32) -> u32 {
            self.count(n, true) + effect(n)
        }
    }

    pub struct Pair;

    #[stack_safe]
    #[tailrec_mod_constr(strict)]
    impl Pair {
        #[tailrec_mod_constr]
        pub fn ping(&self, n: u32) -> List {
            if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(self.pong(n))) }
        }

        #[tailrec_mod_constr]
        fn pong(&self, n: u32) -> List {
            self.ping(n - 1)
        }
    }

    #[tailrec_mod_constr(strict)]
    #[stack_safe]
    pub mod guarded_last {
        use super::*;

        #[tailrec_mod_constr]
        pub fn ping(n: u32) -> List {
            if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(pong(n))) }
        }

        #[tailrec_mod_constr]
        fn pong(n: u32) -> List {
            ping(n - 1)
        }

        pub fn depth(n: u32) -> u32 {
            if n == 0 { 0 } else { depth(n - 1) + 1 }
        }
    }

    #[stack_safe]
    pub mod guarded_around {
        use super::*;

        #[tailrec_mod_constr(strict)]
        pub fn single(n: u32) -> List {
            if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(single(n - 1))) }
        }

        #[tailrec_mod_constr(strict)]
        pub fn outer(n: u32) -> List {
            #[tailrec_mod_constr]
            fn inner(n: u32) -> List {
                outer(n - 1)
            }

            if n == 0 { Nil } else { Cons(Tracked::new(n), Box::new(inner(n))) }
        }

        pub struct Inside;

        #[tailrec_mod_constr(strict)]
        impl Inside {
            #[tailrec_mod_constr]
            pub fn is_even(&self, n: u32) -> bool {
                n == 0 || self.is_odd(n - 1)
            }

            #[tailrec_mod_constr]
            fn is_odd(&self, n: u32) -> bool {
                n != 0 && self.is_even(n - 1)
            }
        }
    }
}

#[test]
fn on_one_function_in_either_order() {
    loops!(cases, |n| guard_first(n));
    loops!(cases, |n| guard_last(n));
    loops!(cases, |n| first_with_a_call(n, false));
    loops!(cases, |n| last_with_a_call(n, false));
    recurses!(cases, |n| first_with_a_call(n, true));
    recurses!(cases, |n| last_with_a_call(n, true));
}

#[test]
fn the_guard_on_an_impl() {
    loops!(cases, |n| Single.count(n, false));
    recurses!(cases, |n| Single.count(n, true));
    loops!(cases, |n| Pair.ping(n));
}

#[test]
fn the_guard_on_a_module() {
    loops!(cases, |n| guarded_last::ping(n));
    recurses!(cases, |n| guarded_last::depth(n));
    loops!(cases, |n| guarded_around::single(n));
    loops!(cases, |n| guarded_around::outer(n));
    loops!(cases, |n| guarded_around::Inside.is_even(n));
}
