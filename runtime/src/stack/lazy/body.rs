//! Where an `async fn` keeps the future of its body.
//!
//! That future is made by a closure, so that a large one is never copied in an unchecked frame. The
//! closure holds the arguments, so it is put aside once, and passed on by reference.

use alloc::boxed::Box;
use core::future::Future;
use core::panic::UnwindSafe;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::guarded::{FrameSize, Guarded, run};
use crate::stack::guard::{is_large, taken};

/// In a box, which lets the body await a call of its own function.
///
/// The box keeps the future's type, so it is `Send` exactly when the body is.
#[inline(always)]
pub fn in_box<F: Future, R: FrameSize>(
    room: R,
    body: impl FnOnce() -> F,
) -> Pin<Box<Guarded<F, R>>> {
    let mut body = Some(body);
    Guarded::in_pinned_box(making::<F, _>(room, || Box::pin(taken(&mut body)())), room)
}

/// In a variable of the function.
#[inline(always)]
pub fn in_slot<F: Future, R: FrameSize>(
    mut slot: Pin<&mut Option<F>>,
    room: R,
    body: impl FnOnce() -> F,
) -> InSlot<'_, F, R> {
    let mut body = Some(body);
    making::<F, _>(room, || slot.set(Some(taken(&mut body)())));
    InSlot(Guarded::__new(Filled(slot), room))
}

#[inline(always)]
fn making<F, T>(room: impl FrameSize, make: impl FnOnce() -> T) -> T {
    if const { is_large::<F>() } { run::<F, _, T>(room, make) } else { make() }
}

pub struct InSlot<'a, F, R: FrameSize>(Guarded<Filled<'a, F>, R>);

/// Owns what is in a slot.
struct Filled<'a, F>(Pin<&'a mut Option<F>>);

impl<F: UnwindSafe> UnwindSafe for Filled<'_, F> {}

impl<F> Drop for Filled<'_, F> {
    #[inline]
    fn drop(&mut self) {
        self.0.set(None);
    }
}

impl<F: Future, R: FrameSize> Future for InSlot<'_, F, R> {
    type Output = F::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        let room = self.0.room();
        let Filled(slot) = &mut *self.get_mut().0;
        let body = slot.as_mut().as_pin_mut().expect("a future until the slot's owner is dropped");
        run::<F, _, _>(room, move || body.poll(context))
    }
}
