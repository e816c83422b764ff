//! The effects and values of a generated function.

use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use modcons::Deep;

use crate::data::{Failure, Link, Node, Noisy, Scope, Tree, Word};
use crate::rounds::{At, rarely};
use crate::trace::{self, Event, Tracked, effect, log};

/// Where the parts of one sample come from. Their ids all have the site and fuel of the first.
pub struct Source(Rng, u32);

impl Source {
    pub(crate) fn new(id: u32) -> Self {
        Self(Rng::with_seed(id.into()), id)
    }

    pub(crate) fn next_id(&mut self) -> u32 {
        trace::id(self.1 >> 14, self.1 >> 24, self.0.u32(..))
    }

    fn any<T: Sample>(&mut self, length: u32) -> T {
        T::sample(self, length)
    }
}

pub trait Sample {
    fn sample(source: &mut Source, length: u32) -> Self;
}

macro_rules! samples {
    ($($ty:ty = |$source:pat_param, $length:pat_param| $value:expr;)*) => {$(
        impl Sample for $ty {
            fn sample($source: &mut Source, $length: u32) -> Self {
                $value
            }
        }
    )*};
}

samples! {
    () = |_, _| ();
    bool = |source, _| source.0.bool();
    u32 = |source, _| effect(source.next_id());
    Tracked = |source, _| Tracked::new(source.next_id());
    Box<Tree> = |source, length| Box::new(source.any(length));
    Rc<Tree> = |source, length| Rc::new(source.any(length));
    Arc<Tree> = |source, length| Arc::new(source.any(length));
    Deep<Box<Tree>> = |source, length| Deep::new(source.any(length));
    Deep<Rc<Tree>> = |source, length| Deep::new(source.any(length));
    Box<(Tracked, Tree)> = |source, length| Box::new(source.any(length));
    Box<[Tree; 2]> = |source, length| Box::new(source.any(length));
    Node = |source, length| Node { value: source.any(0), next: source.any(length), side: Tree::Nil };
    Box<Node> = |source, length| Box::new(source.any(length));
    Noisy = |source, length| Noisy { value: source.any(0), next: source.any(length), side: Tree::Nil };
    Box<Noisy> = |source, length| Box::new(source.any(length));
    Option<Box<Tree>> = |source, length| length.checked_sub(1).map(|rest| source.any(rest));
    Link = |source, length| length.checked_sub(1).map(|rest| source.any(rest));
    Option<Box<Noisy>> = |source, length| length.checked_sub(1).map(|rest| source.any(rest));
    Scope<'_> = |source, _| Scope::Leaf(source.any(0));
    Word = |source, length| match (length.checked_sub(1), source.0.u8(..8)) {
        (None, _) => Word::Nil,
        (Some(rest), 0) => Word::Fork(source.any(rest), source.any(0), Word::Small(1)),
        (Some(rest), _) => Word::Cons(source.any(0), source.any(rest)),
    };
    Tree = |source, length| match (length.checked_sub(1), source.0.u8(..16)) {
        (None, _) => Tree::Leaf(source.any(0)),
        (Some(rest), 0) => Tree::Fork(source.any(rest), source.any(0), source.any(0)),
        (Some(rest), 1) => Tree::Shared(source.any(0), source.any(rest)),
        (Some(rest), 2) => Tree::Deep(source.any(0), source.any(rest)),
        (Some(rest), 3) => Tree::Pair(source.any(rest)),
        (Some(rest), 4) => Tree::Named { first: source.any(0), rest: source.any(rest), last: 0 },
        (Some(rest), _) => Tree::Cons(source.any(0), source.any(rest)),
    };
}

impl<A: Sample, B: Sample> Sample for (A, B) {
    fn sample(source: &mut Source, length: u32) -> Self {
        (source.any(0), source.any(length))
    }
}

impl<T: Sample, const N: usize> Sample for [T; N] {
    fn sample(source: &mut Source, length: u32) -> Self {
        std::array::from_fn(|index| source.any(if index + 1 == N { length } else { 0 }))
    }
}

/// A value for the result.
pub fn made<T: Sample>(at: At, site: u32) -> T {
    Source::new(at.id(site)).any(at.hash(site) % 2)
}

/// A value for an argument, with parts to take.
pub fn given<T: Sample>(at: At, site: u32) -> T {
    Source::new(at.id(site)).any(2)
}

pub fn guard(at: At, site: u32) -> Tracked {
    Tracked::new(at.id(site))
}

/// A stand-in for a guard that has no destructor.
pub struct Harmless(u32);

impl Harmless {
    pub fn id(&self) -> u32 {
        self.0
    }
}

pub fn harmless(at: At, site: u32) -> Harmless {
    Harmless(note(at, site))
}

pub fn failure(at: At, site: u32) -> Failure {
    log(Event::Failed);
    Failure(guard(at, site))
}

pub fn fallible(at: At, site: u32) -> Result<u32, Failure> {
    if rarely(at, site) { Err(failure(at, site)) } else { Ok(note(at, site)) }
}

pub fn usually(at: At, site: u32) -> Option<u32> {
    (!rarely(at, site)).then(|| note(at, site))
}

pub fn note(at: At, site: u32) -> u32 {
    effect(at.id(site))
}

pub fn noted<T>(value: T, at: At, site: u32) -> T {
    note(at, site);
    value
}

/// A statement macro that declares a guard.
#[macro_export]
macro_rules! hold {
    ($guard:expr) => {
        let __held = $guard;
    };
}

/// A macro that returns, though its call does not show it.
#[macro_export]
macro_rules! leave_if {
    ($test:expr, $value:expr) => {
        if $test {
            return $value;
        }
    };
}

/// An expression macro that the attribute cannot know.
#[macro_export]
macro_rules! same {
    ($value:expr) => {
        $value
    };
}
