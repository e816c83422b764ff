//! `#[tailrec_mod_constr]` on an `async fn`.

use ::alloc::{boxed::Box, string::String, vec::Vec};
use ::core::future::Future;
use ::core::marker::Send;
use ::core::ops::Fn;
use ::core::option::Option::{self, Some};
use ::core::pin::Pin;
use ::core::result::Result::{self, Err, Ok};
use ::renamed::tailrec_mod_constr;

/// Keeps nothing.
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub async fn sum(n: u32, total: u32) -> u32 {
    if n == 0 { total } else { sum(n - 1, total + n).await }
}

/// Returns nothing, and has a box of its own.
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub async fn descend(n: u32, _: u8, (mut left, _right): (u8, u8), _unused: String) {
    left += 1;
    if n > 0 {
        Box::pin(descend(n - 1, 0, (left, 0), String::new())).await;
    }
}

/// Keeps each error.
///
/// # Errors
///
/// The last attempt's.
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub async fn retry<T, E, F>(left: u32, attempt: impl Fn() -> F) -> Result<T, E>
where
    F: Future<Output = Result<T, E>>,
{
    match attempt().await {
        Err(_error) if left > 0 => Ok(retry(left - 1, attempt).await?),
        outcome => outcome,
    }
}

/// Has a call that stays one.
#[tailrec_mod_constr(crate = ::renamed)]
pub async fn ackermann(m: u32, n: u32) -> u32 {
    match (m, n) {
        (0, _) => n + 1,
        (_, 0) => ackermann(m - 1, 1).await,
        _ => ackermann(m - 1, ackermann(m, n - 1).await).await,
    }
}

/// Never finishes.
#[tailrec_mod_constr(crate = ::renamed, strict)]
pub async fn serve(n: u32) -> ! {
    serve(sum(n, 0).await).await
}

/// A stack.
pub struct Pages<T>(pub Vec<T>);

impl<T> Pages<T> {
    /// A method.
    #[tailrec_mod_constr(crate = ::renamed, strict)]
    pub async fn bottom(&mut self) -> Option<T> {
        let top = self.0.pop()?;
        if self.0.is_empty() {
            return Some(top);
        }
        self.bottom().await
    }
}

/// Is only guarded.
#[tailrec_mod_constr(crate = ::renamed)]
#[allow(deprecated)]
#[must_use]
pub fn boxed(n: u32) -> Pin<Box<dyn Future<Output = u32> + Send>> {
    Box::pin(async move { if n == 0 { 0 } else { boxed(n - 1).await } })
}
