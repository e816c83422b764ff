//! One round of a function that shares its loop.
//!
//! Each function's body becomes a *step*: a function with the same signature that runs one round.
//! rustc checks it against that signature. [`shared`](super::shared) and [`relay`](mod@super::relay)
//! run one step after another.
//!
//! The chain is untyped between steps, since one signature cannot name the lifetimes of another.
//! Each site has rustc prove the types equal, and also holds the ordinary call, which proves the
//! lifetimes.

use core::future::{self, Future};
use core::mem::MaybeUninit;
use core::pin::pin;
use core::ptr::NonNull;
use core::task::{Context, Poll, Waker};

use super::calls::Calls;
use super::chain::Chain;
use super::kept::room;
use super::{Builder, Outcome, Trail};
use crate::verdict::Ty;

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

/// Ends a round that was suspended by anything but [`suspend`].
#[cold]
pub fn stray_await() -> ! {
    panic!("a macro has hidden an `.await` in a function that is not `async`")
}

/// Where a call from outside the loop gets its result.
pub struct Outlet {
    root: NonNull<u8>,
    failure: NonNull<u8>,
}

impl Outlet {
    /// Gives what the loop in `run` leaves at the exit.
    ///
    /// # Safety
    ///
    /// `run` calls [`turns`](Self::turns), whose first step returns `R`, and runs steps until one
    /// finishes.
    #[inline]
    pub(super) unsafe fn result<Mode: Outcome<R>, R>(run: impl FnOnce(Self)) -> R {
        let mut root = MaybeUninit::<Mode::Value>::uninit();
        let mut failure = None::<Mode::Failure>;
        run(Self {
            root: NonNull::from(&mut root).cast(),
            failure: NonNull::from(&mut failure).cast(),
        });
        Mode::join(match failure {
            Some(failure) => Err(failure),
            // SAFETY: a step has finished without a failure, and so filled the last hole.
            None => Ok(unsafe { root.assume_init() }),
        })
    }

    /// Runs `steps` with a new chain. `inbox` is where they leave each other their arguments.
    #[inline]
    pub(super) fn turns<C: Calls, Tr: Trail, G>(
        &self,
        inbox: NonNull<u8>,
        steps: impl FnOnce(Turn<Tr, G>),
    ) {
        room!(room, C);
        // SAFETY: `result` keeps the root for as long as this runs, and the room outlives the chain.
        let mut chain = unsafe { Chain::new(self.root, room) };
        let chain = NonNull::from(&mut chain);
        steps(Turn { chain, inbox, failure: self.failure, _generics: Ty::NEW });
    }
}

/// What a step is given, besides its arguments. `G` carries its unnamed generic arguments.
pub struct Turn<Tr: Trail, G> {
    pub(super) chain: NonNull<Chain<Tr>>,
    pub(super) inbox: NonNull<u8>,
    failure: NonNull<u8>,
    _generics: Ty<G>,
}

impl<Tr: Trail, G> Turn<Tr, G> {
    /// The turn, for one more step.
    #[inline]
    pub fn again(&self) -> Self {
        Self { ..*self }
    }

    /// Starts a step that returns `R`.
    #[inline]
    pub fn round<R>(self, _returns: Ty<R>) -> Round<Tr, G, R> {
        Round(self, Ty::NEW)
    }

    /// A turn whose `G` is settled as `_generics`, for code that never runs.
    pub fn any(_generics: Ty<G>) -> Self {
        Ty::NEW.any()
    }
}

/// A turn in a step that returns `R`.
///
/// The step returns a [`Stepped`] of the same `R`, so its levels have exactly the declared type.
pub struct Round<Tr: Trail, G, R>(pub(super) Turn<Tr, G>, Ty<fn(R) -> R>);

/// The number of the step that runs next. `R` is the return type of the one that ran.
pub struct Stepped<R>(pub(super) usize, pub(super) Ty<fn(R) -> R>);

/// The number of no step.
pub(super) const FINISHED: usize = usize::MAX;

impl<R> Stepped<R> {
    /// The next step's number. It compiles only if this one returns exactly `_returns`.
    #[inline]
    pub fn next(self, _returns: Ty<R>) -> usize {
        self.0
    }

    /// The result of a step that returns `_returns`, for code that never runs.
    pub fn any(_returns: Ty<R>) -> Self {
        Ty::NEW.any()
    }
}

impl<Tr: Trail, G, R> Round<Tr, G, R> {
    /// The way to extend the chain.
    #[inline]
    pub fn builder<Mode: Outcome<R>>(&self) -> Builder<Mode::Value, Tr> {
        Builder(self.0.chain, Ty::NEW)
    }

    /// Ends the loop with what the step returned.
    ///
    /// # Safety
    ///
    /// The hole has this step's type, and every step that led here has this `Mode::Failure`.
    #[inline]
    pub unsafe fn finish<Mode: Outcome<R>>(mut self, returned: R) -> Stepped<R> {
        // SAFETY: the exit's `failure` is a `None` of the same type, and no step runs after this.
        unsafe {
            match Mode::split(returned) {
                Ok(value) => self.0.chain.as_mut().finish(value),
                Err(failure) => self.0.failure.cast().write(Some(failure)),
            }
        }
        Stepped(FINISHED, Ty::NEW)
    }
}
