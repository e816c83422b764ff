//! Follows the calls of a generated function: how deep they go, which way they branch, which loop.

use std::cell::RefCell;
use std::collections::BTreeSet;

use allocation_counter::opt_out;

use crate::trace::{self, Event, log};

/// One run of a function's body. All choices depend on this alone, and so not on the order of calls.
#[derive(Clone, Copy)]
pub struct At {
    path: u32,
    fuel: u32,
    frame: usize,
}

/// Above this much fuel nothing rare happens, so that a long run gets deep.
const SHALLOW: u32 = 8;

impl At {
    pub(crate) fn hash(self, site: u32) -> u32 {
        fastrand::Rng::with_seed(u64::from(self.path) << 32 | u64::from(site)).u32(..)
    }

    pub(crate) fn id(self, site: u32) -> u32 {
        trace::id(site, self.fuel, self.hash(site))
    }
}

/// The first parameter of each function. It has no destructor, so it gives a loop nothing to keep.
pub struct Round(At);

struct Frame {
    caller: Option<usize>,
    site: u32,
    must_loop: bool,
    /// Set when the call begins.
    stack_pointer: Option<usize>,
}

thread_local!(static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) });

impl Round {
    pub(crate) fn first(seed: u32, fuel: u32) -> Self {
        Self::new(
            Frame { caller: None, site: 0, must_loop: false, stack_pointer: None },
            seed,
            fuel,
        )
    }

    fn after(at: At, site: u32, must_loop: bool, fuel: u32) -> Self {
        let frame = Frame { caller: Some(at.frame), site, must_loop, stack_pointer: None };
        Self::new(frame, at.hash(site), fuel)
    }

    fn new(frame: Frame, path: u32, fuel: u32) -> Self {
        FRAMES.with_borrow_mut(|frames| {
            opt_out(|| frames.push(frame));
            Self(At { path, fuel, frame: frames.len() - 1 })
        })
    }
}

pub fn call(at: At, site: u32) -> Round {
    Round::after(at, site, false, at.fuel - 1)
}

/// A call that the manual promises to make in constant stack.
pub fn looping_call(at: At, site: u32) -> Round {
    Round::after(at, site, true, at.fuel - 1)
}

/// A call beside the main one. It has little fuel, so that the work stays linear.
pub fn side_call(at: At, site: u32) -> Round {
    Round::after(at, site, false, (at.fuel - 1).min(1))
}

/// Begins a body.
pub fn enter(round: Round, function: u32) -> At {
    let (at, stack_pointer) = (round.0, psm::stack_pointer().addr());
    FRAMES.with_borrow_mut(|frames| frames[at.frame].stack_pointer = Some(stack_pointer));
    log(Event::Entered { function, fuel: at.fuel });
    at
}

pub fn is_last(at: At) -> bool {
    at.fuel == 0
}

pub fn rarely(at: At, site: u32) -> bool {
    at.fuel < SHALLOW && at.hash(site).is_multiple_of(4)
}

pub fn either(at: At, site: u32) -> bool {
    at.hash(site).is_multiple_of(2)
}

/// The calls of one run.
pub(crate) struct Calls(Vec<Frame>);

impl Calls {
    /// Those since this was last called.
    pub fn take() -> Self {
        Self(FRAMES.take())
    }

    fn and_callers<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = &'a Frame> {
        std::iter::successors(Some(frame), |frame| Some(&self.0[frame.caller?]))
    }

    /// The site of each recursive call, and whether it ran where one of its callers had.
    pub fn sites(&self) -> impl Iterator<Item = (u32, bool)> {
        let begun = |frame: &&Frame| frame.caller.is_some() && frame.stack_pointer.is_some();
        self.0.iter().filter(begun).map(|frame| {
            let mut callers = self.and_callers(frame).skip(1);
            (frame.site, callers.any(|caller| caller.stack_pointer == frame.stack_pointer))
        })
    }

    /// Whether calls that must loop went on to ever new places on the stack.
    pub fn has_broken_promise(&self) -> bool {
        // Each function of a loop may have a frame of its own, and another for its first round.
        const PLACES_IN_ONE_LOOP: usize = 8;
        self.0.iter().any(|frame| {
            let in_loop = self.and_callers(frame).take_while(|frame| frame.must_loop);
            let places: BTreeSet<_> = in_loop.filter_map(|frame| frame.stack_pointer).collect();
            places.len() > PLACES_IN_ONE_LOOP
        })
    }
}
