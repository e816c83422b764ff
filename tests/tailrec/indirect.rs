//! What a marked function gains where no call loops: the guard, and its cells back.

use std::ops::Add;

use crate::prelude::*;

const DEPTH: u32 = scaled(100_000, 5);

#[twice]
#[allow(deprecated, reason = "no call loops")]
mod cases {
    fn relay(n: u32) -> u32 {
        with_a_loop(n, true) + 1
    }

    /// All the calls that the macro sees join the loop.
    #[tailrec_mod_constr(strict)]
    pub fn with_a_loop(n: u32, is_first: bool) -> u32 {
        match n {
            0 => 0,
            _ if is_first => with_a_loop(n, false),
            _ => relay(n - 1),
        }
    }

    #[tailrec_mod_constr]
    pub fn by_callback(n: u32, next: fn(u32) -> u32) -> u32 {
        if n == 0 { 0 } else { next(n - 1) + 1 }
    }

    pub fn callback(n: u32) -> u32 {
        by_callback(n, callback)
    }

    pub struct Steps(pub u32);

    impl Add<u32> for Steps {
        type Output = u32;

        #[tailrec_mod_constr]
        fn add(self, sum: u32) -> u32 {
            if self.0 == 0 { sum } else { Self(self.0 - 1) + (sum + 1) }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub mod pair {
        #[tailrec_mod_constr]
        pub fn ping(n: u32, next: fn(u32) -> u32) -> u32 {
            if n == 0 { 0 } else { pong(n, next) }
        }

        #[tailrec_mod_constr]
        fn pong(n: u32, next: fn(u32) -> u32) -> u32 {
            if n % 2 == 0 { ping(n - 1, next) } else { next(n - 1) + 2 }
        }
    }

    pub fn around_the_pair(n: u32) -> u32 {
        pair::ping(n, around_the_pair)
    }

    #[tailrec_mod_constr]
    pub fn bottom_up(list: List) -> List {
        let Cons(x, rest) = list else { return Nil };
        let rest = bottom_up(*rest);
        let below = if let Cons(y, _) = &rest { y.0 } else { 0 };
        Cons(Tracked::new(x.0 ^ below), Box::new(rest))
    }

    #[tailrec_mod_constr]
    pub fn mirror(tree: Tree) -> Tree {
        let Tree::Fork(left, x, right) = tree else { return Tree::Leaf };
        let (left, right) = (mirror(*left), mirror(*right));
        Tree::Fork(Box::new(right), x, Box::new(left))
    }
}

/// The plain copy would overflow this stack.
fn on_a_small_stack(run: fn(u32) -> u32) {
    assert_eq!(on_stack(64, || run(DEPTH)), DEPTH);
}

#[test]
fn recursion_through_a_helper_is_guarded() {
    on_a_small_stack(|n| cases::marked::with_a_loop(n, true));
}

#[test]
fn recursion_around_a_shared_loop_is_guarded() {
    on_a_small_stack(|n| cases::marked::around_the_pair(n) - n % 2);
}

#[test]
fn recursion_through_a_callback_is_guarded() {
    on_a_small_stack(cases::marked::callback);
}

#[test]
fn recursion_through_an_operator_is_guarded() {
    on_a_small_stack(|n| cases::marked::Steps(n) + 0);
}

#[test]
fn cells_are_reused_where_no_call_loops() {
    use cases::marked::{bottom_up, mirror};

    recurses!(cases, |n| bottom_up(list(n)));
    recurses!(cases, |n| mirror(zigzag(n)));
    let (list, tree) = (list(scaled(50, 5)), zigzag(scaled(50, 5)));
    assert_eq!(counting_allocations(|| (bottom_up(list), mirror(tree))).1, 0);
}
