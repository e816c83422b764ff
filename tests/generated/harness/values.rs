//! The effects and values of a generated function. A value's id says when it may be dropped.

use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use modcons::Deep;

use crate::data::{Failure, Link, Node, Noisy, Scope, Tree, Word};
use crate::rounds::{At, rarely};
use crate::support::{Tracked, effect};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Dropped exactly when the original drops it.
    Guard,
    /// An early exit may drop it in another order.
    Field,
    /// May be dropped sooner.
    Input,
    /// Marks an early exit, and is dropped as a guard is.
    Failure,
}

pub(crate) const ROLE_BITS: u32 = 3;

impl Role {
    pub(crate) fn of(id: u32) -> Self {
        [Self::Guard, Self::Field, Self::Input, Self::Failure][(id & ROLE_BITS) as usize]
    }
}

/// Where the parts of one sample come from.
pub struct Source(Rng, Role);

impl Source {
    pub(crate) fn new(seed: u32, role: Role) -> Self {
        Self(Rng::with_seed(seed.into()), role)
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
    u32 = |source, _| effect(source.0.u32(..));
    Tracked = |source, _| Tracked::new(source.0.u32(..) & !ROLE_BITS | source.1 as u32);
    Box<Tree> = |source, length| Box::new(source.any(length));
    Rc<Tree> = |source, length| Rc::new(source.any(length));
    Arc<Tree> = |source, length| Arc::new(source.any(length));
    Deep<Box<Tree>> = |source, length| Deep::new(source.any(length));
    (Tracked, Tree) = |source, length| (source.any(0), source.any(length));
    Box<(Tracked, Tree)> = |source, length| Box::new(source.any(length));
    [Tree; 2] = |source, length| [source.any(0), source.any(length)];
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
    Tree = |source, length| match (length.checked_sub(1), source.0.u8(..12)) {
        (None, _) => Tree::Leaf(source.any(0)),
        (Some(rest), 0) => Tree::Fork(source.any(rest), source.any(0), source.any(0)),
        (Some(rest), 1) => Tree::Shared(source.any(0), source.any(rest)),
        (Some(rest), 2) => Tree::Deep(source.any(0), source.any(rest)),
        (Some(rest), 3) => Tree::Pair(source.any(rest)),
        (Some(rest), _) => Tree::Cons(source.any(0), source.any(rest)),
    };
}

/// A value for the result.
pub fn made<T: Sample>(at: At, site: u32) -> T {
    Source::new(at.hash(site), Role::Field).any(at.hash(site) % 2)
}

/// A value for an argument.
pub fn given<T: Sample>(at: At, site: u32) -> T {
    Source::new(at.hash(site), Role::Input).any(2)
}

pub fn guard(at: At, site: u32) -> Tracked {
    Source::new(at.hash(site), Role::Guard).any(0)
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
    Failure(Source::new(at.hash(site), Role::Failure).any(0))
}

pub fn fallible(at: At, site: u32) -> Result<u32, Failure> {
    if rarely(at, site) { Err(failure(at, site)) } else { Ok(note(at, site)) }
}

pub fn usually(at: At, site: u32) -> Option<u32> {
    (!rarely(at, site)).then(|| note(at, site))
}

pub fn note(at: At, site: u32) -> u32 {
    effect(at.hash(site))
}

pub fn noted<T>(value: T, at: At, site: u32) -> T {
    note(at, site);
    value
}

/// A statement macro that declares a guard.
#[macro_export]
macro_rules! hold {
    ($guard:expr) => {
        let _held = $guard;
    };
}

/// An expression macro that the attribute cannot know.
#[macro_export]
macro_rules! same {
    ($value:expr) => {
        $value
    };
}
