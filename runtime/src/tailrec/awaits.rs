//! The loop of an `async fn`. It builds nothing, so its chain only holds what the rounds keep.

use core::future::{Future, IntoFuture, poll_fn};
use core::ops::Deref;
use core::pin::pin;
use core::ptr::NonNull;

use super::chain::Chain;
use super::kept::Room;
use super::part::Afterwards;
use super::{Builder, OneShape};
use crate::stack::Charge;
use crate::verdict::Ty;

/// The type that awaiting a value of this type gives.
#[inline(always)]
pub fn output_of<F: IntoFuture>(_future: Ty<F>) -> Ty<F::Output> {
    Ty::NEW
}

/// Stands for the parameters of an `async fn`, where [`Signature`](super::Signature) wants their tuple.
pub struct Awaited<Parameters>(Ty<Parameters>);

/// See [`Awaited`].
#[inline(always)]
pub fn awaited<Parameters>(_parameters: Ty<Parameters>) -> Ty<Awaited<Parameters>> {
    Ty::NEW
}

/// A part of a chain, in a future that may go to another thread.
pub struct Held<T>(T);

// SAFETY: only `keep_across_awaits` makes one. The chain, its room and the pointers to them are all in
// that one future, and move together. Its caller promises that the future is `Send` only if what is
// kept is. No charge to a thread's limit outlasts a poll.
unsafe impl<T> Send for Held<T> {}
// SAFETY: a shared reference to a future reaches nothing in it.
unsafe impl<T> Sync for Held<T> {}

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

/// What a round keeps its values with.
pub type Keeper = Held<Builder<(), OneShape>>;

/// Awaits `rounds`, and then drops what they have kept. So does dropping this future, or a panic.
///
/// # Safety
///
/// The builder stays in the future of `rounds`, and links no level. Each value that it keeps would,
/// on another branch of that future, be held across an `.await`. That makes the future `Send` only if
/// the value is.
pub async unsafe fn keep_across_awaits<R, F: Future<Output = R>>(
    _returns: Ty<R>,
    rounds: impl FnOnce(Keeper) -> F,
) -> R {
    let mut room = Held(Room::new());
    // SAFETY: the first level is a `()`. The room is declared before the chain, so it outlives it,
    // and neither moves, since a future is pinned once it runs.
    let mut chain = Held(unsafe { Chain::new(NonNull::dangling(), NonNull::from(&mut room.0)) });
    let own = Held(NonNull::from(&mut chain.0));
    let output = {
        let mut rounds = pin!(rounds(Held(Builder(*own, Ty::NEW))));
        let mut lifted = 0;
        poll_fn(move |context| {
            // SAFETY: the chain outlives this closure, and `rounds` refers to it only while it is polled.
            let charge = || unsafe { (*own).as_ref().kept?.as_mut().charge() };
            // The next poll may come from another thread, or never.
            let before = lifted;
            let _lift = Afterwards(|| lifted = charge().map_or(0, Charge::lift));
            if let Some(charge) = charge() {
                charge.add(before);
            }
            rounds.as_mut().poll(context)
        })
        .await
    };
    // Not yet the return value, so it is dropped if a destructor panics.
    drop(chain);
    output
}
