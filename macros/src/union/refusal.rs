//! What stands in for a union that is refused, so that its uses bring no more errors.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Data, DeriveInput, Error, Generics};

use super::model::{self, Names};
use super::options::UnionOptions;
use crate::common::cfg;
use crate::common::visit_mut::VisitMut;
use crate::derives::Outline;

/// The errors, and the item. An enum is kept as the owned companion.
///
/// The union and its other companions become aliases of a name that does not exist. rustc does not report
/// that beside our errors, nor anything about such a type, whatever methods and variants the user's code expects of it.
pub fn expand(args: &TokenStream, item: &TokenStream, errors: Error) -> TokenStream {
    let errors = errors.into_compile_error();
    let Ok(original @ DeriveInput { data: Data::Enum(_), .. }) = syn::parse2(item.clone()) else {
        return quote!(#item #errors);
    };
    let mut owned = original.clone();
    if let Ok(outline) = Outline::of(&original) {
        outline.self_speller().visit_derive_input_mut(&mut owned);
    }
    let mut options = UnionOptions::parse(args.clone()).unwrap_or_default();
    let names = Names::of(&original.ident, &mut options);
    owned.ident = names.owned.clone();
    owned.attrs.retain(|attr| !attr.path().is_ident(cfg::ANSWER));
    model::strip_helpers(&mut owned);

    let DeriveInput { vis, ident, generics, .. } = &original;
    let (_, arguments, _) = generics.split_for_impl();
    let own = Generics { where_clause: None, ..generics.clone() };
    let (parameters, Names { view, view_mut, tag, .. }) = (&own.params, names);
    let owned = owned.into_token_stream();
    quote! {
        #owned
        #[allow(type_alias_bounds)]
        #vis type #ident #own = __RefusedByInlineUnion #arguments;
        #[allow(type_alias_bounds)]
        #vis type #view<'__view, #parameters> = #ident #arguments;
        #[allow(type_alias_bounds)]
        #vis type #view_mut<'__view, #parameters> = #ident #arguments;
        #vis type #tag = __RefusedByInlineUnion;
        #errors
    }
}
