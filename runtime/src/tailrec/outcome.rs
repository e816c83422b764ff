//! How a function's return type relates to the value that its loop builds.

use core::convert::Infallible;

/// Splits the return type `R` into a value for the last hole, or a failure of the whole call.
pub trait Outcome<R> {
    /// The type of the holes.
    type Value;
    /// What an early exit carries.
    type Failure;

    /// Takes `returned` apart.
    fn split(returned: R) -> Result<Self::Value, Self::Failure>;

    /// The inverse of `split`.
    fn join(outcome: Result<Self::Value, Self::Failure>) -> R;
}

/// The calls are under constructors as they are, so a hole holds all that is returned.
pub struct Plain;

/// The calls are under `?`, so a hole holds what is in `Ok` or `Some`.
pub struct Failing;

impl<R> Outcome<R> for Plain {
    type Value = R;
    type Failure = Infallible;

    #[inline]
    fn split(returned: R) -> Result<R, Infallible> {
        Ok(returned)
    }

    #[inline]
    fn join(Ok(value): Result<R, Infallible>) -> R {
        value
    }
}

impl<T, E> Outcome<Result<T, E>> for Failing {
    type Value = T;
    type Failure = E;

    #[inline]
    fn split(returned: Result<T, E>) -> Result<T, E> {
        returned
    }

    #[inline]
    fn join(outcome: Result<T, E>) -> Result<T, E> {
        outcome
    }
}

impl<T> Outcome<Option<T>> for Failing {
    type Value = T;
    type Failure = ();

    #[inline]
    fn split(returned: Option<T>) -> Result<T, ()> {
        returned.ok_or(())
    }

    #[inline]
    fn join(outcome: Result<T, ()>) -> Option<T> {
        outcome.ok()
    }
}
