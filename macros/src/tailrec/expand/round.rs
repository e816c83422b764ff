//! One run of a function's body, and the way from a site to the next.

use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Block, ItemFn};

use super::{Expander, balanced, names};
use crate::tailrec::plan::Call;

impl Expander<'_> {
    /// Runs the body of `function` after `bindings`. If it ends at a site, this goes on to `pass`,
    /// which is given the callee and the name of the arguments.
    ///
    /// The arguments wait outside the round, so rustc checks that they borrow nothing from it. Each
    /// site's have lifetimes of their own, as they would in a call.
    pub(super) fn round(
        &self,
        function: &mut ItemFn,
        bindings: &TokenStream,
        pass: impl Fn(usize, &Ident) -> TokenStream,
    ) -> TokenStream {
        let (rt, tokens, label) = (self.rt, self.type_tokens(), names::round());
        let [jump, next] = ["jump", "next"].map(names::local);
        // The user's braces stay on the user's statements, which keeps their edition's drop order.
        let body = Block {
            brace_token: function.block.brace_token,
            stmts: mem::take(&mut function.block.stmts),
        };
        let round = quote! {
            #tokens
            #bindings
            #[allow(unreachable_code, unused_braces, clippy::diverging_sub_expression)]
            return { #body };
        };
        if self.site_numbers.is_empty() {
            return round;
        }
        let (patterns, callees): (Vec<_>, Vec<_>) =
            self.plan.sites().map(|(call, _)| (self.alternative(call, &next), call.callee)).unzip();
        let types: Vec<_> =
            callees.iter().map(|&callee| names::parameters(callee).into_token_stream()).collect();
        let tree = balanced(&types, &|left, right| quote!(#left.and(#right).one_of()));
        let passes = callees.iter().map(|&callee| pass(callee, &next));
        // `self` is not bound in the round, so this is where a borrow of it has to end.
        let own = function.sig.receiver().map(|receiver| {
            let (own, span) = (receiver.self_token, receiver.self_token.span);
            quote_spanned!(Span::mixed_site().located_at(span)=> if false { #own = #rt::Ty::NEW.any(); })
        });
        let witnesses: Vec<_> =
            self.plan.sites().filter_map(|(call, _)| self.witness(call)).collect();
        quote! {
            #[allow(clippy::needless_late_init)]
            let #jump;
            // While a type is unsettled, rustc looks at it again after every expression.
            #rt::never!({ #jump = #tree.any(); });
            {
                #(let mut #witnesses;)*
                #label: loop { #round }
                #[allow(unreachable_code, unused_assignments)]
                {
                    #own
                    #(#witnesses = #rt::WriteTailcallFalseBeforeThisCall::NEW;)*
                }
            }
            #[allow(unreachable_code, unused_assignments, unused_unsafe)]
            {
                match #jump { #(#patterns => { #passes })* }
            }
        }
    }

    /// Ends the round at the site of `call`.
    pub(super) fn leave_round(&self, call: &Call, arguments: &Ident) -> TokenStream {
        let (jump, label) = (names::local("jump"), names::round());
        let alternative = self.alternative(call, arguments);
        let rt = self.rt;
        let witness = self.witness(call).map(|witness| {
            quote! {
                #witness = #rt::WriteTailcallFalseBeforeThisCall::NEW;
                let #arguments = #witness.of(#arguments);
            }
        });
        quote!(#witness #jump = #alternative; break #label;)
    }

    /// A variable that is only there for rustc's error if the arguments borrow from the round.
    ///
    /// Dropping it is their first use afterwards, so the error shows the call and the type's name.
    fn witness(&self, call: &Call) -> Option<Ident> {
        /// rustc follows each one through the whole function.
        const MAX_WITNESSES: usize = 32;

        let name = names::numbered("arguments", self.site_numbers[&call.node]);
        (self.site_numbers.len() <= MAX_WITNESSES).then(|| names::located(name, call.span))
    }

    /// `value` in a tree of `Result`s with a leaf for each site, as an expression or a pattern.
    fn alternative(&self, call: &Call, value: &Ident) -> TokenStream {
        fn leaf(rt: &Ident, at: usize, count: usize, value: &Ident) -> TokenStream {
            let half = count / 2;
            let (variant, inner) = match at.checked_sub(half) {
                _ if count == 1 => return quote!(#value),
                None => (quote!(Ok), leaf(rt, at, half, value)),
                Some(at) => (quote!(Err), leaf(rt, at, count - half, value)),
            };
            quote!(#rt::#variant(#inner))
        }

        leaf(self.rt, self.site_numbers[&call.node], self.site_numbers.len(), value)
    }
}
