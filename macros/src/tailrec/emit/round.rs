//! One run of a function's body, and the way from a site to the next.

use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::{Block, ItemFn};

use super::Emitter;
use crate::body::code::{self, code, numbered};

use crate::tailrec::plan::{Call, Site};

impl Emitter<'_> {
    /// Runs the body of `function` after `bindings`. If it ends at a site, this goes on to `pass`,
    /// which is given the callee, and finds the site's arguments in `__jump`.
    ///
    /// The arguments wait outside the round, so rustc checks that they borrow nothing from it. Each
    /// site's have lifetimes of their own, as they would in a call.
    pub(super) fn round(
        &self,
        function: &mut ItemFn,
        bindings: &TokenStream,
        pass: impl Fn(usize, &Site) -> TokenStream,
    ) -> TokenStream {
        // The user's braces stay on the user's statements, which keeps their edition's drop order.
        let body = Block {
            brace_token: function.block.brace_token,
            stmts: mem::take(&mut function.block.stmts),
        };
        let declarations = self.hoisted.declarations(&self.needs.types, &self.needs.verdicts);
        let round = code!(#bindings __rt::return_from!(#body););
        if self.site_numbers.is_empty() {
            return code!(#declarations #round);
        }
        let sites = || self.plan().sites();
        let patterns = sites()
            .map(|(call, site)| self.alternative(call, &carried(site, &code!(__jump), &code!(_))));
        let passes = sites().map(|(call, site)| pass(call.callee, site));
        let witnesses: Vec<_> = sites().filter_map(|(call, _)| self.witness(call)).collect();
        // `self` is not bound in the round, so this is where a borrow of it has to end.
        let own = function.sig.receiver().map(|receiver| receiver.self_token).map(|own| {
            let span = Span::mixed_site().located_at(own.span);
            quote_spanned!(
                span=> #[allow(unused_assignments)] if false { #own = __rt::Ty::NEW.any(); }
            )
        });
        let late = Some(&self.needs.late)
            .filter(|late| !late.is_empty())
            .map(|late| code!(__rt::never!(#(#late),*);));
        let going_on =
            if self.site_numbers.len() == 1 && sites().all(|(_, site)| site.kept.is_empty()) {
                code!(#(#passes;)*)
            } else {
                code!(match __jump { #(#patterns => #passes,)* })
            };
        code! {
            #declarations
            let (__jump #(, mut #witnesses)*,);
            '__round: { #round }
            #own
            #(#witnesses = __rt::WriteTailcallFalseBeforeThisCall::NEW;)*
            #late
            #going_on
        }
    }

    /// Ends the round at a site. `kept` has the types of what that keeps, which also outlive the round.
    pub(super) fn leave_round(&self, call: &Call, site: &Site, kept: &TokenStream) -> TokenStream {
        let mut carried = carried(site, &code!(__next), kept);
        if let Some(witness) = self.witness(call) {
            carried = crate::common::diagnostics::located(
                code!(__rt::witnessed!(#witness, #carried)),
                call.span,
            );
        }
        let alternative = self.alternative(call, &carried);
        code!(__jump = #alternative; break '__round;)
    }

    /// A variable that is only there for rustc's error if the arguments borrow from the round.
    ///
    /// Dropping it is their first use afterwards, so the error shows the call and the type's name.
    fn witness(&self, call: &Call) -> Option<Ident> {
        /// rustc follows each one through the whole function.
        const MAX_WITNESSES: usize = 32;

        let name = numbered("witness", self.site_numbers[&call.node]);
        (self.site_numbers.len() <= MAX_WITNESSES).then(|| code::located(name, call.span))
    }

    /// `value` in a tree of `Result`s with a leaf for each site, as an expression or a pattern.
    fn alternative(&self, call: &Call, value: &TokenStream) -> TokenStream {
        fn leaf(at: usize, count: usize, value: &TokenStream) -> TokenStream {
            let half = count / 2;
            let (variant, inner) = match at.checked_sub(half) {
                _ if count == 1 => return value.clone(),
                None => (code!(Ok), leaf(at, half, value)),
                Some(at) => (code!(Err), leaf(at, count - half, value)),
            };
            code!(__rt::#variant(#inner))
        }

        leaf(self.site_numbers[&call.node], self.site_numbers.len(), value)
    }
}

/// What a site takes out of the round.
fn carried(site: &Site, next: &TokenStream, kept: &TokenStream) -> TokenStream {
    if site.kept.is_empty() { next.clone() } else { code!((#next, #kept)) }
}
