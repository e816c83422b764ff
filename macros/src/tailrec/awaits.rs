//! What is different about an `async fn`.
//!
//! Its site is a call of itself that it awaits last. The site stands where the call did, and gives the
//! future if it does not jump, so the `.await` and any `Box::pin` stay as they were written. The guard
//! is left to `#[stack_safe]`, which knows how to poll and drop a future.

use syn::{Attribute, Expr, ItemFn, Path, Stmt, parse_quote};

use super::claim::Claim;
use super::conditions::Conditions;
use super::obstacle::Obstacle;
use crate::body::code::{self, code};
use crate::body::syntax::{self, bare};
use crate::common::attributes::has_named;
use crate::common::options::Runtime;

/// How a call's future gets to its `.await`.
#[derive(Clone)]
pub struct Awaited {
    /// The `Box::pin` around it, if there is one.
    pin: Option<Path>,
}

impl Awaited {
    /// Also gives what makes the future, given the operand of an `.await`.
    pub fn of(operand: &Expr) -> (Self, &Expr) {
        if let Expr::Call(call) = bare(operand) {
            let pin = syntax::as_path(&call.func)
                .filter(|path| syntax::is_associated(path, &["Box"], "pin"));
            if let (Some(pin), 1) = (pin, call.args.len()) {
                return (Self { pin: Some(pin.clone()) }, &call.args[0]);
            }
        }
        (Self { pin: None }, operand)
    }

    /// The loop leaves out the `Box::pin`. `__result` is the type of the future.
    pub fn require(&self, conditions: &mut Conditions) {
        let Some(pin) = &self.pin else { return };
        let is_std = Claim::Asked(code!(__rt::spelled(__pin, __rt::Box::pin).__answer()))
            .after(&code!(let __pin = #pin; __result.passed_to(__pin);));
        conditions.require(&is_std, Obstacle::new("`Box::pin` is not std's", "use std's"));
    }
}

/// Puts the operand of an `.await` in a box, since a future cannot hold itself.
pub fn put_in_box(operand: &mut Expr) {
    code::wrap(
        operand,
        &code!(__rt::Box::pin(__rt::core::future::IntoFuture::into_future(__fill))),
    );
}

/// Whether the function ends with an `async` block, bare or boxed, as it does after `async_trait`.
fn returns_block(function: &ItemFn) -> bool {
    let Some(Stmt::Expr(tail, None)) = function.block.stmts.last() else { return false };
    let future = match bare(tail) {
        Expr::MethodCall(call) => &call.receiver,
        tail => Awaited::of(tail).1,
    };
    matches!(bare(future), Expr::Async(_))
}

/// Has `#[stack_safe]` guard the function afterwards, if it recurses when its future is polled.
pub fn guard_later(function: &mut ItemFn, runtime: &Runtime) {
    let is_marked = has_named(&function.attrs, "stack_safe");
    if !is_marked && (function.sig.asyncness.is_some() || returns_block(function)) {
        function.attrs.push(guard(runtime));
    }
}

pub fn guard(runtime: &Runtime) -> Attribute {
    let root = runtime.root();
    parse_quote!(#[#runtime::stack_safe(crate = #root)])
}
