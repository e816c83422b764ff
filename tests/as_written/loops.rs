//! With the other attributes, in either order: calls still loop, and cells are still reused.

use modcons::with_stack_limit;

use crate::prelude::*;

#[inline_union]
#[derive(Clone, Debug, PartialEq)]
enum List<T> {
    Nil,
    #[boxed]
    Cons(T, List<T>),
}

#[inline_union]
#[derive(Clone, Debug, PartialEq)]
enum Expr {
    Num(i32),
    Var(char),
    #[boxed]
    Add(Expr, Expr),
}

#[inline_union]
#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Leaf,
    #[boxed]
    Node {
        left: Tree,
        key: u32,
        right: Tree,
    },
}

#[stack_safe]
#[derive(Clone, Debug, PartialEq)]
enum Chain {
    End,
    Link(u32, Box<Chain>),
    Named { id: u32, next: Box<Chain> },
}

const LONG: u32 = scaled(100_000, 100);

fn range(to: u32) -> List<u32> {
    (0..to).rfold(List::Nil, |rest, n| List::Cons(n, rest))
}

#[as_written(List)]
#[tailrec_mod_constr(strict)]
fn map<A, B>(list: List<A>, f: impl Fn(A) -> B) -> List<B> {
    match list {
        List::Nil => List::Nil,
        List::Cons(x, rest) => List::Cons(f(x), map(rest, f)),
    }
}

#[tailrec_mod_constr(strict)]
#[as_written(List)]
fn evens(list: List<u32>) -> List<u32> {
    use List::*;
    match list {
        Cons(x, rest) if x % 2 == 0 => Cons(x, evens(rest)),
        Cons(_, rest) => evens(rest),
        Nil => Nil,
    }
}

#[as_written(List)]
#[tailrec_mod_constr(strict)]
fn merge<T: Ord>(left: List<T>, right: List<T>) -> List<T> {
    use List::*;
    match (left, right) {
        (Nil, rest) | (rest, Nil) => rest,
        (Cons(x, xs), Cons(y, ys)) if x <= y => Cons(x, merge(xs, Cons(y, ys))),
        (left, Cons(y, ys)) => Cons(y, merge(left, ys)),
    }
}

#[tailrec_mod_constr(strict)]
impl<T> List<T> {
    #[as_written(Self)]
    #[tailrec_mod_constr(strict)]
    fn len(&self, seen: usize) -> usize {
        if let Self::Cons(_, rest) = self { rest.len(seen + 1) } else { seen }
    }

    #[tailrec_mod_constr(strict)]
    #[as_written(Self)]
    fn skip(self, count: u32) -> Self {
        if count == 0 {
            return self;
        }
        let Self::Cons(_, rest) = self else { return Self::Nil };
        rest.skip(count - 1)
    }

    #[as_written(Self)]
    #[tailrec_mod_constr(strict)]
    fn push(&mut self, value: T) {
        match self {
            Self::Nil => *self = Self::Cons(value, Self::Nil),
            Self::Cons(_, rest) => rest.push(value),
        }
    }
}

#[as_written(Expr)]
#[tailrec_mod_constr(strict)]
fn add(a: Expr, b: Expr) -> Expr {
    use Expr::*;
    match (a, b) {
        (Num(a), Num(b)) => Num(a + b),
        (Num(0), e) | (e, Num(0)) => e,
        (Num(a), Add(Num(b), e)) => add(Num(a + b), e),
        (a, b) => Add(a, b),
    }
}

#[reuse_cells]
#[as_written(Expr)]
fn mirror(expr: Expr) -> Expr {
    match expr {
        Expr::Add(a, b) => Expr::Add(mirror(b), mirror(a)),
        leaf => leaf,
    }
}

#[stack_safe]
#[as_written(Expr)]
fn total(expr: Expr) -> i32 {
    match expr {
        Expr::Num(n) => n,
        Expr::Var(_) => 0,
        Expr::Add(a, b) => total(a) + total(b),
    }
}

#[as_written(Tree)]
#[tailrec_mod_constr(strict)]
fn insert(tree: Tree, new: u32) -> Tree {
    match tree {
        Tree::Leaf => Tree::Node { left: Tree::Leaf, key: new, right: Tree::Leaf },
        Tree::Node { left, key, right } if new < key => {
            Tree::Node { left: insert(left, new), key, right }
        }
        Tree::Node { left, key, right } => Tree::Node { left, key, right: insert(right, new) },
    }
}

#[as_written(Chain)]
#[tailrec_mod_constr(strict)]
fn bump(chain: Chain) -> Chain {
    match chain {
        Chain::End => Chain::End,
        Chain::Link(n, next) => Chain::Link(n + 1, Box::new(bump(*next))),
        Chain::Named { id, next } => Chain::Named { id: id + 1, next: Box::new(bump(*next)) },
    }
}

/// Runs `body` with no room to recurse or to keep values, and gives the number of its allocations.
fn looping<T>(body: impl FnOnce() -> T + Send) -> (T, u64)
where
    T: Send,
{
    on_stack(256, || with_stack_limit(64 << 10, || counting_allocations(body)))
}

#[test]
fn a_match_by_value_loops_and_reuses_its_cell() {
    let list = range(LONG);
    let (list, allocations) = looping(|| evens(map(list, |x| x + 1)));
    assert_eq!((list.len(0), allocations), (LONG as usize / 2, 0));
    let other = range(LONG);
    let (list, allocations) = looping(|| merge(list, other));
    assert_eq!((list.len(0), allocations), (LONG as usize / 2 * 3, 0));
    let (mut list, _) = looping(|| list.skip(LONG));
    looping(|| list.push(7));
    assert_eq!(looping(|| list.len(0)), (LONG as usize / 2 + 1, 0));
}

#[test]
fn so_does_a_nested_one() {
    let sum = (0..LONG).fold(Expr::Var('x'), |rest, _| Expr::Add(Expr::Num(1), rest));
    let (sum, allocations) = looping(|| add(Expr::Num(1), sum));
    assert_eq!((sum, allocations), (Expr::Add(Expr::Num(LONG as i32 + 1), Expr::Var('x')), 0));
}

#[test]
fn so_does_one_with_named_fields() {
    let spine = (0..LONG).rfold(Tree::Leaf, |right, key| Tree::Node(Tree::Leaf, key, right));
    let (tree, allocations) = looping(|| insert(spine, LONG));
    assert_eq!(allocations, 1);
    assert!(tree == (0..=LONG).rfold(Tree::Leaf, |right, key| Tree::Node(Tree::Leaf, key, right)));
}

#[test]
fn so_does_one_on_a_marked_type() {
    let chain = |first| {
        (first..first + LONG).fold(Chain::End, |next, id| match (id - first) % 2 {
            0 => Chain::Link(id, Box::new(next)),
            _ => Chain::Named { id, next: Box::new(next) },
        })
    };
    let input = chain(0);
    let (bumped, allocations) = looping(|| bump(input));
    assert!(bumped == chain(1) && allocations == 0);
}

#[test]
fn what_does_not_loop_is_guarded_and_reuses() {
    let deep = |depth| (0..depth).fold(Expr::Num(1), |rest, _| Expr::Add(rest, Expr::Num(1)));
    let small = deep(20);
    assert_eq!(counting_allocations(|| total(mirror(small))), (21, 0));
    assert_eq!(on_stack(256, || total(mirror(deep(LONG)))), LONG as i32 + 1);
}

#[twice]
mod cases {
    #[stack_safe]
    #[derive(Debug)]
    pub enum Steps {
        Done,
        Count(u32, #[flat] Tracked),
        Then(#[flat] Tracked, Box<Steps>),
        Skip(#[flat] Tracked, Box<Steps>),
    }

    #[stack_safe(no_drop)]
    pub enum Noisy {
        Left(u32),
    }

    impl Drop for Noisy {
        fn drop(&mut self) {
            let Self::Left(n) = *self;
            log(Event::Dropped(n));
        }
    }

    #[as_written(Steps)]
    #[tailrec_mod_constr]
    fn run(steps: Steps, mark: Tracked) -> Steps {
        match steps {
            Steps::Done | Steps::Count(0, _) => Steps::Done,
            Steps::Count(n, _) => run(Steps::Count(n - 1, Tracked::new(n + 20)), mark),
            Steps::Then(own, rest) => Steps::Then(own, Box::new(run(*rest, Tracked::new(30)))),
            Steps::Skip(_, rest) => run(*rest, Tracked::new(mark.id() + 1)),
        }
    }

    pub fn what_a_round_leaves_is_dropped_after_the_call() -> Steps {
        let steps = (1..6).fold(Steps::Count(3, Tracked::new(0)), |rest, id| match id % 3 {
            0 => Steps::Then(Tracked::new(id), Box::new(rest)),
            _ => Steps::Skip(Tracked::new(id), Box::new(rest)),
        });
        run(steps, Tracked::new(10))
    }

    pub fn so_is_a_value_with_its_own_destructor() -> u32 {
        #[as_written(Noisy)]
        #[tailrec_mod_constr]
        fn down(noisy: Noisy) -> u32 {
            match noisy {
                Noisy::Left(0) => effect(0),
                Noisy::Left(n) => down(Noisy::Left(effect(n) - 1)),
            }
        }
        down(Noisy::Left(3))
    }
}

compare!(what_a_round_leaves_is_dropped_after_the_call, so_is_a_value_with_its_own_destructor);
