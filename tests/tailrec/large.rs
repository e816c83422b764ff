//! Large nodes, arguments and results fit on any thread where they do without the attribute.
//!
//! Each case is generic over the size of a page, recurses a level or two, and gives a sum of
//! what that made. A failure is a stack overflow, which names the case as its thread.

use std::hint::black_box;
use std::{iter, panic, thread};

use bumpalo::Bump;
use modcons::{Deep, inline_union};

use self::Pages::{End, Page};
use crate::prelude::{Arc, Rc, on_stack, tailrec_mod_constr, twice};

pub enum Pages<T> {
    End,
    Page(T, Box<Pages<T>>),
}

impl<const N: usize> Pages<[u8; N]> {
    fn sum(&self) -> u8 {
        if let Page(page, rest) = self { page[9] + rest.sum() } else { 0 }
    }
}

macro_rules! nodes {
    ($($name:ident: $link:ty;)*) => {$(
        #[derive(Clone)]
        pub struct $name<const N: usize> {
            page: [u8; N],
            next: Option<$link>,
        }

        impl<const N: usize> $name<N> {
            fn sum(&self) -> u8 {
                self.page[9] + self.next.as_ref().map_or(0, |next| next.sum())
            }
        }
    )*};
}

nodes! {
    InBox: Box<Self>;
    InRc: Rc<Self>;
    InArc: Arc<Self>;
    InDeep: Deep<Box<Self>>;
}

pub struct InArena<'a, const N: usize>([u8; N], Option<&'a Self>);

#[inline_union]
pub enum Packed<T> {
    Last,
    #[boxed]
    More(T, Packed<T>),
}

/// It has a destructor, so a loop keeps it.
pub struct Held<const N: usize>([u8; N]);

impl<const N: usize> Drop for Held<N> {
    fn drop(&mut self) {
        black_box(&self.0);
    }
}

fn two_boxes<const N: usize>() -> Option<Box<InBox<N>>> {
    (0..2).fold(None, |next, _| Some(Box::new(InBox { page: [1; N], next })))
}

#[twice]
mod cases {
    pub fn argument<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(page: [u8; N], n: u8) -> u8 {
            if n == 0 { page[9] } else { go(page, n - 1) }
        }
        go([1; N], 1)
    }

    pub fn result<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(n: u8) -> [u8; N] {
            if n == 0 { [1; N] } else { go(n - 1) }
        }
        go::<N>(1)[9]
    }

    pub fn built<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(n: u8) -> Pages<[u8; N]> {
            if n == 0 { End } else { Page([n; N], Box::new(go(n - 1))) }
        }
        go::<N>(1).sum()
    }

    pub fn mapped<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<T>(list: Pages<T>, f: &impl Fn(T) -> T) -> Pages<T> {
            match list {
                End => End,
                Page(page, rest) => Page(f(page), Box::new(go(*rest, f))),
            }
        }
        go(Page([1; N], Box::new(End)), &|page| page).sum()
    }

    pub fn behind_pointers<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn shared<const N: usize>(n: u8) -> Option<Rc<InRc<N>>> {
            Some(Rc::new(InRc { page: [n.checked_sub(1)?; N], next: shared(n - 1) }))
        }
        #[tailrec_mod_constr(strict)]
        fn atomic<const N: usize>(n: u8) -> Option<Arc<InArc<N>>> {
            Some(InArc { page: [n.checked_sub(1)?; N], next: atomic(n - 1) }.into())
        }
        #[tailrec_mod_constr(strict)]
        fn deep<const N: usize>(n: u8) -> Option<Deep<Box<InDeep<N>>>> {
            Some(Deep::new(Box::new(InDeep { page: [n.checked_sub(1)?; N], next: deep(n - 1) })))
        }
        shared::<N>(2).unwrap().sum() + atomic::<N>(2).unwrap().sum() + deep::<N>(2).unwrap().sum()
    }

    pub fn in_arena<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(n: u8, arena: &Bump) -> Option<&InArena<'_, N>> {
            Some(arena.alloc(InArena([n.checked_sub(1)?; N], go(n - 1, arena))))
        }
        go::<N>(2, &Bump::new()).unwrap().0[9]
    }

    pub fn in_union<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(n: u8) -> Packed<[u8; N]> {
            if n == 0 { Packed::Last } else { Packed::More([n; N], go(n - 1)) }
        }
        u8::from(go::<N>(1).is_more())
    }

    pub fn opened<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(link: Option<Box<InBox<N>>>) -> Option<Box<InBox<N>>> {
            link.map(|node| Box::new(InBox { page: node.page, next: go(node.next) }))
        }
        go(two_boxes::<N>()).unwrap().sum()
    }

    pub fn updated<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(link: Option<Box<InBox<N>>>) -> Option<Box<InBox<N>>> {
            let mut node = *link?;
            node.next = go(node.next.take());
            Some(Box::new(node))
        }
        go(two_boxes::<N>()).unwrap().sum()
    }

    #[allow(deprecated, reason = "no call loops")]
    pub fn only_reused<const N: usize>() -> u8 {
        #[tailrec_mod_constr]
        fn go<const N: usize>(node: Rc<InRc<N>>) -> Rc<InRc<N>> {
            let InRc { page, next } = Rc::unwrap_or_clone(node);
            let next = if let Some(next) = next {
                Some(
                    #[tailcall(false)]
                    go(next),
                )
            } else {
                None
            };
            Rc::new(InRc { page, next })
        }
        go(Rc::new(InRc { page: [1; N], next: None })).sum()
    }

    pub fn kept<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(n: u8) -> u8 {
            let _held = Held([n; N]);
            if n == 0 { 1 } else { go::<N>(n - 1) }
        }
        go::<N>(1)
    }

    pub fn left_by_a_pattern<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<T>(list: Box<Pages<T>>, count: u8) -> u8 {
            match *list {
                End => count,
                Page(_, rest) => go(rest, count + 1),
            }
        }
        go(Box::new(Page(Held([1; N]), Box::new(End))), 0)
    }

    pub fn failure<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(n: u8) -> Result<Pages<u8>, [u8; N]> {
            if n == 0 { Err([1; N]) } else { Ok(Page(n, Box::new(go(n - 1)?))) }
        }
        if let Err(page) = &go::<N>(1) { page[9] } else { 0 }
    }

    pub fn unwound<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(n: u8) -> Box<Pages<Held<N>>> {
            if n == 0 {
                panic::resume_unwind(Box::new(()));
            }
            Box::new(Page(Held([n; N]), Box::new(Page(Held([n; N]), go(n - 1)))))
        }
        u8::from(panic::catch_unwind(|| go::<N>(1)).is_err())
    }

    pub fn many_sites<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn go<const N: usize>(page: [u8; N], n: u8) -> Pages<[u8; N]> {
            match n {
                0 => End,
                1 => Page(page, Box::new(go(page, 0))),
                2 => Page(page, Box::new(go(page, 0))),
                3 => Page(page, Box::new(go(page, 1))),
                4 => Page(page, Box::new(go(page, 2))),
                5 => go(page, 1),
                6 => go(page, 2),
                7 => go(page, 3),
                8 => go(page, 4),
                _ => go(page, 5),
            }
        }
        go([1; N], black_box(2)).sum()
    }

    pub fn method<const N: usize>() -> u8 {
        struct Machine<const N: usize>([u8; N]);
        impl<const N: usize> Machine<N> {
            #[tailrec_mod_constr(strict)]
            fn go(self, n: u8) -> u8 {
                if n == 0 { self.0[9] } else { Self([n; N]).go(n - 1) }
            }
        }
        Machine([0; N]).go(1)
    }

    /// The first function's types are all small, and it drops what the second has left.
    #[tailrec_mod_constr(strict)]
    mod group {
        use super::*;

        #[tailrec_mod_constr]
        pub fn first<const N: usize>(n: u8) -> Option<Box<Pages<Held<N>>>> {
            second([n.checked_sub(1)?; N], n - 1)
        }

        #[tailrec_mod_constr]
        fn second<const N: usize>(page: [u8; N], n: u8) -> Option<Box<Pages<Held<N>>>> {
            let _held = Held(page);
            Some(Box::new(Page(Held(page), first(n)?)))
        }
    }

    pub fn side_by_side<const N: usize>() -> u8 {
        u8::from(group::first::<N>(1).is_none())
    }

    /// The second function has no site of its own.
    #[tailrec_mod_constr]
    mod one_way {
        #[tailrec_mod_constr]
        pub fn first<const N: usize>(n: u8) -> u8 {
            #[tailcall]
            second([n; N])
        }

        #[tailrec_mod_constr]
        fn second<const N: usize>(page: [u8; N]) -> u8 {
            if page[9] == 0 { 0 } else { 1 + first::<N>(page[9] - 1) }
        }
    }

    pub fn called_back<const N: usize>() -> u8 {
        one_way::first::<N>(1)
    }

    #[allow(deprecated, reason = "no call loops")]
    pub fn only_guarded<const N: usize>() -> u8 {
        #[tailrec_mod_constr]
        fn go<const N: usize>(page: [u8; N], n: u8) -> u8 {
            if n == 0 { page[9] } else { 1 + go(page, n - 1) }
        }
        go([1; N], 1)
    }

    pub fn nested<const N: usize>() -> u8 {
        #[tailrec_mod_constr(strict)]
        fn outer<const N: usize>(n: u8) -> Option<Box<InBox<N>>> {
            #[tailrec_mod_constr]
            fn inner<const N: usize>(page: [u8; N], n: u8) -> Option<Box<InBox<N>>> {
                Some(Box::new(InBox { page, next: outer(n) }))
            }
            inner([n.checked_sub(1)?; N], n - 1)
        }
        outer::<N>(2).unwrap().sum()
    }
}

/// A case's name, how many pages of stack it takes when plain and unoptimised, and its two copies.
type Case = (&'static str, usize, [fn() -> u8; 2]);

fn all<const N: usize>() -> Vec<Case> {
    macro_rules! list {
        ($($name:ident: $pages:literal),*) => {
            vec![$(
                (stringify!($name), $pages, [cases::plain::$name::<N>, cases::marked::$name::<N>])
            ),*]
        };
    }

    list!(
        argument: 3, result: 1, built: 5, mapped: 14, behind_pointers: 6, in_arena: 18, in_union: 6,
        opened: 4, updated: 6, only_reused: 7, kept: 4, left_by_a_pattern: 4, failure: 11,
        unwound: 12, many_sites: 28, method: 6, side_by_side: 5, called_back: 3,
        only_guarded: 3, nested: 5
    )
}

/// Runs both copies on a thread of `bytes`.
fn compare((name, _, copies): Case, bytes: usize) {
    let [plain, marked] = copies.map(|copy| {
        let thread = thread::Builder::new().name(format!("{name} in {bytes} bytes"));
        thread.stack_size(bytes).spawn(copy).unwrap().join().unwrap()
    });
    assert_eq!(marked, plain, "{name}");
}

/// A thread for the plain copy, with a little to spare for other compilers.
fn smallest_thread((_, pages, _): Case, page: usize) -> usize {
    (pages + pages / 4 + 2) * page + (48 << 10)
}

#[test]
#[cfg_attr(miri, ignore = "Miri has no stack to overflow")]
fn on_the_smallest_thread() {
    let sizes = [
        (8 << 10, all::<{ 8 << 10 }>()),
        (64 << 10, all::<{ 64 << 10 }>()),
        (1 << 20, all::<{ 1 << 20 }>()),
    ];
    for (page, cases) in sizes {
        cases.into_iter().for_each(|case| compare(case, smallest_thread(case, page)));
    }
}

/// On some of these a check only just passes.
#[test]
#[cfg_attr(miri, ignore = "Miri has no stack to overflow")]
fn on_every_larger_thread() {
    for case in all::<{ 64 << 10 }>() {
        iter::successors(Some(smallest_thread(case, 64 << 10)), |bytes| Some(bytes + bytes / 4))
            .take_while(|&bytes| bytes < 32 << 20)
            .for_each(|bytes| compare(case, bytes));
    }
}

#[test]
#[cfg_attr(miri, ignore = "Miri has no stack to overflow")]
fn a_call_that_does_not_loop_has_room_at_every_level() {
    #[tailrec_mod_constr]
    fn go(n: u8) -> Pages<[u8; 64 << 10]> {
        if n == 0 {
            return End;
        }
        let below = go(n - 1).sum();
        Page([below + 1; 64 << 10], Box::new(go(0)))
    }

    assert_eq!(on_stack(512, || go(50).sum()), 50);
}

/// What making room must not keep from compiling.
#[twice]
mod noted {
    #[tailrec_mod_constr(strict)]
    pub fn closures(n: u8) -> Pages<u8> {
        #[cfg(any())]
        let absent = 0;
        let late;
        late = n;
        if late == 0 {
            return End;
        }
        let rest = #[tailcall]
        closures(n - 1);
        let double = |n: u8| 2 * n;
        Page(double(n), Box::new(rest))
    }

    #[modcons::stack_safe]
    #[tailrec_mod_constr(strict)]
    pub fn coerced(n: u8, place: &mut u8) -> Option<&u8> {
        if n == 0 { Some(place) } else { coerced(n - 1, place) }
    }
}

#[test]
fn a_variable_may_have_a_type_for_each_copy_of_its_statement() {
    for closures in [noted::plain::closures, noted::marked::closures] {
        assert!(matches!(closures(2), Page(4, rest) if matches!(*rest, Page(2, _))));
    }
}

#[test]
fn a_result_is_coerced_under_a_guard_of_the_users() {
    assert_eq!(noted::marked::coerced(2, &mut 7), noted::plain::coerced(2, &mut 7));
}
