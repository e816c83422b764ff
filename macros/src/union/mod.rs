//! `#[inline_union]` and `#[derive(Pack)]`.
//!
//! [`model`] reads the enum, with a [`kind`] for each field, and [`check`] may refuse it. The rest writes
//! code and cannot fail: [`storage`] the struct, [`companions`] the enums beside it, [`build`] and [`view`]
//! its methods, and [`traits`] and [`dropping`] its impls. No size is computed here: [`planning`] describes
//! the union to the runtime's planner, and [`report`] has rustc tell the user if that fails to pack it.

mod build;
mod check;
mod companions;
mod confirm;
mod dropping;
mod kind;
mod link;
mod listing;
mod model;
mod nested;
mod options;
pub mod pack;
mod planning;
mod refusal;
mod report;
#[cfg(feature = "serde")]
mod serde;
mod shared;
mod storage;
mod traits;
mod variant;
mod view;
mod width;
mod written;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Item};

use self::model::Union;
use self::options::UnionOptions;
use crate::common::{attributes, cfg, show};

pub fn expand(args: &TokenStream, item: &TokenStream) -> TokenStream {
    try_expand(args, item).unwrap_or_else(|error| refusal::expand(args, item, error))
}

fn try_expand(args: &TokenStream, tokens: &TokenStream) -> syn::Result<TokenStream> {
    let options = UnionOptions::parse(args.clone())?;
    let mut item: Item = syn::parse2(tokens.clone())?;
    if !matches!(item, Item::Enum(_)) {
        let message = "only an enum can be a union; for a small struct, derive `modcons::Pack`";
        return Err(Error::new(Span::call_site(), message));
    }
    if let Some(again) = cfg::settle(&mut item, &options.runtime, "inline_union", args) {
        return Ok(quote!(#again #tokens));
    }

    let union = Union::read(syn::parse2(item.into_token_stream())?, options)?;
    let (storage, companions) = (union.storage(), union.companions());
    let (building, viewing, traits) = (union.building(), union.viewing(), union.traits());
    let as_written = union.as_written();
    let expansion = quote! {
        #storage
        #companions
        // The user's own enum has had these lints, under the user's own settings.
        #[allow(dead_code, deprecated, nonstandard_style, unreachable_code, unreachable_patterns)]
        #[allow(irrefutable_let_patterns, unused_mut, unused_unsafe, private_interfaces, private_bounds)]
        #[allow(clippy::all, clippy::pedantic)]
        const _: () = { #building #viewing #traits #as_written };
    };
    show::if_wanted(&union.input.ident, &expansion)?;
    Ok(expansion)
}

/// The enum as plain Rust, if it is too deep to parse.
pub fn strip_all(item: TokenStream) -> TokenStream {
    attributes::strip(item, &[&kind::HELPERS[..], &model::VARIANT_HELPERS].concat(), &mut |_| {})
}
