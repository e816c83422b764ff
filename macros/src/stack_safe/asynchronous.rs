//! Puts the body of an `async fn` behind the guard.
//!
//! `async fn f(&self, (a, b): Pair) -> R { .. }` becomes, in outline,
//! `async fn f(&self, arg: Pair) -> R { in_box(|| async move { let (a, b) = arg; .. }).await }`.
//! It stays an `async fn`, so it captures, and drops before its first poll, what it did.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Block, Pat, PatIdent, Signature, Type};

use super::function::{self, Parameter, Parts};
use super::options::GuardOptions;
use crate::common::options::Runtime;
use crate::common::spelling;
use crate::derives::local;

/// An expression that runs the body, which it takes.
pub fn guard(
    sig: &mut Signature,
    body: &mut Block,
    needs_box: bool,
    options: &GuardOptions,
) -> TokenStream {
    let (runtime, room) = (&options.runtime, function::room(options));
    let Parts { parameters, output, inner } = Parts::take(sig, body, runtime);
    let bindings = parameters.iter().map(|parameter| bind(parameter, runtime));
    // An `async` block has no place for its type, and takes that of its first `return`.
    let value = local("output");
    let hint = (!matches!(spelling::bare(&output), Type::Never(_))).then(|| {
        quote! {
            if let #runtime::Some(#value) = #runtime::core::option::Option::None::<#output> {
                return #value;
            }
        }
    });
    // The arm drops the temporaries of the body's tail before the parameters, as rustc does.
    let make = quote!(move || async move { #hint #(#bindings)* match () { () => #inner } });
    if needs_box {
        quote!(#runtime::lazy::in_box(#room, #make).await)
    } else {
        let slot = quote!(#runtime::core::pin::pin!(#runtime::core::option::Option::None));
        quote!(#runtime::lazy::in_slot(#slot, #room, #make).await)
    }
}

/// Moves the whole parameter into the block, so that what its pattern leaves is dropped in turn.
fn bind(parameter: &Parameter, runtime: &Runtime) -> TokenStream {
    let Parameter { name, attrs, pattern, .. } = parameter;
    if let Pat::Ident(PatIdent { ident, by_ref: None, subpat: None, .. }) = pattern {
        if ident == name {
            return quote!(#(#attrs)* let #pattern = #name;);
        } else if ident.to_string().starts_with('_') {
            // Without a call, clippy takes this for a statement that does nothing.
            return quote!(#(#attrs)* let #pattern = #runtime::core::convert::identity(#name););
        }
    }
    let (whole, cfgs) = (local("whole"), attrs.iter().filter(|attr| attr.path().is_ident("cfg")));
    quote! {
        #(#cfgs)* let mut #whole = #name;
        #(#attrs)* let #pattern = #whole;
    }
}
