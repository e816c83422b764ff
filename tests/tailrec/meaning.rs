//! A call that looping would change stays a call, and one that it would not change loops.

use std::ops::Deref;
use std::sync::Mutex;

use crate::prelude::*;

/// The call comes before the value.
#[derive(Debug)]
pub enum Snoc<T> {
    Lin,
    Snoc(Box<Snoc<T>>, T),
}

pub struct Guard(pub u32);

impl Drop for Guard {
    fn drop(&mut self) {
        log(Event::Dropped(self.0));
    }
}

/// Gives another value each time that it is followed.
pub struct Ticking(pub Cell<usize>);

impl Deref for Ticking {
    type Target = u32;

    fn deref(&self) -> &u32 {
        &[1, 2, 3, 4, 5][self.0.replace(self.0.get() + 1) % 5]
    }
}

pub struct Cursor {
    pub position: u32,
    pub step: u32,
}

fn maybe(n: u32) -> Option<Tracked> {
    (n % 2 == 0).then(|| Tracked::new(n))
}

macro_rules! hold {
    ($n:expr) => {
        let _held = Tracked::new($n);
    };
}

macro_rules! stop_at {
    ($n:expr, $limit:expr) => {
        if $n == $limit { return Nil } else { $n }
    };
}

#[twice]
mod later {
    #[tailrec_mod_constr]
    pub fn with_effect(n: u32) -> Snoc<Tracked> {
        match n {
            0 => Snoc::Lin,
            u32::MAX => with_effect(0),
            _ => Snoc::Snoc(Box::new(with_effect(n - 1)), Tracked::new(n)),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn with_places(list: List, cursor: &Cursor, weight: &u32) -> Snoc<(Tracked, u32)> {
        match list {
            Nil => Snoc::Lin,
            Cons(x, rest) => {
                let pair = (x, cursor.step + *weight);
                Snoc::Snoc(Box::new(with_places(*rest, cursor, weight)), pair)
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn through_shared(n: u32, cursor: &Cursor) -> Snoc<u32> {
        if n == 0 {
            Snoc::Lin
        } else {
            Snoc::Snoc(Box::new(through_shared(n - 1, cursor)), cursor.step)
        }
    }

    #[tailrec_mod_constr]
    pub fn through_unique(n: u32, cursor: &mut Cursor) -> Snoc<u32> {
        cursor.position += 1;
        if n == 0 {
            Snoc::Lin
        } else {
            Snoc::Snoc(Box::new(through_unique(n - 1, cursor)), cursor.position)
        }
    }

    #[tailrec_mod_constr]
    pub fn dereferenced(n: u32, count: &mut u32) -> Snoc<u32> {
        *count += 1;
        if n == 0 {
            Snoc::Lin
        } else {
            Snoc::Snoc(Box::new(dereferenced(n - 1, &mut *count)), *count)
        }
    }

    #[tailrec_mod_constr]
    pub fn through_own_deref(n: u32, ticking: &Ticking) -> Snoc<u32> {
        if n == 0 {
            Snoc::Lin
        } else {
            Snoc::Snoc(Box::new(through_own_deref(n - 1, ticking)), **ticking)
        }
    }

    #[tailrec_mod_constr]
    pub fn clones_sibling(tree: &Tree, new: u32) -> Tree {
        match tree {
            Tree::Leaf => Tree::Leaf,
            Tree::Fork(left, old, right) if new < old.0 => {
                Tree::Fork(Box::new(clones_sibling(left, new)), old.clone(), right.clone())
            }
            Tree::Fork(left, old, right) => {
                Tree::Fork(left.clone(), old.clone(), Box::new(clones_sibling(right, new)))
            }
        }
    }

    #[tailrec_mod_constr]
    pub fn shadowed(n: u32) -> Snoc<u32> {
        let value = n;
        Snoc::Snoc(
            Box::new(match n.checked_sub(1) {
                None => Snoc::Lin,
                Some(u32::MAX) => return shadowed(0),
                Some(value) => shadowed(value),
            }),
            value,
        )
    }
}

#[test]
fn an_effect_after_the_call() {
    recurses!(later, |n| with_effect(n));
    recurses!(later, |n| clones_sibling(&zigzag(n), n));
    recurses!(later, |n| through_own_deref(n, &Ticking(Cell::new(0))));
}

#[test]
fn a_place_that_the_call_cannot_change() {
    loops!(later, |n| with_places(list(n), &Cursor { position: 0, step: 2 }, &3));
    loops!(later, |n| through_shared(n, &Cursor { position: 0, step: 2 }));
}

#[test]
fn a_place_that_the_call_can_change() {
    recurses!(later, |n| through_unique(n, &mut Cursor { position: 0, step: 1 }));
    recurses!(later, |n| dereferenced(n, &mut 0));
}

#[test]
fn a_name_that_is_shadowed_at_the_call() {
    recurses!(later, |n| shadowed(n));
}

/// Each function takes one way to keep a destructor alive, by its number, or one way not to.
#[twice]
mod live {
    #[tailrec_mod_constr]
    pub fn kept(n: u32, way: u32) -> List<u32> {
        if n == 0 {
            return Nil;
        }
        match way {
            0 => {
                let _guard = Tracked::new(n);
                Cons(n, Box::new(kept(n - 1, way)))
            }
            1 => {
                let value = Tracked::new(n);
                let value = value.id();
                Cons(value, Box::new(kept(n - 1, way)))
            }
            2 => Cons(Tracked::new(n).id(), Box::new(kept(n - 1, way))),
            3 => kept(Tracked::new(n).0 - 1, way),
            4 => match Tracked::new(n).id() {
                0 => Nil,
                m => kept(m - 1, way),
            },
            5 => match Some(Tracked::new(n)) {
                Some(_) => kept(n - 1, way),
                None => Nil,
            },
            6 => match Guard(n) {
                Guard(0) => Nil,
                Guard(m) => kept(m - 1, way),
            },
            7 => {
                hold!(n);
                kept(n - 1, way)
            }
            8 => {
                let reference = &Tracked::new(n);
                Cons(reference.0, Box::new(kept(n - 1, way)))
            }
            9 => {
                let pair = (Tracked::new(n), Tracked::new(n + 100));
                let (first, _) = pair;
                drop(first);
                kept(n - 1, way)
            }
            10 => {
                let guard = Tracked::new(n);
                if n == u32::MAX {
                    drop(guard);
                }
                kept(n - 1, way)
            }
            11 => {
                let mut guard = Tracked::new(n);
                drop(guard);
                guard = Tracked::new(n + 100);
                kept(guard.0 - 101, way)
            }
            12 => {
                for item in [Tracked::new(n), Tracked::new(n + 100)] {
                    if item.0 == n {
                        drop(item);
                        return kept(n - 1, way);
                    }
                }
                Nil
            }
            13 => Cons(vec![Tracked::new(n).id(); 1].pop().unwrap(), Box::new(kept(n - 1, way))),
            14 => {
                let _guard = Tracked::new(n);
                if n > 0 { return kept(n - 1, way) } else { Nil }
            }
            15 => {
                drop((Tracked::new(n), if n > 0 { return kept(n - 1, way) } else { 0 }));
                Nil
            }
            16 => Cons(u32::from(Tracked::new(n) == Tracked(0)), Box::new(kept(n - 1, way))),
            17 => {
                let guard;
                guard = Tracked::new(n);
                kept(guard.id() - 1, way)
            }
            _ => {
                #[allow(non_snake_case)]
                let Held = Tracked::new(n);
                kept(Held.0 - 1, way)
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn not_kept(n: u32, way: u32) -> List {
        if n == 0 {
            return Nil;
        }
        match way {
            0 => {
                let value = Tracked::new(n);
                Cons(value, Box::new(not_kept(n - 1, way)))
            }
            1 => {
                let guard = Tracked::new(n);
                drop(guard);
                not_kept(n - 1, way)
            }
            2 => match maybe(n) {
                Some(value) => Cons(value, Box::new(not_kept(n - 1, way))),
                None => not_kept(n - 1, way),
            },
            3 => {
                if let Some(value) = maybe(n) {
                    Cons(value, Box::new(not_kept(n - 1, way)))
                } else {
                    not_kept(n - 1, way)
                }
            }
            4 => Cons(maybe(n * 2).unwrap(), Box::new(not_kept(n - 1, way))),
            5 => {
                let id = Tracked::new(n).id();
                if Tracked::new(n).id() == id {
                    assert!(id > 0, "{id}");
                }
                not_kept(id - 1, way)
            }
            6 => {
                let value = Tracked::new(n);
                if n % 2 == 0 {
                    drop(value);
                } else {
                    drop(Some(value));
                }
                not_kept(n - 1, way)
            }
            7 => {
                let (value, _) = (Tracked::new(n), Tracked::new(n + 100));
                Cons(value, Box::new(not_kept(n - 1, way)))
            }
            8 => {
                let found = maybe(n);
                match found {
                    Some(value) => Cons(value, Box::new(not_kept(n - 1, way))),
                    None => not_kept(n - 1, way),
                }
            }
            9 => Cons(
                vec![Tracked::new(n)].into_iter().max().expect("one"),
                Box::new(not_kept(n - 1, way)),
            ),
            _ => {
                {
                    let _guard = Tracked::new(n);
                }
                not_kept(n - 1, way)
            }
        }
    }

    #[tailrec_mod_constr]
    pub fn generic<T>(n: u32, make: fn(u32) -> T) -> List<u32> {
        let _value = make(n);
        if n == 0 { Nil } else { Cons(n, Box::new(generic(n - 1, make))) }
    }

    #[tailrec_mod_constr]
    pub fn borrowed_cell(n: u32, cell: &RefCell<u32>) -> List<bool> {
        let is_free = cell.try_borrow_mut().is_ok();
        match *cell.borrow() {
            limit if n <= limit => Nil,
            _ => Cons(is_free, Box::new(borrowed_cell(n - 1, cell))),
        }
    }

    #[tailrec_mod_constr]
    pub fn locked(n: u32, lock: &Mutex<()>) -> List<bool> {
        let guard = lock.try_lock();
        if n == 0 { Nil } else { Cons(guard.is_ok(), Box::new(locked(n - 1, lock))) }
    }

    #[tailrec_mod_constr]
    pub fn reassigned_input(n: u32, mut slot: Option<Tracked>) -> u32 {
        if slot.is_none() {
            slot = Some(Tracked::new(n));
        }
        if n == 0 { slot.map_or(0, |slot| slot.0) } else { reassigned_input(n - 1, None) }
    }
}

#[test]
fn a_live_destructor() {
    for way in 0..=18 {
        println!("way {way}");
        if [0, 9, 11, 14, 18].contains(&way) {
            keeps!(live, |n| kept(n, way));
        } else {
            recurses!(live, |n| kept(n, way));
        }
    }
    recurses!(live, |n| borrowed_cell(n, &RefCell::new(0)));
    keeps!(live, |n| locked(n, &Mutex::new(())));
    keeps!(live, |n| reassigned_input(n, None));
}

#[test]
fn a_destructor_that_is_not_live() {
    for way in 0..=10 {
        println!("way {way}");
        loops!(live, |n| not_kept(n, way));
    }
}

#[test]
fn each_instance_decides_for_itself() {
    loops!(live, |n| generic(n, effect));
    keeps!(live, |n| generic(n, Tracked::new));
}

#[twice]
mod borrows {
    #[tailrec_mod_constr]
    pub fn of_local(n: u32, seen: &u32, way: u32) -> List<u32> {
        let (total, digits) = (seen % 1000 + n, [n, *seen]);
        let alias = &total;
        match way {
            _ if n == 0 => Nil,
            0 => Cons(total, Box::new(of_local(n - 1, &total, way))),
            1 => of_local(n - 1, &digits[0], way),
            2 => of_local(n - 1, alias, way),
            3 => of_local(n - 1, &(total + 1), way),
            4 => of_local(n - 1, digits.first().unwrap(), way),
            _ =>
            {
                #[tailcall(false)]
                of_local(n - 1, std::cmp::max(&total, seen), way)
            }
        }
    }

    #[tailrec_mod_constr]
    pub fn of_owner(list: Rc<Shared>, other: &Shared) -> u32 {
        match (&*list, other) {
            (Shared::More(_, rest), Shared::More(..)) => of_owner(rest.clone(), rest),
            _ => 0,
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn through_references(node: Option<&Node>, bytes: &[u8], end: &List) -> List<u32> {
        let Some(node) = node else { return Nil };
        let (next, _) = (&node.next, end);
        Cons(node.value.0, Box::new(through_references(next.as_deref(), &bytes[0..], &Nil)))
    }
}

#[test]
fn a_borrow_of_a_local() {
    for way in 0..=5 {
        println!("way {way}");
        recurses!(borrows, |n| of_local(n, &0, way));
    }
    recurses!(borrows, |n| of_owner(shared(n), &shared(1)));
}

#[test]
fn a_borrow_through_a_reference() {
    loops!(borrows, |n| through_references(nodes(0..n).as_deref(), b"", &Nil));
}

#[twice]
mod hidden {
    #[tailrec_mod_constr(strict)]
    pub fn returns(n: u32, limit: u32) -> List {
        Cons(
            Tracked::new(n),
            Box::new(Cons(
                Tracked::new(stop_at!(n, limit)),
                Box::new(
                    #[tailcall]
                    returns(n + 1, limit),
                ),
            )),
        )
    }

    #[tailrec_mod_constr]
    pub fn in_closure(n: u32) -> List<usize> {
        match n {
            0 => Nil,
            u32::MAX => in_closure(0),
            _ => (0..1).map(|_| Cons(0, Box::new(in_closure(n - 1)))).next().unwrap(),
        }
    }

    #[tailrec_mod_constr]
    pub fn in_macro(n: u32) -> bool {
        match n {
            0 => true,
            u32::MAX => in_macro(0),
            _ => matches!(in_macro(n - 1), true),
        }
    }

    #[tailrec_mod_constr]
    pub fn as_value(n: u32) -> u32 {
        if n == u32::MAX { as_value(0) } else { n.checked_sub(1).map_or(0, as_value) + 1 }
    }
}

#[test]
fn a_return_in_a_macro_abandons_the_round() {
    loops!(hidden, |n| returns(0, n));
}

#[test]
fn calls_out_of_reach_are_guarded() {
    recurses!(hidden, |n| in_closure(n));
    recurses!(hidden, |n| in_macro(n));
    recurses!(hidden, |n| as_value(n));
    let depth = scaled(50_000, 10);
    assert_eq!(on_stack(64, || hidden::marked::as_value(depth)), depth + 1);
    let list = on_stack(64, || live::marked::kept(scaled(10_000, 10), 3));
    assert_eq!(list, Nil);
}

#[tailrec_mod_constr]
fn map_tree(tree: Tree, f: &mut impl FnMut(u32) -> u32) -> Tree {
    match tree {
        Tree::Leaf => Tree::Leaf,
        Tree::Fork(left, x, right) => Tree::Fork(
            Box::new(
                #[tailcall]
                map_tree(*left, f),
            ),
            Tracked(f(x.0)),
            Box::new(map_tree(*right, f)),
        ),
    }
}

#[tailrec_mod_constr(strict)]
fn drops_guard_first(n: u32) -> List<u32> {
    let _guard = Tracked::new(n);
    hold!(n + 100);
    if n == 0 {
        Nil
    } else {
        Cons(
            n,
            Box::new(
                #[tailcall]
                drops_guard_first(n - 1),
            ),
        )
    }
}

#[tailrec_mod_constr(strict)]
fn statements_run_first(n: u32) -> List<u32> {
    if n == 0 {
        return Nil;
    }
    let rest = #[tailcall]
    statements_run_first(n - 1);
    let value = effect(n) * 2;
    Cons(value, Box::new(rest))
}

#[test]
fn consent_runs_the_call_last() {
    let spine = (1..=3)
        .fold(Tree::Leaf, |left, x| Tree::Fork(Box::new(left), Tracked(x), Box::new(zigzag(0))));
    let mut seen = Vec::new();
    let mapped = map_tree(spine, &mut |x| {
        seen.push(x);
        x * 10
    });
    assert_eq!(seen, [3, 2, 1]);
    let expected =
        "Fork(Fork(Fork(Leaf, Tracked(10), Leaf), Tracked(20), Leaf), Tracked(30), Leaf)";
    assert_eq!(format!("{mapped:?}"), expected);

    let events = logged(|| assert_eq!(statements_run_first(2), List::of([4, 2].into_iter())));
    assert_eq!(events, [Event::Effect(2), Event::Effect(1)]);
}

#[test]
fn consent_drops_values_first() {
    let events = logged(|| assert_eq!(drops_guard_first(1), List::of([1].into_iter())));
    let drops = events.iter().position(|event| *event == Event::Dropped(101)).unwrap();
    assert_eq!(
        events[drops..drops + 3],
        [Event::Dropped(101), Event::Dropped(1), Event::Effect(0)]
    );
}
