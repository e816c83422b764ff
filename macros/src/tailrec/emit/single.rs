//! A function that has a loop to itself, or none.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{ItemFn, ReturnType};

use super::{Emitter, parameters};
use crate::tailrec::code::{self, code};
use crate::tailrec::plan::{Identity, Site};

impl Emitter<'_> {
    pub(super) fn single(&self, function: &mut ItemFn, bindings: &TokenStream) {
        let (has_sites, returns) = (!self.site_numbers.is_empty(), code::returns(self.member));
        if !has_sites && self.hoisted.undecided.is_empty() {
            return;
        }
        crate::stack_safe::settle_returned_closures(function, self.runtime);
        let names = parameters::take_names(&mut function.sig);
        let rounds = if has_sites {
            parameters::make_self_assignable(&mut function.sig);
            self.repeat(function, &names, bindings)
        } else {
            let (arguments, round) =
                (parameters::without_self(&names), self.round(function, bindings, |_, _| code!()));
            code!(let __arguments = #arguments; #round)
        };
        let (prologue, rounds) =
            (self.prologue(&names), self.with_room(&returns.to_token_stream(), rounds));
        let identities = self.own_identities();
        // Clippy wants one after a macro that gives `()`.
        let semicolon = matches!(function.sig.output, ReturnType::Default).then(|| code!(;));
        function.block.stmts = code::statements(&code!(#prologue #identities #rounds #semicolon));
    }

    /// Declares the tokens for the types in the function's signature.
    pub(super) fn prologue(&self, names: &[Ident]) -> TokenStream {
        let (imports, returns, parameters) =
            (self.imports(), code::returns(self.member), code::parameters(self.member));
        code!(#imports __rt::signature!(#returns, #parameters, (#(#names,)*));)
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
            Identity::Printed(_) | Identity::OfModuleType(_) => code!(__arguments = __next),
            // SAFETY: the site proves the callee and the types, and its ordinary call proves the lifetimes.
            _ => code!(__arguments = unsafe { __rt::relive(__next, __rt::Ty::NEW) }),
        };
        let round = self.round(function, &code!(#own #bindings), pass);
        let rounds = code! {
            let mut __arguments = (#(#names,)*);
            loop { #round }
        };
        if self.own_loop.shape_count == 0
            && self.plan().sites().all(|(_, site)| site.kept.is_empty())
        {
            return rounds;
        }
        let (mode, trail, returns) =
            (self.own_loop.mode(), self.own_loop.trail(), code::returns(self.member));
        code!(__rt::build!(__rt::#mode, __rt::#trail, #returns, |__chain| { #rounds }))
    }
}
