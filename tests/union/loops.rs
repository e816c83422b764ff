//! `#[tailrec_mod_constr]` fills holes in boxed variants, and reuses their cells.

use modcons::{tailrec_mod_constr, with_stack_limit};

use crate::prelude::*;

#[inline_union]
#[derive(Clone, Debug, PartialEq)]
pub enum List<T = Tracked> {
    Nil,
    #[boxed]
    Cons(T, List<T>),
}

#[inline_union]
#[derive(Clone, Debug, PartialEq)]
pub enum Tree {
    Leaf,
    #[boxed]
    Fork(Tree, Tracked, Tree),
    #[boxed]
    Note(Tracked, Tree),
    #[boxed]
    Mark(Tracked, Tree),
}

pub struct Impostor;

impl Impostor {
    #[allow(non_snake_case)]
    fn Cons(first: Tracked, rest: List) -> List {
        List::Cons(Tracked::new(first.0 + 100), rest)
    }
}

#[twice]
mod cases {
    #[tailrec_mod_constr(strict)]
    pub fn range(from: u32, to: u32) -> List {
        if from == to { List::Nil } else { List::Cons(Tracked::new(from), range(from + 1, to)) }
    }

    #[tailrec_mod_constr(strict)]
    pub fn map<A, B>(list: List<A>, f: impl Fn(A) -> B) -> List<B> {
        match list.unpack() {
            ListOwned::Nil => List::Nil,
            ListOwned::Cons(x, rest) => List::Cons(f(x), map(rest, f)),
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn evens(list: List) -> List {
        let ListOwned::Cons(x, rest) = list.unpack() else { return List::Nil };
        let is_even = effect(x.0) & 1 == 0;
        if is_even {
            let rest = evens(rest);
            List::Cons(x, rest)
        } else {
            evens(rest)
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn merge(left: List, right: List) -> List {
        match (left.unpack(), right.unpack()) {
            (ListOwned::Nil, ListOwned::Nil) => List::Nil,
            (ListOwned::Nil, ListOwned::Cons(x, rest))
            | (ListOwned::Cons(x, rest), ListOwned::Nil) => List::Cons(x, rest),
            (ListOwned::Cons(x, xs), ListOwned::Cons(y, ys)) if effect(x.0) <= y.0 => {
                List::Cons(x, merge(xs, List::Cons(y, ys)))
            }
            (ListOwned::Cons(x, xs), ListOwned::Cons(y, ys)) => {
                List::Cons(y, merge(List::Cons(x, xs), ys))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn doubled(list: &List, limit: u32) -> Result<List, u32> {
        match list.view() {
            ListRef::Nil => Ok(List::Nil),
            ListRef::Cons(x, _) if x.0 == limit => Err(limit),
            ListRef::Cons(x, rest) => {
                Ok(List::Cons(x.clone(), List::Cons(x.clone(), doubled(rest, limit)?)))
            }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn zigzag(depth: u32) -> Tree {
        let value = Tracked::new(depth);
        match depth % 4 {
            _ if depth == 0 => Tree::Leaf,
            0 => Tree::Fork(zigzag(depth - 1), value, Tree::Leaf),
            1 => Tree::Fork(Tree::Leaf, value, zigzag(depth - 1)),
            2 => Tree::Note(value, zigzag(depth - 1)),
            _ => Tree::Mark(value, zigzag(depth - 1)),
        }
    }

    #[tailrec_mod_constr]
    pub fn mirror(tree: Tree) -> Tree {
        match tree.unpack() {
            TreeOwned::Leaf => Tree::Leaf,
            TreeOwned::Fork(left, x, right) => Tree::Fork(
                mirror(right),
                x,
                #[tailcall]
                mirror(left),
            ),
            TreeOwned::Note(x, inner) => Tree::Mark(x, mirror(inner)),
            TreeOwned::Mark(x, inner) => Tree::Note(x, mirror(inner)),
        }
    }

    #[tailrec_mod_constr]
    pub fn by_impostor(n: u32) -> List {
        if n == 0 { List::Nil } else { Impostor::Cons(Tracked::new(n), by_impostor(n - 1)) }
    }

    #[tailrec_mod_constr(strict)]
    pub mod pair {
        use super::*;

        #[tailrec_mod_constr]
        pub fn notes(n: u32) -> Tree {
            if n == 0 { Tree::Leaf } else { Tree::Note(Tracked::new(n), marks(n - 1)) }
        }

        #[tailrec_mod_constr]
        fn marks(n: u32) -> Tree {
            Tree::Mark(Tracked::new(n), notes(n))
        }
    }
}

impl<T> List<T> {
    #[tailrec_mod_constr(strict)]
    fn append(self, back: Self) -> Self {
        match self.unpack() {
            ListOwned::Nil => back,
            ListOwned::Cons(x, rest) => Self::Cons(x, rest.append(back)),
        }
    }
}

/// The value and the events of a run with a panic at effect `position`. Nothing may leak.
fn run<T: std::fmt::Debug>(
    position: usize,
    body: impl FnOnce() -> T,
) -> (Option<String>, Vec<Event>) {
    let mut text = None;
    let events = logged(|| {
        assert_no_leak(|| {
            let value = failing_at(position, body);
            allocation_counter::opt_out(|| text = value.as_ref().map(|value| format!("{value:?}")));
        });
    });
    (text, events)
}

macro_rules! agree_with_a_panic_anywhere {
    ($($name:ident: |$size:ident| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            for &$size in scaled::<&[u32]>(&[0, 1, 2, 5, 40], &[0, 1, 3]) {
                for position in 0.. {
                    let expected = run(position, || { use cases::plain::*; $body });
                    assert_eq!(run(position, || { use cases::marked::*; $body }), expected);
                    if expected.0.is_some() {
                        break;
                    }
                }
            }
        }
    )*};
}

agree_with_a_panic_anywhere! {
    mapping: |n| map(range(0, n), |x| (Tracked::new(x.0 + 1), x));
    filtering: |n| evens(range(0, n));
    merging: |n| merge(evens(range(0, n)), range(1, n + 1));
    failing: |n| (doubled(&range(0, n), 3), doubled(&range(0, n), n));
    several_variants: |n| zigzag(n);
    two_children: |n| mirror(zigzag(n));
    a_function_of_the_same_name_is_called: |n| by_impostor(n);
    a_group: |n| pair::notes(n);
}

#[test]
fn a_million_elements_in_constant_stack_with_no_allocation() {
    use cases::marked::*;

    // `clone` recurses, and a 32-bit target has a quarter of the stack limit.
    const LENGTH: u32 = scaled(if usize::BITS < 64 { 100_000 } else { 1_000_000 }, 30);

    #[tailrec_mod_constr(strict)]
    fn numbers(from: u32) -> List<u32> {
        if from == LENGTH { List::Nil } else { List::Cons(from, numbers(from + 1)) }
    }

    has_size!(List<String>, 8);
    on_stack(128, || {
        assert_no_leak(|| {
            // The limit would end a recursion under the guard.
            let list = with_stack_limit(1 << 20, || numbers(0));
            let copy = list.clone();
            assert!(copy == list);
            let work = || with_stack_limit(1 << 20, || map(list.append(copy), |x| x as i32 - 1));
            let (mapped, allocations) = counting_allocations(work);
            assert_eq!((mapped.as_cons().map(|(x, _)| *x), allocations), (Some(-1), 0));
        });
    });
}

#[test]
fn rebuilding_a_variant_reuses_its_cell() {
    use cases::marked::*;

    // `evens` keeps the odd values, and more than these would need a buffer.
    let (left, right, few, tree) = (range(0, 100), range(50, 150), range(0, 60), zigzag(20));
    assert_eq!(counting_allocations(|| (merge(left, right), evens(few), mirror(tree))).1, 0);
}
