//! Code that is spelled as if it emptied or made a cell, and has to mean what it did.

use std::cell::RefCell;
use std::fmt::Debug;

use crate::prelude::*;

#[derive(Debug)]
pub struct Own(pub Tracked);

impl Own {
    pub fn into(self) -> u32 {
        effect(self.0.0)
    }

    pub fn unpack(&self) -> u32 {
        effect(41)
    }

    pub fn into_value(self) -> u32 {
        effect(42)
    }

    pub fn map(&self, change: impl Fn(u32) -> u32) -> u32 {
        change(self.0.0)
    }
}

pub struct Boxing(pub Tracked);

impl Boxing {
    pub fn into(self) -> Box<Self> {
        effect(43);
        Box::new(self)
    }
}

/// Its `into` takes every type that std's does, and does more.
#[derive(Debug)]
pub struct Generic(pub Tracked);

impl Generic {
    pub fn into<U: From<Self>>(mut self) -> U {
        self.0.0 += effect(47);
        U::from(self)
    }
}

pub struct Record {
    pub own: Own,
    pub name: Option<Tracked>,
    pub rest: Tracked,
}

fn record(n: u32) -> Record {
    Record {
        own: Own(Tracked::new(n)),
        name: Some(Tracked::new(n + 10)),
        rest: Tracked::new(n + 20),
    }
}

pub mod mine {
    #[derive(Debug)]
    pub struct Box<T>(pub T);

    impl<T> Box<T> {
        pub fn new(value: T) -> Self {
            crate::support::effect(44);
            Self(value)
        }
    }
}

#[twice]
mod cases {
    #[reuse_cells]
    pub fn own_methods(n: u32) -> (u32, u32, u32, u32, u32) {
        let own = Own(Tracked::new(n));
        let boxing = Boxing(Tracked::new(n + 1));
        let other = Own(Tracked::new(n + 3));
        let converted = (other.into(), Own(Tracked::new(n + 2)).into() + effect(1));
        (converted.0, converted.1, own.unpack(), boxing.into().0.0, own.into_value())
    }

    #[reuse_cells]
    pub fn own_generic_method(old: Box<Generic>) -> (Box<Generic>, Rc<Generic>, Option<Generic>) {
        let named = *old;
        (named.into(), Generic(Tracked::new(8)).into(), Generic(Tracked::new(9)).into())
    }

    #[reuse_cells]
    pub fn own_box(old: Box<Tracked>) -> impl Debug {
        use mine::Box;
        (Box::new(*old), Some(1).map(Box::new))
    }

    #[reuse_cells]
    pub fn other_conversions<S: Into<String>>(name: S, count: &mut u32) -> impl Debug + use<S> {
        let view: &mut u32 = std::convert::identity(&mut *count).into();
        *view += 1;
        let lent = std::convert::identity(count);
        let again: &mut u32 = lent.into();
        *again += 1;
        let text: Box<str> = name.into().as_str().into();
        let error: Box<dyn std::error::Error> = String::from("lost").into();
        let shared: Rc<[u32]> = Vec::from([*lent]).into();
        let maybe: Option<Tracked> = Tracked::new(3).into();
        (text, error, shared, maybe)
    }

    #[reuse_cells]
    pub fn coercions(old: Box<Tracked>) -> (Box<dyn Debug>, Box<[u32]>, Rc<dyn Debug>, usize) {
        let length: Box<dyn Fn(&str) -> usize> = Box::new(|text| text.len());
        let either: Box<dyn Debug> = if old.0 > 2 { Box::new(*old) } else { Box::new(1) };
        (either, Box::new([1, 2]), Rc::new("text"), length("four"))
    }

    #[reuse_cells]
    pub fn other_dereferences(n: u32) -> u32 {
        let (copied, shared, cell) = (Box::new(n), Rc::new(n), RefCell::new(n));
        let (guard, pairs) = (cell.borrow(), [(&1, &2)]);
        let captured = |extra: u32| *copied + *shared + extra;
        let sum: u32 = pairs.into_iter().map(|(a, b)| *a + *b).sum();
        *copied + *shared + *guard + captured(1) + captured(2) + sum + *copied
    }

    #[reuse_cells]
    pub fn other_temporaries<'a>(
        lent: Option<&'a mut &'a mut Option<u32>>,
        n: u32,
    ) -> Option<&'a mut u32> {
        let lock = std::sync::Mutex::new(n);
        let is_held = (*lock.lock().unwrap(), lock.try_lock().is_err());
        effect(u32::from(is_held.1) + *[n].first()? + *Some(Rc::new(n))? + *Some(Box::new(n))?);
        if let [first, ..] = *Some(Box::<[u32]>::from([n]))? {
            effect(first);
        }
        match *lent? {
            Some(inside) => Some(inside),
            None => None,
        }
    }

    #[reuse_cells]
    pub fn refilled(mut old: Box<Tracked>) -> Box<Tracked> {
        macro_rules! refill {
            ($boxed:ident, $value:expr) => {
                *$boxed = $value
            };
        }
        let value = *old;
        refill!(old, Tracked::new(value.0 + 1));
        old
    }

    #[reuse_cells]
    pub fn fields_of_no_box(plain: Record, lent: Option<&mut Record>) -> u32 {
        let _between = Tracked::new(50);
        let lent = lent.unwrap();
        let id = lent.own.map(effect) + lent.name.take().map_or(0, |name| name.0);
        id + plain.name.map_or(0, |name| name.0) + plain.own.map(effect)
    }

    #[reuse_cells]
    pub fn a_field_that_is_only_borrowed(boxed: Box<Record>) -> bool {
        let address = (&boxed.own as *const Own).addr();
        let _name = boxed.name;
        boxed.own.map(effect);
        address == (&boxed.own as *const Own).addr()
    }

    #[reuse_cells]
    pub fn closures_stay_what_they_were(n: u32) -> u32 {
        let as_pointer: fn(Box<Tracked>) -> Box<Tracked> = |old| Box::new(*old);
        let on_a_thread = std::thread::spawn(|| Box::new(3)).join().unwrap();
        let fold = |first: Box<Record>, second: Box<Record>| {
            first.rest.0 + second.name.map_or(0, |name| name.0)
        };
        as_pointer(Box::new(Tracked::new(n))).0
            + *on_a_thread
            + fold(record(1).into(), record(2).into())
    }

    #[derive(Debug)]
    pub struct Wrapped(pub Tracked);

    pub trait Shadow {
        fn step(self, by: u32) -> u32;
    }

    impl Shadow for Box<Wrapped> {
        fn step(self, by: u32) -> u32 {
            effect(45) + by
        }
    }

    #[reuse_cells]
    impl Wrapped {
        pub fn step(self, by: u32) -> u32 {
            effect(46) + by
        }

        pub fn len(self) -> usize {
            1
        }

        pub fn both_steps(first: Box<Self>, second: Box<Self>, others: Vec<u32>) -> usize {
            (first.step(1) + (*second).step(2)) as usize + others.len() + others.len()
        }
    }
}

#[test]
fn methods_of_the_users_own() {
    agrees!(cases, |n| own_methods(n));
    agrees!(cases, |n| own_generic_method(Box::new(Generic(Tracked::new(n)))));
    let wrapped = |n| Tracked::new(n);
    agrees!(cases, elided = 1, |n| Wrapped::both_steps(
        Wrapped(wrapped(n)).into(),
        Wrapped(wrapped(9)).into(),
        vec![1]
    ));
}

#[test]
fn a_box_of_the_users_own() {
    agrees!(cases, elided = 1, |n| own_box(Box::new(Tracked::new(n))));
}

#[test]
fn conversions_and_coercions() {
    agrees!(cases, |n| other_conversions("name", &mut { n }));
    agrees!(cases, |n| coercions(Box::new(Tracked::new(n))));
}

#[test]
fn dereferences_that_empty_nothing() {
    agrees!(cases, elided = 1, |n| other_dereferences(n));
    agrees!(cases, elided = 1, |n| other_temporaries(Some(&mut &mut Some(1)), n).copied());
    agrees!(cases, elided = 1, |n| refilled(Box::new(Tracked::new(n))));
}

#[test]
fn fields_that_leave_no_cell() {
    agrees!(cases, |n| fields_of_no_box(record(n), Some(&mut record(30))));
    agrees!(cases, |n| a_field_that_is_only_borrowed(record(n).into()));
}

#[test]
fn closures_keep_their_kind_and_their_order() {
    let events = |body: fn(u32) -> u32| logged(|| assert_eq!(body(1), 37));
    assert_eq!(
        events(cases::marked::closures_stay_what_they_were),
        events(cases::plain::closures_stay_what_they_were)
    );
}
