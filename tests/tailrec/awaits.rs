//! An `async fn` that ends by awaiting itself.

use std::pin::pin;

use crate::prelude::*;
use crate::support::polling::{cancelling, finish, pause, poll};

/// An effect, which suspends in the last few rounds. The plain function takes long to wake when deep.
async fn wait(n: u32) -> u32 {
    if n < 4 {
        pause().await;
    }
    effect(n)
}

fn send<F: Future + Send>(future: F) -> F {
    future
}

/// Makes a test of each future: it is `Send`, agrees wherever it is cancelled, and grows as it says.
macro_rules! futures {
    ($cases:ident: $($test:ident $check:ident |$size:ident| $future:expr;)*) => {$(
        #[test]
        fn $test() {
            $check!($cases, |$size| finish(send($future)));
            both!(agree_when_cancelled, $cases, |$size| cancelling(|| $future));
        }
    )*};
}

#[track_caller]
fn agree_when_cancelled(plain: impl Fn(u32) -> String, marked: impl Fn(u32) -> String) {
    crate::compare::agree_at(scaled(3, 2), plain, marked);
}

#[derive(Debug)]
pub struct Client(Tracked);

impl Client {
    async fn fetch(&self, n: u32) -> Result<Page, Tracked> {
        Ok(Page { items: vec![wait(n).await], next: n.checked_sub(1), _etag: Tracked::new(n) })
    }

    async fn attempt(&self, n: u32) -> Result<Tracked, Tracked> {
        if wait(n).await == 0 { Ok(Tracked::new(n)) } else { Err(Tracked::new(n)) }
    }
}

fn client() -> Client {
    Client(Tracked::new(500))
}

pub struct Page {
    items: Vec<u32>,
    next: Option<u32>,
    _etag: Tracked,
}

#[twice]
mod functions {
    #[tailrec_mod_constr(strict)]
    pub async fn sum(n: u32, total: u64) -> u64 {
        if n == 0 {
            return total;
        }
        Box::pin(sum(n - 1, total + u64::from(wait(n).await))).await
    }

    #[tailrec_mod_constr(strict)]
    pub async fn branches(n: u32, mut path: String, (a, _): (u8, u8)) -> Option<usize> {
        path.truncate(8);
        match wait(n).await % 3 {
            _ if n == 0 => Some(path.len()),
            0 => return Box::pin(branches(n - 1, format!("{path}/{a}"), (a, 1))).await,
            1 => Some(Box::pin(branches(n.checked_sub(1)?, path.clone(), (2, a))).await?),
            _ => {
                let found = std::boxed::Box::pin(branches(n - 1, path, (3, 4))).await;
                found
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn unit(n: u32) {
        if wait(n).await > 0 {
            Box::pin(unit(n - 1)).await;
        }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn nested(n: u32, outer: Tracked, _unused: Tracked) -> Tracked {
        let _before = Tracked::new(n + 100);
        if wait(n).await == 0 {
            return outer;
        }
        let _after = Tracked::new(n + 200);
        Box::pin(nested(n - 1, Tracked::new(n), Tracked::new(n + 300))).await
    }

    #[tailrec_mod_constr(strict)]
    pub async fn pages(client: &Client, n: u32, mut all: Vec<u32>) -> Result<usize, Tracked> {
        let page = client.fetch(n).await?;
        all.extend(page.items.iter().copied());
        match page.next {
            Some(next) => Ok(Box::pin(pages(client, next, all)).await?),
            None => Ok(all.len()),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn generic<T, E, F>(n: u32, make: impl Fn(u32) -> F) -> Result<T, E>
    where
        F: Future<Output = Result<T, E>>,
    {
        match make(n).await {
            Err(_error) if n > 0 => Box::pin(generic(n - 1, make)).await,
            outcome => outcome,
        }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn with_async_fn(n: u32, step: impl AsyncFn(u32) -> u32) -> u32 {
        if step(n).await == 0 { 0 } else { Box::pin(with_async_fn(n - 1, step)).await }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn made_up<T: Default>(n: u32) -> T {
        if wait(n).await == 0 { T::default() } else { Box::pin(made_up(n - 1)).await }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn longest<'a>(words: &'a [&'a str], best: &'a str, seen: &mut u32) -> &'a str {
        let Some((first, rest)) = words.split_first() else { return best };
        *seen += wait(rest.len() as u32).await % 2;
        Box::pin(longest(rest, if first.len() > best.len() { first } else { best }, seen)).await
    }

    /// What is not `Send` ends before each `.await`.
    #[tailrec_mod_constr(strict)]
    pub async fn briefly_local(n: u32) -> u32 {
        let less = Rc::new(n).checked_sub(1);
        let Some(less) = less else { return wait(0).await };
        Box::pin(briefly_local(less)).await
    }
}

futures! { functions:
    a_tail_call loops |n| sum(n, 0);
    in_each_kind_of_branch loops |n| branches(n, String::new(), (0, 0));
    as_the_last_statement loops |n| unit(n);
    with_values_that_drop_innermost_first keeps |n| nested(n, Tracked::new(7), Tracked::new(8));
    with_a_page_alive keeps |n| async move { pages(&client(), n, Vec::new()).await };
    with_a_generic_error_alive keeps |n| generic(n, |n| async move { client().attempt(n).await });
    with_an_async_closure loops |n| with_async_fn(n, wait);
    with_a_type_that_only_the_result_has loops |n| made_up::<u8>(n);
    after_a_value_that_is_not_send loops |n| briefly_local(n);
    with_references loops |n| async move { longest(&vec!["a"; n as usize], "", &mut 0).await.len() };
}

#[twice]
mod methods {
    #[derive(Debug)]
    pub struct Pager {
        pub left: u32,
        pub client: Client,
    }

    pub fn pager(left: u32) -> Pager {
        Pager { left, client: client() }
    }

    impl Pager {
        #[tailrec_mod_constr(strict)]
        pub async fn shared(&self, n: u32) -> Result<Tracked, Tracked> {
            let reply = self.client.attempt(n).await;
            if reply.is_ok() {
                return reply;
            }
            Box::pin(self.shared(n - 1)).await
        }

        #[tailrec_mod_constr(strict)]
        pub async fn unique(&mut self, total: u32) -> Option<u32> {
            let Some(left) = wait(self.left).await.checked_sub(1) else { return Some(total) };
            self.left = left;
            Some(Box::pin(self.unique(total + 1)).await?)
        }

        #[tailrec_mod_constr(strict)]
        pub async fn owned(mut self, _token: Tracked) -> u32 {
            if wait(self.left).await == 0 {
                return 0;
            }
            self.left -= 1;
            Box::pin(self.owned(Tracked::new(1))).await
        }

        #[tailrec_mod_constr(strict)]
        pub async fn replaced(self) -> u32 {
            match wait(self.left).await {
                0 => 0,
                left => Box::pin(Self::replaced(pager(left - 1))).await,
            }
        }

        #[tailrec_mod_constr(strict)]
        pub async fn counted(self: Arc<Self>, n: u32) -> usize {
            if wait(n).await == 0 {
                return Arc::strong_count(&self);
            }
            Box::pin(self.counted(n - 1)).await
        }

        #[tailrec_mod_constr(strict)]
        pub async fn cloned(self: Arc<Self>, n: u32) -> usize {
            if wait(n).await == 0 {
                return Arc::strong_count(&self);
            }
            Box::pin(self.clone().cloned(n - 1)).await
        }
    }

    pub struct Generic<T>(pub T);

    #[tailrec_mod_constr(strict)]
    impl<T: Clone> Generic<T> {
        #[tailrec_mod_constr]
        pub async fn get(&self, n: u32, step: impl Fn(u32) -> u32) -> T {
            if wait(n).await == 0 {
                self.0.clone()
            } else {
                Box::pin(self.get(step(n), step)).await
            }
        }
    }

    #[tailrec_mod_constr]
    pub mod inner {
        #[tailrec_mod_constr(strict)]
        pub async fn down(n: u32) -> u32 {
            if super::wait(n).await == 0 { 0 } else { Box::pin(down(n - 1)).await }
        }
    }

    pub trait Source {
        async fn drain(&self, n: u32) -> u32;
    }

    impl Source for Pager {
        #[tailrec_mod_constr(strict)]
        async fn drain(&self, n: u32) -> u32 {
            if wait(n).await == 0 { self.left } else { Box::pin(self.drain(n - 1)).await }
        }
    }

    #[modcons::stack_safe]
    impl Guarded {
        #[tailrec_mod_constr(strict)]
        pub async fn doubly_marked(&self, n: u32) -> u32 {
            if wait(n).await == 0 { 0 } else { Box::pin(self.doubly_marked(n - 1)).await }
        }
    }

    pub struct Guarded;
}

futures! { methods:
    on_a_shared_receiver keeps |n| async move { pager(0).shared(n).await };
    on_a_unique_receiver loops |n| async move { pager(n).unique(0).await };
    on_an_owned_receiver keeps |n| pager(n).owned(Tracked::new(2));
    on_a_new_receiver keeps |n| pager(n).replaced();
    on_an_arc loops |n| Arc::new(pager(0)).counted(n);
    on_a_clone_of_an_arc keeps |n| Arc::new(pager(0)).cloned(n);
    in_a_marked_impl loops |n| async move { Generic(Tracked::new(1)).get(n, |n| n - 1).await };
    in_a_marked_module loops |n| inner::down(n);
    in_a_trait_impl loops |n| async move { pager(1).drain(n).await };
    in_a_stack_safe_impl loops |n| Guarded.doubly_marked(n);
}

#[twice]
#[allow(deprecated, reason = "no call loops")]
mod calls {
    #[tailrec_mod_constr]
    pub async fn borrows(n: u32, above: &Tracked) -> u32 {
        let own = Tracked::new(wait(n).await);
        if n == 0 { above.0 } else { Box::pin(borrows(n - 1, &own)).await }
    }

    #[tailrec_mod_constr]
    pub async fn temporary(n: u32) -> u32 {
        if wait(n).await == 0 { 0 } else { Box::pin(temporary(Tracked::new(n).0 - 1)).await }
    }

    #[tailrec_mod_constr]
    pub async fn pinned(n: u32) -> u32 {
        let mut later = pin!(async { wait(Tracked::new(n).0).await });
        if later.as_mut().await == 0 { 0 } else { Box::pin(pinned(n - 1)).await }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn refused(n: u32) -> u32 {
        if wait(n).await == 0 {
            0
        } else {
            #[tailcall(false)]
            Box::pin(refused(n - 1)).await
        }
    }

    #[tailrec_mod_constr]
    pub async fn built(n: u32) -> Option<Box<Chain>> {
        Some(Box::new(Chain(Box::pin(built(wait(n).await.checked_sub(1)?)).await)))
    }

    #[tailrec_mod_constr]
    pub mod parity {
        #[tailrec_mod_constr]
        pub async fn even(n: u32) -> bool {
            super::wait(n).await == 0 || Box::pin(odd(n - 1)).await
        }

        #[tailrec_mod_constr]
        pub async fn odd(n: u32) -> bool {
            n != 0 && Box::pin(even(n - 1)).await
        }
    }

    pub mod own_box {
        use super::*;

        struct Box;

        impl Box {
            fn pin<F>(future: F) -> std::pin::Pin<std::boxed::Box<F>> {
                effect(99);
                std::boxed::Box::pin(future)
            }
        }

        #[tailrec_mod_constr]
        pub async fn go(n: u32) -> u32 {
            if wait(n).await == 0 { 0 } else { Box::pin(go(n - 1)).await }
        }
    }

    pub struct Outer(pub Inner);
    pub struct Inner;
    #[derive(Debug)]
    pub struct Converted(Tracked);

    impl From<Tracked> for Converted {
        fn from(error: Tracked) -> Self {
            effect(77);
            Self(error)
        }
    }

    impl Inner {
        async fn get(&self, n: u32) -> Result<u32, Tracked> {
            Err(Tracked::new(wait(n).await))
        }
    }

    impl Outer {
        #[tailrec_mod_constr]
        pub async fn get(&self, n: u32) -> Result<u32, Converted> {
            if n > 0 {
                return Ok(Box::pin(self.get(n - 1)).await?);
            }
            Ok(Box::pin(self.0.get(n)).await?)
        }
    }

    #[tailrec_mod_constr]
    pub async fn shadowed(n: u32) -> u32 {
        if n > 0 {
            return Box::pin(shadowed(n - 1)).await;
        }
        {
            use self::wait as shadowed;
            Box::pin(shadowed(n)).await
        }
    }
}

#[derive(Debug)]
pub struct Chain(Option<Box<Chain>>);

futures! { calls:
    an_argument_that_borrows_a_local recurses |n| async move { borrows(n, &Tracked::new(9)).await };
    a_temporary_with_a_destructor recurses |n| temporary(n);
    a_pinned_value recurses |n| pinned(n);
    a_refused_call recurses |n| refused(n);
    a_call_under_a_constructor recurses |n| built(n);
    mutual_recursion recurses |n| parity::even(n);
    a_box_of_the_users recurses |n| own_box::go(n);
    another_types_method_converts_its_error loops |n| Outer(Inner).get(n);
    a_shadowed_name loops |n| shadowed(n);
}
