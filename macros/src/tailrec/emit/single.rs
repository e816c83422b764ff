//! A function that has a loop to itself, or none.

use proc_macro2::{Ident, TokenStream};
use syn::ItemFn;

use super::{Emitter, parameters, semicolon};
use crate::body::code::{self, code, numbered, pairs};
use crate::tailrec::frame::{self, Handling};
use crate::tailrec::loops::Sharing;
use crate::tailrec::obstacle::Reason;
use crate::tailrec::plan::{Call, Identity, Site};

impl Emitter<'_> {
    pub(super) fn single(&self, function: &mut ItemFn, bindings: &TokenStream) {
        crate::stack_safe::settle_returned_closures(function, self.runtime);
        let names = parameters::take_names(&mut function.sig);
        let rounds = if self.site_numbers.is_empty() {
            let (arguments, round) =
                (parameters::without_self(&names), self.round(function, bindings, |_, _| code!()));
            code!(let __arguments = #arguments; #round)
        } else {
            parameters::make_self_assignable(&mut function.sig);
            self.repeat(function, &names, bindings)
        };
        let (prologue, identities) = (self.prologue(&names), self.own_identities());
        let semicolon = semicolon(&function.sig);
        function.block.stmts = code::statements(&code!(#prologue #identities #rounds #semicolon));
    }

    /// Declares the tokens for the types in the function's signature.
    pub(super) fn prologue(&self, names: &[Ident]) -> TokenStream {
        let (returns, parameters) = (code::returns(self.member), code::parameters(self.member));
        let (load, copies) = (frame::blank(), Handling::Guarded);
        code!(__rt::signature!(#returns, #parameters, (#(#names,)*), #load, #copies);)
    }

    fn repeat(
        &self,
        function: &mut ItemFn,
        names: &[Ident],
        bindings: &TokenStream,
    ) -> TokenStream {
        let own = names.first().filter(|name| *name == "self");
        let own = own.map(|own| code!(#[allow(unused_assignments)] { #own = __arguments.0; }));
        let pass = |_, site: &Site| match site.identity {
            // Only a name says that this is the callee, so rustc has to check the lifetimes here.
            Identity::Printed(_) | Identity::OfModuleType(_) => code!(__arguments = __jump),
            // SAFETY: the site proves the callee and the types, and its ordinary call proves the lifetimes.
            _ => code!(__arguments = unsafe { __rt::relive(__jump, __rt::Ty::NEW) }),
        };
        let round = self.round(function, &code!(#own #bindings), pass);
        let first = code!((#(#names,)*));
        if !self.builds() {
            return code!(let mut __arguments = #first; loop { #round });
        }
        let (mode, trail, returns) =
            (self.own_loop.mode(), self.own_loop.trail(), code::returns(self.member));
        let sites: Vec<_> = self.plan().sites().filter_map(|(call, _)| self.loops(call)).collect();
        let (sites, others) = (pairs(&sites), self.other_calls());
        code!(__rt::build!(
            #mode, #trail, #returns, #sites, #others, #first,
            |__chain, __arguments| loop { #round }
        ))
    }

    /// The runtime's `Calls` for those in the loop's members that may be recursive, and are no sites.
    pub(super) fn other_calls(&self) -> TokenStream {
        let mut calls = self.own_loop.members.iter().flat_map(|&member| &self.plans[member].calls);
        let recurses = calls.any(|call| !matches!(call.outcome, Ok(_) | Err(Reason::NotRecursive)));
        if recurses { code!((__rt::No,)) } else { code!(()) }
    }

    /// Whether its rounds run in `build!`. An `async fn` has its keeper from `frame::polled`.
    fn builds(&self) -> bool {
        let keeps = self.plan().sites().any(|(_, site)| !site.kept.is_empty());
        self.own_loop.sharing == Sharing::Single
            && (self.own_loop.shape_count > 0 || keeps)
            && !self.is_async()
    }

    /// The verdict that a site loops, if the function's frame depends on that.
    pub(super) fn loops(&self, call: &Call) -> Option<Ident> {
        self.builds().then(|| numbered("loops", self.site_numbers[&call.node]))
    }
}
