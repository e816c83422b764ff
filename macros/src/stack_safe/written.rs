//! How `#[as_written]` reaches the fields of a marked type, which are in place.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::DeriveInput;
use syn::ext::IdentExt;

use crate::as_written::definition::{self, Given, Opener, Openers, TypedValue};
use crate::common::options::Runtime;
use crate::derives::{self, Case, Outline};

pub fn implement(
    input: &DeriveInput,
    outline: &Outline,
    has_generated_drop: bool,
    runtime: &Runtime,
) -> TokenStream {
    let given = Given::new(runtime);
    let (rt, core) = (&given.rt, runtime.core());
    // The binder keeps rustc from refusing a struct that is known not to be sized.
    let last = outline.variants.iter().filter(|case| !case.in_enum).flat_map(|case| case.fields);
    let sized = last.last().map(|syn::Field { ty, .. }| {
        quote!(for<'__any> Self: #core::marker::Sized, for<'__other> (#ty): #core::marker::Sized,)
    });
    let methods = definition::implement(outline, &input.vis, &quote!(#sized), &given, |case| {
        ways(case, &given, &core)
    });

    let message = format!(
        "`{}` implements `Drop`, so its fields cannot be moved out; match on a reference to it",
        input.ident.unraw()
    );
    let check = (!has_generated_drop).then(|| derives::drop_check(&input.ident, &message, runtime));
    let (name, (parameters, arguments, bounds)) = (outline.name(), input.generics.split_for_impl());
    quote! {
        #methods
        #[doc(hidden)]
        impl #parameters #rt::Dismantle for #name #arguments #bounds { #check }
    }
}

fn ways(case: &Case, given: &Given, core: &TokenStream) -> Openers {
    let Given { this, borrow, rt, .. } = given;
    let bindings = case.bindings("field");
    let pattern = case.braced(&bindings);
    let parts = |part: &dyn Fn(&dyn ToTokens, &dyn ToTokens) -> TypedValue| {
        case.fields.iter().zip(&bindings).map(|(field, binding)| part(&field.ty, binding)).collect()
    };
    let known = |value| quote!(let #pattern = #value else { #rt::mismatch() };);
    let taking = known(quote!(&*#this));
    Openers {
        peek: Opener(
            quote!(let #pattern = #this else { return #rt::None };),
            parts(&|ty, field| (quote!(&#borrow (#ty)), quote!(#field))),
        ),
        see: Opener(known(quote!(#this)), parts(&|ty, field| given.shared(borrow, ty, field))),
        change: Opener(known(quote!(#this)), parts(&|ty, field| given.unique(borrow, ty, field))),
        // Each field is read once, from a value that is never dropped.
        take: Opener(
            quote!(let #this = #rt::dismantled(#this); #taking),
            parts(&|ty, field| given.owned(ty, &quote!(unsafe { #core::ptr::read(#field) }))),
        ),
        cell: None,
        copies: quote!(()),
        lent: quote!(()),
        build: pattern.clone(),
    }
}
