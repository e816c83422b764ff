//! The loop of an `async fn`. It builds nothing, so in place of a chain it has only a [`Keeper`].

use core::cell::Cell;
use core::future::{Future, IntoFuture};
use core::panic::{RefUnwindSafe, UnwindSafe};
use core::pin::Pin;
use core::ptr::NonNull;
use core::task::{Context, Poll};

use super::frame::{Load, with_room_for};
use super::kept::{Kept, Position, is_worth_keeping};
use super::part::Afterwards;
use crate::stack::Charge;
use crate::verdict::{Copies, Ty};

/// The type that awaiting a value of this type gives.
#[inline(always)]
pub fn output_of<F: IntoFuture>(_future: Ty<F>) -> Ty<F::Output> {
    Ty::NEW
}

/// Stands for the parameters of an `async fn`, where [`Signature`](super::Signature) wants their tuple.
pub struct Awaited<Parameters>(Ty<Parameters>);

/// Marks the parameters as those of an `async fn`.
#[inline(always)]
pub fn awaited<Parameters>(_parameters: Ty<Parameters>) -> Ty<Awaited<Parameters>> {
    Ty::NEW
}

/// Owns what the rounds of one future have kept, and drops it youngest first.
///
/// The room is made for the first value. In the future itself, each call that stays one would copy it.
pub struct Keeper(Cell<Option<NonNull<Kept>>>);

// SAFETY: by `new`'s contract it goes to another thread only in a future that may take its values
// there. No charge to a thread's limit outlasts a poll.
unsafe impl Send for Keeper {}
// SAFETY: by the same contract every reference to it is in that future, which is polled by one thread
// at a time.
unsafe impl Sync for Keeper {}

// As for `Send`, the rounds decide these for the future.
impl RefUnwindSafe for Keeper {}
impl<L, F: UnwindSafe> UnwindSafe for Run<'_, L, F> {}

impl Keeper {
    /// # Safety
    ///
    /// It and all references to it stay in one future. Each value that it keeps would, on another
    /// branch, be held across an `.await` there. That makes the future `Send` only if the value is.
    #[inline]
    pub unsafe fn new() -> Self {
        Self(Cell::new(None))
    }

    /// As [`Builder::keep`](super::Builder::keep).
    ///
    /// # Safety
    ///
    /// It is called by the rounds in [`run`](Self::run), and the result is used after the round. That
    /// has rustc check that the value borrows nothing from it.
    #[inline]
    pub unsafe fn keep<V>(&self, rank: usize, value: V) -> Ty<V> {
        if is_worth_keeping::<V>() {
            let mut kept = self.0.get().unwrap_or_else(Kept::boxed);
            self.0.set(Some(kept));
            // SAFETY: the stack lives as long as `self`, and no reference to it outlasts a method.
            // What outlives the round outlives the function's future, which drops `self`.
            unsafe { kept.as_mut().push(Position::new(0, rank), value) };
        }
        Ty::NEW
    }

    #[inline]
    fn with_charge(&self, change: impl FnOnce(&mut Charge)) {
        let Some(mut kept) = self.0.get() else { return };
        // SAFETY: as in `keep`. `change` cannot reach the stack.
        if let Some(charge) = unsafe { kept.as_mut() }.charge() {
            change(charge);
        }
    }

    /// The future that polls `rounds` where their load fits.
    #[inline]
    pub fn run<'a, L, F>(&'a self, _load: L, rounds: Pin<&'a mut F>) -> Run<'a, L, F> {
        Run { keeper: self, rounds, lifted: 0, load: Ty::NEW }
    }
}

/// See [`Keeper::run`].
pub struct Run<'a, L, F> {
    keeper: &'a Keeper,
    rounds: Pin<&'a mut F>,
    /// What is kept counts towards the limit only during a poll, since the next may come from another
    /// thread, or never.
    lifted: usize,
    /// A call that stays one makes a future of about the size of `F`, and copies it into a box.
    load: Ty<(L, Copies<F, 16>)>,
}

impl<L: Load, F: Future> Future for Run<'_, L, F> {
    type Output = F::Output;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let Self { keeper, rounds, lifted, load } = self.get_mut();
        let bytes = *lifted;
        let _lift = Afterwards(|| keeper.with_charge(|charge| *lifted = charge.lift()));
        keeper.with_charge(|charge| charge.add(bytes));
        with_room_for(*load, || rounds.as_mut().poll(context))
    }
}

impl Drop for Keeper {
    #[inline]
    fn drop(&mut self) {
        let Some(mut kept) = self.0.get() else { return };
        // SAFETY: `drop_from` empties the stack whether or not it unwinds. It is from `boxed`, and
        // nothing uses it afterwards.
        unsafe {
            let _free = Afterwards(move || Kept::close(kept));
            kept.as_mut().drop_from(Position::FIRST);
        }
    }
}
