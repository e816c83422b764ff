//! A function that has a loop to itself.

use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Block, FnArg, Index, ItemFn, ReceiverKind, Signature, parse_quote};

use super::{Expander, names, parameters};
use crate::tailrec::resolve::Receiver;
use crate::tailrec::syntax;

impl Expander<'_> {
    pub(super) fn single(&self, function: &mut ItemFn) {
        let rt = self.rt;
        let receiver = Receiver::of(&function.sig);
        make_self_assignable(&mut function.sig);
        let parameters = parameters::take(&mut function.sig);
        let written: Vec<_> = parameters.iter().map(|parameter| &parameter.name).collect();
        let (arguments, chain, round) =
            (names::local("arguments"), names::local("chain"), names::round());
        let bindings = parameters.iter().enumerate().map(|(position, parameter)| {
            let (name, index) = (&parameter.name, Index::from(position));
            let value = quote!(#arguments.#index);
            let assignment = match receiver.filter(|_| position == 0) {
                Some(Receiver::Shared) => Some(quote!(unsafe { #rt::rebind(#value) })),
                Some(Receiver::Unique) => Some(quote!(unsafe { #rt::rebind_mut(#value) })),
                Some(Receiver::Owned) => Some(value.clone()),
                None => None,
            };
            let assignment = assignment
                .map(|next| quote!(#[allow(unused_assignments, unused_unsafe)] { #name = #next; }));
            let binding = self.bind_parameter(position, parameter, &value);
            quote!(#assignment #binding)
        });
        // The user's braces stay on the user's statements, which keeps their edition's drop order.
        let body = Block {
            brace_token: function.block.brace_token,
            stmts: mem::take(&mut function.block.stmts),
        };
        let tokens = self.type_tokens();
        let mut rounds = quote! {
            let mut #arguments = (#(#written,)*);
            #round: loop {
                #tokens
                #(#bindings)*
                #[allow(unreachable_code, clippy::diverging_sub_expression)]
                return { #body };
            }
        };
        let (returns, parameter_types) =
            (names::returns(self.caller), names::parameters(self.caller));
        if self.own_loop.shape_count > 0 {
            let (mode, trail) = (self.own_loop.mode(rt), self.own_loop.trail(rt));
            rounds = quote!(#rt::build::<#mode, #trail, _>(#returns, #[inline(always)] move |#chain| { #rounds }));
        }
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
        if signature.receiver().is_none() {
            return quote!(let #here = || (););
        }
        let (name, function, is_self) =
            (&signature.ident, names::function(self.caller), names::local("is_self"));
        let generics = self.callees.all[self.caller].named_generics();
        // Only a call settles the `impl Trait` parameters.
        let call = syntax::mentions(&signature.inputs, "impl").then(|| {
            let types = names::parameters(self.caller);
            let arguments = (0..signature.inputs.len()).map(Index::from);
            quote!(#rt::never!({ unsafe { #function(#(#types.any().#arguments),*) }; });)
        });
        quote! {
            let #function = Self::#name::<#(#generics),*>;
            #call
            let #is_self = #rt::is_written_in(|| (), #function);
        }
    }
}

/// `self` cannot be renamed, since a format string may capture it. So each round assigns it.
fn make_self_assignable(signature: &mut Signature) {
    let Some(FnArg::Receiver(receiver)) = signature.inputs.first_mut() else { return };
    receiver.mutability = Some(syn::Token![mut](Span::call_site()));
    if let ReceiverKind::Reference(_, lifetime, mutability) = &receiver.kind {
        let own = Ident::new("Self", Span::call_site());
        receiver.kind =
            ReceiverKind::Typed(<_>::default(), parse_quote!(&#lifetime #mutability #own));
    }
}
