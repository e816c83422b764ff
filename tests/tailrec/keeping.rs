//! A value that is alive at a looping call is dropped when the original drops it.

use crate::compare::{Growth, SEES_GROWTH, agree_at, growth, limit_panic};
use crate::prelude::*;

/// Its destructor checks that it runs at an aligned address.
#[repr(align(256))]
pub struct Aligned(pub Tracked);

impl Drop for Aligned {
    fn drop(&mut self) {
        assert!(std::ptr::from_mut(self).is_aligned());
    }
}

pub struct Empty;

impl Drop for Empty {
    fn drop(&mut self) {
        log(Event::Dropped(999));
    }
}

/// Larger than what a loop keeps without a buffer.
pub struct Bulky(pub Tracked, pub [u32; 250]);

impl Drop for Bulky {
    fn drop(&mut self) {
        assert!(self.1 == [self.0.0; 250]);
    }
}

#[twice]
mod variables {
    #[tailrec_mod_constr(strict)]
    pub fn parameters(first: Tracked, n: u32, _second: Tracked) -> u32 {
        if n == 0 { first.0 } else { parameters(Tracked::new(n), n - 1, Tracked::new(n + 100)) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn one_passed_on(n: u32, older: Tracked, _newer: Tracked) -> u32 {
        if n == 0 { 0 } else { one_passed_on(n - 1, Tracked::new(n), older) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn locals(n: u32) -> List {
        let _outer = Tracked::new(n + 100);
        if n == 0 {
            return Nil;
        }
        let head = Tracked::new(n);
        let _inner = Tracked::new(n + 200);
        Cons(
            head,
            Box::new({
                let _youngest = Tracked::new(n + 300);
                locals(n - 1)
            }),
        )
    }

    #[tailrec_mod_constr(strict)]
    pub fn around_a_later_field(n: u32) -> Backwards<Tracked> {
        let _older = Tracked::new(n + 100);
        let last = Tracked::new(n);
        let _younger = Tracked::new(n + 200);
        if n == 0 {
            return Backwards::Start;
        }
        Backwards::Snoc(Box::new(around_a_later_field(n - 1)), last)
    }

    #[tailrec_mod_constr(strict)]
    pub fn shadowed(n: u32, value: Tracked) -> u32 {
        let value = Tracked::new(value.0 + 100);
        let value = Tracked::new(value.0 + 100);
        let value = value.0 % 7;
        if n == 0 { value } else { shadowed(n - 1, Tracked::new(value)) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn declared_early(n: u32) -> u32 {
        let _older;
        let _younger = Tracked::new(n);
        _older = Tracked::new(n + 100);
        if n == 0 { 0 } else { declared_early(n - 1) }
    }

    /// The rounds keep different types, and some build no node.
    #[tailrec_mod_constr(strict)]
    pub fn by_turns(n: u32) -> List {
        match n % 3 {
            _ if n == 0 => Nil,
            0 => {
                let _many = vec![Tracked::new(n), Tracked::new(n + 100)];
                by_turns(n - 1)
            }
            1 => {
                let _shared = Rc::new(Tracked::new(n + 200));
                Cons(Tracked::new(n), Box::new(by_turns(n - 1)))
            }
            _ => Cons(Tracked::new(n), Box::new(by_turns(n - 1))),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn any<T>(n: u32, make: fn(u32) -> T) -> List<u32> {
        let _value = make(n);
        if n == 0 { Nil } else { Cons(effect(n), Box::new(any(n - 1, make))) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn filter<T>(list: List<T>, wanted: impl Fn(&T) -> bool) -> List<T> {
        match list {
            Nil => Nil,
            Cons(x, rest) if wanted(&x) => Cons(x, Box::new(filter(*rest, wanted))),
            Cons(_x, rest) => filter(*rest, wanted),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn fallible(n: u32, bad: u32) -> Result<List, Tracked> {
        let _scope = Tracked::new(n + 100);
        match n % 3 {
            _ if n == bad => Err(Tracked::new(900)),
            _ if n == 0 => Ok(Nil),
            0 => fallible(n - 1, bad),
            1 => Ok(fallible(n - 1, bad)?),
            _ => Ok(Cons(Tracked::new(n), Box::new(fallible(n - 1, bad)?))),
        }
    }

    /// Gives how many of the cells are borrowed in the last round.
    #[tailrec_mod_constr(strict)]
    pub fn borrow_all(all: &[RefCell<u32>], next: usize) -> usize {
        let Some(cell) = all.get(next) else {
            return all.iter().filter(|cell| cell.try_borrow().is_err()).count();
        };
        let _borrow = cell.borrow_mut();
        borrow_all(all, next + 1)
    }

    /// Gives how many owners the last round sees.
    #[tailrec_mod_constr(strict)]
    pub fn count_owners(n: u32, owner: Rc<String>) -> usize {
        if n == 0 { Rc::strong_count(&owner) } else { count_owners(n - 1, Rc::clone(&owner)) }
    }

    pub struct Walker(pub Tracked);

    impl Walker {
        #[tailrec_mod_constr(strict)]
        pub fn by_value(self, n: u32) -> u32 {
            if n == 0 { self.0.0 } else { Self(Tracked::new(n)).by_value(n - 1) }
        }

        #[tailrec_mod_constr(strict)]
        pub fn boxed(self: Box<Self>, n: u32) -> List<u32> {
            let next = Box::new(Self(Tracked::new(n)));
            if n == 0 { Nil } else { Cons(self.0.0, Box::new(next.boxed(n - 1))) }
        }

        #[tailrec_mod_constr(strict)]
        pub fn counted(self: Rc<Self>, n: u32) -> usize {
            if n == 0 { Rc::strong_count(&self) } else { Rc::clone(&self).counted(n - 1) }
        }
    }
}

#[test]
fn parameters() {
    keeps!(variables, |n| parameters(Tracked::new(50), n, Tracked::new(51)));
    keeps!(variables, |n| one_passed_on(n, Tracked::new(50), Tracked::new(51)));
}

#[test]
fn locals_drop_among_the_fields() {
    keeps!(variables, |n| locals(n));
    keeps!(variables, |n| around_a_later_field(n));
    keeps!(variables, |n| by_turns(n));
}

#[test]
fn variables_drop_in_the_order_of_their_declaration() {
    keeps!(variables, |n| shadowed(n, Tracked::new(50)));
    keeps!(variables, |n| declared_early(n));
}

#[test]
fn a_generic_filter() {
    keeps!(variables, |n| filter(list(n), |x| effect(x.0) % 3 == 0));
    loops!(variables, |n| filter(numbers(n), |x| effect(*x) % 3 == 0));
}

#[test]
fn with_an_error_at_each_depth() {
    keeps!(variables, |n| fallible(n, u32::MAX));
    keeps!(variables, |n| fallible(n, 0));
    agrees!(variables, |bad| fallible(7, bad));
}

#[test]
fn the_last_round_sees_what_the_others_hold() {
    keeps!(variables, |n| borrow_all(&vec![RefCell::new(0); n as usize], 0));
    keeps!(variables, |n| count_owners(n, Rc::default()));
}

#[test]
fn receivers() {
    keeps!(variables, |n| Walker(Tracked::new(50)).by_value(n));
    keeps!(variables, |n| Box::new(Walker(Tracked::new(50))).boxed(n));
    keeps!(variables, |n| Rc::new(Walker(Tracked::new(50))).counted(n));
}

#[test]
fn values_of_any_layout() {
    use variables::{marked, plain};

    fn compare<T>(size: u32, make: fn(u32) -> T) {
        let (plain, marked) = (|n| plain::any(n, make), |n| marked::any(n, make));
        agree_at(size, plain, marked);
        assert!(growth(plain, marked) == Growth::KeptValues || !SEES_GROWTH);
    }

    compare(scaled(7, 4), |n| Aligned(Tracked::new(n)));
    compare(3, |n| Bulky(Tracked::new(n), [n; 250]));
    compare(3, |_| Empty);
    compare(3, |n| Box::new(Tracked::new(n)) as Box<dyn Send>);
}

#[test]
#[cfg_attr(miri, ignore = "slow, and `values_of_any_layout` also needs a buffer")]
fn more_values_than_fit_without_a_buffer() {
    use variables::{marked, plain};

    assert!(agree_at(100, plain::by_turns, marked::by_turns) > 0);
    agree_at(100, |n| plain::fallible(n, 0), |n| marked::fallible(n, 0));
}

#[test]
fn plain_data_is_not_kept() {
    loops!(variables, |n| any(n, |n| [n; 300]));
    loops!(plain_data, |n| texts(n, String::new(), Vec::new()));
}

#[twice]
mod plain_data {
    #[tailrec_mod_constr(strict)]
    pub fn texts(n: u32, name: String, _words: Vec<Option<Box<str>>>) -> usize {
        let _index = std::collections::BTreeMap::from([(n, name.clone())]);
        if n == 0 { name.len() } else { texts(n - 1, n.to_string(), vec![Some("a".into())]) }
    }
}

#[twice]
mod groups {
    #[tailrec_mod_constr(strict)]
    pub mod side_by_side {
        use super::*;

        #[tailrec_mod_constr]
        pub fn entry(n: u32, bad: u32, _from: Tracked) -> Result<List, Tracked> {
            if n == bad {
                return Err(Tracked::new(900));
            } else if n == 0 {
                return Ok(Nil);
            }
            Ok(Cons(Tracked::new(n), Box::new(gap(n, bad, vec![Tracked::new(n + 100)])?)))
        }

        #[tailrec_mod_constr]
        fn gap(n: u32, bad: u32, _from: Vec<Tracked>) -> Result<List, Tracked> {
            let _empty = Empty;
            entry(n - 1, bad, Tracked::new(n + 200))
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn outer(n: u32, _from: Tracked) -> List {
        #[tailrec_mod_constr]
        fn inner(n: u32, _from: Box<Tracked>) -> List {
            let _own = Tracked::new(n + 100);
            Cons(Tracked::new(n), Box::new(outer(n - 1, Tracked::new(n + 200))))
        }

        let _own = Tracked::new(n + 300);
        if n == 0 { Nil } else { inner(n, Box::new(Tracked::new(n + 400))) }
    }

    /// Each round starts a loop of its own, which keeps values too.
    #[tailrec_mod_constr]
    pub fn both_sides(n: u32) -> Tree {
        let _own = Tracked::new(n + 100);
        if n == 0 {
            return Tree::Leaf;
        }
        Tree::Fork(Box::new(both_sides(n / 2)), Tracked::new(n), Box::new(both_sides(n - 1)))
    }
}

#[test]
fn in_a_shared_loop() {
    keeps!(groups, |n| side_by_side::entry(n, u32::MAX, Tracked::new(50)));
    agrees!(groups, |bad| side_by_side::entry(5, bad, Tracked::new(50)));
}

#[test]
fn in_a_loop_of_nested_functions() {
    keeps!(groups, |n| outer(n, Tracked::new(50)));
}

#[test]
fn in_a_loop_that_runs_inside_another() {
    agrees!(groups, buffers = 10, |n| both_sides(n));
}

#[twice]
mod stuck {
    pub struct Reads<'a>(&'a Tracked);

    impl Drop for Reads<'_> {
        fn drop(&mut self) {
            log(Event::Dropped(self.0.0 + 500));
        }
    }

    /// Its destructor logs whether it is still where it was told that it is.
    pub struct Placed(Cell<usize>);

    impl Drop for Placed {
        fn drop(&mut self) {
            log(Event::Dropped(u32::from(self.0.get() == std::ptr::from_mut(self).addr())));
        }
    }

    #[tailrec_mod_constr]
    pub fn alive(n: u32, way: u32) -> u32 {
        match way {
            _ if n == 0 => 0,
            0 => {
                let owner = Tracked::new(n);
                let _reader = Reads(&owner);
                alive(n - 1, way)
            }
            1 => {
                let pinned = std::pin::pin!(Placed(Cell::new(0)));
                pinned.0.set(std::ptr::from_ref::<Placed>(&pinned).addr());
                alive(n - 1, way)
            }
            2 => {
                let value = Tracked::new(n);
                if effect(n) % 2 == 0 {
                    drop(value);
                }
                alive(n - 1, way)
            }
            3 => {
                let three = (Tracked::new(n), Tracked::new(n + 100), Tracked::new(n + 200));
                let (_first, ..) = three;
                alive(n - 1, way)
            }
            4 => {
                let pair = (Tracked::new(n), Tracked::new(n + 100));
                drop(pair.0);
                alive(n - 1, way)
            }
            5 => {
                let owner = Tracked::new(n);
                let _closure: Box<dyn Fn() -> u32> = Box::new(|| owner.id());
                alive(n - 1, way)
            }
            6 => {
                let owner = Tracked::new(n);
                let mut readers = Vec::new();
                readers.extend([Reads(&owner)]);
                alive(n - 1, way)
            }
            _ => alive(Tracked::new(n).id() - 1, way),
        }
    }

    /// The next round reads this one's local through a pointer.
    #[tailrec_mod_constr]
    pub fn pointed_to(n: u32, previous: *const Tracked) -> u32 {
        // SAFETY: it is null, or the caller's `own`, which is alive.
        let seen = unsafe { previous.as_ref() }.map_or(0, Tracked::id);
        let own = Tracked::new(seen + 1);
        if n == 0 { seen } else { pointed_to(n - 1, &raw const own) }
    }
}

#[test]
fn a_value_that_cannot_move_keeps_the_call_ordinary() {
    for way in 0..=7 {
        println!("way {way}");
        recurses!(stuck, |n| alive(n, way));
    }
    recurses!(stuck, |n| pointed_to(n, std::ptr::null()));
}

/// Counts down when it is dropped, and logs nothing.
struct Ticket<'a>(&'a Cell<u32>);

impl<'a> Ticket<'a> {
    fn new(open: &'a Cell<u32>) -> Self {
        open.set(open.get() + 1);
        Self(open)
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

#[tailrec_mod_constr(strict)]
fn hoard(rounds: u32, open: &Cell<u32>) -> u32 {
    let _ticket = Ticket::new(open);
    if rounds == 0 { open.get() } else { hoard(rounds - 1, open) }
}

#[tailrec_mod_constr(strict)]
fn serve<'a>(rounds: u32, open: &'a Cell<u32>, _previous: Ticket<'a>) -> u32 {
    let _ticket = Ticket::new(open);
    if rounds == 0 {
        return open.get();
    }
    #[tailcall]
    serve(rounds - 1, open, Ticket::new(open))
}

#[test]
#[cfg_attr(miri, ignore = "needs the stack limit")]
fn kept_values_count_towards_the_stack_limit() {
    on_stack(128, || {
        let open = Cell::new(0);
        // Each run gives back all that it was charged.
        for _ in 0..5 {
            let message = limit_panic(1024, || hoard(u32::MAX, &open)).unwrap();
            assert!(message.contains("`#[tailcall]`"), "{message}");
            assert_eq!(open.get(), 0);
            assert_eq!(modcons::with_stack_limit(1 << 20, || hoard(100_000, &open)), 100_001);
        }
    });
}

#[test]
fn tailcall_gives_a_loop_in_constant_memory() {
    on_stack(64, || {
        let (open, rounds) = (Cell::new(0), scaled(1_000_000, 100));
        let run =
            || modcons::with_stack_limit(64 << 10, || serve(rounds, &open, Ticket::new(&open)));
        assert_eq!(counting_allocations(run), (2, 0));
        assert_eq!(open.get(), 0);
    });
}

#[twice]
mod collections {
    pub struct Batch {
        _before: Tracked,
        items: Vec<Tracked>,
        name: String,
        _after: Tracked,
    }

    fn batch(n: u32) -> Batch {
        let (items, name) = (vec![Tracked::new(n)], n.to_string());
        Batch { _before: Tracked::new(n + 100), items, name, _after: Tracked::new(n + 200) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn emptied(n: u32, _name: String) -> usize {
        let batch = batch(n);
        let count = batch.items.into_iter().filter(|item| item.0 > 0).count();
        if n == 0 { count } else { emptied(n - 1, batch.name) }
    }
}

#[test]
fn a_value_that_lacks_a_string_or_a_collection() {
    keeps!(collections, |n| emptied(n, String::new()));
}

#[twice]
mod beside_recursion {
    #[derive(Debug)]
    pub enum Shape {
        End,
        Left(u32, Box<Shape>),
        Right(Tracked, Box<Shape>),
    }

    #[tailrec_mod_constr]
    pub fn count(n: u32, is_outer: bool) -> u32 {
        let _held = Tracked::new(n);
        let inner = if is_outer && n == 2 { count(12, false) } else { 0 };
        effect(inner);
        if n == 0 { 7 } else { count(n - 1, is_outer) }
    }

    #[tailrec_mod_constr]
    pub fn shapes(n: u32, is_outer: bool) -> Option<Shape> {
        let _held = Tracked::new(n);
        if is_outer && n == 2 {
            shapes(12, false)?;
        }
        match n % 2 {
            _ if n == 0 => (!is_outer).then_some(Shape::End),
            0 => Some(Shape::Left(effect(n), Box::new(shapes(n - 1, is_outer)?))),
            _ => Some(Shape::Right(Tracked::new(n + 50), Box::new(shapes(n - 1, is_outer)?))),
        }
    }
}

#[test]
fn a_function_that_also_recurses_keeps_its_values() {
    for is_outer in [false, true] {
        keeps!(beside_recursion, buffers = 2, |n| count(n, is_outer));
        keeps!(beside_recursion, buffers = 2, |n| shapes(n, is_outer));
    }
}
