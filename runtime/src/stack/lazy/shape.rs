//! Guards the lazy parts of a value. A shape is the macro's guess at where they are.

use alloc::boxed::Box;
use core::fmt;
use core::future::{Future, IntoFuture};
use core::marker::PhantomData;
use core::pin::Pin;

use super::boxed::Boxed;
use super::guarded::{FrameSize, Guarded};

/// Guards `$value` if it has the shape, and else gives it back.
#[doc(hidden)]
#[macro_export]
macro_rules! __guard_as {
    ($Shape:ty, $room:expr, $value:expr) => {
        match $value {
            __value => {
                use $crate::__private::lazy::Mistaken as _;
                $crate::__private::lazy::guess::<$Shape, _>(&__value).__guard(__value, $room)
            }
        }
    };
}
pub use __guard_as as guard_as;

/// That a `T` has the shape `S`. Its own method hides that of [`Mistaken`] where this is so.
pub struct Guess<S, T>(PhantomData<(S, T)>);

/// The guess for this value.
#[inline(always)]
#[must_use]
pub fn guess<S, T>(_: &T) -> Guess<S, T> {
    Guess(PhantomData)
}

impl<S: Shape<T>, T> Guess<S, T> {
    /// Guards the value.
    #[inline(always)]
    pub fn __guard<R: FrameSize>(self, value: T, room: R) -> S::Guarded<R> {
        S::guard(value, room)
    }
}

/// The answer for a look-alike.
pub trait Mistaken<T>: Sized {
    /// Leaves the value alone.
    #[inline(always)]
    fn __guard(self, value: T, _room: impl FrameSize) -> T {
        value
    }
}

impl<S, T> Mistaken<T> for Guess<S, T> {}

/// A way to guard a `T`.
pub trait Shape<T> {
    /// A `T` with its lazy parts wrapped.
    type Guarded<R: FrameSize>;

    /// Wraps them.
    fn guard<R: FrameSize>(value: T, room: R) -> Self::Guarded<R>;
}

/// Not lazy.
pub struct AsIs;
/// A trait object in a box.
pub struct Object;
/// An `impl Iterator`.
pub struct Iterates;
/// An `impl Future`.
pub struct Awaits;
/// An `impl Stream`.
pub struct Streams;
/// An `impl IntoIterator` or `impl IntoFuture`, if `S` is the shape of what it converts to.
pub struct Converts<S>(S);
/// A `Box` or a pinned one, whose value has the shape `S` and is guarded where it lies.
pub struct InBox<S>(S);
/// An `Option` or a `Result`, whose value has the shape `S`.
pub struct Inside<S>(S);

macro_rules! shapes {
    ($(
        $(#[$cfg:meta])?
        [$($generics:tt)*] $Shape:ty: $Value:ty => $Guarded:ty, |$value:pat_param, $room:pat_param| $guard:expr;
    )*) => {$(
        $(#[$cfg])?
        impl<$($generics)*> Shape<$Value> for $Shape {
            type Guarded<R: FrameSize> = $Guarded;

            #[inline]
            fn guard<R: FrameSize>($value: $Value, $room: R) -> $Guarded {
                $guard
            }
        }
    )*};
}

shapes! {
    [T] AsIs: T => T, |value, _| value;
    [T: Boxed] Object: T => T, |boxed, room| boxed.guarded(room);
    [T: Iterator] Iterates: T => Guarded<T, R>, |lazy, room| Guarded::__new(lazy, room);
    [T: Future] Awaits: T => Guarded<T, R>, |lazy, room| Guarded::__new(lazy, room);
    #[cfg(feature = "stream")]
    [T: futures_core::Stream] Streams: T => Guarded<T, R>, |lazy, room| Guarded::__new(lazy, room);
    [T: IntoIterator] Converts<Iterates>: T => Unconverted<T, R>,
        |value, room| Unconverted(Guarded::__new(value, room));
    [T: IntoFuture] Converts<Awaits>: T => Unconverted<T, R>,
        |value, room| Unconverted(Guarded::__new(value, room));
    [T, S: Shape<T>] InBox<S>: Box<T> => Box<Guarded<T, R>>,
        |boxed, room| Guarded::in_box(boxed, room);
    [T, S: Shape<T>] InBox<S>: Pin<Box<T>> => Pin<Box<Guarded<T, R>>>,
        |boxed, room| Guarded::in_pinned_box(boxed, room);
    [T, S: Shape<T>] Inside<S>: Option<T> => Option<S::Guarded<R>>,
        |option, room| option.map(|value| S::guard(value, room));
    [T, E, S: Shape<T>] Inside<S>: Result<T, E> => Result<S::Guarded<R>, E>,
        |result, room| result.map(|value| S::guard(value, room));
    [A, B, S: Shape<A>, T: Shape<B>] (S, T): (A, B) => (S::Guarded<R>, T::Guarded<R>),
        |(a, b), room| (S::guard(a, room), T::guard(b, room));
}

/// A value that converts to a guarded iterator or future, when its user asks for that.
#[derive(Clone)]
pub struct Unconverted<T, R: FrameSize>(Guarded<T, R>);

impl<T: fmt::Debug, R: FrameSize> fmt::Debug for Unconverted<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: IntoIterator, R: FrameSize> IntoIterator for Unconverted<T, R> {
    type Item = T::Item;
    type IntoIter = Guarded<T::IntoIter, R>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.0.map_value(T::into_iter)
    }
}

impl<T: IntoFuture, R: FrameSize> IntoFuture for Unconverted<T, R> {
    type Output = T::Output;
    type IntoFuture = Guarded<T::IntoFuture, R>;

    #[inline]
    fn into_future(self) -> Self::IntoFuture {
        self.0.map_value(T::into_future)
    }
}
