//! An `async fn` that ends by awaiting itself.

#![allow(clippy::needless_question_mark, reason = "that form is tested")]

use std::pin::pin;

use crate::compare::limit_panic;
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

    async fn get(&self, url: &str) -> Result<Page, Tracked> {
        self.fetch(url.parse().unwrap()).await
    }

    async fn lock(&self) -> Lock<'_> {
        Lock(self)
    }

    async fn attempt(&self, n: u32) -> Result<Tracked, Tracked> {
        if wait(n).await == 0 { Ok(Tracked::new(n)) } else { Err(Tracked::new(n)) }
    }
}

struct Lock<'a>(&'a Client);

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        log(Event::Effect(self.0.0.id()));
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

    #[tailrec_mod_constr]
    pub async fn by_url(client: Client, url: String, mut all: Vec<u32>) -> Option<usize> {
        let page = client.get(&url).await.ok()?;
        all.extend(page.items.into_iter().filter(|item| item % 2 == 0));
        match page.next {
            Some(next) => Box::pin(by_url(client, next.to_string(), all)).await,
            None => Some(all.len()),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn drained(client: Client, n: u32, mut all: Vec<u32>) -> Result<usize, Tracked> {
        let page = client.fetch(n).await?;
        all.extend(page.items);
        let Some(next) = page.next else { return Ok(all.len()) };
        Box::pin(drained(client, next, all)).await
    }

    #[tailrec_mod_constr(strict)]
    pub async fn retry(client: &Client, n: u32) -> Result<Tracked, Tracked> {
        match client.attempt(n).await {
            Ok(reply) => Ok(reply),
            Err(error) if error.0 == u32::MAX => Err(error),
            Err(_) if n % 2 == 0 => Box::pin(retry(client, n - 1)).await,
            Err(error) if error.0 % 4 == 1 => {
                wait(error.0).await;
                Box::pin(retry(client, n - 1)).await
            }
            _ => Box::pin(retry(client, n - 1)).await,
        }
    }

    struct Transient;

    fn classify<T, E>(outcome: &Result<T, E>) -> Option<Transient> {
        outcome.is_err().then_some(Transient)
    }

    #[tailrec_mod_constr(strict)]
    pub async fn classified(client: &Client, n: u32) -> Result<Tracked, Tracked> {
        let outcome = client.attempt(n).await;
        match classify(&outcome) {
            Some(_kind) => Box::pin(classified(client, n - 1)).await,
            None => outcome,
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
        if Rc::new(n).checked_sub(1).is_none() {
            return wait(0).await;
        }
        Box::pin(briefly_local(Some(Rc::new(n)).map_or(0, |n| *n - 1))).await
    }
}

futures! { functions:
    a_tail_call loops |n| sum(n, 0);
    in_each_kind_of_branch loops |n| branches(n, String::new(), (0, 0));
    as_the_last_statement loops |n| unit(n);
    with_values_that_drop_innermost_first keeps |n| nested(n, Tracked::new(7), Tracked::new(8));
    with_a_page_alive keeps |n| async move { pages(&client(), n, Vec::new()).await };
    with_a_page_that_lacks_its_items keeps |n| drained(client(), n, Vec::new());
    with_a_page_from_an_owned_url keeps |n| by_url(client(), n.to_string(), Vec::new());
    with_an_error_alive keeps |n| async move { retry(&client(), n).await };
    with_an_error_that_was_lent keeps |n| async move { classified(&client(), n).await };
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
    pub async fn locked(n: u32, client: Arc<Client>) -> u32 {
        let _lock = client.lock().await;
        if wait(n).await == 0 { 0 } else { Box::pin(locked(n - 1, client.clone())).await }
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
    a_guard_of_a_parameter recurses |n| locked(n, Arc::new(client()));
    a_temporary_with_a_destructor recurses |n| temporary(n);
    a_pinned_value recurses |n| pinned(n);
    a_refused_call recurses |n| refused(n);
    a_call_under_a_constructor recurses |n| built(n);
    mutual_recursion recurses |n| parity::even(n);
    a_box_of_the_users recurses |n| own_box::go(n);
    another_types_method_converts_its_error loops |n| Outer(Inner).get(n);
    a_shadowed_name loops |n| shadowed(n);
}

#[twice]
mod consent {
    #[tailrec_mod_constr]
    pub async fn serve(n: u32, _state: Tracked) -> u32 {
        let _turn = Tracked::new(wait(n).await);
        if n == 0 {
            0
        } else {
            #[tailcall]
            Box::pin(serve(n - 1, Tracked::new(n + 100))).await
        }
    }
}

#[test]
fn consent_drops_each_round_before_the_next() {
    use Event::{Dropped, Effect, Made};

    let events = logged(|| assert_eq!(finish(consent::marked::serve(1, Tracked(7))), 0));
    let first = [Effect(1), Effect(1), Made(1), Effect(101), Made(101), Dropped(1), Dropped(7)];
    let second = [Effect(0), Effect(0), Made(0), Dropped(0), Dropped(101)];
    assert_eq!(events, [&first[..], &second].concat());
    let growth = both!(crate::compare::growth, consent, |n| finish(serve(n, Tracked(7))));
    assert_eq!(growth, crate::compare::Growth::Nothing);
}

const DEEP: u32 = scaled(100_000, 60);

/// These do not compile without the attribute.
mod unboxed {
    use super::*;

    /// Suspends in each round, and notes how deep in the stack each wake-up goes.
    #[tailrec_mod_constr(strict)]
    pub async fn waking(n: u32, path: String, depths: &mut (usize, usize)) -> Option<usize> {
        pause().await;
        let depth = stacker::remaining_stack().unwrap_or(0);
        *depths = (depths.0.min(depth), depths.1.max(depth));
        if n == 0 { Some(path.len()) } else { Some(waking(n - 1, path, depths).await?) }
    }

    #[tailrec_mod_constr(strict)]
    pub async fn sharing(n: u32, shared: Arc<()>) -> usize {
        pause().await;
        if n == 0 { Arc::strong_count(&shared) } else { sharing(n - 1, shared.clone()).await }
    }

    #[tailrec_mod_constr]
    pub async fn ackermann(m: u32, n: u32) -> u32 {
        match (m, n) {
            (0, _) => n + 1,
            (_, 0) => ackermann(m - 1, 1).await,
            _ => ackermann(m - 1, ackermann(m, n - 1).await).await,
        }
    }

    #[tailrec_mod_constr]
    pub async fn joined(n: u32) -> u32 {
        match n {
            0 | 1 => n,
            _ if n % 2 == 0 => joined(n - 1).await,
            _ => futures_util::join!(joined(n - 1), joined(1)).0 + 1,
        }
    }

    #[tailrec_mod_constr]
    pub async fn large(n: u32, bytes: [u8; 100_000]) -> u32 {
        match n {
            0 => bytes[0].into(),
            _ if n % 2 == 0 => large(n - 1, bytes).await,
            _ => large(n - 1, bytes).await + 1,
        }
    }

    pub struct Counter;

    impl Counter {
        #[tailrec_mod_constr(strict)]
        pub async fn count<T>(&self, n: u32, value: T) -> T {
            if n == 0 { value } else { self.count(n - 1, value).await }
        }
    }
}

#[test]
#[cfg_attr(miri, ignore = "asks for the stack's bounds")]
fn allocates_nothing_and_wakes_at_one_depth() {
    let mut depths = (usize::MAX, 0);
    let mut run = |n| finish(unboxed::waking(n, String::new(), &mut depths));
    let counts = [0, DEEP].map(|n| counting_allocations(|| run(n)));
    // The first run has the guard set itself up.
    assert_eq!(counts[1], (Some(0), 0));
    assert_eq!(depths.0, depths.1);
    assert_eq!(counting_allocations(|| finish(unboxed::Counter.count(DEEP, 1))), (1, 0));
    let shared = Arc::new(());
    assert_eq!(counting_allocations(|| finish(unboxed::sharing(9, shared))), (10, 1));
}

#[test]
fn a_future_is_as_unwind_safe_as_it_was() {
    use futures_util::FutureExt;

    let caught = finish(unboxed::Counter.count(3, 4).catch_unwind());
    assert_eq!(caught.ok(), Some(4));
}

#[test]
fn the_other_calls_of_a_loop_are_boxed_and_guarded() {
    on_stack(128, || {
        assert_eq!(finish(send(unboxed::ackermann(1, DEEP))), DEEP + 2);
        assert_eq!(finish(send(unboxed::joined(DEEP / 10))), DEEP / 20);
    });
}

#[test]
#[cfg_attr(miri, ignore = "is slow")]
fn large_arguments_get_room() {
    let mut future = on_stack(4096, || Box::pin(unboxed::large(40, [1; 100_000])));
    assert_eq!(on_stack(1024, || finish(future.as_mut())), 21);
}

#[test]
fn kept_values_go_with_their_future_to_other_threads() {
    let shared = Arc::new(());
    let mut future = Box::pin(unboxed::sharing(DEEP, shared.clone()));
    for _ in 0..3 {
        on_stack(128, || (0..DEEP / 3).for_each(|_| assert!(poll(future.as_mut()).is_pending())));
    }
    assert!(Arc::strong_count(&shared) > DEEP as usize - 3);
    on_stack(128, move || drop(future));
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[test]
#[cfg_attr(miri, ignore = "has no limit")]
fn kept_values_count_towards_the_limit_only_while_they_are_polled() {
    let mut future = Box::pin(unboxed::sharing(DEEP, Arc::new(())));
    (0..DEEP / 2).for_each(|_| assert!(poll(future.as_mut()).is_pending()));
    assert_eq!(modcons::with_stack_limit(256 << 10, modcons::check_stack), Ok(()));
    let message = on_stack(1024, || limit_panic(32 * size_of::<usize>(), || poll(future.as_mut())));
    assert!(message.unwrap().contains("#[tailcall]"));
}

#[test]
#[cfg_attr(miri, ignore = "is slow")]
fn runs_as_a_task() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let tasks = [0, 1, 2].map(|n| runtime.spawn(unboxed::sharing(DEEP / 10 + n, Arc::new(()))));
    let counts = tasks.map(|task| runtime.block_on(task).unwrap() as u32);
    assert_eq!(counts, [1, 2, 3].map(|n| DEEP / 10 + n));
}

#[twice]
#[allow(deprecated, reason = "no call loops")]
mod wrapped {
    #[tailrec_mod_constr]
    #[async_recursion::async_recursion]
    pub async fn above(n: u32, first: Tracked, _second: Tracked) -> u32 {
        if wait(n).await == 0 { first.0 } else { above(n - 1, Tracked(n), Tracked(0)).await }
    }

    #[async_recursion::async_recursion]
    #[tailrec_mod_constr]
    pub async fn below(n: u32) -> u32 {
        if wait(n).await == 0 { 0 } else { below(n - 1).await }
    }

    #[tailrec_mod_constr]
    #[tracing::instrument]
    pub async fn traced(n: u32) -> u32 {
        if wait(n).await == 0 { 0 } else { Box::pin(traced(n - 1)).await }
    }

    #[async_trait::async_trait]
    pub trait Walk {
        async fn walk(&self, n: u32) -> u32;
    }

    #[async_trait::async_trait]
    impl Walk for u8 {
        #[tailrec_mod_constr]
        async fn walk(&self, n: u32) -> u32 {
            if wait(n).await == 0 { 0 } else { self.walk(n - 1).await }
        }
    }

    #[tailrec_mod_constr]
    #[async_trait::async_trait]
    impl Walk for u16 {
        #[tailrec_mod_constr]
        async fn walk(&self, n: u32) -> u32 {
            if wait(n).await == 0 { 0 } else { self.walk(n - 1).await }
        }
    }
}

futures! { wrapped:
    above_async_recursion recurses |n| above(n, Tracked(1), Tracked(2));
    below_async_recursion recurses |n| below(n);
    above_instrument recurses |n| traced(n);
    in_an_async_trait recurses |n| 0u8.walk(n);
    above_async_trait recurses |n| 0u16.walk(n);
}
