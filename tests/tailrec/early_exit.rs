//! What happens to the levels that are built when a panic or an error ends the loop.
//!
//! Every `agrees!` and `loops!` elsewhere also injects a panic at each effect. These are the cases
//! that need more than that.

use std::panic::{self, AssertUnwindSafe};

use crate::prelude::*;

/// Logs each node that is dropped, and looks at its link.
#[derive(Debug)]
pub struct Watched {
    pub id: u32,
    pub next: Option<Box<Watched>>,
}

impl Drop for Watched {
    fn drop(&mut self) {
        log(Event::Dropped(self.id * 1000 + self.next.as_ref().map_or(999, |next| next.id % 900)));
    }
}

/// Has no variant without fields, and a `Drop` impl.
#[derive(Debug)]
pub enum Chain {
    Last(Tracked),
    More(Tracked, Box<Chain>),
}

impl Drop for Chain {
    fn drop(&mut self) {
        let (Self::Last(own) | Self::More(own, _)) = self;
        log(Event::Dropped(own.0 + 500));
    }
}

#[derive(Debug)]
pub enum Turn {
    Stop,
    Left(Tracked, Box<Turn>),
    Right(Box<Turn>, Tracked),
    Both(Box<Turn>, Tracked, Box<Turn>),
}

pub struct Bomb(pub u32);

impl Drop for Bomb {
    fn drop(&mut self) {
        log(Event::Dropped(self.0));
        if self.0 == 3 {
            panic::resume_unwind(Box::new(()));
        }
    }
}

fn is_left(n: u32) -> bool {
    n.wrapping_mul(2_654_435_761) >> 31 == 0
}

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn watched(n: u32) -> Option<Box<Watched>> {
        (n > 0).then_some(())?;
        Some(Box::new(Watched { id: effect(n), next: watched(n - 1) }))
    }

    #[tailrec_mod_constr(strict)]
    pub fn renumber(link: Option<Box<Watched>>) -> Option<Box<Watched>> {
        let mut node = link?;
        let next = node.next.take();
        node.id = effect(node.id) + 1;
        node.next = renumber(next);
        Some(node)
    }

    #[tailrec_mod_constr(strict)]
    pub fn chain(n: u32) -> Chain {
        if n == 0 {
            Chain::Last(Tracked::new(0))
        } else {
            Chain::More(Tracked::new(n), Box::new(chain(n - 1)))
        }
    }

    /// Two variants, which their discriminants tell apart.
    #[tailrec_mod_constr(strict)]
    pub fn variants(n: u32) -> Turn {
        let own = Tracked::new(n);
        match n {
            0 => Turn::Stop,
            _ if is_left(n) => Turn::Left(own, Box::new(variants(n - 1))),
            _ => Turn::Right(Box::new(variants(n - 1)), own),
        }
    }

    /// One variant under two names. It starts with `straight` levels that all go one way.
    #[tailrec_mod_constr(strict)]
    pub fn aliased(n: u32, straight: u32) -> Turn {
        use Turn::{Both as Port, Both as Starboard};
        let (own, stop) = (Tracked::new(n), Box::new(Turn::Stop));
        match n {
            0 => Turn::Stop,
            _ if straight > 0 || is_left(n) => {
                Port(Box::new(aliased(n - 1, straight.saturating_sub(1))), own, stop)
            }
            _ => Starboard(stop, own, Box::new(aliased(n - 1, 0))),
        }
    }

    /// Two variants under one name.
    #[tailrec_mod_constr(strict)]
    pub fn renamed(n: u32) -> Twins {
        if n == 0 {
            Twins::End
        } else if is_left(n) {
            use Twins::First as Same;
            Same(Tracked::new(n), Box::new(renamed(n - 1)))
        } else {
            use Twins::Second as Same;
            Same([Tracked::new(n), Tracked::new(n + 100)], Box::new(renamed(n - 1)))
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn bombs(n: u32) -> Result<List<Bomb>, Tracked> {
        if n == 0 { Err(Tracked::new(0)) } else { Ok(Cons(Bomb(n), Box::new(bombs(n - 1)?))) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn skips_bombs(list: List<Bomb>) -> List {
        match list {
            Nil => Nil,
            Cons(bomb, rest) => Cons(Tracked::new(bomb.0 + 100), Box::new(skips_bombs(*rest))),
        }
    }
}

#[derive(Debug)]
pub enum Twins {
    End,
    First(Tracked, Box<Twins>),
    Second([Tracked; 2], Box<Twins>),
}

#[test]
fn a_drop_impl_runs_on_the_nodes_that_the_original_built() {
    loops!(cases, |n| watched(n));
    loops!(cases, |n| chain(n));
    loops!(cases, |n| renumber((0..n).fold(None, |next, id| Some(Box::new(Watched { id, next })))));
}

#[test]
fn names_do_not_decide_the_shape() {
    loops!(cases, |n| variants(n));
    loops!(cases, |n| aliased(n, 0));
    loops!(cases, |n| renamed(n));
}

/// Panics at the bottom of `depth` levels, on a small stack. Gives the count of allocations.
fn abandon<T>(depth: u32, build: impl FnOnce(u32) -> T + Send) -> u64 {
    on_stack(64, || {
        let mut allocations = 0;
        let events = logged(|| {
            assert_no_leak(|| {
                allocations = counting_allocations(|| {
                    assert!(failing_at(depth as usize, || build(depth)).is_none())
                })
                .1
            });
        });
        let drops = events.into_iter().filter(|event| matches!(event, Event::Dropped(_)));
        assert!(
            drops.eq((1..=depth).map(Event::Dropped)),
            "each field is dropped once, innermost first"
        );
        allocations
    })
}

#[test]
fn cleanup_takes_constant_stack() {
    for &depth in scaled::<&[u32]>(&[1, 62, 63, 64, 126, 127, 300_000], &[1, 64, 127]) {
        abandon(depth, cases::marked::chain);
        abandon(depth, cases::marked::variants);
        for straight in [0, 63, 100] {
            abandon(depth, move |n| cases::marked::aliased(n, straight));
        }
    }
}

#[test]
fn only_equal_variants_need_a_record() {
    let depth = scaled(1000, 130);
    let (cells, for_panic) = (u64::from(depth), abandon(0, cases::marked::variants));
    assert_eq!(abandon(depth, cases::marked::variants), cells + for_panic);
    assert_eq!(abandon(depth, |n| cases::marked::aliased(n, depth)), 2 * cells + for_panic);
    assert!(abandon(depth, |n| cases::marked::aliased(n, 0)) > 2 * cells + for_panic);
}

fn drops_until_panic(run: impl FnOnce()) -> Vec<Event> {
    logged(|| assert_no_leak(|| assert!(panic::catch_unwind(AssertUnwindSafe(run)).is_err())))
}

#[test]
fn a_panic_in_the_cleanup_does_not_stop_it() {
    let expected = drops_until_panic(|| drop(cases::plain::bombs(6)));
    let dropped = |events: Vec<_>| {
        events.into_iter().filter(|event| matches!(event, Event::Dropped(1..))).collect::<Vec<_>>()
    };
    let actual = drops_until_panic(|| drop(cases::marked::bombs(6)));
    assert!(actual.contains(&Event::Dropped(0)), "the error is dropped too");
    assert_eq!(dropped(actual), dropped(expected));
}

#[test]
fn a_panic_while_an_input_is_dropped() {
    let events =
        drops_until_panic(|| drop(cases::marked::skips_bombs(List::of((1..=5).map(Bomb)))));
    let dropped = events.into_iter().filter(|event| matches!(event, Event::Dropped(_)));
    // The original leaks 103, 104 and 105, which it is returning when 3 panics.
    assert!(dropped.eq([5, 4, 3, 104, 105, 103, 102, 2, 101, 1].map(Event::Dropped)));
}
