//! A list library, written the plain recursive way.

use super::tailrec_mod_constr;

use List::{Cons, Nil};

pub enum List<T> {
    Nil,
    Cons(T, Box<List<T>>),
}

#[tailrec_mod_constr(strict)]
pub fn init<T>(from: usize, to: usize, mut f: impl FnMut(usize) -> T) -> List<T> {
    if from >= to { Nil } else { Cons(f(from), Box::new(init(from + 1, to, f))) }
}

#[tailrec_mod_constr(strict)]
pub fn map<A, B>(list: List<A>, f: impl Fn(A) -> B) -> List<B> {
    match list {
        Nil => Nil,
        Cons(x, rest) => Cons(f(x), Box::new(map(*rest, f))),
    }
}

#[tailrec_mod_constr(strict)]
pub fn map2<A, B, C>(left: &List<A>, right: &List<B>, f: impl Fn(&A, &B) -> C) -> List<C> {
    match (left, right) {
        (Cons(x, xs), Cons(y, ys)) => Cons(f(x, y), Box::new(map2(xs, ys, f))),
        _ => Nil,
    }
}

#[tailrec_mod_constr(strict)]
pub fn filter<T>(list: List<T>, keep: impl Fn(&T) -> bool) -> List<T> {
    match list {
        Nil => Nil,
        Cons(x, rest) if keep(&x) => Cons(x, Box::new(filter(*rest, keep))),
        Cons(_, rest) => filter(*rest, keep),
    }
}

#[tailrec_mod_constr(strict)]
pub fn filter_map<A, B>(list: List<A>, f: impl Fn(A) -> Option<B>) -> List<B> {
    let Cons(x, rest) = list else { return Nil };
    if let Some(y) = f(x) { Cons(y, Box::new(filter_map(*rest, f))) } else { filter_map(*rest, f) }
}

#[tailrec_mod_constr(strict)]
pub fn append<T>(front: List<T>, back: List<T>) -> List<T> {
    match front {
        Nil => back,
        Cons(x, rest) => Cons(x, Box::new(append(*rest, back))),
    }
}

#[tailrec_mod_constr(strict)]
pub fn take_while<T: Clone>(list: &List<T>, keep: impl Fn(&T) -> bool) -> List<T> {
    match list {
        Cons(x, rest) if keep(x) => Cons(x.clone(), Box::new(take_while(rest, keep))),
        _ => Nil,
    }
}

#[tailrec_mod_constr(strict)]
pub fn merge<T: Ord>(left: List<T>, right: List<T>) -> List<T> {
    match (left, right) {
        (Nil, rest) | (rest, Nil) => rest,
        (Cons(x, xs), Cons(y, ys)) => {
            if x <= y {
                Cons(x, Box::new(merge(*xs, Cons(y, ys))))
            } else {
                Cons(y, Box::new(merge(Cons(x, xs), *ys)))
            }
        }
    }
}

/// Consumes the list. Rust's own drop of a `List` would recurse.
#[tailrec_mod_constr(strict)]
pub fn fold<T, A>(list: List<T>, start: A, mut f: impl FnMut(A, T) -> A) -> A {
    match list {
        Nil => start,
        Cons(x, rest) => fold(*rest, f(start, x), f),
    }
}

pub enum Tree<T> {
    Leaf,
    Node(Box<Tree<T>>, T, Box<Tree<T>>),
}

#[tailrec_mod_constr(strict)]
pub fn insert<T: Ord>(tree: Tree<T>, new: T) -> Tree<T> {
    use Tree::{Leaf, Node};
    match tree {
        Leaf => Node(Box::new(Leaf), new, Box::new(Leaf)),
        Node(left, old, right) => match new.cmp(&old) {
            std::cmp::Ordering::Less => Node(Box::new(insert(*left, new)), old, right),
            std::cmp::Ordering::Equal => Node(left, old, right),
            std::cmp::Ordering::Greater => Node(left, old, Box::new(insert(*right, new))),
        },
    }
}
