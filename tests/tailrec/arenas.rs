//! Links that are references into an arena.

use std::alloc::Layout;
use std::ptr::NonNull;

use bumpalo::Bump;

use crate::prelude::*;

#[derive(Debug)]
pub enum Linked<'a, T> {
    End,
    More(T, &'a Linked<'a, T>),
}

#[derive(Debug)]
pub struct Binding<'a> {
    pub name: u32,
    pub outer: Option<&'a mut Binding<'a>>,
}

/// Counts what the loop asks of it.
#[derive(Default)]
pub struct Counting(Bump, Cell<u32>);

impl Counting {
    pub fn alloc<T>(&self, value: T) -> &T {
        self.0.alloc(value)
    }
}

// SAFETY: both methods are those of `Bump`.
unsafe impl modcons::Arena for Counting {
    fn allocate(&self, layout: Layout) -> NonNull<u8> {
        self.1.set(self.1.get() + 1);
        self.0.alloc_layout(layout)
    }
}

/// Has an `alloc`, but is no `Arena`.
#[derive(Default)]
pub struct Logging(Bump);

impl Logging {
    pub fn alloc<T>(&self, value: T) -> &T {
        effect(1);
        self.0.alloc(value)
    }
}

#[twice]
pub mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn inside<T>(n: u32, make: fn(u32) -> T, arena: &Bump) -> Linked<'_, T> {
        if n == 0 {
            Linked::End
        } else {
            Linked::More(make(n), arena.alloc(inside(n - 1, make, arena)))
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn around<'a>(list: &Linked<u32>, arena: &'a Bump) -> &'a Linked<'a, u32> {
        match list {
            Linked::End => &Linked::End,
            Linked::More(x, rest) if x % 2 == 0 => {
                arena.alloc(Linked::More(effect(*x), around(rest, arena)))
            }
            Linked::More(x, rest) => {
                let rest = around(rest, arena);
                &*arena.alloc(Linked::More(*x, rest))
            }
        }
    }

    pub struct Environment<'a> {
        pub arena: &'a Bump,
        pub made: u32,
    }

    impl<'a> Environment<'a> {
        fn arena(&self) -> &'a Bump {
            self.arena
        }

        #[tailrec_mod_constr(strict)]
        pub fn bind(&mut self, n: u32) -> Option<&'a mut Binding<'a>> {
            self.made += 1;
            match n % 2 {
                _ if n == 0 => None,
                0 => Some(
                    self.arena.alloc(Binding { name: effect(self.made), outer: self.bind(n - 1) }),
                ),
                _ => Some(self.arena().alloc(Binding { name: n, outer: self.bind(n - 1) })),
            }
        }
    }

    pub trait Length {
        fn length(&self, so_far: u32) -> u32;
    }

    impl<T> Length for Linked<'_, T> {
        #[tailrec_mod_constr(strict)]
        fn length(&self, so_far: u32) -> u32 {
            match self {
                Linked::End => so_far,
                Linked::More(_, rest) => rest.length(so_far + 1),
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn own_arena(n: u32, arena: &Counting) -> Linked<'_, u32> {
        if n == 0 { Linked::End } else { Linked::More(n, arena.alloc(own_arena(n - 1, arena))) }
    }

    #[tailrec_mod_constr]
    pub fn no_arena(n: u32, arena: &Logging) -> Linked<'_, u32> {
        if n == 0 {
            Linked::End
        } else {
            Linked::More(effect(n), arena.alloc(no_arena(n - 1, arena)))
        }
    }
}

/// With room for any small case, so that it allocates once whatever is put in it.
fn arena() -> Bump {
    Bump::with_capacity(4096)
}

#[test]
fn shared_links() {
    loops!(cases, |n| format!("{:?}", inside(n, Tracked::new, &arena())));
    loops!(cases, |n| format!("{:?}", around(&inside(n, effect, &arena()), &arena())));
    loops!(cases, |n| inside(n, effect, &arena()).length(0));
}

#[test]
fn unique_links() {
    loops!(cases, |n| format!("{:?}", Environment { arena: &arena(), made: 0 }.bind(n)));
}

#[test]
fn an_arena_of_the_users() {
    let arena = Counting::default();
    assert_eq!(format!("{:?}", cases::marked::own_arena(2, &arena)), "More(2, More(1, End))");
    assert_eq!(arena.1.get(), 2);
    recurses!(cases, |n| format!("{:?}", no_arena(n, &Logging::default())));
}

#[test]
fn an_arena_that_runs_out() {
    let arena = Bump::with_capacity(1024);
    arena.set_allocation_limit(Some(arena.allocated_bytes()));
    let events = logged(|| {
        let build = || drop(cases::marked::inside(1000, Tracked::new, &arena));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(build)).is_err());
    });
    let count = |is_wanted: fn(&&Event) -> bool| events.iter().filter(is_wanted).count();
    let made = count(|event| matches!(event, Event::Made(_)));
    assert!(made > 1);
    assert_eq!(count(|event| matches!(event, Event::Dropped(_))), made);
}
