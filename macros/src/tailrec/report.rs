//! What the user is told about calls that stay ordinary.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use syn::Error;

use super::group::Group;
use super::group::callees::Spelling;
use super::markers::{Marker, Stripper};
use super::obstacle::{Obstacle, Reason};
use super::plan::{Call, Plan};
use crate::common::diagnostics::{Errors, warning};
use crate::common::visit_mut::VisitMut;

/// Adds the errors, and strips the markers. Gives the warnings, as statements for each member.
pub fn report(group: &mut Group, plans: &[Plan], errors: &mut Errors) -> Vec<TokenStream> {
    // The members that have a part in a loop, or that call into one.
    let mut in_use = HashSet::new();
    for (caller, plan) in plans.iter().enumerate() {
        let joins = |call: &&Call| matches!(call.outcome, Ok(_) | Err(Reason::NotRecursive));
        in_use.extend(plan.calls.iter().filter(joins).flat_map(|call| [caller, call.callee]));
    }
    let mut all = Vec::new();
    for (id, (member, plan)) in group.members.iter_mut().zip(plans).enumerate() {
        let mut stripper = Stripper::default();
        stripper.visit_block_mut(&mut member.function.block);
        report_stray_markers(&stripper, plan, errors);
        if member.is_strict {
            report_rivals(plan, errors);
        }

        let mut warnings = TokenStream::new();
        for call in &plan.calls {
            let Err(reason) = call.outcome else { continue };
            // Whether a method call is recursive at all, only rustc can tell.
            let is_demanded =
                member.is_strict && call.is_against_strict() && call.spelling != Spelling::Method;
            if call.has_consent() || is_demanded {
                errors
                    .push(Error::new(call.span, Obstacle::from(reason).error(call.has_consent())));
            } else if reason == Reason::Unmarked(true) {
                let message = "this function calls back but is not marked, so the stack grows; put \
                               `#[tailrec_mod_constr]` on it, or write `#[tailcall(false)]` here";
                warnings.extend(warning(call.span, "call_leaves_the_loop", message));
            }
        }
        if warnings.is_empty() && !in_use.contains(&id) && !plan.reuse.is_of_use {
            warnings = no_effect(&member.function.sig.ident, plan);
        }
        all.push(warnings);
    }
    all
}

/// Points at a site whose node has another recursive call, since either may be the one to mark.
fn report_rivals(plan: &Plan, errors: &mut Errors) {
    let failed =
        plan.calls.iter().filter(|call| call.is_against_strict() && call.spelling.is_certain());
    let contested: HashSet<_> = failed.filter_map(|call| call.shared_node).collect();
    for (call, _) in plan.sites() {
        if !call.has_consent()
            && call.shared_node.is_some_and(|shared_node| contested.contains(&shared_node))
        {
            let message = "only one recursive call for a node can join the loop; write `#[tailcall(false)]` before the others";
            errors.push(Error::new(call.span, message));
        }
    }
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

fn no_effect(name: &Ident, plan: &Plan) -> TokenStream {
    let nearest =
        plan.calls.iter().filter_map(|call| Some((call.span, *call.outcome.as_ref().err()?)));
    let (span, why) = match nearest.max_by_key(|(_, reason)| reason.yields_to_consent()) {
        Some((span, reason)) => {
            let Obstacle { problem, remedy } = reason.into();
            (span, format!("this one cannot, as {problem}; {remedy}, or use"))
        }
        None => (name.span(), format!("`{name}` does not call itself; for indirect recursion use")),
    };
    let message = format!("no call joins the loop: {why} `#[stack_safe]` instead");
    warning(span, "no_call_loops", &message)
}
