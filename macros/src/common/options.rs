//! The arguments of an attribute.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Path;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;

/// The runtime crate as the user's crate names it. Prints as the path of its hidden module.
#[derive(Clone, Default)]
pub struct Runtime(Option<Path>);

impl Runtime {
    pub fn root(&self) -> TokenStream {
        self.0.as_ref().map_or_else(|| quote!(::modcons), Path::to_token_stream)
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let root = self.root();
        tokens.extend(quote!(#root::__private));
    }
}

/// Reads `crate = path` into `runtime` and hands every other option to `other`.
pub fn parse(
    args: TokenStream,
    runtime: &mut Runtime,
    mut other: impl FnMut(ParseNestedMeta) -> syn::Result<()>,
) -> syn::Result<()> {
    syn::meta::parser(|option| {
        if option.path.is_ident("crate") {
            runtime.0 = Some(option.value()?.call(Path::parse_mod_style)?);
            Ok(())
        } else {
            other(option)
        }
    })
    .parse2(args)
}
