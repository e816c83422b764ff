//! Moves the patterns of parameters into the round, where they are bound anew each time.

use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, FnArg, Pat, ReceiverKind, Signature, parse_quote};

use super::{Expander, names};
use crate::tailrec::plan::Declared;

pub struct Parameter {
    /// What the signature now calls it.
    pub name: Ident,
    /// `None` for `self`.
    pattern: Option<Pat>,
    attributes: Vec<Attribute>,
}

/// Leaves only plain names in `signature`.
pub fn take(signature: &mut Signature) -> Vec<Parameter> {
    let inputs = signature.inputs.iter_mut().enumerate();
    inputs
        .map(|(position, input)| match input {
            FnArg::Receiver(receiver) => Parameter {
                name: Ident::new("self", receiver.self_token.span),
                pattern: None,
                attributes: Vec::new(),
            },
            FnArg::Typed(typed) => {
                // The written name stays in the documentation, and cannot hide the function.
                let name = match &*typed.pat {
                    Pat::Ident(binding)
                        if binding.ident.to_string().starts_with(char::is_lowercase) =>
                    {
                        let mut name = binding.ident.clone();
                        if name == signature.ident {
                            name = names::numbered("parameter", position);
                        }
                        name
                    }
                    _ => names::numbered("parameter", position),
                };
                let pattern = mem::replace(&mut *typed.pat, parse_quote!(#name));
                Parameter { name, pattern: Some(pattern), attributes: mem::take(&mut typed.attrs) }
            }
        })
        .collect()
}

/// `self` cannot be renamed, since a format string may capture it. So each round assigns it.
pub fn make_self_assignable(signature: &mut Signature) {
    let Some(FnArg::Receiver(receiver)) = signature.inputs.first_mut() else { return };
    receiver.mutability = Some(syn::Token![mut](Span::call_site()));
    if let ReceiverKind::Reference(_, lifetime, mutability) = &receiver.kind {
        let own = Ident::new("Self", Span::call_site());
        receiver.kind =
            ReceiverKind::Typed(<_>::default(), parse_quote!(&#lifetime #mutability #own));
    }
}

impl Expander<'_> {
    /// Binds parameter number `position` to `value`, so that it drops as a parameter does.
    pub(super) fn bind_parameter(
        &self,
        position: usize,
        parameter: &Parameter,
        value: &impl ToTokens,
    ) -> TokenStream {
        let Parameter { attributes, pattern, .. } = parameter;
        let binding = match pattern {
            None => quote!(),
            Some(name @ Pat::Ident(binding)) if binding.by_ref.is_none() => quote! {
                #[allow(clippy::no_effect_underscore_binding, clippy::redundant_locals)]
                #(#attributes)* let #name = #value;
            },
            Some(pattern) => {
                let whole = names::numbered("whole", position);
                quote!(#[allow(unused_mut)] let mut #whole = #value; #(#attributes)* let #pattern = #whole;)
            }
        };
        let declared = self.after_declaration(Declared::Parameter(position));
        quote!(#binding #declared)
    }
}
