//! How a function's return type relates to the value that its loop builds.

use core::convert::Infallible;

use crate::guess::{Pair, Ty};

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

/// `?` on a `Callee` returns from a function of this type with no conversion.
#[diagnostic::on_unimplemented(
    message = "functions that are joined by `?` need one error type, but `{Callee}` and `{Self}` differ",
    label = "`?` would convert the error at each level",
    note = "write `#[tailcall(false)]` before this call"
)]
pub trait FailsLike<Callee> {}

impl<T, U, E> FailsLike<Result<U, E>> for Result<T, E> {}
impl<T, U> FailsLike<Option<U>> for Option<T> {}

/// Compiles only if a failure of the callee is, unchanged, one of the caller.
pub fn same_failure<Caller: FailsLike<Callee>, Callee>(_: Ty<Pair<Caller, Callee>>) {}
