//! Where the attribute goes, and which others it goes with.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use crate::prelude::*;

#[twice]
mod cases {
    pub use whole::in_a_module;

    #[reuse_cells]
    mod whole {
        use super::*;

        pub const fn constant() -> u32 {
            1
        }

        #[track_caller]
        fn located() -> u32 {
            std::panic::Location::caller().column().min(constant())
        }

        pub trait Negate: Sized + Into<Expr> {
            fn negated(self) -> Expr {
                Neg(Box::new(self.into()))
            }
        }

        impl Negate for Expr {}

        #[tailrec_mod_constr]
        fn looping(expr: Expr) -> Expr {
            let Neg(inner) = expr else { return expr };
            looping(*inner).negated()
        }

        #[reuse_cells]
        fn marked_again(expr: Expr) -> Box<Expr> {
            Box::new(expr)
        }

        pub fn in_a_module(expr: Expr) -> Expr {
            fn nested(expr: Expr) -> Box<Expr> {
                #[cfg(any())]
                let expr = missing(expr);
                Box::new(in_a_module(expr))
            }

            effect(located());
            match expr {
                Add(a, b) => Add(nested(*a), marked_again(*b)),
                other => looping(other),
            }
        }
    }

    macro_rules! swapping {
        ($($(#[$attribute:meta])* $name:ident;)*) => {$(
            $(#[$attribute])*
            pub fn $name(expr: Expr) -> Expr {
                let Add(a, b) = expr else { return expr };
                Add(Box::new($name(*b)), Box::new($name(*a)))
            }
        )*};
    }

    swapping! {
        #[stack_safe] #[reuse_cells] under_the_guard;
        #[reuse_cells] #[stack_safe(frame = 1 << 20)] over_the_guard;
        #[tailrec_mod_constr] #[reuse_cells] under_the_loop;
        #[reuse_cells] #[tailrec_mod_constr] over_the_loop;
        #[reuse_cells(crate = ::modcons)] with_a_path;
    }

    pub struct Swapper;

    #[stack_safe]
    #[reuse_cells]
    impl Swapper {
        fn swap(&mut self, (expr, _unused): (Expr, Tracked)) -> Expr {
            let Add(a, b) = expr else { return expr };
            Add(Box::new(self.swap((*b, Tracked::new(1)))), a)
        }

        pub async fn later(&self, old: Box<Tracked>) -> Box<Tracked> {
            let value = *old;
            std::future::ready(()).await;
            Box::new(value)
        }

        pub fn ids<'a>(&self, all: &'a [u32]) -> impl Iterator<Item = Box<u32>> + use<'a> {
            all.iter().map(|id| Box::new(*id))
        }

        pub fn leaves(expr: Expr) -> Box<dyn Iterator<Item = Expr>> {
            match expr {
                Add(a, b) => Box::new(Self::leaves(*a).chain(Self::leaves(*b))),
                other => Box::new(std::iter::once(other)),
            }
        }
    }

    pub fn in_a_guarded_impl(expr: Expr) -> Expr {
        Swapper.swap((expr, Tracked::new(2)))
    }
}

#[test]
fn on_a_module() {
    allocates!(0, cases, |n| in_a_module(expr(n)));
}

#[test]
fn beside_the_other_attributes_in_either_order() {
    allocates!(0, cases, |n| under_the_guard(expr(n)));
    allocates!(0, cases, |n| over_the_guard(expr(n)));
    allocates!(0, cases, |n| under_the_loop(expr(n)));
    allocates!(0, cases, |n| over_the_loop(expr(n)));
    allocates!(0, cases, |n| with_a_path(expr(n)));
    allocates!(0, cases, |n| in_a_guarded_impl(expr(n)));
}

#[test]
fn lazy_results_are_as_they_were() {
    fn sendable<F: Future + Send>(future: F) -> Poll<F::Output> {
        pin!(future).poll(&mut Context::from_waker(Waker::noop()))
    }

    agrees!(cases, |n| sendable(Swapper.later(Box::new(Tracked::new(n)))));
    agrees!(cases, |n| Swapper.ids(&[n, 2]).collect::<Vec<_>>());
    let leaves = |all: Box<dyn Iterator<Item = Expr>>| format!("{:?}", all.collect::<Vec<_>>());
    assert_eq!(
        leaves(cases::marked::Swapper::leaves(expr(9))),
        leaves(cases::plain::Swapper::leaves(expr(9)))
    );
}
