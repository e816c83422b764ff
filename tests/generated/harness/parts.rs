//! What generated recursive types are made of.

use std::any::Any;
use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub use std::cell::RefCell;
pub use std::collections::{BTreeMap, BTreeSet, HashMap, LinkedList, VecDeque};

use crate::trace::{Event, log};

/// Logs all that is done with it, unless its number is zero.
#[derive(Eq)]
pub struct Loud(u32);

impl Loud {
    fn logging(&self, event: fn(u32) -> Event) -> u32 {
        if self.0 != 0 {
            log(event(self.0));
        }
        self.0
    }
}

impl Clone for Loud {
    fn clone(&self) -> Self {
        Self(self.logging(Event::Made))
    }
}

impl Drop for Loud {
    fn drop(&mut self) {
        self.logging(Event::Dropped);
    }
}

impl PartialEq for Loud {
    fn eq(&self, other: &Self) -> bool {
        self.logging(Event::Effect) == other.0
    }
}

#[expect(clippy::non_canonical_partial_ord_impl, reason = "a call of `cmp` in its place must show")]
impl PartialOrd for Loud {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.logging(Event::Read).partial_cmp(&other.0)
    }
}

impl Ord for Loud {
    fn cmp(&self, other: &Self) -> Ordering {
        self.logging(Event::Effect).cmp(&other.0)
    }
}

impl Hash for Loud {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.logging(Event::Effect).hash(state);
    }
}

impl fmt::Debug for Loud {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.logging(Event::Effect).fmt(f)
    }
}

/// Numbers the parts of one value. The default gives only zeros.
#[derive(Default)]
pub struct Ids {
    next: Cell<u32>,
    /// The number that is replaced by a much larger one.
    odd_one: u32,
    watchers: RefCell<Vec<Box<dyn Any>>>,
}

impl Ids {
    pub(crate) fn counting(odd_one: u32) -> Self {
        Self { next: Cell::new(1), odd_one, ..Self::default() }
    }

    pub fn number(&self) -> u32 {
        match self.next.get() {
            0 => 0,
            id => self.next.replace(id + 1) | u32::from(id == self.odd_one) << 30,
        }
    }

    pub fn loud(&self) -> Loud {
        Loud(self.number())
    }

    /// An `Rc` that a `Weak` points to for as long as this lives.
    pub fn watched<T: 'static>(&self, target: T) -> Rc<T> {
        let pointer = Rc::new(target);
        self.watchers.borrow_mut().push(Box::new(Rc::downgrade(&pointer)));
        pointer
    }
}

/// Lets a generic type's `leaf` make a value of its parameter.
pub trait Part: From<Loud> + Ord + 'static {}

impl Part for Loud {}

macro_rules! with_derives {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $item
    )*};
}

with_derives! {
    pub struct Spanned<T>(pub T, pub Loud);
}

/// Types with the names of those that the macros know, and with destructors of their own.
pub mod own {
    use std::boxed::Box as Cell;

    use super::Loud;

    with_derives! {
        pub struct Box<T>(pub Loud, pub Cell<T>);
        pub struct Deep<T>(pub T, pub Loud);
        pub struct Vec<T>(pub std::vec::Vec<T>, pub Loud);
        pub enum Option<T> { None(Loud), Some(T) }
    }
}
