//! Guards a result that may be `Boxed`. Its type may be an alias, so rustc decides.

use alloc::boxed::Box;
use core::future::Future;
use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};

use super::boxed::Boxed;
use super::guarded::FrameSize;

/// What happens to a `T` on its way out of a guarded function.
pub trait Exit<T>: Copy {
    /// If not, `guard` is never called, which spares an unoptimised frame a copy of the `T`.
    const IS_LAZY: bool;

    /// The value to return.
    fn guard(self, value: T) -> T;
}

impl<T> Exit<T> for () {
    const IS_LAZY: bool = false;

    fn guard(self, value: T) -> T {
        value
    }
}

#[derive(Clone, Copy)]
pub struct Rebox<R>(R);

impl<T: Boxed, R: FrameSize> Exit<T> for Rebox<R> {
    const IS_LAZY: bool = true;

    #[inline]
    fn guard(self, value: T) -> T {
        value.guarded(self.0)
    }
}

/// The `Exit` for a return type that may be an alias of a `Boxed` one.
#[doc(hidden)]
#[macro_export]
macro_rules! __exit {
    ($Output:ty, $room:expr) => {{
        use $crate::__private::lazy::Eager as _;
        $crate::__private::lazy::Returns::<$Output>::__exit($room)
    }};
}
pub use __exit as exit;

/// Guards the output of a boxed future, if that is `Boxed`.
#[doc(hidden)]
#[macro_export]
macro_rules! __guard_output {
    ($Output:ty, $room:expr, $future:expr) => {{
        use $crate::__private::lazy::Eager as _;
        $crate::__private::lazy::Returns::<$Output>::__finishing($future, $room)
    }};
}
pub use __guard_output as guard_output;

/// Its own functions hide those of [`Eager`] where the bound holds.
pub struct Returns<T>(PhantomData<T>);

impl<T: Boxed> Returns<T> {
    /// Guards the result.
    #[inline(always)]
    pub fn __exit<R: FrameSize>(room: R) -> Rebox<R> {
        Rebox(room)
    }

    /// Guards the output.
    #[inline]
    pub fn __finishing<P, R: FrameSize>(future: P, room: R) -> Pin<Box<Finishing<P, R>>> {
        Box::pin(Finishing(future, room))
    }
}

/// The answer for every other type.
pub trait Eager {
    /// Leaves the result alone.
    #[inline(always)]
    fn __exit(_room: impl FrameSize) {}

    /// Leaves the output alone.
    #[inline(always)]
    fn __finishing<P>(future: P, _room: impl FrameSize) -> P {
        future
    }
}

impl<T> Eager for Returns<T> {}

/// A future whose output is guarded.
pub struct Finishing<P, R>(P, R);

impl<P: Future<Output: Boxed> + Unpin, R: FrameSize> Future for Finishing<P, R> {
    type Output = P::Output;

    #[inline]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<P::Output> {
        let Self(future, room) = self.get_mut();
        Pin::new(future).poll(context).map(|output| output.guarded(*room))
    }
}
