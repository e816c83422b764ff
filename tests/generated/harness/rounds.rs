//! Follows the calls of a generated function: how deep they go, which way they branch, which loop.

use std::cell::RefCell;

use allocation_counter::opt_out;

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
}

/// The first parameter of each function. Only a loop drops it before the next call begins.
pub struct Round(At);

pub(crate) struct Frame {
    caller: Option<usize>,
    pub site: u32,
    is_alive: bool,
    /// Set when the call begins.
    pub has_looped: Option<bool>,
    function: u32,
    stack_pointer: usize,
}

thread_local!(pub(crate) static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) });

impl Round {
    pub(crate) fn new(caller: Option<usize>, site: u32, path: u32, fuel: u32) -> Self {
        FRAMES.with_borrow_mut(|frames| {
            let (function, stack_pointer) = (0, 0);
            let frame =
                Frame { caller, site, is_alive: true, has_looped: None, function, stack_pointer };
            opt_out(|| frames.push(frame));
            Self(At { path, fuel, frame: frames.len() - 1 })
        })
    }
}

impl Drop for Round {
    fn drop(&mut self) {
        FRAMES.with_borrow_mut(|frames| frames[self.0.frame].is_alive = false);
    }
}

pub fn call(at: At, site: u32) -> Round {
    Round::new(Some(at.frame), site, at.hash(site), at.fuel - 1)
}

/// A call beside the main one. It has little fuel, so that the work stays linear.
pub fn side_call(at: At, site: u32) -> Round {
    Round::new(Some(at.frame), site, at.hash(site), (at.fuel - 1).min(1))
}

/// Begins a body. Panics if calls that all looped have led back to `function` on more stack.
pub fn enter(round: &Round, function: u32) -> At {
    let (at, stack_pointer) = (round.0, psm::stack_pointer().addr());
    let earlier = FRAMES.with_borrow_mut(|frames| {
        let has_looped = frames[at.frame].caller.map(|caller| !frames[caller].is_alive);
        frames[at.frame] = Frame { has_looped, function, stack_pointer, ..frames[at.frame] };
        let looped_from = |frame: &&Frame| {
            frame.caller.filter(|_| frame.has_looped == Some(true)).map(|caller| &frames[caller])
        };
        let mut callers = std::iter::successors(Some(&frames[at.frame]), looped_from).skip(1);
        callers.find(|frame| frame.function == function).map(|frame| frame.stack_pointer)
    });
    assert!(earlier.is_none_or(|earlier| earlier == stack_pointer), "the loop uses up stack");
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
