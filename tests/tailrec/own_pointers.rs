//! Receivers and arguments behind pointers of the user's.

use std::io::Write;
use std::ops::{Deref, DerefMut};
use std::pin::Pin;
use std::sync::Mutex;

use modcons::Deep;

use crate::prelude::*;

/// Each dereference is an effect.
pub struct Noisy<T>(pub Box<T>);

pub fn noisy<T>(value: T) -> Noisy<T> {
    Noisy(Box::new(value))
}

impl<T> Deref for Noisy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        effect(1000);
        &self.0
    }
}

impl<T> DerefMut for Noisy<T> {
    fn deref_mut(&mut self) -> &mut T {
        effect(2000);
        &mut self.0
    }
}

impl<T> Noisy<T> {
    fn inherent(&self, _: &str) -> u32 {
        777
    }
}

pub trait Visit {
    fn look(&self, total: u32) -> u32;
    fn touch(&mut self, total: u32) -> u32;
}

impl<T: Visit> Visit for Noisy<T> {
    fn look(&self, total: u32) -> u32 {
        self.0.look(effect(total) + 100)
    }

    fn touch(&mut self, total: u32) -> u32 {
        self.0.touch(effect(total) + 100)
    }
}

impl<T: Visit> Visit for &mut T {
    fn look(&self, total: u32) -> u32 {
        (**self).look(total + 10_000)
    }

    fn touch(&mut self, total: u32) -> u32 {
        (**self).touch(total + 10_000)
    }
}

pub trait Family {
    type Pointer<T>: Deref<Target = T>;
}

impl Family for () {
    type Pointer<T> = Noisy<T>;
}

#[twice]
mod cases {
    pub struct Node {
        pub key: u32,
        pub next: Option<Noisy<Node>>,
    }

    pub fn nodes(n: u32) -> Node {
        (1..=n).fold(Node { key: 0, next: None }, |next, key| Node { key, next: Some(noisy(next)) })
    }

    impl Node {
        #[tailrec_mod_constr(strict)]
        pub fn get(&self, key: u32) -> Option<&u32> {
            if self.key == key { Some(&self.key) } else { self.next.as_ref()?.get(effect(key)) }
        }

        #[tailrec_mod_constr(strict)]
        pub fn push(&mut self, key: Tracked) {
            match &mut self.next {
                Some(next) => next.push(key),
                None => self.key = key.0,
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn keys(&self) -> List {
            match &self.next {
                Some(next) => Cons(Tracked::new(next.key), Box::new(next.keys())),
                None => Nil,
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn zip(&self, other: &Self, total: u32) -> u32 {
            match (&self.next, &other.next) {
                (Some(own), Some(other)) => own.zip(other, total ^ own.key),
                _ => total,
            }
        }

        /// The receiver is followed, and then the call stays a call.
        #[tailrec_mod_constr]
        pub fn under_a_borrow(&mut self, cell: &RefCell<u32>) -> u32 {
            match (&mut self.next, *cell.borrow()) {
                (Some(next), 0) => next.under_a_borrow(cell),
                _ => effect(self.key),
            }
        }

        #[tailrec_mod_constr]
        pub fn inherent(&self, key: u32) -> u32 {
            if let Some(next) = &self.next { next.inherent("") } else { key }
        }

        #[tailrec_mod_constr]
        pub fn by_value(&self, n: u32) -> u32 {
            let pointer = noisy(nodes(0));
            match n % 2 {
                _ if n == 0 => self.key,
                0 => pointer.by_value(effect(n) - 1),
                _ => noisy(nodes(0)).by_value(effect(n) - 1),
            }
        }
    }

    impl Visit for Node {
        #[tailrec_mod_constr]
        fn look(&self, total: u32) -> u32 {
            if let Some(next) = &self.next { next.look(total + 1) } else { total }
        }

        #[tailrec_mod_constr]
        fn touch(&mut self, total: u32) -> u32 {
            if let Some(next) = &mut self.next { next.touch(total + 1) } else { total }
        }
    }

    #[tailrec_mod_constr(strict)]
    pub fn last(node: &Node, total: u32) -> u32 {
        if let Some(next) = &node.next { last(next, effect(total) + 1) } else { total }
    }

    #[tailrec_mod_constr(strict)]
    pub fn clear(node: &mut Node) {
        node.key = 0;
        if let Some(next) = &mut node.next {
            clear(next);
        }
    }

    /// The coercion comes before the other arguments, and their temporaries.
    #[tailrec_mod_constr]
    pub fn coerced_first(node: &Node, mark: Tracked, n: usize) -> usize {
        let Some(next) = &node.next else { return n };
        coerced_first(next, mark, effect(1).to_string().len())
    }

    #[allow(clippy::redundant_allocation)]
    pub enum Mixed<'a> {
        End,
        InBox(Box<Noisy<Self>>),
        ToBox(Noisy<Box<Self>>),
        Twice(Noisy<Noisy<Self>>),
        Boxes(Box<Box<Self>>),
        Guarded(Noisy<Deep<Box<Self>>>),
        Pinned(Pin<Box<Self>>),
        Field((u8, Noisy<Self>)),
        Element(Vec<Noisy<Self>>),
        ToRc(Noisy<Rc<Self>>),
        ToReference(Noisy<&'a Self>),
    }

    impl Mixed<'_> {
        pub fn nest(self, n: u32) -> Self {
            (0..n).fold(self, |inner, at| match (at + n) % 8 {
                0 => Self::InBox(Box::new(noisy(inner))),
                1 => Self::ToBox(noisy(Box::new(inner))),
                2 => Self::Twice(noisy(noisy(inner))),
                3 => Self::Boxes(Box::new(Box::new(inner))),
                4 => Self::Guarded(noisy(Deep::new(Box::new(inner)))),
                5 => Self::Pinned(Box::pin(inner)),
                6 => Self::Field((0, noisy(inner))),
                _ => Self::Element(vec![noisy(inner)]),
            })
        }

        fn is_end(&self) -> u32 {
            u32::from(matches!(self, Self::End))
        }

        #[tailrec_mod_constr(strict)]
        pub fn depth(&self, n: u32) -> u32 {
            match self {
                Self::End => n,
                Self::InBox(next) => next.depth(effect(n) + 1),
                Self::ToBox(next) => next.depth(effect(n) + 1),
                Self::Twice(next) => next.depth(effect(n) + next.is_end()),
                Self::Boxes(next) => next.depth(effect(n) + 1),
                Self::Guarded(next) => next.depth(effect(n) + 1),
                Self::Pinned(next) => next.depth(effect(n) + 1),
                Self::Field(pair) => pair.1.depth(effect(n) + 1),
                Self::Element(all) => all[effect(0) as usize].depth(effect(n) + 1),
                Self::ToRc(next) => next.depth(effect(n) + 1),
                Self::ToReference(next) => next.depth(effect(n) + 1),
            }
        }

        #[tailrec_mod_constr(strict)]
        pub fn depth_mut(&mut self, n: u32) -> u32 {
            match self {
                Self::InBox(next) => next.depth_mut(effect(n) + 1),
                Self::ToBox(next) => next.depth_mut(effect(n) + 1),
                Self::Twice(next) => next.depth_mut(effect(n) + 1),
                Self::Boxes(next) => next.depth_mut(effect(n) + next.is_end()),
                Self::Guarded(next) => next.depth_mut(effect(n) + 1),
                Self::Pinned(next) => next.depth_mut(effect(n) + 1),
                Self::Field(pair) => pair.1.depth_mut(effect(n) + 1),
                Self::Element(all) => all[effect(0) as usize].depth_mut(effect(n) + 1),
                _ => n,
            }
        }
    }

    /// The pointer is on the way to the receiver, which is std's.
    pub enum Outer {
        End,
        More(Noisy<(Box<Outer>,)>),
    }

    impl Outer {
        pub fn nest(n: u32) -> Self {
            (0..n).fold(Self::End, |inner, _| Self::More(noisy((Box::new(inner),))))
        }

        #[tailrec_mod_constr(strict)]
        pub fn depth(&self, n: u32) -> u32 {
            let Self::More(fields) = self else { return n };
            (**fields).0.depth(effect(n) + 1)
        }

        #[tailrec_mod_constr(strict)]
        pub fn pass(&mut self, mark: Tracked) -> Tracked {
            let Self::More(fields) = self else { return mark };
            (**fields).0.pass(mark)
        }
    }

    pub struct Generic<F: Family>(pub Option<F::Pointer<Self>>);

    impl<F: Family> Generic<F> {
        #[tailrec_mod_constr(strict)]
        pub fn depth(&self, n: u32) -> u32 {
            if let Some(next) = &self.0 { next.depth(effect(n) + 1) } else { n }
        }
    }

    pub struct Scope(pub Option<Rc<RefCell<Scope>>>, pub Option<Box<Mutex<Scope>>>);

    impl Scope {
        pub fn nest(n: u32) -> Self {
            (0..n).fold(Self(None, None), |outer, at| match at % 2 {
                0 => Self(Some(Rc::new(RefCell::new(outer))), None),
                _ => Self(None, Some(Box::new(Mutex::new(outer)))),
            })
        }

        #[tailrec_mod_constr]
        pub fn temporary(&self, n: u32) -> u32 {
            match self {
                Self(Some(outer), _) => outer.borrow().temporary(effect(n) + 1),
                Self(_, Some(outer)) => outer.lock().unwrap().temporary(effect(n) + 1),
                _ => n,
            }
        }

        #[tailrec_mod_constr]
        pub fn local(&mut self, n: u32) -> u32 {
            if let Some(outer) = &self.0 {
                let mut guard = outer.borrow_mut();
                return guard.local(effect(n) + 1);
            }
            let Some(outer) = &self.1 else { return n };
            let mut guard = outer.lock().unwrap();
            let borrowed = &mut guard;
            borrowed.local(effect(n) + 1)
        }
    }

    pub struct Lent<'a>(pub Option<&'a mut Lent<'a>>);

    impl Visit for Lent<'_> {
        #[tailrec_mod_constr]
        fn look(&self, total: u32) -> u32 {
            if let Some(next) = &self.0 { next.look(total + 1) } else { total }
        }

        #[tailrec_mod_constr]
        fn touch(&mut self, total: u32) -> u32 {
            if let Some(next) = &mut self.0 { next.touch(total + 1) } else { total }
        }
    }

    pub struct Window(pub Vec<u8>);

    impl Window {
        /// The other type's method is at the root of a place.
        #[tailrec_mod_constr(strict)]
        #[allow(deprecated, reason = "no call loops")]
        pub fn as_slice(&self) -> &[u8] {
            &self.0.as_slice()[1..]
        }

        /// What is asked about the raw pointer names its target.
        #[tailrec_mod_constr]
        pub fn push(&mut self, byte: u8) {
            let bytes: *mut Vec<u8> = &mut self.0;
            // SAFETY: it was made from a `&mut` just now.
            let bytes = unsafe { &mut *bytes };
            bytes.push(byte);
        }
    }

    /// std forwards `Write` for a `Box`, and implements it for a `Vec`.
    pub enum Sink {
        Bytes(Vec<u8>),
        Boxed(Box<Sink>),
    }

    impl Write for Sink {
        #[tailrec_mod_constr]
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            match self {
                Self::Bytes(own) => own.write(bytes),
                Self::Boxed(inner) => inner.write(&bytes[effect(1) as usize..]),
            }
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
}

#[test]
fn a_receiver_is_dereferenced_once_and_before_the_arguments() {
    loops!(cases, |n| nodes(n).get(0).copied());
    loops!(cases, |n| nodes(n).push(Tracked::new(9)));
    loops!(cases, |n| nodes(n).keys());
    loops!(cases, |n| nodes(n).zip(&nodes(n + 1), 0));
    agrees!(cases, |n| nodes(n).under_a_borrow(&RefCell::new(0)));
}

#[test]
fn an_argument_that_is_coerced() {
    loops!(cases, |n| last(&nodes(n), 0));
    loops!(cases, |n| clear(&mut nodes(n)));
    agrees!(cases, |n| coerced_first(&nodes(n), Tracked::new(9), 0));
}

#[test]
fn chains_of_pointers() {
    loops!(cases, |n| Mixed::End.nest(n).depth(0));
    loops!(cases, |n| Mixed::End.nest(n).depth_mut(0));
    loops!(cases, |n| Mixed::ToRc(noisy(Rc::new(Mixed::End.nest(n)))).depth(0));
    loops!(cases, |n| Mixed::ToReference(noisy(&Mixed::End.nest(n))).depth(0));
}

#[test]
fn a_pointer_on_the_way_to_a_field() {
    loops!(cases, |n| Outer::nest(n).depth(0));
    loops!(cases, |n| Outer::nest(n).pass(Tracked::new(9)));
}

#[test]
fn a_generic_pointer() {
    loops!(cases, |n| (0..n)
        .fold(Generic::<()>(None), |next, _| Generic(Some(noisy(next))))
        .depth(0));
}

#[test]
fn a_method_of_the_pointer_is_still_called() {
    agrees!(cases, |n| nodes(n).inherent(0));
    recurses!(cases, |n| nodes(n).look(0));
    recurses!(cases, |n| nodes(n).touch(0));
    agrees!(cases, |n| Lent(Some(&mut Lent(None))).look(n));
    agrees!(cases, |n| Lent(Some(&mut Lent(None))).touch(n));
    agrees!(cases, |n| {
        let mut sink = (0..n).fold(Sink::Bytes(vec![]), |inner, _| Sink::Boxed(Box::new(inner)));
        sink.write(&[0; 9]).ok()
    });
}

#[test]
fn a_method_of_another_type_in_a_place() {
    agrees!(cases, |n| {
        let mut window = Window(vec![1]);
        window.push(n as u8);
        window.as_slice().to_vec()
    });
}

#[test]
fn a_pointer_or_guard_that_the_round_holds() {
    recurses!(cases, |n| nodes(0).by_value(n));
    recurses!(cases, |n| Scope::nest(n).temporary(0));
    recurses!(cases, |n| Scope::nest(n).local(0));
}

#[twice]
mod globals {
    pub struct Node(pub u32);

    static A: Node = Node(1);
    static B: std::sync::LazyLock<Node> = std::sync::LazyLock::new(|| Node(2));

    /// It has a name of the same form, but is a temporary.
    struct U;

    impl Drop for U {
        fn drop(&mut self) {
            log(Event::Effect(9));
        }
    }

    impl U {
        fn less(&self, n: u32) -> u32 {
            effect(n) - 1
        }
    }

    impl Node {
        #[tailrec_mod_constr(strict)]
        pub fn plain(&self, n: u32) -> u32 {
            if n == 0 { self.0 } else { A.plain(effect(n) - 1) }
        }

        #[tailrec_mod_constr]
        pub fn lazy(&self, n: u32) -> u32 {
            if n == 0 { self.0 } else { B.lazy(U.less(n)) }
        }
    }
}

#[test]
fn a_static_of_one_letter_stays_where_it_is() {
    loops!(globals, |n| Node(0).plain(n));
    recurses!(globals, |n| Node(0).lazy(n));
}
