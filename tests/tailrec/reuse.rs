//! A cell that a round empties is the next one that it fills.

use modcons::Deep;

use crate::prelude::*;

#[derive(Debug, Clone)]
pub enum Atomic {
    End,
    More(u32, Arc<Atomic>),
}

#[derive(Debug)]
pub enum Guarded {
    End,
    More(u32, Deep<Box<Guarded>>),
}

#[derive(Debug)]
pub enum Boxed {
    End,
    More(Tracked, Box<Boxed>),
}

#[derive(Debug)]
pub enum Op {
    Done,
    Push(u32, Box<Op>),
    Pop(Box<Op>),
}

pub struct Settings {
    pub limit: u32,
    pub name: Tracked,
}

fn boxed(length: u32) -> Box<Boxed> {
    (0..length).rfold(Box::new(Boxed::End), |rest, x| Box::new(Boxed::More(Tracked::new(x), rest)))
}

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn map<A, B>(list: List<A>, f: &impl Fn(A) -> B) -> List<B> {
        match list {
            Nil => Nil,
            Cons(x, rest) => Cons(f(x), Box::new(map(*rest, f))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn unrolled(list: List) -> List {
        match list {
            Nil => Nil,
            Cons(a, rest) => Cons(
                a,
                Box::new(match *rest {
                    Nil => Nil,
                    Cons(b, rest) => Cons(Tracked(effect(b.0)), Box::new(unrolled(*rest))),
                }),
            ),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn swap_pairs(list: List) -> List {
        let Cons(first, rest) = list else { return Nil };
        match *rest {
            Cons(second, rest) => Cons(second, Box::new(Cons(first, Box::new(swap_pairs(*rest))))),
            Nil => Cons(first, rest),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn by_fields(link: Link) -> Link {
        let node = link?;
        if effect(node.value.0) == 4 {
            return Some(node);
        }
        Some(Box::new(Node { value: node.value, next: by_fields(node.next) }))
    }

    #[tailrec_mod_constr(strict)]
    pub fn by_pattern(link: Link) -> Link {
        match link {
            None => None,
            Some(node) => {
                let Node { value, next } = *node;
                Some(Box::new(Node { value, next: by_pattern(next) }))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn box_around(list: Box<Boxed>, _other: Tracked) -> Box<Boxed> {
        match *list {
            Boxed::More(Tracked(4), _) | Boxed::End => Box::new(Boxed::End),
            Boxed::More(x, rest) => Box::new(Boxed::More(x, box_around(rest, _other))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn reverse(list: List, reversed: List) -> List {
        match list {
            Nil => reversed,
            Cons(x, rest) => reverse(*rest, Cons(x, Box::new(reversed))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn counted(list: Rc<Shared>) -> Rc<Shared> {
        match Rc::unwrap_or_clone(list) {
            Shared::End => Rc::new(Shared::End),
            Shared::More(x, rest) => Rc::new(Shared::More(x, counted(rest))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn atomic(list: Atomic) -> Atomic {
        match list {
            Atomic::End => Atomic::End,
            Atomic::More(x, rest) => {
                Atomic::More(effect(x), Arc::new(atomic(Arc::unwrap_or_clone(rest))))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn guarded(list: Guarded) -> Guarded {
        match list {
            Guarded::End => Guarded::End,
            Guarded::More(x, rest) => Guarded::More(effect(x), guarded(rest.into_value()).into()),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn variants(program: Op) -> Op {
        match program {
            Op::Done => Op::Done,
            Op::Push(_, rest) => Op::Pop(Box::new(variants(*rest))),
            Op::Pop(rest) => Op::Push(effect(1), Box::new(variants(*rest))),
        }
    }

    /// None of these dereferences or fields empties a box.
    #[tailrec_mod_constr(strict)]
    pub fn not_boxes(
        n: Box<u32>,
        shared: Rc<u32>,
        pair: Option<&(u32, u32)>,
        settings: Settings,
        count: Option<&mut u32>,
    ) -> List<u32> {
        let (pair, count) = (pair.unwrap(), count.unwrap());
        let (first, second) = *pair;
        let (seen, limit) = (*count, settings.limit);
        *count += 1;
        match *shared {
            least if *n == least => Nil,
            _ => Cons(
                std::cmp::max(*n, *n) + first + second + seen + limit,
                Box::new(not_boxes(Box::new(*n - 1), shared, Some(pair), settings, Some(count))),
            ),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn refilled(list: List<u32>) -> List<u32> {
        let Cons(x, mut rest) = list else { return Nil };
        *rest = std::convert::identity(*rest);
        Cons(x, Box::new(refilled(*rest)))
    }

    #[tailrec_mod_constr(strict)]
    pub fn borrowed_first(link: Link) -> Link {
        let node = link?;
        let value = &node.value;
        if node.next.is_none() {
            return None;
        }
        let next = node.next;
        Some(Box::new(Node { value: value.clone(), next: borrowed_first(next) }))
    }
}

/// Asserts that the marked function allocates nothing for an input of many cells.
macro_rules! reuses {
    ($verdict:ident, |$size:ident| $function:ident($input:expr $(, $more:expr)*)) => {
        $verdict!(cases, |$size| $function($input $(, $more)*));
        // More kept values than these would need a buffer.
        let $size = scaled(if stringify!($verdict) == "keeps" { 30 } else { 500 }, 10);
        let input = $input;
        assert_eq!(counting_allocations(|| cases::marked::$function(input $(, $more)*)).1, 0);
    };
}

#[test]
fn a_box_whose_value_is_moved_out() {
    reuses!(loops, |n| map(list(n), &|x: Tracked| Tracked::new(x.0 + 100)));
    reuses!(loops, |n| map(numbers(n), &|x| x as f32));
    reuses!(loops, |n| reverse(list(n), Nil));
    reuses!(loops, |n| variants((0..n).fold(Op::Done, |rest, x| if x % 3 == 0 {
        Op::Pop(rest.into())
    } else {
        Op::Push(x, rest.into())
    })));
}

#[test]
fn a_box_that_is_matched() {
    reuses!(keeps, |n| unrolled(list(n)));
    reuses!(loops, |n| swap_pairs(list(n)));
    reuses!(loops, |n| by_pattern(nodes(0..n)));
    reuses!(loops, |n| box_around(boxed(n), Tracked::new(77)));
}

#[test]
fn a_box_whose_fields_are_moved_out() {
    reuses!(loops, |n| by_fields(nodes(5..n + 5)));
    agrees!(cases, |n| by_fields(nodes(0..n)));
}

#[test]
fn a_unique_counted_pointer() {
    reuses!(loops, |n| counted(shared(n)));
    reuses!(loops, |n| atomic((0..n).fold(Atomic::End, |rest, x| Atomic::More(x, Arc::new(rest)))));
}

#[test]
fn a_deep_box() {
    let input = |n| (0..n).fold(Guarded::End, |rest, x| Guarded::More(x, rest.into()));
    agrees!(cases, |n| guarded(input(n)));
    let input = input(scaled(500, 10));
    assert_eq!(counting_allocations(|| cases::marked::guarded(input)).1, 0);
}

#[test]
fn a_shared_cell_is_left_alone() {
    agrees!(cases, |n| {
        let list = shared(n);
        (counted(list.clone()), list)
    });
    let list = shared(3);
    let watcher = Rc::downgrade(&list);
    let (_mapped, allocations) = counting_allocations(|| cases::marked::counted(list));
    assert!(watcher.upgrade().is_none());
    assert_eq!(allocations, 1);
}

#[test]
fn a_cell_of_another_layout_is_freed() {
    loops!(cases, |n| map(numbers(n), &|x| [u64::from(x); 3]));
    loops!(cases, |n| map(List::of((0..n).map(|x| [x; 6])), &|x| u128::from(x[0])));
}

#[test]
fn what_is_no_box_is_used_as_before() {
    loops!(cases, |n| not_boxes(
        Box::new(n),
        Rc::new(0),
        Some(&(1, 2)),
        Settings { limit: 3, name: Tracked::new(9) },
        Some(&mut 0)
    ));
    loops!(cases, |n| refilled(numbers(n)));
    keeps!(cases, |n| borrowed_first(nodes(0..n)));
}
