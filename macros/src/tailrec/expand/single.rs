//! A function that has a loop to itself.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Index, ItemFn, Safety, Signature, parse_quote};

use super::{Expander, names, parameters};

impl Expander<'_> {
    pub(super) fn single(&self, function: &mut ItemFn) {
        let rt = self.rt;
        parameters::make_self_assignable(&mut function.sig);
        let parameters = parameters::take(&mut function.sig);
        let written: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
        let [arguments, declared, chain] = ["arguments", "declared", "chain"].map(names::local);
        let bindings = parameters.iter().enumerate().map(|(position, parameter)| {
            let (name, index) = (&parameter.name, Index::from(position));
            let value = quote!(#arguments.#index);
            let assignment =
                (name == "self").then(|| quote!(#[allow(unused_assignments)] { #name = #value; }));
            let binding = self.bind_parameter(position, parameter, &value);
            quote!(#assignment #binding)
        });
        let round = self.round(
            function,
            &bindings.collect(),
            |_, next| quote!(#arguments = unsafe { #rt::relive(#next, #declared) };),
        );
        let mut rounds = quote! {
            let mut #arguments = (#(#written,)*);
            let #declared = #rt::type_of(&#arguments);
            loop { #round }
        };
        let (returns, parameter_types) =
            (names::returns(self.caller), names::parameters(self.caller));
        if self.own_loop.shape_count > 0 {
            let (mode, trail) = (self.own_loop.mode(rt), self.own_loop.trail(rt));
            rounds = quote!(#rt::build::<#mode, #trail, _>(#returns, #[inline(always)] move |#chain| { #rounds }));
        }
        let rounds = self.with_room(rounds);
        let (imports, identity) = (self.imports(), self.identity(&function.sig));
        function.block.stmts = parse_quote! {
            #imports
            let (#returns, #parameter_types) = (#rt::Ty::NEW, #rt::Ty::NEW);
            #rt::never!({
                #parameter_types.accept((#(#written,)*));
                return #returns.any();
            });
            #identity
            #rounds
        };
    }

    /// What sites need in order to tell that a callee is this very function.
    fn identity(&self, signature: &Signature) -> TokenStream {
        let (rt, here) = (self.rt, names::local("here"));
        let mut identity = quote!(let #here = || (););
        // `Self::name` is ambiguous where two traits have it, and then so is a method call.
        if !self.plan.sites().any(|(call, _)| call.has_receiver) {
            return identity;
        }
        let (name, function, is_self) =
            (&signature.ident, names::function(self.caller), names::local("is_self"));
        let generics = self.callees.all[self.caller].named_generics();
        let (types, returns) = (names::parameters(self.caller), names::returns(self.caller));
        // The signature settles a trait's parameters and `impl Trait`. An `unsafe fn` is no `FnOnce`.
        let settling = if matches!(signature.safety, Safety::Unsafe(_)) {
            let arguments = (0..signature.inputs.len()).map(Index::from);
            quote!(unsafe { #function(#(#types.any().#arguments),*) })
        } else {
            quote!(#rt::type_of(&(#function, #types.any(), #returns.any())).settle())
        };
        identity.extend(quote! {
            let #function = Self::#name::<#(#generics),*>;
            #rt::never!({ #settling; });
            let #is_self = #rt::is_written_in(#here, #function);
        });
        identity
    }
}
