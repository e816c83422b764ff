//! What the user is told about calls that stay ordinary.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use syn::Error;
use syn::visit_mut::VisitMut;

use super::markers::{Marker, Stripper};
use super::members::Group;
use super::plan::{Call, Check, MAX_ALIVE, MAX_STEPS, Plan, Reason, Typed};
use crate::common::diagnostics::{Errors, warning};

/// Why a call cannot join the loop, and what to do about it.
pub struct Obstacle {
    problem: String,
    remedy: &'static str,
}

impl Obstacle {
    pub fn new(problem: impl Into<String>, remedy: &'static str) -> Self {
        Self { problem: problem.into(), remedy }
    }

    /// The error for a call that has to loop, by `#[tailcall]` or by `strict`.
    pub fn error(&self, call: &Call) -> String {
        let (problem, remedy) = (&self.problem, self.remedy);
        let demand = if call.has_consent() { "`#[tailcall]`" } else { "`strict`" };
        format!("this call cannot join the loop, as {problem}; {remedy}, or remove {demand}")
    }
}

const CONSENT_TO_DROP: &str =
    "drop that first or write `#[tailcall]` to have it dropped before the call";
pub const PASS_OWNED: &str = "pass a value that outlives this call of the function";
pub const RESULT_LAST: &str = "return its result, directly or through constructors and a pointer";

impl From<Reason> for Obstacle {
    fn from(reason: Reason) -> Self {
        let (problem, remedy) = match reason {
            Reason::Refused => ("it is marked `#[tailcall(false)]`", "remove that"),
            Reason::ResultIsUsed => ("its result is used afterwards", RESULT_LAST),
            Reason::InClosure => ("it is in a closure", "write the closure out as a `match`"),
            Reason::InMacro => ("it is in a macro call", "move it out of the macro"),
            Reason::NotCalled => ("the function is passed on, not called", "call it directly"),
            Reason::Unmarked(_) => {
                ("its function is not marked", "put `#[tailrec_mod_constr]` on that function")
            }
            Reason::OtherGenerics => {
                ("it has other generic arguments", "pass the function's own ones")
            }
            Reason::SeparateLoop => (
                "the two functions cannot share a loop",
                "give both the same generics and a return type that can be named",
            ),
            Reason::NoPointer => (
                "no pointer lies between it and the result",
                "put it in a `Box`, `Rc`, `Arc` or `#[boxed]` variant",
            ),
            Reason::StrayQuestionMark => (
                "its `?` is not directly on the call inside an `Ok(..)` or `Some(..)`",
                "write it as `Ok(Node(Box::new(call()?)))`",
            ),
            Reason::MissingQuestionMark => (
                "the loop's other calls under constructors have `?` and this one has none",
                "use `?` on all or on none",
            ),
            Reason::TooDeep => {
                return Self::new(
                    format!("it is inside more than {MAX_STEPS} constructors and pointers"),
                    "nest it less deeply",
                );
            }
            Reason::TooManyValues => {
                return Self::new(
                    format!(
                        "more than {MAX_ALIVE} values are in scope, too many to check for destructors"
                    ),
                    "end some in a block or write `#[tailcall]` to have them dropped before the call",
                );
            }
            Reason::OtherCallChosen => (
                "another call for the same node joins it, and only one can",
                "recurse in only one of its fields",
            ),
            Reason::BorrowsLocal => ("an argument borrows from a local value", PASS_OWNED),
            Reason::Shadowed => (
                "a name that the surrounding constructor uses means something else here",
                "rename the inner variable or move the inner item out",
            ),
            Reason::NotRepeatable => (
                "the code after it has a `break`, a `static` or a macro that cannot move to its branch",
                "evaluate that code first",
            ),
            Reason::UnsteadyReceiver => (
                "its receiver is a macro call, or an argument or a later statement may change it",
                "give the receiver a name first",
            ),
            Reason::UnclearLink => (
                "the field that it is assigned to may have been moved out",
                "use `take()` on the field",
            ),
            Reason::LaterEffect => (
                "something is evaluated after it",
                "evaluate that first or write `#[tailcall]` to have the call run last",
            ),
            Reason::UnknownMacro => (
                "a macro before it may have declared a value with a destructor",
                "end that macro's block first or write `#[tailcall]` to have the value dropped before the call",
            ),
            Reason::HiddenTemporary => {
                ("a temporary that may have a destructor is still alive", CONSENT_TO_DROP)
            }
        };
        Self::new(problem, remedy)
    }
}

pub fn still_alive(value: &str) -> Obstacle {
    Obstacle::new(format!("{value} has a destructor and is still alive"), CONSENT_TO_DROP)
}

/// What it means if `check` fails.
pub fn failed(check: &Check, plan: &Plan) -> Obstacle {
    let describe = |value: &Typed| match value {
        Typed::Variable(id) | Typed::Shadowed(id) => format!("`{}`", plan.variables[*id].ident),
        Typed::Iterator(_) => "the iterator of a `for` loop".to_owned(),
        Typed::Temporary(_) | Typed::Item(_) => "a temporary".to_owned(),
    };
    match check {
        Check::Harmless { value, .. } => still_alive(&describe(value)),
        Check::NoLeftover { .. } | Check::NoOtherVariant { .. } => {
            still_alive("a part of the matched value")
        }
        Check::Outlives(borrow) => {
            Obstacle::new(format!("it borrows from {}", describe(&borrow.root)), PASS_OWNED)
        }
        Check::NoGuardBehind { .. } => Reason::HiddenTemporary.into(),
        Check::Frozen(_) | Check::Quiet { .. } => Reason::LaterEffect.into(),
    }
}

/// Adds the errors, and strips the markers. Gives the warnings, as statements for each member.
pub fn report(group: &mut Group, plans: &[Plan], errors: &mut Errors) -> Vec<TokenStream> {
    let called: HashSet<_> =
        plans.iter().flat_map(Plan::sites).map(|(call, _)| call.callee).collect();
    let members = group.members.iter_mut().zip(plans).enumerate();
    members.map(|(id, (member, plan))| {
        let mut stripper = Stripper::default();
        stripper.visit_block_mut(&mut member.function.block);
        report_stray_markers(&stripper, plan, errors);

        let mut warnings = TokenStream::new();
        for call in &plan.calls {
            let Err(reason) = call.outcome else { continue };
            // Whether a method call is recursive at all, only rustc can tell.
            let is_demanded = member.is_strict && (call.is_certain || !call.has_receiver);
            if call.has_consent() || is_demanded {
                errors.push(Error::new(call.span, Obstacle::from(reason).error(call)));
            } else if reason == Reason::Unmarked(true) {
                let message = "this function calls back but is not marked, so the stack grows; put \
                               `#[tailrec_mod_constr]` on it, or write `#[tailcall(false)]` here";
                warnings.extend(warning(call.span, "call_leaves_the_loop", message));
            }
        }
        if warnings.is_empty() && plan.sites().next().is_none() && !called.contains(&id) {
            warnings = no_effect(&member.function.sig.ident, plan);
        }
        warnings
    }).collect()
}

fn report_stray_markers(stripper: &Stripper, plan: &Plan, errors: &mut Errors) {
    let claimed = plan.calls.iter().filter_map(|call| match call.marker {
        Some(Marker::Consent(span)) => Some(format!("{span:?}")),
        _ => None,
    });
    let claimed: HashSet<_> = claimed.collect();
    for span in stripper.consents.iter().filter(|span| !claimed.contains(&format!("{span:?}"))) {
        let message = "no recursive call that could join the loop follows this marker; put it directly before one, outside any macro";
        errors.push(Error::new(*span, message));
    }
}

fn no_effect(name: &proc_macro2::Ident, plan: &Plan) -> TokenStream {
    let nearest =
        plan.calls.iter().filter_map(|call| Some((call.span, *call.outcome.as_ref().err()?)));
    let (span, why) = match nearest.max_by_key(|(_, reason)| reason.yields_to_consent()) {
        Some((span, reason)) => {
            let Obstacle { problem, remedy } = reason.into();
            (span, format!("this one cannot, as {problem}; {remedy}, or use"))
        }
        None => (name.span(), format!("`{name}` does not call itself; for indirect recursion use")),
    };
    warning(
        span,
        "no_call_loops",
        &format!("no call joins the loop: {why} `#[stack_safe]` instead"),
    )
}
