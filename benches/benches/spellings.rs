//! Each way to write a by-value `map` under `#[tailrec_mod_constr]`, beside the plain one.

use std::rc::Rc;

use criterion::{Criterion, criterion_group, criterion_main};
use modcons::{Deep, tailrec_mod_constr};
use modcons_benches::list::List::{self, Cons, Nil};
use modcons_benches::list::{Item, Owned, list};
use modcons_benches::{SIZES, time};

#[tailrec_mod_constr(strict)]
fn plain(list: List<u64>) -> List<u64> {
    match list {
        Nil => Nil,
        Cons(x, rest) => Cons(x.next(), Box::new(plain(*rest))),
    }
}

#[tailrec_mod_constr(strict)]
fn named(list: List<u64>) -> List<u64> {
    let Cons(x, rest) = list else { return Nil };
    let y = x.next();
    let rest = named(*rest);
    Cons(y, rest.into())
}

#[tailrec_mod_constr(strict)]
fn failing(list: List<u64>) -> Result<List<u64>, String> {
    match list {
        Nil => Ok(Nil),
        Cons(u64::MAX, _) => Err("too large".to_owned()),
        Cons(x, rest) => Ok(Cons(x.next(), Box::new(failing(*rest)?))),
    }
}

trait Method {
    fn method(self) -> Self;
}

impl Method for List<u64> {
    #[tailrec_mod_constr(strict)]
    fn method(self) -> Self {
        match self {
            Nil => Nil,
            Cons(x, rest) => Cons(x.next(), Box::new(rest.method())),
        }
    }
}

#[tailrec_mod_constr(strict)]
mod pair {
    use super::{Cons, Item, List, Nil};

    #[tailrec_mod_constr]
    pub fn even(list: List<u64>) -> List<u64> {
        let Cons(x, rest) = list else { return Nil };
        Cons(x.next(), Box::new(odd(*rest)))
    }

    #[tailrec_mod_constr]
    fn odd(list: List<u64>) -> List<u64> {
        let Cons(x, rest) = list else { return Nil };
        Cons(x + 1, Box::new(even(*rest)))
    }
}

#[modcons::stack_safe]
struct Node {
    next: Option<Box<Node>>,
    value: u64,
}

#[tailrec_mod_constr(strict)]
fn update(link: Option<Box<Node>>) -> Option<Box<Node>> {
    let mut node = link?;
    node.value = node.value.next();
    node.next = update(node.next.take());
    Some(node)
}

struct Open {
    value: u64,
    next: Option<Deep<Box<Open>>>,
}

#[tailrec_mod_constr(strict)]
fn deep(Open { value, next }: Open) -> Open {
    match next {
        None => Open { value: value.next(), next: None },
        Some(next) => Open { value: value.next(), next: Some(deep(next.into_value()).into()) },
    }
}

struct Bare {
    value: u64,
    next: Option<Box<Bare>>,
}

#[tailrec_mod_constr(strict)]
fn closure(link: Option<Box<Bare>>) -> Option<Box<Bare>> {
    link.map(|node| Box::new(Bare { value: node.value.next(), next: closure(node.next) }))
}

#[derive(Clone)]
enum Counted {
    End,
    More(u64, Rc<Counted>),
}

#[tailrec_mod_constr(strict)]
fn counted(list: Counted) -> Counted {
    let Counted::More(x, rest) = list else { return Counted::End };
    Counted::More(x.next(), Rc::new(counted(Rc::unwrap_or_clone(rest))))
}

/// Drops its value with a function that does so in a loop.
struct Dismantled<T>(Option<T>, fn(T) -> Option<T>);

impl<T> Drop for Dismantled<T> {
    fn drop(&mut self) {
        while let Some(value) = self.0.take() {
            self.0 = self.1(value);
        }
    }
}

fn spellings(_: &mut Criterion) {
    for size in SIZES {
        let id = |spelling| ("spelling", spelling, size);
        let numbers = || list(0..size);
        time(id("plain"), numbers, |list| Owned(plain(list)));
        time(id("named"), numbers, |list| Owned(named(list)));
        time(id("failing"), numbers, |list| Owned(failing(list).unwrap()));
        time(id("method"), numbers, |list| Owned(list.method()));
        time(id("pair"), numbers, |list| Owned(pair::even(list)));

        let nodes = || (0..size).fold(None, |next, value| Some(Box::new(Node { next, value })));
        time(id("update"), nodes, update);
        let nodes = || (0..size).fold(None, |next, value| Some(Box::new(Bare { value, next })));
        time(id("closure"), nodes, |link| Dismantled(closure(link), |node| node.next));
        let link = |next: Open, value| Open { value, next: Some(next.into()) };
        time(id("deep"), || (0..size).fold(Open { value: 0, next: None }, link), deep);
        let cells = || (0..size).fold(Counted::End, |rest, x| Counted::More(x, rest.into()));
        time(id("counted"), cells, |list| {
            Dismantled(Some(counted(list)), |list| match list {
                Counted::End => None,
                Counted::More(_, rest) => Rc::into_inner(rest),
            })
        });
    }
}

criterion_group!(benches, spellings);
criterion_main!(benches);
