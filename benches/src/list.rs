//! The list that is measured, and its elements.

use std::{iter, mem};

use List::{Cons, Nil};

pub enum List<T> {
    Nil,
    Cons(T, Box<List<T>>),
}

/// A list that drops in a loop.
pub struct Owned<T>(pub List<T>);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        let mut list = mem::replace(&mut self.0, Nil);
        while let Cons(_, rest) = list {
            list = *rest;
        }
    }
}

impl<T: Item> Owned<T> {
    pub fn keys(&self) -> Vec<u64> {
        let cells = iter::successors(Some(&self.0), |list| match list {
            Nil => None,
            Cons(_, rest) => Some(rest),
        });
        cells.filter_map(|list| if let Cons(x, _) = list { Some(x.key()) } else { None }).collect()
    }
}

/// A list with these keys, allocated from the front.
pub fn list<T: Item>(keys: impl IntoIterator<Item = u64>) -> List<T> {
    let mut head = Nil;
    let mut end = &mut head;
    for key in keys {
        end = push(end, T::new(key));
    }
    head
}

/// Puts `item` at the end of a list, and gives the new end.
#[inline(always)]
pub fn push<T>(end: &mut List<T>, item: T) -> &mut List<T> {
    // The end is `Nil`, so there is nothing to drop.
    mem::forget(mem::replace(end, Cons(item, Box::new(Nil))));
    let Cons(_, rest) = end else { unreachable!() };
    rest
}

pub trait Item: Clone + Send + Sync {
    const NAME: &str;

    fn new(key: u64) -> Self;
    fn key(&self) -> u64;
    fn key_mut(&mut self) -> &mut u64;

    /// The function that lists are mapped with.
    fn next(mut self) -> Self {
        *self.key_mut() = self.key().wrapping_mul(3) ^ 1;
        self
    }
}

impl Item for u64 {
    const NAME: &str = "u64";

    fn new(key: u64) -> Self {
        key
    }

    fn key(&self) -> u64 {
        *self
    }

    fn key_mut(&mut self) -> &mut u64 {
        self
    }
}

/// A larger element, with drop glue and a niche. Its text is empty, so that only cells allocate.
#[derive(Clone)]
pub struct Record {
    key: u64,
    _text: String,
}

impl Item for Record {
    const NAME: &str = "record";

    fn new(key: u64) -> Self {
        Self { key, _text: String::new() }
    }

    fn key(&self) -> u64 {
        self.key
    }

    fn key_mut(&mut self) -> &mut u64 {
        &mut self.key
    }
}
