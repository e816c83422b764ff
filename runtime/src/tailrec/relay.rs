//! One loop for functions that are nested in one another.
//!
//! No driver can name them all, and none may be moved out of the block that gives its names their
//! meaning. So a round hands over a closure that calls the next step. The outermost function has no
//! step that others could name. It is the *host*: its body is a closure that its own loop holds.

use core::any::TypeId;
use core::ptr::NonNull;

use super::frame::with_room_for;
use super::step::{FINISHED, Outlet, stray_await};
use super::{Outcome, Round, Stepped, Trail, Turn};
use crate::verdict::{Copies, Ty};

/// Takes what the last round handed over off the chain, and runs the next step with it.
type Resume<Tr> = unsafe fn(Turn<Tr, ()>) -> usize;

/// Whom a round has handed over to.
enum Successor<Tr: Trail> {
    Host,
    Step(Resume<Tr>),
}

/// What the inbox of a [`Turn`] leads to.
struct Baton<Tr: Trail> {
    next: Option<Successor<Tr>>,
    host: Option<TypeId>,
}

/// Runs a loop that starts with `first` on `arguments`.
///
/// # Safety
///
/// Each step is one of this loop, and ends in [`Round::finish`] or [`Round::go_on`]. If there is a `host`, `first` runs
/// the body of that function, whose parameters are `Args`.
#[inline]
pub unsafe fn relay<Mode: Outcome<R>, Tr: Trail, Args, R>(
    _returns: Ty<R>,
    host: Option<TypeId>,
    arguments: Args,
    mut first: impl FnMut(Args, Turn<Tr, ()>) -> Stepped<R>,
) -> R {
    let mut baton = Baton::<Tr> { next: None, host };
    let baton = NonNull::from(&mut baton);
    let steps = |turn: Turn<Tr, ()>| {
        let mut next = first(arguments, turn.again()).0;
        while next != FINISHED {
            // SAFETY: the baton is not borrowed. A round sets `next` when it leaves the value of
            // `resume` on the chain, or arguments for the host, whose type it has compared.
            next = unsafe {
                match (*baton.as_ptr()).next.take() {
                    Some(Successor::Step(resume)) => resume(turn.again()),
                    Some(Successor::Host) => first(take_back(&turn), turn.again()).0,
                    None => stray_await(),
                }
            };
        }
    };
    // Each hand-over is kept for a moment, so the chain has its room whatever the calls are.
    // SAFETY: `steps` runs until a step finishes, and the first returns `R`.
    unsafe { Outlet::result::<Mode, R>(|exit| exit.turns::<(), _, _>(baton.cast(), steps)) }
}

/// # Safety
///
/// The last round handed over a `T`, and this is done once.
unsafe fn take_back<T, Tr: Trail>(turn: &Turn<Tr, ()>) -> T {
    // SAFETY: the chain is live and not borrowed. `leave` kept the `T` there, which opened the stack,
    // and nothing was kept after it.
    unsafe { (*turn.chain.as_ptr()).kept.unwrap_unchecked().as_mut().take_back() }
}

/// Tells a function from all others, lifetimes aside.
#[inline(always)]
pub fn function_id<F>(_function: F) -> TypeId {
    typeid::of::<F>()
}

/// Gives `step` the signature that [`relay`] asks for.
#[inline(always)]
pub fn first_step<Tr: Trail, Args, R, F>(_returns: Ty<R>, _arguments: &Args, step: F) -> F
where
    F: FnMut(Args, Turn<Tr, ()>) -> Stepped<R>,
{
    step
}

/// Gives `step` the signature that [`Round::hand_over`] asks for.
#[inline(always)]
pub fn next_step<Tr: Trail, F: FnOnce(Turn<Tr, ()>) -> usize>(step: F) -> F {
    step
}

impl<Tr: Trail, R> Round<Tr, (), R> {
    /// Whether a call of `function` is one of the host.
    ///
    /// # Safety
    ///
    /// [`relay`] runs this step.
    #[inline]
    pub unsafe fn is_host<F>(&self, function: F) -> bool {
        // SAFETY: the inbox is the baton.
        unsafe { self.0.inbox.cast::<Baton<Tr>>().as_ref().host == Some(function_id(function)) }
    }

    /// Has `step` run next. The round then suspends.
    ///
    /// # Safety
    ///
    /// [`relay`] runs this step. The next one's hole has the type of the chain's, and `step` borrows
    /// nothing from the round that ends.
    #[inline]
    pub unsafe fn hand_over<F: FnOnce(Turn<Tr, ()>) -> usize>(&self, step: F) {
        let resume = |turn| {
            // The step makes room for its body, but not for its arguments on their way to that.
            let load = Ty::<Copies<F, 16>>::NEW;
            // SAFETY: `relay` resumes once, with `step` last on the chain.
            with_room_for(load, || unsafe { take_back::<F, Tr>(&turn) }(turn))
        };
        // SAFETY: the caller's promise.
        unsafe { self.leave(step, Successor::Step(resume)) }
    }

    /// Has the host run next. The round then suspends.
    ///
    /// # Safety
    ///
    /// As for `hand_over`, and `arguments` are those of a call for which `is_host` holds.
    #[inline]
    pub unsafe fn hand_back<Args>(&self, arguments: Args) {
        // SAFETY: the caller's promise.
        unsafe { self.leave(arguments, Successor::Host) }
    }

    /// Ends a step whose round has suspended.
    #[inline]
    pub fn go_on(self) -> Stepped<R> {
        Stepped(0, Ty::NEW)
    }

    /// The chain owns `value` meanwhile, and so drops it if the step unwinds.
    ///
    /// # Safety
    ///
    /// As for `hand_over`, and `value` is what `next` takes back.
    #[inline]
    unsafe fn leave<T>(&self, value: T, next: Successor<Tr>) {
        // SAFETY: the chain and the baton are live, and not borrowed. `value` borrows nothing from the
        // round, and is taken back or dropped before the loop ends.
        unsafe {
            (*self.0.chain.as_ptr()).keep(0, value);
            (*self.0.inbox.cast::<Baton<Tr>>().as_ptr()).next = Some(next);
        }
    }
}
