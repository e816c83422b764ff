//! Hand-written futures and streams that poll themselves again.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker, ready};

use futures_util::Stream;

use crate::prelude::*;

/// Gives the numbers below its own, and is pending once at 2.
pub struct Numbers(pub u32, pub bool);

impl Stream for Numbers {
    type Item = u32;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<u32>> {
        if effect(self.0) == 2 && std::mem::take(&mut self.1) {
            return Poll::Pending;
        }
        let next = self.0.checked_sub(1);
        self.0 = next.unwrap_or(0);
        Poll::Ready(next)
    }
}

fn finish<T>(mut poll: impl FnMut(&mut Context<'_>) -> Poll<T>) -> (u32, T) {
    let mut pending = 0;
    loop {
        match poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(value) => return (pending, value),
            Poll::Pending => pending += 1,
        }
    }
}

#[twice]
mod cases {
    /// Skips all but 0.
    pub struct Skip(pub Numbers);

    impl Stream for Skip {
        type Item = u32;

        #[tailrec_mod_constr(strict)]
        fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<u32>> {
            match ready!(Pin::new(&mut self.0).poll_next(cx)) {
                Some(n) if n % 3 == 1 => self.poll_next(cx),
                Some(n) if n % 3 == 2 => self.as_mut().poll_next(cx),
                Some(1..) => Pin::new(&mut *self).poll_next(cx),
                last => Poll::Ready(last),
            }
        }
    }

    impl Skip {
        fn inner(self: Pin<&mut Self>) -> Pin<&mut Numbers> {
            Pin::new(&mut self.get_mut().0)
        }

        #[tailrec_mod_constr(strict)]
        pub fn named(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
            ready!(pin!(std::future::ready(())).poll(cx));
            let next = futures_util::ready!(self.as_mut().inner().poll_next(cx));
            if next.is_none() { Poll::Ready(()) } else { self.as_mut().named(cx) }
        }

        #[tailrec_mod_constr(strict)]
        pub fn unpinned(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
            let this = self.get_mut();
            if let Some(_) = futures_util::ready!(Pin::new(&mut this.0).poll_next(cx)) {
                return Pin::new(this).unpinned(cx);
            }
            Poll::Ready(())
        }

        /// The temporary in the macro call lives to the end of the `match`.
        #[tailrec_mod_constr]
        pub fn held(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
            match ready!((Tracked::new(50).id(), self.as_mut().inner().poll_next(cx)).1) {
                Some(_) => self.held(cx),
                None => Poll::Ready(()),
            }
        }

        #[tailrec_mod_constr]
        pub fn lent(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
            let Some(n) = ready!(self.as_mut().inner().poll_next(cx)) else {
                return Poll::Ready(());
            };
            if n % 2 == 0 {
                let again = self.as_mut();
                return again.lent(cx);
            }
            let this = &mut *self;
            Pin::new(this).lent(cx)
        }
    }

    pub struct Chain(pub Option<Pin<Box<Chain>>>);

    impl Chain {
        #[tailrec_mod_constr]
        pub fn depth(mut self: Pin<&mut Self>, n: u32) -> u32 {
            if let Some(next) = &mut self.0 { next.as_mut().depth(effect(n) + 1) } else { n }
        }
    }

    pub mod own_as_mut {
        use super::*;

        #[allow(clippy::wrong_self_convention)]
        trait Hijack<'a> {
            fn as_mut(self) -> Pin<&'a mut Chain>;
        }

        impl<'a> Hijack<'a> for Pin<&'a mut Chain> {
            fn as_mut(self) -> Self {
                Pin::as_mut(self.get_mut().0.as_mut().unwrap())
            }
        }

        impl Chain {
            #[tailrec_mod_constr]
            pub fn hijacked(self: Pin<&mut Self>, n: u32) -> u32 {
                if self.0.is_none() || n == 9 { n } else { self.as_mut().hijacked(effect(n) + 1) }
            }
        }
    }

    pub mod own_ready {
        use super::*;

        macro_rules! ready {
            ($value:expr) => {
                (Tracked::new(50).id(), $value, $value).2
            };
        }

        #[tailrec_mod_constr(strict)]
        pub fn twice_over(n: u32) -> u32 {
            ready!(effect(n));
            let left = ready!(effect(n).checked_sub(1));
            if let Some(left) = left { twice_over(left) } else { 0 }
        }
    }
}

macro_rules! polled {
    ($n:ident, $method:ident) => {{
        let mut skip = Skip(Numbers($n, true));
        finish(|cx| Pin::new(&mut skip).$method(cx))
    }};
}

macro_rules! chain {
    ($n:ident) => {
        pin!((0..$n).fold(Chain(None), |next, _| Chain(Some(Box::pin(next)))))
    };
}

#[test]
fn a_pinned_self_is_polled_again() {
    loops!(cases, |n| polled!(n, poll_next));
    loops!(cases, |n| polled!(n, named));
    loops!(cases, |n| polled!(n, unpinned));
}

#[test]
fn a_temporary_in_the_argument_is_not_dropped_early() {
    recurses!(cases, |n| polled!(n, held));
}

#[test]
fn a_pin_that_borrows_from_self_stays_a_call() {
    recurses!(cases, |n| polled!(n, lent));
    recurses!(cases, |n| chain!(n).depth(0));
}

#[test]
fn names_prove_nothing() {
    agrees!(cases, |n| chain!(n).hijacked(0));
    loops!(cases, |n| own_ready::twice_over(n));
}
