//! One loop for several functions.
//!
//! Each function's body becomes a *step*: a function with the same signature that runs one round.
//! rustc checks it against that signature. A step that ends in a call leaves the arguments in the
//! [`Slot`] and names the callee, and [`drive`] runs that step next.
//!
//! The slot and the chain are untyped between steps, since one signature cannot name the lifetimes
//! of another. Each site has rustc prove the types equal, and also holds the ordinary call, which
//! proves the lifetimes.

use core::cell::UnsafeCell;
use core::future::{self, Future};
use core::mem::{ManuallyDrop, MaybeUninit};
use core::pin::pin;
use core::ptr::NonNull;
use core::task::{Context, Poll, Waker};

use super::chain::{Chain, Levels};
use super::{Builder, Outcome, Trail};
use crate::guess::{Pair, Ty};

/// Runs one round, and gives what it returns, or `None` if it ends in [`suspend`].
///
/// A round is an `async` block because a `return` hidden in a macro must find the function's own
/// return type, and yet a tail call must leave with no value of that type.
#[inline]
pub fn run_round<R>(_returns: Ty<R>, round: impl Future<Output = R>) -> Option<R> {
    match pin!(round).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(returned) => Some(returned),
        Poll::Pending => None,
    }
}

/// Leaves a round for good, when awaited.
#[inline]
pub fn suspend<R>() -> impl Future<Output = R> {
    future::pending()
}

/// A call into a group from outside. `G` carries the group's unnamed generic arguments.
pub struct Call<G> {
    arguments: NonNull<u8>,
    root: NonNull<u8>,
    failure: NonNull<u8>,
    _generics: Ty<G>,
}

/// Calls a function of a group.
///
/// # Safety
///
/// `driver` moves the arguments to a slot, and [`drive`]s that function's step. The step takes
/// `Args` and returns `R`.
#[inline]
pub unsafe fn enter_loop<Mode: Outcome<R>, G, Args, R>(
    generics: Ty<G>,
    arguments: Args,
    driver: impl FnOnce(Call<G>),
) -> R {
    let mut arguments = ManuallyDrop::new(arguments);
    let mut root = MaybeUninit::<Mode::Value>::uninit();
    let mut failure = None::<Mode::Failure>;
    driver(Call {
        arguments: NonNull::from(&mut arguments).cast(),
        root: NonNull::from(&mut root).cast(),
        failure: NonNull::from(&mut failure).cast(),
        _generics: generics,
    });
    Mode::join(match failure {
        Some(failure) => Err(failure),
        // SAFETY: `drive` returns only after `Round::finish`, which filled the last hole.
        None => Ok(unsafe { root.assume_init() }),
    })
}

/// Holds the arguments of the next step, from a call until its round starts.
///
/// All steps share one. With one each, LLVM picks among their addresses and keeps them in memory.
pub struct Slot<Room>(UnsafeCell<MaybeUninit<Room>>);

impl<Room> Slot<Room> {
    /// An empty slot.
    #[inline]
    pub fn empty(_room: Ty<Room>) -> Self {
        Self(UnsafeCell::new(MaybeUninit::uninit()))
    }

    #[inline]
    fn address(&self) -> NonNull<u8> {
        NonNull::from(&self.0).cast()
    }

    /// Moves in the arguments of the call from outside.
    ///
    /// # Safety
    ///
    /// They are `Args`, which fit in `Room`, and this is done once.
    #[inline]
    pub unsafe fn receive<Args, G>(&self, _arguments: Ty<Args>, call: &Call<G>) {
        // SAFETY: `enter_loop` never drops or reads them, and the slot has room for them.
        unsafe { self.address().cast::<Args>().write(call.arguments.cast().read()) }
    }

    /// # Safety
    ///
    /// The slot was filled with `Args` since it was last taken from.
    #[inline]
    pub unsafe fn take<Args>(&self, _arguments: Ty<Args>) -> Args {
        // SAFETY: the slot holds arguments that nothing else owns.
        unsafe { self.address().cast().read() }
    }
}

/// What a step is given, besides its arguments. Only [`drive`] makes one.
pub struct Turn<Tr, G> {
    levels: NonNull<Levels<Tr>>,
    slot: NonNull<u8>,
    failure: NonNull<u8>,
    _generics: Ty<G>,
}

/// A turn in a step that returns `R`.
///
/// The step returns a [`Stepped`] of the same `R`, so its levels have exactly the declared type.
pub struct Round<Tr, G, R>(Turn<Tr, G>, Ty<fn(R) -> R>);

/// Which step runs next. `R` is the return type of the one that ran.
pub struct Stepped<R>(usize, Ty<fn(R) -> R>);

/// The number of no step.
const FINISHED: usize = usize::MAX;

impl<R> Stepped<R> {
    /// The next step's number. Settles `_value` as the type of this step's hole.
    #[inline]
    pub fn next<Mode: Outcome<R>>(self, _value: Ty<Mode::Value>) -> usize {
        self.0
    }
}

impl<R> Ty<R> {
    /// The result of a step that returns `R`, for code that never runs.
    pub fn stepped(self) -> Stepped<R> {
        Ty::NEW.any()
    }
}

impl<Tr, G> Turn<Tr, G> {
    /// The turn, for one step.
    #[inline]
    pub fn again(&self) -> Self {
        Self { ..*self }
    }

    /// Starts a step that returns `R`.
    #[inline]
    pub fn round<R>(self, _returns: Ty<R>) -> Round<Tr, G, R> {
        Round(self, Ty::NEW)
    }

    /// Settles `_generics` as `G`.
    pub fn generics(self, _generics: Ty<G>) -> Self {
        self
    }
}

impl<Tr, G, R> Round<Tr, G, R> {
    /// The way to extend the chain.
    #[inline]
    pub fn builder<Mode: Outcome<R>>(&self) -> Builder<Mode::Value, Tr> {
        Builder(self.0.levels, Ty::NEW)
    }

    /// Ends the step with a call of step number `callee`.
    ///
    /// # Safety
    ///
    /// That step takes `Args`, and its hole has the type of the chain's. The arguments do not borrow
    /// from the step that ends.
    #[inline]
    pub unsafe fn jump<Args>(self, callee: usize, arguments: Args) -> Stepped<R> {
        // SAFETY: the slot has room for any step's arguments, and this step's were taken from it.
        unsafe { self.0.slot.cast().write(arguments) };
        Stepped(callee, Ty::NEW)
    }

    /// Ends the loop with what the step returned.
    ///
    /// # Safety
    ///
    /// Every step that led here has this `Mode::Failure`.
    #[inline]
    pub unsafe fn finish<Mode: Outcome<R>>(mut self, returned: Option<R>) -> Stepped<R> {
        // SAFETY: the hole has this step's type, by the contracts of `enter_loop` and `jump`.
        // `enter_loop`'s `failure` is a `None` of the same type. `drive` stops after this.
        unsafe {
            match Mode::split(returned.expect("a round that suspends ends in a jump")) {
                Ok(value) => self.0.levels.as_mut().fill(value),
                Err(failure) => self.0.failure.cast().write(Some(failure)),
            }
        }
        Stepped(FINISHED, Ty::NEW)
    }
}

/// Has room for a value of either type.
pub union Either<A, B> {
    _first: ManuallyDrop<A>,
    _second: ManuallyDrop<B>,
}

impl<A, B> Ty<Pair<A, B>> {
    /// A type with room for either of the two.
    #[inline]
    pub fn either(self) -> Ty<Either<A, B>> {
        Ty::NEW
    }
}

/// Runs steps, from number `first`, until one finishes.
///
/// # Safety
///
/// `slot` holds the arguments of `first`. `steps` runs the step of the given number on the contents
/// of the slot, and any that it leads to. `Room` has room for the arguments of each step, and `Scratch` for the hole of each.
#[inline]
pub unsafe fn drive<Tr: Trail, G, Room, Scratch>(
    call: &Call<G>,
    first: usize,
    slot: &Slot<Room>,
    _scratch: Ty<Scratch>,
    mut steps: impl FnMut(usize, Turn<Tr, G>) -> usize,
) {
    // SAFETY: `enter_loop` keeps the root for as long as this runs.
    let mut chain = unsafe { Chain::<Scratch, Tr>::new(call.root) };
    let (levels, slot) = (NonNull::from(&mut chain.levels), slot.address());
    let mut next = first;
    while next != FINISHED {
        next = steps(next, Turn { levels, slot, failure: call.failure, _generics: Ty::NEW });
    }
}
